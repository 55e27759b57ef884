"""Python for a browser: fetched from its makers' packages, compiled, packed for a page, and cached."""
