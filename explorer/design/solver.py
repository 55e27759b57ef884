"""Linear and integer programs, solved by HiGHS, which is loaded on first use."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from math import inf
from threading import Event
from time import monotonic
from typing import Any, NamedTuple

from explorer.analysis.study import Job

Terms = Iterable[tuple[int, float]]  # Variables, each with its coefficient.

SLACK = 1e-4  # The solver works in floats. Its answers are checked in fractions.


class Solution(NamedTuple):
    values: Sequence[float] | None  # None if none was found.
    cost: float
    proved: bool  # That there is none better; without values, that there is none at all.


def _gathered(terms: Terms) -> Mapping[int, float]:
    sums: dict[int, float] = {}
    for variable, times in terms:
        sums[variable] = sums.get(variable, 0) + float(times)
    return sums


class Program:
    def __init__(self) -> None:
        import highspy

        self._highs: Any = highspy.Highs()  # type: ignore[no-untyped-call]
        self._statuses = highspy.HighsModelStatus
        self._whole = highspy.HighsVarType.kInteger
        self._size = 0
        self._has_whole_variables = False
        self._set(output_flag=False, threads=1, mip_abs_gap=SLACK / 100)
        # These cost more time than they save on programs as small as ours.
        self._set(mip_heuristic_run_feasibility_jump=False, mip_allow_restart=False)

    def _set(self, **options: float) -> None:
        for name, value in options.items():
            self._highs.setOptionValue(name, value)

    def variable(self, most: float = inf, *, whole: bool = False) -> int:
        """A new variable, from 0 to `most`."""
        self._highs.addVar(0, most)
        if whole:
            self._highs.changeColIntegrality(self._size, self._whole)
            self._has_whole_variables = True
        self._size += 1
        return self._size - 1

    def require(self, terms: Terms, least: float = -inf, most: float = inf) -> None:
        sums = _gathered(terms)
        self._highs.addRow(float(least), float(most), len(sums), list(sums), list(sums.values()))

    def gap(self, terms: Terms, low: float, high: float) -> int:
        """A variable that is at least as great as the distance from a sum to the range `low` to `high`."""
        terms, gap = list(terms), self.variable()
        self.require([*terms, (gap, 1)], least=low)
        self.require([*terms, (gap, -1)], most=high)
        return gap

    def minimise(
        self, cost: Terms, seconds: float, start: Solution | None = None, *, roughly: bool = False
    ) -> Job[Solution]:
        """`roughly` is for a choice among equals, where a good answer soon is worth more than the best."""
        highs, sums, every = self._highs, _gathered(cost), range(self._size)
        highs.changeColsCost(self._size, list(every), [sums.get(each, 0) for each in every])
        # HiGHS times an integer program from the start of each solve, but a linear one over all its solves.
        already_counted = 0 if self._has_whole_variables else highs.getRunTime()
        self._set(time_limit=already_counted + seconds, mip_rel_gap=0.02 if roughly else 0.0)
        self._set(mip_max_nodes=50 if roughly else 10**9)
        if start and start.values:
            highs.setSolution(len(start.values), list(range(len(start.values))), list(start.values))
        yield from self._running(seconds)
        status, info = highs.getModelStatus(), highs.getInfo()
        if status == self._statuses.kModelEmpty:
            return Solution([], 0, True)
        if info.primal_solution_status != 2:  # Not feasible.
            return Solution(None, inf, status == self._statuses.kInfeasible)
        values = highs.getSolution().col_value
        return Solution(values, info.objective_function_value, status == self._statuses.kOptimal)

    def _running(self, seconds: float) -> Job[None]:
        """The solver has a thread of its own, so that a page can show progress, and drop the work."""
        dropped, began = Event(), monotonic()
        self._highs.cbMipInterrupt.clear()
        self._highs.cbMipInterrupt.subscribe(lambda event: event.interrupt(dropped.is_set()))
        with ThreadPoolExecutor(1) as pool:
            solving = pool.submit(self._highs.run)
            try:
                while not wait([solving], 0.05).done:
                    yield min((monotonic() - began) / seconds, 1)
            finally:
                dropped.set()
        solving.result()
