"""Renames that change only the name: in the formulas, and wherever else a game file refers to it.

They work on the text, so that they keep its layout and serve formulas that are half written.
"""

import re

from explorer.core.errors import InputError
from explorer.core.notation import identifier, in_words
from explorer.core.sides import SIDES
from explorer.rules.cells import NOTATIONS
from explorer.rules.fight_plan import FORCES, STEPS, STRENGTHS, size_among
from explorer.ui.workbench.mentions import (
    CELLS,
    CHOICES,
    COMPONENTS,
    FACES,
    FIELDS,
    FORMULAS,
    PLOTTED,
    TABLE_FORMULAS,
    VARIABLES,
    WORDS,
    Change,
    change_all,
    change_at,
    field_names,
    found_at,
    in_all_formulas,
    mentioned,
    names_used,
    noting,
    retokened,
    set_names,
    tokens_of,
)
from explorer.ui.workbench.spelling import Data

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
        change_all(_targets(data, each), ["situation.@", "measures.@", "tolerance.@"], _swap(old, new))
        change_all(each, FORMULAS, lambda text: retokened(text, kinds, _swap(old, new)))
    change_all(data, TABLE_FORMULAS, lambda text: retokened(text, kinds, _swap(old, new)))


def rename_component(data: Data, old: str, new: str) -> None:
    """A table, a die or a deck. An input may have the same name, and keeps it."""
    procedures, shared = data["procedures"].values(), data.get("shared", "")
    used = mentioned(shared).union(*(names_used(data, each) for each in procedures))
    _refuse(new, old != new and (new in _components(data) or {old, new} <= used))
    change_all(data, COMPONENTS, _swap(old, new))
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
