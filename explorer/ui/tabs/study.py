"""What the analysis tabs share: the procedure studied, the inputs to vary, and going to a point."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from markupsafe import Markup

from explorer.analysis.sweeps import offered_values
from explorer.core.inputs import AUTO, Choice, Input, Number
from explorer.core.procedure import AnyProcedure
from explorer.core.sides import DEFENDER
from explorer.ui.controls import control
from explorer.ui.html import Child, tag
from explorer.ui.page import Page
from explorer.ui.session import Action, Session

NONE = "none"


def choice(name: str, label: str, options: Mapping[str, str], default: str = "", **more: Any) -> Choice:
    """A tab's own setting, on its first option unless told otherwise."""
    return Choice(label, options, name=name, default=default or next(iter(options)), **more)


def rolls_dice(session: Session) -> bool:
    return any(each.favour for each in session.game.procedures)


def subject(page: Page, fits: Callable[[AnyProcedure], object] = lambda each: each.favour) -> Child:
    """Turn to a procedure that fits the tab. Where several do, gives the control that picks one."""
    session = page.session
    titles = {each.key: each.title for each in session.game.procedures if fits(each)}
    if session.focus not in titles:
        session.focus = next(iter(titles))
    return (
        control(Choice("Study", titles), session.focus, act="study", name="study")
        if len(titles) > 1
        else None
    )


def question(*controls: Child) -> Markup:
    return tag("div.rx-question", controls, data_key="question")


def variables(procedure: AnyProcedure) -> dict[str, Input]:
    return {name: each for name, each in procedure.inputs.items() if len(offered_values(each)) > 1}


def strengths(procedure: AnyProcedure) -> list[str]:
    """The numeric inputs, led by those that weigh most for the attacker and for the defender."""
    numbers = [name for name, each in variables(procedure).items() if isinstance(each, Number)]
    ours = [procedure.column.strength] if procedure.column and procedure.column.strength else numbers[:1]
    theirs = [name for name in numbers if procedure.inputs[name].group.side == DEFENDER][:1]
    return list(dict.fromkeys([*ours, *theirs, *numbers]))


def top_value(each: Number, now: int) -> int:
    """Where a study of a number stops: at its slider's end, or at twice a number typed past that."""
    return each.high if now <= each.high else min(2 * now, each.most)


def listing(headings: Sequence[str], rows: Iterable[Sequence[Child]], key: str) -> Markup:
    """A small table whose first cell in each row names it."""
    body = (
        tag("tr", tag("th", name, scope="row"), (tag("td", cell) for cell in cells)) for name, *cells in rows
    )
    head = tag("thead", tag("tr", (tag("th", each, scope="col") for each in headings)))
    return tag(
        "div.rx-scroll", tag("table.rx-table.rx-list.rx-listing", head, tag("tbody", body), data_table=key)
    )


def _study(session: Session, action: Action) -> None:
    session.focus = session.game.procedure(action.value).key


def _go(session: Session, action: Action) -> None:
    point = json.loads(action.value)
    if isinstance(point, dict):
        session.move(session.procedure.inputs.parse({name: str(text) for name, text in point.items()}))


def _go_released(session: Session, action: Action) -> None:
    """The point's figure was worked out with no column picked."""
    if column := session.procedure.column:
        session.move({column.name: AUTO})
    _go(session, action)


def go_act(session: Session, studied: Any) -> str:
    """The action that goes to a point of a study of this situation."""
    return "go" if studied == session.situation else "go-released"


ACTIONS = {"study": _study, "go": _go, "go-released": _go_released}
