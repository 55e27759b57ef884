"""Galicia's combat written again for icepool and dyce, sharing only the CRT's text with the library.

Each is written as its own expert would: small dice built once, every battle remembered, nothing truncated.
"""

import re
import tomllib
from bisect import bisect_right
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import product
from pathlib import Path

import dyce
import icepool

_GAME_FILE = Path(__file__).resolve().parents[1] / "explorer/games/galicia.toml"
_GRID = tomllib.loads(_GAME_FILE.read_text("utf-8"))["tables"]["crt"]["grid"]
_ODDS = [(1, 3), (1, 2), (3, 4), (1, 1), (3, 2), (2, 1), (5, 2), (3, 1), (4, 1)]
_LOSS_EDGES = {False: (5, 8, 11), True: (2, 5, 8, 11, 14)}
_GUN_EDGES = (3, 6, 10, 14)
_PRZEMYSL = {"none": 0, "austro_hungarian": -2, "russian": 2}


def _half(text):
    drm, hexes = re.search(r"[+-]\d", text), re.search(r"R(\d)", text)
    return int(drm[0]) if drm else 0, int(hexes[1]) if hexes else 0


CRT_TEXT = {
    int(roll): cells for roll, *cells in (re.split(r" *\| ", line) for line in _GRID.splitlines()[1:])
}
CRT = {roll: [tuple(map(_half, cell.split("/"))) for cell in cells] for roll, cells in CRT_TEXT.items()}


def battle(
    attack=6,
    defense=6,
    attacker_steps=4,
    defender_steps=4,
    attacker_artillery=0,
    defender_artillery=0,
    attacker_cannot_retreat=False,
    defender_cannot_retreat=False,
    flank=False,
    terrain="clear",
    hexside="none",
    przemysl="none",
    ridge_and_river="once",
    shift_order="shift_first",
    low_odds="lowest_column",
):
    """All that the dice depend on, or None where the attack is prohibited."""
    if terrain == "swamp":
        return None
    for _ in range((hexside != "none") + (hexside == "ridge_and_river" and ridge_and_river == "twice")):
        attack, attacker_artillery = (attack + 1) // 2, (attacker_artillery + 1) // 2
    defense = max(defense, 1)
    if attack >= 4 * defense:
        odds = 4 + attack // defense
    elif 3 * attack < defense:
        odds = 3 - (defense + attack - 1) // attack
    else:
        odds = sum(attack * theirs >= defense * ours for ours, theirs in _ODDS) - 1
    shift = 2 * flank + _PRZEMYSL[przemysl]
    if shift_order == "hold_first":
        rung, excess = min(max(odds, 0), 8) + shift, max(odds - 8, 0)
    else:
        rung, excess = odds + shift, max(odds + shift - 8, 0)
    if rung < 0 and low_odds == "prohibited":
        return None
    return (
        min(max(rung, 0), 8),
        attacker_steps + defender_steps >= 7,
        (bisect_right(_GUN_EDGES, defender_artillery), attacker_cannot_retreat),
        (bisect_right(_GUN_EDGES, attacker_artillery) + 2 * flank + excess, defender_cannot_retreat),
    )


def _drm(side, half):
    (drm, trapped), (printed, hexes) = side, half
    return drm + printed + hexes + (2 if trapped and hexes else 0)


def winner(attackers, defenders):
    return "attacker" if attackers else "defender" if defenders else "neither"


def survivors(attackers, defenders):
    return attackers, defenders


class Icepool:
    """A new instance starts with nothing remembered."""

    TWO_DICE = 2 @ icepool.d6

    def __init__(self):
        self.loss, self.combat, self.means = cache(self._loss), cache(self._combat), cache(self._means)
        self.losses, self.fought = cache(self._losses), cache(self._fought)

    def _loss(self, large, drm):
        return icepool.d6.map(lambda roll: bisect_right(_LOSS_EDGES[large], roll + drm), star=False)

    def _combat(self, column, large, attacker, defender):
        def resolve(roll):
            ours, theirs = CRT[roll][column]
            losses = self.loss(large, _drm(attacker, ours)), self.loss(large, _drm(defender, theirs))
            return icepool.tupleize(*losses, ours[1], theirs[1])

        return self.TWO_DICE.map(resolve, star=False)

    def _means(self, key):
        marginals = self.combat(*key).marginals
        return tuple(marginals[index].mean() for index in range(4))

    def _losses(self, key):
        return self.combat(*key).marginals[:2]

    def _fought(self, attackers, defenders, verdict):
        if not (attackers and defenders):
            return verdict(attackers, defenders)

        def onward(lost, inflicted):
            if not (lost or inflicted):
                return icepool.Reroll
            return self.fought(max(attackers - lost, 0), max(defenders - inflicted, 0), verdict)

        return self.losses(battle(attackers, defenders, attackers, defenders)).map(onward, star=True)

    def chain(self, attackers, defenders):
        """The same fight by icepool's own solver for repeated rolls."""

        def round_of(ours, theirs):
            if not (ours and theirs):
                return ours, theirs
            losses = self.losses(battle(ours, theirs, ours, theirs))
            return losses.map(
                lambda lost, inflicted: (max(ours - lost, 0), max(theirs - inflicted, 0)), star=True
            )

        return icepool.Die([(attackers, defenders)]).map(round_of, repeat="inf", star=True)

    def distribution(self, key):
        return self.fractions(self.combat(*key))

    def fractions(self, die):
        total = die.denominator()
        return {outcome: Fraction(weight, total) for outcome, weight in die.items()}


class Dyce:
    """A new instance starts with nothing remembered."""

    D6, TWO_DICE = dyce.H(6), 2 @ dyce.H(6)

    def __init__(self):
        self.loss, self.combat, self.means = cache(self._loss), cache(self._combat), cache(self._means)
        self.losses, self.fought = cache(self._losses), cache(self._fought)

    def _loss(self, large, drm):
        return self.D6.apply(lambda roll: bisect_right(_LOSS_EDGES[large], roll + drm))

    def _combat(self, column, large, attacker, defender):
        def resolve(roll):
            ours, theirs = CRT[roll][column]
            return self.loss(large, _drm(attacker, ours)).apply(
                lambda lost, inflicted: (lost, inflicted, ours[1], theirs[1]),
                self.loss(large, _drm(defender, theirs)),
            )

        return dyce.h.aggregate_weighted((resolve(roll), ways) for roll, ways in self.TWO_DICE.items())

    def _means(self, key):
        joint = self.combat(*key)  # dyce's own mean is a float.
        return tuple(
            Fraction(sum(outcome[index] * ways for outcome, ways in joint.items()), joint.total)
            for index in range(4)
        )

    def _losses(self, key):
        return self.combat(*key).apply(lambda outcome: outcome[:2])

    def _fought(self, attackers, defenders, verdict):
        if not (attackers and defenders):
            return verdict(attackers, defenders)
        losses = self.losses(battle(attackers, defenders, attackers, defenders))
        return dyce.h.aggregate_weighted(
            (self.fought(max(attackers - lost, 0), max(defenders - inflicted, 0), verdict), ways)
            for (lost, inflicted), ways in losses.items()
            if lost or inflicted
        )

    def distribution(self, key):
        return self.fractions(self.combat(*key))

    def fractions(self, histogram):
        return {outcome: Fraction(weight, histogram.total) for outcome, weight in histogram.items()}


def icepool_volley(shots):
    """Hit on 3+, wound on 4+, and fail a save of 3+: the three rolls in turn, as the rule makes them."""
    return ((shots @ (icepool.d6 >= 3)) @ (icepool.d6 >= 4)) @ (icepool.d6 < 3)


def risk_by_hand(attackers, defenders):
    """The attacker's chance of taking the territory, by a memoised recursion over Fractions."""

    @cache
    def one_round(ours, theirs):
        losses = Counter()
        for faces in product(range(1, 7), repeat=ours + theirs):
            pairs = list(zip(sorted(faces[:ours])[::-1], sorted(faces[ours:])[::-1], strict=False))
            won = sum(one > other for one, other in pairs)
            losses[len(pairs) - won, won] += 1
        return [(*pair, Fraction(ways, 6 ** (ours + theirs))) for pair, ways in losses.items()]

    @cache
    def wins(ours, theirs):
        if not (ours and theirs):
            return Fraction(ours > 0)
        rolled = one_round(min(ours, 3), min(theirs, 2))
        return sum(share * wins(ours - lost, theirs - won) for lost, won, share in rolled)

    return wins(attackers, defenders)
