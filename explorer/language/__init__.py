"""The formula language. A rule's text goes through these modules in turn.

`source` parses it, and `compiler` turns it into a `program` of typed `values`. `stages` cuts the program at
its rolls, `emit` writes each piece as Python, and `run` carries the chances through the pieces. `rule` puts
these together, and `procedure` makes a rule into a procedure of a game.
"""
