"""Small invented games to copy and change, one for each common way of settling a fight."""

from pathlib import Path

_NAMES = (
    "odds_table",
    "two_tables",
    "return_fire",
    "surprise",
    "fire_and_morale",
    "opposed",
    "buckets",
    "blocks",
    "symbols_and_cards",
)
STARTERS = {name: Path(__file__).with_name(f"{name}.toml") for name in _NAMES}
