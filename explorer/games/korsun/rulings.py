"""Where Korsun's chart is damaged or silent."""

from explorer.core.rulings import Ruling

CRT_TEXT = Ruling(
    "The CRT's headings and dashes",
    "The columns run from 1:4 to 8:1, and the first row is 0 or less, starting E/-. "
    "Cells printed as -2/, -2/*, -3* and -E are -/2, -/2*, -/3* and -/E.",
    "Extraction moved the slashes, ran headings together and brought in two from the Actions table.",
    "repaired",
)
LOST_CELLS = Ruling(
    "Six uncertain cells",
    "Rows 1 to 6 each lost a cell. They are read from the left, and each 8:1 cell repeats the 7:1 cell "
    "of the next row.",
    "That diagonal fits only 52 of the 74 known pairs, and the gap may lie in an earlier column, "
    "which would put other cells of those rows in doubt too.",
    "repaired",
)
ODD_ARMOR_ROWS = Ruling(
    "Oddities of armor superiority",
    "Rows 0 and +1 shift alike, and row +2 dips on a roll of 1. They are kept.",
    "They look like misprints, but nothing on the chart says what was meant.",
    "printed",
)
ODD_AIR_SUPPLY = Ruling(
    "An oddity of air supply",
    "Armor gets less on a 5 than on a 4. It is kept.",
    "It looks like a misprint, but nothing on the chart says what was meant.",
    "printed",
)
BREAKTHROUGH = Ruling(
    "Breakthroughs",
    "No cell is marked as one. Edit a CRT cell and add a B, as in -/3*B, to get the chance of one.",
    "The chart showed them in bold, which is lost.",
)
NEAREST_ODDS = Ruling(
    "Odds go to the nearest ratio",
    "Strengths are not rounded, and odds go to the nearest whole ratio, a half going away from 1:1. "
    "So 10 against 14 is 1:1, and 10 against 16 is 1:2.",
    "The chart does not say; its sister games Kiev 1943 and Debrecen 1944 do this.",
)
STATUS = Ruling(
    "Fatigue and disorganization",
    "Each halves that side's strength.",
    "The status table (1.4) is not on the chart; this follows the sister games.",
)
SHIFT_ORDER = Ruling(
    "Shifts past the table's ends",
    "Odds go on in whole ratios past both ends; shifts move along them, and only then stop at the table.",
    "The chart does not say, and this way overwhelming odds are not thrown away.",
)
ARMOR_ROLL = Ruling(
    "When armor superiority is rolled",
    "It is rolled when either side has a rating, in the row of the difference, held to -3 and +3.",
    "Armor facing none is the plainest case of superiority.",
)
ARMOR_LOSS = Ruling(
    "Armor losses",
    "One falls only on a side with a rating, and is counted apart from the CRT's steps.",
    "A side with no armor has none to lose, and the chart does not tie the two losses together.",
)
CITY = Ruling(
    "Armor in cities and marshes",
    "A city halves the attacker's armor strength. A marsh does not bar armor from attacking.",
    "The chart halves armor without saying whose, and closes marshes only to movement.",
)
RIVER = Ruling(
    "Armor and rivers",
    "Across a river the attacker's armor takes no part: no strength, rating, Tiger or combined arms.",
    "The chart allows only infantry to attack across.",
)
SUPPORT = Ruling(
    "The most support",
    "The attacker may have 2 columns of support, or 4 in a prepared attack.",
    "A marker gives 1 or 2 columns, and the attack types allow one marker or two.",
)
RESULTS = Ruling(
    "Steps or hexes",
    "Each point of a result is a step or a hex. A side that holds takes all as steps. One that retreats "
    "takes a step only for its own star, or for a prepared attack. An eliminated side does not retreat.",
    "The chart leaves the choice to the player; these are its two ends.",
)
ADVANCE = Ruling(
    "Advancing",
    "An advance follows when the defender leaves the hex and the attacker is still in its own.",
    "The chart says whether an advance is mandatory, but not when one arises.",
)
OPTIONAL_ATTACK = Ruling(
    "Optional attacks",
    "An attack on an enemy whose zone of control reaches the unit is required, unless the attacker's own hex "
    "or the hexside makes it optional.",
    "The footnote excuses a unit that stands in such terrain, which implies that others must attack.",
)
ALLOWANCE = Ruling(
    "The movement allowance",
    "You give the allowance. A unit stops before a step that it cannot pay for in full.",
    "The chart prints no allowances and no minimum move.",
)
ROADS = Ruling(
    "Roads and settlements",
    "A road, village or city replaces the cost of the hex's terrain, and a unit takes a road only if it is "
    "no dearer. Streams and rivers still cost, and a bridge replaces the river.",
    "Their costs are printed whole, not as additions, and a bridge has a row of its own.",
)
MUD_CROSSING = Ruling(
    "The 1 AP crossing",
    "It costs an action point on top of the Movement action, and no movement points beyond the hex entered.",
    "The chart prints it in place of a cost in movement points.",
)
BUDGET = Ruling(
    "The action points in hand",
    "You give the points. Actions are taken in order, and stop at the first that cannot be paid for.",
    "The chart prints what actions cost, but not how many points a formation has.",
)
