"""What is really drawn, where it is, and what has the focus."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

import explorer

# Whether the focused element is the one that the user sees at its own top left corner.
FOCUS_IS_SEEN = """() => {
    const focused = document.activeElement, box = focused.getBoundingClientRect();
    return focused.closest(".rx") && focused.contains(document.elementFromPoint(box.left + 5, box.top + 5));
}"""


def words(visitor, key):
    labels = visitor.labels(key)
    assert [each for each in labels if each[1] < 9.99] == []
    return sorted(text for text, _ in labels)


@pytest.mark.parametrize(
    ("game", "moves"),
    [
        (
            "custoza",
            [("attacker_status", "disorganized"), ("attacker_status", "shaken"), ("defender_cohesion", 4)],
        ),
        ("close_combat", [("example", "An even fight")]),
    ],
)
def test_charts_say_after_moves_what_they_say_when_drawn_afresh(visit, gallery, game, moves):
    visitor = visit(gallery.url + game, height=3000)
    visitor.click("Pin as baseline")
    for move in moves:
        visitor.charts()
        visitor.set(*move)
    moved = {key: words(visitor, key) for key in visitor.charts()}
    tab = visitor.page.locator("[role=tab][aria-selected=true]").inner_text()
    visitor.tab("Charts and rulings").tab(tab)
    assert moved == {key: words(visitor, key) for key in moved}
    assert any("%" in text for texts in moved.values() for text in texts)


def test_a_phone_keeps_the_focus_in_sight(visit, gallery):
    visitor = visit(gallery.url + "galicia", width=390, height=700)
    page, focused = visitor.page, visitor.page.locator(":focus")

    visitor.click("Roll the dice")
    expect(focused).to_have_attribute("data-key", "roll")
    assert page.evaluate(FOCUS_IS_SEEN)
    for _ in range(25):
        page.keyboard.press("Shift+Tab")
        assert page.evaluate(FOCUS_IS_SEEN), focused.evaluate("each => each.outerHTML")
    visitor.click("Close")
    expect(focused).to_have_text("Roll the dice")

    visitor.click("Edit table").cell("crt", 10, 6).click()
    page.locator("td input").fill("nonsense")
    visitor.cell("crt", 0, 6).focus()
    expect(page.locator(".rx-refusal .rx-alert")).to_be_in_viewport(ratio=0.99)
    expect(focused).to_have_value("nonsense")
    assert page.evaluate(FOCUS_IS_SEEN)
    focused.fill("- / R1")
    page.keyboard.press("Enter")
    visitor.settle()
    expect(focused).to_contain_text("- / R1")
    visitor.click(re.compile("^Undo: edit"))
    assert page.evaluate(FOCUS_IS_SEEN)

    visitor.tab("Movement")
    assert "Woods: 2" in map(str.capitalize, words(visitor, "movement-0"))
    steps = page.locator(".rx-step")
    count = steps.count()
    page.get_by_label("Remove Step 1").dblclick()
    visitor.settle().click("Add a step")
    assert steps.count() == count
    expect(steps.last).to_be_focused()
    visitor.click(f"Remove Step {count}")
    expect(focused).to_have_text("Add a step")
    assert words(visitor.tab("Victory points"), "victory_points-0")


def test_rolls_theme_and_address_at_a_laptop_s_width(visit, gallery):
    visitor = visit(gallery.url + "galicia?v=1&column=4:1", width=1200, color_scheme="dark")
    page, root = visitor.page, visitor.page.locator(".rx")
    table = page.locator(".rx-scroll").first
    assert table.evaluate("box => box.scrollWidth <= box.clientWidth")
    page.set_viewport_size({"width": 500, "height": 2000})
    table.evaluate("box => { box.scrollLeft = 999 }")
    expect(page.locator("[data-table=crt] tbody th").last).to_be_in_viewport(ratio=0.99)
    page.set_viewport_size({"width": 1200, "height": 900})

    def ink():
        visitor.chart("combat-0")
        return page.locator("[data-figure=combat-0] .xtick text").first

    expect(ink()).to_have_css("fill", "rgb(233, 237, 242)")
    visitor.click("☀ Light")
    expect(ink()).to_have_css("fill", "rgb(28, 35, 48)")

    visitor.set("attack", 30)
    page.wait_for_url("**/*attack=30*")

    page.get_by_role("link", name="All games").click()
    expect(page.locator(".rx-games").first).to_be_visible()
    expect(root).to_have_css("color-scheme", "normal")
    page.get_by_role("button", name="☾ Dark").click()
    expect(root).to_have_css("color-scheme", "dark")
    page.emulate_media(color_scheme="light")
    expect(root).to_have_css("color-scheme", "normal")


def test_the_address_follows_at_once_and_a_long_drag_stays_under_safari_s_limit(visit, gallery):
    page = visit().page
    page.clock.install()
    page.goto(gallery.url)
    page.evaluate(
        """async source => {
            const { setAddress } = await import(`data:text/javascript,${encodeURIComponent(source)}`);
            const replace = history.replaceState.bind(history);
            window.times = [];
            history.replaceState = (...all) => { times.push(performance.now()); replace(...all) };
            for (const step of [1, 2, 3]) setAddress(`?step=${step}`);
            window.atOnce = location.search;
            for (let step = 4; step <= 400; step += 1) setTimeout(setAddress, step * 100, `?step=${step}`);
        }""",
        (Path(explorer.__file__).parent / "app/js/address.js").read_text("utf-8"),
    )
    page.clock.run_for(41_000)
    at_once, last, times = page.evaluate("[atOnce, location.search, times]")
    assert (at_once, last) == ("?step=3", "?step=400")
    assert max(sum(start <= each <= start + 30_000 for each in times) for start in times) < 100


# How many figures a chart's bars show, and how many of those are printed over another.
OVERPRINTED = """chart => {
    const labels = [...chart.querySelectorAll(".bartext")].filter(t => t.style.visibility !== "hidden");
    const boxes = labels.map(label => label.getBoundingClientRect());
    const reaches = (a, b) => a.left < b.right - 1 && a.top < b.bottom - 2;
    const crossed = boxes.filter(a => boxes.some(b => a !== b && reaches(a, b) && reaches(b, a)));
    return [boxes.length, crossed.length];
}"""


def test_galicia_s_whole_table_is_in_view_and_a_link_names_its_edits(visit, gallery):
    visitor = visit(gallery.url + "galicia", width=1240, height=800)
    page = visitor.page
    expect(page.locator("[data-table=crt]")).to_be_in_viewport(ratio=1)
    expect(page.locator("[data-key=roll]")).to_have_count(0)
    assert {"37", "50", "44"} <= set(words(visitor, "combat-0"))

    visitor.click("Roll the dice").set("dice.combat", "2 5 5 2")
    trace = page.locator("[data-key=roll] dd").nth(2)
    assert " ".join(trace.inner_text().split()).endswith(
        "enemy artillery 4: +1 flanked: +2 hexes retreated: +1 2 +4 = 6 → 2"
    )

    visitor.click("Edit table").cell("crt", 0, 0).click()
    page.locator("td input").fill("- / R1")
    page.keyboard.press("Enter")
    visitor.settle().click("Unpin")
    page.wait_for_url(re.compile("edit="), timeout=10_000)
    visitor.open(page.url)
    note = page.locator(".rx-edited")
    expect(note).to_contain_text("1 cell edited in Combat Results Table")
    assert note.bounding_box()["y"] < page.locator(".rx-headlines").bounding_box()["y"]


def test_a_rule_with_no_comments_folds_its_counting_and_no_label_overprints(visit, gallery):
    visitor = visit(gallery.url + "buckets", width=390)
    page = visitor.page
    rows = page.locator("[data-key=working] dt:visible")
    expect(rows).to_have_text(["Struck", "Saved"])
    page.get_by_text("Other steps (1)").click()
    visitor.set("archers", 30)
    expect(rows).to_have_text(["Struck", "Saved", "Casualties"])

    visitor.chart("shooting-0")
    shown, overprinted = page.locator("[data-figure=shooting-0]").evaluate(OVERPRINTED)
    assert shown >= 5
    assert overprinted == 0
