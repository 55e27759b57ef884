"""The chance of each cell that a rule rolls on, or reads after a roll."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from explorer.core.errors import LimitError
from explorer.core.result import Light
from explorer.core.sides import Side
from explorer.core.table import Cell, Table, Tables, TableThrow
from explorer.rules.formulas.rule import Rule
from explorer.rules.formulas.run import Budget
from explorer.rules.formulas.watchers import Avoider, Census


class _Lit(NamedTuple):
    table: Table[Any]
    name: str
    side: Side | None
    one_turn: bool  # Of a loop whose heading names each turn.


def _visits(rule: Rule, census: Census) -> Iterator[tuple[_Lit, int, Counter[Cell]]]:
    """For each stage, the cells that each step reaches in it."""
    titles: dict[str, set[str]] = {}  # What each heading that shows values last read as.
    for total, events in census.stages:
        told: dict[str, set[str]] = defaultdict(set)
        for step, what, *_ in events:
            if isinstance(what, tuple) and rule.wordings[step].titled:
                told[rule.wordings[step].heading].add(what[-1])
        here: dict[tuple[_Lit, int], Counter[Cell]] = defaultdict(Counter)
        for (step, what, *cell), weight in events.items():
            if isinstance(what, tuple):
                continue
            wording, rolled = rule.wordings[step], isinstance(what, TableThrow)
            table = what.table if rolled else what
            # Only a table of one row has room for the chances of each turn. A roll is told before its stage.
            names = (titles if rolled else titles | told).get(wording.heading, ())
            one_turn = len(table.rows) == 1 and len(names) == 1
            lit = _Lit(table, min(names) if one_turn else wording.title, wording.side, one_turn)
            share = weight * (census.total // total)
            for place, ways in what.landings.items() if rolled else [(cell[0], 1)]:
                here[lit, step][place] += share // what.total * ways if rolled else share
        titles |= told
        yield from ((*key, cells) for key, cells in here.items())


def lights(rule: Rule, givens: tuple[Any, ...], tables: Tables, *, telling: bool = False) -> list[Light]:
    """A cell lights with the chance that it is read at all, which is not the sum if it can be read again."""
    return _lights(rule, givens, tuple(tables.values()), telling)


@lru_cache(maxsize=2048)
def _lights(rule: Rule, givens: tuple[Any, ...], each: tuple[Table[Any], ...], telling: bool) -> list[Light]:
    tables = {table.key: table for table in each}
    rule.watch(givens, tables, census := Census(), telling=telling)
    visits: dict[_Lit, list[Counter[Cell]]] = defaultdict(list)
    steps: dict[_Lit, set[int]] = defaultdict(set)
    for lit, step, cells in _visits(rule, census):
        visits[lit].append(cells)
        steps[lit].add(step)
    budget = Budget()

    def first_time(lit: _Lit) -> Light:
        first = {cell: Fraction(min(it, census.total), census.total) for cell, it in visits[lit][0].items()}
        return Light(lit.table.key, f"{lit.name}, the first time", lit.side, first)

    def light(lit: _Lit) -> Light:
        again = not lit.one_turn and any(map(rule.can_repeat, steps[lit]))
        shares = {}
        for cell, weight in sum(visits[lit], Counter()).items():
            shares[cell] = Fraction(weight, census.total)
            if again or weight > census.total or sum(cell in it for it in visits[lit]) > 1:
                if lit.one_turn:
                    return first_time(lit)
                avoider = Avoider(steps[lit], lit.table, cell)
                try:
                    never = rule.watch(givens, tables, avoider, telling=telling, budget=budget)
                except LimitError:
                    return first_time(lit)
                shares[cell] = 1 - Fraction(sum(never.weights.values()), never.total)
        return Light(lit.table.key, lit.name, lit.side, shares)

    return list(map(light, visits))
