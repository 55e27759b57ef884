"""The server's own still pages: the gallery of dashboards, the login, and its notices."""

from collections.abc import Iterable
from functools import cache
from http import HTTPStatus

from markupsafe import Markup

from explorer.app.assets import script, stylesheet
from explorer.gamefile.files import open_game
from explorer.gamefile.game import Game
from explorer.gamefile.shipped import BUILT_IN, STARTERS, built_in
from explorer.render.html import THEME_SWITCH, Child, alert, document, tag

WORKBENCH = "workbench"


def _page(title: str, *body: Child) -> str:
    follow = tag("script", Markup(script("gallery")), type="module")
    content = tag("div.rx", tag("main.rx-gallery", THEME_SWITCH, tag("h1", title), *body)), follow
    return document(title, stylesheet("theme", "gallery"), content)


def _card(route: str, title: str, summary: str, tabs: Iterable[str], sample: Child) -> Markup:
    words = tag("h2", title), tag("p", summary), tag("p.rx-note", " · ".join(tabs))
    return tag("a.rx-card", sample, words, href=route)


def _sample(game: Game) -> Markup:
    """A corner of the game's first table."""
    table = next(iter(game.tables.values()))
    middle = max(len(table.columns) // 2 - 1, 0)
    shown = slice(middle, middle + 3)
    rows = (
        tag("tr", tag("th", label), (tag("td", text) for text in cells[shown]))
        for label, cells in list(zip(table.rows, table.cells, strict=True))[1:4]
    )
    head = tag("tr", tag("th"), (tag("th", label) for label in table.columns[shown]))
    return tag("table", head, rows, aria_hidden="true")


def _starters() -> Child:
    cards = (
        tag("a.rx-card", tag("h3", game.title), tag("p", game.summary), href=name)
        for name, game in zip(STARTERS, map(open_game, STARTERS), strict=True)
    )
    lead = "Small games of our own, one for each common way of settling a fight. Open one and make it yours."
    return tag("h2", "Starters"), tag("p", lead), tag("div.rx-games", cards)


@cache
def gallery_page() -> str:
    cards = [
        _card(game.key, game.title, game.summary, (each.title for each in game.procedures), _sample(game))
        for game in map(built_in, BUILT_IN)
    ]
    cards.append(
        _card(
            WORKBENCH,
            "Workbench",
            "Paste or draft a table of your own, or write whole rules, and see their exact chances.",
            ("Paste", "Draft", "Write rules", "Save"),
            tag("div.rx-blank", "+", aria_hidden="true"),
        )
    )
    lead = (
        "Exact chances for wargame combat tables. Pick a game, move a slider, and watch its tables light up."
    )
    credit = "The games and their tables belong to their publishers."
    games = tag("div.rx-games", cards), tag("p.rx-note", credit)
    return _page("Rule Explorer", tag("p", lead), games, _starters())


def full_page() -> str:
    words = "Every seat at this dashboard is taken just now. Please try again in a minute or two."
    return _page("The table is full", tag("p", words))


def login_page(xsrf: str, refused: bool) -> str:
    field = tag("input", type="password", name="password", required=True, autofocus=True)
    proof = tag("input", type="hidden", name="_xsrf", value=xsrf)
    # With no action, the form posts to the whole address, and the browser carries the fragment on.
    form = tag(
        "form",
        tag("label", "Token ", field),
        " ",
        proof,
        tag("button", "Log in", type="submit"),
        method="post",
    )
    lead = tag("p", "This dashboard is private. Whoever runs it can give you the token.")
    return _page("Rule Explorer", lead, form, alert("That is not the token.") if refused else None)


def error_page(status: int, home: str) -> str:
    back = tag("p", tag("a", "Go to the front page", href=home))
    return _page(f"{status}: {HTTPStatus(status).phrase}", back)
