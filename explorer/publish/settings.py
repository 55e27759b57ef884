"""Voila's settings, for our launcher and for published folders alike."""

VOILA_SETTINGS: dict[str, dict[str, object]] = {
    "VoilaConfiguration": {
        # Half of a page's weight, and needed only to show a bare plotly figure.
        "extension_denylist": ["jupyterlab-plotly"],
        "file_allowlist": [],
    },
    # Catches a tab that closed without saying goodbye, yet leaves a slow page time to connect.
    # An open tab stays connected, and survives.
    "MappingKernelManager": {"cull_idle_timeout": 180, "cull_interval": 10},
}
