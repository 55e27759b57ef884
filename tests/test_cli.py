import json
import os
import re
import subprocess
import sys

import pytest

from explorer.cli import main
from explorer.publish.notebooks import copy_notebooks
from tests.browser.driver import BIN


def run(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    return subprocess.run([BIN / "rule-explorer", *map(str, arguments)], **options)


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
        ("publish galicia", "Name the file to write too"),
        ("publish workbench page.html --vary attack", "go with a game"),
        ("publish workbench folder", "workbench.html"),
        ("publish galicia .", "already in use"),
        ("publish galicia taken/page.html --vary flank", "taken/page.html: Not a directory"),
        ("publish galicia taken/folder", "Cannot save taken/folder"),
        ("lab taken --no-browser", "Cannot save"),
        ("serve --base-url /a(b --no-browser", "--base-url"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(arguments, message, tmp_path, monkeypatch, capsys):
    (tmp_path / "taken").touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["rule-explorer", *arguments.split()])
    with pytest.raises(SystemExit, match=re.escape(message)) as ending:
        main()
    assert "\n" not in ending.value.code + capsys.readouterr().err
    assert [each.name for each in tmp_path.iterdir()] == ["taken"]


@pytest.mark.parametrize(
    "arguments",
    [
        "odds galicia",
        "sweep galicia attack=1..40 defense=all --csv",
        "table tests/files/tables/open_ends.csv --dice d6 --column 2:1",
        "--help",
    ],
)
def test_a_closed_pipe_is_quiet(arguments):
    reading, writing = os.pipe()
    os.close(reading)
    done = run(*arguments.split(), stdout=writing)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, "")


def full_disk():
    resource = pytest.importorskip("resource")
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))


def test_output_to_a_full_disk_gets_one_line(tmp_path):
    with (tmp_path / "out").open("w") as file:
        done = run("odds", "galicia", "--json", stdout=file, preexec_fn=full_disk())
    assert (done.returncode, done.stderr) == (1, "Error: File too large.\n")


def test_a_failed_publish_leaves_all_as_it_was(tmp_path):
    home = {"env": os.environ | {"HOME": str(tmp_path), "USERPROFILE": str(tmp_path)}, "cwd": tmp_path}
    home["env"]["PYTHONDONTWRITEBYTECODE"] = "1"  # The full disk would leave compiled modules cut short.
    assert run("publish", "galicia", "~/page.html", "--vary", "flank", **home).returncode == 0
    earlier = (tmp_path / "page.html").read_bytes()
    (tmp_path / "empty").mkdir()
    for target in ("page.html --vary flank", "~/new/folder", "empty"):
        done = run("publish", "galicia", *target.split(), preexec_fn=full_disk(), **home)
        assert done.stderr == f"Error: Cannot save {target.split()[0]}: File too large.\n"
    assert sorted(each.name for each in tmp_path.rglob("*")) == ["empty", "page.html"]
    assert (tmp_path / "page.html").read_bytes() == earlier


@pytest.mark.parametrize(
    ("code", "heavy"),
    [
        (
            "sys.argv = ['', 'odds', 'galicia.combat']; from explorer.cli import main; main()",
            "pandas plotly ipywidgets",
        ),
        (
            "import explorer; explorer.Game, explorer.Result, explorer.analysis.sweep",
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
    assert (first.read_text(), second.exists(), len(rest)) == ("my notes", True, 8)
