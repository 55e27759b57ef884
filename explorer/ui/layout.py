"""The frame of a page: its header, controls at the side, and results or the reason for none."""

from collections.abc import Callable, Mapping

from markupsafe import Markup

from explorer.core.errors import ExplorerError, Prohibited
from explorer.ui.html import THEME_SWITCH, Child, alert, button, card, tag
from explorer.ui.page import Unfinished


def header(title: Child, tools: Child, tabs: Mapping[str, str], shown: str) -> Markup:
    buttons = (
        button(words, "tab", "", key, role="tab", aria_selected=str(key == shown).lower())
        for key, words in tabs.items()
    )
    return tag(
        "header.rx-header",
        tag("div.rx-title", title),
        tag("div.rx-tools", tools, THEME_SWITCH),
        tag("div.rx-tabs", buttons, role="tablist"),
    )


def guarded(results: Callable[[], Child]) -> Child:
    """The results; or in their place the rule that forbids them, the error, or the progress so far."""
    try:
        return results()
    except Prohibited as reason:
        return card("Prohibited", tag("p", str(reason)), key="prohibited", kind="rx-prohibited")
    except ExplorerError as error:
        return alert(str(error))
    except Unfinished as job:
        bar = tag("progress", value=f"{job.progress:.3f}", aria_label="Progress")
        return card(
            "Working it out…", bar, tag("p.rx-note", "Change any control to start over."), key="progress"
        )


def side_by_side(controls: Child, results: Callable[[], Child], *, key: str, note: Child = None) -> Markup:
    """`results` must return finished markup, not generators, so that its errors are caught here."""
    return tag(
        "div.rx-sides",
        tag("aside.rx-card.rx-controls", controls, aria_label="Controls"),
        tag("div.rx-results.rx-stack", note, guarded(results)),
        data_key=key,
    )
