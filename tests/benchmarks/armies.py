"""Land battles beside aacalc2: `python -m tests.benchmarks.armies`.

The rule is land_battle.toml as it is written. Every battle starts with nothing remembered, the attacker's
chance must be the same in both, and each figure is the median of the process's CPU time once it is warm.
"""

import gc
import json
import shutil
import subprocess
import sys
import tempfile
import tracemalloc
from pathlib import Path
from statistics import median
from time import process_time

from explorer import analysis
from explorer.app.dashboard import FEATURES, Dashboard
from explorer.app.session import Action, Session
from explorer.games import close_combat
from explorer.model import dice
from tests.armies.opening import game
from tests.shared import SHARED

PEER = SHARED / "armies" / "peer"
LARGEST = '["300 v 300", [126, 60, 66, 30, 18], [186, 36, 39, 30, 9], 1],'
TURNS = {"10 v 9": 101, "45 v 43": 41, "100 v 100": 11, "300 v 300": 3}
MOST_TIMES = {"45 v 43": 5, "100 v 100": 2}  # Of aacalc2's.
MOST_MEGABYTES = 300
MOST_BATTLES = 1000
BATTLE = game("land_battle.toml").procedure("battle")


def peer_timings():
    """Its own script, with one more battle."""
    script = (PEER / "time.mjs").read_text("utf-8")
    script = script.replace("./aacalc2.mjs", (PEER / "aacalc2.mjs").as_uri()).replace(
        "\n];", f"\n{LARGEST}\n];", 1
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "time.mjs"
        path.write_text(script, "utf-8")
        done = subprocess.run(["node", path], capture_output=True, text=True, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def fight(battle):
    BATTLE.clear_cache()
    dice.hits.clear_cache()
    result = BATTLE(attackers=battle["attackers"], defenders=battle["defenders"], retreat=battle["retreat"])
    return result.distribution("winner")


def milliseconds(battle):
    times = []
    for _ in range(1 + TURNS[battle["name"]]):
        gc.collect()
        start = process_time()
        fight(battle)
        times.append(1000 * (process_time() - start))
    return median(times[1:])


def megabytes(battle):
    tracemalloc.start()
    fight(battle)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def seconds(work):
    BATTLE.clear_cache()
    dice.hits.clear_cache()
    start = process_time()
    work()
    return process_time() - start


def best_force():
    enemy = "10 infantry, 3 tanks"
    return analysis.best_force(BATTLE, "Attacker wins", "attackers", 60, defenders=enemy, progress=float)


def best_force_in_battles():
    """The best force for 60 points, in the time of our own battle of 10 against 9. The two take turns."""
    forces = best_force()
    ratios = []
    for _ in range(3):
        one_battle = median(seconds(lambda: BATTLE().distribution("winner")) for _ in range(101))
        ratios.append(seconds(best_force) / one_battle)
    battles = median(ratios)
    print(f"The best force for 60 points is {forces['force'][0]}. {forces.attrs['Search']}")
    print(f"It takes as long as {battles:,.0f} battles of 10 against 9. The target is {MOST_BATTLES:,}.\n")
    return battles


def fight_on_tab():
    """CPU seconds until close combat's Fight on tab is drawn for 100 a side, pressing on after retreats."""
    board = Dashboard(Session(close_combat.GAME), FEATURES)
    for name in ("attacker_steps", "defender_steps"):
        board.act(Action("set", name, "100"))
    board.act(Action("option", "fight.retreat_ends", "false"))
    start = process_time()
    board.act(Action("tab", value="fight"))
    while "How it ends" not in board.view()["html"]:
        assert process_time() - start < 100, "The fight is never drawn."
    return process_time() - start


def main():
    print(
        f"Close combat's Fight on tab, 100 a side: {fight_on_tab():.1f} s. The target is 1.9 s.\n", flush=True
    )
    slow_search = best_force_in_battles() > MOST_BATTLES
    if not (PEER.is_dir() and shutil.which("node")):
        print(f"Skipped: this needs node, and aacalc2 in {PEER}.")
        return slow_search
    print("| Battle | Retreat | Rule Explorer | aacalc2 | Times its time | Target | Memory |")
    print("|---|---|--:|--:|--:|--:|--:|")
    missed = ["the best force"] if slow_search else []
    ratios = {}
    for battle in peer_timings():
        name, retreat = battle["name"], battle["retreat"]
        winners = fight(battle)
        assert abs(winners["attacker"] - battle["wins"]) < 1e-6, f"{name}, {retreat}: the chances differ"
        ours = milliseconds(battle)
        ratio = ratios[name, retreat] = ours / battle["ms"]
        # To grow no faster than aacalc2 is to keep the ratio that 100 a side has.
        target = ratios["100 v 100", retreat] if name == "300 v 300" else MOST_TIMES.get(name)
        memory = megabytes(battle)
        times = f"{ours:,.1f} ms | {battle['ms']:,.1f} ms | {ratio:.2f}"
        print(
            f"| {name} | {retreat} | {times} | {f'{target:.2g}' if target else ''} | {memory:.0f} MB |",
            flush=True,
        )
        if (target and ratio > target) or memory > MOST_MEGABYTES:
            missed.append(f"{name}, {retreat}")
    print(f"Missed: {'; '.join(missed)}." if missed else "Every ratio meets its target.")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
