import re

import pytest
from playwright.sync_api import expect

from tests.browser.test_sharing import export


def fill(visitor, label, text):
    box = visitor.page.get_by_label(label, exact=True)
    box.fill(text)
    box.blur()
    visitor.settle()


def figures(visitor, heading):
    cells = visitor.page.locator(f'[data-table="targets"] [data-figures="{heading}"] td').all_inner_texts()
    return [cell.split()[0] for cell in cells]


@pytest.mark.both_hosts
def test_from_targets_to_a_draft_an_edit_two_versions_and_the_aid(visit, gallery, tmp_path):
    designer = visit(gallery.url + "workbench").click("Draft a table")
    fill(designer, "Name of the game", "Ambush")
    fill(designer, "Columns, from the attacker's worst to best", "1:1, 2:1, 3:1")
    fill(designer, "Attacker wins, target at 1:1", "40")
    expect(designer.page.locator('[data-key="verdict"]')).to_contain_text("83.3%, 3.3 points over")
    designer.click("Try 1d20").click("Use this draft")
    assert figures(designer, "Gives") == ["40.0%", "60.0%", "80.0%"]
    designer.tab("Versions").click("Keep as a version").tab("Targets")

    designer.cell("crt", 0, 0).click()
    designer.settle().page.keyboard.type("DE\n")
    expect(designer.page.locator(".rx-missed")).to_contain_text("+5.0 pts")
    gives, target = designer.chart("aim-0")
    assert (gives["y"], target["y"]) == ([0.45, 0.6, 0.8], [0.4, None, 0.8])
    designer.click("Lock cells").cell("crt", 0, 0).click()
    designer.settle().click("Propose the fewest changes")
    assert figures(designer, "Proposed")[0] == "40.0%"
    designer.click("Accept 1 change").click(re.compile("^Undo"))
    assert figures(designer, "Gives")[0] == "45.0%"

    fill(designer.tab("Versions"), "Version's name", "Playtest 2")
    designer.click("Keep as a version").set("versions.to", ":Playtest 2")
    designer.page.reload()
    expect(designer.page.locator(".rx-cells li")).to_have_text(
        ["Combat Results Table, row 1, column 1:1: AE → DE"]
    )
    expect(designer.page.locator('[data-table="effects-0"] tbody tr').first).to_contain_text("40.0% → 45.0%")

    aid = export(designer, "Player aid as HTML", tmp_path)
    assert aid.name.startswith("ambush") and "Playtest 2" in aid.read_text("utf-8")

    designer.tab("Rules").click("Take over the formulas")
    steps = designer.page.locator(".rx-aid-steps")
    expect(steps).to_contain_text("round down to a column")
    fill(designer, "Steps for the player aid", "Throw {crt.dice}.\n- Then <b>sigh</b>.")
    expect(steps.locator("p")).to_have_text(["Throw 1d20.", "Then <b>sigh</b>."])
    assert "Throw 1d20." in export(designer, "Player aid as HTML", tmp_path).read_text("utf-8")
