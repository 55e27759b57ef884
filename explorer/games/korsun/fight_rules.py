"""Fighting on: what lost steps do to the next round."""

from explorer.core.carry import SideInputs, attrition
from explorer.core.rulings import Ruling

WEARING_DOWN = Ruling(
    "Fighting on",
    "Strength falls in proportion to the steps lost, rounding up. "
    "Armor ratings, status, support and the kind of attack stay as they are.",
    "The chart gives no reduced strengths, and does not say what an armor loss does to a rating.",
)

CARRY_OVER = attrition(
    WEARING_DOWN,
    "steps",
    SideInputs("attacker_steps", ("infantry_attack", "armor_attack")),
    SideInputs("defender_steps", ("defense",)),
)
