"""The lines above the figures that name a picked column and a pinned baseline."""

from collections.abc import Collection
from typing import Any

from explorer.core.inputs import AUTO
from explorer.core.notation import plural
from explorer.core.picking import picked_column, released
from explorer.core.procedure import AnyProcedure
from explorer.ui.controls import example_name
from explorer.ui.html import Child, button, tag
from explorer.ui.page import Page

MOST_DIFFERENCES_NAMED = 6


def _note(key: str, heading: str, words: str, action: Child) -> Child:
    said = tag("span", tag("b", heading), words)
    return tag(f"div.rx-card.rx-line.rx-{key}", said, action, role="status", data_key=key)


def sets_aside(procedure: AnyProcedure, situation: Any, varied: Collection[str]) -> bool:
    return bool(released(procedure, situation, varied) != situation)


def picked_note(page: Page, varied: Collection[str] = ()) -> Child:
    """Names a picked column, and says whether it holds in figures that vary the inputs named."""
    procedure, situation = page.session.procedure, page.session.situation
    column, heading = procedure.column, picked_column(procedure, situation)
    if not column or not heading:
        return None
    if column.name in varied or sets_aside(procedure, situation, varied):
        words = " is picked, but set aside here: these figures vary the column or what sets it."
    else:
        page.picked, words = heading, " is picked, and these figures use it."
        if any(map(page.can_set, column.replaces)):
            words += " Moving anything that sets the column releases it."
    release = button("Release", "set", column.name, AUTO) if page.can_set(column.name) else None
    return _note("picked", f"Column {heading}", words, release)


def _pinned_situation(procedure: AnyProcedure, pinned: Any, now: Any) -> str:
    differences = [
        f"{each.short_title} = {each.short(getattr(pinned, name))}"
        for name, each in procedure.inputs.items()
        if getattr(pinned, name) != getattr(now, name, getattr(pinned, name))
    ]
    if not differences:
        return "this situation"
    if example := example_name(procedure, pinned):
        return f"“{example}”"
    named, rest = differences[:MOST_DIFFERENCES_NAMED], len(differences) - MOST_DIFFERENCES_NAMED
    return f"this situation but for {'; '.join(named)}" + (f"; and {rest} more" if rest > 0 else "")


def pinned_note(page: Page) -> Child:
    """Names what the figures are compared with."""
    session = page.session
    baseline, pinned = session.baseline, session.pinned()
    if not baseline:
        return None
    if not pinned:
        words = " a game without this procedure's outcomes, so there is nothing to compare here."
        return _note("pinned", "Pinned:", words, button("Unpin", "unpin"))
    words = _pinned_situation(*pinned, session.situation)
    if baseline.title:
        words = f"“{baseline.title}”, in {words}"
    elif baseline.follows:
        words = f"the tables before your edits, in {words}"
    elif baseline.edits != session.edits:
        count = sum(map(len, baseline.edits.values()))
        words += f", with {plural(count, 'edited cell') if count else 'no edited cell'}"
    return _note("pinned", "Pinned:", f" {words}.", button("Unpin", "unpin"))
