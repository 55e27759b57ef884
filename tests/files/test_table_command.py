import json

import pytest
from typer.testing import CliRunner

from explorer import ExplorerError
from explorer.cli import app
from explorer.gamefile.shipped import examples
from tests.shared import SHARED, needs_shared

CHECKS = json.loads((SHARED / "tables/checks.json").read_text(encoding="utf-8")) if SHARED.is_dir() else {}


def run(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def chances(file, *words):
    return json.loads(run("table", file, "--json", *words).stdout)["probabilities"]


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "crt.csv"
    path.write_text("Clear,1-2,1-1,2-1\nWoods,1-1,2-1,3-1\n1-3,AE,AR,EX\n4-5,AR,**EX**,DR\n6,EX,DR,DE\n")
    return path


@needs_shared
@pytest.mark.parametrize("name", CHECKS)
def test_real_tables(name):
    for check in CHECKS[name]["checks"]:
        words = [f"--dice={CHECKS[name]['dice']}", f"--column={check['column']}", f"--drm={check['drm']}"]
        words += [f"--header-row={check.get('header_row', '')}"]
        assert chances(SHARED / "tables" / name, *words) == check["probabilities"]


def test_a_header_row_and_a_modifier(file):
    words = "--dice", "1d6", "--header-row"
    assert chances(file, *words, "Clear", "--column", "2-1") == {"EX": "1/2", "DR": "1/3", "DE": "1/6"}
    assert chances(file, *words, "woods", "--column", "2:1", "--drm", "-1") == {"AR": "2/3", "EX": "1/3"}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--column 2-1", "Give the --dice.*1d6"),
        ("--dice 1d6 --column 2-1", "--header-row: Clear, Woods"),
        ("--dice 1d6 --header-row Clear", "Give a --column"),
        ("--dice 1d6 --header-row Clear --column 5-1", "no column '5-1'"),
        ("--dice 21d6 --header-row Clear --column 2-1", "limit of 20 dice"),
    ],
)
def test_what_is_missing_is_named(file, words, message):
    with pytest.raises(ExplorerError, match=message):
        chances(file, *words.split())


def test_with_no_dice_it_shows_the_reading_and_no_chance(file):
    shown = run("table", file).stdout
    assert "look like odds" in shown
    assert "%" not in shown


def test_dice_that_run_off_the_table_are_pointed_out(file):
    done = run("table", file, "--dice=1d8", "--header-row=Clear", "--column=2-1")
    assert "1d8 rolls 1 to 8" in done.stderr
    assert "37.5%" in done.stdout


def test_a_d66_modifier_moves_by_rows(tmp_path):
    (tmp_path / "t.txt").write_text("d66 1:1\n11-16 A\n21-26 B\n31-66 C\n")
    assert chances(tmp_path / "t.txt", "--dice=d66", "--drm=1") == {"B": "1/6", "C": "5/6"}


def test_table_and_odds_take_a_game_file():
    river = examples()["river-crossing"]
    assert chances(river, "--column=5:1") == {"DR": "1/3", "D1R": "1/6", "Rout": "1/3", "DE": "1/6"}
    assert chances(river, "--table=2")["Loses stragglers"] == "1/2"
    for name in (river, f"{river}.combat"):
        report = json.loads(run("odds", name, "attack=8", "defense=4", "terrain=woods", "--json").stdout)
        assert report["distributions"]["winner"] == {"attacker": "1/3", "neither": "1/3", "defender": "1/3"}


def test_table_takes_a_variant(tmp_path):
    edit = 'table = "crt"\nrow = "7"\ncolumn = "1:1"\ntext = "R9 / R9"'
    (tmp_path / "v.toml").write_text(f'format = 1\nvariant_of = "galicia"\n[[edits]]\n{edit}')
    assert chances(tmp_path / "v.toml", "--column=1:1")["R9 / R9"] == "1/6"


@pytest.mark.parametrize("other", ["DR.", "\uff24\uff32"])
def test_results_spelt_nearly_alike_stay_apart_with_a_warning(file, other):
    file.write_text(f"Die,1:1\n1-2,DR\n3-6,{other}\n", encoding="utf-8")
    done = run("table", file, "--dice=1d6", "--json")
    assert json.loads(done.stdout)["probabilities"] == {"DR": "1/3", other: "2/3"}
    assert f"'DR' and '{other}' are kept apart" in done.stderr


def test_results_that_differ_only_in_case_are_one_with_a_warning(file):
    file.write_text("Die,1:1\n1-2,DR\n3-6,dr\n", encoding="utf-8")
    done = run("table", file, "--dice=1d6", "--json")
    assert list(json.loads(done.stdout)["probabilities"]) == ["DR"]
    assert "'DR' and 'dr' are read as one result" in done.stderr


def test_with_a_rounding_the_column_is_two_strengths(file):
    file.write_text("Die,1:1,2:1,4:1\n1-6,AR,DR,DE\n")
    words = "--dice=1d6", "--column=13:4", "--rounding"
    assert chances(file, *words, "nearest") == {"DE": "1"}
    assert chances(file, *words, "nearest_whole") == {"DR": "1"}
    with pytest.raises(ExplorerError, match="rounding 'up'"):
        chances(file, *words, "up")
    file.write_text("Die,1-2,3-5,6+\n1-6,AR,DR,DE\n")
    with pytest.raises(ExplorerError, match="for columns of odds"):
        chances(file, *words, "nearest")
