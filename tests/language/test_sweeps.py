"""A sweep runs a rule once for each group of inputs, and must still agree with the replay everywhere."""

import tomllib
from itertools import product

import pytest

import explorer
from explorer.gamefile.files import parse_game
from tests.language.replay import Forbidden, replay
from tests.language.sandbox import file_with

AXES = {"attack": [1, 6, 9], "defense": [1, 2], "flank": [False, True], "guns": [0, 4]}
# Each with the groups of those inputs that meet before the dice.
RULES = {
    "x = roll('d4') * attack + roll('d2') * defense + roll('d2') * guns": 4,
    "x = roll(crt, odds(crt, attack, defense), drm=support[guns]).theirs": 3,
    "y = attack\nif flank:\n    y = guns\nx = roll('d4') * y": 2,
    "y = attack\nz = roll('d2') * y\ny = defense\nx = z + roll('d2') * y": 4,
    "y = 0\nif flank:\n    if guns:\n        y = 2\nx = roll('d4') * y + roll('d2') * attack": 3,
    "if flank and attack > 6:\n    forbid('No.')\nx = roll('d4') * defense + roll('d2') * guns": 3,
    "if attack == 1:\n    forbid('No.')\nx = roll('d4') * defense": 4,
    "y = 0\nfor _ in range(defense):\n    y += guns\nx = roll('d2') * y + roll('d2') * attack": 0,
    "x = roll('d2')": 4,
}


def replayed_mean(file, situation):
    try:
        chances, _ = replay(file, "test", situation)
    except Forbidden:
        return None
    return sum(outcome[0] * chance for outcome, chance in chances.items())


@pytest.mark.parametrize(("rule", "groups"), RULES.items())
def test_a_sweep_agrees_with_the_replay(rule, groups):
    text = file_with(rule)
    procedure = parse_game(text).procedures[0]
    assert len(procedure.rule.groups(AXES)) == groups
    frame = explorer.sweep(procedure, exact=True, **AXES)
    found = [
        None if reason == "No." else mean for mean, reason in zip(frame.x, frame.prohibited, strict=True)
    ]
    file = tomllib.loads(text)
    defaults = procedure.inputs.defaults._asdict()
    points = [dict(zip(AXES, values, strict=True)) for values in product(*AXES.values())]
    assert found == [replayed_mean(file, defaults | point) for point in points]


def test_an_input_that_needs_another_is_still_ignored_without_it():
    inputs = 'flank = false\nbonus = { from = 0, to = 2, needs = "flank", otherwise = "no flank" }'
    procedure = parse_game(file_with("x = roll('d1') * bonus", inputs=inputs)).procedures[0]
    assert list(explorer.sweep(procedure, flank=[True, False], bonus=[1, 2]).x) == [1, 2, 0, 0]
    assert list(explorer.sweep(procedure, flank=[True, False], bonus=2).x) == [2, 0]
