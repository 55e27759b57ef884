"""Renames that change only the name: in the formulas, and wherever else a game file refers to it.

They work on the text, so that they keep its layout and serve formulas that are half written.
"""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from explorer.app.work import Work
from explorer.app.workbench.forms import Data, spelled_out
from explorer.gamefile import player_steps
from explorer.gamefile.cells import NOTATIONS
from explorer.gamefile.fights import FORCES, LOSSES, STEPS, STRENGTHS, size_among
from explorer.model.errors import InputError
from explorer.model.notation import identifier, in_words
from explorer.model.sides import SIDES

Change = Callable[[str], str]

# Places are paths through the data. A * is every entry, a # every item of a list, and a last @ is the keys.
_INPUTS = "inputs.*", "inputs.*.steps.*", "fight.inputs.*"
FORMULAS = [
    *("rules", "headlines.*.chance", "headlines.*.mean", "headlines.*.note_when", "luck.score"),
    *(f"{inputs}.{part}" for inputs in _INPUTS for part in ("needs", "options.*.needs")),
    *(f"fight.*.{part}" for part in ("size", "next", "loss", "retreats", "routs", "when")),
    "fight.first_strike.inputs.*",
]
_LABELS = [f"{it}.{part}" for it in _INPUTS for part in ("label", "help", "options.*", "options.*.label")]
TABLE_FORMULAS = ["tables.*.badges.*.when", "tables.*.refuses.*.when"]
PLOTTED = [
    f"plots.*.{it}" for it in ("bars.*", "joint.*", "curve", "grid", "ledger.*", "limit", "ladder.*.*")
]
_NEEDED = [*PLOTTED, "fight.shared.*", "fight.*.wears.*", "fight.*.carries.@", "fight.*.carries.*"]
VARIABLES = [
    *("inputs.@", "outcomes.@", "chief_inputs.*", "inputs.*.strength", "situations.*.@"),
    *("fight.inputs.@", "fight.first_strike.inputs.@", *_NEEDED),
]
COMPONENTS = [
    *("tables.@", "dice.@", "decks.@", "tables.*.dice"),
    *("procedures.*.tables.*", "procedures.*.inputs.*.picks", "targets.*.table"),
]
FIELDS = [
    f"tables.*.{it}" for it in ("results.*.@", "results.*.*.@", "codes.@", "marks.@", "says.@", "sides.*")
]
CELLS = ["tables.*.headings.*.*", "tables.*.rows.*.*"]
FACES = ["dice.*.*", "decks.*.@"]
CHOICES = [f"procedures.*.{it}.options.{each}" for it in _INPUTS for each in "#@"]
WORDS = [
    *(f"procedures.*.{it}.{part}" for it in _INPUTS for part in ("default", "options.*.instead")),
    *("procedures.*.outcomes.*.values.#", "procedures.*.outcomes.*.values.@"),
    *(f"tables.*.{it}" for it in ("headings.*.*", "rows.*.*", "cells.@", "results.@", "results.*.*")),
    *("tables.*.marks.*.rolls.@", "tables.*.marks.*.rolls.*"),
    *("targets.*.situation.*", "targets.*.measures.*.@", "targets.*.locked.*.*"),
]

_TOKEN = re.compile(
    r"""(?P<comment>\#.*)|(?P<text>["“][^"”\n]{0,600}["”]|['‘][^'’\n]{0,600}['’])"""
    r"|\d\w*|(?P<field>(?<=\.)\w+)|(?P<name>\w+)|(?P<open>[(\[])|(?P<close>[)\]])"
)
_SLOT = re.compile(r"(?<=\{)[^{}]+(?=\})")
_TAKES_COMPONENT = re.compile(r"\b((roll|band|odds|meaning)\(|(throw|draw|hits|best)\(.*,)\s*$")


def change_at(node: Any, place: str, change: Change) -> None:
    step, _, rest = place.partition(".")
    if step == "@" and isinstance(node, dict):
        renamed = {change(key): value for key, value in node.items()}
        node.clear()
        node.update(renamed)
    keys = list(node) if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else []
    for key in [each for each in keys if step in ("*", "#" if isinstance(node, list) else each)]:
        if rest:
            change_at(node[key], rest, change)
        elif isinstance(node[key], str):
            node[key] = change(node[key])


def change_all(node: Data, places: list[str], change: Change) -> None:
    for place in places:
        change_at(node, place, change)


def noting(found: list[str]) -> Change:
    def note(text: str) -> str:
        found.append(text)
        return text

    return note


def found_at(node: Data, places: list[str]) -> list[str]:
    found: list[str] = []
    change_all(node, places, noting(found))
    return found


def _tokens(formulas: str, start: int = 0, end: int | None = None) -> Iterator[tuple[str, re.Match[str]]]:
    """Each `text`, `field` and `name`; a name where a table or a die is wanted is a `component`."""
    calls: list[str] = []  # For each open bracket, the function that it belongs to.
    for found in _TOKEN.finditer(formulas, start, len(formulas) if end is None else end):
        kind, before = found.lastgroup, formulas[max(found.start() - 60, 0) : found.start()]
        after = formulas[found.end() : found.end() + 20].lstrip(" ")
        if kind == "open":
            calls.append("".join(re.findall(r"\b\w+$", before)))
        elif kind == "close":
            del calls[-1:]
        elif kind in ("comment", "text"):
            for slot in _SLOT.finditer(formulas, *found.span()):
                yield from _tokens(formulas, *slot.span())
        if kind in ("text", "field"):
            yield kind, found
        elif kind == "name" and not after.startswith("("):
            if calls and re.match("=[^=]", after) and f"def {calls[-1]}(" not in formulas:
                continue  # The name of another function's setting.
            yield "component" if after.startswith("[") or _TAKES_COMPONENT.search(before) else kind, found


@lru_cache(maxsize=512)
def tokens_of(formulas: str) -> list[tuple[str, re.Match[str]]]:
    return list(_tokens(formulas))


def retokened(formulas: str, kinds: tuple[str, ...], change: Change) -> str:
    edits = [(it.span(), change(it[0])) for kind, it in tokens_of(formulas) if kind in kinds]
    for (start, end), text in sorted(edits, reverse=True):
        formulas = formulas if text == formulas[start:end] else formulas[:start] + text + formulas[end:]
    return formulas


def in_all_formulas(data: Data, kinds: tuple[str, ...], change: Change) -> None:
    def formulas(text: str) -> str:
        return retokened(text, kinds, change)

    change_all(data, ["shared", *TABLE_FORMULAS, *(f"procedures.*.{it}" for it in FORMULAS)], formulas)
    labels = [f"procedures.*.{it}" for it in (*_LABELS, "aid")]
    change_all(data, labels, lambda text: _SLOT.sub(lambda slot: formulas(slot[0]), text))


def mentioned(*formulas: str) -> set[str]:
    return {it[0] for text in formulas for kind, it in tokens_of(text) if kind in ("name", "component")}


def set_names(formulas: str) -> list[str]:
    """The names that some line sets."""
    targets = re.findall(r"(?m)^ *+(?:for ([\w, ]{1,200}?) in\b|([\w, ]++)[-+*/]?=(?!=))", formulas)
    return list(dict.fromkeys(re.findall(r"\b[^\W\d_]\w*", " ".join(map("".join, targets)))))


def names_used(data: Data, procedure: Data) -> set[str]:
    return mentioned(*found_at(procedure, FORMULAS), *found_at(data, TABLE_FORMULAS))


def field_names(data: Data) -> list[str]:
    return list(dict.fromkeys([*found_at(data, FIELDS), *map(identifier, found_at(data, FACES))]))


def words_in(data: Data) -> list[str]:
    """What a formula may name in quotes: options, and the labels of rows and columns."""
    labels = [
        label
        for table in data["tables"].values()
        for label in (*table["headings"][0][1:], *(row[0] for row in table["rows"]))
    ]
    return list(dict.fromkeys([*found_at(data, CHOICES), *labels]))


def unused_inputs(data: Data, procedure: Data) -> set[str]:
    """Those that no formula reads, and that no fight or plot needs."""
    named = {*names_used(data, procedure), *found_at(procedure, _NEEDED)}
    if "fight" in procedure or set(LOSSES) <= set(procedure["outcomes"]):
        named.update(FORCES)
    return set(procedure["inputs"]) - named


@lru_cache(maxsize=8)
def hidden_inputs(work: Work, key: str) -> set[str]:
    """Those that get no control, in a game whose formulas are the user's own."""
    if work.unsound or not work.own or work.own.recipe:
        return set()
    data = spelled_out(work.own)
    return unused_inputs(data, data["procedures"][key])


_HARMS = {"loss": "loss", "retreat": "retreats"}
# Words that the language or a cell's notation reads for itself, whatever a designer calls by them.
_OWN_WORDS = ("auto", "down", "nearest", "yes", "no", "none", "ne", "no_effect", "prohibited", "impassable")


def _swap(old: str, new: str) -> Change:
    return lambda text: new if text == old else text


def _refuse(new: str, taken: object) -> None:
    if taken:
        raise InputError(f"The name {new} is in use. Choose another.")


def _components(data: Data) -> set[str]:
    return {*data["tables"], *data["dice"], *data["decks"]}


def _targets(data: Data, procedure: Data) -> Data:
    keys = [key for key, each in data["procedures"].items() if each is procedure]
    return data.get("targets", {}).get(keys[0]) or {}


def _name_the_forces(procedure: Data) -> None:
    """Write into a fight the forces that it finds by their names, which are about to change."""
    fight, inputs = procedure["fight"], procedure["inputs"]
    sets_inputs = any(fight.get(side, {}).get("next") for side in SIDES)
    for side in SIDES:
        default = size_among(side, inputs)
        if not default:
            continue
        settings = fight.setdefault(side, {})
        size = settings.setdefault("size", default)
        if STEPS[side] in (size, default) and not sets_inputs:
            carried = {size, *procedure["outcomes"], *settings.get("carries", ())}
            strengths = [name for name in STRENGTHS[side] if name in inputs and name not in carried]
            settings.setdefault("wears", strengths)


def rename_variable(data: Data, procedure: Data, old: str, new: str) -> None:
    """An input or an outcome. Procedures that a first strike or a badge ties together all change."""
    procedures, badges = list(data["procedures"].values()), mentioned(*found_at(data, TABLE_FORMULAS))
    strikes = [(each, key) for each in procedures for key in found_at(each, ["fight.first_strike.procedure"])]
    tied = [it for each, key in strikes for it in (each, data["procedures"].get(key, each))]
    if old not in badges:
        procedures = tied if any(each is procedure for each in tied) else [procedure]
    used = {it for each in procedures for it in names_used(data, each)}
    declared = {it for each in procedures for it in found_at(each, VARIABLES)}
    # A name that no formula has yet may take one that the formulas are waiting for.
    _refuse(new, old != new and (new in declared or {old, new} <= used))
    kinds = ("name",) if old in _components(data) else ("name", "component")
    for each in procedures:
        if "fight" in each and old in FORCES:
            _name_the_forces(each)
        # A fight reads a side's loss and retreat by these names, unless it is told others.
        side, _, harm = old.partition("_")
        if (
            side in ("attacker", "defender")
            and "fight" in each
            and old in each["outcomes"]
            and harm in _HARMS
        ):
            each["fight"].setdefault(side, {}).setdefault(_HARMS[harm], old)
        change_all(each, VARIABLES, _swap(old, new))
        change_at(each, "aid", lambda aid: player_steps.with_switch_renamed(aid, old, new))
        change_all(_targets(data, each), ["situation.@", "measures.@", "tolerance.@"], _swap(old, new))
        change_all(each, FORMULAS, lambda text: retokened(text, kinds, _swap(old, new)))
    change_all(data, TABLE_FORMULAS, lambda text: retokened(text, kinds, _swap(old, new)))


def rename_component(data: Data, old: str, new: str) -> None:
    """A table, a die or a deck. An input may have the same name, and keeps it."""
    procedures, shared = data["procedures"].values(), data.get("shared", "")
    used = mentioned(shared).union(*(names_used(data, each) for each in procedures))
    _refuse(new, old != new and (new in _components(data) or {old, new} <= used))
    change_all(data, COMPONENTS, _swap(old, new))
    change_at(data, "procedures.*.aid", lambda aid: player_steps.with_table_renamed(aid, old, new))
    in_all_formulas(data, ("component",), _swap(old, new))
    owners = [(data, "shared", shared), *((each, "rules", each["rules"]) for each in procedures)]
    for owner, part, text in owners:
        parameters = mentioned(*re.findall(r"\bdef \w+\((.*)\)", text))
        if old not in {*owner.get("inputs", ()), *set_names(text), *parameters}:
            change_at(owner, part, lambda text: retokened(text, ("name",), _swap(old, new)))


def rename_procedure(data: Data, old: str, new: str) -> None:
    _refuse(new, old != new and new in data["procedures"])
    change_all(
        data, ["procedures.@", "targets.@", "procedures.*.fight.first_strike.procedure"], _swap(old, new)
    )


def rename_headline(data: Data, procedure: Data, old: str, new: str) -> None:
    change_all(_targets(data, procedure), ["measures.@", "tolerance.@"], _swap(old, new))
    change_at(procedure, "plots.*.of.*", _swap(old, new))


def rename_ruling(data: Data, old: str, new: str) -> None:
    _refuse(new, old != new and new in data["rulings"])
    cited = [f"procedures.*.{it}" for it in ("rulings.*", "inputs.*.ruling", "fight.ruling")]
    change_all(data, ["rulings.@", *cited], _swap(old, new))
    change_at(data, "procedures.*.aid", lambda aid: player_steps.with_ruling_renamed(aid, old, new))
    citation = re.compile(rf"(#.*(?<![\w\]])\[){re.escape(old)}(?=\])")
    change_all(
        data, ["shared", "procedures.*.rules"], lambda text: citation.sub(lambda it: it[1] + new, text)
    )


def rename_field(data: Data, old: str, new: str) -> None:
    """What follows a dot: a field of a result, or a face or card that is counted. All of that name change."""
    _refuse(new, old != new and new in field_names(data))
    change_all(data, FIELDS, _swap(old, new))
    change_all(data, FACES, lambda text: new if identifier(text) == old else text)
    in_all_formulas(data, ("field",), _swap(old, new))


def reword(data: Data, old: str, new: str) -> None:
    """An option or a label, wherever it stands, since `low_hill` finds the row Low hill in any table.

    Nothing follows unless something refers to the old word, and the new one is new to the game.
    """
    quoted: list[str] = []
    in_all_formulas(data, ("text",), noting(quoted))
    was, now = identifier(old), identifier(new)
    options = set(map(identifier, found_at(data, CHOICES)))
    in_tables = set(map(identifier, found_at(data, CELLS)))
    referred = was in map(identifier, quoted) or was in options & in_tables
    if (
        not (referred and was[:1].isalpha() and now[:1].isalpha())
        or now in options | in_tables
        or was in _OWN_WORDS
    ):
        return
    label = in_words(new) if new == now else new

    def word(text: str) -> str:
        return text if identifier(text) != was else now if text == was else label

    def literal(text: str) -> str:
        inner = word(text[1:-1])
        return (
            text
            if inner == text[1:-1]
            else text[0] + (now if set(inner) & set("'\"{}[]\\") else inner) + text[-1]
        )

    change_all(data, [*CHOICES, *WORDS], word)

    def spellings(text: str) -> str:
        return text if text in NOTATIONS else "|".join(map(word, text.split("|")))

    change_all(data, ["tables.*.cells.*", "tables.*.cells.*.*"], spellings)
    change_at(
        data,
        "procedures.*.situations.*.*",
        lambda text: re.sub(r"[^:;,]+(?=[;,]|$)", lambda it: word(it[0]), text),
    )
    in_all_formulas(data, ("text",), literal)


def rename_option(data: Data, procedure: Data, key: str, old: str, new: str) -> None:
    """Two lists may each have a `none`. Unless a table has the word too, only this list's tests change."""
    if identifier(old) in map(identifier, found_at(data, CELLS)) or _passed_on(procedure, key):
        reword(data, old, new)
    tested = re.compile(
        rf"""(\b{key} *(?:[=!]=|(?:not +)?in *[\[(][^\])]*?) *["']){re.escape(old)}(?=["'])"""
    )
    change_all(procedure, FORMULAS, lambda text: tested.sub(lambda found: found[1] + new, text))
    change_at(procedure, "aid", lambda aid: player_steps.with_option_renamed(aid, key, old, new))
    change_at(procedure["inputs"][key], "options.*.instead", _swap(old, new))
    change_at(procedure, f"situations.*.{key}", _swap(old, new))


def _passed_on(procedure: Data, key: str) -> bool:
    """Whether an input's value goes anywhere but into a test against words."""
    uses = [
        it
        for text in found_at(procedure, FORMULAS)
        for kind, it in tokens_of(text)
        if (kind, it[0]) == ("name", key)
    ]
    return not all(
        re.match(r"""\}| *([=!]= *["']|(not +)?in *[\[(])""", it.string[it.end() :]) for it in uses
    )


def relabel(table: Data, old: str, new: str) -> None:
    """A table's own settings name its rows and columns as they are printed."""
    change_all(table, ["cells.@", "marks.*.rolls.@", "marks.*.rolls.*"], _swap(old, new))


def forget(procedure: Data, gone: str) -> None:
    """Drop the plots and chief inputs that name an input, an outcome or a headline figure that is gone."""
    for plot in procedure.get("plots", ()):
        for part in ("bars", "of"):
            if len(plot.get(part, ())) > 1:
                plot[part] = [each for each in plot[part] if each != gone]
    places = [*PLOTTED, "plots.*.of.*"]
    procedure["plots"] = [
        it for it in procedure.get("plots", ()) if gone not in found_at({"plots": [it]}, places)
    ]
    procedure["chief_inputs"] = [each for each in procedure.get("chief_inputs", ()) if each != gone]
