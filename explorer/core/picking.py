"""The one rule for a picked column: it holds until something that sets the column moves."""

from collections.abc import Collection
from typing import Any

from explorer.core.inputs import AUTO
from explorer.core.procedure import AnyProcedure


def picked_column(procedure: AnyProcedure, situation: Any) -> str | None:
    """The heading of the column that the user picked, if any."""
    column = procedure.column
    heading: str = getattr(situation, column.name) if column else AUTO
    return None if heading == AUTO else heading


def idle_inputs(procedure: AnyProcedure, situation: Any) -> tuple[str, ...]:
    """The inputs that a picked column leaves with nothing to do."""
    column = procedure.column
    return (column.ignores or ()) if column and picked_column(procedure, situation) else ()


def released(procedure: AnyProcedure, situation: Any, moved: Collection[str]) -> Any:
    """The situation once the inputs named in `moved` move. Moving the column itself keeps it picked."""
    column = procedure.column
    if column and column.name not in moved and any(name in column.replaces for name in moved):
        return situation._replace(**{column.name: AUTO})
    return situation
