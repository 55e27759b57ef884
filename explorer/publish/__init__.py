"""Starting Voila and JupyterLab on the dashboards and lessons."""
