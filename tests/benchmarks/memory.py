"""The peak memory of large fights: `python -m tests.benchmarks.memory`. Each runs in a process of its own."""

import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from time import process_time

import explorer
from explorer import Chance, combine, dice
from explorer.games import close_combat
from tests.analysis.rules import Losses


def close(size):
    explorer.fight(close_combat.assault, attacker_steps=size, defender_steps=size, retreat_ends=False)


@explorer.procedure
def volleys(attackers: int = 1, defenders: int = 1) -> Chance[Losses]:
    """Every state has a roll of its own, with thousands of outcomes."""
    return combine(Losses, dice("1d100").roll(), dice("1d100").roll())


@explorer.procedure
def barrage(attackers: int = 1, defenders: int = 1) -> Chance[Losses]:
    """One roll for all, which leads to a great many states with long fractions."""
    return dice("4d61").roll().map(lambda total: Losses(total % 2, total))


def written(name, size, rounds=0):
    explorer.fight(globals()[name], attackers=size, defenders=size, rounds=rounds)


JOBS = [
    ("Close combat, 40 a side", 200, close, 40),
    ("Close combat, 60 a side", 1000, close, 60),
    ("Close combat, 100 a side", 1000, close, 100),
    ("Two d100 a round, 5,000 a side", 1000, written, "volleys", 5000),
    ("4d61 a round, 100,000 a side", 1000, written, "barrage", 100_000),
    ("The same for 200 rounds", 1000, written, "barrage", 100_000, 200),
]


def measured(job, *arguments):
    try:
        job(*arguments)
        verdict = "Solved"
    except explorer.ExplorerError:
        verdict = "Refused"
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return verdict, process_time(), peak


def main():
    print("| Fight | Result | CPU time | Peak memory | Target |\n|---|---|--:|--:|--:|")
    missed = False
    for name, target, *job in JOBS:
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            verdict, seconds, peak = pool.submit(measured, *job).result()
        print(f"| {name} | {verdict} | {seconds:.0f} s | {peak:.0f} MB | {target:,} MB |", flush=True)
        missed = missed or peak >= target
    return missed


if __name__ == "__main__":
    sys.exit(main())
