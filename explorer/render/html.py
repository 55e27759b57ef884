"""Builds HTML in which any text that is not already `Markup` stays text."""

from collections.abc import Iterable
from functools import cache, lru_cache
from html import escape
from typing import TypeAlias

from markupsafe import Markup

from explorer.model.errors import Message

Child: TypeAlias = "str | int | Iterable[Child] | None"

_VOID = ("input", "br", "hr")


def join(*children: Child) -> Markup:
    return Markup("".join(map(_flat, children)))


def _flat(child: Child) -> str:
    if type(child) is Markup:
        return child
    if child is None or child is False:
        return ""
    return escape(str(child)) if isinstance(child, str | int) else "".join(map(_flat, child))


@lru_cache(maxsize=512)
def _opening(selector: str) -> tuple[str, str]:
    name, *classes = selector.split(".")
    return name, f'{name} class="{escape(" ".join(classes))}"' if classes else name


@cache
def _attribute(keyword: str) -> str:
    return keyword.rstrip("_").replace("_", "-")


def tag(selector: str, /, *children: Child, **attributes: object) -> Markup:
    """`tag("p.rx-note", "words", data_key=1)`. An attribute that is None or False is left out."""
    name, opening = _opening(selector)
    for key, value in attributes.items():
        if value is not None and value is not False:
            opening += f' {_attribute(key)}="{"" if value is True else escape(str(value))}"'
    return Markup(f"<{opening}>" if name in _VOID else f"<{opening}>{''.join(map(_flat, children))}</{name}>")


def button(label: Child, act: str, name: str = "", value: object = "", **attributes: object) -> Markup:
    """A button that sends an action to the session."""
    return tag("button", label, type="button", data_act=act, data_name=name, value=value, **attributes)


def card(title: Child, *body: Child, key: str, kind: str = "", aside: Child = None) -> Markup:
    """`key` lets the browser keep the card, with its focus and its plot, from one view to the next."""
    head = tag("div.rx-card-head", tag("h3", title), aside) if title else None
    return tag(f"section.rx-card.{kind}".rstrip("."), head, *body, data_key=key)


def _pointed(part: Child) -> Child:
    """A mistake in a rule quotes its line over a pointer, which must stay one above the other."""
    if isinstance(part, Message) and part.excerpt:
        return tag("div", part.words, tag("pre", part.excerpt))
    return part


def alert(message: Child, heading: str = "") -> Markup:
    parts = map(_pointed, message if isinstance(message, tuple) else [message])
    return tag("div.rx-alert", tag("strong", heading, " ") if heading else None, parts, role="alert")


# The style sheet shows the word for the theme that is not in use.
THEME_SWITCH = tag(
    "button",
    tag("span", "☾ Dark"),
    tag("span", "☀ Light"),
    type="button",
    data_theme_switch=True,
    data_key="theme",
)


def document(title: str, style: str, *body: Child) -> str:
    """A whole page that needs nothing from the network."""
    head = (
        Markup('<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'),
        Markup('<link rel="icon" href="data:,">'),
        tag("title", title),
        tag("style", Markup(f"body {{ margin: 0; }}\n{style}")),
    )
    return f"<!doctype html>\n{tag('html', tag('head', head), tag('body', *body), lang='en')}\n"
