"""Exact chances, dice, tables and procedures. Standard library only."""
