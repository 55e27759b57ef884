"""What the Python functions take for a game, and for a slider."""

import subprocess
import sys
from fractions import Fraction
from importlib.metadata import version

import pytest

import explorer
from explorer import ExplorerError, analysis
from explorer.gamefile.shipped import STARTERS
from explorer.games import galicia

# Counted off the CRT, at 12 against 6.
RETREATS = Fraction(21, 36)


@pytest.fixture(params=["key", "module", "game", "procedure", "path", "file name", "explorer"])
def subject(request, tmp_path):
    file = tmp_path / "mine.toml"
    explorer.save_game(galicia, file)
    subjects = {"key": "galicia", "module": galicia, "game": galicia.GAME, "procedure": galicia.combat}
    subjects |= {"path": file, "file name": str(file)}
    return subjects.get(request.param) or explorer.explore(galicia.combat, defense=6)


def test_studies_and_controls_take_what_explore_takes(subject):
    frame = explorer.sweep(subject, "Defender retreats", attack=[12], defense=6, exact=True)
    assert list(frame["Defender retreats"]) == [RETREATS]
    least = analysis.least(subject, "Defender retreats", "70%", attack=(1, 40), defense=6)
    assert list(least["first"]) == [15]
    assert len(explorer.fight(subject, rounds=1).by_round()) == 2
    assert explorer.controls(subject, attack=12)["attack"].value == 12


def test_a_game_is_saved_and_compared_by_its_key_its_file_or_its_explorer(tmp_path):
    view = explorer.explore("river-crossing")
    explorer.save_game(view, tmp_path / "mine.toml")
    named = explorer.name_version(tmp_path / "mine.toml", "First")
    assert explorer.open_version(named, "First").title == "River Crossing"
    game = explorer.open_game("river-crossing")
    assert str(explorer.compare_games("river-crossing", view)) == str(explorer.compare_games(game, game))


def test_a_starter_is_taken_by_its_key():
    assert explorer.sweep("opposed").equals(explorer.sweep(explorer.open_game(STARTERS["opposed"])))


def test_an_explorer_brings_the_situation_on_show():
    view = explorer.explore(galicia, attack=3, defense=12)
    frame = explorer.sweep(view, "Defender retreats", attack=[24], exact=True)
    assert list(frame["Defender retreats"]) == [RETREATS]


@pytest.mark.parametrize(
    ("given", "message"),
    [("galica", "Did you mean 'galicia'"), (lambda: 1, "@explorer.procedure"), (3, "Expected a game")],
)
@pytest.mark.parametrize("function", [explorer.explore, explorer.controls, explorer.sweep, explorer.fight])
def test_anything_else_is_refused_alike(function, given, message):
    with pytest.raises(ExplorerError, match=message):
        function(given)


def rule_of(values):
    return explorer.formulas("x = g", outcomes=["x"], inputs={"g": values})


@pytest.mark.parametrize(
    ("given", "values"),
    [
        ((1, 9), [1, 2, 3, 4, 5, 6, 7, 8, 9]),
        ((-1, 1), [-1, 0, 1]),
        ((0, 6, 2), [0, 2, 4, 6]),
        ((2, 4, 8), [2, 4, 8]),
        ([1, 9], [1, 9]),
    ],
)
def test_a_tuple_is_a_slider_as_in_ipywidgets(given, values):
    assert list(rule_of(given).procedure("combat").inputs["g"].values()) == values
    assert list(explorer.sweep(rule_of(range(-5, 20)), g=given)["g"]) == values


def test_a_tuple_gives_the_values_to_try_and_a_plain_slider_s_ends():
    ways = analysis.what_it_takes(galicia, "Defender retreats", "70%", {"attack": (1, 40)}, defense=6)
    assert ways.iloc[0, 0] == {"attack": 15}
    slider = explorer.controls("galicia", attack=(50, 90, 5))["attack"]
    assert (slider.min, slider.max, slider.step, slider.value) == (50, 90, 5, 50)


@pytest.mark.parametrize("given", [(9, 1), (0.5, 2.0)])
def test_a_tuple_that_makes_no_slider_is_refused(given):
    with pytest.raises(ExplorerError, match="square brackets"):
        rule_of(given)


def test_a_bare_import_reaches_every_public_name():
    code = (
        "import explorer; game = explorer.games.galicia.GAME; explorer.analysis.what_matters\n"
        "print(isinstance(game, explorer.Game), isinstance(game.procedures[0](), explorer.Result))\n"
        "print(explorer.__version__)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["True", "True", version("rule-explorer")]
