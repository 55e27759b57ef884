"""Form fields that send what is typed or picked."""

from collections.abc import Mapping

from markupsafe import Markup

from explorer.files.source import MOST_BYTES
from explorer.ui.html import Child, alert, tag
from explorer.ui.session import Session

KINDS: dict[str, str] = {
    "odds": "Odds (3:1)",
    "percent": "Attack as a percentage of defense",
    "difference": "Attack less defense (+2)",
    "firepower": "Firepower (5-8)",
    "names": "Names, picked from a list",
}


def typed(act: str, name: str, value: object, spoken: str, **attributes: object) -> Markup:
    wiring = {"data_act": act, "data_name": name, "aria_label": spoken, "maxlength": 2000}
    return tag("input", type="text", value=value, spellcheck="false", **wiring, **attributes)


def picked(act: str, name: str, value: object, spoken: str, options: Mapping[str, str]) -> Markup:
    choices = (tag("option", words, value=key, selected=key == value) for key, words in options.items())
    return tag("select", choices, data_act=act, data_name=name, aria_label=spoken)


def labelled(words: str, *field: Child, size: str = "") -> Markup:
    return tag("label.rx-field", tag("span", words), *field, data_size=size or None)


def upload(words: str, act: str, accept: str) -> Markup:
    chooser = tag("input", type="file", accept=accept, data_act=act, data_name=act, data_most=MOST_BYTES)
    return tag("label.rx-button.rx-upload", words, chooser)


def caution(words: str) -> Markup:
    return tag("p.rx-caution", words, role="status")


def state_line(session: Session, advice: Child = None) -> Markup:
    """Stays in view above a tab's forms, and says whether they make a game."""
    state = tag("span.rx-note", "Each change takes effect at once, on every tab. ", advice)
    if unsound := session.work.unsound:
        state = alert(tag("span.rx-problem", str(unsound.problem)), "Not a game yet.")
    return tag("div.rx-row.rx-state", state, data_key="state")
