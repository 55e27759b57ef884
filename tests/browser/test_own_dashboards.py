"""A user's own sliders beside our parts, and a user's own Python, served.

test_galicia.py moves the same sliders in the JupyterLab that it starts.
"""

import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import expect

from tests.browser.driver import running, wait_until
from tests.browser.test_hosting import RETREATS, status
from tests.test_cli import run

# Counted off the 0 column of the Assault Table, in 36ths: the attacker wins on a modified 8 or more, and
# the defender loses a strength point on 7, and on 11 or more. Odds of 2:1 add 2, and a village takes 1 off.
MOVES = [("Odds", 2, 26, 4 + 10), ("Terrain", 2, 21, 5 + 6)]


def move_our_parts_with_plain_sliders(visitor):
    page = visitor.page
    wins = page.locator(".rx-headline b").first
    expect(wins).to_have_text("41.7%", timeout=90_000)
    ladder = visitor.chart("assault-0")
    widths = [each.bounding_box()["width"] for each in page.locator(".rx").all()]
    assert len(widths) == 2
    assert min(widths) >= 300
    for label, steps, won, lost in MOVES:
        page.locator(".widget-slider", has_text=label).locator(".noUi-handle").focus()
        for _ in range(steps):
            page.keyboard.press("ArrowRight")
        expect(wins).to_have_text(f"{won / 36:.1%}")
        expect(page.locator('[data-figure="assault-2"]')).to_contain_text(f"{lost / 36:.0%}")
        assert visitor.chart("assault-2")[1]["y"][1] == pytest.approx(lost / 36)
        # The ladder and the notebook's own label come by separate routes from the one result.
        steady = re.search(r"[\d.]+%", page.get_by_text("stays in good order").last.inner_text())[0]
        assert steady in [words for words, _ in visitor.labels("assault-0")]
        assert visitor.chart("assault-0") != ladder
        ladder = visitor.chart("assault-0")
    lit_rows = page.locator('[data-table="assault"] tr:has(.rx-lit) > th').all_inner_texts()
    assert lit_rows == [str(roll + 1) for roll in range(2, 13)]
    assert [each.bounding_box()["width"] for each in page.locator(".rx").all()] == widths


def test_the_model_dashboard_in_voila(visit, gallery):
    visitor = visit()
    visitor.page.goto(gallery.url + "own_sliders")
    move_our_parts_with_plain_sliders(visitor)


def test_a_user_s_python_file_is_served_with_its_table_lit_and_editable(visit, tmp_path):
    (tmp_path / "fire.csv").write_text("d6,Hits\n1-3,0\n4-5,1\n6,2\n")
    (tmp_path / "my rules.py").write_text(
        "import explorer\nfire = explorer.table('fire.csv')\n"
        "@explorer.procedure\ndef volley(drm: int = 0) -> explorer.Chance[int]:\n"
        "    return fire.roll(drm=drm)\n"
    )
    with running("rule-explorer", "serve", tmp_path / "my rules.py") as server:
        visitor = visit(server.url + "?v=1&drm=1")
        assert visitor.lit("fire") == ["0 33.3%", "1 33.3%", "2 33.3%"]
        visitor.click("Edit table").cell("fire", 2, 0).click()
        visitor.page.locator("td input").fill("5")
        visitor.page.keyboard.press("Enter")
        expect(visitor.page.locator(".rx-headline b").first).to_have_text("2.00")
        visitor.leave()


PICTURE = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="30" height="20"><rect width="30" height="20"/></svg>'
)
FAULTY_BUTTON = """import ipywidgets
fire = ipywidgets.Button(description="Fire")
fire.on_click(lambda _: 1 / 0)
fire"""


def illustrated_notebook(folder, *code):
    (folder / "maps").mkdir()
    for name in ("maps/north.svg", "south (1).svg", "private.svg"):
        (folder / name).write_text(PICTURE)
    text = new_markdown_cell('![North](maps/north.svg) <img alt="South" src="south%20(1).svg">')
    nbformat.write(new_notebook(cells=[text, *map(new_code_cell, code)]), folder / "mine.ipynb")
    return folder / "mine.ipynb"


def expect_pictures(page):
    for name in ("North", "South"):
        expect(page.get_by_alt_text(name)).to_have_js_property("naturalWidth", 30)


def test_a_served_notebook_shows_its_pictures_and_prints_its_errors(visit, tmp_path):
    notebook = illustrated_notebook(tmp_path, FAULTY_BUTTON, "muskets + 1")
    with running("rule-explorer", "serve", notebook, "--base-url=/club") as server:
        visitor = visit()
        page = visitor.page
        page.goto(server.url + "club/")
        expect(page.get_by_text("printed in the terminal")).to_be_visible(timeout=90_000)
        assert "muskets" not in page.content()
        assert "NameError: name 'muskets' is not defined" in server.log.read_text()
        page.get_by_role("button", name="Fire").click()
        wait_until(lambda: "ZeroDivisionError" in server.log.read_text(), "the button's error is printed")
        expect_pictures(page)
        assert [status(server, f"/club/{name}") for name in ("private.svg", "mine.ipynb")] == [404, 404]
        visitor.leave()


def test_a_published_notebook_has_its_pictures_and_follows_a_link_in_a_preheated_kernel(visit, tmp_path):
    notebook = illustrated_notebook(tmp_path, "import explorer\nexplorer.explore('galicia')")
    assert run("publish", notebook, tmp_path / "site").returncode == 0
    with running("voila", "--preheat_kernel=True", "--pool_size=1", cwd=tmp_path / "site") as server:
        wait_until(lambda: "is filled" in server.log.read_text(), "a kernel is preheated")
        visitor = visit(server.url + "?v=1&attack=18&defense=6")
        assert visitor.headlines()[0] == RETREATS[18]
        visitor.set("attack", 24).page.wait_for_url(re.compile("attack=24"))
        expect_pictures(visitor.page)
        visitor.leave()
        visitor.errors.clear()  # The browser notes the stylesheets that it was forbidden.
