"""Where the shipped notebooks are."""

from pathlib import Path

import explorer


def shipped(folder: str) -> Path:
    """`dashboards` or `notebooks`: inside the package in a wheel, beside it in a checkout."""
    package = Path(explorer.__file__).parent
    return package / folder if (package / folder).is_dir() else package.parent / folder
