"""A plain table drafted from its targets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, groupby
from math import inf
from typing import NamedTuple

from explorer.analysis.study import Job, finish, stage
from explorer.design.nearest import MOST_SECONDS, Ordered, nearest, nearest_by_program
from explorer.design.problem import FoundTable, Goal, Ideal, Problem
from explorer.design.solver import SLACK
from explorer.design.targets import Brief, Figures, Standing, Target
from explorer.gamefile.document import MOST_ROWS, Chart, Document, Meaning, Recipe, Rules, Targets
from explorer.gamefile.edits import with_targets
from explorer.gamefile.files import document_of
from explorer.gamefile.game import Game, build
from explorer.gamefile.recipe.codes import suggest
from explorer.gamefile.recipe.tables import MAIN, are_sound, likely_kind
from explorer.gamefile.recipe.translation import PROCEDURE, plain_document, recipe_of, with_recipe
from explorer.model.bands import Bands
from explorer.model.dice import Dice, dice
from explorer.model.errors import ExplorerError, InputError, LimitError, unknown
from explorer.model.notation import plain

OTHER_DICE = ("1d6", "1d8", "1d10", "1d12", "2d6", "1d20", "3d6", "2d10", "d66", "d100")
_SECONDS_FOR_OTHER_DICE = 2
_FINE_DIE = (1,) * 1000


class Account(NamedTuple):
    conflicts: list[
        list[Target]
    ]  # Each is a set that no dice could meet, though any part of it could be met.
    better_dice: list[str]  # Those on which the draft meets every target that is in no conflict.
    says: list[str]


def _conflicts(problem: Problem) -> Job[list[list[int]]]:
    """Goals by number. Cuts may fall anywhere here, so the dice play no part."""
    program = Ordered(problem._replace(ways=_FINE_DIE), range(problem.columns), whole=False)
    misses = list(map(program.miss, problem.goals))

    def clash(goals: Sequence[int]) -> Job[bool]:
        best = yield from program.minimise([misses[at] for at in goals], 10)
        return best.values is not None and best.cost > SLACK

    left, conflicts = sorted(range(len(misses)), key=lambda at: problem.goals[at].column), []
    while (yield from clash(left)):
        kept = left
        for goal in reversed(left):
            fewer = [each for each in kept if each != goal]
            kept = fewer if (yield from clash(fewer)) else kept
        # Where there are several, this finds the leftmost.
        conflicts.append(kept)
        left = [each for each in left if each not in kept]
    return conflicts


def _listed(things: Sequence[object], last: str = "and") -> str:
    *first, final = map(str, things)
    return f"{', '.join(first)} {last} {final}" if first else final


def _conflict_words(targets: Sequence[Target], worths: Sequence[Fraction]) -> str:
    one, other = targets[0], targets[-1]
    if one is other:
        low, high = one.show(min(worths)), one.show(max(worths))
        span = f"Every result gives {low}" if low == high else f"The results give from {low} to {high}"
        return f"No mix of these results gives {one}.{'' if one.is_ratio else f' {span}.'}"
    if len(targets) == 2 and one.name == other.name:
        return (
            f"“{one.measure.label}” cannot go from {one.show(one.value)} at {one.place} to "
            f"{other.show(other.value)} at {other.place}, since a better column never gives a worse result. "
            "Columns and results both run from the attacker's worst to best."
        )
    if len({each.place for each in targets}) == 1:
        return f"No mix of these results gives {_listed(targets)} together."
    return f"No ordered table of these results gives {_listed(targets)} together."


def _would_do(problem: Problem, tolerances: dict[int, Fraction]) -> Job[bool]:
    """Whether the draft on some dice meets these goals. Most dice fail the first, far quicker, test."""
    goals = problem.goals
    program = Ordered(problem, sorted({goals[at].column for at in tolerances}))
    for at, tolerance in tolerances.items():
        program.within(goals[at], tolerance)
    if (yield from program.minimise([], _SECONDS_FOR_OTHER_DICE / 4)).values is None:
        return False
    table = (yield from nearest(problem, _SECONDS_FOR_OTHER_DICE)).table
    return all(
        goals[at].miss(problem.counts(table[goals[at].column])) * goals[at].span <= tolerance
        for at, tolerance in tolerances.items()
    )


def _miss_words(figure: Standing) -> str:
    target, miss = figure.target, figure.miss
    if figure.actual is None or miss is None:
        return f"{target} is not met. {figure.why}"
    gap = f"{target.show_gap(abs(miss))} {'over' if miss > 0 else 'under'}"
    return f"{target} is not met: the draft gives {target.show(figure.actual)}, {gap}."


def accounting(problem: Problem, thrown: Dice, figures: Figures, *, proved: bool) -> Job[Account]:
    """`figures` has one for each of the problem's goals."""
    targets = [each.target for each in figures]
    conflicts = yield from stage(_conflicts(problem), 0, 0.1)
    says = [f"This is the nearest ordered table on {thrown}."]
    if not proved:
        says = [f"This is the nearest ordered table found on {thrown}. It is not proved that none is nearer."]
    if figures and not figures.missed:
        says.append("It meets every target, within its tolerance.")
    for each in conflicts:
        says.append(_conflict_words([targets[at] for at in each], problem.goals[each[0]].worths))
    by_column = sorted(range(len(figures)), key=lambda at: problem.goals[at].column)
    says += [_miss_words(figures[at]) for at in by_column if not figures[at].met]

    sound = {at: it.tolerance for at, it in enumerate(targets) if not any(at in each for each in conflicts)}
    others = [name for name in OTHER_DICE if dice(name).totals != thrown.totals]
    better = []
    if not all(figures[at].met for at in sound):
        for done, name in enumerate(others):
            trying = _would_do(problem._replace(ways=tuple(dice(name).totals.values())), sound)
            if (yield from stage(trying, *(0.1 + 0.9 * at / len(others) for at in (done, done + 1)))):
                better.append(name)
        which = "every target that is in no conflict" if conflicts else "every target"
        says.append(
            f"A draft on {_listed(better, 'or')} would meet {which}."
            if better
            else f"No draft on other usual dice, up to d100, was found to meet {which}. Widen the tolerance."
        )
    return Account([[targets[at] for at in each] for each in conflicts], better, says)


MOST_SINGLE_ROLLS = 36  # With more totals than this, equal rows are joined into a run.

Row = tuple[str, ...]


def check_dice(dice: Dice) -> None:
    if not dice.numbered:
        raise InputError(f"A table's dice must have numbers on them, and {dice} has not.")
    if len(dice.totals) > MOST_ROWS:
        raise LimitError(f"{dice} has more totals than the limit of {MOST_ROWS} rows.")


def label(low: float, high: float) -> str:
    if low == -inf:
        return f"≤{high}"
    if high == inf:
        return f"{low}+"
    return f"{low}{' to ' if low < 0 else '-'}{high}" if high > low else str(low)


def labelled(cells: Mapping[int, Row]) -> list[Row]:
    """Rows, lowest first, from the cells for each total."""
    joins = len(cells) > MOST_SINGLE_ROLLS
    runs = (list(run) for _, run in groupby(sorted(cells), cells.get if joins else None))
    return [(label(run[0], run[-1]), *cells[run[0]]) for run in runs]


MOST_COLUMNS = 30
MOST_RESULTS = 20
MOST_CHOICES = 20_000  # Totals times columns times results, on dice whose totals are not all as likely.


@dataclass(frozen=True, eq=False, repr=False)
class Draft(Game):
    """An ordinary game, which also knows how near it came to its targets, and why.

    `figures` holds each target's figure, `distance` the miss in all, and `proved` whether no table is nearer.

    Example:
        >>> game = explorer.draft_table("1d10", ["1:1", "2:1"], ["AR", "DR"], {"Attacker wins": [0.4, 0.6]})
        >>> game.distance, game.proved
        (Fraction(0, 1), True)
    """

    problem: Problem = field(kw_only=True)
    answer: FoundTable = field(kw_only=True)
    figures: Figures = field(kw_only=True)

    @property
    def distance(self) -> Fraction:
        return self.problem.distance(self.answer.table)

    @property
    def proved(self) -> bool:
        return self.answer.proved

    def accounting(self) -> Job[Account]:
        thrown = dice(recipe_of(document_of(self)).tables[0].dice)
        return accounting(self.problem, thrown, self.figures, proved=self.proved)

    @cached_property
    def account(self) -> Account:
        return finish(self.accounting())

    def __repr__(self) -> str:
        return "\n".join([super().__repr__(), *self.account.says])


def _meaning(code: str, given: object) -> Meaning:
    """From settings, from another code that means the same, or else from the code itself."""
    if isinstance(given, Meaning):
        return given
    if isinstance(given, Mapping):
        try:
            return Meaning.checked(given)
        except ExplorerError as error:
            raise error.within(f"The meaning of {code}") from None
    if given is None:
        return suggest(code) or Meaning(suggested=True)
    if not (meaning := suggest(str(given))):
        raise InputError(
            f"Cannot read {given!r:.60} as the meaning of {code}. Write a code such as D1 or AR2."
        )
    return meaning.but(suggested=False)


def outline(
    thrown: str, columns: Sequence[str], results: Sequence[str], meanings: Mapping[str, object]
) -> Document:
    """A plain table with every cell yet to be drafted."""
    check_dice(dice(thrown))
    if not columns or len(results) < 2:
        raise InputError("A draft needs at least one column and two results.")
    if len(columns) > MOST_COLUMNS or len(results) > MOST_RESULTS:
        raise LimitError(f"A draft has at most {MOST_COLUMNS} columns and {MOST_RESULTS} results.")
    for at, code in enumerate(results):
        if plain(code) in map(plain, results[:at]):
            raise InputError(f"The result {code} is listed twice.")
    for code in meanings.keys() - set(results):
        raise unknown("result", code, results)
    kind, name = likely_kind(columns), str(dice(thrown))
    chart = {
        "title": "Combat Results Table",
        "dice": name,
        "headings": [(name, *columns)],
        "rows": [(str(total), *[results[0]] * len(columns)) for total in dice(name).totals],
        "results": {code: _meaning(code, meanings.get(code)) for code in results},
    }
    rules = Rules(columns=kind if kind == "odds" or are_sound(kind, columns) else "names")
    saved = Targets.checked({"results": results})
    recipe = Recipe(tables=(Chart.checked(chart),), rules=rules)
    return plain_document(recipe, targets={PROCEDURE: saved})


def _goals(brief: Brief, targets: Sequence[Target]) -> tuple[Goal, ...]:
    """A result is worth what the procedure gives when every cell of the column holds it."""
    table, goals, chances = brief.table, [], {}
    for place in dict.fromkeys(target.place for target in targets):
        if place not in table.lines:
            raise InputError(f"A draft's targets are for columns, and {place} is a situation.")
        trial = brief.trial(place)
        if len(cells := trial.reading({}).cells) < len(table.rows):
            raise InputError(
                "A draft is made for the plain roll. Take the die modifier out of its situation."
            )
        chances[place] = [trial.chance(dict.fromkeys(cells, code)) for code in brief.saved.results]
    for target in targets:
        worths, per = zip(*map(target.parts, chances[target.place]), strict=True)
        goal = Goal(table.lines.index(target.place), worths, target.value)
        if target.is_ratio:
            goal = goal._replace(per=per)
        elif target.measure.style != "chance" and len(set(worths)) > 1:
            goal = goal._replace(span=max(worths) - min(worths))
        goals.append(goal)
    return tuple(goals)


def _check(chart: Chart, saved: Targets, targets: Sequence[Target]) -> None:
    ways = dice(chart.dice).totals.values()
    if len(set(ways)) > 1 and len(ways) * len(chart.headings[0][1:]) * len(saved.results) > MOST_CHOICES:
        raise LimitError(
            f"On {chart.dice}, totals × columns × results is past the limit of {MOST_CHOICES:,}."
        )
    if all(str(each.name).startswith("result") and " and " not in str(each.name) for each in targets):
        return
    for code in saved.results:
        if chart.results[code] == Meaning(suggested=True) and not suggest(code):
            raise InputError(
                f"{code} has no usual meaning, and these targets rest on what it does. "
                f'Give it one: meanings={{"{code}": "D1"}} in Python, or {code} = D1 on the page.'
            )


Kept = Mapping[tuple[int, str], str]  # Results that a draft must keep, by their roll and their column.


def locked_rolls(game: Game) -> Kept:
    """What a plain table's locked cells say, for each roll that reaches them."""
    table = game.tables[MAIN]
    totals = table.dice.totals if table.dice else ()
    locked = set(game.targets(PROCEDURE).locked)
    kept = {}
    for total, row in zip(totals, table.places(0), strict=True):
        for column, text in zip(table.columns, table.cells[row], strict=True):
            if (table.rows[row], column) in locked:
                kept[total, column] = text
    return kept


def drafting(
    document: Document, given: Sequence[Target] | None = None, kept: Kept | None = None
) -> Job[Draft]:
    """The same game with the rows of its first table drafted afresh, for the targets that it holds.

    The `kept` cells are laid over the draft, and locked.
    """
    recipe, kept = recipe_of(document), kept or {}
    saved, (chart, *others) = document.targets[PROCEDURE], recipe.tables
    brief = Brief(build(document).procedure(PROCEDURE), saved)
    targets = brief.targets() if given is None else given
    _check(chart, saved, targets)
    totals = list(dice(chart.dice).totals.items())[:: -1 if saved.low_rolls_good else 1]
    ways = tuple(ways for _, ways in totals)
    problem = Problem(ways, len(brief.table.lines), len(saved.results), _goals(brief, targets))
    answer = yield from nearest(problem)
    by_roll = zip(totals, zip(*map(problem.cells, answer.table), strict=True), strict=True)
    columns = brief.table.columns
    cells = {
        total: tuple(
            kept.get((total, column), saved.results[at]) for column, at in zip(columns, row, strict=True)
        )
        for (total, _), row in by_roll
    }
    rows = labelled(cells)
    rolls = Bands([row[0] for row in rows])
    locks = [(rolls.labels[rolls.index(total)], column) for total, column in kept if column in columns]
    saved = saved.but(locked=list(dict.fromkeys(locks)))
    document = with_recipe(document, recipe.but(tables=[chart.but(rows=rows), *others]))
    game = build(with_targets(document, PROCEDURE, saved))
    figures = Brief(game.procedure(PROCEDURE), saved).figures(targets)
    parts = {each.name: getattr(game, each.name) for each in fields(game)}
    return Draft(**parts, problem=problem, answer=answer, figures=figures)


class Fitted(NamedTuple):
    rows: list[Row]
    worst: Fraction  # The most that any result's chance has moved, in any column.
    proved: bool

    @property
    def says(self) -> str:
        if not self.worst:
            return "Every result keeps its chance exactly."
        doubt = "" if self.proved else " Time ran out, so a nearer fit may exist."
        return f"No result's chance moves by more than {float(100 * self.worst):.3g} points.{doubt}"


def _column(cells: Sequence[str], before: Dice, after: Dice, seconds: float) -> Job[Fitted]:
    """`cells` has a result for each old total. Its runs of one result stay in their order."""
    rolls = zip(cells, before.totals.values(), strict=True)
    runs = [
        (text, Fraction(sum(ways for _, ways in run), before.ways))
        for text, run in groupby(rolls, lambda roll: roll[0])
    ]
    chances = dict.fromkeys(cells, Fraction(0))
    for text, share in runs:
        chances[text] += share
    goals = tuple(
        Goal(0, tuple(Fraction(it == text) for it, _ in runs), chance) for text, chance in chances.items()
    )
    problem = Problem(tuple(after.totals.values()), 1, len(runs), goals)
    edges, below = accumulate(share * after.ways for _, share in runs[:-1]), problem.below
    cuts = [min(range(len(below)), key=lambda cut: abs(below[cut] - edge)) for edge in edges]
    (best,), proved = yield from nearest_by_program(problem, Ideal([cuts]), seconds)
    worst = max(goal.miss(problem.counts(best)) for goal in goals)
    return Fitted([(runs[at][0],) for at in problem.cells(best)], worst, proved)


def fit_rows(rows: Sequence[Sequence[str]], before: Dice, after: Dice) -> Job[Fitted]:
    """Rows for the dice `after`, from rows for the dice `before`. Each row starts with its label.

    In each column, the changes in the results' chances add up to as little as they can. A row that only a
    modifier reaches stays as far past the new dice as it was past the old.
    """
    check_dice(after)
    bands, columns = Bands([row[0] for row in rows]), []
    rolled = list(zip(*(rows[bands.index(total)][1:] for total in before.totals), strict=True))
    for at, cells in enumerate(rolled):
        fitting = _column(cells, before, after, MOST_SECONDS / len(rolled))
        columns.append((yield from stage(fitting, at / len(rolled), (at + 1) / len(rolled))))
    body = {total: tuple(each.rows[at][0] for each in columns) for at, total in enumerate(after.totals)}
    lowest, highest = min(before.totals), max(before.totals)
    down, up = min(after.totals) - lowest, max(after.totals) - highest
    spans = [(*bands.spans[at], rows[at][1:]) for at in bands.rising]
    # Modified rolls stop at the ends, so an end row that the dice reach needs no copy outside them.
    under = [
        (label(low + down, min(high, lowest - 1) + down), *cells)
        for low, high, cells in spans
        if low < lowest and (high < lowest or low > spans[0][0])
    ]
    over = [
        (label(max(low, highest + 1) + up, high + up), *cells)
        for low, high, cells in spans
        if high > highest and (low > highest or high < spans[-1][1])
    ]
    fitted = [*under, *labelled(body), *over][:: -1 if bands.rising[0] > bands.rising[-1] else 1]
    fitted += [tuple(row) for at, row in enumerate(rows) if at not in bands.rising]
    return Fitted(fitted, max(each.worst for each in columns), all(each.proved for each in columns))
