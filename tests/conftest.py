import gc

import pytest
from hypothesis import settings

# A worker holds the whole stack, and at the usual threshold spends a sixth of its time looking through it.
gc.set_threshold(100_000)

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


def pytest_configure(config):
    config.addinivalue_line("markers", "browser: starts a server or a browser, and so is slow")
    config.addinivalue_line("markers", "smoke: a browser test that CI runs on every Python")
    config.addinivalue_line("markers", "both_hosts: runs against the server, and against the full page")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name == "browser":
            item.add_marker("browser")
