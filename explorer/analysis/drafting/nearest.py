"""The nearest ordered table, by whichever exact method suits its size."""

from explorer.analysis.drafting import programs
from explorer.analysis.drafting.problem import FoundTable, Ideal, Problem
from explorer.analysis.work import Work, stage


def nearest(problem: Problem, seconds: float = programs.MOST_SECONDS) -> Work[FoundTable]:
    from explorer.analysis.drafting import listing, shape  # Here, so that no first paint waits for numpy.

    # On a die whose rolls are all as likely, a program is small however many columns there are to list.
    quick = len(set(problem.ways)) == 1 and not any(goal.per for goal in problem.goals)
    listed = listing.states(problem) <= listing.MOST_STATES // (20 if quick else 1)

    def solving(ideal: Ideal) -> Work[FoundTable]:
        return listing.nearest(problem, ideal) if listed else programs.nearest(problem, ideal, seconds)

    ideal = shape.ideal(problem)
    if len(ideal.goals) == len(problem.goals):
        return (yield from solving(ideal))
    answer = yield from stage(solving(ideal), 0, 0.5)
    if not answer.proved or not problem.distance(answer.table):
        return answer
    # Columns with no target belong between what their neighbours give, which is not what was asked of them.
    reached = tuple(goal.reached(problem.counts(answer.table[goal.column])) for goal in problem.goals)
    again = yield from stage(solving(shape.ideal(problem._replace(goals=reached))), 0.5, 1)
    return again if again.proved else answer
