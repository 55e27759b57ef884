"""Undo and Redo, and what a tab shows in place of its figures while the work is unsound."""

from markupsafe import Markup

from explorer.rules.format1.description import Description
from explorer.ui.history import UndoStep
from explorer.ui.html import Child, button, card, tag
from explorer.ui.page import Page
from explorer.ui.session import RULES, Session


def history_buttons(session: Session) -> Child:
    def one(verb: str, keys: str, steps: tuple[UndoStep, ...]) -> Markup:
        named = f": {steps[-1].label}" if steps else ""
        says = f"{verb}{named} ({keys})"
        return button(
            (tag("b", verb), named), verb.lower(), disabled=not steps, data_repeats=True, title=says
        )

    past, future = session.history
    buttons = one("Undo", "Ctrl+Z", past), one("Redo", "Ctrl+Shift+Z", future)
    wanted = past or future or session.work.definition
    return tag("div.rx-history", buttons, data_key="history") if wanted else None


def mending_tab(session: Session) -> str:
    """Where the work can be put right, or begun."""
    definition = session.work.definition
    return session.own_key(
        "describe" if isinstance(definition, Description) else RULES if definition else "paste"
    )


def unsound_note(page: Page) -> Markup:
    unsound = page.session.work.unsound
    return card(
        "Not a game yet",
        tag("p.rx-problem", str(unsound and unsound.problem)),
        tag("p", button("Put it right", "tab", "", mending_tab(page.session), data_main=True)),
        tag("p.rx-note", "The figures come back when it is put right, or undone. It can be saved as it is."),
        key="unsound",
        kind="rx-prohibited",
    )
