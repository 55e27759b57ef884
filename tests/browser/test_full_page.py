"""What only the full page does. The tests marked `both_hosts` hold it to the served dashboard."""

import json
import re
import shutil
import subprocess
import zlib
from base64 import urlsafe_b64encode

import pytest
from playwright.sync_api import expect

from explorer import publish_page
from explorer.analysis.study import finish
from explorer.games import galicia
from explorer.runtime import packages, parcels
from tests.browser.conftest import do_without
from tests.browser.driver import wait_until
from tests.browser.firefox import FIREFOX, firefox
from tests.browser.test_sharing import export
from tests.browser.test_workbench import upload

# Counted off the CRT: the defender retreats on 21 rolls in 36 at 2:1, and on 30 at 3:1.
AT_2_TO_1, AT_3_TO_1 = "58.3%", "83.3%"
# This overflows the browser's stack, which ends Python.
DEEP_GAME = f'format = 2\n[procedures.p]\noutcomes = ["x"]\nrules = "x = 1{" + 1" * 10_000}"'


@pytest.fixture(scope="module")
def galicia_file(gallery_file):
    file = gallery_file.file.with_name("galicia.html")
    publish_page(galicia.combat, file, attack=12, defense=6)
    return file


def foot(visitor):
    return visitor.page.locator("#foot")


def test_the_opening_shows_with_no_script_and_a_page_that_cannot_run_says_so(visit, galicia_file, tmp_path):
    reader = visit(java_script_enabled=False)
    reader.page.goto(galicia_file.as_uri())
    assert reader.headlines()[0] == AT_2_TO_1
    assert len(reader.lit("crt")) == 11
    expect(reader.field("attack")).to_be_disabled()
    expect(foot(reader)).to_contain_text("with JavaScript on")
    licences = reader.page.locator("#licences").text_content()
    for name in (
        "Mozilla Public License",
        "PYTHON SOFTWARE FOUNDATION",
        "NumPy Developers",
        "Plotly",
        "HiGHS",
    ):
        assert name in licences

    old = visit(charts=False)
    old.page.add_init_script("delete window.Worker")
    old.page.goto(galicia_file.as_uri() + "?v=1&attack=18")
    expect(foot(old)).to_contain_text("This browser cannot run the page")
    assert old.headlines() == []  # The opening figures are not the link's.

    cut = tmp_path / "cut.html"
    cut.write_bytes(galicia_file.read_bytes()[:1_000_000])
    old.new_tab().page.goto(cut.as_uri())
    expect(foot(old)).to_contain_text("cut short")


def test_work_outlasts_its_tab_and_another_link_and_is_passed_on_in_a_new_page(visit, galicia_file, tmp_path):
    designer = visit(galicia_file.as_uri(), charts=False)
    designer.click("Edit table").cell("crt", 5, 5).click()
    designer.settle().page.keyboard.type("- / -\n")  # The six 7s no longer make the defender retreat.
    assert designer.settle().headlines()[0] == "41.7%"
    expect(foot(designer)).to_contain_text("kept in this browser")

    designer.new_tab().open(galicia_file.as_uri() + "?v=1&attack=18&defense=6")
    assert designer.headlines()[0] == AT_3_TO_1
    foot(designer).get_by_text("Earlier work (1)").click()
    expect(foot(designer).get_by_role("link", name="Battle for Galicia")).to_be_visible()

    designer.new_tab().open(galicia_file.as_uri())
    assert designer.headlines()[0] == "41.7%"
    assert designer.click(re.compile("^Undo")).headlines()[0] == AT_2_TO_1
    passed_on = export(designer.click(re.compile("^Redo")), "Full page as HTML", tmp_path)
    designer.leave()
    assert passed_on.stat().st_size < 22_000_000

    friend = visit(charts=False)
    friend.page.goto(passed_on.as_uri())
    assert friend.headlines()[0] == "41.7%"
    assert friend.settle().set("attack", 18).headlines()[0] == AT_3_TO_1
    assert friend.set("attack", 12).headlines()[0] == "41.7%"
    expect(friend.cell("crt", 5, 5)).to_contain_class("rx-changed")


MARKUP = "</script><img src=x onerror=alert(1)><!--"
WEB_PAGE = "<table><tr><th>Die<th>1:1<th>2:1<tr><td>1-4<td>AR<td>DR<tr><td>5-6<td>DR<td>DE</table>"


def test_the_workbench_keeps_text_as_text_and_asks_no_host(visit, gallery_file, server, tmp_path):
    publish_page("workbench", tmp_path / "workbench.html")
    user, asked = visit(charts=False), []
    user.page.on("response", lambda response: response.url.startswith("http") and asked.append(response.url))
    user.open((tmp_path / "workbench.html").as_uri())
    upload(user, "upload-table", "crt.html", WEB_PAGE.encode())
    expect(user.cell("read", 1, 1)).to_have_text("DE")
    user.click("Show the chances").tab("Describe").set("title", MARKUP)
    user.tab("Rules").click("Take over the formulas")
    expect(user.page.locator(".cm-content")).to_contain_text("roll(")
    figures = user.tab("Combat").headlines()
    assert user.errors == []

    upload(user, "open-game", "deep.toml", DEEP_GAME.encode())
    expect(user.page.locator(".rx-banner")).to_contain_text("too deeply nested", timeout=90_000)
    assert user.settle().headlines() == figures
    passed_on = export(user, "Full page as HTML", tmp_path)

    assert (
        user.page.evaluate("url => fetch(url, {mode: 'no-cors'}).catch(() => 'refused')", server.url)
        == "refused"
    )
    assert asked == []
    user.leave()
    user.errors.clear()  # The browser logs the overflow and the refusal.

    friend = visit(charts=False)
    friend.page.goto(passed_on.as_uri())
    assert (friend.page.locator(".rx h2").inner_text(), friend.headlines()) == (MARKUP, figures)
    assert friend.page.locator("img").count() == 0
    assert friend.page.locator("#foot progress, #foot[data-state=idle]").count() == 1


def test_a_link_that_overflows_the_stack_is_refused_with_no_reload(visit, galicia_file):
    packed = urlsafe_b64encode(zlib.compress(json.dumps({"game": DEEP_GAME}).encode()))
    reader, loads = visit(charts=False), []
    reader.page.on("domcontentloaded", loads.append)
    reader.page.goto(f"{galicia_file.as_uri()}?v=1&own=1#{packed.decode()}")
    expect(foot(reader)).to_contain_text("too deeply nested", timeout=90_000)
    expect(reader.page.locator(".rx-page")).to_contain_text("could not be opened")
    assert len(loads) == 1

    foot(reader).get_by_role("link", name="Start afresh").click()
    expect(reader.page.locator(".rx-headline b").first).to_have_text(AT_2_TO_1)
    reader.leave()
    reader.errors.clear()  # The browser logs the overflow.


def test_firefox_runs_the_page_from_disk_and_prints_its_aid(browser, galicia_file, tmp_path):
    if not FIREFOX or not shutil.which("pdftotext"):
        do_without("no firefox or no pdftotext on PATH")
    with firefox(tmp_path) as tab:
        tab.open(galicia_file.as_uri() + "?v=1&attack=18&defense=6")
        tab.wait_for("#explorer:enabled .rx-plot .main-svg")
        assert tab.text(".rx-headline b") == AT_3_TO_1
        tab.click("[data-act=export-aid]")
        aid = tmp_path / "battle-for-galicia-1914-player-aid.html"
        wait_until(lambda: aid.exists() and aid.stat().st_size, "the aid is saved")
        tab.open(aid.as_uri())
        (tmp_path / "aid.pdf").write_bytes(tab.pdf())
    printed = subprocess.check_output(["pdftotext", "-layout", tmp_path / "aid.pdf", "-"], text=True)
    assert printed.count("\f") in (1, 2, 3)
    assert re.search(r"2d6 +1:3 +1:2 .* 3:1 +4:1", printed)


def test_a_machine_with_no_npm_fetches_and_runs_pyodide_through_deno(
    browser, gallery_file, tmp_path, monkeypatch
):
    monkeypatch.setenv("RULE_EXPLORER_CACHE", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    fetched = finish(packages.npm_packages())
    compiled = finish(parcels._compiled({"module.py": b"answer = 42"}, fetched / "pyodide"))
    assert b"answer" in compiled["module.pyc"]
    assert len(list(tmp_path.glob("deno-*"))) == 1
