"""What the Describe tab's controls do to a description."""

from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import Any

from explorer.core.dice import dice
from explorer.core.errors import ExplorerError, InputError
from explorer.rules.format1 import reshape
from explorer.rules.format1.description import Chart, Description, Modifier
from explorer.rules.format1.game import CustomGame
from explorer.rules.format1.rolls import check_rolls, likely_dice
from explorer.rules.format1.tables import completed
from explorer.ui.session import Action, Session


def described(session: Session) -> Description:
    if not isinstance(session.work.definition, Description):
        raise InputError("Only a game made from your own tables can be described.")
    return session.work.definition


def describe(session: Session, description: Description) -> None:
    session.revise("change the description", completed(description))


def _set(description: Description, action: Action) -> Description:
    """The action's name is a path such as `tables.0.rows.2.3`. A result is found by its place in the list."""
    data = description.model_dump(mode="json")
    *path, last = action.name.split(".")
    node: Any = data
    for step in path:
        node = (
            (node if isinstance(node, list) else list(node.values()))[int(step)]
            if step.isdecimal()
            else node[step]
        )
    key = int(last) if last.isdecimal() else last
    before, value = node[key], action.value.strip()
    node[key] = (
        (value or 0) if isinstance(before, int) else (value or "1") if key in ("attack", "defense") else value
    )
    if "results" in path:
        node["suggested"] = node["unknown"] = False
        node["then_column"] = "" if key == "then" else node["then_column"]
    if key == "dice":
        node[key] = str(dice(value))
    if key == "title" and path:
        _redirect(data, before, value)
    return Description.checked(data)


def _redirect(data: dict[str, Any], title: str, to: str) -> None:
    for chart in data["tables"]:
        for meaning in chart["results"].values():
            if meaning["then"] == title:
                meaning.update(then=to, then_column=meaning["then_column"] if to else "")


def _drop(description: Description, action: Action) -> Description:
    data = description.model_dump(mode="json")
    gone = data[action.name].pop(int(action.value))
    if action.name == "tables":
        _redirect(data, gone["title"], "")
    return Description.checked(data)


def _add_modifier(description: Description, action: Action) -> Description:
    names = [each.name for each in description.modifiers]
    name = next(name for number in count(1) if (name := f"Modifier {number}") not in names)
    return description.but(modifiers=[*description.modifiers, Modifier(name=name)])


def former_dice(session: Session, index: int) -> str:
    """The dice that a table's rows were made for, where it now rolls others."""
    chart = described(session).tables[index]
    rolls = [row[0] for row in chart.rows]
    games = [step.work().game for step in reversed(session.history.past) if not step.packed]
    charts = [each for game in games if isinstance(game, CustomGame) for each in game.described_by.tables]
    used = [
        each.dice for each in charts if [row[0] for row in each.rows] == rolls and each.title == chart.title
    ]
    for name in [*used[-1:], chart.dice, *likely_dice(rolls)]:
        with suppress(ExplorerError):
            if not check_rolls(rolls, dice(name)):
                return "" if dice(name).totals == dice(chart.dice).totals else name
    return ""


def _reshape(session: Session, action: Action) -> None:
    description = described(session)
    how, _, number = action.name.partition(".")
    index, at = int(number), int(action.value or 0)
    chart = description.tables[index]
    confirmed = {code: meaning.but(suggested=False) for code, meaning in chart.results.items()}
    ways: dict[str, Callable[[], Chart]] = {
        "add-row": lambda: reshape.with_row_after(chart, at),
        "drop-row": lambda: reshape.without_row(chart, at),
        "add-column": lambda: reshape.with_column_after(
            chart, at, "names" if index else description.rules.columns
        ),
        "drop-column": lambda: reshape.without_column(chart, at),
        "drop-headings": lambda: chart.but(headings=chart.headings[:at] + chart.headings[at + 1 :]),
        "fit": lambda: reshape.fitted(chart, former_dice(session, index)),
        "confirm": lambda: chart.but(results=confirmed),
    }
    charts = list(description.tables)
    charts[index] = ways[how]()
    describe(session, description.but(tables=charts))


def _applying(change: Callable[[Description, Action], Description]) -> Callable[[Session, Action], None]:
    return lambda session, action: describe(session, change(described(session), action))


ACTIONS = {
    "describe": _applying(_set),
    "drop-part": _applying(_drop),
    "add-modifier": _applying(_add_modifier),
    "reshape": _reshape,
}
