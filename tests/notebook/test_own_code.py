"""Publishing the user's own Python file or notebook. The browser tests serve one."""

import json
import sys

import pytest

import explorer
from explorer import ExplorerError
from explorer.publish.own_code import game_in, notebook_text
from tests.test_cli import run
from tests.ui.test_standalone import opening_text

RULES = """
import psutil, explorer
from needed import NEEDED

fire = explorer.table("tables/fire.csv")

@explorer.procedure
def volley(drm: int = 0) -> explorer.Chance[bool]:
    return fire.roll(drm=drm).map(lambda hits: hits >= NEEDED)
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    (tmp_path / "tables").mkdir()
    for name, text in {
        "rules.py": RULES,
        "rules.ipynb": notebook_text(f"%time pass\n{RULES}\nexplorer.explore(volley)"),
        "needed.py": "NEEDED = 2",
        "tables/fire.csv": "d6,Hits\n1-3,0\n4-5,1\n6,2\n",
        "diary.txt": "Not for publishing.",
    }.items():
        (tmp_path / name).write_text(text)
    return tmp_path


@pytest.mark.parametrize("name", ["rules.py", "rules.ipynb"])
def test_a_folder_takes_what_the_code_needs_and_a_page_has_its_figures(folder, name):
    site = folder / "site"
    done = run("publish", folder / name, site)
    assert "tables/fire.csv, needed.py" in done.stdout, done.stderr
    assert not (site / "diary.txt").exists()
    assert "psutil" in (site / "requirements.txt").read_text().split()
    assert "explorer.explore(" in json.loads((site / "dashboard.ipynb").read_text())["cells"][0]["source"]
    # From the copy, to show that it lacks nothing.
    copy = site / ("dashboard.ipynb" if name.endswith("ipynb") else name)
    done = run("publish", copy, folder / "page.html", "--procedure=volley", "--vary=drm")
    assert done.returncode == 0, done.stderr
    assert "16.7%" in opening_text((folder / "page.html").read_text())[1]


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("x = 1\ny = z", "mine.py, line 2: NameError"),
        ("def", "mine.py: SyntaxError"),
        ("raise SystemExit(0)", "line 1: SystemExit"),
        ("x = 1", "has no rule to show"),
    ],
)
def test_a_faulty_file_is_named_in_one_line(folder, code, message):
    (folder / "mine.py").write_text(code)
    with pytest.raises(ExplorerError, match=message):
        game_in(str(folder / "mine.py"))


def test_a_game_written_as_formulas_is_found(folder):
    (folder / "mine.py").write_text(
        "import explorer\nmine = explorer.formulas('x = roll(\"d4\")', outcomes=['x'])"
    )
    assert game_in(str(folder / "mine.py")).procedure("combat")().mean("x") == 2.5


def test_opening_a_game_never_runs_python(folder):
    (folder / "mine.py").write_text(f"open({str(folder / 'ran')!r}, 'w').close()")
    for opening in (explorer.open_game, explorer.explore):
        with pytest.raises(ExplorerError):
            opening(folder / "mine.py")
    assert not (folder / "ran").exists()
