"""The studies' tabs, in a real browser. test_games.py opens each on every built-in game.

Expected figures come from `tests.peers`, which is Galicia's combat written again for icepool.
"""

import struct
import zlib
from fractions import Fraction
from itertools import pairwise
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from explorer.gamefile.shipped import examples
from tests.analysis.test_forces import affordable, profit, winning, written
from tests.browser.driver import running
from tests.peers import Icepool, battle, winner

PEER = Icepool()
TABS = ("Sweep", "Odds card", "What matters", "What does it take?", "Fight on", "Table check")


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


def retreats(attack, defense=6, hexes=1, **inputs):
    """The chance that the defender retreats so far."""
    outcomes = PEER.distribution(battle(attack, defense, **inputs))
    return sum((share for outcome, share in outcomes.items() if outcome[3] >= hexes), Fraction(0))


def percent(share):
    return f"{float(share):.1%}"


def points(change):
    return f"{float(change) * 100:+.1f} pts"


def drawn(visitor, key, selector):
    """The text that is in a chart's SVG, whatever its data says. None of the chart's text may be tiny."""
    visitor.chart(key)
    chart = visitor.page.locator(f'[data-figure="{key}"]')
    sizes = chart.locator("text").evaluate_all(
        """all => all.filter(each => each.textContent).map(each => {
            const { a, b } = each.getScreenCTM();
            return parseFloat(getComputedStyle(each).fontSize) * Math.hypot(a, b);
        })"""
    )
    assert min(sizes) >= 9.99, key
    return chart.locator(selector).all_text_contents()


def contrasts(visitor, key):
    """WCAG's contrast between each figure on a heatmap and the pixel painted behind it."""
    visitor.chart(key)
    return visitor.page.locator(f'[data-figure="{key}"]').evaluate(
        """async (chart) => {
            const image = chart.querySelector(".hm image"), box = image.getBoundingClientRect();
            const picture = Object.assign(new Image(), { src: image.href.baseVal });
            await picture.decode();
            const canvas = new OffscreenCanvas(box.width, box.height).getContext("2d");
            const fill = (colour) => Object.assign(canvas, { fillStyle: colour }).fillRect(0, 0, 9e3, 9e3);
            const light = (x, y) => [...canvas.getImageData(x, y, 1, 1).data.slice(0, 3)]
                .map((each) => (each <= 10 ? each / 3295 : ((each / 255 + 0.055) / 1.055) ** 2.4))
                .reduce((sum, each, at) => sum + each * [0.2126, 0.7152, 0.0722][at], 0.05);
            const texts = chart.querySelectorAll(".heatmap-label text, .textpoint text");
            return [...texts].filter((text) => text.textContent).map((text) => {
                fill(getComputedStyle(text).fill);
                const ink = light(0, 0), { x, y, width, height } = text.getBoundingClientRect();
                fill(getComputedStyle(chart.closest(".rx-card")).backgroundColor);
                canvas.drawImage(picture, 0, 0, box.width, box.height);
                const paper = light(x + width / 2 - box.x, y + height / 2 - box.y);
                return Math.max(ink / paper, paper / ink);
            });
        }"""
    )


def rows(visitor, table):
    return [
        " ".join(row.split())
        for row in visitor.page.locator(f'[data-table="{table}"] tbody tr').all_inner_texts()
    ]


def test_sweep(gallery, visit):
    visitor = visit(f"{gallery.url}galicia?v=1&tab=sweep&attack=14")
    heatmap, *marks = visitor.chart("sweep")
    assert heatmap["z"] == [[float(retreats(x, y)) for x in heatmap["x"]] for y in heatmap["y"]]
    assert [(mark["x"], mark["y"]) for mark in marks if mark["name"] == "This situation"] == [([14], [6])]
    assert visitor.headlines() == [percent(retreats(14)), "2", "+1"]  # 2:1 runs from 12 to 14.

    click_point(visitor, "sweep", 30, 10)
    expect(visitor.field("defense")).to_have_value("10")
    expect(visitor.field("attack")).to_have_value("30")
    assert visitor.settle().headlines()[0] == percent(retreats(30, 10))

    visitor.click("Pin as baseline").set("flank", True)
    assert visitor.chart("sweep")[0]["z"][6][13] == float(retreats(14, flank=True) - retreats(14))

    visitor.set("sweep.up", "terrain")
    (gaps,) = (trace for trace in visitor.chart("sweep") if trace.get("name") == "Prohibited")
    assert len(gaps["x"]) == 40 and set(gaps["y"]) == {2}


def test_heatmaps_keep_their_figures_and_their_contrast_in_the_dark(gallery, visit):
    visitor = visit(f"{gallery.url}galicia?theme=dark&v=1&tab=sweep&sweep.across=przemysl&sweep.up=flank")
    for attack in (12, 3, 8):
        figures = [
            percent(retreats(attack, przemysl=holder, flank=flank))
            for holder in ("none", "austro_hungarian", "russian")
            for flank in (False, True)
        ]
        assert drawn(visitor.set("attack", attack), "sweep", ".textpoint text") == figures
        assert min(contrasts(visitor, "sweep")) >= 4.5
    charts = visitor.tab("Combat").charts()
    (joint,) = (key for key, traces in charts.items() if traces[0]["type"] == "heatmap")
    assert visitor.page.locator(".rx").evaluate("page => getComputedStyle(page).colorScheme") == "dark"
    assert min(contrasts(visitor, joint)) >= 4.5


def test_what_matters_on_an_event(gallery, visit):
    visitor = visit(f"{gallery.url}galicia?v=1&tab=matters&attack=12", width=390)
    visitor.set("study.measure", "event").set("study.1", "defender_retreat").set("study.1.value", 2)
    for attack in (12, 30, 6):  # At 5:1 nothing raises it, so those bars go and must come back.
        labels = drawn(visitor.set("attack", attack), "tornado", ".bartext")
        for words, change in (
            ("Austro-Hungarians", {"przemysl": "austro_hungarian"}),
            ("Yes", {"flank": True}),
        ):
            gain = retreats(attack, hexes=2, **change) - retreats(attack, hexes=2)
            assert (f"{words}: {points(gain)}" in labels) == bool(gain)
    columns = [retreats(attack, 12, hexes=2) for attack in (4, 6, 9, 12, 18, 24, 30, 36, 48, 48)]
    flat = [before == after for before, after in pairwise(columns)]
    assert [each == "nothing" for each in drawn(visitor, "shifts", ".bartext")] == flat
    assert rows(visitor, "shifts")[0] == " ".join(["Figure", *map(percent, columns[:-1])])
    visitor.set("study.2", "attacker_retreat")
    expect(visitor.page.get_by_text("No single change moves it")).to_be_visible()


def test_what_it_takes(gallery, visit):
    def least(level):
        return next(attack for attack in range(1, 41) if retreats(attack) >= level)

    visitor = visit(f"{gallery.url}galicia?v=1&tab=takes&attack=9", width=390)
    typed = visitor.page.get_by_label("Target, in percent, typed")
    for text, level in (("58.3", Fraction(583, 1000)), ("66.7", Fraction(667, 1000))):
        typed.fill(text)
        typed.press("Enter")
        expect(visitor.page.locator(".rx-headline")).to_contain_text(f"at least {text}%")
        assert (visitor.settle().headlines(), typed.input_value()) == ([str(least(level))], text)
        figures = [percent(retreats(9, flank=True)), percent(retreats(least(level)))]
        assert drawn(visitor, "ways", ".bartext") == figures
        assert drawn(visitor, "least", ".shape-label-text") == [f"Target: at least {text}%"]
    assert rows(visitor, "ways") == [
        f"Flank attack → Yes {figures[0]} Go there",
        f"Attacker: strength → {least(level)} {figures[1]} Go there",
    ]
    visitor.click("Go there")
    expect(visitor.field("flank")).to_be_checked()
    expect(visitor.page.locator(".rx-verdict")).to_contain_text("reached already")
    visitor.set("takes.percent", 95)
    assert visitor.headlines() == ["Cannot be reached"]
    expect(visitor.page.locator(".rx-verdict")).to_contain_text("cannot be reached")
    asked = visitor.page.locator('[data-key="asked"]')
    expect(asked).to_contain_text("What does it take for “Defender retreats” to be at least 95%?")
    visitor.set("terrain", "swamp")
    expect(asked).to_contain_text("Prohibited as it stands")


def picture(visitor, button, millimetres, caption):
    page = visitor.page
    page.get_by_text("Export", exact=True).click()
    page.get_by_label("Printed width").fill(str(millimetres))
    page.get_by_label("With a caption").set_checked(caption)
    with page.expect_download() as waiting:
        visitor.click(button)
    return waiting.value.path().read_bytes()


def words_in(svg):
    texts = ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")
    return ["".join(text.itertext()) for text in texts]


def test_an_odds_card_and_charts_are_exported_for_print(gallery, visit):
    visitor = visit(f"{gallery.url}galicia?v=1&tab=card&defense=12").set("card.down", "flank")
    attacks = (5, 6, 9, 12, 18, 24, 30, 36, 48)
    figures = {
        words: [f"{float(retreats(attack, 12, flank=flank)):.0%}" for attack in attacks]
        for words, flank in (("No", False), ("Yes", True))
    }
    assert rows(visitor, "card") == [" ".join([words, *row]) for words, row in figures.items()]

    bare = picture(visitor, "Defender retreats as SVG", 85, caption=False)
    assert ElementTree.fromstring(bare).get("width") == "85mm"
    assert sorted(word for word in words_in(bare) if "%" in word) == sorted(figures["No"] + figures["Yes"])
    assert "Game: Battle for Galicia, 1914" not in words_in(bare)
    png = picture(visitor, "Defender retreats as PNG", 127, caption=True)
    assert struct.unpack(">I", png[16:20]) == (1500,)  # Five inches, at 300 dots to the inch.
    assert struct.unpack(">4sIIBI", png[37:54]) == (b"pHYs", 11811, 11811, 1, zlib.crc32(png[37:50]))

    visitor.tab("Sweep")
    expect(visitor.page.get_by_label("Printed width")).to_have_value("127")
    assert "This situation" in drawn(visitor, "sweep", ".legendtext")
    words = words_in(picture(visitor, "Defender retreats as SVG", 170, caption=True))
    assert "Game: Battle for Galicia, 1914" in words
    assert "This situation" not in words

    visitor.page.get_by_text("Export", exact=True).click()
    visitor.page.get_by_label("Printed width").fill("4000")
    visitor.click("Defender retreats as PNG")
    expect(visitor.page.get_by_label("Printed width")).to_be_focused()


@pytest.mark.both_hosts
def test_fight_on_and_long_work_that_yields(gallery, visit):
    twelve = "attack=12&defense=12&attacker_steps=12&defender_steps=12"
    visitor = visit(f"{gallery.url}galicia?v=1&tab=fight&{twelve}").set("fight.retreat_ends", False)
    winners = PEER.fractions(PEER.fought(12, 12, winner))
    shares = [winners[each] for each in ("attacker", "defender", "neither")]
    assert visitor.headlines()[:2] == list(map(percent, shares[:2]))
    in_full = [row.split("% ")[1].split()[0] for row in rows(visitor, "endings")]
    assert in_full == [f"{float(each):.9g}" for each in shares]
    stacks = zip(*(trace["y"] for trace in visitor.chart("rounds")), strict=True)
    assert all(sum(stack) == pytest.approx(1) for stack in stacks)
    assert drawn(visitor, "rounds", ".legendtext") == [
        "Attacker wins",
        "Defender wins",
        "Both are destroyed",
        "Still fighting",
    ]
    means = PEER.means(battle(12, 12, 12, 12))
    visitor.set("fight.split", True)
    assert [row.split()[-3] for row in rows(visitor, "split")[1:]] == [
        f"{float(each):.2f}" for each in means[:2]
    ]

    for name in ("attacker_steps", "defender_steps"):
        typed = visitor.page.locator(f'[data-name="{name}"][type=number]')
        typed.fill("250")
        typed.blur()
    expect(visitor.page.locator(".rx progress")).to_be_visible()
    visitor.set("fight.rounds", 1)
    left = " ".join(f"{float(250 - each):.2f}" for each in means[:2])
    assert rows(visitor, "endings") == [f"Still fighting 100.0% 1 {left}"]
    assert drawn(visitor, "rounds", ".legendtext") == ["Still fighting"]
    assert drawn(visitor, "left", ".legendtext") == ["Attacker", "Defender"]


def test_table_check(gallery, visit):
    visitor = visit(f"{gallery.url}korsun?tab=check")
    assert drawn(visitor, "profile", ".xtick text")[::5] == ["1:4", "3:1", "8:1"]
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


def test_what_it_is_worth(gallery, visit):
    forces = "attackers=2 infantry&defenders=2 infantry, tank"
    visitor = visit(f"{gallery.url}land_battle?v=1&tab=worth&{forces}&worth.budget=16&worth.tries=20")
    assert visitor.headlines()[0] == percent(winning(2))
    rate = 2 + (winning(2, 0, 1) - winning(4)) / (winning(5) - winning(4))
    assert f"worth {3 * rate:.1f},costs 6" in drawn(visitor, "worth", ".bartext")
    search = visitor.page.locator('[data-key="search"]')
    expect(search).to_contain_text("Not proved best")
    visitor.click(f"Try all {len(affordable(16))}")
    expect(search).to_contain_text("Proved best")
    best = max(affordable(16), key=lambda counts: winning(*counts))
    assert visitor.click(f"Use {written(best)}").headlines()[0] == percent(winning(*best))

    visitor.set("study.measure", "formula").set("study.formula", "defender_cost - attaker_cost")
    expect(visitor.page.locator(".rx-alert:visible")).to_contain_text("attacker_cost")
    assert (
        visitor.set("study.formula", "defender_cost - attacker_cost").headlines()[0] == f"{profit(*best):.2f}"
    )
