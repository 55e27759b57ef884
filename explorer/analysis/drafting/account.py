"""Why a draft misses some targets: they contradict each other, or the dice are too coarse."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from explorer.analysis.drafting.nearest import nearest
from explorer.analysis.drafting.problem import Problem
from explorer.analysis.drafting.programs import Ordered
from explorer.analysis.drafting.solver import SLACK
from explorer.analysis.drafting.targets import Figure, Figures, Target
from explorer.analysis.work import Work, stage
from explorer.core.dice import Dice, dice

OTHER_DICE = ("1d6", "1d8", "1d10", "1d12", "2d6", "1d20", "3d6", "2d10", "d66", "d100")
_SECONDS_FOR_OTHER_DICE = 2
_FINE_DIE = (1,) * 1000


class Account(NamedTuple):
    conflicts: list[
        list[Target]
    ]  # Each is a set that no dice could meet, though any part of it could be met.
    better_dice: list[str]  # Those on which the draft meets every target that is in no conflict.
    says: list[str]


def _conflicts(problem: Problem) -> Work[list[list[int]]]:
    """Goals by number. Cuts may fall anywhere here, so the dice play no part."""
    program = Ordered(problem._replace(ways=_FINE_DIE), range(problem.columns), whole=False)
    misses = list(map(program.miss, problem.goals))

    def clash(goals: Sequence[int]) -> Work[bool]:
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


def _would_do(problem: Problem, tolerances: dict[int, Fraction]) -> Work[bool]:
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


def _miss_words(figure: Figure) -> str:
    target, miss = figure.target, figure.miss
    if figure.actual is None or miss is None:
        return f"{target} is not met. {figure.why}"
    gap = f"{target.show_gap(abs(miss))} {'over' if miss > 0 else 'under'}"
    return f"{target} is not met: the draft gives {target.show(figure.actual)}, {gap}."


def accounting(problem: Problem, thrown: Dice, figures: Figures, *, proved: bool) -> Work[Account]:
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
