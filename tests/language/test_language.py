"""Each part of the language, as people would write it, against the replay."""

import pytest

from tests.language.agreement import check_game
from tests.language.sandbox import file_with

# One rule to a paragraph. Each sets x.
RULES = """
x = attack / 4 + 1 / 3 - 0.1 * roll("d3")

x = round_up(-attack / 4) + round_down(roll("d3") * 1.5) + abs(defense - attack) + round_up(flank)

x = flank + night + (roll("d2") == 1) - True

x = (flank or 0) + (defense and roll("d2")) + (not reach)

x = 1 < roll("d4") <= roll(fire, attack) + 2

x = 0 < reach < 6 / reach + roll("d2")

x = reach and 6 / reach > roll("d3")

x = roll(fire, 9) if reach == 0 else 6 / reach if roll("d2") == 1 else cover[terrain]

x = terrain in ("town", "low_hill") and roll("d4") not in [1, 2]

x = terrain not in {"town", "clear"} or "R" in roll(crt, "2:1")

a = b = roll("d3")
a, b = b + 1, a * 2
x = a - b

x = "won" if roll("2d3+1") > attack else "lost" if night else 0

x = "side_" + ("a" if roll("d2") == 1 else terrain)

x = odds(crt, attack, defense) + roll("d3") - 2

x = beyond(odds(crt, attack * 2, defense) + ground[terrain, "Shift"] + roll("d2"))

column = odds(crt, 1, attack) + 3
x = roll(crt, column).ours

column = odds(crt, attack / 2, defense * ground[terrain, "Defense"])
column -= flank
x = roll(crt, 1 + column, drm=support[guns] - 2)

column = band(fire, attack) + 5
column -= 5
x = roll(fire, column) + roll(fire, column=band(fire, 0) - 1)

x = fire[roll("d6"), attack / 2] + fire[3, "9+"]

x = crt[roll("d4") + cover[terrain], odds(sided, attack, defense)].theirs

result = roll(crt, "1:1")
x = result.shaken or result == "A1 D1" or result in ("R1", "-")

result = roll(sided, odds(sided, attack, defense))
x = result.attacker.drm + 10 * result.defender.retreat - result.defender.drm

result = roll(effect, terrain, drm=night)
x = result.state if not result.kills else result.steps

x = effect["Low hill", roll("d6")].steps + effect[terrain, 1].kills

x = roll(weather)

sky = roll(weather)
x = 0 if sky == "Fair" else -1 if sky == "Rain" else sky

x = ground[terrain, "Note"] == "Open" and roll(average) > 2

table = crt if roll("d2") == 1 else sided
x = roll(table, odds(table, attack, defense))

x = hits(reach, "d4", at_least=3) + hits(2, "2d2", at_most=support[guns] + 2) + hits(1, average, at_least=3)

x = hits(hits(3, "d3", at_least=2), "d3", at_least=defense - 1)

first, second, third = best(reach, "d4", keep=3)
x = 100 * first + 10 * second + third

x = best(2, "d4") + best(reach, "2d2", keep=1)

_, second = best(roll("d3"), "d3", keep=2)
x = second

blow = throw(reach, battle)
x = 2 * blow.hit + blow.flag + throw(blow.miss, battle).hit

die = elite if flank else battle
x = throw(2, die).hit

hand = draw(reach, cup)
x = hand.rally - hand.panic

x = 0
for _ in range(reach):
    x += roll("d2")

x = 0
for turn in range(roll("d3")):
    for _other in range(1, turn + 1):
        x += _other * roll("d2")
        if x > 2:
            break

x = 0
while x < 3 and roll("d2") == 2:
    x += 1

x = 0
while True:
    x += roll(fire, attack) + 1
    if x >= 3:
        break

x = 0
for turn in range(3):
    if turn > 0 and last.back:
        x += last.back + 1
    last = roll(crt, "2:1")

x = 0
for _ in range(2):
    x += hits(2, "d3", at_least=support[guns] + 1)

for _ in range(2):
    x = roll("d3")

column = odds(crt, attack, defense)
for _ in range(2):
    column += roll(crt, column).back
x = column

if flank:
    bonus = roll("d2")
x = roll("d3")
if flank:
    x += bonus

if terrain == "clear":
    x = 1
elif terrain == "low_hill":
    x = roll("d2")
elif terrain == "town":
    x = 3

if roll("d3") == 1: x = 1  # one line
elif roll("d2") == 1: x = 2
else: x = 3

attack += roll("d2")
terrain = "town" if attack > 7 else terrain
x = attack + cover[terrain]

def check(needs=3, drm=attack):
    return roll("d4") + drm + bonus >= needs
bonus, attack = -6, 0
first = check()
bonus = -5
x = first + check(drm=6, needs=4)

def first_hit(tries):
    '''Which try hits first.'''
    for turn in range(tries):
        for _ in range(2):
            if roll("d3") == 3:
                return turn + 1
    return 0
x = first_hit(reach)

def both():
    attack = roll("d2")
    return attack, attack + defense
low, high = both()
x = low * high + attack

def outer(n):
    def inner():
        return n + roll("d2")
    return inner() * inner()
x = outer(outer(0))

def fate(side):
    if side.retreat:
        return "back"
    elif side.drm > 0:
        return "hurt"
    return "fine"
x = fate(roll(sided, "2:1").defender)

def allowed():
    if terrain == "town" and night:
        forbid("Not into a {terrain} by night.")
allowed()
x = roll("d2")

x = roll("d3")
if x > defense + 1:
    forbid("Too far.")

x = roll("d2") if reach else forbid("Too near.")

hits = hits(2, "d2", at_least=2)
min = 3
x = hits + min

x = max(roll("d2"), 0, 1, 2 * reach, 0, 0, 0, roll("d4"), roll("d3")) + min([attack, roll("d4")])

x = max(
    roll("d3"),  # the first
    attack - 5,
); x -= 1
""".strip().split("\n\n")


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule[:40])
def test_a_rule_agrees_with_the_replay(rule):
    check_game(file_with(rule), count=4)
