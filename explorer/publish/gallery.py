"""The still pages: the gallery of dashboards, and the server's login and notices."""

from collections.abc import Iterable
from functools import cache
from http import HTTPStatus

from markupsafe import Markup

from explorer.app.assets import script, stylesheet
from explorer.gamefile.files import open_game
from explorer.gamefile.game import Game
from explorer.gamefile.shipped import BUILT_IN, STARTERS, built_in
from explorer.render.html import THEME_SWITCH, Child, alert, document, tag

TITLE = "Rule Explorer"
WORKBENCH = "workbench"
ITEMS = (*BUILT_IN, WORKBENCH, *STARTERS)

_LEAD = "Exact chances for wargame combat tables. Pick a game, move a slider, and watch its tables light up."
_CREDIT = "The games and their tables belong to their publishers."
_ABOUT_WORKBENCH = "Paste or draft a table of your own, or write whole rules, and see their exact chances."
_ABOUT_STARTERS = (
    "Small games of our own, one for each common way of settling a fight. Open one and make it yours."
)


def _main(title: str, *body: Child) -> Markup:
    return tag("main.rx-gallery", THEME_SWITCH, tag("h1", title), *body)


def _page(title: str, main: Markup) -> str:
    follow_theme = tag("script", Markup(script("gallery")), type="module")
    return document(title, stylesheet("theme", "gallery"), tag("div.rx", main), follow_theme)


def _card(link: str, title: str, summary: str, tabs: Iterable[str], picture: Child) -> Markup:
    tab_names = tag("p.rx-note", " · ".join(tabs))
    return tag("a.rx-card", picture, tag("h2", title), tag("p", summary), tab_names, href=link)


def _table_corner(game: Game) -> Markup:
    """Three rows and three columns of the game's first table."""
    table = next(iter(game.tables.values()))
    first_column = max(len(table.columns) // 2 - 1, 0)
    columns = slice(first_column, first_column + 3)
    headings = [tag("th", label) for label in table.columns[columns]]
    rows = [tag("tr", tag("th"), headings)]
    for label, texts in zip(table.rows[1:4], table.cells[1:4], strict=True):
        cells = [tag("td", text) for text in texts[columns]]
        rows.append(tag("tr", tag("th", label), cells))
    return tag("table", rows, aria_hidden="true")


def _game_cards(link_prefix: str) -> Markup:
    cards = []
    for key in BUILT_IN:
        game = built_in(key)
        tabs = [procedure.title for procedure in game.procedures]
        cards.append(_card(link_prefix + key, game.title, game.summary, tabs, _table_corner(game)))
    uses = ("Paste", "Draft", "Write rules", "Save")
    blank = tag("div.rx-blank", "+", aria_hidden="true")
    cards.append(_card(link_prefix + WORKBENCH, "Workbench", _ABOUT_WORKBENCH, uses, blank))
    return tag("div.rx-games", cards)


def _starter_cards(link_prefix: str) -> Markup:
    cards = []
    for name in STARTERS:
        game = open_game(name)
        cards.append(tag("a.rx-card", tag("h3", game.title), tag("p", game.summary), href=link_prefix + name))
    return tag("div.rx-games", cards)


def gallery(link_prefix: str = "") -> Markup:
    """A card for each of the `ITEMS`, which links to its name after `link_prefix`."""
    games = tag("p", _LEAD), _game_cards(link_prefix), tag("p.rx-note", _CREDIT)
    starters = tag("h2", "Starters"), tag("p", _ABOUT_STARTERS), _starter_cards(link_prefix)
    return _main(TITLE, games, starters)


@cache
def front_page() -> str:
    """The gallery, as the server shows it."""
    return _page(TITLE, gallery())


def no_seat_page() -> str:
    """For a visitor who comes when the server has as many as it allows."""
    title = "The table is full"
    words = "Every seat at this dashboard is taken just now. Please try again in a minute or two."
    return _page(title, _main(title, tag("p", words)))


def login_page(xsrf: str, refused: bool) -> str:
    """Asks for the server's token. `refused` says that the last one was wrong."""
    field = tag("input", type="password", name="password", required=True, autofocus=True)
    proof = tag("input", type="hidden", name="_xsrf", value=xsrf)
    submit = tag("button", "Log in", type="submit")
    # With no action, the form posts to the whole address, and the browser carries the fragment on.
    form = tag("form", tag("label", "Token ", field), " ", proof, submit, method="post")
    body = [tag("p", "This dashboard is private. Whoever runs it can give you the token."), form]
    if refused:
        body.append(alert("That is not the token."))
    return _page(TITLE, _main(TITLE, body))


def error_page(status: int, home: str) -> str:
    """Names an HTTP status, and leads back to the front page."""
    title = f"{status}: {HTTPStatus(status).phrase}"
    back = tag("a", "Go to the front page", href=home)
    return _page(title, _main(title, tag("p", back)))
