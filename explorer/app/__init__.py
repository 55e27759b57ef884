"""The explorer on screen. Names no game."""
