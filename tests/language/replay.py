"""The independent check: runs a rule as ordinary Python, once for every way that the dice can fall.

It shares no code with the engine. It reads only the notation that the tests' own game files use.
"""

import ast
import math
import re
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations, product
from textwrap import dedent
from typing import NamedTuple


class Forbidden(Exception):
    pass


class _Undecided(Exception):
    """The rule has come to a roll beyond those decided so far."""


class Record:
    """A cell with fields, or a count of faces."""

    def __init__(self, text, fields):
        vars(self).update(fields, _text=text)

    def __getattr__(self, name):
        return 0

    def __eq__(self, other):
        return self._text == getattr(other, "_text", other)

    def __hash__(self):
        return hash(self._text)

    def __contains__(self, part):
        return part in self._text


class Column(NamedTuple):
    at: int
    labels: tuple

    def __add__(self, shift):
        return Column(self.at + int(shift), self.labels)

    __radd__ = __add__

    def __sub__(self, shift):
        return self + -shift

    @property
    def _text(self):
        return self.labels[min(max(self.at, 0), len(self.labels) - 1)]


def _lowest(label):
    return -math.inf if label[0] == "≤" else int(re.match(r"[+-]?\d+", label)[0])


def _find(labels, key):
    if isinstance(key, int | Fraction):
        lows = list(map(_lowest, labels))
        return lows.index(max((low for low in lows if low <= key), default=min(lows)))
    spelt = [label.lower().replace(" ", "_") for label in labels]
    return spelt.index(getattr(key, "_text", key).lower().replace(" ", "_"))


def _coded(text, codes):
    def field(code):
        pattern = re.escape(code).replace(r"±\#", r"([+-]\d+)").replace(r"\#", r"(\d+)")
        found = re.search(pattern, text)
        return (int(found[1]) if found else 0) if "#" in code else bool(found)

    return Record(text, {name: field(code) for name, code in codes.items()})


def _meaning(text, entry):
    if "sides" in entry:
        parts = (_coded(part.strip(), entry["codes"]) for part in text.split("/"))
        return Record(text, dict(zip(entry["sides"], parts, strict=True)))
    if "codes" in entry:
        return _coded(text, entry["codes"])
    if "results" in entry:
        return Record(text, entry["results"].get(text, {}))
    if found := re.fullmatch(r"([+-]?\d+(?:[./]\d+)?)( left| right)?", "0" if text == "-" else text):
        return Fraction(found[1]) * (-1 if found[2] == " left" else 1)
    return text


class Grid:
    def __init__(self, key, entry, read):
        head, *body = (
            [cell.strip() for cell in line.split("|")] for line in entry["grid"].strip().splitlines()
        )
        self.key, self.entry, self.read = key, entry, read
        self.columns, self.rows = tuple(head[1:]), tuple(row[0] for row in body)
        self.cells = [row[1:] for row in body]
        self.lines = self.rows if entry.get("across") else self.columns

    def __getitem__(self, keys):
        if type(keys) is not tuple:
            keys = (keys, None) if len(self.columns) == 1 else (None, keys)
        row, column = (
            0 if key is None else _find(labels, key)
            for labels, key in zip((self.rows, self.columns), keys, strict=True)
        )
        self.read.add((self.key, (row, column)))
        return _meaning(self.cells[row][column], self.entry)


@cache
def odds(table, attack, defense):
    printed = [Fraction(*map(Fraction, label.split(":"))) for label in table.lines]
    below = [Fraction(1, n) for n in range(200, 0, -1) if Fraction(1, n) < printed[0]]
    ladder = below + printed + [n for n in range(1, 200) if n > printed[-1]]
    return Column(sum(each <= Fraction(attack) / defense for each in ladder) - 1 - len(below), table.lines)


def _totals(dice):
    if not isinstance(dice, str):
        return dice
    count, sides, bonus = re.fullmatch(r"(\d*)d(\d+)([+-]\d+)?", dice).groups()
    return [sum(each) + int(bonus or 0) for each in product(range(1, int(sides) + 1), repeat=int(count or 1))]


def _functions(decide, dice):
    """The language's functions. `decide` picks one of some equally likely values."""

    def roll(what, column=None, drm=0):
        if not isinstance(what, Grid):
            return decide(_totals(what)) + drm
        total = roll(dice.get(what.entry["dice"], what.entry["dice"])) + drm
        return what[column, total] if what.entry.get("across") else what[total, column]

    def handful(count, die):
        return list(product(_totals(die), repeat=int(count)))

    def hits(count, die, at_least=-math.inf, at_most=math.inf):
        return decide([sum(at_least <= face <= at_most for face in each) for each in handful(count, die)])

    def best(count, die, keep=1):
        kept = decide([(*sorted(each, reverse=True), *[0] * keep)[:keep] for each in handful(count, die)])
        return kept if keep > 1 else kept[0]

    def counted(hands):
        return Record("", Counter(decide([tuple(sorted(each)) for each in hands])))

    def forbid(why):
        raise Forbidden(why)

    return {
        **{each.__name__: each for each in (roll, hits, best, forbid, odds, min, max, abs)},
        "throw": lambda count, die: counted(handful(count, die)),
        "draw": lambda count, deck: counted(combinations(Counter(deck).elements(), int(count))),
        "band": lambda table, number: Column(_find(table.lines, number), table.lines),
        "beyond": lambda column: max(column.at - len(column.labels) + 1, 0),
        "range": lambda *ends: range(*map(int, ends)),
        "round_up": math.ceil,
        "round_down": math.floor,
        "Fraction": Fraction,
    }


class _Exact(ast.NodeTransformer):
    def visit_Constant(self, node):
        return ast.parse(f"Fraction('{node.value}')").body[0].value if type(node.value) is float else node

    def visit_BinOp(self, node):
        self.generic_visit(node)
        if isinstance(node.op, ast.Div):
            node.left = ast.Call(ast.Name("Fraction"), [node.left], [])
        return node


def replay(file, key, inputs):
    """The chance of each tuple of outcomes, and of each `(table, cell)` being read. `file` is parsed TOML."""
    procedure, dice = file["procedures"][key], file.get("dice", {})
    code = compile(ast.unparse(_Exact().visit(ast.parse(dedent(procedure["rules"])))), key, "exec")
    outcomes, cells, read, ahead = Counter(), Counter(), set(), []
    tables = {name: Grid(name, entry, read) for name, entry in file.get("tables", {}).items()}

    def decide(values):
        if not ahead:
            raise _Undecided(values)
        return ahead.pop(0)

    given = {**_functions(decide, dice), **tables, **dice, **file.get("decks", {}), **inputs}
    paths = [((), Fraction(1))]
    while paths:
        path, chance = paths.pop()
        names, ahead[:] = dict(given), path
        read.clear()
        try:
            exec(code, names)
        except _Undecided as stop:
            (values,) = stop.args
            paths += [((*path, each), chance * ways / len(values)) for each, ways in Counter(values).items()]
            continue
        outcomes[tuple(getattr(names[name], "_text", names[name]) for name in procedure["outcomes"])] += (
            chance
        )
        cells.update(dict.fromkeys(read, chance))
    return dict(outcomes), dict(cells)
