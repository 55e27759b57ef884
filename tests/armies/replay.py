"""The independent check of armies: a rule run as ordinary Python, with loops and choices iterated in floats.

It shares no code with the engine. A force is a plain list of units, worn down one hit at a time. Each line at
the top of a rule is replayed once for every way that its dice can fall, and a `while` there turn by turn.
Names that start with `t_` are forgotten between those pieces, so that states come again.
"""

import ast
import math
from collections import Counter, defaultdict
from itertools import product
from types import SimpleNamespace

from tests.language.replay import Grid, _totals


class Army(tuple):
    """Each unit as its row and the steps that it has left."""

    roster = None

    def __new__(cls, units):
        return super().__new__(
            cls, sorted((unit for unit in units if unit[1]), key=lambda unit: (unit[0], -unit[1]))
        )

    def pairs(self):
        return list(super().__iter__())

    def __add__(self, other):
        return type(self)(self.pairs() + other.pairs())

    def __iter__(self):
        for row, steps in self.pairs():
            cells = {
                name.lower(): int(cell)
                for name, cell in zip(self.roster.columns, self.roster.cells[row], strict=True)
            }
            yield SimpleNamespace(**{**cells, "steps": steps, "name": self.roster.rows[row].lower()})


def lose(force, hits, order=(), spread=True):
    names = [name.lower() for name in force.roster.rows]
    ranks = [names.index(name) for name in order] + list(range(len(names)))
    units = [list(unit) for unit in force.pairs()]
    for _ in range(hits):
        alive = [unit for unit in units if unit[1]]
        if alive and spread:
            min(alive, key=lambda unit: (-unit[1], ranks.index(unit[0])))[1] -= 1
        elif alive:
            min(alive, key=lambda unit: (ranks.index(unit[0]), unit[1]))[1] -= 1
    return type(force)(map(tuple, units))


class _Undecided(Exception):
    """The rule has come to a roll or a choice beyond those decided so far."""


class Replay:
    def __init__(self, file, key, inputs):
        self.file, self.ahead = file, []
        self.army = type("Army", (Army,), {"roster": Grid("units", file["tables"]["units"], set())})
        procedure = file["procedures"][key]
        self.outcomes = procedure["outcomes"]
        self.functions = {
            "roll": lambda dice: self.decide("roll", Counter(_totals(dice))),
            "hits": self.hits,
            "choose": lambda options, most=None, least=None: self.decide(
                (most or least, 1 if most else -1), options
            ),
            "count": lambda force, name=None: sum(name in (None, unit.name) for unit in force),
            "total": lambda force, column: sum(getattr(unit, column.lower()) for unit in force),
            "lose": lose,
            **{name: lambda name=name, **given: self.call(name, given) for name in file["procedures"]},
        }
        lines = ast.parse(procedure["rules"]).body
        self.defs = self.compiled([line for line in lines if isinstance(line, ast.FunctionDef)])
        self.pieces = [self.piece(line) for line in lines if not isinstance(line, ast.FunctionDef)]
        defaults = {
            name: self.read(entry, entry.get("default")) for name, entry in procedure["inputs"].items()
        }
        given = {name: self.read(procedure["inputs"][name], value) for name, value in inputs.items()}
        self.start = 0, tuple(sorted({**defaults, **given}.items()))
        self.called = {}

    def read(self, entry, value):
        if "force" not in entry or not isinstance(value, str):
            return value
        roster = self.army.roster
        rows = [[name.lower() for name in roster.rows].index(name) for name in value.split(", ")]
        return self.army((row, int(roster.cells[row][roster.columns.index("Steps")])) for row in rows)

    @staticmethod
    def compiled(lines):
        return compile(ast.unparse(ast.Module(lines, [])), "rule", "exec")

    def piece(self, line):
        """A `while` takes one turn, and sets `t_again` unless it is left."""
        if not isinstance(line, ast.While):
            return self.compiled([line])
        turn = ast.parse("for t_once in [0]:\n if not 0: break\n pass\n t_again = True").body[0]
        turn.body[0].test.operand = line.test
        turn.body[1:2] = line.body
        return self.compiled([turn])

    def decide(self, how, ways):
        if not self.ahead:
            raise _Undecided(how, ways)
        return self.ahead.pop(0)

    def hits(self, count, dice, at_least=-math.inf, at_most=math.inf):
        def own(unit, bound):
            return getattr(unit, bound.lower()) if isinstance(bound, str) else bound

        units = list(count) if isinstance(count, Army) else [None] * count
        faces = [
            Counter(own(unit, at_least) <= face <= own(unit, at_most) for face in _totals(dice))
            for unit in units
        ]
        ways = Counter()
        for falls in product(*(counts.items() for counts in faces)):
            ways[sum(hit for hit, _ in falls)] += math.prod(times for _, times in falls)
        return self.decide("roll", ways)

    def call(self, key, inputs):
        asked = key, tuple(inputs.items())
        if asked not in self.called:
            self.called[asked] = Replay(self.file, key, inputs).chances()
        ending = self.decide("roll", self.called[asked])
        return SimpleNamespace(**dict(zip(self.file["procedures"][key]["outcomes"], ending, strict=True)))

    def tree(self, node, path, reached):
        """All that can come of one piece: a next node, or how it is decided and a branch for each way."""
        number, state = node
        names = {**self.functions, **dict(state)}
        exec(self.defs, names)
        self.ahead[:] = path
        try:
            exec(self.pieces[number], names)
        except _Undecided as stop:
            how, ways = stop.args
            shares = [ways[way] / sum(ways.values()) if how == "roll" else 1 for way in ways]
            return [
                how,
                [
                    (share, self.tree(node, (*path, way), reached))
                    for way, share in zip(ways, shares, strict=True)
                ],
            ]
        kept = [
            (name, value)
            for name, value in names.items()
            if name[:2] not in ("t_", "__") and not callable(value)
        ]
        following = number + ("t_again" not in names), tuple(sorted(kept))
        return reached.setdefault(following, len(reached))

    def chances(self):
        """The chance of each tuple of outcomes."""
        reached, trees, ends = {self.start: 0}, {}, {}
        while len(trees) + len(ends) < len(reached):
            for node, number in list(reached.items())[len(trees) + len(ends) :]:
                if node[0] == len(self.pieces):
                    ends[number] = dict(node[1])
                else:
                    trees[number] = self.tree(node, (), reached)
        worths = self.worths(trees, ends)
        mass, chances = {0: 1.0}, defaultdict(float)
        while sum(mass.values()) > 1e-13:
            onward = defaultdict(float)
            for number, share in mass.items():
                if number in ends:
                    chances[tuple(ends[number][name] for name in self.outcomes)] += share
                else:
                    spread(trees[number], share, onward, worths)
            mass = onward
        return chances

    def worths(self, trees, ends):
        """What each node gives `score`, the one outcome that these rules choose for."""
        worths = defaultdict(float, {number: names.get("score", 0) for number, names in ends.items()})
        change = 1
        while change > 1e-12:
            change = 0
            for number in reversed(trees):
                now = worth(trees[number], worths)
                change, worths[number] = max(change, abs(now - worths[number])), now
        return worths


def taken(tree, worths):
    (_, sign), branches = tree
    gains = [sign * worth(branch, worths) for _, branch in branches]
    return next(
        branch for (_, branch), gain in zip(branches, gains, strict=True) if gain >= max(gains) - 1e-9
    )


def worth(tree, worths):
    if isinstance(tree, int):
        return worths[tree]
    if tree[0] != "roll":
        return worth(taken(tree, worths), worths)
    return sum(share * worth(branch, worths) for share, branch in tree[1])


def spread(tree, share, onward, worths):
    if isinstance(tree, int):
        onward[tree] += share
    elif tree[0] != "roll":
        spread(taken(tree, worths), share, onward, worths)
    else:
        for part, branch in tree[1]:
            spread(branch, share * part, onward, worths)
