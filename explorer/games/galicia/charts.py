"""Galicia's tables, and the notation of their cells."""

import re
from pathlib import Path
from typing import Literal, NamedTuple

from explorer.core.dice import dice
from explorer.core.errors import TableError
from explorer.core.notation import cost, count, modifier, plain, plural, shift
from explorer.core.table import load_table

FOLDER = Path(__file__).parent / "tables"

Effect = Literal["none", "halved", "as_river", "prohibited"]
_EFFECTS: dict[str, Effect] = {
    "no effect": "none",
    "none": "none",
    "halved": "halved",
    "as river": "as_river",
    "prohibited": "prohibited",
}
_FATE = re.compile(r"-|(?P<drm>[+-]\d|0)?(?:(?(drm)\.?)r(?P<hexes>\d))?")


class Fate(NamedTuple):
    """One side's half of a CRT cell."""

    drm: int
    retreat: int


class CombatResult(NamedTuple):
    attacker: Fate
    defender: Fate


def combat_result(text: str) -> CombatResult:
    halves = plain(text).replace(" ", "").split("/")
    fates = [found for half in halves if half and (found := _FATE.fullmatch(half))]
    if len(halves) != 2 or len(fates) != 2:
        raise TableError("Write attacker / defender, each side like -, +1, R2 or -1.R1.")
    return CombatResult(*(Fate(int(fate["drm"] or 0), int(fate["hexes"] or 0)) for fate in fates))


def _explain_result(result: CombatResult) -> str:
    def words(fate: Fate) -> str:
        parts = [f"{fate.drm:+} on the loss roll"] if fate.drm else []
        parts += [f"retreats {plural(fate.retreat, 'hex', 'hexes')}"] if fate.retreat else []
        return " and ".join(parts) or "no modifier, no retreat"

    return f"Attacker: {words(result.attacker)}. Defender: {words(result.defender)}."


def _explain_loss(levels: int) -> str:
    return f"Loses {plural(levels, 'level')} of combat effectiveness (CE)."


def combat_effect(text: str) -> Effect:
    if plain(text) not in _EFFECTS:
        raise TableError("Write No effect, Halved, As river or Prohibited.")
    return _EFFECTS[plain(text)]


CRT = load_table(
    FOLDER / "crt.tsv",
    "Combat Results Table (9.1)",
    notation=combat_result,
    explain=_explain_result,
    dice=dice("2d6"),
    notes=("Attacker / defender. A signed number modifies the loss roll; R2 is a retreat of 2 hexes.",),
)
LRT_SMALL, LRT_LARGE = (
    load_table(
        FOLDER / f"lrt_{size}.tsv",
        f"Loss Results Table (9.4): {size} battle, {steps}",
        notation=count,
        explain=_explain_loss,
        dice=dice("1d6"),
        dice_across=True,
    )
    for size, steps in (("small", "under 7 steps"), ("large", "7 steps or more"))
)
SHIFTS = load_table(FOLDER / "shifts.tsv", "Odds column shifts (9.1)", notation=shift)
LOSS_MODIFIERS = load_table(
    FOLDER / "loss_modifiers.tsv",
    "Loss roll modifiers (9.4)",
    notation=modifier,
    notes=("These add to the CRT's own modifier and to the enemy artillery's.",),
)
ARTILLERY = load_table(FOLDER / "artillery.tsv", "Artillery modifier (9.4)", notation=modifier)
TERRAIN = load_table(
    FOLDER / "terrain.tsv",
    "Terrain Effects Chart",
    notation={"MP cost": cost, "Attack and guns": combat_effect},
    notes=("A bridge's cost takes the place of the river's (4.2.1).",),
)
MOVEMENT_COSTS = load_table(FOLDER / "movement_costs.tsv", "Movement point summary", notation=cost)
AWARDS = load_table(FOLDER / "awards.tsv", "Victory points (15.0)", notation=count)
AUSTRO_HUNGARIAN_TOWNS, RUSSIAN_TOWNS = (
    load_table(
        FOLDER / f"{key}_towns.tsv", f"{side} objectives", notation={"Capture": count, "Occupy": count}
    )
    for key, side in (("austro_hungarian", "Austro-Hungarian"), ("russian", "Russian"))
)

# The rows of the terrain chart that each kind of hexside brings into play.
HEXSIDE_ROWS = {
    "none": (),
    "ridge": ("Ridge",),
    "river": ("River",),
    "bridge": ("Bridge",),
    "ridge_and_river": ("Ridge", "River"),
    "ridge_and_bridge": ("Ridge", "Bridge"),
}
