"""Where Galicia's chart is damaged or silent."""

from explorer.core.rulings import Ruling

THREE_QUARTERS = Ruling(
    "The 1.5:2 column",
    "It stands for odds of 0.75, between 1:2 and 1:1.",
    "That is its value as a ratio, and it fits the column's place.",
    "printed",
)
CELL_NOTATION = Ruling(
    "Reading a cell",
    "-1.R1 is a loss roll modifier of -1 with a retreat of one hex. Each side adds the enemy's artillery.",
    "The chart's key gives the two parts separately.",
    "printed",
)
LAST_LOSS_ROW = Ruling(
    "The last band of losses",
    "In a large battle, a modified roll of 14 or more costs 5 levels.",
    "The row had slipped one column left, under small battles, which already end at 11+.",
    "repaired",
)
HALVING = Ruling(
    "Halving",
    "Halved strength and halved artillery both round up.",
    "The chart does not say; the published rules (Paper Wars 97) do.",
)
NO_DEFENSE = Ruling(
    "No defense",
    "A defense of 0 counts as 1.",
    "The chart does not say; the published rules (Paper Wars 97) do.",
)
RIDGE_AND_RIVER = Ruling(
    "Ridge and river together",
    "The attack is halved once.",
    "The chart lists the same effect for each, and does not say that they stack.",
)
PART_CROSSING = Ruling(
    "Part of an attack crosses",
    "Only the part that crosses is halved, as one total; the rest attacks in full.",
    "The penalty belongs to a hexside, so it falls on the units that attack over it.",
)
ROUND_DOWN = Ruling(
    "Rounding the odds",
    "Odds round down, in the defender's favour.",
    "It is the usual practice, and the chart names no other.",
)
SHIFT_ORDER = Ruling(
    "Shifts past the table's ends",
    "Odds go on in whole ratios past both ends; shifts move along them, and only then stop at the table.",
    "The modifier for odds above 4:1 shows that odds past the table still count.",
)
LOW_ODDS = Ruling(
    "Odds below 1:3",
    "They use the 1:3 column.",
    "The chart forbids no attack for its odds.",
)
HIGH_ODDS = Ruling(
    "Odds above 4:1",
    "Each whole ratio above 4:1, counted after shifts, adds to the defender's loss roll.",
    "The chart gives the modifier but not when the odds are read.",
)
RETREAT_MODIFIER = Ruling(
    "Retreats and the loss roll",
    "Each hex of retreat ordered is +1 on that side's loss roll.",
    "The chart lists the modifier with no figure.",
)
TRAPPED = Ruling(
    "Unable to retreat",
    "The +2 comes on top of the hexes ordered, and only when a retreat is ordered.",
    "A side that is not told to retreat cannot fail to.",
)
ZONE_TO_ZONE = Ruling(
    "Moving from zone to zone",
    "The +2 is the whole charge for leaving one enemy zone of control and entering another.",
    "It equals the two separate charges, so it reads as their sum.",
)
ALLOWANCE = Ruling(
    "The movement allowance",
    "You give the allowance. A unit stops before a step that it cannot pay for in full.",
    "The chart prints no allowances and no minimum move.",
)
OCCUPATION = Ruling(
    "Occupying a town",
    "Occupy points are earned for each turn that the town is held; you give the count.",
    "They are small beside the points for capture, as a recurring award would be.",
)
OBJECTIVES = Ruling(
    "Whose towns",
    "Each list of towns is headed by the side that scores for them.",
    "Lublin lay in the Russian Empire and Lemberg in Austria-Hungary, so each list is of enemy towns.",
)
