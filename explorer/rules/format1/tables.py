"""A description's tables: a meaning for every code, whether they are sound, and as a game file's tables."""

from collections.abc import Sequence
from typing import Any

from explorer.core.dice import dice
from explorer.core.errors import ExplorerError, TableError, nearest
from explorer.core.notation import letters, shift_words
from explorer.core.sides import ATTACKER, DEFENDER
from explorer.core.text import result_key
from explorer.rules.document import MOST_CODES, TableEntry
from explorer.rules.format1.codes import is_unknown, suggest
from explorer.rules.format1.description import Chart, Description, Meaning, Modifier, multiplier
from explorer.rules.format1.headings import checked_headings, refuse_repeats
from explorer.rules.format1.rolls import check_rolls
from explorer.rules.formulas.numerals import as_number
from explorer.rules.tables import laid_out
from explorer.rules.zero_face import as_rolled

MAIN, MODIFIERS = "crt", "modifiers"
EFFECTS = {"shift": "Column shift", "drm": "Die modifier", "attack": "Attack ×", "defense": "Defense ×"}
_SIDE_SAYS = {
    "eliminated": "the {} is eliminated",
    "loss": "the {} loses # step(s)",
    "percent": "the {} loses #% of its steps, rounded up",
    "match": "the {} loses # for each step that the enemy loses",
    "retreat": "the {} retreats # hex(es)",
}
_SAYS = {
    **{f"{side}_{name}": it.format(side) for side in (ATTACKER, DEFENDER) for name, it in _SIDE_SAYS.items()},
    "winner": "the # wins",
    "then": "roll on #",
    "suggested": "not yet confirmed",
    "unknown": "this has no meaning yet",
}


def table_key(index: int) -> str:
    return f"table{index + 1}" if index else MAIN


def completed(description: Description, *, format_1: bool = False) -> Description:
    """With an entry for every code in use. An unfamiliar one has no meaning.

    `format_1` cannot say so, and keeps such a code as a suggestion of no effect.
    """
    unfamiliar = Meaning(suggested=True) if format_1 else Meaning(unknown=True)
    drafted_with = [code for each in description.targets.values() for code in each.results]
    charts: list[Chart] = []
    earlier: dict[str, Meaning] = {}
    for chart in description.tables:
        codes = chart.codes + ([] if charts else [*description.rules.automatic, *drafted_with])
        confirmed = {code: it for code, it in chart.results.items() if not (it.suggested or it.unknown)}
        if len({*codes, *confirmed}) > MOST_CODES:
            raise TableError(f"{chart.title} is past the limit of {MOST_CODES} different results.")
        # A spelling with no meaning of its own takes that of another spelling, a confirmed one first.
        known = {result_key(code): meaning for code, meaning in reversed(chart.results.items())}
        known |= {result_key(code): meaning for code, meaning in reversed(confirmed.items())}
        used = {}
        for code in codes:
            key = result_key(code)
            if key not in known:
                known[key] = suggest(code) or unfamiliar
            own = chart.results.get(code)
            if own is None or is_unknown(code, own):
                own = known[key]
            used[code] = earlier.get(key) or own
        charts.append(chart.model_copy(update={"results": used | confirmed}))
        if description.tailored:
            earlier |= {result_key(code): it.but(then="", then_column="") for code, it in confirmed.items()}
    return description.model_copy(update={"tables": tuple(charts)})


def columns_of(chart: Chart) -> tuple[str, ...]:
    """The keys of the columns. With several rows of headings they are letters."""
    labels = chart.headings[0][1:]
    return labels if len(chart.headings) == 1 else tuple(map(letters, range(len(labels))))


def heading_names(chart: Chart) -> list[str]:
    return [row[0] or "Unnamed" for row in chart.headings]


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


def _check(description: Description, index: int) -> list[str]:
    """Refuse a table that is unsound. Returns any warning."""
    chart = description.tables[index]
    if index and len(chart.headings) > 1:
        raise TableError("Only the first table can have several rows of headings.")
    refuse_repeats(heading_names(chart), "rows of headings")
    width = len(columns_of(chart))
    for name, *labels in chart.headings:
        if len(labels) != width or not all(labels):
            raise TableError(f"The headings {name!r} need a label for each column.")
        checked_headings("names" if index else description.rules.columns, labels)
    for roll, *cells in chart.rows:
        if len(cells) != width:
            raise TableError(f"row {roll!r} has {len(cells)} cells for {width} columns.")
    for code in () if index else description.rules.automatic:
        if chart.results[code].unknown:
            raise TableError(f"Say what {code!r} means, since it is the result past the end of the table.")
    _check_calls(chart, description.tables[index + 1 :])
    thrown, rolls = as_rolled(dice(chart.dice), [row[0] for row in chart.rows])
    return check_rolls(rolls, thrown)


def _fields(code: str, meaning: Meaning) -> dict[str, Any]:
    """A meaning as the fields that formulas read."""
    if is_unknown(code, meaning):
        return {"unknown": True}
    fields = meaning.model_dump(exclude_defaults=True)
    for side in (ATTACKER, DEFENDER):
        match fields.pop(f"{side}_loss", 0):
            case "all":
                fields[f"{side}_eliminated"] = True
            case "match" | "half match" as loss:
                fields[f"{side}_match"] = 1 if loss == "match" else 0.5
            case loss if isinstance(loss, str):
                fields[f"{side}_percent"] = int(loss.removesuffix("%"))
            case steps:
                fields[f"{side}_loss"] = steps
    order = [*_SAYS, *["then_column"] * bool(meaning.then)]
    return {name: fields[name] for name in order if fields.get(name)}


def _results(chart: Chart) -> dict[str, dict[str, Any]]:
    """The fields of each code. Spellings of one code are listed once, unless their meanings differ."""
    spellings: dict[str, list[str]] = {}
    for code in chart.results:
        spellings.setdefault(result_key(code), []).append(code)
    results = {}
    for codes in spellings.values():
        first = chart.results[codes[0]]
        are_alike = all(chart.results[code] == first for code in codes)
        for code in codes[:1] if are_alike else codes:
            results[code] = _fields(code, chart.results[code])
    return results


def fields_in(entry: TableEntry) -> set[str]:
    return {name for fields in entry.results.values() for name in fields}


def _entry(description: Description, index: int) -> TableEntry:
    chart = description.tables[index]
    try:
        warnings = _check(description, index)
    except ExplorerError as error:
        raise error.within(chart.title) from None
    thrown = str(dice(chart.dice))
    names = heading_names(chart) if len(chart.headings) > 1 else [thrown]
    headings = [(name, *row[1:]) for name, row in zip(names, chart.headings, strict=True)]
    entry = TableEntry(
        title=chart.title,
        dice=thrown,
        turned=chart.across,
        headings=len(headings),
        grid=laid_out([*headings, *chart.rows]),
        results=_results(chart),
        notes=(*warnings, *chart.notes)[:40],
    )
    used = fields_in(entry)
    return entry.model_copy(update={"says": {name: it for name, it in _SAYS.items() if name in used}})


def _modifier_row(each: Modifier) -> tuple[str, ...]:
    times = (
        it if as_number(it) == multiplier(it) else str(multiplier(it)) for it in (each.attack, each.defense)
    )
    columns = shift_words(each.shift) if each.shift else "-"
    return each.label, columns, f"{each.drm:+}" if each.drm else "-", *times


def table_entries(description: Description) -> dict[str, TableEntry]:
    refuse_repeats([chart.title for chart in description.tables], "tables")
    refuse_repeats([each.label for each in description.modifiers], "modifiers")
    entries = {table_key(at): _entry(description, at) for at in range(len(description.tables))}
    if description.modifiers:
        entries[MODIFIERS] = TableEntry(
            grid=laid_out([("Modifier", *EFFECTS.values()), *map(_modifier_row, description.modifiers)]),
            cells=dict(zip(EFFECTS.values(), ("shift", "modifier", "number", "number"), strict=True)),
        )
    return entries
