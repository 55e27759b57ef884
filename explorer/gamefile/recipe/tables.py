"""A recipe's tables: what their headings and rolls must be, and how they become a document's tables."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from math import inf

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
from explorer.model.sides import SIDES, Side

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
    **{f"{side}_{name}": words.format(side) for side in SIDES for name, words in _SIDE_SAYS.items()},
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


# Headings


def refuse_repeats(names: Sequence[str], what: str) -> None:
    """Refuse a name that is given twice."""
    for name, times in Counter(names).items():
        if times > 1:
            raise TableError(f"{name!r} appears {times} times among the {what}. Give each its own name.")


def _without_dashes(labels: Sequence[str]) -> list[str]:
    return [label for label in labels if label.strip("-–—")]


def _is_threshold(lower: Band, upper: Band) -> bool:
    """Whether a lone number also stands for those between it and the next heading."""
    return lower.low == lower.high < upper.low - 1


def checked_headings(kind: Kind, labels: Sequence[str]) -> Ladder | Bands | None:
    """The rungs under one row of headings, if they rise with no gap. Names have none."""
    if kind == "names":
        refuse_repeats(labels, "column headings")
        return None
    refuse_repeats(_without_dashes(labels), "column headings")
    if kind == "odds":
        return Ladder(labels)
    bands = Bands(labels)
    neighbours = list(pairwise(sorted(bands.rising)))
    has_thresholds = any(_is_threshold(bands.spans[left], bands.spans[right]) for left, right in neighbours)
    for left, right in neighbours:
        pair = f"{labels[left]!r} and {labels[right]!r}"
        lower, upper = bands.spans[left], bands.spans[right]
        if lower > upper:
            raise TableError(f"The columns {pair} do not rise.")
        # A run says where it ends. Among thresholds, a list such as `-1, 0` holds until the next, as they do.
        holds_on = has_thresholds and "," in labels[left]
        if -inf < lower.low < lower.high < upper.low - 1 and not holds_on:
            raise TableError(f"There is a gap between the columns {pair}.")
    return bands


def _reads(read: Callable[..., object], *arguments: object) -> bool:
    try:
        read(*arguments)
    except TableError:
        return False
    return True


def are_sound(kind: Kind, labels: Sequence[str]) -> bool:
    """Whether these will do as headings of that kind."""
    return _reads(checked_headings, kind, labels)


def named_columns(kind: Kind, labels: Sequence[str]) -> list[str]:
    """The headings that are on no rung."""
    if not are_sound(kind, labels):
        return []
    rungs = checked_headings(kind, labels)
    if not rungs:
        return []
    return [label for at, label in enumerate(labels) if at not in rungs.rising]


def _are_signed(bands: Sequence[str]) -> bool:
    return any(re.match(r"[^\d]*[-–−+] ?\d", label) for label in bands)


def _look_like_odds(figured: Sequence[str], odds: Sequence[str], bands: Sequence[str]) -> bool:
    """Of the labels with figures, some can be read as `odds` and some as `bands`."""
    are_fractions = len(odds) < len(bands) and all("/" in label for label in odds)
    if 2 * len(odds) <= len(figured) or are_fractions or _are_signed(bands):
        return False
    # Dashed odds share a 1 (1-2, 1-1, 2-1); dashed bands (1-3, 4-6) and calibres (1/25, 3/45) do not.
    with_a_one = [label for label in odds if re.search(r"(?<![\d.])1(?![\d.])", label)]
    if len(with_a_one) > 1 or any(":" in label for label in odds):
        return True
    return bool(with_a_one) and len(odds) == len(figured) > len(bands)


def likely_kind(labels: Sequence[str], caption: str = "") -> Kind:
    """What headings look like, with a gap or a slip or without. A caption settles what plain numbers are."""
    labels = _without_dashes(labels)
    unitless = without_unit(labels)
    if unitless != labels:
        caption = f"{caption} {labels[0]}"
        labels = unitless
    figured = [label for label in labels if not is_name(label)]
    are_mostly_names = 2 * len(figured) < len(labels) and not all(":" in label for label in figured)
    if not figured or len(figured) < min(len(labels), 2) or are_mostly_names:
        return "names"
    odds = [label for label in figured if _reads(ratio, label)]
    bands = [BRACKETED.sub("", label) for label in figured if _reads(spans, [label])]
    if _look_like_odds(figured, odds, bands):
        return "odds"
    if 2 * len(bands) <= len(figured):
        return "odds" if len(odds) == len(figured) else "names"
    says_percent = re.search(r"(?i)(odds|ratio|attack).{0,20}(%|percent)", caption)
    if says_percent or any("%" in label for label in bands):
        return "percent"
    if re.search(r"(?i)differen", caption) or _are_signed(bands):
        return "difference"
    if re.search(r"(?i)\b(odds|ratios?)\b", caption) and _reads(Ladder, labels):
        return "odds"
    return "firepower"


# Rolls and dice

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


def _check_order(labels: Sequence[str], bands: Bands) -> None:
    if bands.rising in (sorted(bands.rising), sorted(bands.rising, reverse=True)):
        return
    rises = bands.spans[0] < bands.spans[1]
    at = next(at for at, (one, other) in enumerate(pairwise(bands.spans)) if (one < other) != rises)
    advice = " If 0 stands for ten, write 10." * (labels[at + 1] == "0")
    raise TableError(f"The rolls are out of order: {labels[at + 1]!r} follows {labels[at]!r}.{advice}")


def check_rolls(labels: Sequence[str], thrown: Dice) -> list[str]:
    """Refuse rows that overlap, leave a gap or are out of order. Returns any warning."""
    for label in labels:
        band(label)  # Stricter than `Bands`, which also takes percentages, fractions and names.
    bands = Bands(labels)
    _check_order(labels, bands)
    for lower, upper in pairwise(bands.rising):
        missed: Sequence[int] = range(int(bands.spans[lower].high) + 1, int(bands.spans[upper].low))
        if thrown.by_rows or thrown.by_throws:  # Such dice skip some numbers.
            missed = [total for total in thrown.totals if total in missed]
        if missed:
            raise TableError(
                f"No row covers a roll of {missed[0]}: "
                f"there is a gap between {labels[lower]!r} and {labels[upper]!r}."
            )
    lowest, highest = min(thrown.totals), max(thrown.totals)
    if bands.rung(lowest) >= 0 and bands.rung(highest) <= bands.top:
        return []
    return [
        f"{thrown} rolls {lowest} to {highest}, but the rows run from "
        f"{bands.label(0)} to {bands.label(bands.top)}. A roll past an end counts as the row at that end."
    ]


def covers(labels: Sequence[str], thrown: Dice) -> bool:
    """Whether these are sound rows, with one for every total of the dice."""
    with suppress(TableError):
        return not check_rolls(labels, thrown)
    return False


def fits_exactly(labels: Sequence[str], thrown: Dice) -> bool:
    """Whether unmodified rolls reach every one of these rows, and need no other."""
    if not covers(labels, thrown):
        return False
    reached = set(map(Bands(labels).index, thrown.totals))
    return len(reached) == len(labels)


def _misfit(labels: Sequence[str], thrown: Dice) -> tuple[int, float]:
    """How many rows the dice never reach, and how far the rows' ends are from theirs."""
    bands = Bands(labels)
    ends = [end for span in bands.spans for end in span if abs(end) < inf]
    overhang = abs(min(ends) - min(thrown.totals)) + abs(max(ends) - max(thrown.totals))
    # An open end is often there only for modified rolls.
    closed = {at for at, span in enumerate(bands.spans) if span.high - span.low < inf}
    reached = set(map(bands.index, thrown.totals))
    return len(closed - reached), overhang


def likely_dice(labels: Sequence[str]) -> list[str]:
    """The common dice that these rows could be for, the closest fit first."""
    possible = [name for name in _COMMON_DICE if covers(labels, dice(name))]
    return sorted(possible, key=lambda name: _misfit(labels, dice(name)))


def evident_dice(labels: Sequence[str]) -> str:
    """Dice that reach every row and no more. Open ends fit many, and then only 1d6 and 2d6 count."""
    for name in likely_dice(labels):
        are_closed = all(abs(end) < inf for label in labels for end in band(label))
        if fits_exactly(labels, dice(name)) and (are_closed or name in ("1d6", "2d6")):
            return name
    return ""


def _dice_names_in(caption: str) -> set[str]:
    text = caption[:400].lower()
    for number, words in enumerate(("one|a", "two", "three"), 1):
        text = re.sub(rf"\b(?:{words})\b", str(number), text)
    text = re.sub(r"\b1?d(\d+) ?[x×] ?([2-9])\b|\b([2-9]) ?[x×] ?1?d(\d+)", r"\2\3d\1\4", text)
    for words, notation in _SPELLED.items():
        if not _NAMED.search(text):
            text = re.sub(words, notation, text)
    names = set()
    for written in _NAMED.findall(text):
        name = written.replace(" ", "").replace("w", "d")
        names.add(re.sub(r"^d(?=\d\b(?!-9)|[12]\d\b)", "1d", name))
    return names


def named_dice(captions: Sequence[str], labels: Sequence[str]) -> str:
    """The dice in the first caption that names just one kind. The rows settle how their faces count."""
    for caption in captions:
        names = _dice_names_in(caption)
        if len(names) != 1:
            continue
        name = re.sub(r"^1?d(%|100)$", "d100", names.pop())
        with suppress(ExplorerError):
            named = dice(name)
            other = dice(_OTHER_READINGS.get(name, name))
            if fits_exactly(labels, other) and not fits_exactly(labels, named):
                named = other
            # A sentence nearby may be about some other roll.
            if not caption.endswith(".") or covers(labels, named):
                return str(named)
    return ""


# A meaning for every code


def _confirmed(chart: Chart) -> dict[str, Meaning]:
    return {
        code: meaning for code, meaning in chart.results.items() if not (meaning.suggested or meaning.unknown)
    }


def _with_meanings(
    chart: Chart, codes: Sequence[str], inherited: Mapping[str, Meaning], unfamiliar: Meaning
) -> Chart:
    confirmed = _confirmed(chart)
    if len({*codes, *confirmed}) > MOST_CODES:
        raise TableError(f"{chart.title} is past the limit of {MOST_CODES} different results.")
    # A spelling with no meaning of its own takes that of another spelling, a confirmed one first.
    known: dict[str, Meaning] = {}
    for code, meaning in (*confirmed.items(), *chart.results.items()):
        known.setdefault(result_key(code), meaning)
    used = {}
    for code in codes:
        key = result_key(code)
        if key not in known:
            known[key] = suggest(code) or unfamiliar
        own = chart.results.get(code)
        if own is None or is_unknown(code, own):
            own = known[key]
        used[code] = inherited.get(key) or own
    return chart.model_copy(update={"results": used | confirmed})


def completed(recipe: Recipe, spare: Sequence[str] = (), unfamiliar: Meaning | None = None) -> Recipe:
    """With an entry for every code in use, and in the first table for the `spare` ones.

    A code with no usual meaning has none, unless `unfamiliar` is given.
    """
    charts: list[Chart] = []
    inherited: dict[str, Meaning] = {}
    for chart in recipe.tables:
        codes = chart.codes
        if not charts:
            codes += [*recipe.rules.automatic, *spare]
        charts.append(_with_meanings(chart, codes, inherited, unfamiliar or Meaning(unknown=True)))
        if recipe.tailored:
            for code, meaning in _confirmed(chart).items():
                inherited[result_key(code)] = meaning.but(then="", then_column="")
    return recipe.model_copy(update={"tables": tuple(charts)})


# As a document's tables


def columns_of(chart: Chart) -> tuple[str, ...]:
    """The keys of the columns. With several rows of headings they are letters."""
    labels = chart.headings[0][1:]
    if len(chart.headings) == 1:
        return labels
    return tuple(map(letters, range(len(labels))))


def heading_names(chart: Chart) -> list[str]:
    """What each row of headings is called."""
    return [row[0] or "Unnamed" for row in chart.headings]


def _check_calls(chart: Chart, later: Sequence[Chart]) -> None:
    """Results call only later tables, so that no chain of calls can come round again."""
    by_title = {other.title: other for other in later}
    for code, meaning in chart.results.items():
        title, column = meaning.then, meaning.then_column
        if not title:
            continue
        if title not in by_title:
            raise TableError(
                f"{code!r} calls {title!r}, which is not a later table.{nearest(title, by_title)}"
            )
        columns = columns_of(by_title[title])
        if column and column not in columns:
            raise TableError(f"{code!r} calls column {column!r}, which {title} lacks.")
        if not column and len(columns) > 1 and columns != columns_of(chart):
            raise TableError(f"{code!r} calls {title}: say which of its columns to roll on.")


def _check_grid(chart: Chart, kind: Kind) -> None:
    refuse_repeats(heading_names(chart), "rows of headings")
    width = len(columns_of(chart))
    for name, *labels in chart.headings:
        if len(labels) != width or not all(labels):
            raise TableError(f"The headings {name!r} need a label for each column.")
        checked_headings(kind, labels)
    for roll, *cells in chart.rows:
        if len(cells) != width:
            raise TableError(f"row {roll!r} has {len(cells)} cells for {width} columns.")


def _check(recipe: Recipe, index: int) -> list[str]:
    """Refuse a table that is unsound. Returns any warning."""
    chart = recipe.tables[index]
    if index:
        if len(chart.headings) > 1:
            raise TableError("Only the first table can have several rows of headings.")
        _check_grid(chart, "names")
    else:
        _check_grid(chart, recipe.rules.columns)
        for code in recipe.rules.automatic:
            if chart.results[code].unknown:
                raise TableError(
                    f"Say what {code!r} means, since it is the result past the end of the table."
                )
    _check_calls(chart, recipe.tables[index + 1 :])
    thrown, rolls = as_rolled(dice(chart.dice), [row[0] for row in chart.rows])
    return check_rolls(rolls, thrown)


def _loss_field(meaning: Meaning, side: Side) -> tuple[str, object]:
    match meaning.loss(side):
        case "all":
            return f"{side}_eliminated", True
        case "match":
            return f"{side}_match", 1
        case "half match":
            return f"{side}_match", 0.5
        case str() as share:
            return f"{side}_percent", int(share.removesuffix("%"))
        case steps:
            return f"{side}_loss", steps


def _fields(code: str, meaning: Meaning) -> dict[str, object]:
    """A meaning as the fields that formulas read."""
    if is_unknown(code, meaning):
        return {"unknown": True}
    fields = meaning.model_dump(exclude_defaults=True, exclude={"attacker_loss", "defender_loss"})
    fields.update(_loss_field(meaning, side) for side in SIDES)
    order = list(_SAYS)
    if meaning.then:
        order.append("then_column")
    return {name: fields[name] for name in order if fields.get(name)}


def _results(chart: Chart) -> Iterator[tuple[str, dict[str, object]]]:
    """The fields of each code. Spellings of one code are listed once, unless their meanings differ."""
    spellings: dict[str, list[str]] = {}
    for code in chart.results:
        spellings.setdefault(result_key(code), []).append(code)
    for first, *others in spellings.values():
        yield first, _fields(first, chart.results[first])
        if any(chart.results[code] != chart.results[first] for code in others):
            yield from ((code, _fields(code, chart.results[code])) for code in others)


def fields_in(entry: TableEntry) -> set[str]:
    """The fields that some result of a table has."""
    return {name for fields in entry.results.values() for name in fields}


def _entry(recipe: Recipe, index: int) -> TableEntry:
    chart = recipe.tables[index]
    try:
        warnings = _check(recipe, index)
    except ExplorerError as error:
        raise error.within(chart.title) from None
    thrown = str(dice(chart.dice))
    corners = heading_names(chart) if len(chart.headings) > 1 else [thrown]
    headings = [(corner, *row[1:]) for corner, row in zip(corners, chart.headings, strict=True)]
    entry = TableEntry.checked(
        {
            "title": chart.title,
            "dice": thrown,
            "turned": chart.across,
            "headings": len(headings),
            "grid": laid_out([*headings, *chart.rows]),
            "results": dict(_results(chart)),
            "notes": (*warnings, *chart.notes)[:40],
        }
    )
    used = fields_in(entry)
    return entry.model_copy(update={"says": {name: words for name, words in _SAYS.items() if name in used}})


def _times(text: str) -> str:
    """A multiplier as it was typed, if a cell reads that the same way."""
    factor = multiplier(text)
    return text if as_number(text) == factor else str(factor)


def _modifier_row(modifier: Modifier) -> tuple[str, ...]:
    shift = shift_words(modifier.shift) if modifier.shift else "-"
    drm = f"{modifier.drm:+}" if modifier.drm else "-"
    return modifier.label, shift, drm, _times(modifier.attack), _times(modifier.defense)


def table_entries(recipe: Recipe) -> dict[str, TableEntry]:
    """A completed recipe's tables, and one of its modifiers. Raises whatever is unsound in them."""
    refuse_repeats([chart.title for chart in recipe.tables], "tables")
    refuse_repeats([modifier.label for modifier in recipe.modifiers], "modifiers")
    entries = {table_key(at): _entry(recipe, at) for at in range(len(recipe.tables))}
    if recipe.modifiers:
        grid = [("Modifier", *EFFECTS.values()), *map(_modifier_row, recipe.modifiers)]
        notations = dict(zip(EFFECTS.values(), ("shift", "modifier", "number", "number"), strict=True))
        entries[MODIFIERS] = TableEntry.checked({"grid": laid_out(grid), "cells": notations})
    return entries
