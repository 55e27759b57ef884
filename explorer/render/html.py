"""Builds HTML in which any text that is not already `Markup` stays text."""

from collections.abc import Iterable
from functools import cache, lru_cache
from html import escape
from typing import TypeAlias

from markupsafe import Markup

from explorer.model.errors import Message

Child: TypeAlias = "str | int | Iterable[Child] | None"

_VOID = ("input", "br", "hr", "meta")


def join(*children: Child) -> Markup:
    """Some children one after another, with their text escaped."""
    return Markup("".join(map(_flat, children)))


def _flat(child: Child) -> str:
    if type(child) is Markup:
        return child
    if child is None or child is False:
        return ""
    if isinstance(child, str | int):
        return escape(str(child))
    return "".join(map(_flat, child))


# A repaint makes thousands of tags from a few selectors and attributes.


@lru_cache(maxsize=512)
def _opening(selector: str) -> tuple[str, str]:
    """An element's name, and the same with its classes."""
    name, *classes = selector.split(".")
    if not classes:
        return name, name
    return name, f'{name} class="{escape(" ".join(classes))}"'


@cache
def _attribute(keyword: str) -> str:
    return keyword.rstrip("_").replace("_", "-")


def tag(selector: str, /, *children: Child, **attributes: object) -> Markup:
    """`tag("p.rx-note", "words", data_key=1)`. An attribute that is None or False is left out."""
    name, opening = _opening(selector)
    for keyword, value in attributes.items():
        if value is True:
            opening += f' {_attribute(keyword)}=""'
        elif value is not None and value is not False:
            opening += f' {_attribute(keyword)}="{escape(str(value))}"'
    if name in _VOID:
        return Markup(f"<{opening}>")
    content = "".join(map(_flat, children))
    return Markup(f"<{opening}>{content}</{name}>")


def button(label: Child, act: str, name: str = "", value: object = "", **attributes: object) -> Markup:
    """A button that sends an action to the session."""
    return tag("button", label, type="button", data_act=act, data_name=name, value=value, **attributes)


def card(title: Child, *body: Child, key: str, kind: str = "", aside: Child = None) -> Markup:
    """`key` lets the browser keep the card, with its focus and its plot, from one view to the next."""
    head = None
    if title:
        head = tag("div.rx-card-head", tag("h3", title), aside)
    return tag(f"section.rx-card.{kind}".rstrip("."), head, *body, data_key=key)


def _pointed(part: Child) -> Child:
    """A mistake in a rule quotes its line over a pointer, which must stay one above the other."""
    if isinstance(part, Message) and part.excerpt:
        return tag("div", part.words, tag("pre", part.excerpt))
    return part


def alert(message: Child, heading: str = "") -> Markup:
    """A box for a refusal or an error. A message may be a tuple of parts."""
    parts = message if isinstance(message, tuple) else [message]
    title = heading and tag("strong", heading, " ")
    return tag("div.rx-alert", title, map(_pointed, parts), role="alert")


# The style sheet shows the word for the theme that is not in use.
THEME_SWITCH = tag(
    "button",
    tag("span", "☾ Dark"),
    tag("span", "☀ Light"),
    type="button",
    data_theme_switch=True,
    data_key="theme",
)


def document(title: str, style: str, *body: Child, head: Child = None) -> str:
    """A whole page that needs nothing from the network."""
    head = (
        Markup('<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'),
        head,
        Markup('<link rel="icon" href="data:,">'),
        tag("title", title),
        tag("style", Markup(f"body {{ margin: 0; }}\n{style}")),
    )
    page = tag("html", tag("head", head), tag("body", *body), lang="en")
    return f"<!doctype html>\n{page}\n"
