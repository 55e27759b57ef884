from fractions import Fraction

import pytest

import explorer
from explorer.gamefile.files import parse_game
from explorer.gamefile.shipped import game_from, with_rulings
from explorer.games import galicia
from explorer.model.errors import InputError

GAME = '''format = 2
[procedures.fire]
outcomes = ["harm"]
rules = """
harm = roll(crt, band(crt, power))
harm += 0
"""
inputs = { power = { from = 1, to = 3 } }
situations = { Strong = { power = 2 } }
[tables.crt]
dice = "1d2"
grid = """
1d2 | 1 | 2
1   | 0 | 1
2   | 1 | 3
"""
'''


def changed(*pairs):
    text = GAME
    for old, new in pairs:
        text = text.replace(old, new)
    return explorer.compare_games(parse_game(GAME), parse_game(text))


def test_changed_cells_lines_and_settings_and_what_they_do():
    found = changed(("| 3\n", "| 5\n"), ("harm += 0", "\nharm += 1"), ("to = 3", "to = 4"))
    assert found.cells == [("CRT, row 2, column 2", "3", "5")]
    assert found.lines == [("Fire, line 3", "harm += 0", "harm += 1")]
    assert found.settings == [("Fire, input “Power”, highest value", "3", "4")]
    half = Fraction(1, 2)
    assert [(it.place, it.old, it.new) for it in found.effects] == [
        ("1", half, 1 + half),
        ("2", 2, 4),
        ("Strong", 2, 4),
    ]
    assert repr(changed()) == "No difference."


def test_settings_are_named_as_the_page_names_them():
    def game(inputs, headlines):
        settings = {"outcomes": ["harm_done"], "inputs": inputs, "headlines": headlines, "name": "small_arms"}
        return explorer.formulas('harm_done = roll("d6")', **settings)

    mean = {"label": "Harm", "mean": "harm_done"}
    old = game({"hard_cover": False, "ground": ["open_field", "woods"]}, [mean])
    new = game(
        {
            "hard_cover": {"default": True, "rare": True},
            "ground": ["woods", "open_field", "low_hill"],
            "long_range": (0, 3),
        },
        [{"label": "A six", "chance": "harm_done == 6"}, mean],
    )
    assert list(map(str, explorer.compare_games(old, new).settings)) == [
        "Small arms, input “Hard cover”, starts at: No → Yes",
        "Small arms, input “Hard cover”, folded away: No → Yes",
        "Small arms, input “Ground”, starts at: Open field → Woods",
        "Small arms, input “Ground”, option “low hill”: added Low hill",
        "Small arms, input “Long range”: added lowest value: 0; highest value: 3; starts at: 0",
        "Small arms, headline “A six”: added label: A six; chance: harm_done == 6",
    ]


def test_a_column_that_one_game_lacks():
    found = changed(("1 | 2\n1   | 0 | 1\n2   | 1 | 3", "1 | 2 | 3\n1 | 0 | 1 | 2\n2 | 1 | 3 | 4"))
    assert found.cells == [("CRT, column 3", None, "2 | 4")]
    assert [(it.place, it.old, it.new) for it in found.effects if it.differs] == [("3", "no such column", 3)]


def test_a_switched_ruling_is_a_change():
    form = galicia.combat.inputs
    name, value = next(iter(form.rulings(form.defaults).items()))
    other = next(each for each in form[name].values() if each != value)
    found = explorer.compare_games(
        galicia, game_from(with_rulings(galicia.GAME.document, "combat", {name: other}))
    )
    (change,) = found.settings
    assert change.where == f"Combat, input “{form[name].label}”, starts at"
    assert (change.old, change.new) == (form[name].short(value), form[name].short(other))


def test_a_version_needs_a_name_of_its_own():
    game = explorer.name_version(galicia, "One")
    for name, words in ((" One ", "already"), (" ", "needs a name")):
        with pytest.raises(InputError, match=words):
            explorer.name_version(game, name)
    with pytest.raises(InputError, match="Choose from: One"):
        explorer.open_version(game, "Two")
