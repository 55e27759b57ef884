"""A file that says nothing more gets all that a built-in game has."""

import tomllib
from fractions import Fraction
from functools import cache
from pathlib import Path

import pytest
from lxml import html

import explorer
from explorer.app.dashboard import FEATURES, Dashboard
from explorer.app.session import Action, Session
from explorer.gamefile.shipped import STARTERS
from tests.language.agreement import check_game
from tests.language.replay import replay
from tests.language.sandbox import procedure_with

OTHERS = {path.stem: path for path in sorted((Path(__file__).parent / "other_games").glob("*.toml"))}


# The replay walks every fall of the dice, and a convoy has far too many. It is checked on paper below.
@pytest.mark.parametrize("name", [name for name in OTHERS if name != "convoy"])
def test_a_game_agrees_with_the_replay(name):
    check_game(OTHERS[name].read_text("utf-8"), count=8)


def drawn(board):
    view = board.view()
    while "<progress" in view["html"]:
        view = board.view()
    return html.fromstring(view["html"])


# Studies of whole armies are slow, and have tests of their own.
QUICK_STARTERS = [name for name in STARTERS if name not in ("land_battle", "fleets", "block_battle")]


@pytest.mark.parametrize("name", [*OTHERS, *QUICK_STARTERS])
def test_every_tab_draws_with_no_error_and_no_identifier(name, tmp_path):
    game = explorer.open_game((OTHERS | STARTERS)[name])
    board = Dashboard(Session(game), FEATURES)
    for procedure in game.procedures:
        board.act(Action("tab", value=procedure.key))
        board.act(Action("pin"))
        board.act(Action("roll"))
        page = drawn(board)
        assert page.find_class("rx-headline") and board.view()["figures"]
        assert "_" not in page.text_content()
        for tab in board.tabs():
            board.act(Action("tab", value=procedure.key))
            board.act(Action("tab", value=tab))
            assert [each.text_content() for each in drawn(board).find_class("rx-alert")] == [], (
                procedure.key,
                tab,
            )


def test_a_fight_needs_nothing_more_said():
    """Losses here can pass what a side has, and the attackers can fall below their slider's start."""
    file = tomllib.loads(OTHERS["siege"].read_text("utf-8"))

    @cache
    def storms(attackers, defenders):
        if attackers <= 0 or defenders <= 0:
            return Fraction(attackers > 0)
        losses, _ = replay(file, "fight", {"attackers": attackers, "defenders": defenders, "walls": 1})
        again = losses.pop((0, 0))
        return sum(share * storms(attackers - a, defenders - d) for (a, d), share in losses.items()) / (
            1 - again
        )

    procedure = explorer.open_game(OTHERS["siege"]).procedure("fight")
    assert explorer.fight(procedure, attackers=4, defenders=3).chance("attacker") == storms(4, 3)


THIRDS = [Fraction(1, 3)] * 3


@pytest.mark.parametrize(
    ("rule", "values", "shares"),
    [
        ("x = 0\nfor _ in range(range):\n    x += roll('d1')", [2], [1]),
        ("x = town[town]", [-2], [1]),
        ("x = roll('d3', drm=town == 'Stone')", [2, 3, 4], THIRDS),
        ("x = roll(marks) == '-'", [False, True], [Fraction(2, 3), Fraction(1, 3)]),
        ("x = roll(marks) in ('1/2', 'x2')", [False, True], [Fraction(1, 3), Fraction(2, 3)]),
        ("cell = roll(pairs)\nx = 10 * cell.ours + cell.theirs", [1, 12, 20], THIRDS),
        (
            "x = throw(1, colour).Direct_Hit + throw(1, 'red').graze",
            [0, 1, 2],
            [Fraction(1, 4), Fraction(1, 2), Fraction(1, 4)],
        ),
        ("x = draw(2, cup).panic", [0], [1]),
        ("x = meaning(pairs, '7/3').ours", [7], [1]),
        ("x = 0\nfor n in [1, 2]:\n    x += [5, 7][9 * n] + place([2, 1], n)", [15], [1]),
        ("x = " + " + ".join(["(roll('d6') > 0)"] * 30), [30], [1]),
        ("x = 7 − 2 × range  # typed in a word processor\nif town == “Stone”:\n    x += 1", [4], [1]),
    ],
)
def test_what_plain_python_would_not_replay(rule, values, shares):
    inputs = 'range = [2]\ntown = ["Stone"]\ncolour = ["red"]'
    components = """
        [dice]
        red = ["Direct hit", "graze"]
        [decks]
        cup = { rally = 3, panic = 0 }
        [tables]
        town.grid = "Built of | Modifier\\n Stone | -2"
        marks = { dice = "d3", grid = "Die | Mark\\n 1 | -\\n 2 | 1/2\\n 3 | x2" }
        [tables.pairs]
        dice = "d3"
        codes = { ours = "#/", theirs = "/#" }
        grid = "Die | Losses\\n 1 | -/1\\n 2 | 1/2\\n 3 | 2/-"
    """
    procedure = procedure_with(rule, inputs=inputs, components=components)
    assert procedure().distribution("x") == dict(zip(values, shares, strict=True))


def test_a_choice_of_decimals_is_exact_however_it_is_given():
    procedure = procedure_with("x = 3 * rate", inputs="rate = { options = [0.5, 0.1, 2], default = 0.1 }")
    rate = procedure.inputs["rate"]
    given = [rate.default, 0.1, Fraction(1, 10), rate.parse("0.1"), rate.parse("1/10")]
    assert [procedure(rate=each).mean("x") for each in given] == [Fraction(3, 10)] * 5


def test_the_working_names_each_line_its_dice_and_its_cells():
    rule = """
        needs = 4 - support[guns]
        struck = hits(reach + 1, "d6", at_least=needs)
        if struck == 2:  # both hit [halving]
            x = throw(struck, battle).hit > 0
        else:  # {struck} at most
            x = False
    """
    lines = procedure_with(rule)(guns=2).lines
    assert list(map(str, lines)) == [
        "Needs: 3 (Guns 1-3: +1)",
        "Struck: 2 × d6 → 0 to 2",
        "X: both hit (44.4% of rolls) [ruling]; 2 × battle → yes on 33.3%"
        "; 0 to 1 at most (55.6% of rolls) → no",
    ]


def test_names_set_on_one_line_each_show_their_own_dice_and_cells():
    lines = procedure_with('x, y, z = roll("d4"), roll("d6"), cover[terrain]')(terrain="town").lines
    assert list(map(str, lines)) == ["X: d4 → 1 to 4", "Y: d6 → 1 to 6", "Z: -2 (Town)"]


def test_a_convoy_attack_gives_the_chance_worked_out_on_paper():
    live = Fraction(5, 10) * Fraction(5, 6)
    none, one = (1 - live) ** 3, 3 * live * (1 - live) ** 2
    tons = explorer.open_game(OTHERS["convoy"]).procedure("patrol")().distribution("tons_sunk")
    assert 1 - tons[0] == Fraction(7, 10) * (1 - none - one / 3)


def test_what_is_derived_is_worded_in_the_designer_s_terms():
    game = explorer.open_game(OTHERS["convoy"])
    result, weather = game.procedure("patrol")(), game.procedure("patrol").inputs["weather"]
    assert list(map(str, result.lines[:2])) == ["Tons sunk: at first 0", "Fate: at first no contact"]
    assert list(map(weather.show, ["calm", "fog"])) == ["Calm (no effect)", "Fog (search -3, detection -2)"]
    edited = game.edited({"weather": {game.tables["weather"].find("Calm", "Detection"): "+1"}})
    assert edited.procedure("patrol").inputs["weather"].show("calm") == "Calm (detection +1)"
    figures = result.figures()
    assert list(figures) == ["Thousands of tons sunk", "Chances by torpedoes", "The boat"]
    assert [each.name for each in figures["Chances by torpedoes"].data] == ["Sinks a ship", "Boat is lost"]
