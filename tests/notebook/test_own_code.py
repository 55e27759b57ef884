"""Publishing the user's own Python file or notebook. The browser tests serve one."""

import subprocess
import sys

import nbformat
import pytest
from lxml import html
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

import explorer
from explorer import ExplorerError
from explorer.publish.needs import needs
from explorer.publish.notebooks import notebook_text
from explorer.publish.own_code import game_in
from tests.app.test_standalone import opening_text
from tests.test_cli import run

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
    assert "explorer.explore(" in nbformat.read(site / "dashboard.ipynb", 4).cells[0].source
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


@pytest.mark.parametrize(
    ("cell", "files"),
    [
        (new_markdown_cell('![A map](maps/a.png "Title")'), ["maps/a.png"]),
        (new_markdown_cell("![](b%20c.png) ![](<b c.png>)"), ["b c.png"]),
        (new_markdown_cell("![A map][map]\n\n[map]: ./maps/a.png"), ["maps/a.png"]),
        (new_markdown_cell("<IMG width=9 SRC='maps/a.png?v=2'>"), ["maps/a.png"]),
        (new_markdown_cell("`![](maps/a.png)` ![](attachment:a.png) ![](../outside.png) ![](diary.txt)"), []),
        (new_code_cell("HTML('<img src=\"maps/a.png\">')"), ["maps/a.png"]),
        (new_code_cell("x = 1; import os, needed as n"), ["needed.py"]),
        (new_code_cell("%%time\nfrom needed import NEEDED"), ["needed.py"]),
        (new_code_cell("%run needed.py"), ["needed.py"]),
        (new_code_cell("Path('tables') / 'fire.csv'"), ["tables/fire.csv"]),
        (new_code_cell("# Not 'diary.txt'\n'''\nimport needed\n'''"), []),
        (new_code_cell(f"'{'long.' * 2000}', 'a.\\0'"), []),
    ],
)
def test_a_notebook_needs_what_it_runs_and_shows_and_nothing_else(tmp_path, cell, files):
    folder = tmp_path / "mine"
    for name in ("maps/a.png", "b c.png", "../outside.png", "needed.py", "tables/fire.csv", "diary.txt"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    nbformat.write(new_notebook(cells=[cell]), folder / "mine.ipynb")
    assert needs(folder / "mine.ipynb").files == files


@pytest.mark.parametrize("content", [b"", b"[]", b"{}", b"\xff", b'{"nbformat": 4}', b'{"nbformat": 9}'])
def test_a_file_that_is_no_notebook_is_named(tmp_path, content):
    (tmp_path / "mine.ipynb").write_bytes(content)
    with pytest.raises(ExplorerError, match="not a notebook"):
        needs(tmp_path / "mine.ipynb")


def test_nbconvert_gives_the_still_copy(tmp_path):
    source = "import explorer\nexplorer.explore('galicia', attack=12, defense=6)"
    (tmp_path / "mine.ipynb").write_text(notebook_text(source))
    command = [sys.executable, "-m", "nbconvert", "--to", "html", "--execute", tmp_path / "mine.ipynb"]
    subprocess.run(command, check=True, capture_output=True)
    page = html.parse(tmp_path / "mine.html")
    (still,) = page.xpath("//div[contains(@class, 'rx-printout')]")
    assert "Defender retreats 58.3%" in " ".join(still.text_content().split())
