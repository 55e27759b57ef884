"""Where a game file mentions a name: in its formulas, which may be half written, and in its settings."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from explorer.core.notation import identifier
from explorer.rules.document import Document
from explorer.rules.fight_plan import FORCES, LOSSES
from explorer.ui.work import Work
from explorer.ui.workbench.spelling import Data, spelled_out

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
    labels = [f"procedures.*.{it}" for it in _LABELS]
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
    if work.unsound or not isinstance(work.definition, Document):
        return set()
    data = spelled_out(work.definition)
    return unused_inputs(data, data["procedures"][key])
