"""The inputs and outcomes of a user's game. Each named modifier becomes a control."""

import re
from collections import namedtuple
from keyword import iskeyword
from typing import Annotated, Any, NamedTuple
from unicodedata import normalize

from explorer.core.inputs import (
    ATTACKER_GROUP,
    AUTO,
    DEFENDER_GROUP,
    Choice,
    Column,
    Flag,
    Group,
    Input,
    Number,
)
from explorer.core.measures import Outcome
from explorer.core.notation import shift_words
from explorer.core.sides import ATTACKER, DEFENDER
from explorer.rules.format1.description import Description, Modifier, multiplier
from explorer.rules.format1.headings import Scale
from explorer.rules.format1.tables import MAIN, columns_of

_MODIFIERS = Group("Modifiers")
WINNERS = {"attacker": "Attacker", "neither": "Neither", "defender": "Defender"}
_STEPS_HELP = "Losses never exceed these."
# Names that a modifier may not take: the other inputs', and those that a link or a sweep uses.
_RESERVED = ("attack", "defense", "start", "heading", "shift", "drm", "theme", "template", "tab", "procedure")


class Aftermath(NamedTuple):
    result: Annotated[str, Outcome("Result")]
    attacker_loss: Annotated[int, Outcome("Attacker steps lost", ATTACKER)]
    defender_loss: Annotated[int, Outcome("Defender steps lost", DEFENDER)]
    attacker_retreat: Annotated[int, Outcome("Attacker hexes retreated", ATTACKER)]
    defender_retreat: Annotated[int, Outcome("Defender hexes retreated", DEFENDER)]
    winner: Annotated[str, Outcome("Winner", names=WINNERS)]


class Controls(NamedTuple):
    situation: type[Any]
    switches: tuple[tuple[str, object], ...]  # For each modifier, the input and value that apply it.


def _identifier(words: str, taken: set[str]) -> str:
    """A plain name for Python, links and the command line. Of the user's text it keeps only a-z and 0-9."""
    plain = normalize("NFKD", words).encode("ascii", "ignore").decode().lower()
    name = "_".join(re.findall(r"[a-z0-9]+", plain))
    if not name[:1].isalpha() or iskeyword(name):
        name = f"with_{name}" if name else "modifier"
    free = next(each for each in (name, *(f"{name}_{n + 2}" for n in range(len(taken)))) if each not in taken)
    taken.add(free)
    return free


def effects_in_words(columns: int, drm: int, attack: object, defense: object) -> list[str]:
    strengths = {"attack": attack, "defense": defense}
    return [
        *(f"{whose} ×{times}" for whose, times in strengths.items() if multiplier(str(times)) != 1),
        *([shift_words(columns)] if columns else []),
        *([f"{drm:+} to the roll"] if drm else []),
    ]


def _option(each: Modifier) -> str:
    effects = effects_in_words(each.shift, each.drm, each.attack, each.defense)
    return f"{each.name} ({', '.join(effects) or 'no effect'})"


def controls(description: Description) -> Controls:
    kind, chart = description.rules.columns, description.tables[0]
    columns = columns_of(chart)
    fields: dict[str, tuple[Input, object]] = {}
    if kind == "names":
        fields["start"] = Choice("Column before shifts", {label: label for label in columns}), columns[0]
    elif kind == "firepower":
        last = Scale(kind, chart.headings[0][1:]).spans[-1].low
        fields["attack"] = Number("Firepower", 0, int(min(max(40, last + 5), 200)), group=ATTACKER_GROUP), 8
    else:
        fields["attack"] = Number("Strength", 1, 40, group=ATTACKER_GROUP), 8
    fields["attacker_steps"] = Number("Steps", 1, 20, group=ATTACKER_GROUP, help=_STEPS_HELP), 4
    if kind not in ("names", "firepower"):
        fields["defense"] = Number("Strength", 1, 40, group=DEFENDER_GROUP), 4
    steps = max(
        [4, *(loss for each in chart.results.values() if isinstance(loss := each.defender_loss, int))]
    )
    fields["defender_steps"] = (
        Number("Steps", 1, max(20, steps), group=DEFENDER_GROUP, help=_STEPS_HELP),
        steps,
    )
    if len(chart.headings) > 1:
        names = {row[0]: row[0] for row in chart.headings}
        fields["heading"] = Choice("Row of headings", names, group=_MODIFIERS), chart.headings[0][0]

    taken = {"column", *fields, *_RESERVED, *Aftermath._fields}
    switches: dict[Modifier, tuple[str, object]] = {}
    for each in description.modifiers:
        if each in switches:
            continue
        name = _identifier(each.group or each.name, taken)
        if not each.group:
            fields[name], switches[each] = (Flag(_option(each), group=_MODIFIERS), False), (name, True)
            continue
        values: set[str] = set()
        members = {_identifier(it.name, values): it for it in description.modifiers if it.group == each.group}
        switches |= {member: (name, value) for value, member in members.items()}
        options = {value: _option(member) for value, member in members.items()}
        if effects_in_words(each.shift, each.drm, each.attack, each.defense):
            options = {_identifier("none", values): "None", **options}
        fields[name] = Choice(each.group, options, group=_MODIFIERS), next(iter(options))
    fields["shift"] = Number("Other column shifts", -6, 6, group=_MODIFIERS, ad_hoc=True), 0
    fields["drm"] = Number("Other die modifiers", -10, 10, group=_MODIFIERS, ad_hoc=True), 0

    rolled = {name for each, (name, _) in switches.items() if each.drm}
    replaces: list[str] = [
        name for name in ("attack", "defense", "start", "heading", "shift") if name in fields
    ]
    replaces += [
        name
        for each, (name, _) in switches.items()
        if effects_in_words(each.shift, 0, each.attack, each.defense)
    ]
    column = Column(
        "Final column",
        table=MAIN,
        strength="attack" if "attack" in fields else "",
        replaces=tuple(dict.fromkeys(replaces)),
        idles=tuple(name for name in dict.fromkeys(replaces) if name not in rolled),
        auto_label="Worked out",
        help="Pick the final column yourself, here or by clicking its heading.",
    )
    fields = {"column": (column, AUTO), **fields}
    record = namedtuple("Attack", fields, defaults=[default for _, default in fields.values()])  # type: ignore[misc]
    record.__annotations__ = {name: Annotated[object, each] for name, (each, _) in fields.items()}
    return Controls(record, tuple(switches[each] for each in description.modifiers))
