import re
from itertools import product
from random import Random

import pytest
from playwright.sync_api import expect

from explorer.gamefile.shipped import BUILT_IN, built_in
from explorer.render.aid import player_aid
from tests.app.test_exports import wide_game
from tests.browser.driver import running
from tests.peers import CRT_TEXT, Icepool, battle
from tests.test_cli import run


def download(visitor, button, folder):
    with visitor.page.expect_download() as waiting:
        visitor.click(button)
    waiting.value.save_as(folder / waiting.value.suggested_filename)
    return folder / waiting.value.suggested_filename


def export(visitor, button, folder):
    visitor.page.get_by_text("Export", exact=True).click()
    return download(visitor, button, folder)


def test_a_copied_link_reproduces_edits_baseline_and_figures(visit, gallery):
    author = visit(gallery.url + "galicia").click("Edit table")
    author.context.grant_permissions(["clipboard-read", "clipboard-write"])
    author.cell("crt", 5, 6).click()
    author.settle().page.keyboard.type("+1 / -\n")
    author.settle().set("shift_order", "hold_first").set("attacker_artillery", 15).click("Copy link")
    expect(author.page.get_by_role("button", name="Copied")).to_be_visible()
    reader = visit(author.page.evaluate("navigator.clipboard.readText()"))
    tiles = reader.page.locator(".rx-headline").all_inner_texts()
    assert tiles == author.page.locator(".rx-headline").all_inner_texts()
    assert "-16.7 pts against pinned 72.2%" in tiles[0]
    assert reader.field("shift_order").input_value() == "hold_first"


@pytest.mark.both_hosts
def test_exports(visit, gallery, tmp_path):
    visitor = visit(gallery.url + "galicia")
    assert export(visitor, "Results as CSV", tmp_path).read_text("utf-8-sig").startswith("attacker_loss,")
    assert export(visitor, "All tables as xlsx", tmp_path).read_bytes().startswith(b"PK")
    assert export(visitor, "Losses as PNG", tmp_path).read_bytes().startswith(b"\x89PNG")
    chart = export(visitor, "Losses as SVG", tmp_path)
    assert chart.name == "battle-for-galicia-1914-losses.svg"
    for words in ("CE levels lost", "Battle for Galicia", "Flanking across a river", "Baseline: None"):
        assert words in chart.read_text()
    aid = export(visitor, "Player aid as HTML", tmp_path)

    visitor.page.get_by_text("Export", exact=True).click()
    visitor.click("Build a page").set("live.defense", False).click("Build the page")
    visitor.open(download(visitor, re.compile("Download the page"), tmp_path).as_uri())
    assert visitor.set("flank", False).headlines()[0] == "41.7%"

    visitor.page.goto(aid.as_uri())
    expect(visitor.page.get_by_text("Divide the attack by the defense")).to_be_visible()


# A browser would shrink the page to print anything wider, and a word that breaks is hard to read.
FAULTS_ON_PAPER = """() => {
    const faults = [], sheet = document.querySelector("main").getBoundingClientRect();
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), range = new Range();
    while (texts.nextNode()) {
        const text = texts.currentNode, holder = text.parentElement;
        range.selectNode(text);
        if (parseFloat(getComputedStyle(holder).fontSize) * 0.75 < 7.999) faults.push(`small: ${text.data}`);
        if (range.getBoundingClientRect().right - sheet.left > 704) faults.push(`past 186 mm: ${text.data}`);
        if (holder.matches("td, th") && range.getClientRects().length > text.data.split(/[ -]/).length)
            faults.push(`broken: ${text.data}`);
    }
    return faults;
}"""


def test_player_aids_fit_the_paper_at_8_points_or_more_and_a_built_in_game_on_two_pages(visit):
    page = visit().page
    page.emulate_media(media="print")
    for game in (*map(built_in, BUILT_IN), wide_game()):
        page.set_content(player_aid(game, game))
        assert page.evaluate(FAULTS_ON_PAPER) == [], game.title
        for paper in ("A4", "Letter"):
            assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) in (1, 2), game.title


def test_a_published_folder_runs_under_plain_voila(visit, tmp_path):
    assert run("publish", "galicia", tmp_path).returncode == 0
    with running("voila", cwd=tmp_path) as server:
        visitor = visit(server.url + "?template=zz")
        assert visitor.set("flank", False).headlines()[0] == "41.7%"
        assert visitor.chart("combat-0")[0]["name"] == "Attacker"
        visitor.page.close()
    # Plain Voila's template still names two CDN stylesheets, which the browser must refuse to fetch.
    assert len([error for error in visitor.errors if "Content Security Policy" in error]) == 2
    visitor.errors[:] = [error for error in visitor.errors if "cdn.jsdelivr.net" not in error]


def percent(share):
    return f"{float(share):.1%}"


def test_a_page_with_no_server_agrees_with_icepool(visit, tmp_path):
    varied = {"attack": range(1, 41), "hexside": ("none", "river", "ridge_and_river"), "flank": (False, True)}
    live = "attack,hexside,flank,terrain"
    done = run("publish", "galicia", tmp_path, "attack=60", "defense=5", "--static", "--vary", live)
    assert done.returncode == 0, done.stderr
    visitor, asked = visit(), []
    visitor.context.route(
        re.compile("^(?!file:|blob:|data:)"), lambda route: asked.append(route) or route.abort()
    )
    visitor.open((tmp_path / "index.html").as_uri())
    expect(visitor.page.locator(".rx-fixed").first).to_contain_text("Defender: strength: 5")
    assert visitor.page.locator(".rx-chip").first.inner_text() == "Attack 60"

    for values in Random(1).sample(list(product(*varied.values())), 8):
        situation = dict(zip(varied, values, strict=True))
        for name, value in situation.items():
            visitor.set(name, value)
        key = battle(defense=5, **situation)
        lost, inflicted, repulse, retreat = Icepool().combat(*key).marginals
        shown = visitor.headlines()
        assert shown[:2] == [percent(each.probability(">", 0)) for each in (retreat, repulse)]
        assert sorted(map(float, shown[2:])) == pytest.approx(
            sorted([lost.mean(), inflicted.mean()]), abs=0.0051
        )
        assert visitor.lit("crt") == [
            f"{cells[key[0]]} {percent((6 - abs(roll - 7)) / 36)}" for roll, cells in CRT_TEXT.items()
        ]
        assert f"Attack {situation['attack']}" in visitor.page.locator(".rx-chip").all_inner_texts()
        assert visitor.chart("combat-1")[1]["y"][situation["attack"] - 1] == float(inflicted.mean())

    visitor.click("At least")
    assert visitor.chart("combat-0")[0]["y"][2] == pytest.approx(float(lost.probability(">=", 2)))
    figures = visitor.headlines()
    visitor.page.wait_for_url(re.compile("at_least"))
    assert visitor.open(visitor.page.url + "&defense=9&attack=50").headlines() == figures
    expect(visitor.page.locator(".rx-notices")).to_contain_text(re.compile("defense.*takes 1 to 40, 60, so"))
    expect(visitor.set("terrain", "swamp").page.locator(".rx-prohibited")).to_be_visible()
    assert asked == []


@pytest.mark.parametrize("live", ["attack,attacker_cannot_retreat", "attack,attacker_cannot_retreat,column"])
def test_a_picked_column_holds_on_a_page_with_no_server_until_a_strength_moves(visit, tmp_path, live):
    file = tmp_path / "page.html"
    assert run("publish", "galicia", file, "column=4:1", "--vary", live).returncode == 0
    visitor = visit(file.as_uri())
    note = visitor.page.locator(".rx-picked")
    # Counted off the CRT: the defender retreats on 33 rolls in 36 at 4:1, and on 21 at 2:1.
    assert visitor.set("attacker_cannot_retreat", True).headlines()[0] == "91.7%"
    expect(note).to_contain_text("Column 4:1")
    expect(visitor.page.locator('.rx-idle [data-name="attack"]').first).to_be_visible()
    assert visitor.set("attack", 12).headlines()[0] == "58.3%"
    expect(note).to_have_count(0)
    visitor.page.wait_for_url(re.compile("attack=12"))
    assert visitor.open(visitor.page.url).headlines()[0] == "58.3%"
