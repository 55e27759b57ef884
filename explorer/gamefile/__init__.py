"""Rules into procedures: from formulas, from Python functions, and from game files of format 1."""
