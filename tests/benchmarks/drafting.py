"""How long drafting and tuning take: `python -m tests.benchmarks.drafting`.

Every column has a target for both measures. Each figure is the median of three runs, after the imports.
"""

from fractions import Fraction
from functools import partial
from random import Random
from statistics import median
from time import perf_counter

import explorer
from explorer.games import galicia

COLUMNS = ["1:4", "1:3", "1:2", "2:3", "1:1", "3:2", "2:1", "3:1", "4:1", "5:1", "6:1", "7:1"]
RESULTS = ["AE", "A2R", "A1R", "A1", "A1/D1", "DR", "D1R", "DE"]
LOSSES = [Fraction(220 - 18 * at, 100) + Fraction(1, 300) for at in range(12)]
_RANDOM = Random(1)
TARGETS = {
    "a chance and a mean": {
        "winner = attacker": [Fraction(55 + 80 * at, 1000) for at in range(12)],
        "attacker_loss": LOSSES,
    },
    "two means, in conflict": {
        "defender_loss": [Fraction(20 * at + _RANDOM.randint(0, 60), 100) for at in range(12)],
        "attacker_loss": [each + Fraction(_RANDOM.randint(0, 60), 100) for each in LOSSES],
    },
}


def timed(work):
    began = perf_counter()
    return work(), perf_counter() - began


def main():
    explorer.draft_table("d100", COLUMNS[:2], RESULTS)
    print("| Dice | Targets | Draft | Its account | Proved |\n|---|---|--:|--:|---|")
    for dice in ("2d6", "d100", "3d6"):
        for name, targets in TARGETS.items():
            runs = [timed(partial(explorer.draft_table, dice, COLUMNS, RESULTS, targets)) for _ in range(3)]
            drafts = median(seconds for _, seconds in runs)
            accounts = median(timed(partial(getattr, game, "account"))[1] for game, _ in runs)
            print(
                f"| {dice} | {name} | {drafts:.2f} s | {accounts:.2f} s | {runs[0][0].proved} |", flush=True
            )
    moved = {
        name: [each.actual + step for each in explorer.check_targets(galicia, {name: 0})]
        for name, step in (("defender_loss", Fraction(15, 100)), ("attacker_loss", Fraction(-1, 10)))
    }
    runs = [timed(partial(explorer.tune_table, galicia, moved)) for _ in range(3)]
    proposal, seconds = runs[0][0], median(seconds for _, seconds in runs)
    print(f"\nTuning Galicia for 18 targets: {seconds:.2f} s. {' '.join(proposal.says)}")


if __name__ == "__main__":
    main()
