"""A recipe's tables: a meaning for every code, whether they are sound, and as a game file's tables."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import pairwise
from math import inf
from typing import Any

from explorer.gamefile.document import (
    MOST_CODES,
    Chart,
    Kind,
    Meaning,
    Modifier,
    Recipe,
    TableEntry,
    multiplier,
)
from explorer.gamefile.recipe.codes import is_unknown, suggest
from explorer.gamefile.tables import as_rolled, laid_out
from explorer.language.operations import as_number
from explorer.model.bands import BRACKETED, Band, Bands, band, is_name, spans, without_unit
from explorer.model.dice import Dice, dice
from explorer.model.errors import ExplorerError, TableError, nearest
from explorer.model.notation import letters, result_key, shift_words
from explorer.model.odds import Ladder, ratio
from explorer.model.sides import ATTACKER, DEFENDER


def refuse_repeats(names: Sequence[str], what: str) -> None:
    for name, times in Counter(names).items():
        if times > 1:
            raise TableError(f"{name!r} appears {times} times among the {what}. Give each its own name.")


def _is_threshold(lower: Band, upper: Band) -> bool:
    """Whether a lone number also stands for those between it and the next heading."""
    return lower.low == lower.high < upper.low - 1


def checked_headings(kind: Kind, labels: Sequence[str]) -> Ladder | Bands | None:
    """The rungs under one row of headings, if they rise with no gap. Names have none."""
    refuse_repeats([label for label in labels if kind == "names" or label.strip("-–—")], "column headings")
    if kind in ("odds", "names"):
        return Ladder(labels) if kind == "odds" else None
    bands = Bands(labels)
    neighbours = list(pairwise(sorted(bands.rising)))
    has_thresholds = any(_is_threshold(bands.spans[one], bands.spans[two]) for one, two in neighbours)
    for one, two in neighbours:
        pair, lower, upper = f"{labels[one]!r} and {labels[two]!r}", bands.spans[one], bands.spans[two]
        if lower > upper:
            raise TableError(f"The columns {pair} do not rise.")
        # A run says where it ends. Among thresholds, a list such as `-1, 0` holds until the next, as they do.
        holds_on = has_thresholds and "," in labels[one]
        if -inf < lower.low < lower.high < upper.low - 1 and not holds_on:
            raise TableError(f"There is a gap between the columns {pair}.")
    return bands


def _reads(read: Callable[[Any], object], given: object) -> bool:
    try:
        read(given)
    except TableError:
        return False
    return True


def are_sound(kind: Kind, labels: Sequence[str]) -> bool:
    return _reads(lambda given: checked_headings(kind, given), labels)


def named_columns(kind: Kind, labels: Sequence[str]) -> list[str]:
    """The headings that are on no rung."""
    rungs = checked_headings(kind, labels) if are_sound(kind, labels) else None
    return [label for at, label in enumerate(labels) if rungs and at not in rungs.rising]


def likely_kind(labels: Sequence[str], caption: str = "") -> Kind:
    """What headings look like, with a gap or a slip or without. A caption settles what plain numbers are."""
    labels = [label for label in labels if label.strip("-–—")]
    if (unitless := without_unit(labels)) != labels:
        caption = f"{caption} {labels[0]}"
        labels = unitless
    figured = [label for label in labels if not is_name(label)]
    odds = [label for label in figured if _reads(ratio, label)]
    bands = [BRACKETED.sub("", label) for label in figured if _reads(lambda it: spans([it]), label)]
    # Dashed odds share a 1 (1-2, 1-1, 2-1); dashed bands (1-3, 4-6) and calibres (1/25, 3/45) do not.
    ones = sum(bool(re.search(r"(?<![\d.])1(?![\d.])", label)) for label in odds)
    fractions = len(odds) < len(bands) and all("/" in label for label in odds)
    signed = any(re.match(r"[^\d]*[-–−+] ?\d", label) for label in bands)
    mostly_named = 2 * len(figured) < len(labels) and not all(":" in label for label in figured)
    if not figured or len(figured) < min(len(labels), 2) or mostly_named:
        return "names"
    if 2 * len(odds) > len(figured) and not fractions and not signed:
        unbanded = len(odds) == len(figured) > len(bands) and ones
        if ones > 1 or unbanded or any(":" in label for label in odds):
            return "odds"
    if 2 * len(bands) <= len(figured):
        return "odds" if len(odds) == len(figured) else "names"
    if any("%" in label for label in bands) or re.search(
        r"(?i)(odds|ratio|attack).{0,20}(%|percent)", caption
    ):
        return "percent"
    if re.search(r"(?i)differen", caption) or signed:
        return "difference"
    return "odds" if re.search(r"(?i)\b(odds|ratios?)\b", caption) and _reads(Ladder, labels) else "firepower"


_COMMON_DICE = ("1d6", "2d6", "1d10", "d0-9", "3d6", "1d8", "1d12", "1d20", "2d10", "d66", "d100", "d100-1")
_NAMED = re.compile(
    r"(?<![\w.])(?:[1-9]\d? ?[dw]\d{1,3}|[dw](?:0-9|4|6|8|10|12|20|66|100|%))"
    r"(?:[-+]\d?d\d{1,3}|[-+]\d\b)?(?![\w%])"
)
_SPELLED = {
    r"^([123])d$": r"\1d6",
    r"\((?:rolls? )?1 ?[-–] ?(6|8|10|12|20)\)": r" 1d\1",
    r"\((?:rolls? )?0 ?[-–] ?9\)": " d0-9",
    r"percentile|\bd00\b": "d100",
    r"\b(\d) (?:six|6)-sided (?:die|dice)": r"\1d6",
    r"\b(\d) (?:ten|10)-sided (?:die|dice)": r"\1d10",
    r"\b([23]) dice\b": r"\1d6",
}
# What a name can also mean: a d10 may count from 0, and 2d6 be read as tens and units.
_OTHER_READINGS = {"1d10": "d0-9", "d100": "d100-1", "2d6": "d66", "2d10": "d100"}


def check_rolls(labels: Sequence[str], thrown: Dice) -> list[str]:
    """Refuse rows that overlap, leave a gap or are out of order. Returns any warning."""
    for label in labels:
        band(label)  # Stricter than `Bands`, which also takes percentages, fractions and names.
    bands = Bands(labels)
    if bands.rising not in (sorted(bands.rising), sorted(bands.rising, reverse=True)):
        rises = bands.spans[0] < bands.spans[1]
        at = next(at for at, (one, two) in enumerate(pairwise(bands.spans)) if (one < two) != rises)
        advice = " If 0 stands for ten, write 10." if labels[at + 1] == "0" else ""
        raise TableError(f"The rolls are out of order: {labels[at + 1]!r} follows {labels[at]!r}.{advice}")
    for lower, upper in pairwise(bands.rising):
        gap = range(int(bands.spans[lower].high) + 1, int(bands.spans[upper].low))
        skips = thrown.by_rows or thrown.by_throws
        missed = [total for total in thrown.totals if total in gap] if skips else gap
        if missed:
            raise TableError(
                f"No row covers a roll of {missed[0]}: "
                f"there is a gap between {labels[lower]!r} and {labels[upper]!r}."
            )
    if bands.rung(min(thrown.totals)) >= 0 and bands.rung(max(thrown.totals)) <= bands.top:
        return []
    return [
        f"{thrown} rolls {min(thrown.totals)} to {max(thrown.totals)}, but the rows run from "
        f"{bands.label(0)} to {bands.label(bands.top)}. A roll past an end counts as the row at that end."
    ]


def covers(labels: Sequence[str], thrown: Dice) -> bool:
    """Whether these are sound rows, with one for every total of the dice."""
    with suppress(TableError):
        return not check_rolls(labels, thrown)
    return False


def fits_exactly(labels: Sequence[str], thrown: Dice) -> bool:
    """Whether unmodified rolls reach every one of these rows, and need no other."""
    return covers(labels, thrown) and len(set(map(Bands(labels).index, thrown.totals))) == len(labels)


def likely_dice(labels: Sequence[str]) -> list[str]:
    """The common dice that these rows could be for, the closest fit first."""
    spare: dict[str, tuple[int, float]] = {}
    for name in _COMMON_DICE:
        thrown = dice(name)
        if covers(labels, thrown):
            bands = Bands(labels)
            ends = [end for each in bands.spans for end in each if abs(end) < inf]
            overhang = abs(min(ends) - min(thrown.totals)) + abs(max(ends) - max(thrown.totals))
            # An open end is often there only for modified rolls.
            closed = {at for at, each in enumerate(bands.spans) if each.high - each.low < inf}
            spare[name] = len(closed - set(map(bands.index, thrown.totals))), overhang
    return sorted(spare, key=spare.__getitem__)


def evident_dice(labels: Sequence[str]) -> str:
    """Dice that reach every row and no more. Open ends fit many, and then only 1d6 and 2d6 count."""
    for name in likely_dice(labels):
        closed = all(abs(end) < inf for label in labels for end in band(label))
        if fits_exactly(labels, dice(name)) and (closed or name in ("1d6", "2d6")):
            return name
    return ""


def named_dice(captions: Sequence[str], labels: Sequence[str]) -> str:
    """The dice in the first caption that names just one kind. The rows settle how their faces count."""
    for caption in captions:
        text = caption[:400].lower()
        for number, words in enumerate(("one|a", "two", "three"), 1):
            text = re.sub(rf"\b(?:{words})\b", str(number), text)
        text = re.sub(r"\b1?d(\d+) ?[x×] ?([2-9])\b|\b([2-9]) ?[x×] ?1?d(\d+)", r"\2\3d\1\4", text)
        for words, notation in _SPELLED.items():
            text = text if _NAMED.search(text) else re.sub(words, notation, text)
        names = {
            re.sub(r"^d(?=\d\b(?!-9)|[12]\d\b)", "1d", each.replace(" ", "").replace("w", "d"))
            for each in _NAMED.findall(text)
        }
        if len(names) != 1:
            continue
        name = re.sub(r"^1?d(%|100)$", "d100", names.pop())
        with suppress(ExplorerError):
            named, other = dice(name), dice(_OTHER_READINGS.get(name, name))
            named = other if fits_exactly(labels, other) and not fits_exactly(labels, named) else named
            # A sentence nearby may be about some other roll.
            if not caption.endswith(".") or covers(labels, named):
                return str(named)
    return ""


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
    """The name that the formulas have for one of a recipe's tables."""
    return f"table{index + 1}" if index else MAIN


def table_index(key: str) -> int:
    """The place in the recipe of the table with that name."""
    return 0 if key == MAIN else int(key.removeprefix("table")) - 1


def completed(recipe: Recipe, spare: Sequence[str] = (), unfamiliar: Meaning | None = None) -> Recipe:
    """With an entry for every code in use, and in the first table for the `spare` ones.

    A code with no usual meaning has none, unless `unfamiliar` is given.
    """
    unfamiliar = unfamiliar or Meaning(unknown=True)
    charts: list[Chart] = []
    earlier: dict[str, Meaning] = {}
    for chart in recipe.tables:
        codes = chart.codes + ([] if charts else [*recipe.rules.automatic, *spare])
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
        if recipe.tailored:
            earlier |= {result_key(code): it.but(then="", then_column="") for code, it in confirmed.items()}
    return recipe.model_copy(update={"tables": tuple(charts)})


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


def _check(recipe: Recipe, index: int) -> list[str]:
    """Refuse a table that is unsound. Returns any warning."""
    chart = recipe.tables[index]
    if index and len(chart.headings) > 1:
        raise TableError("Only the first table can have several rows of headings.")
    refuse_repeats(heading_names(chart), "rows of headings")
    width = len(columns_of(chart))
    for name, *labels in chart.headings:
        if len(labels) != width or not all(labels):
            raise TableError(f"The headings {name!r} need a label for each column.")
        checked_headings("names" if index else recipe.rules.columns, labels)
    for roll, *cells in chart.rows:
        if len(cells) != width:
            raise TableError(f"row {roll!r} has {len(cells)} cells for {width} columns.")
    for code in () if index else recipe.rules.automatic:
        if chart.results[code].unknown:
            raise TableError(f"Say what {code!r} means, since it is the result past the end of the table.")
    _check_calls(chart, recipe.tables[index + 1 :])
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


def _entry(recipe: Recipe, index: int) -> TableEntry:
    chart = recipe.tables[index]
    try:
        warnings = _check(recipe, index)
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


def table_entries(recipe: Recipe) -> dict[str, TableEntry]:
    refuse_repeats([chart.title for chart in recipe.tables], "tables")
    refuse_repeats([each.label for each in recipe.modifiers], "modifiers")
    entries = {table_key(at): _entry(recipe, at) for at in range(len(recipe.tables))}
    if recipe.modifiers:
        entries[MODIFIERS] = TableEntry(
            grid=laid_out([("Modifier", *EFFECTS.values()), *map(_modifier_row, recipe.modifiers)]),
            cells=dict(zip(EFFECTS.values(), ("shift", "modifier", "number", "number"), strict=True)),
        )
    return entries
