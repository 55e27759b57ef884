"""The engine beside icepool and dyce: `python -m tests.benchmarks.engine`.

Every job starts with nothing remembered. The contestants take turns, their answers must be equal as
fractions, and each figure is the median of the process's CPU time.
"""

import gc
import platform
import sys
import tracemalloc
from importlib.metadata import version
from itertools import product
from math import ceil
from pathlib import Path
from statistics import median
from time import process_time

import explorer
from explorer.games import galicia
from explorer.model import dice
from explorer.python_rules import handfuls
from tests.analysis.rules import risk
from tests.peers import Dyce, Icepool, battle, icepool_volley, risk_by_hand, survivors, winner

TURNS = 15
TURN_SECONDS = 0.2  # A quicker job is repeated, so that each contestant meets as much of the machine's drift.
ONE = {"attack": 17, "attacker_artillery": 7, "defender_artillery": 3, "hexside": "river", "flank": True}
AXES = {
    "attack": range(1, 21),
    "defense": range(1, 11),
    "attacker_artillery": (0, 3, 6, 10, 14),
    "defender_artillery": (0, 3, 6, 10, 14),
    "flank": (False, True),
}
TENFOLD = AXES | {"attacker_steps": range(1, 11)}
MEANS = ["attacker_loss", "defender_loss", "attacker_retreat", "defender_retreat"]
BUCKETS = explorer.open_game(Path(__file__).parents[1] / "language/games/buckets.toml")


def our_situation():
    result = galicia.combat(**ONE)
    assert result.working.lines
    return result.chance.fractions()


def our_sweep(axes=AXES):
    return explorer.sweep(galicia.combat, exact=True, **axes)


def their_sweep(peer):
    return [peer.means(battle(**dict(zip(AXES, point, strict=True)))) for point in product(*AXES.values())]


def fight_job(size, verdict):
    """Ours always works out what is left. The winner alone is less work for the peers."""
    outcomes, name = (
        (("result",), "winner alone")
        if verdict is winner
        else (("attacker_left", "defender_left"), "what is left")
    )

    def ours():
        sizes = dict.fromkeys(("attack", "defense", "attacker_steps", "defender_steps"), size)
        return explorer.fight(galicia.combat, retreat_ends=False, **sizes).distribution(*outcomes)

    return (
        f"Fight, {size} a side: {name}",
        ours,
        lambda peer: peer.fractions(peer.fought(size, size, verdict)),
        10,
    )


JOBS = [
    ("One situation, with its working", our_situation, lambda peer: peer.distribution(battle(**ONE)), 5),
    ("Sweep of 10,000 situations", our_sweep, their_sweep, 8),
    *(fight_job(size, verdict) for verdict in (survivors, winner) for size in (12, 40)),
]


def our_risk():
    return explorer.fight(BUCKETS.procedure("highest"), attackers=100, defenders=100).chance("attacker")


# Each with its one peer, and the least that the peer's time may be as a share of ours.
DUELS = [
    ("Risk, 100 a side", our_risk, "a recursion written by hand", lambda: risk_by_hand(100, 100), 1 / 3),
    (
        "Risk, 100 a side, as a rule in Python",
        lambda: explorer.fight(risk, attackers=100, defenders=100).chance("attacker"),
        "a recursion written by hand",
        lambda: risk_by_hand(100, 100),
        1 / 10,
    ),
    (
        "Volley of 100 shots",
        lambda: BUCKETS.procedure("volley")(shots=100).distribution("unsaved"),
        "icepool",
        lambda: Icepool().fractions(icepool_volley(100)),
        1,
    ),
]


def forget():
    for procedure in (galicia.combat, *BUCKETS.procedures):
        procedure.clear_cache()
    for pool in (dice.hits, dice.best):
        pool.clear_cache()
    handfuls._faces.cache_clear()


def timed(job, repeats):
    spent = 0
    gc.collect()
    for _ in range(repeats):
        forget()
        start = process_time()
        answer = job()
        spent += process_time() - start
    return spent / repeats, answer


def race(jobs, turns=TURNS):
    """Each job's median seconds, its median ratio to the first job within a turn, and its answer."""
    first = [timed(job, 1) for job in jobs]  # Also pays for imports.
    repeats = [ceil(TURN_SECONDS / timed(job, 1)[0]) for job in jobs]
    laps = [[timed(*turn)[0] for turn in zip(jobs, repeats, strict=True)] for _ in range(turns)]
    seconds = [median(lap[at] for lap in laps) for at in range(len(jobs))]
    ratios = [median(lap[at] / lap[0] for lap in laps) for at in range(len(jobs))]
    return seconds, ratios, [answer for _, answer in first]


def peak_memory(job):
    forget()
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main():
    print(f"Python {platform.python_version()}, icepool {version('icepool')}, dyce {version('dyce')}\n")
    print("| Job | Rule Explorer | icepool | dyce | Against icepool | Target | Against dyce |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    missed = []
    for name, ours, theirs, target in JOBS:
        seconds, (_, icepool, dyce), answers = race(
            [ours, lambda job=theirs: job(Icepool()), lambda job=theirs: job(Dyce())]
        )
        if ours is our_sweep:
            answers[0] = list(answers[0][MEANS].itertuples(index=False, name=None))
        assert answers[0] == answers[1] == answers[2], f"{name}: the fractions differ"
        times = " | ".join(f"{each * 1000:,.{2 if each < 0.01 else 0}f} ms" for each in seconds)
        print(f"| {name} | {times} | {icepool:.1f}× | {target}× | {dyce:.1f}× |", flush=True)
        missed += [name] if icepool < target or dyce < 1 else []

    print("\n| Job | Rule Explorer | Peer | Its time | Against it | Target |\n|---|--:|---|--:|--:|--:|")
    for name, ours, peer, theirs, target in DUELS:
        (mine, its), (_, ratio), answers = race([ours, theirs])
        assert answers[0] == answers[1], f"{name}: the fractions differ"
        times = f"{mine * 1000:,.0f} ms | {peer} | {its * 1000:,.0f} ms"
        print(f"| {name} | {times} | {ratio:.1f}× | {target:.2g}× |")
        missed += [name] if ratio < target else []

    chain = Icepool().fractions
    _, ratios, answers = race([fight_job(12, survivors)[1], lambda: chain(Icepool().chain(12, 12))], 3)
    assert answers[0] == answers[1]
    print(f"\nFight, 12 a side, against icepool's own solver: {ratios[1]:.0f}×.")
    battles = {battle(**dict(zip(AXES, point, strict=True))) for point in product(*AXES.values())}
    print(f"The sweep holds {len(battles)} distinct battles.")

    sweeps = [our_sweep, lambda: our_sweep(TENFOLD)]
    (_, longer), (light, heavy) = race(sweeps, 3)[1], map(peak_memory, sweeps)
    print(f"Ten times the sweep: {longer:.1f}× the time, {heavy / light:.1f}× the memory", end="")
    print(f" ({light:.1f} MB to {heavy:.1f} MB).")
    missed += ["Ten times the sweep"] if max(longer, heavy / light) > 11 else []
    print(f"Missed: {'; '.join(missed)}." if missed else "Every target is met.")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
