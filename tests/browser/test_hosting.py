import re
from http.client import HTTPConnection

import psutil
import pytest
from playwright.sync_api import expect

from explorer.publish.shipped import shipped
from tests.browser.driver import running, wait_until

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


def status(server, path, **headers):
    connection = HTTPConnection("127.0.0.1", server.port)
    try:
        connection.request("GET", path, headers=headers)
        return connection.getresponse().status
    finally:
        connection.close()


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
        visitors = {attack: visit(f"{server.url}?v=1", width=800, height=300) for attack in RETREATS}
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


def test_a_token_a_base_url_and_a_kernel_that_dies(visit):
    with running("rule-explorer", "serve", "--token=sesame", "--base-url=games") as server:
        assert [status(server, path) for path in ("/games/", "/games/galicia")] == [302, 302]
        visitor = visit(f"{server.url}games/galicia?token=sesame&v=1").set("attack", 24)
        visitor.page.wait_for_url(re.compile("attack=24"))
        assert "sesame" not in visitor.page.url
        (kernel,) = server.kernels()
        kernel.kill()
        expect(visitor.page.locator(".rx-banner")).to_contain_text("Reload", timeout=60_000)
        assert visitor.open(visitor.page.url).headlines()[0] == RETREATS[24]
        visitor.leave()
        visitor.errors.clear()  # The browser logs the broken socket.


def test_the_voila_server_extension_under_a_base_url(visit):
    settings = (
        "--ServerApp.base_url=/user/ann/",
        f"--ServerApp.root_dir={shipped('dashboards')}",
        "--allow-root",
    )
    with running("jupyter-server", *settings, env={"JUPYTER_TOKEN": "test"}) as server:
        visitor = visit(f"{server.url}user/ann/voila/render/galicia.ipynb?token=test&v=1&attack=12")
        assert visitor.headlines()[0] == RETREATS[12]
        assert visitor.set("attack", 18).headlines()[0] == RETREATS[18]
        assert visitor.chart("combat-0")[0]["name"] == "Attacker"
        visitor.leave()
        # Here Voila also asks a CDN for MathJax, which the tests answer with nothing.
        visitor.errors[:] = [error for error in visitor.errors if "MathJax" not in error]


def test_a_page_that_has_begun_to_leave_sends_nothing_and_says_so_if_it_stays(visit, gallery):
    visitor = visit()
    visitor.page.clock.install()
    visitor.open(gallery.url + "galicia")
    # Voila stops the kernel as a reload begins, but the page lives until the next one arrives.
    visitor.page.evaluate("dispatchEvent(new Event('beforeunload'))")
    visitor.field("attack").fill("24")
    visitor.page.clock.run_for(30_000)
    expect(visitor.page.locator(".rx-banner")).to_contain_text("Reload")
