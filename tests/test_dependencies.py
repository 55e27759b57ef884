from importlib.metadata import requires

import pytest
from packaging.requirements import Requirement


@pytest.mark.parametrize(
    ("name", "version", "allowed"),
    [
        ("ipywidgets", "8.1.9", True),
        ("jupyterlab-widgets", "3.0.17", True),  # The only one that ipywidgets 8.1.9 takes.
        ("ipykernel", "6.29.5", True),
        ("typer", "0.16.0", False),
    ],
)
def test_installing_keeps_what_works_and_upgrades_what_does_not(name, version, allowed):
    bounds = [each.specifier for each in map(Requirement, requires("rule-explorer")) if each.name == name]
    assert all(version in each for each in bounds) == allowed
