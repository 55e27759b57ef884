import json
import os
import re
import subprocess
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect

from tests.browser.driver import BIN, running, wait_until
from tests.test_cli import run

# The chance that the defender retreats in each column, counted off the CRT.
RETREATS = {
    1: "8.3%",
    2: "8.3%",
    3: "16.7%",
    5: "27.8%",
    6: "27.8%",
    9: "41.7%",
    12: "58.3%",
    15: "72.2%",
    18: "83.3%",
    24: "91.7%",
}


def fetch(server, path, **headers):
    """The status and text that a plain GET is answered with."""
    connection = HTTPConnection("127.0.0.1", server.port, timeout=60)
    try:
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        return response.status, response.read().decode()
    finally:
        connection.close()


def status(server, path, **headers):
    return fetch(server, path, **headers)[0]


def hosts_asked(visitor):
    """A set that gathers the host of each request from now on."""
    hosts = set()
    visitor.page.on("request", lambda it: it.url.startswith("http") and hosts.add(urlsplit(it.url).hostname))
    return hosts


def test_the_launcher_listens_on_localhost_and_refuses_a_foreign_host(gallery):
    sockets = psutil.Process(gallery.process.pid).net_connections()
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} <= {"127.0.0.1", "::1"}
    assert status(gallery, "/") == 200
    assert [status(gallery, path, Host="elsewhere.example") for path in ("/", "/galicia")] == [403, 403]


@pytest.mark.parametrize(
    "path", ["/voila/files/galicia.ipynb", "/voila/render/galicia.ipynb", "/api/kernels", "/api/contents"]
)
def test_visitors_get_no_files_and_no_list_of_kernels(gallery, path):
    assert status(gallery, path) == 404


def test_ten_visitors_get_their_own_figures_and_leave_no_kernel(visit):
    with running("rule-explorer", "serve", "galicia", "--max-visitors=10") as server:
        # They arrive in turn, since ten browsers starting on one small machine starve each other.
        visitors = {
            attack: visit(f"{server.url}?v=1", width=800, height=300, charts=False) for attack in RETREATS
        }
        for attack, visitor in visitors.items():
            visitor.field("attack").fill(str(attack))
        for visitor in visitors.values():
            visitor.settle()
        assert {attack: visitor.headlines()[0] for attack, visitor in visitors.items()} == RETREATS
        assert len(server.kernels()) == 10

        latecomer = visit()
        assert latecomer.page.goto(server.url).status == 503
        expect(latecomer.page.get_by_role("heading")).to_have_text("The table is full")
        latecomer.errors.clear()
        for visitor in visitors.values():
            visitor.leave()
        wait_until(lambda: not server.kernels(), "every kernel has gone")


def test_plain_requests_give_up_their_seats_and_a_slow_browser_keeps_its_own(visit):
    with running("rule-explorer", "serve", "galicia", "--max-visitors=2") as server:
        slow, held = visit(charts=False), []
        slow.page.route("**/static/voila.js", lambda route: held.append(route))
        slow.page.goto(server.url + "?v=1&attack=12&defense=6", wait_until="commit")
        wait_until(lambda: slow.page.wait_for_timeout(50) or held, "the page asks for its script")
        (kept,) = server.kernels()

        assert [status(server, "/") for _ in range(3)] == [200, 503, 503]
        wait_until(lambda: server.kernels() == [kept], "the unclaimed seat is freed", seconds=30)
        held[0].continue_()
        expect(slow.page.locator(".rx-headline b").first).to_have_text(RETREATS[12], timeout=60_000)
        assert status(server, "/") == 200


def test_a_reload_keeps_its_seat_when_all_are_taken(visit):
    with running("rule-explorer", "serve", "galicia", "--max-visitors=1") as server:
        visitor = visit(server.url + "?v=1&attack=12&defense=6", charts=False)
        page = visitor.page
        assert page.reload().status == 200
        expect(page.locator(".rx-headline b").first).to_have_text(RETREATS[12], timeout=60_000)
        assert status(server, "/") == 503

        # A phone says no goodbye.
        page.evaluate("navigator.sendBeacon = window.fetch = () => true")
        assert page.reload().status == 503
        expect(page.locator(".rx-headline b").first).to_have_text(RETREATS[12], timeout=60_000)
        assert len(server.kernels()) == 1

        cookies = "; ".join(f"{cookie['name']}={cookie['value']}" for cookie in visitor.context.cookies())
        assert status(server, "/", Cookie=cookies) == 503  # A second tab of the same browser.
        visitor.leave()
        wait_until(lambda: not server.kernels(), "the kernel has gone")
        assert status(server, "/") == 200
        visitor.errors.clear()  # The browser logs the 503.


def test_odd_addresses_and_late_state_still_give_a_page_that_asks_no_other_host(visit, gallery):
    assert fetch(gallery, "/robots.txt") == (200, "User-agent: *\nDisallow: /\n")
    visitor = visit()
    hosts = hosts_asked(visitor)
    # A starved browser: the widget's state arrives while jupyterlab-widgets is in its last 100 ms wait.
    visitor.page.add_init_script(
        "{ const wait = setTimeout; setTimeout = (f, ms, ...a) => wait(f, ms === 100 ? 5000 : ms, ...a) }"
    )
    visitor.open(gallery.url + "galicia?template=zz&theme=zz&v=1&attack=12&defense=6")
    assert visitor.headlines()[0] == RETREATS[12]
    assert visitor.errors == []
    assert visitor.page.goto(gallery.url + "galica").status == 404
    visitor.click("Go to the front page", role="link").page.wait_for_selector(".rx-games")
    assert hosts == {"localhost"}
    visitor.errors.clear()  # The browser logs the 404.


def test_a_private_server_under_a_base_url_and_a_kernel_that_dies(visit, tmp_path):
    stray = {"token": "", "port": 1, "ip": "127.0.0.2", "base_url": "/other/"}
    (tmp_path / "voila.json").write_text(json.dumps({"Voila": stray}))
    with running("rule-explorer", "serve", "--token=sesame", "--base-url=games", cwd=tmp_path) as server:
        assert [status(server, path) for path in ("/games/", "/games/galicia")] == [302, 302]
        assert [status(server, path) for path in ("/robots.txt", "/games/?token=sesame")] == [200, 200]

        visitor = visit(charts=False)
        hosts, page = hosts_asked(visitor), visitor.page
        arrivals = []
        page.on("framenavigated", lambda frame: arrivals.append(frame.url))
        page.goto(f"{server.url}games/galicia?v=1&attack=6&defense=6&edit=crt:1:1:-/-#my-game")
        for token in ("barley", "sesame"):
            page.get_by_label("Token").fill(token)
            page.get_by_role("button", name="Log in").click()
            if token == "barley":
                expect(page.get_by_role("alert")).to_have_text("That is not the token.")
        page.wait_for_selector(".rx-header")
        assert any(re.search(r"/games/galicia\?v=1&attack=6.*#my-game$", url) for url in arrivals)
        expect(page.get_by_role("button", name="Reset cells")).to_be_visible()
        assert hosts == {"localhost"}

        visitor.open(f"{server.url}games/galicia?token=sesame&v=1").set("attack", 24)
        page.wait_for_url(re.compile("attack=24"))
        assert "sesame" not in page.url
        wait_until(lambda: len(server.kernels()) == 1, "the first kernel has gone")
        server.kernels()[0].kill()
        expect(page.locator(".rx-banner")).to_contain_text("Reload", timeout=60_000)
        assert visitor.open(page.url).headlines()[0] == RETREATS[24]
        visitor.leave()
        visitor.errors.clear()  # The browser logs the refused token and the broken socket.


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in browser is a shell command")
def test_the_browser_is_opened_at_the_address_itself(tmp_path):
    opened = tmp_path / "opened"
    environment = os.environ | {"BROWSER": f"sh -c 'echo $0 > {opened}' %s"}
    with subprocess.Popen([BIN / "rule-explorer", "serve", "--base-url=/games/"], env=environment) as process:
        try:
            wait_until(lambda: opened.exists() and opened.read_text(), "the browser is called")
        finally:
            process.terminate()
    assert re.fullmatch(r"http://localhost:\d+/games/\n", opened.read_text())


def test_a_published_folder_under_the_server_extension_as_on_a_hub(visit, tmp_path):
    assert run("publish", "galicia", tmp_path / "mine").returncode == 0
    settings = ("--ServerApp.base_url=/user/ann/", f"--ServerApp.root_dir={tmp_path}", "--allow-root")
    template = "--VoilaExporter.template_file=dashboard.html.j2"
    environment = {"JUPYTER_TOKEN": "test", "JUPYTER_PATH": str(tmp_path / "mine" / "explorer" / "publish")}
    with running("jupyter-server", *settings, template, env=environment) as server:
        visitor = visit()
        hosts = hosts_asked(visitor)
        visitor.open(f"{server.url}user/ann/voila/render/mine/dashboard.ipynb?token=test&v=1&attack=12")
        assert visitor.headlines()[0] == RETREATS[12]
        assert visitor.set("attack", 18).headlines()[0] == RETREATS[18]
        assert visitor.chart("combat-0")[0]["name"] == "Attacker"
        assert hosts == {"localhost"}

        visitor.context.grant_permissions(["clipboard-read", "clipboard-write"])
        visitor.click("Copy link")
        expect(visitor.page.get_by_role("button", name="Copied")).to_be_visible()
        link = visitor.page.evaluate("navigator.clipboard.readText()")
        assert link.startswith(f"{server.url}hub/user-redirect/voila/render/mine/dashboard.ipynb?")
        assert "attack=18" in link
        assert "token" not in link
        visitor.leave()


def test_a_page_that_has_begun_to_leave_sends_nothing_and_says_so_if_it_stays(visit, gallery):
    visitor = visit(charts=False)
    visitor.page.clock.install()
    visitor.open(gallery.url + "galicia")
    # Voila stops the kernel as a reload begins, but the page lives until the next one arrives.
    visitor.page.evaluate("dispatchEvent(new Event('beforeunload'))")
    visitor.field("attack").fill("24")
    visitor.page.clock.run_for(30_000)
    expect(visitor.page.locator(".rx-banner")).to_contain_text("Reload")
