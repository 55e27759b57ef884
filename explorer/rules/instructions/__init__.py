"""A rule's formulas as instructions for a player."""
