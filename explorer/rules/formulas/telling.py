"""The working and the trace, worded from what a watcher saw. Nothing here is typed beside a rule."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from copy import copy
from fractions import Fraction
from typing import Any, NamedTuple

from explorer.core.axis import Column
from explorer.core.chance import Chance
from explorer.core.measures import percent
from explorer.core.notation import in_words, mid_sentence, shift_words
from explorer.core.table import Table, Tables
from explorer.core.trace import Event, Player
from explorer.core.working import Entry, Line, Step
from explorer.rules.formulas.operations import shown
from explorer.rules.formulas.rule import Rule
from explorer.rules.formulas.steps import Wording, written
from explorer.rules.formulas.watchers import Census, Follower, Read, Told

MOST_VALUES_NAMED = 3
MOST_CHANCES_LISTED = 12


class Said(NamedTuple):
    """One step as it ran: each set of values that it showed, with its weight out of `total`."""

    step: int
    cases: Mapping[Told, int]
    cells: Sequence[Read] = ()
    total: int = 1
    title: str = ""


def heard(rule: Rule, step: int, values: Told, cells: Sequence[Read] = ()) -> Said:
    wording = rule.wordings[step]
    title, values = (values[-1], values[:-1]) if wording.titled else (wording.title, values)
    return Said(step, {values: 1}, cells, 1, title)


def span(values: Sequence[Any], say: Callable[[Any], str]) -> str:
    """One value, the lowest to the highest, or a few by name."""
    if len(values) == 1 or len(values := list(dict.fromkeys(values))) == 1:
        return say(values[0])
    if {type(each) for each in values} <= {int, Fraction} or {type(each) for each in values} == {Column}:
        return f"{say(min(values))} to {say(max(values))}"
    texts = list(dict.fromkeys(map(say, values)))
    return " or ".join(texts) if len(texts) <= MOST_VALUES_NAMED else f"one of {len(texts)}"


def _signed(value: object) -> str:
    return written(value, signed=True)


def cell_name(table: Table[Any], cell: tuple[int, int]) -> str:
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
    if sentence:
        texts = [
            span(each, _signed if signed else shown)
            for each, signed in zip(slots, sentence.signed, strict=True)
        ]
        return sentence.filled(texts) + (f": {value}" if value and wording.shows_value else "")
    if role == "remark" or (wording.heading and not wording.ruling and (role == "sets" or not said.cells)):
        return ""
    name = "" if wording.name == wording.owner and not wording.heading else f"{shown(wording.name)} "
    if len(said.cells) == 1 and (role != "sets" or values == (said.cells[0][0].value(*said.cells[0][1]),)):
        cell = cell_name(*said.cells[0])
        return f"{mid_sentence(cell)}: {value}" if wording.heading else f"{name}{value} ({cell})"
    cells = "; ".join(f"{cell_name(table, at)}: {table.cells[at[0]][at[1]]}" for table, at in said.cells)
    return f"{name}{value} ({cells})" if cells else f"{name}{value}"


def _chances(wording: Wording, said: Said) -> tuple[str, str]:
    """How often a step is reached, unless always; and the chance of each of its values."""
    if said.total == 1 or wording.looped:
        return "", ""
    reached = Fraction(sum(said.cases.values()), said.total)
    shares = Chance(dict(said.cases), said.total).map(
        lambda case: case[0][0] if wording.role == "shifts" else case[0]
    )
    listed = [f"{shown(value)}: {percent(share)}" for value, share in shares.fractions().items()]
    few = wording.role != "remark" and 1 < len(listed) <= MOST_CHANCES_LISTED
    return f" ({percent(reached)} of rolls)" * (reached < 1), f"{'; '.join(listed)}." * few


def column_in(wording: Wording, said: Said) -> Column | None:
    value, *slots = next(iter(said.cases))
    value = value[1] if wording.role == "shifts" else slots[0] if value is None and slots else value
    return value if isinstance(value, Column) else None


def _step(wording: Wording, said: Said) -> Step | None:
    text = _text(wording, said)
    if not text:
        return None
    column, (often, detail) = column_in(wording, said), _chances(wording, said)
    source = said.cells[0][0].title if said.cells else column.axis.title if column else ""
    return Step(text + often, source, wording.ruling, wording.final, detail)


def _rolling(wording: Wording, said: Said, tables: Tables) -> tuple[str, Step | None, Step]:
    """For a roll: its table, the column that it is made in, and its dice with their modifier."""
    thrown, drms, *lines = zip(*said.cases, strict=True)
    used = [tables[key] for key in thrown] if lines else []
    dice = span([each.dice for each in used] or thrown, str)
    words = dice if drms[0] is None else f"{dice} {span(drms, _signed)}"
    source, often = used[0].title if used else "", _chances(wording, said)[0]
    column = None
    if used and len(used[0].lines) > 1:
        columns = [table.line_axis.printed[line] for table, line in zip(used, lines[0], strict=True)]
        column = Step(span(columns, str), source, None, True)
    return (
        used[0].key if used else "",
        column,
        Step(words + often, source, wording.ruling, drms[0] is not None),
    )


def lines_of(rule: Rule, steps: Sequence[Said], tables: Tables) -> list[Line]:
    """A line for each heading; where there is none, for each name."""
    lines: dict[str, Line] = {}
    column_lines: dict[str, Line] = {}  # Where each table's column was last worked on.
    for said in steps:
        wording = rule.wordings[said.step]
        line = lines.get(said.title)
        if not line:
            line = lines[said.title] = Line(said.title, wording.side, not wording.heading)
        if wording.role == "roll":
            table, column, dice = _rolling(wording, said, tables)
            if column:
                shows = column_lines.pop(table, line).steps
                if shows and shows[-1].text == column.text:
                    column = shows.pop()._replace(final=True)
                shows.append(column)
            if dice.final or dice.ruling or not wording.heading:
                line.steps.append(dice)
            continue
        if step := _step(wording, said):
            line.steps.append(step)
        if reached := column_in(wording, said):
            line.chain, column_lines[reached.axis.table] = True, line
    return list(lines.values())


def entries(rule: Rule, steps: Sequence[Said], totals: Collection[str]) -> Iterator[Entry]:
    """Each amount that is added to some names."""
    for said in steps:
        wording, ((amount, *_),) = rule.wordings[said.step], said.cases
        if wording.role == "changes" and wording.name in totals and amount:
            label = _text(wording, said).removesuffix(f": {_signed(amount)}") or wording.name
            yield Entry(said.title, in_words(label), amount, wording.side)


def late_steps(rule: Rule, census: Census) -> list[Said]:
    cases: dict[tuple[int, str], dict[Told, int]] = {}
    for (step, seen, *_), weight in census.events().items():
        if isinstance(seen, tuple):
            said = heard(rule, step, seen)
            cases.setdefault((step, said.title), {})[next(iter(said.cases))] = weight
    return [Said(step, each, (), census.total, title) for (step, title), each in cases.items()]


def in_order(rule: Rule, early: Sequence[Said], late: Sequence[Said]) -> list[Said]:
    """The steps before the dice, and among them in the rule's order those that rest on the dice."""
    placed, furthest = [], 0
    for said in early:
        furthest = max(furthest, rule.order[said.step])  # So that the turns of a loop stay in their order.
        placed.append((furthest, said))
    placed += [(rule.order[said.step], said) for said in late]
    return [said for _, said in sorted(placed, key=lambda each: each[0])]


def follower(rule: Rule, tables: Tables, player: Player) -> Follower:
    """Has `player` make each roll. It hears of each step too, after the cells that it read."""
    titles: dict[str, str] = {}  # What each heading last read as.

    def choose(step: int, chance: Chance[Any]) -> Any:
        throw: Any = copy(chance)
        wording = rule.wordings[step]
        throw.name, throw.side = titles.get(wording.title, wording.title), wording.side
        return player(throw)

    def say(step: int, values: Told, cells: list[Read]) -> None:
        wording, said = rule.wordings[step], heard(rule, step, values, cells)
        titles[wording.title] = said.title
        player.events += [Event(said.title, wording.side, table=table, cell=cell) for table, cell in cells]
        words = _rolling(wording, said, tables)[1] if wording.role == "roll" else _step(wording, said)
        if words:
            player.events.append(Event(said.title, wording.side, step=words))

    return Follower(choose, say)
