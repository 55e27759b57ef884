from fractions import Fraction

import nbformat
import pytest
from ipywidgets.embed import dependency_state, embed_data
from nbformat.sign import NotebookNotary
from playwright.sync_api import expect

from explorer import explore
from explorer.games import galicia
from explorer.publish.notebooks import shipped
from tests.browser.driver import running, wait_until
from tests.browser.test_own_dashboards import move_our_parts_with_plain_sliders
from tests.peers import Icepool, battle

# Expected figures are read off the chart, or come from the rules as written again for icepool.
PEER = Icepool()
OPENING = {
    **{"attack": 17, "attacker_steps": 6, "attacker_artillery": 7},
    **{"defender_steps": 3, "defender_artillery": 3, "hexside": "river", "flank": True},
}


def mean_losses(side, battles):
    return pytest.approx([float(PEER.means(each)[side]) for each in battles])


def shares(die):
    return pytest.approx(
        {
            tuple(value) if hasattr(value, "__len__") else value: ways / die.denominator()
            for value, ways in die.items()
        }
    )


def check_every_chart(charts, situation):
    fought = battle(**situation)
    outcomes = PEER.combat(*fought).marginals
    by_strength = [battle(**situation | {"attack": attack}) for attack in range(1, 41)]
    by_column = [(column, *fought[1:]) for column in range(9)]
    assert len(charts) == 6
    for side in (0, 1):
        for key, outcome in (("combat-0", side), ("combat-2", 2 + side)):
            drawn = {value: share for value, share in enumerate(charts[key][side]["y"]) if share}
            assert drawn == shares(outcomes[outcome])
        assert charts["combat-1"][side]["y"] == mean_losses(side, by_strength)
        assert charts["combat-4"][side]["y"] == mean_losses(side, by_column)
    joint = {(x, y): z for y, row in enumerate(charts["combat-3"][0]["z"]) for x, z in enumerate(row) if z}
    assert joint == shares(outcomes[:2])
    # Counted off the CRT: the ways out of 36 that each column makes the defender retreat.
    ways = [3, 6, 10, 10, 15, 21, 26, 30, 33]
    assert charts["combat-5"][1]["y"] == [float(Fraction(each, 36)) for each in ways]


def move_a_slider_and_a_dropdown(visitor):
    def marked_columns():
        return visitor.page.evaluate(
            "[4, 5].map(n => document.querySelector(`[data-figure=combat-${n}]`).layout.shapes[0].x0)"
        )

    assert visitor.headlines() == ["72.2%", "0.0%", "1.76", "2.42"]
    check_every_chart(visitor.charts(), OPENING)
    assert marked_columns() == [6, 6]
    visitor.field("attack").focus()
    for _ in range(14):
        visitor.page.keyboard.press("ArrowLeft")
    visitor.settle().set("hexside", "none")
    # 3 against 6 is 1:2, and the flank moves it to 1:1.
    assert visitor.lit("crt")[:2] == ["+1 / R2 2.8%", "- / R1 5.6%"]
    assert visitor.headlines()[:2] == ["27.8%", "8.3%"]
    check_every_chart(visitor.charts(), OPENING | {"attack": 3, "hexside": "none"})
    assert marked_columns() == [3, 3]


def test_the_dashboard_under_voila(visit):
    with running("rule-explorer", "serve", "galicia") as server:
        visitor = visit(server.url)
        move_a_slider_and_a_dropdown(visitor)
        visitor.leave()


def save_with_a_dead_explorer(path):
    """The dashboard's notebook, as JupyterLab saves it with its widgets' state."""
    notebook, widget = nbformat.read(shipped("dashboards") / "galicia.ipynb", 4), explore(galicia)
    shown = embed_data(widget, state=dependency_state(widget, drop_defaults=False))
    notebook.metadata.widgets = {"application/vnd.jupyter.widget-state+json": shown["manager_state"]}
    view = {"application/vnd.jupyter.widget-view+json": shown["view_specs"][0]}
    notebook.cells[-1].outputs = [nbformat.v4.new_output("display_data", view)]
    NotebookNotary(data_dir=str(path.parent)).sign(notebook)
    nbformat.write(notebook, path)


def test_the_explorer_in_jupyterlab(visit, tmp_path):
    save_with_a_dead_explorer(tmp_path / "saved.ipynb")
    with running(
        "rule-explorer",
        "lab",
        tmp_path,
        env={
            "JUPYTER_TOKEN": "test",
            "JUPYTER_DATA_DIR": str(tmp_path),
            "JUPYTERLAB_SETTINGS_DIR": str(tmp_path / "settings"),
        },
    ) as server:
        visitor = visit()
        page = visitor.page
        # JupyterLab's own news and update checks would leave this machine.
        for check, answer in (("news", {"news": []}), ("update", {"notification": None})):
            page.route(f"**/lab/api/{check}*", lambda route, _, answer=answer: route.fulfill(json=answer))
        page.goto(f"{server.url}lab/tree/saved.ipynb?token=test")
        expect(page.locator(".rx-banner")).to_contain_text("Run this cell", timeout=90_000)
        assert page.locator(".rx-page").evaluate("page => page.inert")
        # The dead explorer has asked for plotly.js, and will never get it. A live one must draw all the same.
        page.get_by_text("| Idle").wait_for()
        page.locator(".jp-Cell .cm-content").first.click()
        page.keyboard.press("Control+Enter")
        page.wait_for_selector(".rx-page:not([inert]) .rx-header")
        move_a_slider_and_a_dropdown(visitor)
        expect(page.locator(".jp-DirListing-itemName", has_text="01-")).to_be_visible()

        expect(page.locator("[data-theme-switch]")).to_be_hidden()
        for item in ("Settings", "Theme", "JupyterLab Dark"):
            page.locator(".lm-MenuBar, .lm-Menu").get_by_text(item, exact=True).click()
        expect(page.locator(".rx")).to_have_css("color-scheme", "dark")

        page.goto(f"{server.url}lab/workspaces/own/tree/dashboards/own_sliders.ipynb")
        page.get_by_text("| Idle").wait_for()
        for item in ("Run", "Run All Cells"):
            page.locator(".lm-MenuBar, .lm-Menu").get_by_text(item, exact=True).click()
        move_our_parts_with_plain_sliders(visitor)
        page.close()


@pytest.mark.both_hosts
def test_picking_a_column_rolling_moving_and_scoring(visit, gallery):
    visitor = visit()
    visitor.page.goto(gallery.url)
    visitor.page.get_by_role("link", name="Battle for Galicia").click()
    visitor.click("Use the 4:1 column")
    assert visitor.lit("crt")[0] == "- / R4 2.8%"
    visitor.set("column", "1:3")
    assert visitor.lit("crt")[0] == "+1 / R1 2.8%"
    visitor.set("attack", 23)
    assert visitor.lit("crt")[0] == "-1 / R3 2.8%"

    visitor.cell("crt", 1, 0).hover()
    expect(visitor.page.locator(".rx-tip")).to_contain_text("Defender: -1 on the loss roll, retreats 1 hex")
    visitor.click("Roll the dice")
    expect(visitor.page.locator(".rx-rolled")).to_have_count(3)
    visitor.set("dice.combat", "6 6 1 1")
    expect(visitor.page.locator("[data-key=roll]")).to_contain_text("Unlucky for the attacker")

    visitor.tab("Movement").click("Add a step").set("path.3.terrain", "woods")
    assert visitor.headlines() == ["11", "3", "0", "3"]  # 8 so far, then woods 2 and leaving the zone 1.
    assert visitor.chart("movement-0")[0]["x"] == [1, 2, 1, 1, 2, 1, 2, 1]
    visitor.click("Remove Step 1")
    assert visitor.headlines()[0] == "10"
    visitor.tab("Victory points").set("lublin_captured", True)
    assert visitor.headlines() == ["30", "27", "3"]
    visitor.tab("Charts and rulings")
    expect(visitor.page.locator("[data-key=repaired]")).to_contain_text("14 or more costs 5 levels")
    visitor.page.get_by_role("link", name="All games").click()
    expect(visitor.page.locator(".rx-games").first.locator("a")).to_have_count(5)


def test_a_phone_scrolls_only_the_table(visit, gallery):
    page = visit(gallery.url + "galicia", width=390, height=844).page
    overflows = "box => box.scrollWidth > box.clientWidth"
    assert not page.locator("#rendered_cells").evaluate(overflows)
    assert page.locator(".rx-scroll").first.evaluate(overflows)


def test_values_drawn_beforehand_never_outlive_another_change(visit, gallery):
    visitor = visit(gallery.url + "galicia?v=1&attack=8")
    page, slider = visitor.page, visitor.field("attack")
    step_and_read = """slider => {
        slider.stepUp();
        slider.dispatchEvent(new Event("input", {bubbles: true}));
        return document.querySelector(".rx-headline b").textContent;
    }"""
    slider.focus()
    page.wait_for_timeout(2000)
    visitor.set("flank", True)
    # What was drawn for 9 without the flank would say 41.7%.
    assert slider.evaluate(step_and_read) in ("58.3%", "72.2%")
    assert visitor.settle().headlines()[0] == "72.2%"

    box = slider.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 4, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"], box["y"], steps=30)
    page.mouse.move(box["x"], box["y"], steps=30)
    page.mouse.up()
    assert (visitor.settle().headlines()[0], slider.input_value()) == ("8.3%", "1")

    def shows_at_once(name, change, figure, **position):
        """Point at a control and change it. The figure is read before any answer can have come."""
        visitor.set("attack", 12).set("flank", False).set("hexside", "none").field(name).hover(**position)
        page.wait_for_timeout(500)
        change_and_read = f"""field => {{
            {change};
            field.dispatchEvent(new Event(field.type === "range" ? "input" : "change", {{bubbles: true}}));
            return document.querySelector(".rx-headline b").textContent;
        }}"""
        at_once = visitor.field(name).evaluate(change_and_read)
        assert at_once in ("58.3%", figure)
        assert visitor.settle().headlines()[0] == figure
        return at_once == figure

    end = {"x": box["width"] - 2, "y": 8}
    wait_until(
        lambda: shows_at_once("attack", "field.value = 40", "91.7%", position=end), "a leap is foreseen"
    )
    wait_until(lambda: shows_at_once("flank", "field.checked = true", "83.3%"), "a tick is foreseen")
    wait_until(lambda: shows_at_once("hexside", "field.value = 'river'", "27.8%"), "an option is foreseen")
