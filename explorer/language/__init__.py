"""The formula language. A rule's text goes through these modules in turn.

`source` parses it, `compiler` turns it into a `program`, `split` parts that at the dice, `emit` writes each
part as Python, and `run` carries the chances through it. `rule` puts them together.
"""
