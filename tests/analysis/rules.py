"""Small procedures of the kind that a user writes."""

from typing import NamedTuple

import explorer
from explorer import Chance, combine, dice


class Losses(NamedTuple):
    attacker_loss: int
    defender_loss: int


@explorer.procedure
def risk(attackers: int = 3, defenders: int = 2) -> Chance[Losses]:
    def compare(ours, theirs):
        wins = [one > other for one, other in zip(ours, theirs, strict=False)]
        return Losses(wins.count(False), wins.count(True))

    return combine(
        compare,
        dice(f"{min(attackers, 3)}d6").pool(name="Attacker"),
        dice(f"{min(defenders, 2)}d6").pool(name="Defender"),
    )


@explorer.procedure
def ruin(attackers: int = 2, defenders: int = 3, wins_on: int = 4) -> Chance[Losses]:
    """The gambler's ruin: the winner of each round captures a unit, so states come round again."""
    return dice("1d6").roll().map(lambda roll: Losses(-1, 1) if roll >= wins_on else Losses(1, -1))
