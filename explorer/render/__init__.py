"""Plots as plain plotly dictionaries, which are far quicker to build than `go.Figure`s."""
