"""The tabs for designing a table: drafting it, its targets and tuning, and its versions."""
