import re
from fractions import Fraction
from itertools import product

import pytest
from playwright.sync_api import expect

from tests.browser.driver import running
from tests.files.formats import xlsx

TABLE = "Die\t1:1\t2:1\t3:1\n1-2\tAE\tAR\tEX\n3-4\tAR\tDR\tDR\n5-6\tDR\tDR\tDE\n"


def upload(user, act, name, content):
    chooser = user.page.locator(f'input[type=file][data-act="{act}"]').first
    chooser.set_input_files({"name": name, "mimeType": "application/octet-stream", "buffer": content})


def reloaded(user, holding):
    user.page.wait_for_function("text => location.href.includes(text)", arg=holding)
    user.page.reload()
    user.page.wait_for_selector(".rx-header")
    return user.settle()


def saved(user, folder):
    user.page.locator("summary", has_text="Game").click()
    with user.page.expect_download() as download:
        user.click("Save game file")
    download.value.save_as(file := folder / download.value.suggested_filename)
    return file


def press(user, *keys):
    for key in keys:
        user.page.keyboard.press(key)
    return user.settle()


@pytest.mark.both_hosts
def test_paste_edit_compare_reload_and_undo(gallery, visit):
    user = visit(gallery.url + "workbench", charts=False).set("paste", TABLE)
    expect(user.field("dice")).to_have_value("1d6")
    assert "%" not in user.page.locator(".rx-body").inner_text()
    assert user.click("Show the chances").headlines()[:2] == ["66.7%", "33.3%"]

    user.click("Edit table").cell("crt", 0, 1).click()
    user.settle().cell("crt", 0, 1).locator("input").fill("DE")
    user.page.keyboard.press("Enter")
    expect(user.page.locator(".rx-headline").first).to_contain_text("+33.3")
    expect(user.cell("crt", 0, 1)).to_contain_class("rx-changed")
    user.tab("Describe").set("tables.0.results.0.attacker_loss", 1).set("title", "Ford & Bridge")
    figures = user.tab("Combat").set("defender_steps", 9).headlines()
    assert figures == ["100.0%", "0.0%", "0.00", "3.00"]

    assert reloaded(user, "defender_steps=9").headlines() == figures
    expect(user.page.locator(".rx-headline").first).to_contain_text("+33.3")

    assert press(user, "Control+z").page.locator(".rx h2").inner_text() == "My game"
    assert (
        user.click(re.compile("^Undo: change AE")).click(re.compile("^Undo: edit")).headlines()[0] == "66.7%"
    )
    assert press(user, "Control+Shift+z").headlines()[0] == "100.0%"
    assert user.page.evaluate("window.ruleExplorerCodeMirror") is None


FIRE = "1d6\t1-3\t4+\n1-2\t-\t1\n3-4\t1\t1\n5-6\t1\t2"
RETURN_FIRE = """defender_loss = roll(fire, band(fire, attack))
attacker_loss = roll(fire, band(fire, defense - defender_loss))
broken = False
if defender_loss:
broken = roll("2d6") + defender_loss > morale"""


def by_hand(attack, defense, morale):
    """The attacker's mean loss, and the chance that the defender breaks."""

    def fire(strength, die):
        return ((0, 1, 1), (1, 1, 2))[strength >= 4][(die - 1) // 2]

    ways = [
        (
            fire(defense - fire(attack, one), two),
            fire(attack, one) > 0 and fire(attack, one) + sum(check) > morale,
        )
        for one, two, *check in product(range(1, 7), repeat=4)
    ]
    lost, broken = (float(Fraction(sum(each), len(ways))) for each in zip(*ways, strict=True))
    return [f"{lost:.2f}", f"{broken:.1%}"]


def build_return_fire_and_morale(user):
    page = user.page
    user.click("Blank rules").set("title", "Volleys").tab("Start").set("paste", FIRE)
    user.click("Add as a further table").set("table.name", "Fire").tab("Rules")
    page.locator(".cm-content").click()
    press(user, "Control+a").page.keyboard.type(RETURN_FIRE)  # The editor indents the last line itself.
    expect(page.locator(".rx-mistaken .cm-lintRange")).to_have_text("attack")
    assert user.settle().headlines() == []
    for name in ("attack", "defense", "morale"):
        user.click(f"Add {name} as a slider")
    user.click("Chart attacker_loss in place of result").set("outcomes.add", "broken")
    user.click("Add a headline figure").set("headlines.0.kind", "mean")
    user.click("Add a headline figure").set("headlines.1.formula", "broken")
    assert user.set("attack", 2).set("defense", 4).set("morale", 7).headlines() == by_hand(2, 4, 7)
    expect(page.locator(".rx-value").first).to_have_text("0: 33.3% · 1: 66.7%")

    user.set("inputs.2.name", "Nerve")
    expect(page.locator(".cm-content")).to_contain_text("defender_loss > nerve")
    page.locator(".cm-content").focus()
    press(user, "Control+End").page.keyboard.type(" + ner")
    expect(page.locator(".cm-tooltip-autocomplete")).to_contain_text("nerve")
    assert press(user, "Tab").headlines() == by_hand(2, 4, 14)
    assert press(user, "Control+z").headlines() == by_hand(2, 4, 7)
    expect(press(user, "Escape", "Tab").page.locator(".cm-content")).not_to_be_focused()


def build_house_rule(user):
    """Élan is worth +1, as an assault from the rear is. Gives the figures that it should lead to."""
    page = user.page
    user.tab("Start").click("Custoza: Fields of Doom")
    before, wanted = user.set("terrain", "clear").headlines(), user.set("rear", True).headlines()
    user.set("rear", False).click("Add a tick box").page.keyboard.type("elan\n")
    assert user.settle().field("elan").count() == 0
    page.locator(".cm-line", has_text="ratio = stop(").click(position={"x": 9, "y": 9})
    press(user, "Home", "ArrowDown", "ArrowDown", "ArrowDown", "Home").page.keyboard.insert_text(
        "if elan:\n    drm += 1  # élan\n"
    )
    assert user.settle().headlines() == before != wanted
    assert user.set("elan", True).headlines() == wanted
    return wanted


def test_two_games_are_built_on_the_page_and_outlast_a_restart(gallery, visit, tmp_path):
    user, hosts = visit(), set()
    user.page.on("request", lambda request: hosts.add(re.sub(r"^blob:|(?<=\d)/.*", "", request.url)))
    build_return_fire_and_morale(user.open(gallery.url + "workbench"))
    volleys = saved(user, tmp_path)
    with_elan = build_house_rule(user)
    custoza = saved(user, tmp_path)
    assert {host for host in hosts if host.startswith("http")} == {gallery.url.rstrip("/")}
    user.leave()

    with running("rule-explorer", "serve", volleys.name, cwd=tmp_path) as server:
        user = visit(server.url)
        assert (volleys.name, user.headlines()) == ("volleys.toml", by_hand(2, 4, 7))
        upload(user, "open-game", custoza.name, custoza.read_bytes())
        expect(user.page.locator(".rx h2")).to_have_text("Custoza: Fields of Doom (my copy)")
        assert user.headlines() == with_elan
        assert user.tab("Movement").headlines()
        user.leave()


@pytest.mark.both_hosts
def test_uploads_and_forms_on_a_phone(gallery, visit):
    user = visit(gallery.url + "workbench", width=390, height=800)
    upload(user, "upload-table", "huge.csv", b"x" * 12_000_000)
    expect(user.page.locator(".rx-banner")).to_contain_text("past the limit of 2 MB")
    upload(user, "upload-table", "crt.xlsx", xlsx([line.split("\t") for line in TABLE.splitlines()]))
    expect(user.cell("read", 2, 2)).to_have_text("DE")
    assert user.click("Show the chances").lit("crt") == ["AR 33.3%", "DR 33.3%", "DR 33.3%"]
    for tab in ("Describe", "Rules", "Tables", "Start"):
        user.tab(tab)
        if tab == "Rules":
            user.click("Take over the formulas")
        assert user.page.locator(".rx").first.evaluate("page => page.scrollWidth <= page.clientWidth"), tab
        sizes = user.page.locator(".rx button:visible").evaluate_all(
            "all => all.map(each => Math.min(each.offsetWidth, each.offsetHeight))"
        )
        assert min(sizes) >= 24, tab


def is_uncovered(field):
    """Whether a click at its middle, and near its right edge, would reach it."""
    return field.evaluate(
        """field => {
            const { left, right, top, bottom } = field.getBoundingClientRect();
            const ys = (top + bottom) / 2;
            return [(left + right) / 2, right - 3].every(x => document.elementFromPoint(x, ys) === field);
        }"""
    )


def test_the_keyboard_changes_only_what_it_is_told_to_on_a_phone(gallery, visit):
    user = visit(gallery.url + "workbench", width=390, height=700).click("River Crossing")
    user.field("tables.0.rows.3.0").focus()
    for column in range(1, 8):
        assert is_uncovered(press(user, "Tab").field(f"tables.0.rows.3.{column}")), column
    user.field("modifiers.0.name").focus()
    user.field("tables.0.rows.0.1").focus()
    assert is_uncovered(press(user, "Tab").field("tables.0.rows.0.2"))

    undo, columns = user.page.locator('[data-act="undo"]'), user.field("rules.columns")
    columns.focus()
    expect(press(user, "ArrowDown", "ArrowDown").field("rules.columns")).to_have_value("difference")
    expect(press(user, "Escape").field("rules.columns")).to_have_value("odds")
    expect(undo).to_have_text("Undo: start from River Crossing")
    user.field("rules.rounding").focus()
    press(user, "ArrowDown", "ArrowDown", "Enter")
    user.field("rules.fractions").focus()
    press(user, "ArrowDown", "Tab")
    expect(user.field("rules.rounding")).to_have_value("nearest_whole")
    expect(user.field("rules.fractions")).to_have_value("down")
    press(user, "Control+z", "Control+z")
    expect(undo).to_have_text("Undo: start from River Crossing")


def locked(user):
    """What the locked cells say."""
    cells = user.tab("Targets").page.locator('[data-table="crt"] td', has_text="■").all_inner_texts()
    return [text.replace("■", "").strip() for text in cells]


def test_locks_versions_and_tuning_keep_what_they_were_given(gallery, visit):
    user = visit(gallery.url + "workbench").click("Draft a table").click("Use this draft")
    user.cell("crt", 0, 4).click()
    user.settle().cell("crt", 0, 4).locator("input").fill("AE")
    press(user, "Enter").tab("Versions").click("Keep as a version").tab("Targets").click("Lock cells")
    user.cell("crt", 0, 4).click()
    assert locked(user.settle()) == ["AE"]
    assert locked(user.tab("Versions").click("Go back to Version 1")) == []
    assert locked(press(user, "Control+z")) == ["AE"]
    assert locked(user.click("Draft it again…").click("Replace the table with this")) == ["AE"]

    user.tab("Describe").set("tables.0.headings.0.5", "5:1")
    expect(user.page.locator(".rx-remark")).to_contain_text("That also changed the locks.")
    assert locked(user.click("Remove row 3")) == ["AE"]
    assert locked(user.tab("Describe").set("tables.0.dice", "3d6").click("Fit the rows to 3d6")) == ["AE"]

    target = user.page.get_by_label("Attacker wins, target at 2:1")
    target.fill("10%")
    press(user, "Enter").click("Propose the fewest changes").click(re.compile("^Accept"))
    user.click(re.compile("^Undo: tune"))
    expect(user.page.get_by_role("button", name="Propose the fewest changes")).to_be_enabled()


def test_renames_follow_and_no_typing_is_lost(gallery, visit, tmp_path):
    user = visit(gallery.url + "workbench")
    upload(user, "upload-table", "crt.xlsx", xlsx([line.split("\t") for line in TABLE.splitlines()]))
    expect(user.cell("read", 2, 2)).to_have_text("DE")
    expect(reloaded(user, "tab=paste").cell("read", 2, 2)).to_have_text("DE")
    user.click("Show the chances").tab("Rules").click("Take over the formulas")
    editor, rule = user.page.locator(".cm-content"), 'rout = column >= "3:1"'
    editor.focus()
    press(user, "Control+End").page.keyboard.insert_text(rule)
    user.settle().tab("Tables").tab("Rules")
    editor.focus()
    press(user, "Control+a", "Delete").click(re.compile("^Undo"))
    expect(editor).to_contain_text(rule)

    user.tab("Tables").set("table.headings.0.3", "3-1")
    expect(user.page.locator(".rx-remark")).to_contain_text("That also changed the rules (line")
    user.click("Add a die").click("Add a deck").set("decks.0.faces", "2 charge 4 nothing")
    expect(user.field("decks.0.faces")).to_have_value("2 × charge, 4 × nothing")
    expect(user.field("dice.0.faces")).to_have_value("2 × hit, 4 × miss")

    # As at the end of a long drag: the address is changed no more until a gap ends, and a reload comes first.
    user.tab("Combat").page.evaluate(
        """() => {
            const wait = setTimeout;
            performance.now = () => -1e9;
            window.setTimeout = (then, ms) => (ms === 500 ? 0 : wait(then, ms));
        }"""
    )
    assert "attack=39" not in user.set("attack", 20).set("attack", 39).page.url
    user.page.reload()
    expect(user.field("attack")).to_have_value("39")

    user.tab("Rules").click("Whole file").field("file").focus()
    press(user, "Control+End").page.keyboard.type("# mine\n[oops")
    typed = user.settle().field("file").input_value()
    assert typed.endswith("# mine\n[oops") and 'column >= "3-1"' in typed
    expect(reloaded(user, "tab=rules").field("file")).to_have_value(typed)
    assert saved(user, tmp_path).read_text("utf-8") == typed
