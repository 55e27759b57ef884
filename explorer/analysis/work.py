"""Long work as a generator: it yields its progress from 0 to 1, and returns its result.

A page runs it in slices and drops it on new input. A script runs it to the end.
"""

from collections.abc import Callable, Generator
from typing import TypeVar

T = TypeVar("T")

Work = Generator[float, None, T]


def finish(work: Work[T], report: Callable[[float], object] = float) -> T:
    try:
        while True:
            report(next(work))
    except StopIteration as done:
        result: T = done.value
        return result


def stage(work: Work[T], start: float, end: float) -> Work[T]:
    """One part of a larger job, taking its progress from `start` to `end`."""
    try:
        while True:
            yield start + (end - start) * next(work)
    except StopIteration as done:
        result: T = done.value
        return result
