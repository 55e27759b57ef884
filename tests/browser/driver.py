"""Starts the real commands, and drives their pages as a user would."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
from playwright.sync_api import expect, sync_playwright

# The headless shell draws no window of its own, which saves a third of each visit's time.
_INSTALLED = filter(None, map(shutil.which, ["chromium-headless-shell", "chromium", "chromium-browser"]))
CHROMIUM = os.environ.get("CHROMIUM") or next(_INSTALLED, None)
PATIENCE_SECONDS = int(os.environ.get("PATIENCE_SECONDS", "90"))
GALLERY_QUERY = "?gallery-item="
BIN = Path(sys.executable).parent

expect.set_options(timeout=30_000)


def wait_until(holds, what, seconds=PATIENCE_SECONDS):
    deadline = time.monotonic() + seconds
    while not holds():
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(0.1)


class Server:
    def __init__(self, process, port, log):
        self.log = log  # The file that stands in for its terminal.
        self.process, self.port, self.url = process, port, f"http://localhost:{port}/"

    def kernels(self):
        """The kernel processes that are alive."""
        found = []
        for child in psutil.Process(self.process.pid).children(recursive=True):
            try:
                found += [child] if "ipykernel_launcher" in child.cmdline() else []
            except psutil.Error:
                continue
        return found


@contextmanager
def running(program, *arguments, cwd=None, env=None):
    """Run a command of this environment on a free port, which it is given as `--port`."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as home, Path(home, "log").open("w+") as log:
        private = {f"JUPYTER{part}_DIR": home for part in ("_CONFIG", "_RUNTIME", "LAB_WORKSPACES")}
        command = [BIN / program, *map(str, arguments), f"--port={port}", "--no-browser"]
        environment = os.environ | private | (env or {})
        process = subprocess.Popen(command, cwd=cwd, env=environment, stdout=log, stderr=log)

        # Another test may take the port first, and the server then moves to the next.
        def listening():
            assert process.poll() is None, Path(log.name).read_text()
            sockets = psutil.Process(process.pid).net_connections()
            return [each.laddr.port for each in sockets if each.status == psutil.CONN_LISTEN]

        try:
            wait_until(listening, "the server listens")
            yield Server(process, listening()[0], Path(log.name))
        finally:
            process.terminate()
            process.wait(PATIENCE_SECONDS)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"]
        )
        yield browser
        browser.close()


class Visitor:
    """One browser tab. Its actions return when the page has had its answer."""

    def __init__(self, browser, width=1440, height=900, charts=True, **settings):
        self.context = browser.new_context(viewport={"width": width, "height": height}, **settings)
        if not charts:  # Loading plotly.js is a third of a visit's work.
            self.context.add_init_script("window.ruleExplorerScripts = {plotly: new Promise(() => {})}")
        self.errors = []
        self._open_tab()

    def _open_tab(self):
        self.page = self.context.new_page()
        self.page.set_default_timeout(PATIENCE_SECONDS * 1000)
        self.page.on("console", lambda line: line.type == "error" and self.errors.append(line.text))
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))

    def new_tab(self):
        """Close the tab, and go on in another of the same browser."""
        self.leave()
        self._open_tab()
        return self

    def open(self, url):
        # A full page names its dashboard in the query, so a link's own query joins that one.
        file, query, link = url.partition(GALLERY_QUERY)
        url = file + query + link.replace("?", "&", 1)
        self.page.goto(url)
        self.page.wait_for_selector(".rx-header")
        return self.settle()

    def settle(self):
        busy = ".rx-waiting, .rx-typing, .rx progress"
        self.page.wait_for_function("busy => !document.querySelector(busy)", arg=busy)
        assert self.page.locator("#foot[data-state=alarm]").all_inner_texts() == []
        return self

    def field(self, name):
        return self.page.locator(f'.rx [data-name="{name}"]:is(select, textarea, input:not([type=number]))')

    def set(self, name, value):
        """Move the slider, pick the option, tick the box or type the text of the named control."""
        field = self.field(name)
        field.evaluate(
            "field => { for (let f = field; (f = f.parentElement.closest('details')); ) f.open = true }"
        )
        kind, rungs = field.evaluate("field => [field.type, field.dataset.rungs]")
        if kind == "checkbox":
            field.set_checked(value)
        elif kind == "select-one":
            field.select_option(value)
        else:
            field.fill(str(rungs.split("\n").index(value) if rungs else value))
            if kind != "range":
                field.blur()
        return self.settle()

    def click(self, name, role="button"):
        self.page.locator(".rx").get_by_role(role, name=name, exact=True).first.click()
        return self.settle()

    def tab(self, title):
        tab = self.page.get_by_role("tab", name=title, exact=True, include_hidden=True)
        if not tab.is_visible():
            self.page.locator(".rx-groups details").filter(has=tab).locator("summary").click()
        return self.click(title, role="tab")

    def headlines(self):
        return self.page.locator(".rx-headline b").all_inner_texts()

    def lit(self, table):
        """The text of each lit cell, in reading order."""
        cells = self.page.locator(f'[data-table="{table}"] td.rx-lit').all_inner_texts()
        return [" ".join(text.split()) for text in cells]

    def cell(self, table, row, column):
        return self.page.locator(f'[data-table="{table}"] tbody tr').nth(row).locator("td").nth(column)

    def chart(self, key):
        """The traces that plotly has drawn, once the chart is in view."""
        chart = self.page.locator(f'[data-figure="{key}"]')
        chart.scroll_into_view_if_needed()
        self.page.wait_for_function(
            "c => c.data && !c.matches('.rx-stale, .rx-drawing *')", arg=chart.element_handle()
        )
        return chart.evaluate("chart => chart.data")

    def labels(self, key):
        """The words that are really drawn in a chart, each with its height on screen in pixels."""
        self.chart(key)
        return self.page.locator(f'[data-figure="{key}"] svg text').evaluate_all(
            """all => all.filter(t => t.textContent.trim()).map(t => {
                const {a, b} = t.getScreenCTM();
                return [t.textContent.trim(), parseFloat(getComputedStyle(t).fontSize) * Math.hypot(a, b)];
            })"""
        )

    def charts(self):
        keys = self.page.locator("[data-figure]").evaluate_all("all => all.map(c => c.dataset.figure)")
        return {key: self.chart(key) for key in keys}

    def leave(self):
        """Close the tab as a user does, letting it say goodbye to its kernel."""
        if not self.page.is_closed():
            with self.page.expect_event("close"):
                self.page.close(run_before_unload=True)

    def close(self):
        self.leave()
        self.context.close()
