"""Which controls of a page with no server are live, and the situations that they reach."""

from collections.abc import Collection, Hashable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import product
from math import prod
from typing import Any

from explorer.core.effort import Allowance, check_time
from explorer.core.errors import ExplorerError, InputError, LimitError
from explorer.core.inputs import AUTO
from explorer.core.picking import released
from explorer.core.plots import Curve
from explorer.core.procedure import AnyProcedure
from explorer.ui.session import opening

MOST_SITUATIONS = 40_000
USUAL_SITUATIONS = 5_000
MOST_WORK = 200_000_000  # To work out the chances of all of a page's situations.
USUAL_WORK = 20_000_000
SAMPLES = 4


@lru_cache(maxsize=8)
def usual_controls(procedure: AnyProcedure, situation: Any = None) -> tuple[str, ...]:
    """The procedure's chief inputs; if it names none, as many as make a light page, strengths first."""
    if procedure.chief_inputs:
        return procedure.chief_inputs
    column = procedure.column
    situation = situation or opening(procedure)
    chosen: dict[str, int] = {}
    for name in dict.fromkeys([*(column.ignores or () if column else ()), *procedure.inputs]):
        declared = procedure.inputs[name]
        plain = not (declared.rare or declared.ruling or declared is column)
        if plain and 0 < prod(chosen.values()) * len(declared.values()) <= USUAL_SITUATIONS:
            live = LiveControls(procedure, situation, [*chosen, name])
            if live.takes_at_most(USUAL_WORK):
                chosen[name] = len(declared.values())
    return tuple(chosen)


def live_values(procedure: AnyProcedure, situation: Any, name: str) -> Sequence[Any]:
    """Those that the control offers, and the one on show, which may have been typed past a slider's end."""
    declared = procedure.inputs[name]
    offered, shown = declared.values(), getattr(situation, name)
    if not offered:
        raise InputError(
            f"{declared.title} has no end of values, so it cannot be live on a page with no server."
        )
    return offered if shown in offered else [*offered, shown]


class LiveControls:
    """Refuses controls that would make too large a page."""

    def __init__(self, procedure: AnyProcedure, situation: Any, names: Collection[str]) -> None:
        self._procedure, self._opening, self._names = procedure, situation, names
        values = {name: live_values(procedure, situation, name) for name in names}
        # A curve's own input turns fastest, so that each curve is worked out once.
        curved = {plot.input for plot in procedure.plots if isinstance(plot, Curve)}
        order = sorted((name for name in procedure.inputs if name in names), key=lambda name: name in curved)
        self.values = {name: values[name] for name in order}
        self.count = prod(map(len, values.values()))
        column = procedure.column
        if column and released(procedure, situation, names) != situation:
            # The page opens on the picked column, and holds it until a control releases it.
            self.values = {column.name: [AUTO, getattr(situation, column.name)], **self.values}
            self.count += prod(len(values[name]) for name in order if name not in column.replaces)
        if self.count > MOST_SITUATIONS:
            largest_first = sorted(order, key=lambda name: -len(values[name]))
            each = ", ".join(
                f"{procedure.inputs[name].title} ({len(values[name])})" for name in largest_first
            )
            raise LimitError(
                f"Those controls make {self.count:,} situations, past the limit of {MOST_SITUATIONS:,}. "
                f"Leave some fixed. The number of values of each: {each}."
            )

    def takes_at_most(self, work: int) -> bool:
        """Judged by a few of the different rolls that the situations lead to."""
        procedure = self._procedure
        distinct: dict[Hashable, None] = {}
        with Allowance(work // 10) as allowance:
            for _, situation in self.situations():
                check_time()
                with suppress(ExplorerError):
                    distinct[procedure.assessment(situation)] = None
        if allowance.used_up:
            return False
        if len(distinct) <= 1:
            return True
        stride = len(distinct) // SAMPLES + 1
        samples = list(distinct)[stride // 2 :: stride]
        with Allowance(work // len(distinct) * len(samples)) as allowance:
            for assessment in samples:
                with suppress(ExplorerError):
                    procedure.roll(assessment, procedure.tables).fractions()
                check_time()
        return not allowance.used_up

    def check_work(self) -> None:
        if not self.takes_at_most(MOST_WORK):
            titles = ", ".join(self._procedure.inputs[name].title for name in self._names)
            raise LimitError(
                f"Those controls make {self.count:,} situations of a slow rule, past the limit of "
                f"{MOST_WORK:,} steps of work. Leave some of them fixed: {titles}."
            )

    def situations(self) -> Iterator[tuple[int, Any]]:
        """Each that can be reached, with its place among all the combinations of `values`."""
        column = self._procedure.column
        has_control = not column or column.name in self._names
        for place, values in enumerate(product(*self.values.values())):
            situation = self._opening._replace(**dict(zip(self.values, values, strict=True)))
            moved = [name for name in self._names if getattr(situation, name) != getattr(self._opening, name)]
            if has_control or released(self._procedure, situation, moved) == situation:
                yield place, situation
