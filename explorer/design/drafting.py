"""A plain table drafted from its targets."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from explorer.analysis.study import Job, finish, stage
from explorer.design.fitting import check_dice, labelled
from explorer.design.ordered import (
    MOST_SECONDS,
    Exceptions,
    FoundTable,
    Goal,
    Ideal,
    Lock,
    OrderedProgram,
    Problem,
    nearest_by_program,
)
from explorer.design.solver import SLACK
from explorer.design.targets import (
    Figures,
    Standing,
    Target,
    TargetedTable,
    Wanted,
    as_labels,
    written_situation,
)
from explorer.gamefile.document import Chart, Document, Meaning, Recipe, Rules, Targets
from explorer.gamefile.edits import with_targets
from explorer.gamefile.files import document_of
from explorer.gamefile.game import Game, build
from explorer.gamefile.recipe.codes import suggest
from explorer.gamefile.recipe.tables import MAIN, are_sound, likely_kind
from explorer.gamefile.recipe.translation import PROCEDURE, plain_document, recipe_of, with_recipe
from explorer.gamefile.tables import column_names
from explorer.model.bands import Bands
from explorer.model.chance import Chance
from explorer.model.dice import Dice, dice
from explorer.model.errors import ExplorerError, InputError, LimitError, unknown
from explorer.model.notation import plain
from explorer.model.record import Record

MOST_COLUMNS = 30
MOST_RESULTS = 20
MOST_CHOICES = 20_000  # Totals times columns times results, on dice whose totals are not all as likely.

OTHER_DICE = ("1d6", "1d8", "1d10", "1d12", "2d6", "1d20", "3d6", "2d10", "d66", "d100")
_SECONDS_FOR_OTHER_DICE = 2
_FINE_DIE = (1,) * 1000

Cells = Mapping[tuple[int, str], str]  # Results, by their total and their column.
Placed = Mapping[tuple[int, int], str]  # Results, by their column and their roll as a `Problem` counts them.


def _nearest_to_ideal(problem: Problem, ideal: Ideal, seconds: float) -> Job[FoundTable]:
    """By whichever exact method suits the problem's size."""
    from explorer.design import listing

    most_listed = listing.MOST_STATES
    if problem.is_even and not problem.has_ratios:
        most_listed //= 20  # A program is then small, however many columns there are to list.
    if listing.states(problem) <= most_listed:
        return listing.nearest_by_listing(problem, ideal)
    return nearest_by_program(problem, ideal, seconds)


def nearest(problem: Problem, seconds: float = MOST_SECONDS) -> Job[FoundTable]:
    """The nearest ordered table; among equals, the nearest to even diagonal bands."""
    from explorer.design import listing

    ideal = listing.ideal(problem)
    if len(ideal.goals) == len(problem.goals):
        return (yield from _nearest_to_ideal(problem, ideal, seconds))
    found = yield from stage(_nearest_to_ideal(problem, ideal, seconds), 0, 0.5)
    if not found.proved or not problem.distance(found.table):
        return found
    # Columns with no target belong between what their neighbours give, which is not what was asked of them.
    reached = tuple(goal.reached(problem.counts(goal, found.table)) for goal in problem.goals)
    ideal = listing.ideal(problem._replace(goals=reached))
    again = yield from stage(_nearest_to_ideal(problem, ideal, seconds), 0.5, 1)
    return again if again.proved else found


class Account(NamedTuple):
    """Why a draft misses what it misses, and what would do better."""

    conflicts: list[list[Target]]  # Sets that no dice could meet, though any part of one could be met.
    better_dice: list[str]  # Those on which the draft meets every target that is in no conflict.
    says: list[str]


def _conflicts(problem: Problem) -> Job[list[list[int]]]:
    """Sets of goals that cannot be met together, by number. Cuts may fall anywhere, so dice play no part."""
    program = OrderedProgram(problem._replace(ways=_FINE_DIE), range(problem.columns), whole=False)
    misses = list(map(program.miss, problem.goals))

    def clash(goals: Sequence[int]) -> Job[bool]:
        best = yield from program.minimise([misses[goal] for goal in goals], 10)
        return best.values is not None and best.cost > SLACK

    conflicts = []
    remaining = _by_column(problem)
    while (yield from clash(remaining)):
        # Drop every goal that the clash can do without. Where there are several, this finds the leftmost.
        conflict = remaining
        for dropped in reversed(remaining):
            fewer = [goal for goal in conflict if goal != dropped]
            if (yield from clash(fewer)):
                conflict = fewer
        conflicts.append(conflict)
        remaining = [goal for goal in remaining if goal not in conflict]
    return conflicts


def _by_column(problem: Problem) -> list[int]:
    """The goals' numbers, from left to right."""
    return sorted(range(len(problem.goals)), key=lambda number: problem.goals[number].column)


def _listed(things: Sequence[object], joint: str = "and") -> str:
    *earlier, last = map(str, things)
    if not earlier:
        return last
    return f"{', '.join(earlier)} {joint} {last}"


def _out_of_reach_words(target: Target, worths: Sequence[Fraction]) -> str:
    words = f"No mix of these results gives {target}."
    if target.is_ratio:
        return words
    least = target.show(min(worths))
    most = target.show(max(worths))
    if least == most:
        return f"{words} Every result gives {least}."
    return f"{words} The results give from {least} to {most}."


def _conflict_words(targets: Sequence[Target], worths: Sequence[Fraction]) -> str:
    """`worths` are those of the first target."""
    first, last = targets[0], targets[-1]
    if len(targets) == 1:
        return _out_of_reach_words(first, worths)
    if len(targets) == 2 and first.name == last.name:
        return (
            f"“{first.measure.label}” cannot go from {first.show(first.value)} at {first.place} to "
            f"{last.show(last.value)} at {last.place}, since a better column never gives a worse result. "
            "Columns and results both run from the attacker's worst to best."
        )
    if len({target.place for target in targets}) == 1:
        return f"No mix of these results gives {_listed(targets)} together."
    return f"No ordered table of these results gives {_listed(targets)} together."


def _miss_words(standing: Standing) -> str:
    target = standing.target
    if standing.actual is None or standing.miss is None:
        return f"{target} is not met. {standing.why}"
    gives = f"{target.show(standing.actual)}, {target.show_miss(standing.miss)}"
    return f"{target} is not met: the draft gives {gives}."


def _would_do(problem: Problem, tolerances: Mapping[int, Fraction]) -> Job[bool]:
    """Whether the draft on some dice meets these goals. Most dice fail the first, far quicker, test."""
    goals = [(problem.goals[number], tolerance) for number, tolerance in tolerances.items()]
    program = OrderedProgram(problem, sorted({goal.column for goal, _ in goals}))
    for goal, tolerance in goals:
        program.require_within(goal, tolerance)
    any_table = yield from program.minimise([], _SECONDS_FOR_OTHER_DICE / 4)
    if any_table.values is None:
        return False
    found = yield from nearest(problem, _SECONDS_FOR_OTHER_DICE)
    return all(problem.miss(goal, found.table) * goal.span <= tolerance for goal, tolerance in goals)


def _better_dice(problem: Problem, thrown: Dice, tolerances: Mapping[int, Fraction]) -> Job[list[str]]:
    """The other usual dice on which a draft meets these goals, each within its tolerance."""
    others = [name for name in OTHER_DICE if dice(name).totals != thrown.totals]
    better = []
    for done, name in enumerate(others):
        on_these_dice = problem._replace(ways=tuple(dice(name).totals.values()))
        trying = _would_do(on_these_dice, tolerances)
        if (yield from stage(trying, done / len(others), (done + 1) / len(others))):
            better.append(name)
    return better


def _accounting(
    problem: Problem, thrown: Dice, figures: Figures, *, proved: bool, locked: bool
) -> Job[Account]:
    """`problem` is as it would be with no cell locked, and `figures` has one for each of its goals."""
    where = f"on {thrown}, given its locked cells" if locked else f"on {thrown}"
    if proved:
        says = [f"This is the nearest ordered table {where}."]
    else:
        says = [f"This is the nearest ordered table found {where}. It is not proved that none is nearer."]
    if figures and not figures.missed:
        says.append("It meets every target, within its tolerance.")

    conflicts = []
    tolerances = {number: standing.target.tolerance for number, standing in enumerate(figures)}
    for numbers in (yield from stage(_conflicts(problem), 0, 0.1)):
        targets = [figures[number].target for number in numbers]
        conflicts.append(targets)
        says.append(_conflict_words(targets, problem.goals[numbers[0]].worths))
        for number in numbers:
            del tolerances[number]  # No dice could meet it.
    says += [_miss_words(figures[number]) for number in _by_column(problem) if not figures[number].met]
    if all(figures[number].met for number in tolerances):
        return Account(conflicts, [], says)

    if locked:  # Other dice would lose the locks.
        says.append("Unlocking some cells may bring it nearer.")
        return Account(conflicts, [], says)
    better = yield from stage(_better_dice(problem, thrown, tolerances), 0.1, 1)
    which = "every target that is in no conflict" if conflicts else "every target"
    if better:
        says.append(f"A draft on {_listed(better, 'or')} would meet {which}.")
    else:
        says.append(
            f"No draft on other usual dice, up to d100, was found to meet {which}. Widen the tolerance."
        )
    return Account(conflicts, better, says)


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
        """How far it is from the targets, in all."""
        return self.problem.distance(self.answer.table)

    @property
    def proved(self) -> bool:
        """Whether it is proved that no ordered table is nearer."""
        return self.answer.proved

    def accounting(self) -> Job[Account]:
        """Works out the `account` a little at a time."""
        thrown = dice(recipe_of(document_of(self)).tables[0].dice)
        locked = bool(self.targets(PROCEDURE).locked)
        return _accounting(self.problem.unlocked, thrown, self.figures, proved=self.proved, locked=locked)

    @cached_property
    def account(self) -> Account:
        """Its conflicts, the dice that would do better, and all that in words."""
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
    meaning = suggest(str(given))
    if not meaning:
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
    listed = set()
    for code in results:
        if plain(code) in listed:
            raise InputError(f"The result {code} is listed twice.")
        listed.add(plain(code))
    for code in meanings:
        if code not in results:
            raise unknown("result", code, results)

    dice_name = str(dice(thrown))
    all_worst = [results[0]] * len(columns)
    chart = {
        "title": "Combat Results Table",
        "dice": dice_name,
        "headings": [(dice_name, *columns)],
        "rows": [(str(total), *all_worst) for total in dice(dice_name).totals],
        "results": {code: _meaning(code, meanings.get(code)) for code in results},
    }
    kind = likely_kind(columns)
    if kind != "odds" and not are_sound(kind, columns):
        kind = "names"
    rules = Rules(columns=kind)
    saved = Targets.checked({"results": results})
    recipe = Recipe(tables=(Chart.checked(chart),), rules=rules)
    return plain_document(recipe, targets={PROCEDURE: saved})


def _chances_by_result(
    targeted: TargetedTable, place: str, codes: Iterable[str]
) -> dict[str, Chance[Record]]:
    """What the procedure gives in a column when every cell holds one result, for each of some results."""
    if place not in targeted.table.lines:
        raise InputError(f"A draft's targets are for columns, and {place} is a situation.")
    trial = targeted.trial(place)
    cells = trial.reading({}).cells
    if len(cells) < len(targeted.table.rows):
        raise InputError("A draft is made for the plain roll. Take the die modifier out of its situation.")
    return {code: trial.chance(dict.fromkeys(cells, code)) for code in codes}


def _goals(
    targeted: TargetedTable, targets: Sequence[Target], ways: Sequence[int], exceptions: Placed
) -> tuple[Goal, ...]:
    results = targeted.saved.results
    codes = dict.fromkeys([*results, *exceptions.values()])
    places = dict.fromkeys(target.place for target in targets)
    chances = {place: _chances_by_result(targeted, place, codes) for place in places}
    goals = []
    for target in targets:
        column = targeted.table.lines.index(target.place)
        parts = {code: target.parts(chance) for code, chance in chances[target.place].items()}
        locked = {roll: parts[code] for (at, roll), code in exceptions.items() if at == column}
        locked_worth = sum((ways[roll] * worth for roll, (worth, _) in locked.items()), Fraction(0))
        locked_per = sum((ways[roll] * per for roll, (_, per) in locked.items()), Fraction(0))

        worths, per = zip(*(parts[code] for code in results), strict=True)
        goal = Goal(
            column, worths, target.value, exceptions=Exceptions(frozenset(locked), locked_worth, locked_per)
        )
        if target.is_ratio:
            goal = goal._replace(per=per)
        elif target.measure.style != "chance" and len(set(worths)) > 1:
            goal = goal._replace(span=max(worths) - min(worths))
        goals.append(goal)
    return tuple(goals)


def _check_size(problem: Problem, chart: Chart) -> None:
    choices = len(problem.ways) * problem.columns * problem.results
    if not problem.is_even and choices > MOST_CHOICES:
        raise LimitError(
            f"On {chart.dice}, totals × columns × results is past the limit of {MOST_CHOICES:,}."
        )


def _check_meanings(chart: Chart, results: Sequence[str], targets: Sequence[Target]) -> None:
    """Only a target for the result itself, such as `result = Rout`, can do without what results mean."""
    names = [str(target.name) for target in targets]
    if all(name.startswith("result") and " and " not in name for name in names):
        return
    for code in results:
        if chart.results[code] == Meaning(suggested=True) and not suggest(code):
            raise InputError(
                f"{code} has no usual meaning, and these targets rest on what it does. "
                f'Give it one: meanings={{"{code}": "D1"}} in Python, or {code} = D1 on the page.'
            )


def _locked_and_free(earlier: Game | None, thrown: Dice) -> tuple[Cells, Cells]:
    """A plain table's cells, for each total that reaches them. Other dice have other totals, and get none."""
    locked: dict[tuple[int, str], str] = {}
    free: dict[tuple[int, str], str] = {}
    table = earlier.tables[MAIN] if earlier else None
    if not (earlier and table and table.dice and table.dice.totals == thrown.totals):
        return locked, free
    locks = set(earlier.targets(PROCEDURE).locked)
    for total, row in zip(thrown.totals, table.places(0), strict=True):
        for column, text in zip(table.columns, table.cells[row], strict=True):
            cells = locked if (table.rows[row], column) in locks else free
            cells[total, column] = text
    return locked, free


def _placed(cells: Cells, columns: Sequence[str], worst_first: Sequence[int]) -> Placed:
    """Those of some cells that the draft has a column for."""
    return {
        (columns.index(column), worst_first.index(total)): code
        for (total, column), code in cells.items()
        if column in columns
    }


def _ranked(cells: Placed, results: Sequence[str]) -> list[Lock]:
    """Those of some cells that hold one of the listed results."""
    return [Lock(*place, results.index(code)) for place, code in cells.items() if code in results]


def _is_in_order(cell: Lock, others: Iterable[Lock]) -> bool:
    for other in others:
        worse, better = (cell, other) if cell.result < other.result else (other, cell)
        if worse.result < better.result and worse.column >= better.column and worse.roll >= better.roll:
            return False
    return True


def _locks_in_order(locked: Placed, free: Placed, results: Sequence[str]) -> tuple[Lock, ...]:
    """Any other is meant as an exception: the worst result, locked on the best roll, would fill the table."""
    neighbours = _ranked(free, results)
    fitting = [lock for lock in _ranked(locked, results) if _is_in_order(lock, neighbours)]
    return tuple(lock for lock in fitting if _is_in_order(lock, fitting))


def _with_drafted_rows(document: Document, cells: Mapping[int, Sequence[str]], kept: Cells) -> Document:
    """A plain table with new cells for each total. The `kept` cells are laid over them, and locked."""
    recipe = recipe_of(document)
    chart, *other_charts = recipe.tables
    columns = column_names(chart.headings)
    by_total = {}
    for total, codes in cells.items():
        pairs = zip(columns, codes, strict=True)
        by_total[total] = tuple(kept.get((total, column), code) for column, code in pairs)
    rows = labelled(by_total)
    rolls = Bands([row[0] for row in rows])
    locks = [(rolls.labels[rolls.index(total)], column) for total, column in kept if column in columns]
    saved = document.targets[PROCEDURE].but(locked=list(dict.fromkeys(locks)))
    document = with_recipe(document, recipe.but(tables=[chart.but(rows=rows), *other_charts]))
    return with_targets(document, PROCEDURE, saved)


def drafting(document: Document, targets: Sequence[Target], earlier: Game | None = None) -> Job[Draft]:
    """The same game with the rows of its first table drafted afresh, from the results that it lists.

    It is drafted around the cells that are locked in the `earlier` game, and they stay locked.
    """
    chart = recipe_of(document).tables[0]
    saved = document.targets[PROCEDURE]
    targeted = TargetedTable(build(document).procedure(PROCEDURE), saved)
    ways_of = dice(chart.dice).totals
    worst_first = sorted(ways_of, reverse=saved.low_rolls_good)
    ways = tuple(ways_of[total] for total in worst_first)
    problem = Problem(ways, len(targeted.table.lines), len(saved.results), goals=())
    _check_size(problem, chart)
    _check_meanings(chart, saved.results, targets)

    kept, replaced = _locked_and_free(earlier, dice(chart.dice))
    locked = _placed(kept, targeted.table.columns, worst_first)
    locks = _locks_in_order(locked, _placed(replaced, targeted.table.columns, worst_first), saved.results)
    in_order = {(lock.column, lock.roll) for lock in locks}
    exceptions = {place: code for place, code in locked.items() if place not in in_order}
    problem = problem._replace(goals=_goals(targeted, targets, ways, exceptions), locks=locks)
    _check_size(problem, chart)  # An exception makes even dice count as uneven ones.

    answer = yield from nearest(problem)
    columns = [problem.cells(cuts) for cuts in answer.table]
    cells = {}
    for roll, total in enumerate(worst_first):
        cells[total] = [saved.results[column[roll]] for column in columns]
    game = build(_with_drafted_rows(document, cells, kept))
    figures = TargetedTable(game.procedure(PROCEDURE), game.targets(PROCEDURE)).figures(targets)
    as_game = {part.name: getattr(game, part.name) for part in fields(game)}
    return Draft(**as_game, problem=problem, answer=answer, figures=figures)


def draft_table(
    dice: str,
    columns: Iterable[object],
    results: Iterable[str],
    targets: Wanted | None = None,
    *,
    meanings: Mapping[str, object] | None = None,
    low_rolls_good: bool = False,
    tolerance: object = None,
    situation: Mapping[str, object] | None = None,
    title: str = "My game",
    progress: Callable[[float], object] = float,
) -> Draft:
    """Draft the ordered table that comes nearest to some targets.

    It gives an ordinary game, with the table `crt` and the procedure `combat`. Its `figures` put each target
    beside what the table gives, and its `account` tells of conflicts, misses and better dice.

    Args:
        dice: Such as "1d6", "2d6" or "d100".
        columns: The headings, from the attacker's worst to best.
        results: The codes, from the attacker's worst to best. A dictionary gives their meanings too.
        targets: For each measure, a figure for some columns, or one figure for all. A figure is a number, a
            fraction or a percentage.
        meanings: For codes that are not to have their usual ones: another code, or settings such as
            `{"defender_loss": 1, "winner": "attacker"}`.
        low_rolls_good: Whether a low roll favours the attacker.
        tolerance: How near counts as met, for all measures or for each. It does not change the draft.
        situation: The inputs that figures are taken with, such as `{"attacker_steps": 2}`.
        title: The game's name.
        progress: Called now and then with how far the work has got, from 0 to 1.

    Example:
        >>> game = explorer.draft_table(
        ...     dice="1d6", columns=["1:2", "1:1", "2:1", "3:1"], results=["AE", "AR", "EX", "DR", "DE"],
        ...     targets={"winner = attacker": {"1:1": "1/3", "3:1": "80%"}})
        >>> game.figures
        Winner: Attacker, at 1:1: wanted 33.3%, gives 33.3% (exactly): met.
        Winner: Attacker, at 3:1: wanted 80%, gives 83.3% (3.3 points over): missed.
    """
    if not isinstance(meanings or {}, Mapping):
        raise InputError('Write meanings like {"Rout": "D1 DR2"}.')
    codes = as_labels(results, "results")
    all_meanings = dict(results) if isinstance(results, Mapping) else {}
    all_meanings.update(meanings or {})
    document = outline(dice, as_labels(columns, "columns"), codes, all_meanings).but(title=title)
    combat = build(document).procedure(PROCEDURE)
    settings = document.targets[PROCEDURE].but(
        low_rolls_good=bool(low_rolls_good), situation=written_situation(combat, situation or {})
    )
    targeted = TargetedTable(combat, settings)
    wanted = targeted.targets(targets, tolerance)
    document = with_targets(document, PROCEDURE, targeted.saved_with(targets, tolerance))
    return finish(drafting(document, wanted), progress)
