"""What a full page holds, and how its runtime is fetched. tests/browser runs the page itself."""

import ast
import json
import re
import sys
from importlib.metadata import packages_distributions

import pytest

import explorer
from explorer.analysis.study import finish
from explorer.app.dashboard import FEATURES, Dashboard, drawn_whole
from explorer.app.full_page import as_it_stands
from explorer.app.session import Action, Session
from explorer.gamefile.shipped import built_in
from explorer.runtime import packages, parcels
from explorer.runtime.packages import RuntimeUnavailableError


@pytest.fixture
def no_runtime(tmp_path, monkeypatch):
    """An empty cache, and a pip that may ask no index."""
    monkeypatch.setenv("RULE_EXPLORER_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")


def test_with_no_network_and_no_cache_the_earlier_page_stays(no_runtime, tmp_path):
    file = tmp_path / "page.html"
    explorer.publish_page("galicia", file, vary=["flank"])
    earlier = file.read_bytes()
    with pytest.raises(RuntimeUnavailableError, match="needs the network"):
        explorer.publish_page("galicia", file)
    assert file.read_bytes() == earlier
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["cache", "page.html"]


def test_export_shows_the_first_fetch_on_a_tab_and_a_link_starts_none(no_runtime, tmp_path):
    dashboard = Dashboard(Session(built_in("galicia")), FEATURES)
    dashboard.open("tab=full-page")
    assert "Build the page" in dashboard.view()["html"]
    assert not (tmp_path / "cache").exists()

    dashboard.show("combat")
    dashboard.act(Action("export-page"))
    view = dashboard.view()
    assert "<progress" in view["html"]
    while view["wants"]:
        view = dashboard.view()
    assert "needs the network" in view["html"]
    assert dashboard.session.downloads == []


def test_a_file_that_lacks_its_pinned_hash_is_refused(no_runtime, tmp_path, monkeypatch):
    write = "import os; os.makedirs('node_modules/pyodide'); open('node_modules/pyodide/pyodide.mjs', 'w')"
    client = packages.JavaScript(install=[sys.executable, "-c", write], run=[])
    monkeypatch.setattr(packages, "_installed_node", lambda: client)
    with pytest.raises(RuntimeUnavailableError, match=r"pyodide\.mjs .* pinned hash"):
        finish(packages.npm_packages())
    assert list((tmp_path / "cache").iterdir()) == []


def test_the_page_holds_every_package_that_the_dashboard_imports():
    pinned = set(re.findall(r"(?m)^([\w-]+)==", packages.WHEEL_PINS.read_text()))
    # The page has its own HiGHS, and only notebooks reach the others.
    elsewhere = {
        "pandas",
        "plotly",
        "ipywidgets",
        "anywidget",
        "ipython",
        "traitlets",
        "nbconvert",
        "highspy",
    }
    distributions = packages_distributions()
    needed = set()
    for file in parcels.LIBRARY.rglob("*.py"):
        if file.parent.name in ("cli", "publish", "runtime"):
            continue
        source = file.read_text("utf-8")
        for left_out in parcels.UNUSED_SUBPACKAGES:
            assert left_out not in source.replace("np.", "numpy."), file
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import | ast.ImportFrom):
                module = getattr(node, "module", None) or node.names[0].name
                needed.update(distributions.get(module.partition(".")[0], ()))
    needed = {name.lower().replace("_", "-") for name in needed}
    assert needed - elsewhere - {"rule-explorer"} <= pinned
    assert {"numpy", "pydantic"} <= needed


def test_a_page_opens_on_the_edits_the_baseline_and_the_situation_on_show():
    dashboard = Dashboard(Session(built_in("galicia")), FEATURES)
    dashboard.open("v=1&tab=sweep&attack=60&defense=20&edit=crt:6:8:-/-&pin=1&pin.attack=12&pin.defense=6")
    contents, drawing = as_it_stands(dashboard.session, drawn_whole)
    # At 3:1 the defender retreats on 2 to 9, 30 rolls in 36; the edit takes away the six 7s. 2:1 gives 21.
    assert "<b>66.7%</b>" in drawing.html
    assert "+8.3 pts against pinned 58.3%" in drawing.html
    assert "rx-alert" not in drawing.html
    assert json.loads(drawing.figures["combat-0"])["data"]
    assert contents.session().game.tables["crt"].cells[5][7] == "-/-"
    assert dashboard.session.tab == "sweep"


def test_a_page_holds_no_game_that_was_open_before():
    session = Session(explorer.open_game("musket-volley"))
    session.start("open another", explorer.open_game("river-crossing"))
    session.pasted = "A table pasted earlier"
    contents, drawing = as_it_stands(session, drawn_whole)
    assert drawing.title == "River Crossing"
    assert "#" not in drawing.link
    assert "Musket" not in contents.game
    assert "Undo:" not in drawing.html


def test_a_rule_in_python_gets_the_small_page(no_runtime, tmp_path):
    @explorer.procedure
    def volley(guns: int = 2) -> explorer.Chance[int]:
        return explorer.dice("1d6").roll().map(lambda roll: int(roll <= guns))

    explorer.publish_page(volley, tmp_path / "page.html")
    assert 'id="book"' in (tmp_path / "page.html").read_text("utf-8")
    assert "export-page" not in Dashboard(Session(explorer.explore(volley).game), FEATURES).view()["html"]
