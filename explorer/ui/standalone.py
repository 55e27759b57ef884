"""A page with no server: every situation drawn beforehand by the one engine, equal pieces stored once."""

import gzip
import json
import re
from base64 import b64encode
from collections.abc import Callable, Collection, Generator, Hashable
from typing import Any

from markupsafe import Markup

from explorer.core.inputs import AUTO, Choice, Input
from explorer.core.notation import plural
from explorer.core.procedure import AnyProcedure
from explorer.files.versions import version_of
from explorer.plots.curves import share_of_work
from explorer.plots.plots import QUICK_WORK
from explorer.plots.style import Figure
from explorer.ui.assets import packed_script, script, stylesheet
from explorer.ui.captions import baseline_words
from explorer.ui.controls import fold, greying, grouped, situation_control
from explorer.ui.exports import COPY_LINK
from explorer.ui.html import Child, document, join, tag
from explorer.ui.layout import guarded, header
from explorer.ui.live_controls import LiveControls
from explorer.ui.notes import picked_note
from explorer.ui.page import PROCEDURES, Page
from explorer.ui.procedure_tab import results
from explorer.ui.reference import REFERENCE
from explorer.ui.session import Session

MOST_RECENT_PARTS = 2_000
ALL_CURVES_WORK = 20_000_000
SIGNATURE = "This Rule Explorer page needs JavaScript."

# Users' text is escaped before it gets here, so it can never hold one of these.
_REFERENCE = re.compile(r"<!--(\d+)-->")


class _Recorder(Page):
    """A page whose pieces are numbered and kept. A piece is HTML, a figure, or a choice between pieces."""

    many = True

    def __init__(self, session: Session, live: LiveControls, varied: Collection[str]) -> None:
        super().__init__(session)
        self.pieces: list[str] = []  # As JSON.
        self._numbers: dict[Hashable, int] = {}
        self._live = live
        self._varied = varied
        self._made: dict[Hashable, Markup] = {}
        self._asked: list[Choice] = []  # Options read while making a piece.
        self._recent: dict[int, tuple[object, int]] = {}  # Parts of figures, held so that ids stay theirs.

    def curve_work(self, along: str) -> int:
        """The page's curves share one allowance. Situations that differ only along a curve share it."""
        curves = self._live.count // len(self._live.values.get(along, [None]))
        share = share_of_work(self.session.procedure, ALL_CURVES_WORK) // max(curves, 1)
        return min(max(share, QUICK_WORK), super().curve_work(along))

    def can_set(self, name: str) -> bool:
        return name in self._varied

    def _number(self, key: Hashable, piece: object, as_json: str = "") -> int:
        if key not in self._numbers:
            self._numbers[key] = len(self.pieces)
            self.pieces.append(as_json or json.dumps(piece))
        return self._numbers[key]

    def _value_number(self, value: object) -> int:
        """A curve hands back the very same traces while only its marker moves, and reuses its layouts."""
        if id(value) not in self._recent:
            if len(self._recent) > MOST_RECENT_PARTS:
                self._recent.clear()
            text = json.dumps({"value": value})
            self._recent[id(value)] = value, self._number(("value", text), value, text)
        return self._recent[id(value)][1]

    def flattened(self, html: str) -> tuple[int, ...]:
        """The numbers of the pieces that make up some HTML."""
        parts = enumerate(_REFERENCE.split(html))
        return tuple([int(part) if at % 2 else self._number(part, part) for at, part in parts if part])

    def option(self, declared: Input) -> Any:
        if isinstance(declared, Choice):
            self._asked.append(declared)
        return super().option(declared)

    def piece(self, key: Hashable | None, make: Callable[[], Markup]) -> Markup:
        if known := self._made.get(key):
            return known
        self._asked.clear()
        made = self.flattened(make())
        if self._asked:
            asked = self._asked[0]
            variants = {asked.default: made}
            for value in [each for each in asked.options if each != asked.default]:
                self.session.options[asked.name] = value
                variants[value] = self.flattened(make())
            self.session.options.clear()
            number = self._number(
                (asked.name, *variants.items()), {"option": asked.name, "variants": variants}
            )
        else:
            number = self._number(made, made)
        reference = Markup(f"<!--{number}-->")
        if key is not None:
            self._made[key] = reference
        return reference

    def keep_figure(self, key: str, figure: Figure) -> Child:
        parts = {"figure": key, **{part: self._value_number(value) for part, value in figure.items()}}
        return Markup(f"<!--{self._number(tuple(parts.values()), parts)}-->")


def _fixed(procedure: AnyProcedure, situation: Any, varied: Collection[str]) -> Child:
    def listed(inputs: list[Input]) -> Markup:
        return tag(
            "ul.rx-fixed",
            (
                tag("li", f"{each.title}: ", tag("b", each.show(getattr(situation, each.name))))
                for each in inputs
            ),
        )

    fixed = [each for name, each in procedure.inputs.items() if name not in varied]
    rest = [
        each for each in fixed if (each.rare or each.ruling) and getattr(situation, each.name) == each.default
    ]
    chief = [each for each in fixed if each not in rest]
    more = fold(f"{len(rest)} more, all at default", listed(rest), key="rest") if rest else None
    return tag("div.rx-group", tag("h4", "Fixed on this page"), listed(chief), more) if fixed else None


def _notes(session: Session) -> Child:
    count = sum(map(len, session.edits.values()))
    titles = ", ".join(session.game.tables[key].title for key in session.edits)
    edited = tag("b", plural(count, "cell", "cells"), " edited")
    words = f" in {titles}, so these figures are not the original game's."
    pinned = baseline_words(session)
    return (
        tag("div.rx-card", edited, words, data_key="edits") if count else None,
        tag("div.rx-card", tag("b", "Pinned: "), pinned, ".", data_key="pinned") if pinned else None,
    )


def _to_publish(shown: Session) -> Session:
    """The game, edited cells, baseline and situation on show, without the dice or an open editor."""
    session = Session(shown.work)
    session.situations, session.baseline = dict(shown.situations), shown.baseline
    session.show(shown.procedure.key)
    return session


def plot_options(session: Session) -> dict[str, str]:
    prefix = f"chart.{session.procedure.key}-"
    return {name: value for name, value in session.options.items() if name.startswith(prefix)}


def standalone_page(shown: Session, controls: Collection[str]) -> Generator[float, None, str]:
    """One HTML file that opens on what a session shows, and in which `controls` are live."""
    session, options = _to_publish(shown), plot_options(shown)
    game, procedure, situation = session.game, session.procedure, session.situation
    key, form = procedure.key, procedure.inputs
    live = LiveControls(procedure, situation, controls)
    live.check_work()
    page = _Recorder(session, live, controls)
    fixed = page.piece(None, lambda: join(_fixed(procedure, situation, live.values)))
    notes = page.piece(None, lambda: join(_notes(session)))

    def control(declared: Input) -> Markup:
        now = session.situation
        state = declared.name, getattr(now, declared.name), greying(procedure, declared, now)
        return page.piece(state, lambda: situation_control(procedure, declared, now))

    slots = [each for name, each in form.items() if name in controls]
    frame = page.piece(None, lambda: grouped(slots, lambda each: Markup(f"<!--slot {each.name}-->")))
    views: dict[int, tuple[int, ...]] = {}
    for place, session.situations[key] in live.situations():
        body = page.flattened(join(notes, picked_note(page), guarded(lambda: results(page))))
        views[place] = page.flattened(join(control(form[name]) for name in live.values)) + body
        yield len(views) / live.count

    tabs = {key: procedure.title} | ({session.own_key(REFERENCE.key): REFERENCE.title} if game.tables else {})
    column, title = procedure.column, (tag("h2", game.title), version_of(game))
    book = {
        "title": game.title,
        "tab": key,
        "headers": {tab: header(title, COPY_LINK, {PROCEDURES: tabs}, tab) for tab in tabs},
        "reference": REFERENCE.tab(Page(session)) if REFERENCE.tab else "",
        "controls": page.flattened(frame + fixed),
        "inputs": [
            {
                "name": name,
                "values": list(map(form[name].write, values)),
                "start": values.index(getattr(situation, name)),
            }
            for name, values in live.values.items()
        ],
        "options": options,
        "column": column and {"name": column.name, "auto": AUTO, "setters": column.replaces},
        "views": views,
    }
    packed = gzip.compress(f"[{json.dumps(book)},[{','.join(page.pieces)}]]".encode(), 6, mtime=0)
    parcels = (
        tag("script", Markup(b64encode(content).decode()), type="text/plain", id=name)
        for name, content in (("book", packed), ("plotly", packed_script("plotly")))
    )
    code = tag("script", Markup(script("standalone")), type="module")
    return document(game.title, stylesheet(), tag("noscript", SIGNATURE), parcels, code)
