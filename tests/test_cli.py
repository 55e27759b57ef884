import json
import subprocess
import sys

import pytest

from explorer.publish.lessons import copy_notebooks
from tests.browser.driver import BIN


def run(*arguments):
    return subprocess.run([BIN / "rule-explorer", *map(str, arguments)], capture_output=True, text=True)


def test_odds_as_text_and_json():
    situation = ("odds", "galicia.combat", "attack=17", "defense=6", "hexside=River", "flank=true")
    assert "Defender retreats: 72.2%" in run(*situation).stdout
    assert json.loads(run(*situation, "--json").stdout)["distributions"]["defender_retreat"]["0"] == "5/18"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("odds galicia.combat atack=3", "Did you mean 'attack'"),
        ("odds galicia.combat attack=-3", "attack takes a whole number"),
        ("odds galicia.combat attack", "name=value"),
        ("odds galicia.combat terrain=swamp", "Prohibited"),
        ("odds galica.combat", "Did you mean 'galicia'"),
        ("odds galicia.combt", "Did you mean 'combat'"),
        ("serve galica", "Did you mean 'galicia'"),
        ("serve galicia --host 0.0.0.0 --no-browser", "--token"),
        ("publish galicia unused --static --vary attack,defense,attacker_steps,flank", "65,600 situations"),
        ("publish galicia unused --static --vary atack", "Did you mean 'attack'"),
        ("publish galicia .", "already in use"),
    ],
)
def test_bad_input_exits_with_a_message_and_no_traceback(arguments, message):
    done = run(*arguments.split())
    assert done.returncode != 0
    assert message in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("code", "heavy"),
    [
        (
            "sys.argv = ['', 'odds', 'galicia.combat']; from explorer.cli import main; main()",
            "pandas plotly ipywidgets",
        ),
        ("import explorer; from explorer.games import galicia; explorer.explore(galicia)", "pandas plotly"),
    ],
)
def test_heavy_libraries_wait_until_they_are_needed(code, heavy):
    report = f"import atexit, sys; atexit.register(lambda: print(set({heavy.split()}) & set(sys.modules)))"
    done = subprocess.run(
        [sys.executable, "-c", f"{report}; {code}"], capture_output=True, text=True, check=True
    )
    assert done.stdout.splitlines()[-1] == "set()"


def test_lab_restores_missing_lessons_and_keeps_changed_ones(tmp_path):
    first, second, *rest = copy_notebooks(tmp_path)
    first.write_text("my notes")
    second.unlink()
    copy_notebooks(tmp_path)
    assert (first.read_text(), second.exists(), len(rest)) == ("my notes", True, 5)
