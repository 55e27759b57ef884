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


def test_paste_edit_compare_save_and_open_again(gallery, visit, tmp_path):
    user = visit(gallery.url + "workbench").set("paste", TABLE)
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

    user.page.locator("summary", has_text="Game").click()
    with user.page.expect_download() as download:
        user.click("Save game file")
    assert download.value.suggested_filename == "ford-bridge.toml"
    download.value.save_as(file := tmp_path / "mine.toml")
    user.leave()

    other = visit(gallery.url + "workbench")
    upload(other, "open-game", file.name, file.read_bytes())
    expect(other.page.locator(".rx h2")).to_have_text("Ford & Bridge")
    assert other.headlines() == figures
    other.leave()
    with running("rule-explorer", "serve", file.name, cwd=tmp_path) as server:
        served = visit(server.url)
        assert served.headlines() == figures
        served.leave()


def test_uploads(gallery, visit):
    user = visit(gallery.url + "workbench", width=390, height=800)
    upload(user, "upload-table", "huge.csv", b"x" * 12_000_000)
    expect(user.page.locator(".rx-banner")).to_contain_text("past the limit of 2 MB")
    upload(user, "upload-table", "crt.xlsx", xlsx([line.split("\t") for line in TABLE.splitlines()]))
    expect(user.cell("read", 2, 2)).to_have_text("DE")
    assert user.click("Show the chances").lit("crt") == ["AR 33.3%", "DR 33.3%", "DR 33.3%"]
    user.tab("Describe")
    assert user.page.locator(".rx").evaluate("page => page.scrollWidth <= page.clientWidth")
