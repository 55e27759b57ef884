from fractions import Fraction
from typing import Annotated, Literal

import pytest

import explorer
from explorer import Chance, ExplorerError, Prohibited, certain, dice
from explorer.core.game import as_game
from explorer.ui.dashboard import Dashboard
from explorer.ui.features import FEATURES
from explorer.ui.session import Session
from tests.analysis.rules import Losses, risk


@explorer.procedure
def shot(
    drm: Annotated[int, range(-3, 4)] = 0,
    cover: Literal["open", "stone_wall", "bunker"] = "open",
    aimed: bool = False,
) -> Chance[Literal["miss", "hit"]]:
    if cover == "bunker":
        raise Prohibited("Rifles cannot harm a bunker.")
    needed = 6 if cover == "stone_wall" else 4
    return dice("1d6").roll(drm + aimed).map(lambda roll: "hit" if roll >= needed else "miss")


def test_parameters_become_checked_inputs():
    assert shot(drm=-1, aimed=True, cover="stone_wall").distribution() == {
        "miss": Fraction(5, 6),
        "hit": Fraction(1, 6),
    }
    assert shot.inputs["drm"].values() == range(-3, 4)
    with pytest.raises(ExplorerError, match="Did you mean 'stone_wall'"):
        shot(cover="stonewall")
    with pytest.raises(ExplorerError, match="from 1"):
        risk(attackers=0)


def test_a_rule_may_prohibit_a_situation():
    frame = explorer.sweep(shot, "result = hit", cover=["open", "bunker"])
    assert frame["result = hit"][0] == 0.5
    assert frame["prohibited"][1] == "Rifles cannot harm a bunker."


@pytest.mark.parametrize("procedure", [risk, shot])
def test_every_tab_draws(procedure):
    dashboard = Dashboard(Session(as_game(procedure)), FEATURES)
    assert {"sweep", "matters", "takes", "check"} <= dashboard.tabs().keys()
    assert ("fight" in dashboard.tabs()) == (procedure is risk)
    for tab in dashboard.tabs():
        dashboard.show(tab)
        while (view := dashboard.view())["wants"]:
            pass
        assert "rx-alert" not in view["html"], tab


def test_a_function_named_like_a_tab_keeps_its_own():
    @explorer.procedure
    def check(drm: int = 0) -> Chance[int]:
        return dice("2d6").roll(drm)

    titles = [tab.title for tab in Dashboard(Session(as_game(check)), FEATURES).tabs().values()]
    assert {"Check", "Table check"} <= set(titles)


def test_it_is_live_in_the_explorer():
    widget = explorer.explore(risk, attackers=1, defenders=1)
    widget.update(attackers=2)
    assert widget.result.mean("defender_loss") == Fraction(125, 216)
    widget.close()


def untyped(attackers=3) -> Chance[int]: ...
def no_default(attackers: int) -> Chance[int]: ...
def no_result(attackers: int = 3): ...
def out_of_range(drm: Annotated[int, range(1, 4)] = 0) -> Chance[int]: ...


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (untyped, "Give attackers a type and a default"),
        (no_default, "Give attackers a type and a default"),
        (no_result, "Say what no_result returns"),
        (out_of_range, "drm takes a whole number from 1"),
    ],
)
def test_a_function_that_cannot_be_read(rule, message):
    with pytest.raises(ExplorerError, match=message):
        explorer.procedure(rule)


def test_a_function_that_breaks_its_word():
    @explorer.procedure
    def bare() -> Chance[int]:
        return 3

    @explorer.procedure
    def wrong(men: int = 1) -> Chance[Losses]:
        return certain(3)

    with pytest.raises(ExplorerError, match="certain"):
        bare()
    with pytest.raises(ExplorerError, match="results are Losses"):
        wrong()
    with pytest.raises(ExplorerError, match="forces="):
        explorer.fight(wrong)
    with pytest.raises(ExplorerError, match="Did you mean 'attackers'"):
        explorer.procedure(forces=("atackers", "defenders"))(skirmish)


def skirmish(attackers: int = 1, defenders: int = 1) -> Chance[Losses]: ...
