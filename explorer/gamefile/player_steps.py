"""A procedure's `aid`: the steps that its author wrote for the player aid.

They are read only when they are shown, so a mistake in them never withholds a figure.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from explorer.gamefile.game import Game
from explorer.model.errors import ExplorerError, InputError, unknown
from explorer.model.inputs import Input
from explorer.model.notation import mid_sentence
from explorer.model.procedure import Procedure
from explorer.model.table import Table, cited

_HEADING = re.compile(r"#+\s*")
_POINT = re.compile(r"[-*•–]\s+")
_OWN_NUMBER = re.compile(r"\d{1,2}[.)]\s+")
_CONDITION = re.compile(r"\{\s*if\b([^{}]*)\}\s*", re.IGNORECASE)
_FLAG_TEST = re.compile(r"(?P<negated>not +)?(?P<name>\w+)")
_VALUE_TEST = re.compile(r"(?P<name>\w+) *(?:(?P<negated>!=)|==?) *(?P<value>.+)")
_RULING = re.compile(r"\[([^\[\]{}]+)\]$")
_RULING_KEY = re.compile(r"[^\W\d]\w*")
_BRACES = re.compile(r"\{([^{}]*)\}")
_TABLE_PART = re.compile(r"(\w+)\.(\w+)")


@dataclass
class PlayerStep:
    """A step as it is printed, with the points under it."""

    text: str
    is_ruling: bool
    points: list["PlayerStep"] = field(default_factory=list)


@dataclass
class Stage:
    """The steps under one heading. Those before the first heading have an empty one."""

    heading: str
    steps: list[PlayerStep] = field(default_factory=list)


def player_steps(game: Game, procedure: Procedure, rulings: Mapping[str, object]) -> list[Stage]:
    """A procedure's steps, with the game's cells filled in, and its rulings switched as in `rulings`.

    Raises:
        ExplorerError: If a line has a mistake, even a line that these rulings leave out.
    """
    document = game.document
    if not document:
        return []
    reader = _LineReader(game, procedure, rulings, list(document.rulings))
    stages = [Stage("")]
    last_step: PlayerStep | None = None
    for number, written in enumerate(document.procedures[procedure.key].aid.splitlines(), 1):
        try:
            line = reader.read(written)
        except ExplorerError as error:
            raise error.within(f"{procedure.title}, the player aid's line {number}") from None
        if not line.step.text:
            continue
        if line.is_heading:
            last_step = None
            if line.holds:
                stages.append(Stage(line.step.text))
        elif line.is_point and last_step:
            if line.holds:
                last_step.points.append(line.step)
        else:
            last_step = line.step  # A step that is left out takes its points with it.
            if line.holds:
                stages[-1].steps.append(line.step)
    return [stage for stage in stages if stage.steps]


@dataclass
class _Line:
    step: PlayerStep
    holds: bool
    is_heading: bool
    is_point: bool


class _LineReader:
    def __init__(
        self, game: Game, procedure: Procedure, rulings: Mapping[str, object], ruling_keys: list[str]
    ) -> None:
        self._tables = game.tables
        self._inputs = procedure.inputs
        self._rulings = rulings
        self._ruling_keys = ruling_keys

    def read(self, written: str) -> _Line:
        # The conditions may stand before the line's mark or after it.
        verdicts = [self._holds(test.strip()) for test in _CONDITION.findall(written)]
        text = _CONDITION.sub("", written).strip()
        heading = _HEADING.match(text)
        point = _POINT.match(text)
        if mark := heading or point or _OWN_NUMBER.match(text):
            text = text[mark.end() :]

        is_ruling = False
        citation = _RULING.search(text)
        if citation and self._is_ruling(citation[1]):
            is_ruling = True
            text = text[: citation.start()].rstrip()
        if re.search("[{}]", _BRACES.sub("", text)):
            raise InputError("A brace is opened and not closed, or closed and not opened.")
        step = PlayerStep(_BRACES.sub(self._quoted, text), is_ruling)
        return _Line(step, all(verdicts), bool(heading), bool(point))

    def _is_ruling(self, key: str) -> bool:
        """Other text in square brackets, such as a rule's number, is only text."""
        if key in self._ruling_keys:
            return True
        if _RULING_KEY.fullmatch(key) and self._ruling_keys:
            raise unknown("ruling", key, self._ruling_keys)
        return False

    def _switch(self, name: str) -> Input:
        if name in self._rulings:
            return self._inputs[name]
        if name in self._inputs:
            raise InputError(
                f"One aid serves every situation, so it can follow only a ruling's switch, and {name} is not "
                "one. Say in words when the step applies."
            )
        if not self._rulings:
            raise InputError(
                f"There is no ruling's switch {name!r}. Quote a cell like {{table['Row', 'Column']}}."
            )
        raise unknown("ruling's switch", name, self._rulings)

    def _holds(self, test: str) -> bool:
        found = _VALUE_TEST.fullmatch(test) or _FLAG_TEST.fullmatch(test)
        if not found or re.search(r"""["'”’] +(and|or) """, test):
            raise InputError('Write one test in each pair of braces, like {if rounding == "down"}.')
        switch = self._switch(found["name"])
        wanted = found.groupdict().get("value", "true").strip("\"'“”‘’")
        is_so = bool(self._rulings[switch.name] == switch.parse(wanted))
        return is_so != bool(found["negated"])

    def _quoted(self, braces: re.Match[str]) -> str:
        inside = braces[1].strip()
        if inside.isidentifier():
            switch = self._switch(inside)
            return mid_sentence(switch.show(self._rulings[inside]))
        if part := _TABLE_PART.fullmatch(inside):
            return _part_of(self._table(part[1]), part[2])
        citation = f"{{{inside}}}"
        cells = cited(citation, self._tables)
        if cells != citation:
            return cells
        for key in re.findall(r"\b(\w+)\[", inside):
            self._table(key)
        raise InputError(f"{citation[:80]} quotes nothing. Quote a cell like {{table['Row', 'Column']}}.")

    def _table(self, key: str) -> Table:
        if key not in self._tables:
            raise unknown("table", key, self._tables)
        return self._tables[key]


def _part_of(table: Table, name: str) -> str:
    parts = {"title": table.title, "first": table.lines[0], "last": table.lines[-1]}
    if table.dice:
        parts["dice"] = str(table.dice)
    if name not in parts:
        raise unknown(f"part of {table.key} called", name, parts)
    return parts[name]
