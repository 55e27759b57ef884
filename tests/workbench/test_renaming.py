"""A rename changes only the name."""

import os
from fractions import Fraction

import pytest

import explorer
from explorer.app.workbench import renaming
from explorer.app.workbench import renaming as mentions
from explorer.app.workbench.forms import definition_from, spelled_out
from explorer.gamefile.shipped import BUILT_IN, STARTERS, game_from
from tests.workbench.user import User


def figures(game):
    """Each situation's chances and headline figures, which no name enters."""
    found = []
    for procedure in game.procedures:
        # Those that a file does not declare are chosen by the outcomes' names.
        headlines = procedure.headlines if game.document.procedures[procedure.key].headlines else ()
        for values in [{}, *procedure.examples.values()]:
            try:
                chance = procedure.resolve(procedure.inputs.fill(values)).chance
                found.append((sorted(chance.fractions().values()), [it.of(chance) for it in headlines]))
            except explorer.Prohibited:
                found.append(None)
    return found


def rename_everything(data):
    for procedure in data["procedures"].values():
        for name in dict.fromkeys([*procedure["inputs"], *procedure["outcomes"]]):
            if not name.endswith("_v"):
                renaming.rename_variable(data, procedure, name, f"{name}_v")
    for key in [*data["tables"], *data["dice"], *data["decks"]]:
        renaming.rename_component(data, key, f"{key}_t")
    for name in mentions.field_names(data):
        if name.isidentifier():
            renaming.rename_field(data, name, f"{name}_f")
    # A rename cannot follow a label that a formula puts together from parts, as Korsun's "Infantry, snow".
    words = mentions.words_in(data)
    parts = {part for word in words if ", " in word for part in (word.lower(), *word.lower().split(", "))}
    for word in [each for each in words if each.lower() not in parts][
        :: int(os.environ.get("EVERY_NTH_WORD", "9"))
    ]:
        renaming.reword(data, word, f"{word} w")
    for key in list(data["procedures"]):
        renaming.rename_procedure(data, key, f"{key}_p")
    for key in list(data["rulings"]):
        renaming.rename_ruling(data, key, f"{key}_r")


@pytest.mark.parametrize("name", [*BUILT_IN, *STARTERS])
def test_every_name_in_a_game_can_change_and_no_chance_does(name):
    game = explorer.open_game(name)
    data = spelled_out(game.document)
    rename_everything(data)
    renamed = game_from(definition_from(data, game.document))
    assert all(key.endswith("_v") for each in renamed.procedures for key in each.inputs)
    assert figures(renamed) == figures(game)


def test_a_name_changes_in_formulas_and_nowhere_else():
    user = (
        User()
        .do("start", value="rules")
        .change("rules", "add-slider")
        .change("rules", "inputs.0.name", "drm")
    )
    user.write('result = roll("d6", drm=drm)  # the drm is {drm}\nwords = "drm"\n').do("set", "drm", 3)
    user.do("name-situation", value="Mine").change("rules", "inputs.0.name", "Net bonus")
    assert (
        user.sheet()["text"]
        == 'result = roll("d6", drm=net_bonus)  # the drm is {net_bonus}\nwords = "drm"\n'
    )
    assert user.session.procedure.examples == {"Mine": {"net_bonus": 3}}
    assert min(user.chances("result")) == min(user.do("undo").chances("result")) == 4
    assert "in use" in user.change("rules", "inputs.0.name", "words").session.notices[0]


def test_an_option_and_the_row_that_it_finds_are_renamed_together():
    user = User().do("start", value="odds_table").do("set", "terrain", "woods")
    before = user.figures()
    at = list(user.session.procedure.inputs).index("terrain")
    user.change("rules", f"inputs.{at}.options", "clear, deep forest, town")
    assert user.session.game.tables["ground"].rows == ("Clear", "Deep forest", "Town")
    user.do("open-table", "ground").change("tables", "table.rows.1.0", "Jungle")
    assert (user.session.situation.terrain, user.figures()) == ("jungle", before)


def test_another_list_keeps_its_option_of_the_same_name():
    user = User().do("start", value="galicia")
    at = list(user.session.procedure.inputs).index("przemysl")
    rules = user.change("rules", f"inputs.{at}.options", "nobody, austro_hungarian, russian").sheet()["text"]
    assert 'przemysl != "nobody"' in rules
    assert 'hexside != "none"' in rules
    assert not user.session.work.unsound


def test_a_renamed_modifier_stays_in_situations():
    user = User().paste().describe("add-modifier").describe("modifiers.0.shift", "1 left")
    user.do("set", "modifier", "true").do("name-situation", value="Mine").describe(
        "modifiers.0.name", "River"
    )
    assert (user.session.notices, user.wins()) == ([], 12)
    assert user.session.procedure.examples == {"Mine": {"river": True}}


def test_a_renamed_column_stays_in_calls():
    user = User().paste().paste("Rally\nDie,Foot,Horse\n1-3,AR,-\n4-6,-,-", "further")
    user.describe("tables.0.results.2.then", "Rally").describe("tables.0.results.2.then_column", "Foot")
    assert user.describe("tables.1.headings.0.1", "Guards").wins() == 18
    assert user.chances("rally")["AR"] == Fraction(1, 6)
