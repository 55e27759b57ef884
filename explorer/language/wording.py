"""The working and the trace, worded from what a watcher saw. Nothing here is typed beside a rule."""

from __future__ import annotations

import ast
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from copy import copy
from fractions import Fraction
from typing import Any, NamedTuple

from explorer.language.operations import shown, written
from explorer.language.rule import Rule
from explorer.language.source import Source
from explorer.language.steps import Wording
from explorer.language.watchers import Follower, Read, Tally, Told
from explorer.model.axis import Axis, Column
from explorer.model.chance import Chance
from explorer.model.dice import Throw
from explorer.model.measures import percent
from explorer.model.notation import in_words, mid_sentence, shift_words
from explorer.model.sides import Side, side_of
from explorer.model.table import Cell, Table, Tables
from explorer.model.trace import Event, Player
from explorer.model.working import Entry, Line, Step

MOST_VALUES_NAMED = 3
MOST_CHANCES_LISTED = 12


class Said(NamedTuple):
    """One step as it ran: each set of values that it showed, with its weight out of `total`."""

    step: int
    cases: Mapping[Told, int]
    cells: Sequence[Read] = ()
    total: int = 1
    title: str = ""
    source: str = ""  # The table that it reads, where the dice decide which cell.


def heard(rule: Rule, step: int, values: Told, cells: Sequence[Read] = ()) -> Said:
    wording = rule.wordings[step]
    title, values = (values[-1], values[:-1]) if wording.titled else (wording.title, values)
    return Said(step, {values: 1}, cells, 1, title)


def _are_ordered(values: Sequence[object]) -> bool:
    """Whether these are all numbers, or all columns of one table."""
    first = values[0]
    if isinstance(first, Column):
        return all(isinstance(value, Column) and value.axis.is_like(first.axis) for value in values)
    return all(isinstance(value, int | Fraction) and not isinstance(value, bool) for value in values)


def span(values: Sequence[Any], say: Callable[[Any], str]) -> str:
    """One value, the lowest to the highest, or a few by name."""
    if len(values) == 1 or len(values := list(dict.fromkeys(values))) == 1:
        return say(values[0])
    if _are_ordered(values):
        return f"{say(min(values))} to {say(max(values))}"
    texts = list(dict.fromkeys(map(say, values)))
    if len(texts) > MOST_VALUES_NAMED:
        return f"one of {len(texts)}"
    return " or ".join(filter(None, [", ".join(texts[:-1]), texts[-1]]))


def _signed(value: object) -> str:
    return written(value, signed=True)


def cell_name(table: Table, cell: tuple[int, int]) -> str:
    row, column = table.rows[cell[0]], table.columns[cell[1]]
    if len(table.rows) == 1 and len(table.columns) > 1:
        return f"{table.corner} {column}".strip()
    return row if len(table.columns) == 1 or not table.dice else f"{row}, {column}"


def _text(wording: Wording, said: Said) -> str:
    """A step's words; none for one that the working leaves out."""
    values, *slots = zip(*said.cases, strict=True)
    role, sentence = wording.role, wording.sentence
    say: Callable[[Any], str] = shown
    if role == "shifts":
        values, say = tuple(change for change, _ in values), shift_words
    if role in ("changes", "shifts") and not any(values):
        return ""
    value = "" if role == "remark" else span(values, _signed if role == "changes" else say)
    if set(map(repr, values)) == {"False", "True"} and role == "sets" and not wording.looped:
        value = (
            f"yes on {percent(Fraction(sum(it for case, it in said.cases.items() if case[0]), said.total))}"
        )
    if sentence:
        texts = [
            span(each, _signed if signed else shown)
            for each, signed in zip(slots, sentence.signed, strict=True)
        ]
        # Several words would crowd the sentence, and their chances are in its detail.
        crowds = len(set(values)) > 1 and any(isinstance(each, str) for each in values)
        return sentence.filled(texts) + (f": {value}" if value and wording.shows_value and not crowds else "")
    reads = said.cells or said.source
    if role == "remark" or wording.silent or (wording.heading and not (wording.ruling or reads)):
        return ""
    if wording.heading and said.source:
        return f"{mid_sentence(said.source)}: {value}"
    name = "" if wording.name == wording.owner and not wording.heading else f"{shown(wording.name)} "
    if len(said.cells) == 1 and (role != "sets" or values == (said.cells[0][0].value(*said.cells[0][1]),)):
        cell = cell_name(*said.cells[0])
        return f"{mid_sentence(cell)}: {value}" if wording.heading else f"{name}{value} ({cell})"
    cells = "; ".join(f"{cell_name(table, at)}: {table.cells[at[0]][at[1]]}" for table, at in said.cells)
    return f"{name}{value} ({cells})" if cells else f"{name}{value}"


def _chances(wording: Wording, said: Said) -> tuple[str, str]:
    """How often a step is reached, unless always; and the chance of each of its values."""
    if said.total == 1 or (wording.looped and not wording.titled):
        return "", ""
    reached = Fraction(sum(said.cases.values()), said.total)
    shares = Chance.unchecked(dict(said.cases), said.total).map(
        lambda case: case[0][0] if wording.role == "shifts" else case[0]
    )
    listed = [f"{shown(value)}: {percent(share)}" for value, share in shares.fractions().items()]
    few = wording.role != "remark" and 1 < len(listed) <= MOST_CHANCES_LISTED
    return f" ({percent(reached)} of rolls)" * (reached < 1), f"{'; '.join(listed)}." * few


def column_in(wording: Wording, values: Told) -> Column | None:
    """The column that a step sets or shifts; or that a remark names first."""
    value = values[0]
    value = value[1] if wording.role == "shifts" else values[1] if value is None and values[1:] else value
    return value if type(value) is Column else None


def _step(wording: Wording, said: Said) -> Step | None:
    text = _text(wording, said)
    if not text:
        return None
    column = column_in(wording, next(iter(said.cases)))
    source = said.cells[0][0].title if said.cells else column.axis.title if column else said.source
    return Step(text, source, wording.ruling, wording.final, _chances(wording, said)[1])


def _repeats_its_roll(rule: Rule, step: int) -> bool:
    """Whether a line under a heading has nothing to show but a ruling, which its roll already cites."""
    wording, following = rule.wordings[step], rule.wordings[step + 1 : step + 2]
    if wording.sentence or not wording.heading or wording.role != "sets":
        return False
    return any(each.role == "roll" and each.place[:2] == wording.place[:2] for each in following)


def _only_in_trace(rule: Rule, said: Said) -> bool:
    """An outcome's spread is for the figures and charts, unless a ruling decides it or it ends its row."""
    wording = rule.wordings[said.step]
    plain = wording.heading and not (wording.ruling or wording.final)
    return bool(plain and said.total > 1 and wording.name in rule.kinds and wording.role != "shifts")


def _rows_of_headings(columns: Sequence[Column]) -> str:
    """Where a table has several rows of headings, those that some columns go by, in brackets."""
    names = [column.others.heading for column in columns if column.others.heading]
    return f" ({span(names, str)})" if names else ""


def _rolling(wording: Wording, said: Said, tables: Tables) -> tuple[str, Step | None, Step]:
    """For a roll: its table, the column that it is made in, and its dice with their modifier."""
    thrown, drms, *lines = zip(*said.cases, strict=True)
    used = [tables[key] for key in thrown] if lines else []
    if isinstance(thrown[0], tuple):  # A count, and what is thrown or drawn so many times.
        dice = " × ".join(span(each, lambda it: shown(str(it))) for each in zip(*thrown, strict=True))
    else:
        dice = span([each.dice for each in used] or thrown, lambda it: shown(str(it)))
    words = dice if drms[0] is None else f"{dice} {span(drms, _signed)}"
    source = used[0].title if used else ""
    column = None
    if used and len(used[0].lines) > 1:
        text = ("row " if used[0].dice_across else "") + span(lines[0], str)
        column = Step(text + _rows_of_headings(lines[0]), source, None, True)
    return used[0].key if used else "", column, Step(words, source, wording.ruling, drms[0] is not None)


def _side(wording: Wording) -> Side | None:
    """Whose row a step is in. A heading's lines may speak of both sides, so there only the heading says."""
    return side_of(wording.heading) if wording.heading else wording.side


def lines_of(rule: Rule, steps: Sequence[Said], tables: Tables) -> list[Line]:
    """A line for each heading; where there is none, for each name."""
    lines: dict[str, Line] = {}
    column_lines: dict[str, Line] = {}  # Where each table's column was last worked on.
    reached: dict[str, str] = {}  # How often each line's last step is reached.

    def add(line: Line, step: Step, said: Said) -> None:
        often = _chances(rule.wordings[said.step], said)[0]
        # A remark opens a branch, so it gives its chance even where that is the same as the last.
        again = often == reached.get(line.title) and rule.wordings[said.step].role != "remark"
        line.steps.append(step if again or not often else step._replace(text=step.text + often))
        if often and reached.get(line.title) and not again and rule.wordings[said.step].role == "sets":
            line.chain = False  # These are alternatives, and one does not lead to the next.
        reached[line.title] = often

    last_rows = {rule.wordings[said.step].name: said.title for said in steps}
    for said in steps:
        wording = rule.wordings[said.step]
        line = lines.get(said.title)
        if not line:
            line = lines[said.title] = Line(said.title, _side(wording), not wording.heading)
        if wording.role == "roll":
            table, column, dice = _rolling(wording, said, tables)
            if column:
                shows = column_lines.pop(table, line).steps
                bracket = _rows_of_headings([case[2] for case in said.cases])
                if shows and shows[-1].text + bracket == column.text:
                    column = shows.pop()._replace(text=column.text, final=True)
                shows.append(column)
            if dice.final or dice.ruling or not wording.heading:
                add(line, dice, said)
            continue
        hidden = wording.silent or _repeats_its_roll(rule, said.step) or _only_in_trace(rule, said)
        if step := None if hidden else _step(wording, said):
            starts = not (wording.heading or wording.sentence or line.steps) and wording.name == wording.owner
            if starts and last_rows[wording.name] != said.title:  # Or it would pass for the result.
                step = step._replace(text=f"at first {step.text}")
            add(line, step, said)
        standing = column_in(wording, next(iter(said.cases)))
        if standing and (step or tables[standing.axis.table].dice):
            line.chain, column_lines[standing.axis.table] = True, line
    # `Step 2, marsh` goes under `Step 2`.
    places = {title: at for at, title in enumerate(lines)}
    return sorted(lines.values(), key=lambda it: places.get(it.title.partition(", ")[0], places[it.title]))


def entries(rule: Rule, steps: Sequence[Said], totals: Collection[str]) -> Iterator[Entry]:
    """Each amount that is added to some names."""
    for said in steps:
        wording, ((amount, *_),) = rule.wordings[said.step], said.cases
        if wording.role == "changes" and wording.name in totals and amount:
            label = _text(wording, said).removesuffix(f": {_signed(amount)}") or wording.name
            yield Entry(said.title, in_words(label), amount, wording.side)


def late_steps(rule: Rule, tally: Tally) -> list[Said]:
    """In the order that they are first met. A roll that a loop repeats is told as it is first made."""
    cases: dict[tuple[int, str], Counter[Told]] = defaultdict(Counter)
    cells: dict[int, dict[Read, None]] = defaultdict(dict)
    for stage in tally.stages:
        made = {key for key in cases if rule.wordings[key[0]].role == "roll"}
        for step, table, cell in stage.reads:
            cells[step][table, cell] = None
        for (step, values), weight in stage.told.items():
            said = heard(rule, step, values)
            if (step, said.title) not in made:
                cases[step, said.title][next(iter(said.cases))] += weight * (tally.total // stage.total)

    def whole(step: int, title: str) -> Said:
        read = list(cells.get(step, ()))
        if len(read) > 1:
            return Said(step, cases[step, title], (), tally.total, title, read[0][0].title)
        return Said(step, cases[step, title], read, tally.total, title)

    return [whole(*key) for key in cases]


def in_order(rule: Rule, early: Sequence[Said], late: Sequence[Said]) -> list[Said]:
    """The steps before the dice, and among them in the rule's order those that rest on the dice."""
    placed: list[tuple[tuple[int, ...], Said]] = []
    furthest = 0
    for said in early:
        furthest = max(furthest, rule.order[said.step])  # So that the turns of a loop stay in their order.
        placed.append(((furthest,), said))
    turns = {title: at for at, title in enumerate(dict.fromkeys(said.title for said in late))}
    starts: dict[str, int] = {}  # Where each heading's steps begin.
    for said in sorted(late, key=lambda said: rule.order[said.step]):
        wording, place = rule.wordings[said.step], rule.order[said.step]
        start = starts.setdefault(wording.heading, place) if wording.titled else place
        placed.append(((start, turns[said.title], place), said))
    return [said for _, said in sorted(placed, key=lambda each: each[0])]


def follower(
    rule: Rule, tables: Tables, player: Player, known: Mapping[str, set[Cell]] | None = None
) -> Follower:
    """Has `player` make each roll and hear of each step. The `known` cells were read before the dice."""
    titles: dict[str, str] = {}  # What each heading last read as.

    def choose(step: int, chance: Chance[Any]) -> Any:
        if not isinstance(chance, Throw):  # Another procedure, which throws its own dice.
            return chance.play(player)
        throw: Any = copy(chance)
        wording = rule.wordings[step]
        throw.name, throw.side = titles.get(wording.title, wording.title), _side(wording)
        return player(throw)

    def say(step: int, values: Told, cells: list[Read]) -> None:
        wording, said = rule.wordings[step], heard(rule, step, values, cells)
        titles[wording.title] = said.title
        events = [
            Event(said.title, _side(wording), table=table, cell=cell)
            for table, cell in cells
            if not (known and cell in known.get(table.key, ()))
        ]
        if wording.role == "roll":
            words = _rolling(wording, said, tables)[1]
            if words and not tables[values[0]].dice_across:
                words = words._replace(text=f"column {words.text}")
        else:
            words = None if _repeats_its_roll(rule, step) else _step(wording, said)
        if words and len(events) == 1:  # They speak for the one cell that they read.
            events = [events[0]._replace(step=words)]
        elif words:
            events.append(Event(said.title, _side(wording), step=words))
        player.events += events

    return Follower(choose, say)


MOST_EFFECTS = 3


class _Cell(NamedTuple):
    citation: str
    heading: str
    bare: bool


class Effects:
    def __init__(self, rules: Source, tables: Tables) -> None:
        self._tables = tables
        # The cells that an input is a key of, by its name; and those added under an `if`, with its value.
        self._reads: dict[object, list[ast.expr]] = defaultdict(list)
        for node in ast.walk(rules.tree):
            match node:
                case ast.Subscript(_, key):
                    for each in getattr(key, "elts", [key]):
                        self._reads[getattr(each, "id", "")].append(node)
                case ast.If(ast.Name(name), body):
                    self._reads[name, True] += _added(body)
                case ast.If(ast.Compare(ast.Name(name), [ast.Eq()], [ast.Constant(option)]), body):
                    self._reads[name, option] += _added(body)

    def label(self, words: str, name: str, value: object) -> str:
        """The cells are cited, not copied, so that the label follows an edit."""
        reads = [*self._reads.get(name, ()), *self._reads.get((name, value), ())][: 2 * MOST_EFFECTS]
        cells = list(dict.fromkeys(filter(None, (self._cell(each, name, value) for each in reads))))
        # A number with no sign says nothing without its heading, and nor does one of several.
        cited = [
            f"{each.heading} {each.citation}" if each.heading and (each.bare or cells[1:]) else each.citation
            for each in cells[:MOST_EFFECTS]
        ]
        return f"{words} ({{{', '.join(cited)}}})" if cited else words

    def _cell(self, node: ast.expr, name: str, value: object) -> _Cell | None:
        """The cell that a node reads, if that rests on nothing but the input."""
        match node:
            case ast.Subscript(ast.Name(key), written) if key in self._tables:
                table, parts = self._tables[key], getattr(written, "elts", [written])
            case _:
                return None
        keys = [value if getattr(each, "id", "") == name else getattr(each, "value", None) for each in parts]
        if not all(isinstance(each, str) and not set(each) & set("'\\{}[]") for each in keys):
            return None
        fits = len(keys) == 2 or (len(keys) == 1 and 1 in (len(table.rows), len(table.columns)))
        if not fits or None in map(Axis.find, table.axes_for(len(keys)), keys):
            return None
        row, column = table.locate(tuple(keys) if len(keys) > 1 else keys[0])
        heading = table.rows[row] if keys[-1] is value and len(table.columns) > 1 else table.columns[column]
        bare = table.cells[row][column].replace(".", "").isdecimal()
        heading = "" if set(heading) & set("{}[]") else mid_sentence(heading)
        return _Cell(f"{key}[{', '.join(map(repr, keys))}]", heading, bare)


def _added(body: list[ast.stmt]) -> Iterator[ast.expr]:
    return (each.value for each in body if isinstance(each, ast.AugAssign) and isinstance(each.op, ast.Add))
