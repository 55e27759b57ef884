import os

import pytest

from tests.browser.driver import CHROMIUM, Visitor, chromium, running


@pytest.fixture(scope="package")
def browser():
    if not CHROMIUM:
        reason = "no chromium on PATH, and CHROMIUM is not set"
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def gallery(browser):
    """The real `rule-explorer` command. Each dashboard is at `gallery.url + key`."""
    with running("rule-explorer") as server:
        yield server


@pytest.fixture
def visit(browser):
    """Opens a dashboard in a new browser context. Any console error fails the test."""
    visitors = []

    def visit(url=None, **size):
        visitors.append(Visitor(browser, **size))
        return visitors[-1].open(url) if url else visitors[-1]

    yield visit
    errors = [error for visitor in visitors for error in visitor.errors]
    for visitor in visitors:
        visitor.close()
    assert errors == []
