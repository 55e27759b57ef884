"""A description's charts and modifiers as live tables, and edited tables back as a description."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from explorer.core.dice import dice
from explorer.core.errors import ExplorerError, TableError, nearest
from explorer.core.notation import modifier, plain, shift, shift_words
from explorer.core.table import Table, Tables, by_key
from explorer.rules.format1.codes import in_words, suggest
from explorer.rules.format1.description import Chart, Description, Meaning, Modifier, multiplier
from explorer.rules.format1.headings import Scale, letters, refuse_repeats
from explorer.rules.format1.rolls import check_rolls
from explorer.rules.records import MOST_CELL_LENGTH

MAIN, HEADINGS, MODIFIERS = "crt", "headings", "modifiers"
MOST_CODES = 500
EFFECTS: dict[str, Callable[[str], Any]] = {
    "Column shift": shift,
    "Die modifier": modifier,
    "Attack ×": multiplier,
    "Defense ×": multiplier,
}


class Code(NamedTuple):
    """A cell: its text, and what that does."""

    text: str
    meaning: Meaning


def table_key(index: int) -> str:
    return f"table{index + 1}" if index else MAIN


def completed(description: Description) -> Description:
    """With a meaning for every code in use: the user's, or else a suggestion, marked as one."""
    rules = description.rules
    charts: list[Chart] = []
    automatic = [rules.below_result] * (rules.below == "result")
    automatic += [rules.above_result] * (rules.above == "result")
    for chart in description.tables:
        codes = chart.codes + ([] if charts else automatic)
        results = {code: meaning for code, meaning in chart.results.items() if not meaning.suggested}
        if len({*codes, *results}) > MOST_CODES:
            raise TableError(f"{chart.title} is past the limit of {MOST_CODES} different results.")
        known = {plain(code): meaning for code, meaning in chart.results.items()}
        used = {
            code: chart.results.get(code)
            or known.get(plain(code))
            or suggest(code)
            or Meaning(suggested=True)
            for code in codes
        }
        charts.append(chart.model_copy(update={"results": used | results}))
    return description.model_copy(update={"tables": tuple(charts)})


def columns_of(chart: Chart) -> tuple[str, ...]:
    """With several rows of headings the columns are lettered, and the headings are a table of their own."""
    labels = chart.headings[0][1:]
    return labels if len(chart.headings) == 1 else tuple(map(letters, range(len(labels))))


def _notation(chart: Chart) -> Callable[[str], Code]:
    loosely = {plain(code): code for code in chart.results}

    def read(text: str) -> Code:
        code = text if text in chart.results else loosely.get(plain(text), text.strip())
        meaning = chart.results.get(code) or (suggest(code) if len(code) <= MOST_CELL_LENGTH else None)
        if not meaning:
            known = ", ".join(list(filter(None, chart.results))[:12])
            raise TableError(
                f"Use a result of this table ({known}), or type the new one on the Describe tab."
            )
        return Code(code, meaning)

    return read


def _check_calls(chart: Chart, later: Sequence[Chart]) -> None:
    """Results call only later tables, so that no chain of calls can come round again."""
    for code, meaning in chart.results.items():
        called = next((each for each in later if each.title == meaning.then), None)
        if meaning.then and not called:
            advice = nearest(meaning.then, [each.title for each in later])
            raise TableError(f"{code!r} calls {meaning.then!r}, which is not a later table.{advice}")
        if not called:
            continue
        columns = columns_of(called)
        if meaning.then_column and meaning.then_column not in columns:
            raise TableError(f"{code!r} calls column {meaning.then_column!r}, which {called.title} lacks.")
        if not meaning.then_column and len(columns) > 1 and columns != columns_of(chart):
            raise TableError(f"{code!r} calls {called.title}: say which of its columns to roll on.")


def _chart_table(description: Description, index: int) -> Table[Code]:
    chart = description.tables[index]
    thrown, rolls = dice(chart.dice), tuple(row[0] for row in chart.rows)
    try:
        if index and len(chart.headings) > 1:
            raise TableError("Only the first table can have several rows of headings.")
        refuse_repeats([heading[0] for heading in chart.headings], "rows of headings")
        for name, *labels in chart.headings:
            if len(labels) != len(columns_of(chart)) or not all(labels):
                raise TableError(f"The headings {name!r} need a label for each column.")
            Scale("names" if index else description.rules.columns, labels)
        warnings = check_rolls(rolls, thrown)
        _check_calls(chart, description.tables[index + 1 :])
    except ExplorerError as error:
        raise TableError(f"{chart.title}: {error}") from None
    return Table(
        table_key(index),
        chart.title,
        str(thrown),
        columns_of(chart),
        rolls,
        tuple(row[1:] for row in chart.rows),
        notation=_notation(chart),
        explain=lambda code: in_words(code.meaning),
        meaningless=lambda code: code.meaning.suggested and not suggest(code.text),
        dice=thrown,
        notes=(*warnings, *chart.notes),
    )


def modifier_label(each: Modifier) -> str:
    return f"{each.group}: {each.name}" if each.group else each.name


def _modifier_cells(each: Modifier) -> tuple[str, ...]:
    columns = shift_words(each.shift) if each.shift else "-"
    return columns, f"{each.drm:+}" if each.drm else "-", each.attack, each.defense


def live_tables(description: Description) -> Tables:
    refuse_repeats([chart.title for chart in description.tables], "tables")
    tables: list[Table[Any]] = [_chart_table(description, at) for at in range(len(description.tables))]
    if len(headings := description.tables[0].headings) > 1:
        names, labels = tuple(row[0] for row in headings), tuple(row[1:] for row in headings)
        tables.insert(1, Table(HEADINGS, "Column headings", "", tables[0].columns, names, labels))
    if description.modifiers:
        names = tuple(map(modifier_label, description.modifiers))
        refuse_repeats(names, "modifiers")
        cells = tuple(map(_modifier_cells, description.modifiers))
        tables.append(Table(MODIFIERS, "Modifiers", "", tuple(EFFECTS), names, cells, notation=EFFECTS))
    return by_key(*tables)


def with_cells(description: Description, tables: Tables) -> Description:
    """The description of a game whose cells have been edited since it was built."""
    charts = []
    for index, chart in enumerate(description.tables):
        table = tables[table_key(index)]
        rows = [
            (roll, *(code.text for code in row)) for roll, row in zip(table.rows, table.values, strict=True)
        ]
        charts.append(chart.but(rows=rows))
    modifiers = []
    for index, each in enumerate(description.modifiers):
        columns, drm, *_ = tables[MODIFIERS].values[index]
        *_, attack, defense = tables[MODIFIERS].cells[index]
        modifiers.append(each.but(shift=columns, drm=drm, attack=attack, defense=defense))
    return completed(description.but(tables=charts, modifiers=modifiers))
