"""Designing a table from targets: drafting one, tuning one, and fitting one to other dice."""
