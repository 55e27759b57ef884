"""The frame of a tab: controls at the side, and results that give way to the reason when there are none."""

from collections.abc import Callable

from markupsafe import Markup

from explorer.core.errors import ExplorerError, Prohibited
from explorer.ui.html import Child, alert, card, tag
from explorer.ui.page import Unfinished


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


def side_by_side(controls: Child, results: Callable[[], Child], *, key: str) -> Markup:
    """`results` must return finished markup, not generators, so that its errors are caught here."""
    return tag(
        "div.rx-sides",
        tag("aside.rx-card.rx-controls", controls, aria_label="Controls"),
        tag("div.rx-results.rx-stack", guarded(results)),
        data_key=key,
    )
