"""Rules written as Python functions."""
