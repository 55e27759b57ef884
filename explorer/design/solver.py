"""Linear and integer programs, solved by HiGHS, which is loaded on first use."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from math import inf
from threading import Event
from time import monotonic
from typing import NamedTuple

from explorer.analysis.study import Job

Terms = Iterable[tuple[int, float]]  # Variables, each with its coefficient.
Options = Mapping[str, float]  # As HiGHS names them.

SLACK = 1e-4  # The solver works in floats. Its answers are checked in fractions.

_USUAL_OPTIONS: Options = {
    "output_flag": False,
    "mip_abs_gap": SLACK / 100,
    # These cost more time than they save on programs as small as ours.
    "mip_heuristic_run_feasibility_jump": False,
    "mip_allow_restart": False,
}
_FEASIBLE = 2  # A `primal_solution_status`.


class Solution(NamedTuple):
    values: Sequence[float] | None  # None if none was found.
    cost: float
    proved: bool  # That there is none better; without values, that there is none at all.


def _gathered(terms: Terms) -> Mapping[int, float]:
    sums: dict[int, float] = {}
    for variable, times in terms:
        sums[variable] = sums.get(variable, 0) + float(times)
    return sums


class _NativeHighs:
    """HiGHS as highspy gives it. It keeps the program, so that each solve starts from the last."""

    def __init__(self) -> None:
        import highspy

        self._highs = highspy.Highs()  # type: ignore[no-untyped-call]
        self._statuses = highspy.HighsModelStatus
        self._whole = highspy.HighsVarType.kInteger
        self._has_whole_variables = False
        self._set({**_USUAL_OPTIONS, "threads": 1})

    def _set(self, options: Options) -> None:
        for name, value in options.items():
            self._highs.setOptionValue(name, value)

    def add_variable(self, most: float, whole: bool) -> None:
        self._highs.addVar(0, most)
        if whole:
            self._highs.changeColIntegrality(self._highs.getNumCol() - 1, self._whole)
            self._has_whole_variables = True

    def add_row(self, sums: Mapping[int, float], least: float, most: float) -> None:
        self._highs.addRow(least, most, len(sums), list(sums), list(sums.values()))

    def solve(
        self, costs: list[float], start: list[float], seconds: float, options: Options
    ) -> Job[Solution]:
        highs = self._highs
        highs.changeColsCost(len(costs), list(range(len(costs))), costs)
        # HiGHS times an integer program from the start of each solve, but a linear one over all its solves.
        already_counted = 0 if self._has_whole_variables else highs.getRunTime()
        self._set({**options, "time_limit": already_counted + seconds})
        if start:
            highs.setSolution(len(start), list(range(len(start))), start)
        yield from self._running(seconds)
        status, info = highs.getModelStatus(), highs.getInfo()
        if info.primal_solution_status != _FEASIBLE:
            return Solution(None, inf, status == self._statuses.kInfeasible)
        values = highs.getSolution().col_value
        return Solution(values, info.objective_function_value, status == self._statuses.kOptimal)

    def _running(self, seconds: float) -> Job[None]:
        """The solver has a thread of its own, so that a page can show progress, and drop the work."""
        dropped, began = Event(), monotonic()
        self._highs.cbMipInterrupt.clear()  # type: ignore[no-untyped-call]
        self._highs.cbMipInterrupt.subscribe(lambda event: event.interrupt(dropped.is_set()))
        with ThreadPoolExecutor(1) as pool:
            solving = pool.submit(self._highs.run)
            try:
                while not wait([solving], 0.05).done:
                    yield min((monotonic() - began) / seconds, 1)
            finally:
                dropped.set()
        solving.result()


class _BrowserHighs:
    """HiGHS as a full page gives it, in `app/js/solver.js`. It is handed the whole program for each solve."""

    QUICK_SECONDS = 0.5
    ENDLESS = 1e30  # JSON has no infinity, and HiGHS takes this for it.

    def __init__(self) -> None:
        self._variables: list[tuple[float, bool]] = []
        self._rows: list[tuple[list[int], list[float], float, float]] = []

    def add_variable(self, most: float, whole: bool) -> None:
        self._variables.append((min(most, self.ENDLESS), whole))

    def add_row(self, sums: Mapping[int, float], least: float, most: float) -> None:
        self._rows.append(
            (list(sums), list(sums.values()), max(least, -self.ENDLESS), min(most, self.ENDLESS))
        )

    def solve(
        self, costs: list[float], start: list[float], seconds: float, options: Options
    ) -> Job[Solution]:
        from full_page_host import solver

        parts = {"variables": self._variables, "rows": self._rows, "costs": costs, "start": start}
        program = json.dumps({**parts, "options": {**_USUAL_OPTIONS, **options}})
        # Most programs are solved sooner than a worker could start.
        answer = json.loads(solver.solve(program, min(seconds, self.QUICK_SECONDS)))
        if answer["timedOut"] and seconds > self.QUICK_SECONDS:
            answer = json.loads((yield from self._solved_aside(program, seconds)))
        return Solution(answer["values"], answer.get("cost", inf), answer["proved"])

    def _solved_aside(self, program: str, seconds: float) -> Job[str]:
        """The solver has a worker of its own, so that the page can show progress, and drop the work."""
        from full_page_host import solver

        began = monotonic()
        solving = solver.solveAside(program, seconds)
        try:
            while not solving.done:
                waited = monotonic() - began
                # An answer arrives only between the page's actions, so a caller that never pauses gets none.
                if waited > self.QUICK_SECONDS and not solving.callerPauses:
                    break
                yield min(waited / seconds, 1)
        finally:
            solving.stop()
        return str(solving.answer or solver.solve(program, seconds))


class Program:
    """Variables and linear requirements, over which a cost is minimised."""

    def __init__(self) -> None:
        self._solver = _BrowserHighs() if sys.platform == "emscripten" else _NativeHighs()
        self._size = 0

    def variable(self, most: float = inf, *, whole: bool = False) -> int:
        """A new variable, from 0 to `most`."""
        self._solver.add_variable(float(most), whole)
        self._size += 1
        return self._size - 1

    def require(self, terms: Terms, least: float = -inf, most: float = inf) -> None:
        """Keep a sum from `least` to `most`."""
        self._solver.add_row(_gathered(terms), float(least), float(most))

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
        if not self._size:
            return Solution([], 0, True)
        sums = _gathered(cost)
        costs = [sums.get(variable, 0.0) for variable in range(self._size)]
        start_values = list(start.values) if start and start.values else []
        options: Options = {"mip_rel_gap": 0.0, "mip_max_nodes": 10**9}
        if roughly:
            options = {"mip_rel_gap": 0.02, "mip_max_nodes": 50}
        return (yield from self._solver.solve(costs, start_values, seconds, options))
