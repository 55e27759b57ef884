"""Korsun's tables, and the notation of their cells."""

import re
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from explorer.core.dice import dice
from explorer.core.errors import TableError
from explorer.core.notation import (
    cost,
    count,
    modifier,
    multiplier,
    one_of,
    plain,
    plural,
    shift,
    shift_words,
)
from explorer.core.table import Badge, load_table

FOLDER = Path(__file__).parent / "tables"
DIE = dice("1d6")
UNCERTAIN = Badge("Uncertain, as the cell was lost", "?", "doubt")
LOST_CELLS = tuple((row, 10) for row in range(1, 7))

_FATE = re.compile(r"-|e|\*?\d|\d\*")


class Fate(NamedTuple):
    """One side's half of a CRT cell."""

    points: int
    starred: bool
    eliminated: bool


class CombatResult(NamedTuple):
    attacker: Fate
    defender: Fate
    breakthrough: bool


class ArmorResult(NamedTuple):
    shift: int
    attacker_loss: int
    defender_loss: int


class Toll(NamedTuple):
    """What a hex or hexside asks of a moving unit."""

    points: Fraction | None
    as_terrain: bool = False
    only_alone: bool = False
    action_points: int = 0


def combat_result(text: str) -> CombatResult:
    code = plain(text).replace(" ", "")
    halves = code.removesuffix("b").split("/")
    if len(halves) != 2 or not all(map(_FATE.fullmatch, halves)):
        raise TableError(
            "Write attacker/defender, each side like -, 2, 2* or E. End with B for a breakthrough."
        )
    ours, theirs = (Fate(int(half.strip("*-e") or 0), "*" in half, half == "e") for half in halves)
    return CombatResult(ours, theirs, code.endswith("b"))


def _explain_result(result: CombatResult) -> str:
    def words(fate: Fate) -> str:
        if not fate.points:
            return "eliminated" if fate.eliminated else "no effect"
        return plural(fate.points, "step or hex", "steps or hexes") + ", at least one a step" * fate.starred

    breakthrough = " Breakthrough." * result.breakthrough
    return f"Attacker: {words(result.attacker)}. Defender: {words(result.defender)}.{breakthrough}"


def armor_result(text: str) -> ArmorResult:
    found = re.fullmatch(r"([+-]?\d) ?(?:col)? ?([*†d]{0,2})", plain(text))
    if not found:
        raise TableError(
            "Write a shift such as +1, 0 or -2. For an armor loss add * (attacker), or † or D (defender)."
        )
    return ArmorResult(int(found[1]), found[2].count("*"), len(found[2].replace("*", "")))


def _explain_armor(result: ArmorResult) -> str:
    losses = (("attacker", result.attacker_loss), ("defender", result.defender_loss))
    return f"Odds: {shift_words(result.shift)}." + "".join(
        f" The {who} loses {loss} armor." for who, loss in losses if loss
    )


def attack_multiplier(text: str) -> Fraction | None:
    """None where no attack is allowed."""
    return None if plain(text) == "prohibited" else multiplier(text)


def toll(text: str) -> Toll:
    words = plain(text)
    if words == "as terrain":
        return Toll(None, as_terrain=True)
    if found := re.fullmatch(r"(\d) ?ap", words):
        return Toll(Fraction(0), action_points=int(found[1]))
    try:
        return Toll(cost(words.removesuffix(" if alone")), only_alone=words.endswith(" if alone"))
    except TableError:
        raise TableError(
            "Write a cost such as 1.5, +1, 1 if alone or 1 AP; or As terrain or Impassable."
        ) from None


CRT = load_table(
    FOLDER / "crt.tsv",
    "Combat Results Table (7.6)",
    notation=combat_result,
    explain=_explain_result,
    dice=DIE,
    badges=dict.fromkeys(LOST_CELLS, UNCERTAIN),
    notes=(
        "Attacker/defender, in steps or hexes. With a star, one must be a step; E eliminates the stack.",
        "Breakthrough marks are lost; a trailing B adds one. A lost cell may belong in an earlier column.",
    ),
)
ARMOR = load_table(
    FOLDER / "armor.tsv",
    "Armor superiority (7.5)",
    notation=armor_result,
    explain=_explain_armor,
    dice=DIE,
    dice_across=True,
    notes=("Columns shifted on the CRT. * is an armor loss for the attacker, † for the defender.",),
)
ARMOR_MODIFIERS = load_table(FOLDER / "armor_modifiers.tsv", "Armor superiority modifiers", notation=modifier)
TERRAIN_COMBAT = load_table(
    FOLDER / "terrain_combat.tsv",
    "Terrain effects on combat (0.2)",
    notation={
        "Shift": shift,
        "Attack": attack_multiplier,
        "Armor": multiplier,
        "Attack optional": one_of({"Yes": True, "No": False}),
    },
    notes=(
        "A village or city adds to its hex's terrain; a road changes nothing. "
        "A stream counts only if every attacker crosses it.",
        "Attack optional: a unit there need not attack an enemy whose zone of control reaches it.",
    ),
)
ATTACK_TYPES = load_table(
    FOLDER / "attack_types.tsv",
    "Attack types (7.4)",
    notation={
        "Shift": shift,
        "Support markers": count,
        "Least loss": count,
        "Advance": one_of({"Optional": "optional", "Mandatory": "mandatory"}),
    },
    notes=("Either kind of attacker may retreat, after paying the least loss in steps.",),
)
COMBAT_MODIFIERS = load_table(
    FOLDER / "combat_modifiers.tsv",
    "Combat modifiers (7.4)",
    notation={"Shift": shift, "Die": modifier},
    notes=(
        "An artillery, Nebelwerfer or Katyusha marker gives 1 or 2 columns of support.",
        "Status refers to a table (1.4) that is not on the chart.",
    ),
)
ACTIONS = load_table(FOLDER / "actions.tsv", "Actions (3.4.1)", notation=count)
AIR_SUPPLY = load_table(
    FOLDER / "air_supply.tsv",
    "Air supply (14.0)",
    notation={"Armor and mech AP": count, "Infantry AP": count, "Support check": modifier},
    dice=DIE,
    notes=("Armor gets less on a 5 than on a 4, as printed.",),
)
AIR_SUPPLY_MODIFIERS = load_table(
    FOLDER / "air_supply_modifiers.tsv", "Air supply modifier", notation=modifier
)
TERRAIN_MOVEMENT = load_table(
    FOLDER / "terrain_movement.tsv",
    "Terrain effects on movement (0.2)",
    notation=toll,
    notes=("As terrain: the hex's other terrain, unless on a road. If alone: no other unit is in the hex.",),
)
DOCTRINE = load_table(FOLDER / "doctrine.tsv", "Doctrine (9.0)")
