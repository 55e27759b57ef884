"""Random valid rules over the sandbox's tables, with few enough rolls for the replay."""

import re

from hypothesis import strategies as st

MOST_ROLLS = 4
OUTCOMES = ("a", "b", "word", "column")
_START = 'a, b, c, word = 0, reach, flank, "none"\ncolumn = odds(crt, attack, defense)\n'

# Each `{kind}` is filled with another piece of that kind. The first of each kind needs no other.
# A `+` keeps two plain numbers from reading as a slip, such as `1 - 2` for a range or `1 or 2` for a list.
_PIECES = {
    "number": [
        "{name}",
        "{name}",
        "{roll}",
        "{roll}",
        "({number} + {number})",
        "({number} - +{number})",
        "({whole} * {whole})",
        "({number} / (abs({number}) + 1))",
        "(-{number})",
        "min({number}, {number})",
        "max({number}, {number}, 1)",
        "({number} if {test} else {number})",
        "({number} or +{number})",
        "({number} and +{number})",
        "{test}",
        "{call}",
        "support[{number}]",
        "fire[{number}, {number}]",
        "cover[terrain]",
        'ground[terrain, "Defense"]',
        "crt[{number}, {column}].back",
        "beyond({column})",
    ],
    "name": ["1", "a", "a", "b", "b", "c", "attack", "reach", "guns", "flank", "0", "2", "0.5"],
    "whole": ["1", "reach", "max(min(round_up({number}), 3), -3)", "min(abs(round_down({number})), 2)"],
    "count": ["2", "min(abs(round_up({number})), 2)"],
    "roll": [
        'roll("d2")',
        'roll("d3")',
        "roll(fire, band(fire, {number}) + {whole})",
        "roll(crt, {column}, drm={whole}).theirs",
        "roll(effect, terrain).steps",
        'roll(sided, "2:1").defender.retreat',
        'hits({count}, "d3", at_least={number})',
        'best({count}, "d3")',
        "throw({count}, battle).hit",
        "draw({count}, cup).rally",
    ],
    "test": [
        "night",
        "({number} < {number})",
        "({number} >= {number})",
        "({number} == {number})",
        "({number} <= {number} < +{number})",
        "({number} in (1, 2))",
        "(not {number})",
        "({test} and {test})",
        "({test} or {test})",
        '(terrain != "town")',
        '(word == "hit")',
    ],
    "column": ["column", "({column} + {whole})", "odds(crt, 1 + abs({whole}), 2)"],
    "comment": ["", "", "  # a step", "  # now {a + 1} and {b:+} [halving]"],
}
_LINES = [
    "a = {number}",
    "b = {number}",
    "c = {number}",
    "a += {number}",
    "b -= {number}",
    "a, b = {number}, a",
]
_OUTER_LINES = ["column += {whole}", "column = {column}", 'word = "hit" if {test} else terrain']


class _Writer:
    def __init__(self, pick):
        self.pick, self.rolls, self.turns = pick, MOST_ROLLS, 1
        self.functions = {}  # How many rolls each may make.

    def affords(self, rolls):
        affords = rolls * self.turns <= self.rolls
        self.rolls -= rolls * self.turns * affords
        return affords

    def filled(self, form, depth=3):
        return re.sub(r"\{(\w+)\}", lambda kind: self.piece(kind[1], depth), form)

    def piece(self, kind, depth):
        if kind == "call":
            name = self.pick([*self.functions, ""])
            if name and self.affords(self.functions[name]):
                return self.filled(f"{name}({{number}})", depth - 1)
            return "c"
        if kind == "roll" and not self.affords(1):
            return "a"
        deep = depth > 0 or kind == "name"
        return self.filled(self.pick(_PIECES[kind]) if deep else _PIECES[kind][0], depth - 1)

    def block(self, depth, exits):
        lines = [line for _ in range(self.pick([1, 2, 3])) for line in self.statement(depth, exits)]
        return [f"    {line}" for line in lines]

    def statement(self, depth, exits):
        shape = self.pick(["line", "line", *(["if", "if", "for", "while"] if depth else []), *exits])
        if shape == "line":
            return [
                self.filled(self.pick(_LINES if "return" in exits else _LINES + _OUTER_LINES) + "{comment}")
            ]
        if shape in exits:
            leave = {"break": "break", "return": "return {number}", "forbid": 'forbid("No.")'}[shape]
            rarely = " and attack == 1" * (shape == "forbid")
            return [self.filled(f"if {{test}}{rarely}:"), self.filled(f"    {leave}{{comment}}")]
        if shape == "if":
            heads = self.pick([[], ["else:"], ["elif {test}:"], ["elif {test}:", "else:"]])
            return [
                line
                for head in ["if {test}:", *heads]
                for line in [self.filled(head + "{comment}"), *self.block(depth - 1, exits)]
            ]
        self.turns *= 2
        turn = f"turn{depth}"
        head = [f"for {turn} in range({{count}}):"]
        if shape == "while":
            head = [f"{turn} = 0", f"while {turn} < 2 and {{test}}:", f"    {turn} += 1"]
        lines = [*map(self.filled, head), *self.block(depth - 1, [*exits, "break"])]
        self.turns //= 2
        return lines

    def function(self, name):
        self.rolls = 2
        body = [*self.block(2, ["return"]), self.filled("    return {number}")]
        self.functions[name], self.rolls = 2 - self.rolls, MOST_ROLLS
        return [f"def {name}(a, b=1, c=reach):", *body]


@st.composite
def rules(draw):
    writer = _Writer(draw(st.randoms(use_true_random=True)).choice)
    lines = [line for name in writer.pick(["", "f", "fg"]) for line in writer.function(name)]
    lines += [line for _ in range(writer.pick([2, 3, 5])) for line in writer.statement(2, ["forbid"])]
    return _START + "\n".join(lines)
