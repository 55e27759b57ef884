"""Each built-in game's dashboard in a real browser. Expected figures are counted from the printed charts."""

import json
from itertools import dropwhile

import pytest
from playwright.sync_api import expect

from tests.browser.test_analyses import TABS

# Each procedure's tab as release f87a0a0 opened it: its headline figures, and how many charts it drew.
OPENINGS = {
    "galicia": {
        "Combat": (["72.2%", "0.0%", "1.76", "2.42"], 6),
        "Movement": (["8", "3", "0", "0"], 1),
        "Victory points": (["20", "27", "-7"], 1),
    },
    "custoza": {
        "Assault": (["68.8%", "31.3%", "0.17", "0.17"], 6),
        "Fire": (["91.7%", "0.0%", "0.75", "1.03"], 4),
        "Cohesion check": (["41.7%", "8.3%", "0.94"], 4),
        "Movement": (["6", "3", "1", "52.2%"], 2),
    },
    "close_combat": {"Close combat": (["69.8%", "30.2%", "0.24", "0.50"], 6)},
    "korsun": {
        "Combat": (["50.0%", "0.11", "0.17", "0.0%"], 6),
        "Air supply": (["1.50", "1.33", "1.33"], 2),
        "Movement": (["6", "3", "2", "2"], 1),
        "Action points": (["4", "3", "0", "0"], 1),
    },
}


@pytest.mark.smoke
@pytest.mark.parametrize("key", OPENINGS)
def test_every_tab_draws(gallery, visit, key):
    user = visit(gallery.url + key)
    titles = user.page.get_by_role("tab", include_hidden=True).all_text_contents()
    assert set(titles) > {*OPENINGS[key], *TABS}
    for title in titles:
        user.tab(title)
        expect(user.page.locator(".rx-body .rx-card:not(.rx-controls)").first).to_be_visible()
        assert user.page.locator(".rx-alert:visible, .rx-prohibited").all_inner_texts() == [], title
        if title == "Rules":  # The one place where a formula's names belong.
            expect(user.page.locator(".cm-line").first).to_be_visible()
        else:
            assert "_" not in user.page.locator(".rx").inner_text(), title
        charts = user.charts()
        assert all(charts.values()), title
        if title in OPENINGS[key]:
            figures, drawn = OPENINGS[key][title]
            assert user.headlines() == figures, title
            assert len(charts) >= drawn, title


def legend(user):
    return user.page.locator(".rx-legend li").all_inner_texts()


def test_custoza(gallery, visit):
    user = visit(gallery.url + "custoza")
    # The flags are folded away, and the whole table and its legend fit the first screen.
    expect(user.field("attacker_collapsed")).to_be_hidden()
    expect(user.page.locator('[data-table="assault"]')).to_be_in_viewport(ratio=1)
    expect(user.page.locator(".rx-legend")).to_be_in_viewport(ratio=1)

    user.set("example", "An even fight")
    assert user.headlines()[:2] == ["41.7%", "41.7%"]
    assert "= Drawn: 16.7%" in legend(user)
    assert "= Drawn: 63.9%" in legend(user.set("close_results", "draws"))

    user.set("defender_status", "disorganized")
    assert user.page.locator('[data-table="assault"] th.rx-live').inner_text() == "+3, +4"
    (defender,) = (each for each in user.chart("assault-0") if each.get("name") == "Defender status")
    assert dict(zip(defender["y"], defender["x"], strict=True))["Shaken"] == 0
    assert sum(defender["x"]) == pytest.approx(1)

    countercharge = user.field("attacker_type").locator('[value="countercharging_cavalry"]')
    expect(countercharge).to_be_disabled()
    user.set("defender_type", "cavalry")
    expect(countercharge).to_be_enabled()

    user.tab("Fire").set("distance", 3).set("intervening", "cornfield")
    expect(user.page.locator(".rx-prohibited")).to_contain_text("line of sight is blocked")
    assert user.headlines() == []


def test_close_combat(gallery, visit):
    user = visit(gallery.url + "close_combat").set("example", "The last two men")
    assert user.lit("results")[0] == "AL1, DL1, repeat looked up 16.7%"
    expect(user.field("attacker_dots")).to_be_disabled()
    user.set("dice", "1d10")
    assert user.headlines()[:2] == ["45.0%", "45.0%"]
    (grid,) = user.chart("assault-0")
    assert (len(grid["text"]), grid["text"][0][9], grid["text"][9][9]) == (10, "A+9", "Tie")


def test_korsun(gallery, visit):
    user = visit(gallery.url + "korsun").set("example", "An even fight")
    user.set("attacker_armor", 2).set("column", "6:1")
    assert user.page.locator('[data-table="crt"] th.rx-possible').all_inner_texts() == ["6:1", "7:1", "8:1"]
    assert user.page.locator('[data-table="crt"] th.rx-before').inner_text() == "6:1"
    assert user.headlines()[3] == "33.3%"

    user.click("Edit table")
    user.cell("crt", 6, 8).click()
    box = user.cell("crt", 6, 8).locator("input")
    box.fill("-/3*B")
    box.press("Enter")
    expect(user.page.locator(".rx-legend")).to_contain_text("Breakthrough: 5.6%")


def test_a_change_restyles_only_what_changed(gallery, visit):
    """One careless `:has` in a style sheet has the browser restyle everything, which doubles a repaint."""
    user = visit(gallery.url + "galicia")
    page = user.page
    page.wait_for_selector(".rx-plot .main-svg")
    user.set("attack", 9)
    change = """headlines => {
        headlines.offsetHeight;
        console.timeStamp("start");
        headlines.append(document.createElement("button"));  // Some `:has` rules look for one.
        headlines.offsetHeight;
    }"""
    browser = page.context.browser
    browser.start_tracing(page=page, categories=["devtools.timeline"])
    page.locator(".rx-headlines").evaluate(change)
    events = sorted(json.loads(browser.stop_tracing())["traceEvents"], key=lambda event: event["ts"])
    since_start = dropwhile(lambda event: event["name"] != "TimeStamp", events)
    restyle = next(event for event in since_start if event["name"] == "UpdateLayoutTree")
    assert 0 < restyle["args"]["elementCount"] < page.locator(".rx *").count() / 4
