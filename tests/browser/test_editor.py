"""The Rules editor, as someone types into it."""

from playwright.sync_api import expect

TYPED = """die = roll("d6")
if die > 4:
if die == 6:
result = 6
else:
result = 3
elif die > 2:
result = 0
else:
result = 0"""
AS_IT_SHOULD_STAND = [
    'die = roll("d6")',
    "if die > 4:",
    "    if die == 6:",
    "        result = 6",
    "    else:",
    "        result = 3",
    "elif die > 2:",
    "    result = 0",
    "else:",
    "    result = 0",
]
LINES = (
    "lines => lines.map(line => line.textContent.replace(line.querySelector('.rx-value')?.textContent, ''))"
)


def test_else_and_elif_go_level_with_their_if_and_a_slip_says_what_to_type(gallery, visit):
    user = visit(gallery.url + "workbench").click("Blank rules").tab("Rules")
    page = user.page
    page.locator(".cm-content").click()
    page.keyboard.press("Control+a")
    page.keyboard.type(TYPED)
    user.settle()
    assert page.locator(".cm-line").evaluate_all(LINES) == AS_IT_SHOULD_STAND
    assert user.headlines()[0] == "1.50"

    page.keyboard.type(" if die > 1 and die = 2 else 1")
    expect(page.get_by_role("alert")).to_contain_text("Try: result = 0 if die > 1 and die == 2 else 1")
