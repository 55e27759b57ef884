"""Seeded property tests. Set RULE_EXAMPLES for a longer run."""

import json
import os
import tomllib
from random import Random

import pytest

from explorer.gamefile.files import parse_game
from explorer.language.solver.matrices import Matrices
from tests.armies.random_battles import battle
from tests.armies.replay import Replay
from tests.language.test_random_rules import TOKEN, mutated, use

EXAMPLES = int(os.environ.get("RULE_EXAMPLES", "14"))


def assert_close(ours, theirs, text):
    for outcomes in {*ours, *theirs}:
        assert ours.get(outcomes, 0) == pytest.approx(theirs.get(outcomes, 0), abs=1e-9), text


def test_fractions_floats_and_the_replay_agree(monkeypatch):
    on_grid = set()
    forward = Matrices.forward
    monkeypatch.setattr(Matrices, "forward", lambda *given: on_grid.add(seed) or forward(*given))
    for seed in range(EXAMPLES):
        text = battle(Random(seed))
        procedure = parse_game(text).procedure("test")
        exact = procedure.exact()()
        assert seed not in on_grid and sum(exact.distribution().values()) == 1
        assert_close(exact.distribution(), Replay(tomllib.loads(text), "test", {}).chances(), text)

        rounded = procedure.rounded()()
        assert rounded.distribution().keys() == exact.distribution().keys(), text
        assert_close(rounded.distribution(), exact.distribution(), text)
        assert rounded.lines
        for play in range(3):
            assert rounded.trace(random=Random(play)).outcome in exact.chance.weights, text
    assert EXAMPLES / 3 < len(on_grid) < EXAMPLES


def test_a_damaged_battle_meets_only_our_own_errors():
    for seed in range(4 * EXAMPLES):
        random = Random(seed)
        file = battle(random)
        rules = tomllib.loads(file)["procedures"]["test"]["rules"]
        words = TOKEN.findall(rules)
        damaged = mutated(random, words, words[:])
        use(file.replace(json.dumps(rules), json.dumps(damaged)))
