"""Allowances of work, which keep a plot or a page from taking long.

Work is counted in the steps that a rule's own limit counts, about two million to the second. Where steps are
not counted, as in a rule written in Python, processor time stands in for them.
"""

from contextvars import ContextVar
from time import process_time
from types import TracebackType
from typing import Self

FEWEST_STEPS_A_SECOND = 1_000_000
GRACE_SECONDS = 0.25  # For what is done once, such as compiling.

_open_allowances: ContextVar[tuple["Allowance", ...]] = ContextVar("open_allowances", default=())


class _UsedUp(BaseException):
    """Not an error, so nothing on its way may catch it as one, or cache what it cut short."""

    def __init__(self, allowance: "Allowance") -> None:
        self.allowance = allowance


class Allowance:
    """A `with` block that is left early once it has taken too many steps. `used_up` then says so.

    Work in an inner block counts against the outer ones too.
    """

    def __init__(self, steps: int) -> None:
        self.steps_left = steps
        self.deadline = process_time() + GRACE_SECONDS + steps / FEWEST_STEPS_A_SECOND
        self.used_up = False

    def __enter__(self) -> Self:
        self._token = _open_allowances.set((*_open_allowances.get(), self))
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> bool:
        _open_allowances.reset(self._token)
        self.used_up = isinstance(error, _UsedUp) and error.allowance is self
        return self.used_up


def spend(steps: int) -> None:
    """Counts work against every open allowance."""
    for allowance in _open_allowances.get():
        allowance.steps_left -= steps
        if allowance.steps_left < 0:
            raise _UsedUp(allowance)


def check_time() -> None:
    """Called between pieces of work whose steps may not have been counted."""
    now = process_time()
    for allowance in _open_allowances.get():
        if now > allowance.deadline:
            raise _UsedUp(allowance)
