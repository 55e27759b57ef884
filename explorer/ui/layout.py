"""The frame of a page: its header, controls at the side, and results or the reason for none."""

from collections.abc import Callable, Mapping

from markupsafe import Markup

from explorer.core.errors import ExplorerError, NoMeaningError, Prohibited
from explorer.ui.html import THEME_SWITCH, Child, alert, button, card, tag
from explorer.ui.page import Unfinished

MOST_TABS_IN_A_ROW = 8


def header(
    title: Child, tools: Child, groups: Mapping[str, Mapping[str, str]], shown: str, history: Child = None
) -> Markup:
    """The group of tabs in use is laid out, and so is the first if there is room. Each other is a menu."""
    first = next(iter(groups.values()))
    in_use = next((each for each in groups.values() if shown in each), first)
    laid_out = [in_use, first] if len({**in_use, **first}) <= MOST_TABS_IN_A_ROW else [in_use]

    def group(at: int, name: str) -> Markup:
        buttons = (
            button(words, "tab", "", key, role="tab", aria_selected=str(key == shown).lower(), data_key=key)
            for key, words in groups[name].items()
        )
        if groups[name] not in laid_out:
            menu = tag("div.rx-card", buttons, role="tablist", aria_label=name, aria_orientation="vertical")
            return tag("details.rx-menu", tag("summary", name), menu, data_key=f"{name} menu")
        tabs = tag("div.rx-tabs", buttons, role="tablist", aria_label=name)
        return tag("div.rx-tab-group", tag("h4", name) if at else None, tabs, data_key=name)

    return tag(
        "header.rx-header",
        tag("div.rx-title", title),
        tag("div.rx-tools", tools, THEME_SWITCH),
        tag("nav.rx-groups", (group(*each) for each in enumerate(groups)), history),
    )


def no_meaning(cause: NoMeaningError, *, live: bool = True) -> Markup:
    link = button("Set the meanings", "meanings") if live else None
    return tag("div.rx-card.rx-line.rx-withheld", tag("span", str(cause)), link, role="status")


def guarded(results: Callable[[], Child]) -> Child:
    """The results; or in their place the rule that forbids them, the error, or the progress so far."""
    try:
        return results()
    except Prohibited as reason:
        return card("Prohibited", tag("p", str(reason)), key="prohibited", kind="rx-prohibited")
    except NoMeaningError as cause:
        return no_meaning(cause)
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
