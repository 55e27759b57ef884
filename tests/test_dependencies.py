import gzip
import subprocess
import sys
from importlib.metadata import requires

import pytest
from packaging.requirements import Requirement

from explorer.app import assets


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


def test_plotly_s_script_is_sent_without_its_stylesheet_from_another_host(tmp_path, monkeypatch):
    # As in the script that plotly 5.24.0 ships.
    script = 'f.href="https://unpkg.com/maplibre-gl@^4.3.2/dist/maplibre-gl.css",u.appendChild(f)'
    (tmp_path / "package_data").mkdir()
    (tmp_path / "package_data/plotly.min.js").write_text(script)
    monkeypatch.setattr(assets, "files", lambda package: tmp_path)
    sent = gzip.decompress(assets.packed_script("plotly"))
    assert sent == b'f.href="data:text/css,",u.appendChild(f)'


def test_the_dashboard_loads_without_what_a_browser_lacks():
    code = "import sys, explorer.app.connection; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    lacked = {"ipywidgets", "anywidget", "traitlets", "pandas", "plotly", "nbconvert"}
    assert lacked.isdisjoint(loaded.split())
