import pytest

import explorer
from explorer.gamefile.shipped import STARTERS
from explorer.publish.gallery import front_page
from tests.language.agreement import check_game

# The replay lists every way that the dice can fall, so it is given few dice.
FEW_DICE = {
    "buckets": {"archers": 4, "attackers": 2, "defenders": 1},
    "blocks": {"attacker_steps": 3, "defender_steps": 2, "rounds": 2},
    "opposed": {"rerolls": 1},
    "symbols_and_cards": {"attackers": 2, "defenders": 1},
}
ARMIES = ("land_battle", "fleets", "block_battle", "counters")  # tests/armies holds them to worked cases.


@pytest.mark.parametrize("name", [name for name in STARTERS if name not in ARMIES])
def test_a_starter_agrees_with_the_replay_and_opens_by_name(name):
    game = check_game(STARTERS[name].read_text("utf-8"), **FEW_DICE.get(name, {}))
    assert explorer.open_game(name).document == game.document
    assert f'href="{name}"' in front_page()


def test_every_starter_file_is_listed():
    assert set(STARTERS["buckets"].parent.glob("*.toml")) == set(STARTERS.values())


def test_alternatives_are_not_drawn_as_a_chain():
    winner = explorer.open_game("return_fire").procedures[0]().lines[-1]
    assert (winner.title, len(winner.steps), winner.chain) == ("Winner", 3, False)
