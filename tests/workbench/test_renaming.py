"""A rename changes only the name."""

import os
from fractions import Fraction
from pathlib import Path

import pytest

import explorer
from explorer.gamefile import renames
from explorer.gamefile.controls import spelled_out
from explorer.gamefile.edits import fields_of
from explorer.gamefile.files import game_text, parse_game
from explorer.gamefile.flow import Part
from explorer.gamefile.shipped import BUILT_IN, STARTERS, copied
from explorer.gamefile.tables import grid_of
from explorer.gamefile.toml_text import comments_in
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


def with_names_changed(document):
    for key in document.procedures:
        procedure = document.procedures[key]
        for name in dict.fromkeys([*procedure.inputs, *procedure.outcomes]):
            if not name.endswith("_v"):
                document = renames.rename_variable(document, key, name, f"{name}_v")
    for key in [*document.tables, *document.dice, *document.decks]:
        document = renames.rename_component(document, key, f"{key}_t")
    for key in list(document.procedures):
        document = renames.rename_procedure(document, key, f"{key}_p")
    for key in list(document.rulings):
        document = renames.rename_ruling(document, key, f"{key}_r")
    return document


def words_of(document):
    """Each field, option and label, with the part of the game that has it."""
    for key, table in document.tables.items():
        yield from ((Part("cells", key), name) for name in fields_of(table))
        grid = grid_of(table)
        yield from ((Part("rows", key), row[0]) for row in grid[table.headings :])
        # A label that a formula puts together, as Korsun's "Infantry, snow", follows its parts.
        yield from ((Part("columns", key), label) for label in grid[0][1:] if ", " not in label)
    for key, faces in {**document.dice, **document.decks}.items():
        yield from ((Part("piece", key), face) for face in dict.fromkeys(faces))
    for key, procedure in document.procedures.items():
        for name, entry in spelled_out(procedure.inputs).items():
            yield from ((Part("options", key, name), option) for option in entry.options or ())
            for step, inner in spelled_out(entry.steps).items():
                yield from (
                    (Part("options", key, f"{name}.{step}"), option) for option in inner.options or ()
                )


def with_words_changed(document, every):
    words = [(part, word) for part, word in words_of(document) if str(word)[:1].isalpha()]
    words = [
        (part, word) for part, word in words if part.name != "rounding" and word != "Steps"
    ]  # The language's own.
    for part, word in words[::every]:
        if (part, word) not in words_of(document):
            continue  # It has followed another.
        if part.kind in ("cells", "piece"):
            document = renames.rename_field(document, part, word, f"{word}_f")
        else:
            document = renames.rename_word(document, part, word, f"{word} w")
        assert (part, word) not in words_of(document)
    return document


@pytest.mark.parametrize("name", [*BUILT_IN, *STARTERS])
def test_every_name_in_a_game_can_change_and_no_chance_does(name):
    game = explorer.open_game(name)
    document = copied(game.document) if name in BUILT_IN else game.document
    every = int(os.environ.get("EVERY_NTH_WORD", "13")) if name in BUILT_IN else 1
    text = game_text(with_names_changed(with_words_changed(document, every)))
    renamed = parse_game(text)
    assert all(key.endswith("_v") for each in renamed.procedures for key in each.inputs)
    assert figures(renamed) == figures(game)
    assert comments_in(text) == comments_in(document.original.text)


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
    assert user.session.procedure.inputs["przemysl"].default == "nobody"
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


def test_a_new_deck_and_a_new_table_rewrite_nothing_else():
    user = User().do("start", value="odds_table").change("tables", "add-die")
    user.change("tables", "dice.0.faces", "2 hit, flag, 3 miss")
    user.write(user.do("tab", value="rules").sheet()["text"] + "blows = throw(2, new_die).hit\n")
    before = user.session.work.own
    user.change("tables", "add-deck").change("tables", "decks.0.faces", "2 charge, 4 nothing")
    user.change("tables", "add-table.1").change("tables", "table.rows.0.0", "Fair")
    after = user.change("tables", "table.rows.1.0", "Rain").session.work.own
    assert (after.procedures, after.dice, user.session.remarks) == (before.procedures, before.dice, [])
    assert after.tables["ground"] == before.tables["ground"]
    assert (after.decks["new_deck"], user.session.game.tables["new_table"].rows) == (
        {"charge": 2, "nothing": 4},
        ("Fair", "Rain"),
    )


TWO_TABLES = """
format = 2
[procedures.combat]
outcomes = ["rout", "loss"]
inputs = { attack = { from = 1, to = 9, default = 6 } }
rules = '''
column = odds(melee, attack, 2)
rout = column >= "3:1"  # at {melee["1-6", "3:1"]}
column = odds(fire, attack, 2)
loss = roll(fire, column) + (column == "3:1")
'''
[tables.melee]
dice = "d6"
grid = "d6 | 1:1 | 3:1\\n1-6 | 0 | 1"
[tables.fire]
dice = "d6"
grid = "d6 | 1:1 | 3:1\\n1-6 | 0 | 5"
"""


def test_a_heading_is_followed_where_its_own_table_s_column_is_compared():
    user = User().do("open-game", data=TWO_TABLES.encode()).change("tables", "table.headings.0.2", "3-1")
    assert user.session.remarks == ["That also changed the rules (line 2)."]
    assert user.saved().decode() == TWO_TABLES.replace("3:1", "3-1", 2).replace(
        "3:1\\n1-6 | 0 | 1", "3-1\\n1-6 | 0 | 1"
    )
    assert (user.chances("rout"), user.chances("loss")) == ({True: 1}, {6: 1})


def test_an_option_that_is_tested_in_a_loop_is_followed():
    user = User().do("start", value="korsun")
    before = user.figures()
    at = list(user.session.procedure.inputs).index("settlement")
    options = ", ".join(user.session.procedure.inputs["settlement"].options).replace("none", "open")
    rules = user.change("rules", f"inputs.{at}.options", options).sheet()["text"]
    assert "input hexside of Combat" in user.text
    assert 'place != "none"' not in rules
    assert 'advance = "none"' in rules
    assert user.figures() == before


def test_a_modifier_stays_in_the_targets_situation_whatever_it_is_called():
    user = User("musket-volley").do("tab", value="targets").do("aim-in", value="Sniping at the farm")
    user.describe("modifiers.3.name", "Wall").describe("modifiers.1.name", "Far")
    assert "the situation “Sniping at the farm”; the targets" in user.text
    user.describe("modifiers.3.group", "Cover")
    assert user.session.game.targets("combat").situation == {"attack": 21, "range": "far", "cover": "wall"}
    assert not user.do("tab", value="targets").find('//*[@role="alert"]')
    user.describe("modifiers.1.remove")
    assert user.session.procedure.examples["Sniping at the farm"] == {"attack": 21, "cover": "wall"}


def test_a_baseline_follows_a_renamed_outcome_and_no_other():
    user = User().do("start", value="rules").write('result = roll("d6")\nspare = 1\n').do("pin")
    user.change("rules", "outcomes.0.name", "total").write('total = roll("d6") + 1\nspare = 1\n')
    for again in (user, user.reloaded()):
        assert again.session.pinned_result().mean("total") == Fraction(7, 2)
    user.change("rules", "outcomes.add", "spare").change("rules", "outcomes.0.remove")
    assert user.session.pinned_result() is None


@pytest.mark.parametrize(
    "path", sorted((Path(__file__).parents[1] / "armies/games").glob("*.toml")), ids=lambda path: path.stem
)
def test_rosters_calls_and_choices_follow_their_names(path):
    game = explorer.open_game(path)
    renamed = parse_game(game_text(with_names_changed(with_words_changed(game.document, 1))))
    assert figures(renamed) == figures(game)


TARGETED = """format = 2
[procedures.combat]
outcomes = ["loss", "state", "routed"]
inputs.mood = ["shaken", "steady"]
headlines = [{ label = "Mean loss", mean = "loss" }]
rules = '''
loss = roll("d6")
routed = loss > 4
state = "routed" if routed else mood'''
[targets.combat.measures]
'MEASURE' = { x = "1" }
"""


@pytest.mark.parametrize(
    ("measure", "renamed"),
    [
        ("2 * loss - routed", "2 * harm - fled"),
        ("max(loss, 2) > 3 or not routed", "max(harm, 2) > 3 or not fled"),
        ("loss > routed", "harm > fled"),
        ("state = routed and loss >= 2", "state = routed and harm >= 2"),
        ("state >= shaken", "state >= cowed"),
        ('state = "shaken"', 'state = "cowed"'),
        ('routed or state in ["shaken", "routed"]', 'fled or state in ["cowed", "routed"]'),
        ("Mean loss", "Mean loss"),
    ],
)
def test_a_rename_follows_into_a_target_s_formula(measure, renamed):
    document = parse_game(TARGETED.replace("MEASURE", measure)).document
    document = renames.rename_variable(document, "combat", "loss", "harm")
    document = renames.rename_variable(document, "combat", "routed", "fled")
    document = renames.with_options(document, "combat", "mood", ["cowed", "steady"])
    assert list(document.targets["combat"].measures) == [renamed]


def test_a_rename_names_the_unreadable_line_that_it_left():
    user = User()
    user.session.start("open", parse_game(TARGETED))
    rules = 'loss = 0\nif mood == "shaken"\n    loss = 1\nstate = mood +\nrouted = mood == "shaken"'
    user.write(rules).change("rules", "inputs.0.options", "cowed, steady")
    assert user.session.work.own.procedures["combat"].rules.endswith('routed = mood == "cowed"')
    assert user.text.count("it was left as it is") == 1
    assert 'left as it is: if mood == "shaken"' in user.text
