"""The nearest ordered table, by whichever exact method suits its size."""

from explorer.analysis.drafting import programs
from explorer.analysis.drafting.problem import FoundTable, Problem
from explorer.analysis.work import Work


def nearest(problem: Problem, seconds: float = programs.MOST_SECONDS) -> Work[FoundTable]:
    from explorer.analysis.drafting import listing, shape  # Here, so that no first paint waits for numpy.

    # On a die whose rolls are all as likely, a program is small however many columns there are to list.
    quick = len(set(problem.ways)) == 1 and not any(goal.per for goal in problem.goals)
    if listing.states(problem) <= listing.MOST_STATES // (20 if quick else 1):
        return listing.nearest(problem, shape.ideal(problem))
    return programs.nearest(problem, shape.ideal(problem), seconds)
