from fractions import Fraction as F
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from explorer import ExplorerError, Prohibited, open_game, read_table, save_game
from explorer.gamefile.edits import with_situations
from explorer.gamefile.files import game_text, parse_game
from explorer.gamefile.game import build
from explorer.gamefile.recipe.translation import plain_document
from explorer.gamefile.shipped import BUILT_IN, examples
from explorer.games import galicia

HERE = Path(__file__).parent
WHOLE = (HERE / "format-1.toml").read_text(encoding="utf-8")
VARIANT = (HERE / "format-1-variant.toml").read_text(encoding="utf-8")


def saved_again(game):
    return parse_game(game_text(game))


@pytest.mark.parametrize("again", [lambda game: game, saved_again])
def test_format_1_opens(again):
    combat = again(open_game(HERE / "format-1.toml")).procedure("combat")
    # 12 against 3 is 4:1 in the rough, then one left. With +1, 2d6 gives AR 6, EX 15 and P 15 times in 36.
    result = combat(**combat.examples["A wet morning"])
    assert result.distribution("result") == {"AR": F(6, 36), "EX": F(15, 36), "P": F(15, 36)}
    assert result.distribution("defender_loss") == {0: F(6, 36), 1: F(10, 36), 2: F(20, 36)}
    assert result.distribution("attacker_loss") == {0: F(21, 36), 2: F(15, 36)}
    assert combat(attack=10, defense=4).distribution("result") == {"DE": 1}
    with pytest.raises(Prohibited):
        combat(attack=1, defense=3)


@pytest.mark.parametrize("again", [lambda game: game, saved_again])
def test_a_format_1_variant_opens(again):
    game = again(open_game(HERE / "format-1-variant.toml"))
    combat = game.procedure("combat")
    assert (game.title, next(iter(combat.examples))) == ("House rules", "Level pegging")
    assert combat(**combat.examples["Level pegging"]).distribution("defender_retreat")[9] == F(1, 6)
    with pytest.raises(Prohibited):
        combat(attack=1, defense=9)
    assert 9 not in galicia.combat(attack=1, defense=9).distribution("defender_retreat")


@pytest.mark.parametrize("key", BUILT_IN)
def test_any_cell_and_example_of_a_built_in_game_can_be_kept(key):
    game = open_game(key)
    for table in game.tables.values():
        assert len(set(table.rows)) + len(set(table.columns)) == len(table.rows) + len(table.columns), (
            table.key
        )
    for each in game.procedures:
        mine = {f"My {name}": each.inputs.written(values) for name, values in each.examples.items()}
        game = game.revised(with_situations(game.document, each.key, mine))
    for each in saved_again(game).procedures:
        for name, values in open_game(key).procedure(each.key).examples.items():
            assert each.inputs.fill(each.examples[f"My {name}"]) == each.inputs.fill(values)


@pytest.mark.parametrize("name", examples())
def test_an_example_saves_and_opens_with_its_edits(name, tmp_path):
    game = open_game(name).edited({"crt": {(0, 0): "d7"}, "modifiers": {(1, 0): "3 right"}})
    save_game(game, tmp_path / "mine.toml")
    again = open_game(tmp_path / "mine.toml")
    assert (again.tables["crt"].cells[0][0], again.tables["modifiers"].cells[1][0]) == ("d7", "3 right")
    assert again.procedures[0].examples == game.procedures[0].examples != {}
    assert [path.name for path in tmp_path.iterdir()] == ["mine.toml"]


@given(st.text(min_size=1, max_size=30).filter(lambda text: text == text.strip()))
def test_any_text_survives_saving(text):
    recipe = read_table("Die,1:1\n1-3,a\n4-6,b\n").recipe("1d6")
    chart = recipe.tables[0].but(title=text, rows=[("1-6", text)])
    document = plain_document(recipe.but(tables=[chart], modifiers=[{"name": text, "drm": 1}]), text)
    game = build(with_situations(document, "combat", {text: {}}))
    assert saved_again(game).document == game.document
    assert list(game.procedure("combat").examples) == [text]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_by_notepad(encoding):
    assert parse_game(WHOLE.replace("\n", "\r\n").encode(encoding)).tables["crt"].rows[0] == "≤5"


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "mine.toml").write_text("old")
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(ExplorerError, match="No space"):
        save_game(galicia, tmp_path / "mine.toml")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("format = 3\nsomething_new = true", "in format 3"),
        ('title = "x"', "format = 2"),
        ("format = 1\n[", "TOML is damaged"),
        ('format = "2"', "with no quotes"),
        ("format = 1\nx = " + "[" * 5000, "Brackets are left open"),
        (WHOLE.replace("rounding", "roundng"), "no such setting. Did you mean 'rounding'"),
        (WHOLE.replace('"50%"', '"__import__(1)"'), "EX, defender.loss: Write a number of steps"),
        (WHOLE.replace('"AE",  "AR",', '"AE",'), "row '≤5' has 2 cells for 3 columns"),
        (WHOLE.replace("2 = { ", '2 = { then = "Assault", '), "not a later table"),
        (WHOLE.replace(', then_column = "Green"', ""), "which of its columns"),
        (WHOLE.replace('"2d6"', '"21d6"'), "limit of 20 dice"),
        (WHOLE.replace("dug_in", "dug"), "no input 'dug'"),
        (VARIANT.replace("galicia", "os"), "no game 'os'"),
        (VARIANT.replace("- / R9", "boom"), "row 7, column 1:1: cannot read 'boom'"),
        (VARIANT.replace("low_odds", "flank"), "no ruling 'flank'"),
    ],
    ids=lambda text: text[-20:],
)
def test_a_faulty_file_is_refused_with_the_cause(text, message):
    with pytest.raises(ExplorerError, match=message):
        parse_game(text)


@pytest.mark.parametrize("form", ["```toml\n{}```\n", "```\r\n{}\r\n```"])
def test_a_file_copied_with_its_fence_or_with_old_line_ends_opens(form):
    text = (HERE / "format-1.toml").read_text(encoding="utf-8")
    assert parse_game(form.format(text.replace("\n", "\r"))).document == parse_game(text).document


def test_a_file_copied_with_hard_spaces_opens():
    hard = "\N{NO-BREAK SPACE}"
    assert parse_game(VARIANT.replace(" = ", f"{hard}={hard}")).document == parse_game(VARIANT).document


def test_the_manuals_game_files_open():
    manual = (HERE.parents[1] / "docs/format-1.md").read_text(encoding="utf-8")
    files = [part.partition("```")[0] for part in manual.split("```toml\n")[1:]]
    assert [parse_game(text).title for text in files] == ["Skirmish", "House rules"]
