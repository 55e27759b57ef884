"""Where Custoza's chart is damaged or silent."""

from explorer.core.rulings import Ruling

TWO_DICE = Ruling(
    "The dice",
    "Assaults, fire and cohesion checks all roll 2d6.",
    "The chart names no dice, but the game has two and the Assault Table is even at 7.",
)
PASSING = Ruling(
    "Passing a check",
    "A check passes when the modified roll is at most the CCV. The excess is what it failed by.",
    "Troubles add to the roll, so a low roll must be the good one.",
)
RATIO = Ruling(
    "Rounding the strength ratio",
    "It rounds down, in the defender's favour.",
    "It is the usual practice, and the chart names no other.",
)
WINNER = Ruling(
    "Who wins",
    "In each column, cells above A(cc1), or above the drawn 1S1 / 1S1, go to the defender; "
    "cells below go to the attacker.",
    "The colours that named the winner are lost, and each column runs from defeat to victory.",
)
LAST_STANDING = Ruling(
    "Routed or eliminated",
    "A side that routs or loses its last SP cannot win or draw against one still standing; if both go, "
    "it is a draw. A side at 0 SP keeps the status that the result gave it.",
    "A side that has left the map cannot hold the hex.",
)
TERRAIN_CHECKS = Ruling(
    "Checks forced by terrain",
    "The checks for a marsh, a steep slope and the Tione belong to movement, not to the assault.",
    "The chart prints them in its movement column.",
)
BRIDGE_ASSAULT = Ruling(
    "Assault over a bridge",
    "A bridge opens the Mincio to assault, but does not cancel the hex's terrain.",
    "The chart gives a bridge no effect of its own, and lets the Mincio be crossed by one.",
)
CONTESTED = Ruling(
    "Failing A(cc1)",
    "The attacker loses the assault and also loses status. The defender is unharmed either way.",
    "It is a cohesion check like any other, and the cell gives the defender no result.",
)
NO_FACING = Ruling(
    "No facing",
    "A village or fortress cancels the bonus for the rear, in assault and fire alike.",
    "A unit with no facing has no rear.",
)
CAVALRY_ON_STEEP = Ruling(
    "Cavalry and steep slopes",
    "Cavalry cannot assault across a steep slope, up or down.",
    "It may not move across one.",
)
ASSAULT_CHECKS = Ruling(
    "Checks inside an assault",
    "The side that checks adds for its own road movement, collapse, and exhaustion or fatigue (once). "
    "Any cavalry adds against a square, a square subtracts, and defending infantry adds when charged.",
    "These are the rows of the check chart that can hold during an assault.",
    "printed",
)
TABLE_EDGE = Ruling(
    "Shifts off the Fire Table",
    "A shift stops at the table's edge.",
    "The chart has no column beyond it.",
)
HIGH_CCV = Ruling(
    "A CCV above 10",
    "It reads as 10 on the CVM table.",
    "The table goes no higher.",
)
SIGHT = Ruling(
    "Line of sight",
    "You name the worst hex between firer and target. Height is not taken into account.",
    "The chart says which terrain blocks sight through a hex, and nothing about seeing over it.",
)
EVERY_CHECK = Ruling(
    "Failing any check",
    "A failed check costs status whatever it was for, forming square and withdrawing included.",
    "The effects table names no exception.",
)
WITHDRAWAL = Ruling(
    "Withdrawing",
    "The modifier is the advancing enemy's movement points less the withdrawing unit's.",
    "The chart writes ActMP-ReactMP, which reads as the active unit's and the reacting unit's.",
)
ALLOWANCE = Ruling(
    "The movement allowance",
    "You give the allowance. A unit stops before a step that it cannot pay for in full.",
    "The chart prints no allowances and no minimum move.",
)
ROADS = Ruling(
    "What a road replaces",
    "The road's cost replaces the hex's cost and its check. Slopes still cost, check and prohibit.",
    "The chart gives a road a cost of its own, and does not say that it levels a hexside.",
)
BRIDGES = Ruling(
    "Crossing a bridge",
    "A bridge cancels the river or stream under it, and counts as a minor road if you name none.",
    "Only road movement may enter one, so it must carry a road.",
)
FORDS = Ruling(
    "Crossing a ford",
    "A ford is free in road movement, and otherwise costs as a stream.",
    "Outside road movement the chart sends a ford to the other terrain, which is the stream.",
)
MARCH_CHECKS = Ruling(
    "Checks on the march",
    "Each is rolled in turn against the CCV that the last one left. A routed unit checks no more.",
    "Status changes cohesion at once, and a routed unit leaves the map.",
)
