"""Long work, done a slice at a time between the user's actions, so that it needs no thread."""

import time
from collections.abc import Callable, Generator, Hashable
from typing import TypeVar, cast

T = TypeVar("T")

SLICE_SECONDS = 0.25
MOST_KEPT_RESULTS = 4


class Unfinished(Exception):
    """A job needs more time. The page shows its progress and comes back for more."""

    def __init__(self, progress: float) -> None:
        self.progress = progress


class Jobs:
    """The one job under way, and the results of the last few. A job is a generator of its progress."""

    def __init__(self) -> None:
        self._running: dict[Hashable, Generator[float, None, object]] = {}
        self._results: dict[Hashable, object] = {}  # The one used last comes last.

    def run(self, key: Hashable, start: Callable[[], Generator[float, None, T]]) -> T:
        """The job's result, or `Unfinished`. Starting a job drops any other that is under way."""
        if key in self._results:
            result = self._results.pop(key)
        else:
            result = self._run_slice(key, start)
        self._results[key] = result
        if len(self._results) > MOST_KEPT_RESULTS:
            oldest = next(iter(self._results))
            del self._results[oldest]
        return cast(T, result)

    def _run_slice(self, key: Hashable, start: Callable[[], Generator[float, None, object]]) -> object:
        steps = self._running.get(key) or start()
        self._running = {}
        deadline = time.monotonic() + SLICE_SECONDS
        try:
            progress = next(steps)
            while time.monotonic() < deadline:
                progress = next(steps)
        except StopIteration as stop:
            return stop.value
        self._running = {key: steps}
        raise Unfinished(progress)
