import re
from itertools import product
from random import Random

import pytest
from playwright.sync_api import expect

from explorer.core.measures import percent
from explorer.games.galicia import combat
from tests.browser.driver import running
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


def test_exports(visit, gallery, tmp_path):
    visitor = visit(gallery.url + "galicia")
    assert export(visitor, "Results as CSV", tmp_path).read_text("utf-8-sig").startswith("attacker_loss,")
    assert export(visitor, "All tables as xlsx", tmp_path).read_bytes().startswith(b"PK")
    assert export(visitor, "Losses as PNG", tmp_path).read_bytes().startswith(b"\x89PNG")
    assert "CE levels lost" in export(visitor, "Losses as SVG", tmp_path).read_text()
    aid = export(visitor, "Player aid as HTML", tmp_path)

    visitor.page.get_by_text("Export", exact=True).click()
    visitor.click("Build a page").set("live.defense", False).click("Build the page")
    visitor.open(download(visitor, re.compile("Download the page"), tmp_path).as_uri())
    assert visitor.set("flank", False).headlines()[0] == "41.7%"

    visitor.page.goto(aid.as_uri())
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type /Page\b", visitor.page.pdf(format=paper))) == 1


def test_a_published_folder_runs_under_plain_voila(visit, tmp_path):
    assert run("publish", "galicia", tmp_path).returncode == 0
    with running("voila", cwd=tmp_path) as server:
        visitor = visit(server.url)
        assert visitor.set("flank", False).headlines()[0] == "41.7%"
        assert visitor.chart("combat-0")[0]["name"] == "Attacker"
        visitor.page.close()


def test_a_page_with_no_server_matches_the_library(visit, tmp_path):
    varied = {name: combat.inputs[name].values() for name in ("attack", "hexside", "flank", "terrain")}
    done = run("publish", "galicia", tmp_path, "defense=5", "--static", "--vary", ",".join(varied))
    assert done.returncode == 0, done.stderr
    visitor, asked = visit(), []
    visitor.context.route(
        re.compile("^(?!file:|blob:|data:)"), lambda route: asked.append(route) or route.abort()
    )
    visitor.open((tmp_path / "index.html").as_uri())
    expect(visitor.page.locator(".rx-fixed").first).to_contain_text("Defender: strength: 5")

    for values in Random(1).sample([each for each in product(*varied.values()) if "swamp" not in each], 8):
        situation = dict(zip(varied, values, strict=True))
        for name, value in situation.items():
            visitor.set(name, value)
        result = combat(defense=5, **situation)
        assert visitor.headlines() == [each.show(each.of(result.chance)) for each in combat.headlines]
        crt = next(light for light in result.lights if light.table == "crt")
        assert visitor.lit("crt") == [
            f"{combat.tables['crt'].cells[r][c]} {percent(share)}" for (r, c), share in crt.cells.items()
        ]
        assert visitor.page.locator(".rx-chip").first.inner_text() == f"Attack {situation['attack']}"
        assert visitor.chart("combat-1")[1]["y"][situation["attack"] - 1] == float(
            result.mean("defender_loss")
        )

    visitor.click("At least")
    at_least_two = sum(share for lost, share in result.distribution("attacker_loss").items() if lost >= 2)
    assert visitor.chart("combat-0")[0]["y"][2] == pytest.approx(float(at_least_two))
    figures = visitor.headlines()
    visitor.page.wait_for_url(re.compile("at_least"))
    assert visitor.open(visitor.page.url + "&defense=9").headlines() == figures
    expect(visitor.page.locator(".rx-notices")).to_contain_text("defense")
    expect(visitor.set("terrain", "swamp").page.locator(".rx-prohibited")).to_be_visible()
    assert asked == []
