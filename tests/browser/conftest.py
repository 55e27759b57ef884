import os
from types import SimpleNamespace

import pytest

from explorer import publish_page
from explorer.runtime.packages import RuntimeUnavailableError
from tests.browser.driver import CHROMIUM, GALLERY_QUERY, Visitor, chromium, running


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("both_hosts"):
        metafunc.parametrize("gallery", ["server", "gallery_file"], indirect=True)


def do_without(reason):
    """CI must have all that the tests need. Elsewhere, they skip."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


@pytest.fixture(scope="package")
def browser():
    if not CHROMIUM:
        do_without("no chromium on PATH, and CHROMIUM is not set")
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def server(browser):
    """The real `rule-explorer` command."""
    with running("rule-explorer") as server:
        yield server


@pytest.fixture(scope="package")
def gallery_file(tmp_path_factory):
    """The full page of the gallery, on disk."""
    file = tmp_path_factory.mktemp("page") / "gallery.html"
    try:
        publish_page(None, file)
    except RuntimeUnavailableError as error:
        do_without(str(error))
    return SimpleNamespace(file=file, url=file.as_uri() + GALLERY_QUERY)


@pytest.fixture
def gallery(request):
    """The server; or with the mark `both_hosts`, each in turn. A dashboard is at `gallery.url + key`."""
    return request.getfixturevalue(getattr(request, "param", "server"))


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
