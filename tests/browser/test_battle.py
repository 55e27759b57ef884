"""A battle set up by pointer and by keyboard, compared, undone and sent as a link."""

from playwright.sync_api import expect


def order(visitor, name):
    return visitor.page.locator(f'[data-order="{name}"] li')


def test_a_battle_is_picked_rearranged_compared_undone_and_linked(visit, gallery):
    visitor = visit(f"{gallery.url}land_battle?attackers=infantry&defenders=infantry")
    page = visitor.page
    assert visitor.headlines()[:2] == ["25.0%", "62.5%"]
    visitor.click("Pin as baseline")

    page.get_by_role("button", name="Attackers: tank, one more").click(click_count=3)
    expect(visitor.field("attackers")).to_have_value("infantry, 3 tank")
    page.get_by_role("spinbutton", name="Attackers: tank").press("ArrowDown")
    expect(visitor.field("attackers")).to_have_value("infantry, 2 tank")
    visitor.field("defenders").fill("Infantry\t2\nBomber\t1")
    visitor.field("defenders").press("Enter")
    expect(visitor.field("defenders")).to_have_value("2 infantry, bomber")
    expect(visitor.field("defenders")).to_be_focused()
    expect(page.locator(".rx-headline").first).to_contain_text("against pinned 25.0%")

    defending = order(visitor, "defender_order")
    defending.nth(4).drag_to(defending.nth(0))
    expect(defending).to_have_text(["Bomber", "Infantry", "Artillery", "Tank", "Fighter"])
    attacking = order(visitor, "attacker_order")
    attacking.nth(0).focus()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowRight")
    expect(attacking).to_have_text(["Artillery", "Tank", "Infantry", "Fighter", "Bomber"])
    expect(attacking.nth(2)).to_be_focused()

    before = visitor.settle().headlines()
    visitor.click("Swap sides")
    expect(attacking.first).to_have_text("Bomber")
    assert visitor.headlines() != before
    page.keyboard.press("Control+z")
    expect(visitor.field("attackers")).to_have_value("infantry, 2 tank")

    visitor.set("retreat", "best")
    figures = visitor.headlines()
    visitor.open(page.url)
    assert visitor.headlines() == figures
    expect(defending.first).to_have_text("Bomber")
    expect(page.locator(".rx-headline").first).to_contain_text("against pinned 25.0%")
    assert [trace["name"] for trace in visitor.chart("battle-choice")] == ["Fight on", "Retreat"]

    # A large battle's rounds follow its figures, unasked.
    visitor.set("attackers", "30 infantry, 15 tanks").set("defenders", "43 infantry")
    assert visitor.chart("battle-rounds")
    visitor.click("Roll the dice")
    expect(page.locator(".rx-rounds tbody tr").first.locator(".rx-die")).to_have_count(88)
