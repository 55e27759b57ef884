"""The working, worded from what a watcher saw. Nothing here is typed beside a rule."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple, TypeVar

from explorer.language.operations import shown, written
from explorer.language.rule import Rule
from explorer.language.steps import Wording
from explorer.language.watchers import Read, Tally, Told
from explorer.model.axis import Column
from explorer.model.measures import percent
from explorer.model.notation import in_words, mid_sentence, shift_words
from explorer.model.table import Cell, Table, Tables
from explorer.model.working import Entry, Line, Step

T = TypeVar("T")

MOST_VALUES_NAMED = 3
MOST_CHANCES_LISTED = 12
MOST_PLAIN_ROWS = 6  # Rows with no comment. Any more are folded away, even if they roll or read a cell.


class Said(NamedTuple):
    """One step as it ran: each set of values that it showed, with its weight out of `total`.

    A step before the dice has one case, and a total of 1.
    """

    step: int
    cases: Mapping[Told, int]
    cells: Sequence[Read] = ()
    total: int = 1
    title: str = ""  # Of its row.
    source: str = ""  # The table that it reads, where the dice decide which cell.


def heard(rule: Rule, step: int, values: Told, cells: Sequence[Read] = ()) -> Said:
    """A step that was taken once."""
    wording = rule.wordings[step]
    if wording.titled:
        return Said(step, {values[:-1]: 1}, cells, 1, values[-1])
    return Said(step, {values: 1}, cells, 1, wording.title)


def late_steps(rule: Rule, tally: Tally) -> list[Said]:
    """The steps after the first roll, in the order that they are first met."""
    cases: dict[tuple[int, str], Counter[Told]] = defaultdict(Counter)
    cells: dict[int, dict[Read, None]] = defaultdict(dict)
    told_once: set[tuple[int, str]] = set()  # Under a heading, a loop's roll is told as it is first made.
    for stage in tally.stages:
        scale = tally.total // stage.total
        for step, table, cell in stage.reads:
            cells[step][table, cell] = None
        rolls = []
        for (step, values), weight in stage.told.items():
            wording = rule.wordings[step]
            key = step, wording.title
            if wording.titled:
                key = step, values[-1]
                values = values[:-1]
            if key not in told_once:
                cases[key][values] += weight * scale
            if wording.role == "roll" and wording.heading:
                rolls.append(key)
        told_once.update(rolls)

    steps = []
    for (step, title), weights in cases.items():
        read = list(cells[step])
        if len(read) > 1:
            table, _ = read[0]
            steps.append(Said(step, weights, (), tally.total, title, table.title))
        else:
            steps.append(Said(step, weights, read, tally.total, title))
    return steps


def in_order(rule: Rule, early: Sequence[Said], late: Sequence[Said]) -> list[Said]:
    """The steps before the dice, and among them in the rule's order those that rest on the dice."""
    placed: list[tuple[tuple[int, ...], Said]] = []
    furthest = 0
    for said in early:
        furthest = max(furthest, rule.order[said.step])  # So that the turns of a loop stay in their order.
        placed.append(((furthest,), said))

    turns: dict[str, int] = {}
    for said in late:
        turns.setdefault(said.title, len(turns))
    starts: dict[str, int] = {}  # Where the steps begin, of each heading that names its turns.
    for said in sorted(late, key=lambda said: rule.order[said.step]):
        wording = rule.wordings[said.step]
        place = rule.order[said.step]
        start = place
        if wording.titled:
            start = starts.setdefault(wording.heading, place)
        placed.append(((start, turns[said.title], place), said))
    placed.sort(key=lambda pair: pair[0])
    return [said for _, said in placed]


# The words of one step.


def span(values: Sequence[T], say: Callable[[T], str]) -> str:
    """One value, the lowest to the highest, or a few by name."""
    if len(values) == 1:
        return say(values[0])
    distinct = list(dict.fromkeys(values))
    if len(distinct) > 1 and _are_ordered(distinct):
        lowest, *_, highest = sorted(distinct)  # type: ignore[type-var]
        return f"{say(lowest)} to {say(highest)}"
    *others, last = dict.fromkeys(map(say, distinct))
    if not others:
        return last
    if len(others) >= MOST_VALUES_NAMED:
        return f"one of {len(others) + 1}"
    return f"{', '.join(others)} or {last}"


def _are_ordered(values: Sequence[object]) -> bool:
    """Whether these are all numbers, or all columns of one table."""
    first = values[0]
    if isinstance(first, Column):
        return all(isinstance(value, Column) and value.axis.is_like(first.axis) for value in values)
    return all(map(is_number, values))


def is_number(value: object) -> bool:
    """Yes and no count in a sum, but are not shown as numbers."""
    return type(value) is int or type(value) is Fraction


def signed(value: object) -> str:
    """A value, with its sign if it is a number."""
    return written(value, signed=True)


def cell_name(table: Table, cell: Cell) -> str:
    """As much of a cell's headings as tells it from the others."""
    row = table.rows[cell[0]]
    column = table.columns[cell[1]]
    if len(table.rows) == 1 and len(table.columns) > 1:
        return f"{table.corner} {column}".strip()
    if len(table.columns) == 1 or not table.dice:
        return row
    return f"{row}, {column}"


def _cells_words(cells: Sequence[Read]) -> str:
    """Each cell's name, and what it says."""
    named = []
    for table, cell in cells:
        row, column = cell
        named.append(f"{cell_name(table, cell)}: {table.cells[row][column]}")
    return "; ".join(named)


def _text(wording: Wording, said: Said) -> str:
    """A step's words; none for one that has nothing to say."""
    if len(said.cases) > 1:
        return _spread_text(wording, said)
    (told,) = said.cases
    value = told[0]
    role = wording.role
    if role == "shifts":
        value = value[0]
    if wording.adds and not value:
        return ""
    sentence = wording.sentence
    if not sentence:
        return _uncommented(wording, said, [value], _SAY[role](value))
    words = sentence.said(told[1:])
    if wording.shows_value and role != "remark" and (value_words := _SAY[role](value)):
        return f"{words}: {value_words}"
    return words


def _spread_text(wording: Wording, said: Said) -> str:
    """The words of a step whose values rest on the dice."""
    values, *slots = zip(*said.cases, strict=True)
    if wording.role == "shifts":
        values = tuple(shift for shift, _ in values)
    if wording.adds and not any(values):
        return ""
    distinct = set(values)
    value_words = span(values, _SAY[wording.role])
    is_yes_or_no = len(distinct) == 2 and all(isinstance(value, bool) for value in values)
    if is_yes_or_no and wording.role == "sets" and not wording.looped:
        weight = sum(weight for told, weight in said.cases.items() if told[0])
        value_words = f"yes on {percent(Fraction(weight, said.total))}"
    sentence = wording.sentence
    if not sentence:
        return _uncommented(wording, said, values, value_words)

    texts = []
    for slot, has_sign in zip(slots, sentence.signed, strict=True):
        texts.append(span(slot, signed if has_sign else shown))
    words = sentence.filled(texts)
    # Several words would crowd the sentence, and their chances are in its detail.
    crowds = len(distinct) > 1 and any(isinstance(value, str) for value in distinct)
    if wording.shows_value and value_words and not crowds:
        return f"{words}: {value_words}"
    return words


# How a step of each role shows its value.
_SAY: Mapping[str, Callable[..., str]] = {
    "sets": shown,
    "changes": signed,
    "shifts": shift_words,
    "remark": lambda value: "",
}


def _uncommented(wording: Wording, said: Said, values: Sequence[object], value_words: str) -> str:
    """A line with no comment is shown by its value and the cells that it read."""
    if wording.role == "remark" or wording.silent:
        return ""
    if wording.heading and said.source:
        return f"{mid_sentence(said.source)}: {value_words}"
    if wording.heading and not (wording.ruling or said.cells):
        return ""
    is_local = wording.name != wording.owner
    is_counting = is_local and (wording.looped or wording.starts_a_count)
    if is_counting and not (wording.heading or wording.ruling or said.cells or said.source):
        return ""  # A function's own counting, turn after turn, would bury its rolls.
    words = value_words
    if wording.heading or is_local:
        words = f"{shown(wording.name)} {value_words}"
    if said.total > 1 and wording.looks_up and (said.source or said.cells):  # Or it would pass for a result.
        return f"looks up {said.source or cell_name(*said.cells[0])}: {words}"
    if not said.cells:
        return words
    table, cell = said.cells[0]
    is_the_cell = wording.role != "sets" or list(values) == [table.value(*cell)]
    if len(said.cells) > 1 or not is_the_cell:
        return f"{words} ({_cells_words(said.cells)})"
    if wording.heading:
        return f"{mid_sentence(cell_name(table, cell))}: {value_words}"
    return f"{words} ({cell_name(table, cell)})"


def _has_chances(wording: Wording, said: Said) -> bool:
    """A step before the dice is certain, and one that a loop repeats has no one set of chances."""
    return said.total > 1 and (not wording.looped or bool(wording.titled))


def _chances(wording: Wording, said: Said) -> str:
    """The chance of each of a step's values, if it has a few."""
    if len(said.cases) == 1 or wording.role == "remark" or not _has_chances(wording, said):
        return ""
    weights: Counter[object] = Counter()
    for told, weight in said.cases.items():
        value = told[0]
        if wording.role == "shifts":
            value = value[0]
        weights[value] += weight
    if not 1 < len(weights) <= MOST_CHANCES_LISTED:
        return ""
    listed = [f"{shown(value)}: {percent(Fraction(weight, said.total))}" for value, weight in weights.items()]
    return f"{'; '.join(listed)}."


def column_in(wording: Wording, values: Told) -> Column | None:
    """The column that a step sets or shifts; or that a remark names first."""
    value = values[0]
    if wording.role == "shifts":
        value = value[1]
    elif value is None and len(values) > 1:
        value = values[1]
    if type(value) is Column:
        return value
    return None


def step_of(wording: Wording, said: Said, column: Column | None) -> Step | None:
    """A step in words, unless it has nothing to say. `column` is the one that it sets or shifts."""
    text = _text(wording, said)
    if not text:
        return None
    source = said.source
    if said.cells:
        source = said.cells[0][0].title
    elif column:
        source = column.axis.title
    detail = wording.detail
    if said.total > 1:
        detail = f"{detail} {_chances(wording, said)}".strip()
    return Step(text, source, wording.ruling, wording.final, detail)


def repeats_its_roll(rule: Rule, step: int) -> bool:
    """Whether a line under a heading has nothing to show but a ruling, which its roll already cites."""
    wording = rule.wordings[step]
    if wording.sentence or not wording.heading or wording.role != "sets" or step + 1 == len(rule.wordings):
        return False
    following = rule.wordings[step + 1]
    return following.role == "roll" and following.place[:2] == wording.place[:2]


# The words of a roll. It tells its dice or its table's key, its modifier, and on a table its column.


def _dice_name(dice: object) -> str:
    return shown(str(dice))


def _dice_words(cases: Collection[Told], tables: Tables) -> str:
    thrown, modifiers, *columns = zip(*cases, strict=True)
    if columns:
        words = span([tables[key].dice for key in thrown], _dice_name)
    elif isinstance(thrown[0], tuple):  # A count, and what is thrown or drawn so many times.
        counts, dice = zip(*thrown, strict=True)
        words = f"{span(counts, _dice_name)} × {span(dice, _dice_name)}"
    else:
        words = span(thrown, _dice_name)
    if any(modifiers):
        words += f" {span(modifiers, signed)}"
    return words


def rows_of_headings(columns: Sequence[Column]) -> str:
    """Where a table has several rows of headings, those that some columns go by, in brackets."""
    names = [column.others.heading for column in columns if column.others.heading]
    if not names:
        return ""
    return f" ({span(names, str)})"


# The steps as lines.


def early_lines(rule: Rule, told: Iterable[tuple[int, Told, Sequence[Read]]], tables: Tables) -> list[Line]:
    """The lines of the steps before the dice. Half of those are silent, and are passed over at once."""
    wordings = rule.wordings
    steps = [
        heard(rule, step, values, cells)
        for step, values, cells in told
        if not wordings[step].silent or type(values[0]) is Column
    ]
    return lines_of(rule, steps, tables)


def lines_of(rule: Rule, steps: Sequence[Said], tables: Tables) -> list[Line]:
    """A line for each heading; where there is none, for each name."""
    writer = _LineWriter(rule, steps, tables)
    for index, said in enumerate(steps):
        wording = rule.wordings[said.step]
        line = writer.lines.get(said.title) or writer.start_line(wording, said.title)
        if wording.role == "roll":
            writer.add_roll(line, wording, said)
        else:
            writer.add_step(line, wording, index)
    return writer.finished()


class _LineWriter:
    """Sorts steps into their lines, and words each so that it cannot be misread beside the others."""

    def __init__(self, rule: Rule, steps: Sequence[Said], tables: Tables) -> None:
        self.rule = rule
        self.steps = steps
        self.tables = tables
        self.lines: dict[str, Line] = {}  # By title.
        self._column_lines: dict[str, Line] = {}  # Where each table's column was last worked on.
        self._last_share: dict[str, str] = {}  # How often each line's last step is reached, unless always.
        self._last_roll: dict[str, Said] = {}  # For each line without a heading that now ends in a roll.
        self._opened: dict[str, str] = {}  # For each line that now ends in a remark, how often it is made.
        self._plain_titles: set[str] = set()  # Of the lines on show that have no comment.

    def start_line(self, wording: Wording, title: str) -> Line:
        line = Line(title, wording.row_side, chain=False)
        line.folded = not wording.heading
        self.lines[title] = line
        return line

    def finished(self) -> list[Line]:
        """The lines in order, but that `Step 2, marsh` goes under `Step 2`."""
        lines = list(self.lines.values())
        if ", " in "".join(self.lines):
            places = {title: place for place, title in enumerate(self.lines)}
            lines.sort(key=lambda line: places.get(line.title.partition(", ")[0], places[line.title]))
        return lines

    def add_roll(self, line: Line, wording: Wording, said: Said) -> None:
        first = next(iter(said.cases))
        has_modifier = first[1] is not None
        table = None
        if len(first) > 2:
            table = self.tables[first[0]]
            if len(table.lines) > 1:
                self._add_column(line, table, [told[2] for told in said.cases])
        if wording.heading and not (has_modifier or wording.ruling):
            return
        words = _dice_words(said.cases, self.tables)
        if not wording.heading:
            if table and all(told[0] == table.key for told in said.cases):
                words += f" on {table.title}"
            if wording.added:
                words += f" {wording.added}"
            if wording.looped:
                words += ", repeated"
            self._last_roll[line.title] = said
            self._show_plain(line)
        source = table.title if table else ""
        self._append(line, Step(words, source, wording.ruling, has_modifier), wording, said)

    def _add_column(self, roll_line: Line, table: Table, columns: Sequence[Column]) -> None:
        """End the line that worked a column out with the column that is rolled in."""
        words = span(columns, str)
        if table.dice_across:
            words = f"row {words}"
        bracket = rows_of_headings(columns)
        line = self._column_lines.pop(table.key, roll_line)
        line.folded = False
        if line.steps and line.steps[-1].text == words:
            line.steps[-1] = line.steps[-1]._replace(text=words + bracket, final=True)
        else:
            line.steps.append(Step(words + bracket, table.title, None, True))

    def add_step(self, line: Line, wording: Wording, index: int) -> None:
        said = self.steps[index]
        column = column_in(wording, next(iter(said.cases)))
        step = None
        if not (wording.silent or self._is_left_out(wording, said)):
            step = step_of(wording, said, column)
        if step and wording.heading:
            self._append(line, step, wording, said)
        elif step:
            self._add_under_name(line, step, wording, index, column)
        if column and (step or self.tables[column.axis.table].dice):
            line.chain = True
            line.folded = False
            self._column_lines[column.axis.table] = line

    def _is_left_out(self, wording: Wording, said: Said) -> bool:
        if wording.ruling:
            return repeats_its_roll(self.rule, said.step)
        # Under a heading, an outcome's spread is left to the figures and charts, unless it ends its row.
        if said.total == 1 or not wording.heading or wording.final:
            return False
        return wording.name in self.rule.kinds and wording.role != "shifts"

    def _add_under_name(
        self, line: Line, step: Step, wording: Wording, index: int, column: Column | None
    ) -> None:
        """With no heading, a line tells how one name came by its value."""
        said = self.steps[index]
        roll = self._last_roll.pop(line.title, None)
        if wording.sentence or wording.ruling:
            line.folded = False
            self._plain_titles.discard(line.title)
        elif said.cells or said.source:
            self._show_plain(line)

        if roll and not wording.sentence and self._only_repeats(roll, wording, said):
            if said.cells:
                line.steps.append(step._replace(text=_cells_words(said.cells)))
            return

        if said.total > 1 and wording.looped and wording.adds and wording.shows_value:
            step = step._replace(text=f"{step.text} at a time")  # The dice say how many times.
        share = self._share(wording, said)
        opened = self._opened.pop(line.title, None)  # The chance of the branch that a remark just opened.
        if wording.role == "remark":
            self._opened[line.title] = share
        is_alternative = bool(share) and not roll and share != opened
        later = None if column else self._later_change(wording, index)
        if later and not (is_alternative and later.adds):
            if later.adds and step.text == "0":  # A count starts at 0 without saying.
                return
            step = step._replace(text=f"at first {step.text}")
        elif said.total > 1 and wording.looped and not roll:  # The step before may not have been taken.
            if wording.role == "sets" and line.steps and not wording.sentence:
                step = step._replace(text=f"set to {step.text}")
        elif wording.role == "sets" and not is_alternative:
            step = step._replace(follows=True)
        self._append(line, step, wording, said)

    def _only_repeats(self, roll: Said, wording: Wording, said: Said) -> bool:
        """Whether a step only lists what its roll can give, which a table or a die shows better."""
        if wording.role != "sets" or wording.formula is not self.rule.wordings[roll.step].formula:
            return False
        is_on_table = len(next(iter(roll.cases))) > 2
        return is_on_table or not _are_ordered([told[0] for told in said.cases])

    def _later_change(self, wording: Wording, index: int) -> Wording | None:
        """The step that goes on to change a name, if the value set here would pass for its last."""
        if wording.role != "sets" or wording.name != wording.owner or wording.looped:
            return None
        said = self.steps[index]
        for place in self._changes.get(wording.name, ()):
            other = self.steps[place]
            if place <= index or self.rule.are_alternatives(said.step, other.step):
                continue
            later = self.rule.wordings[other.step]
            if other.total == 1 and other.title == said.title and not later.adds:
                return None  # The arrow between the two says enough.
            return later
        return None

    @cached_property
    def _changes(self) -> dict[str, list[int]]:
        """The places of the steps that set or change each of the procedure's own names."""
        places = defaultdict(list)
        for index, said in enumerate(self.steps):
            wording = self.rule.wordings[said.step]
            if wording.name != wording.owner:
                continue
            if wording.role == "sets" or (wording.role == "changes" and any(told[0] for told in said.cases)):
                places[wording.name].append(index)
        return places

    def _show_plain(self, line: Line) -> None:
        if line.folded and len(self._plain_titles) < MOST_PLAIN_ROWS:
            line.folded = False
            self._plain_titles.add(line.title)

    def _share(self, wording: Wording, said: Said) -> str:
        """How often a step is reached, unless always."""
        if not _has_chances(wording, said):
            return ""
        weight = sum(said.cases.values())
        if weight >= said.total:
            return ""
        return f" ({percent(Fraction(weight, said.total))} of rolls)"

    def _append(self, line: Line, step: Step, wording: Wording, said: Said) -> None:
        """The steps of one branch give its chance once. A remark opens a branch, so it always does."""
        share = ""
        if said.total > 1:
            share = self._share(wording, said)
        if share:
            last = self._last_share.get(line.title)
            is_same_branch = share == last and wording.role != "remark"
            # Two values for one name are two branches, even if they are as likely.
            is_same_branch &= bool(wording.heading or wording.role != "sets" or step.follows)
            if not is_same_branch:
                step = step._replace(text=step.text + share)
                if last and wording.role == "sets":
                    line.chain = False  # These are alternatives, and one does not lead to the next.
        self._last_share[line.title] = share
        line.steps.append(step)


def entries(rule: Rule, steps: Sequence[Said], totals: Collection[str]) -> Iterator[Entry]:
    """Each amount that is added before the dice to the names in `totals`."""
    for said in steps:
        wording = rule.wordings[said.step]
        (told,) = said.cases
        amount = told[0]
        if wording.role == "changes" and wording.name in totals and amount:
            label = _text(wording, said).removesuffix(f": {signed(amount)}") or wording.name
            yield Entry(said.title, in_words(label), amount, wording.side)
