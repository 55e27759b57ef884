"""Plots keep to an allowance of work, and come after the figures. The allowances are made small here."""

import json
from dataclasses import replace
from fractions import Fraction

import pytest

import explorer
from explorer.app.session import Action
from explorer.app.static_page import usual_controls
from explorer.gamefile.files import parse_game
from explorer.gamefile.game import as_game
from explorer.model import effort
from explorer.model.effort import Allowance, spend
from explorer.model.errors import LimitError
from explorer.render import curves
from tests.app.test_dashboard import dashboard, texts


@pytest.fixture(autouse=True)
def no_clock(monkeypatch):
    monkeypatch.setattr(effort, "process_time", lambda: 0)


def costing(steps):
    """A rule whose every roll counts for so many steps. Its mean is `a` and a half."""
    (slow,) = parse_game("""format = 2
        [procedures.slow]
        outcomes = ["x"]
        rules = "x = a + roll('d2', drm=b) - 1"
        inputs.a = { from = 1, to = 100, default = 5 }
        inputs.b = { from = 0, to = 1, default = 0 }""").procedures

    def roll(assessment, tables):
        spend(steps)
        return slow.roll(assessment, tables)

    return replace(slow, roll=roll)


def curve_of(procedure):
    return list(procedure().figures().values())[1]


def test_an_inner_allowance_counts_against_the_outer():
    with Allowance(10) as outer:
        with Allowance(4) as inner:
            spend(5)
        assert inner.used_up
        with Allowance(100) as inner:
            spend(6)
    assert outer.used_up and not inner.used_up


def test_a_slow_curve_is_drawn_at_fewer_points_and_says_so():
    figure = curve_of(costing(curves.MOST_WORK * 2 // 17))
    (trace,) = figure.data
    drawn = {x: y for x, y in zip(trace.x, trace.y, strict=True) if y is not None}
    assert drawn == {a: a + Fraction(1, 2) for a in (1, 17, 33, 49, 65, 81, 97, 100)}
    assert trace.mode == "markers"
    assert "8 of 100 values" in figure.layout.annotations[0].text


def test_a_curve_with_no_point_in_reach_says_so_in_its_place():
    figure = curve_of(costing(curves.MOST_WORK + 1))
    assert not figure.data and "Not drawn" in figure.layout.annotations[0].text


def test_work_that_is_not_counted_is_timed(monkeypatch):
    seconds = iter(range(1000))
    monkeypatch.setattr(effort, "process_time", lambda: next(seconds))
    assert "5 of 100 values" in curve_of(costing(0)).layout.annotations[0].text


def test_a_slow_plot_comes_after_the_figures():
    board = dashboard(game=as_game(costing(1_000_000)))
    assert "slow-1" not in board.view()["figures"]
    assert "5.50" in texts(board, "rx-headline")[0]
    board.act(Action("continue"))
    assert json.loads(board.view()["figures"]["slow-1"])["data"]
    board.act(Action("set", "a", "9"))
    assert "slow-1" in board.view()["figures"]


def test_a_plot_of_too_many_values_says_so_in_its_place():
    game = parse_game('''format = 2
        [procedures.p]
        outcomes = ["attacker_loss", "defender_loss"]
        rules = """
attacker_loss = roll("d100") * 10 + roll("d10")
defender_loss = attacker_loss"""''')
    bars, joint = game.procedures[0]().figures().values()
    assert len(bars.data[0].x) == 1000
    assert not joint.data and "too large" in joint.layout.annotations[0].text


def test_a_published_page_keeps_to_the_controls_that_it_can_afford(tmp_path):
    slow = costing(3_000_000)
    assert usual_controls(costing(1000)) == ("a", "b")
    assert usual_controls(slow) == ("b",)
    with pytest.raises(LimitError, match="100 situations of a slow rule"):
        explorer.publish_page(slow, tmp_path / "page.html", vary=["a"])
