import json
from fractions import Fraction
from typing import Annotated, Literal

import pytest

import explorer
from explorer import Chance, ExplorerError, Prohibited, analysis, certain, dice
from explorer.app.dashboard import FEATURES, Dashboard
from explorer.app.session import Session
from explorer.gamefile.game import as_game
from tests.analysis.rules import Losses, risk
from tests.capped import capped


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


def test_a_changed_variable_changes_every_answer():
    needed = 6

    @explorer.procedure
    def duel(attackers: int = 1, defenders: int = 1) -> Chance[Losses]:
        return dice("d6").roll().map(lambda roll: Losses(int(roll < needed), int(roll >= needed)))

    widget = explorer.explore(duel)
    for needed in (6, 5):
        wins = Fraction(7 - needed, 6)
        assert duel().mean("defender_loss") == explorer.fight(duel).chance("attacker") == wins
        assert explorer.sweep(duel, attackers=[1], exact=True)["defender_loss"][0] == wins
        widget.tab = "fight"
        assert f"{float(wins):.1%}" in json.loads(widget._view)["html"]
    widget.close()


def test_an_input_may_have_the_name_of_a_study_s_setting():
    @explorer.procedure
    def duel(
        attackers: int = 2,
        defenders: int = 2,
        exact: bool = False,
        step: int = 0,
        until: int = 0,
        rounds: int = 0,
    ) -> Chance[Losses]:
        return dice("d6").roll(exact + step + until + rounds).map(lambda roll: Losses(0, int(roll >= 6)))

    assert duel(exact=True).mean("defender_loss") == Fraction(1, 3)
    assert explorer.sweep(duel, exact=[False, True], exact_=True)["defender_loss"].tolist() == [
        Fraction(1, 6),
        Fraction(1, 3),
    ]
    assert analysis.what_matters(duel, "defender_loss", step=2, step_=3)["value"].max() == 1
    assert analysis.least(duel, "defender_loss", 0.5, exact=True, step=range(5))["first"][0] == 1
    assert explorer.fight(duel, until=1, rounds=1, rounds_=2).chance("attacker") == Fraction(1, 4)


def test_mistakes_with_rolls_get_one_line_and_cost_no_memory():
    plain, many = capped(
        "d6.then(lambda roll: roll + 1)",
        "explorer.combine(lambda *faces: faces, *[d6] * 30)",
        setup="import explorer; d6 = explorer.dice('d6').roll()",
    )
    assert plain.startswith("InputError")
    assert "certain" in plain
    assert many.startswith("LimitError")


@pytest.mark.parametrize(("notation", "highest"), [("d10", 10), ("d100", 100), ("d0-9", 0)])
def test_a_die_that_shows_0_is_read_as_it_is_printed(notation, highest):
    @explorer.procedure
    def throw() -> Chance[int]:
        return dice(notation).roll()

    assert throw().trace([0]).outcome.result == highest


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
