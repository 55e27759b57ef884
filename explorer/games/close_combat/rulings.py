"""Where the close combat chart is damaged or silent."""

from explorer.core.rulings import Ruling

DICE = Ruling(
    "The dice",
    "Each side rolls 1d6 and adds its morale and modifiers.",
    "The chart gives margins and modifiers but no dice; margins of 0 to 4 suit one die a side.",
)
MORALE = Ruling(
    "Morale",
    "Each side has one morale figure, leaving out armour, anti-aircraft, anti-tank, artillery "
    "and heavy weapons.",
    "The chart says whose morale to ignore, but not how to combine the rest.",
)
HEAVY_DEFEAT = Ruling(
    "Defenders win by 4 or more",
    "The starred loss falls on the attacker: AL1*, where the chart prints DL1*.",
    "Every other result in that column harms only the attacker, and the cell mirrors its neighbour.",
    "repaired",
)
ADVANCE = Ruling(
    "The code A1",
    "The attacker advances one hex.",
    "It is missing from the key, and stands where a bigger win has the longer advance, AP.",
    "repaired",
)
STARRED_LOSS = Ruling(
    "The starred loss",
    "It grows by one for each full 3 points of margin over 4: 2 steps at 7, and 3 at 10.",
    "The key says so.",
    "printed",
)
ALL_ASSAULTS = Ruling(
    "The front and the water",
    "Each counts only if all the assaults come that way.",
    "Notes a and b say so.",
    "printed",
)
DOTS = Ruling(
    "Black dots",
    "One armoured unit a side counts its dots. Into a wood, village or urban hex, "
    "the attacker's count only with infantry.",
    "Note c says so.",
    "printed",
)
STEP_MODIFIER = Ruling(
    "More steps",
    "Only the highest of the three step modifiers applies.",
    "They read as one scale, not as three bonuses.",
)
TIES = Ruling(
    "Ties",
    "After a tie the step modifier is worked out anew. If the tie eliminates one side, the other wins "
    "with no further effect; if both, it is a draw. An eliminated side does not retreat.",
    "The chart says to repeat the resolution, and by then each side is a step smaller.",
)
COVER = Ruling(
    "The defender's cover",
    "The defender takes the better of terrain and works, and in the open must take the works. "
    "Hill and embankment add to it.",
    "Note d has the defender choose one, and makes all other terrain add up.",
)
FLANK = Ruling(
    "Taking works in the flank",
    "The attacker's +2 is for a fortification, not a trench, and comes on top of the defender's -2. "
    "It and the engineers' +2 apply whichever cover the defender takes.",
    "The chart lists both modifiers, and names only fortifications in the attacker's.",
)
