"""Fighting on: one close combat after another, each with its own ties."""

from explorer.core.carry import SideInputs, attrition
from explorer.core.rulings import Ruling

WEARING_DOWN = Ruling(
    "Fighting on",
    "A round is one whole close combat, ties included. Only lost steps carry over: "
    "a suppressed or disrupted side has recovered by the next, and keeps its morale and armour.",
    "The chart gives no modifier for being suppressed or disrupted, nor says which unit takes a loss.",
)

CARRY_OVER = attrition(WEARING_DOWN, "steps", SideInputs("attacker_steps"), SideInputs("defender_steps"))
