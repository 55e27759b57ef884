"""A plain table as formulas: its newer settings, what is saved, and taking the formulas over."""

import re
import tomllib
from fractions import Fraction as F

import pytest

import explorer
from explorer import ExplorerError, Prohibited, read_table
from explorer.gamefile.document import Chart, Meaning, Recipe
from explorer.gamefile.files import game_text, parse_file, parse_game
from explorer.gamefile.recipe.translation import plain_document, taken_over
from explorer.gamefile.shipped import game_from
from explorer.model.errors import NoMeaningError
from tests.language.agreement import situations
from tests.language.meanings import with_no_effect_confirmed
from tests.released.records import DATA

# Each result is the modified roll that reaches it.
ROLLS = [(str(roll), str(roll), str(roll)) for roll in range(13)]


def described(rows=ROLLS, headings=(("", "1:1", "2:1"),), dice="1d6", **settings):
    chart = {"title": "T", "dice": dice, "headings": headings, "rows": rows}
    return plain_document(Recipe.checked({"tables": [chart], **settings}))


def combat(description):
    return game_from(description).procedure("combat")


def lowest_roll(procedure, **inputs):
    return min(map(int, procedure(**inputs).distribution("result")))


@pytest.mark.parametrize(
    ("rules", "inputs", "lowest"),
    [
        ({"above": "modifier"}, {"attack": 20, "defense": 4}, 4),
        ({"above": "modifier"}, {"attack": 20, "defense": 4, "shift": -1}, 3),
        ({"above": "modifier"}, {"attack": 11, "defense": 4}, 1),
        ({"above": "modifier"}, {"attack": 20, "defense": 4, "column": "2:1"}, 1),
        ({"above": "modifier", "above_drm": 2}, {"attack": 16, "defense": 4}, 5),
        ({"above": "modifier", "most_drm": 2}, {"attack": 20, "defense": 4, "drm": 1}, 3),
        ({"below": "modifier"}, {"attack": 1, "defense": 3, "drm": 5}, 4),
        ({"most_drm": 0}, {"drm": 3}, 1),
        ({"most_drm": 3, "least_drm": 0}, {"drm": -3}, 1),
        ({"most_drm": 3, "least_drm": 0}, {"drm": 2}, 3),
    ],
)
def test_odds_past_the_table_and_a_cap_on_the_modifier(rules, inputs, lowest):
    saved = game_text(described(rules=rules))
    assert tomllib.loads(saved)["format"] == 2
    assert lowest_roll(parse_game(saved).procedure("combat"), **inputs) == lowest


def test_a_d66_modifier_moves_by_rows_or_by_throws():
    rows = [("11-26", "AR", "AR"), ("31-66", "DR", "DR")]
    by_rows, by_throws = (described(rows, dice=dice) for dice in ("d66", "d66 by throws"))
    assert combat(by_rows)(drm=1).distribution("result") == {"DR": 1}
    assert combat(by_throws)(drm=1).distribution("result") == {"AR": F(11, 36), "DR": F(25, 36)}


@pytest.mark.parametrize("path", sorted((DATA / "files").glob("[dfnop]*-0[17].toml")), ids=lambda it: it.stem)
def test_formulas_that_are_taken_over_are_the_same_game(path):
    plain = with_no_effect_confirmed(explorer.open_game(path))
    taken = parse_game(game_text(taken_over(plain.document)))
    assert taken.document == taken_over(plain.document)
    before, after = plain.procedure("combat"), taken.procedure("combat")
    for inputs in situations(before, 4):
        try:
            chances = before(**inputs).distribution()
        except Prohibited as why:
            with pytest.raises(Prohibited, match=re.escape(str(why))):
                after(**inputs)
        else:
            assert after(**inputs).distribution() == chances


def test_a_label_follows_its_cell_once_the_formulas_are_taken_over():
    taken = game_from(taken_over(explorer.open_game("river-crossing").document))
    edited = taken.edited({"modifiers": {(1, 0): "2 right"}}).procedure("combat")
    assert edited.inputs["terrain"].options["woods"] == "Woods (2 right)"
    assert edited(terrain="woods").distribution() == edited(column="4:1").distribution()


@pytest.mark.parametrize("name", ['a"b\\', "{crt[1]} [suggested] # x", "it's\n× “so”", "modifier", "crt"])
def test_a_users_words_stay_words(name):
    modifiers = [{"name": name, "attack": 2, "drm": 2}]
    procedure = combat(described(modifiers=modifiers))
    (key,) = procedure.inputs.keys() - combat(described()).inputs.keys()
    assert lowest_roll(procedure, **{key: True}) == 3
    assert "attack becomes 16" in repr(procedure(**{key: True}))


def test_an_edit_moves_no_default_when_saved():
    edits = {"crt": {(4, 2): "6"}, "modifiers": {(0, 1): "+1"}}
    game = explorer.open_game("musket-volley")
    again = parse_game(game_text(game.edited(edits))).procedure("combat")
    assert again.inputs.defaults == game.procedure("combat").inputs.defaults
    assert list(again.inputs["range"].options) == ["close", "long"]
    only_the_cell = parse_game(game_text(game.edited({"crt": edits["crt"]}))).procedure("combat")
    # In 36 throws: 15 take 1 step, 5 take the defender's 4, and 1 takes 2.
    assert only_the_cell().mean("defender_loss") == F(37, 36)


def test_a_list_keeps_its_none_when_its_first_choice_loses_its_effect():
    game = game_from(described(modifiers=[{"name": "Rain", "group": "Sky", "drm": -1}]))
    again = parse_game(game_text(game.edited({"modifiers": {(0, 1): "-"}})))
    assert list(again.procedure("combat").inputs["sky"].options) == ["none", "rain"]


def test_unsound_work_is_saved_and_read_back():
    draft = described([("1-2", "AE"), ("5-6", "DE", "Boom", "DR")], tailored=True)
    assert parse_file(game_text(draft)) == draft
    with pytest.raises(ExplorerError, match="1 cells for 2 columns"):
        game_from(draft)


def test_a_tailored_game_has_only_what_it_uses():
    description = plain_document(read_table("1d6,1-4,5+\n1-3,-,1\n4-6,1,7").recipe())
    procedure = combat(description)
    assert list(procedure.inputs) == ["column", "attack", "defender_steps", "shift", "drm"]
    assert list(procedure.outcomes) == ["result", "defender_loss"]
    assert procedure(attack=5).distribution("defender_loss") == {1: F(1, 2), 7: F(1, 2)}
    assert "attacker" not in game_from(description).document.procedures["combat"].rules
    fight = explorer.fight(procedure, attack=5, defender_steps=2)
    assert fight.mean_rounds == F(3, 2)


def test_a_further_table_takes_the_confirmed_meanings_and_is_an_outcome():
    first = described([("1-3", "Hurt", "Hurt"), ("4-6", "MC", "MC")]).recipe.tables[0]
    first = first.but(results={"Hurt": Meaning(defender_loss=1), "MC": Meaning(then="Morale check")})
    morale = Chart(
        title="Morale check", dice="1d6", headings=[("", "Any")], rows=[("1-4", "-"), ("5-6", "hurt")]
    )
    procedure = combat(plain_document(Recipe(tables=(first, morale), tailored=True)))
    assert procedure().distribution("morale_check") == {"-": F(1, 3), "Not rolled": F(1, 2), "Hurt": F(1, 6)}
    assert procedure().mean("defender_loss") == F(2, 3)
    assert "Morale check" in [plot.title for plot in procedure.plots]


UNKNOWN = "1d6,1:1,2:1\n1-3,AE,Boom\n4-6,DE,DE"


@pytest.mark.parametrize("is_taken_over", [False, True])
def test_figures_that_rest_on_a_code_with_no_meaning_are_withheld(is_taken_over):
    game = parse_game(game_text(read_table(UNKNOWN).game()))
    procedure = parse_game(game_text(taken_over(game.document) if is_taken_over else game)).procedure(
        "combat"
    )
    result = procedure(column="2:1")
    assert result.distribution("result") == {"Boom": F(1, 2), "DE": F(1, 2)}
    assert "“Boom” has no meaning yet" in repr(result)
    assert "wins" not in repr(result)
    for ask in (
        lambda: result.distribution("winner"),
        lambda: result.mean("defender_loss"),
        result.frame,
        lambda: explorer.sweep(procedure, attack=[4, 8]),
        lambda: explorer.fight(procedure, column="2:1").mean_rounds,
    ):
        with pytest.raises(NoMeaningError, match="Boom"):
            ask()
    assert procedure(column="1:1").mean("defender_loss") == 2
    assert procedure(column="2:1", drm=3).mean("defender_loss") == 4


def test_format_1_withholds_them_too():
    text = game_text(read_table(UNKNOWN).game()).replace("format = 2", "format = 1")
    result = parse_game(re.sub(r"(?m)^Boom = .*$", "", text)).procedure("combat")(column="2:1")
    with pytest.raises(NoMeaningError, match="Boom"):
        result.mean("defender_loss")


def test_a_game_straight_from_python_withholds_them_too():
    game = read_table(UNKNOWN).game().edited({"crt": {(0, 0): "AR"}})
    with pytest.raises(NoMeaningError, match="Boom"):
        game.procedure("combat")(column="2:1").mean("defender_loss")
    assert explorer.explore(game, column="2:1").result.withheld


def test_the_most_modifiers_that_format_1_allows_open_with_the_longest_names():
    text = game_text(read_table("1d6,1:1,2:1\n1-3,AE,DE\n4-6,DE,DE").game())
    effects = 'shift = 1\ndrm = 1\nattack = "2"\ndefense = "3"'
    text += "".join(f'\n[[modifiers]]\nname = "{at} {"long " * 38}"\n{effects}\n' for at in range(60))
    procedure = parse_game(text).procedure("combat")
    first = next(name for name in procedure.inputs if "long" in name)
    # 8 against 12 is shifted to 1:1, and the modifier leaves two rolls of AE.
    assert procedure(attack=4, defense=4, **{first: True}).distribution("result")["AE"] == F(1, 3)


def test_columns_under_several_rows_of_headings_go_by_them():
    headings = [("Clear", "1:1", "2:1", "–"), ("Woods", "2:1", "3:1", "4:1")]
    procedure = combat(described([("1-6", "AE", "EX", "DE")], headings))
    assert procedure.tables["crt"].columns == ("Clear 1:1", "Clear 2:1", "Woods 4:1")
    assert list(procedure.tables) == ["crt"]
    for inputs in ({"column": "Clear 2:1"}, {"column": "B"}, {"heading": "Woods", "attack": 12}):
        assert procedure(**inputs).distribution("result") == {"EX": 1}
