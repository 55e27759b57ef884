"""Custoza's tables, and the notation of their cells."""

import re
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from explorer.core.dice import dice
from explorer.core.errors import TableError
from explorer.core.notation import cost, count, modifier, multiplier, one_of, plain, plural, shift
from explorer.core.table import load_table

FOLDER = Path(__file__).parent / "tables"
DICE = dice("2d6")

_HARM = re.compile(r"-|cc(?P<check>[12])|(?=.)(?P<loss>\d)?(?:s(?P<levels>\d))?")


class Harm(NamedTuple):
    """What a cell does to one side."""

    loss: int = 0
    levels: int = 0
    check: int = 0  # 1 for cc1, 2 for cc2.


class AssaultResult(NamedTuple):
    attacker: Harm
    defender: Harm
    contested: bool = False  # The attacker's check decides who wins.


class Toll(NamedTuple):
    """What a hex or hexside asks of a moving unit."""

    points: Fraction | None
    check: bool
    levels: int


def _harm(text: str) -> Harm | None:
    found = _HARM.fullmatch(plain(text).replace(" ", ""))
    return Harm(*(int(found[part] or 0) for part in Harm._fields)) if found else None


def assault_result(text: str) -> AssaultResult:
    if found := re.fullmatch(r"a ?\(cc([12])\)", plain(text)):
        return AssaultResult(Harm(check=int(found[1])), Harm(), contested=True)
    match [_harm(half) for half in text.split("/")]:
        case [Harm() as attacker, Harm() as defender]:
            return AssaultResult(attacker, defender)
    raise TableError("Write attacker / defender, each side like -, 1, S2, 1S1, cc1 or cc2; or A(cc1).")


def fire_result(text: str) -> Harm:
    harm = _harm(text)
    if harm is None or harm.check:
        raise TableError("Write SP lost and status levels lost, like -, 1, S2 or 1S1.")
    return harm


def _harm_words(harm: Harm) -> str:
    if harm.check:
        return f"takes a cohesion check (cc{harm.check})"
    parts = [f"{harm.loss} SP"] if harm.loss else []
    parts += [plural(harm.levels, "status level")] if harm.levels else []
    return f"loses {' and '.join(parts)}" if parts else "is unharmed"


def _explain_assault(result: AssaultResult) -> str:
    if result.contested:
        return f"The attacker {_harm_words(result.attacker)}, winning on a pass and losing on a failure."
    return f"The attacker {_harm_words(result.attacker)}. The defender {_harm_words(result.defender)}."


def ground_modifier(text: str) -> int | None:
    """A die modifier, or None where the ground forbids the attack."""
    return None if plain(text) in ("prohibited", "p") else modifier(text)


def toll(text: str) -> Toll:
    found = re.fullmatch(r"([^,]+)(, ?check)?(?:, ?s(\d))?", plain(text))
    if not found:
        raise TableError("Write a cost, then any check or status levels lost, like 2 or 3, check or +2, S1.")
    return Toll(cost(found[1].strip()), bool(found[2]), int(found[3] or 0))


ASSAULT = load_table(
    FOLDER / "assault.tsv",
    "Assault Table, by attacker's CCV less defender's",
    notation=assault_result,
    explain=_explain_assault,
    dice=DICE,
    notes=(
        "Attacker / defender. 1S2 is 1 SP and 2 status levels lost; cc1 and cc2 are cohesion checks. "
        "On A(cc1) the attacker wins by passing one.",
    ),
)
STRENGTH_RATIO = load_table(FOLDER / "strength_ratio.tsv", "Strength ratio", notation=modifier)
ASSAULT_MODIFIERS = load_table(FOLDER / "assault_modifiers.tsv", "Assault modifiers", notation=modifier)
ASSAULT_CONDITIONS = load_table(
    FOLDER / "assault_conditions.tsv",
    "Assault modifiers for each side's state",
    notation=modifier,
    notes=("In a stack, go by the unit with the highest stacking value, leaving out artillery.",),
)
CHECK_MODIFIERS = load_table(FOLDER / "check_modifiers.tsv", "Cohesion check modifiers", notation=modifier)
CHECK_EFFECTS = load_table(
    FOLDER / "check_effects.tsv",
    "Cohesion check effects",
    notation=count,
    explain=lambda levels: f"The unit {_harm_words(Harm(levels=levels))}.",
    notes=("A row of chances adds up to the chance of that check being made at all.",),
)
STATUS = load_table(
    FOLDER / "status.tsv",
    "Unit status",
    notation=modifier,
    notes=("CCV is printed cohesion plus this. One level past disorganized, a unit routs off the map.",),
)
FIRE = load_table(
    FOLDER / "fire.tsv",
    "Fire Table, by firing strength",
    notation=fire_result,
    explain=lambda harm: f"The target {_harm_words(harm)}.",
    dice=DICE,
    notes=("1S2 is 1 SP and 2 status levels lost.",),
)
FIRE_STRENGTH = load_table(
    FOLDER / "fire_strength.tsv",
    "Reaction fire and range",
    notation={"Strength": multiplier, "Column": shift},
    notes=("A halved strength rounds up.",),
)
FIRE_MODIFIERS = load_table(
    FOLDER / "fire_modifiers.tsv",
    "Fire modifiers",
    notation=modifier,
    notes=("A hex is massed at a stacking value of 4 or 5. One unit in road movement is enough.",),
)
CVM = load_table(
    FOLDER / "cvm.tsv",
    "Cohesion value modifier (CVM)",
    notation=modifier,
    notes=("Go by the target unit with the highest stacking value, after its status.",),
)
TERRAIN_COMBAT = load_table(
    FOLDER / "terrain_combat.tsv",
    "Terrain effects: the defender's hex",
    notation={
        "Assault": ground_modifier,
        "Fire": ground_modifier,
        "Sight through": one_of({"Open": True, "Blocked": False}),
        "Facing": one_of({"Yes": True, "No": False}),
    },
    notes=(
        "A hex that blocks sight can itself be seen. Roads change nothing here, nor do crops in a village.",
        "For a fortress the chart also points to rule 22.4, which it does not print.",
    ),
)
HEXSIDE_COMBAT = load_table(
    FOLDER / "hexside_combat.tsv", "Terrain effects: the approach", notation=ground_modifier
)
TERRAIN_MOVEMENT = load_table(
    FOLDER / "terrain_movement.tsv",
    "Terrain effects: movement",
    notation=dict.fromkeys(("Infantry", "Cavalry", "Artillery"), toll),
    notes=(
        "Check is a cohesion check; S1 is one status level lost. A steep slope is 2 or more levels at once.",
        "Road costs, bridges and free fords need road movement. Only a bridge crosses the Mincio.",
        "A village always has minor roads, and its crops do not count. A road over a stream is a ford.",
    ),
)
