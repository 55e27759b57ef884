"""Form fields that send what is typed or picked."""

from collections.abc import Mapping

from markupsafe import Markup

from explorer.files.source import MOST_BYTES
from explorer.ui.html import Child, tag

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


def labelled(words: str, *field: Child) -> Markup:
    return tag("label.rx-field", tag("span", words), *field)


def upload(words: str, act: str, accept: str) -> Markup:
    chooser = tag("input", type="file", accept=accept, data_act=act, data_name=act, data_most=MOST_BYTES)
    return tag("label.rx-button.rx-upload", words, chooser)


def caution(words: str) -> Markup:
    return tag("p.rx-caution", words, role="status")
