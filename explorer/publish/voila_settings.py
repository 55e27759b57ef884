"""Voila's settings, which our server and a published folder share."""

import re
from collections.abc import Iterable

# Voila's page and some of plotly's scripts name stylesheets on other hosts, which this forbids.
OWN_STYLES_ONLY = "style-src 'self' 'unsafe-inline' blob: data:"


Settings = dict[str, dict[str, object]]

VOILA_SETTINGS: Settings = {
    "VoilaConfiguration": {
        # Half of a page's weight, and needed only to show a bare plotly figure.
        "extension_denylist": ["jupyterlab-plotly"],
        "file_allowlist": [],
        # An unknown ?template= would start a kernel and never answer.
        "allow_template_override": "NO",
    },
    # Catches a tab that closed without saying goodbye, yet leaves a slow page time to connect.
    # An open tab stays connected, and survives.
    "MappingKernelManager": {"cull_idle_timeout": 180, "cull_interval": 10},
    # Otherwise a visitor with the token could write a password into the host's Jupyter settings.
    "PasswordIdentityProvider": {"allow_password_change": False},
}


def own_notebook_settings(pictures: Iterable[str] = ()) -> Settings:
    """A user's notebook may well show a bare plotly figure, and pictures from its folder."""
    allowed_files = [re.escape(name) for name in pictures]
    voila = VOILA_SETTINGS["VoilaConfiguration"] | {"extension_denylist": [], "file_allowlist": allowed_files}
    return VOILA_SETTINGS | {"VoilaConfiguration": voila}
