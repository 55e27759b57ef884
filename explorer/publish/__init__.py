"""Ways to share a dashboard: a page with no server, a Voila server, and a folder for plain Voila."""
