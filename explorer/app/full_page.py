"""The full page: one HTML file that holds Python, this library and a game, and is the whole dashboard.

Its front is small, and already shows the opening situation. Its parcels follow, and are the same in every
page, so a page can write another without the packages that they were made from.
"""

import json
import sys
from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from typing import NamedTuple

from markupsafe import Markup

from explorer.analysis.study import Job, finish
from explorer.app.assets import LARGE_SCRIPTS, packed_script, script, stylesheet
from explorer.app.exports import FULL_PAGE_TAB, offer
from explorer.app.link import write_link
from explorer.app.page import Feature, Page
from explorer.app.session import Action, Paste, Session
from explorer.app.work import Work, no_game
from explorer.gamefile.files import game_text, parse_file
from explorer.render.html import Child, button, card, document, join, tag

IN_BROWSER = sys.platform == "emscripten"
RUNTIME_PARCELS = ("python", "packages", "library", "highs")
GALLERY_ITEM = "gallery-item"  # The parameter that names the chosen card.
GENERATOR = Markup('<meta name="generator" content="Rule Explorer">')

_STILL = "This is a still copy. To use the page, open it in a recent browser, with JavaScript on."
_POLICY = (
    "default-src 'none'; script-src '{script_hash}' 'wasm-unsafe-eval' data: blob:; worker-src data:; "
    "style-src 'unsafe-inline'; img-src data: blob:; base-uri 'none'; form-action 'none'"
)


class Contents(NamedTuple):
    """What a page holds: the text of a game file, or none."""

    game: str = ""
    is_workbench: bool = True

    def session(self) -> Session:
        """A session that opens on it."""
        held = parse_file(self.game) if self.game else no_game()
        session = Session(Work.of(held))
        session.is_workbench = self.is_workbench
        return session


class Drawing(NamedTuple):
    """What a page shows before its Python has started."""

    title: str
    html: Markup
    figures: Mapping[str, str]
    link: str


Draw = Callable[[Session, str], Drawing]  # Opens a link in a session, and draws it to the end.


def script_parcel(name: str) -> str:
    """One of the `LARGE_SCRIPTS`, gzipped and in base64."""
    if IN_BROWSER:
        return _own_parcel(name)
    return b64encode(packed_script(name)).decode()


def _own_parcel(name: str) -> str:
    from full_page_host import parcel  # Given by js/worker.js.

    return str(parcel(name))


def _runtime() -> Job[dict[str, str]]:
    if IN_BROWSER:
        return {name: _own_parcel(name) for name in (*RUNTIME_PARCELS, "licences")}
    from explorer.runtime.parcels import runtime_parcels

    return (yield from runtime_parcels())


def _runtime_is_at_hand() -> bool:
    if IN_BROWSER:
        return True
    from explorer.runtime.parcels import is_cached

    return is_cached()


def _parcels() -> Job[Markup]:
    runtime = yield from _runtime()
    packed = {name: script_parcel(name) for name in LARGE_SCRIPTS}
    packed |= {name: runtime[name] for name in RUNTIME_PARCELS}
    holders = [
        tag("script", Markup(text), type="text/plain", id=name, data_parcel=True)
        for name, text in packed.items()
    ]
    texts = tag("pre", runtime["licences"], id="licences", data_parcel=True)
    licences = tag("details.rx.rx-licences", tag("summary", "Licences of the software in this page"), texts)
    return join(holders, licences, tag("template", id="end"))


def _data(name: str, value: object) -> Markup:
    """JSON in which no text of a user's can end the element."""
    text = json.dumps(value).replace("<", "\\u003c")
    return tag("script", Markup(text), type="application/json", id=name)


def full_page(contents: Contents, drawing: Drawing, items: Sequence[str] | None = None) -> Job[str]:
    """The whole file. `items` are what the cards lead to, where the drawing is the gallery."""
    parcels = yield from _parcels()
    held = json.dumps(contents._asdict())
    opening = {
        "id": sha256(contents.game.encode()).hexdigest()[:16],
        "contents": held,
        "items": items,
        "link": drawing.link,
        "figures": drawing.figures,
    }
    host = script("full_page")
    script_hash = b64encode(sha256(host.encode()).digest()).decode()
    policy = _POLICY.format(script_hash=f"sha256-{script_hash}")
    head = tag("meta", http_equiv="Content-Security-Policy", content=policy), GENERATOR

    still = tag("div.rx.rx-linked.rx-still", tag("div.rx-page", drawing.html))
    body: Child = (
        tag("fieldset", still, id="explorer", disabled=items is None),
        tag("footer.rx.rx-foot", tag("span", _STILL), id="foot"),
        _data("opening", opening),
        _data("worker", script("worker")),
        tag("script", Markup(host), type="module", async_=True),
        parcels,
    )
    style = "\n".join([stylesheet(), stylesheet("gallery", "full_page")])
    return document(drawing.title, style, body, head=head)


def plot_options(session: Session) -> dict[str, str]:
    """The settings of the charts of the procedure on show."""
    prefix = f"chart.{session.procedure.key}-"
    return {name: value for name, value in session.options.items() if name.startswith(prefix)}


def as_it_stands(shown: Session, draw: Draw) -> tuple[Contents, Drawing]:
    """A session's game, opening on its situation and baseline. Its steps of Undo are left behind."""
    is_workbench = shown.is_workbench or bool(shown.work.own)
    contents = Contents(game_text(shown.game), is_workbench)
    # A link holds whatever differs from the opening game, and here that is the game on show.
    twin = shown.fork()
    twin.opened = twin.work = Work.of(shown.game)
    twin.pasted = Paste()
    twin.show(shown.procedure.key)
    link = write_link(twin, plot_options(shown))
    return contents, draw(contents.session(), link)


@dataclass
class _Export:
    wanted: bool = False  # A link can open the tab, but only the user's click may start a fetch.


def _export(draw: Draw, session: Session, action: Action) -> None:
    contents, drawing = as_it_stands(session, draw)
    if _runtime_is_at_hand():
        offer(session, "", "html", finish(full_page(contents, drawing)).encode())
    else:
        session.state(_Export).wanted = True
        session.show(session.own_key(FULL_PAGE_TAB))


def _tab(page: Page) -> Markup:
    words = "One HTML file that holds this game and the whole explorer. It opens from disk, with no network."
    label = "Build the page"
    if page.session.state(_Export).wanted:
        page.run("runtime", _runtime)
        label = "Download the page"
    body = tag("div.rx-stack", tag("p", words), tag("div", button(label, "export-page")))
    return card("The whole explorer in one file", body, key="full-page")


def full_page_export(draw: Draw) -> Feature:
    """The Export menu's action, and a tab that shows progress while the runtime is first fetched."""
    actions = {"export-page": partial(_export, draw)}
    return Feature(key=FULL_PAGE_TAB, title="Full page", tab=_tab, listed=False, actions=actions)
