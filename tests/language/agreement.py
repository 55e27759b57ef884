"""Holds the engine to the replay."""

import tomllib
from random import Random

import pytest

from explorer import Prohibited
from explorer.gamefile.files import parse_game
from tests.language.replay import Forbidden, replay


def situations(procedure, count, seed=0):
    """The default situation, and then random ones."""
    choose = Random(seed).choice
    others = (
        {name: choose(each.values() or [each.default]) for name, each in procedure.inputs.items()}
        for _ in range(count)
    )
    return [{}, *others]


def check_lights(result, read):
    """Several steps may each light one cell. Then its chance lies between the greatest and their sum."""
    lit = {(table, cell): [1] for table, cells in result.working.used.items() for cell in cells}
    for light in result.lights:
        for cell, share in light.cells.items():
            lit.setdefault((light.table, cell), []).append(share)
    assert {cell for cell, shares in lit.items() if any(shares)} == read.keys()
    for cell, chance in read.items():
        assert max(lit[cell]) <= chance <= sum(lit[cell]), cell


def check_situation(file, procedure, inputs):
    situation = procedure.inputs.fill(inputs)
    try:
        expected, read = replay(file, procedure.key, situation._asdict())
    except Forbidden:
        with pytest.raises(Prohibited):
            procedure(**inputs)
        return
    for at, name in enumerate(procedure.outcomes):
        if not any(isinstance(each[at], str) for each in expected):
            # A sweep's way to a mean, which leaves out whatever that outcome does not rest on.
            alone = procedure.roll(procedure.assessment(situation), procedure.tables).field_mean(name)
            assert alone == sum(each[at] * share for each, share in expected.items())
    result = procedure(**inputs)
    assert result.chance.fractions() == expected
    check_lights(result, read)
    assert "_" not in "".join(map(str, result.lines))
    rolled = result.trace(random=Random(0))
    assert rolled.outcome in expected
    assert result.trace(rolled.faces).outcome == rolled.outcome


def check_game(text, count=3, **fixed):
    file, game = tomllib.loads(text), parse_game(text)
    for procedure in game.procedures:
        for inputs in situations(procedure, count):
            check_situation(
                file, procedure, inputs | {n: v for n, v in fixed.items() if n in procedure.inputs}
            )
    return game
