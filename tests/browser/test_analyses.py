"""The five analysis tabs, in a real browser. test_games.py opens each on every built-in game."""

import pytest
from playwright.sync_api import expect

from explorer.files.gamefile import examples
from tests.browser.driver import running

TABS = ("Sweep", "What matters", "What does it take?", "Fight on", "Table check")


def click_point(visitor, key, x, y):
    """Click a chart where the point with these coordinates is drawn."""
    visitor.chart(key)
    left, top = visitor.page.locator(f'[data-figure="{key}"]').evaluate(
        """(chart, [x, y]) => {
            const box = chart.getBoundingClientRect(), { xaxis, yaxis } = chart._fullLayout;
            return [box.left + xaxis._offset + xaxis.l2p(x), box.top + yaxis._offset + yaxis.l2p(y)];
        }""",
        [x, y],
    )
    visitor.page.mouse.move(left, top)
    visitor.page.wait_for_selector(".hoverlayer .hovertext")
    visitor.page.mouse.click(left, top)


def rows(visitor, table):
    return [
        " ".join(row.split())
        for row in visitor.page.locator(f'[data-table="{table}"] tbody tr').all_inner_texts()
    ]


def test_sweep(gallery, visit):
    visitor = visit(f"{gallery.url}galicia?v=1&tab=sweep&attack=14")
    heatmap, *marks = visitor.chart("sweep")
    assert heatmap["z"][6][13] == 21 / 36  # 2:1 retreats on 2 to 7.
    assert [(mark["x"], mark["y"]) for mark in marks if mark["name"] == "This situation"] == [([14], [6])]
    assert visitor.headlines() == ["58.3%", "2", "+1"]

    click_point(visitor, "sweep", 30, 10)
    expect(visitor.field("defense")).to_have_value("10")
    expect(visitor.field("attack")).to_have_value("30")
    assert visitor.settle().headlines()[0] == "83.3%"

    visitor.click("Pin as baseline").set("flank", True)
    assert visitor.chart("sweep")[0]["z"][6][13] == (30 - 21) / 36

    visitor.set("sweep.up", "terrain")
    (gaps,) = (trace for trace in visitor.chart("sweep") if trace.get("name") == "Prohibited")
    assert len(gaps["x"]) == 40 and set(gaps["y"]) == {2}


def test_what_matters_on_an_event(gallery, visit):
    visitor = visit(f"{gallery.url}galicia?v=1&tab=matters&attack=12")
    visitor.set("study.measure", "event").set("study.1", "defender_retreat").set("study.1.value", 2)
    # Two hexes or more: rolls 2 to 4 at 2:1, 2 to 5 at 3:1, and only 2 at 1:1.
    lowers, raises = visitor.chart("tornado")
    assert (lowers["x"][0], raises["x"][0]) == (-5 / 36, 4 / 36)
    assert rows(visitor, "shifts")[2].endswith("nothing")
    visitor.set("study.2", "attacker_retreat")
    expect(visitor.page.get_by_text("No single change moves it")).to_be_visible()


def test_what_it_takes(gallery, visit):
    visitor = visit(f"{gallery.url}galicia?v=1&tab=takes&attack=9").set("takes.percent", 70)
    assert visitor.headlines() == ["15"]
    assert rows(visitor, "ways") == [
        "Flank attack → Yes 72.2% Go there",
        "Attacker: strength → 15 72.2% Go there",
    ]
    visitor.click("Go there")
    expect(visitor.field("flank")).to_be_checked()
    expect(visitor.page.locator(".rx-verdict")).to_contain_text("reached already")
    visitor.set("takes.percent", 95)
    assert visitor.headlines() == ["Cannot be reached"]
    expect(visitor.page.locator(".rx-verdict")).to_contain_text("cannot be reached")


def test_fight_on_and_long_work_that_yields(gallery, visit):
    twelve = "attack=12&defense=12&attacker_steps=12&defender_steps=12"
    visitor = visit(f"{gallery.url}galicia?v=1&tab=fight&{twelve}").set("fight.retreat_ends", False)
    assert visitor.headlines()[:2] == ["2.9%", "96.8%"]
    assert [row.split("% ")[1].split()[0] for row in rows(visitor, "endings")] == [
        "0.0285959824",
        "0.967551389",
        "0.00385262842",
    ]
    stacks = zip(*(trace["y"] for trace in visitor.chart("rounds")), strict=True)
    assert all(sum(stack) == pytest.approx(1) for stack in stacks)
    assert len(rows(visitor, "split")) == 3

    for name in ("attacker_steps", "defender_steps"):
        typed = visitor.page.locator(f'[data-name="{name}"][type=number]')
        typed.fill("250")
        typed.blur()
    expect(visitor.page.locator(".rx progress")).to_be_visible()
    visitor.set("fight.rounds", 1)
    assert rows(visitor, "endings") == ["Still fighting 100.0% 1 248.43 249.00"]


def test_table_check(gallery, visit):
    visitor = visit(f"{gallery.url}korsun?tab=check")
    visitor.page.get_by_role("button", name="Row +2 breaks its run at roll 1").click()
    expect(visitor.page.locator('[data-table="armor"] td.rx-used')).to_have_text(["+1†!"])
    visitor.page.get_by_role("button", name="Rows 0 and +1 have the same shift").click()
    expect(visitor.page.locator('[data-table="armor"] td.rx-used')).to_have_count(16)


def test_every_tab_on_a_users_own_game(browser, visit):
    with running("rule-explorer", "serve", next(iter(examples().values()))) as server:
        visitor = visit(server.url)
        for title in TABS:
            visitor.tab(title)
            expect(visitor.page.locator(".rx-results .rx-card").first).to_be_visible()
            assert visitor.page.locator(".rx-alert:visible").all_inner_texts() == [], title
            assert all(visitor.charts().values()), title
            assert "_" not in visitor.page.locator(".rx-body").inner_text(), title
        visitor.leave()
