"""Time and size of a page with no server, at about 10,000 situations of each game.

python -m tests.benchmarks.pages
"""

import time

from explorer.analysis.study import finish
from explorer.app.session import Session
from explorer.app.static_page import LiveControls, standalone_page
from explorer.gamefile.shipped import built_in

LIVE = {
    "galicia": "attack defense flank przemysl",
    "custoza": "attacker_cohesion attacker_status defender_cohesion defender_status "
    "attacker_type defender_type",
    "close_combat": "attacker_steps attacker_morale defender_steps works hill",
    "korsun": "infantry_attack defense prepared settlement",
}


def main():
    print("| Game | Situations | CPU time | For 10,000 | Size |\n|---|--:|--:|--:|--:|")
    for key, names in LIVE.items():
        game, start = built_in(key), time.process_time()
        session, live = Session(game), names.split()
        page = finish(standalone_page(session, live))
        seconds, megabytes = time.process_time() - start, len(page.encode()) / 1e6
        count = LiveControls(session.procedure, session.situation, live).count
        print(
            f"| {key} | {count:,} | {seconds:.0f} s | {seconds * 10_000 / count:.0f} s | {megabytes:.1f} MB |"
        )


if __name__ == "__main__":
    main()
