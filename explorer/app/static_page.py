"""The small page: every situation drawn beforehand by the one engine, with equal pieces stored once."""

import gzip
import json
import re
from base64 import b64encode
from collections.abc import Callable, Collection, Generator, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from math import prod
from typing import Any

from markupsafe import Markup

from explorer.app.assets import script, stylesheet
from explorer.app.controls import fold, greying, grouped, option, situation_control
from explorer.app.editing import picked_note
from explorer.app.exports import COPY_LINK, PUBLISH_TAB, baseline_words, offer
from explorer.app.full_page import plot_options, script_parcel
from explorer.app.page import PROCEDURES, Feature, Page, guarded, header, side_by_side
from explorer.app.procedure_tab import edited_note, results
from explorer.app.session import Action, Session, opening
from explorer.app.tabs.reference import REFERENCE
from explorer.gamefile.versions import version_of
from explorer.model.effort import Allowance, check_time
from explorer.model.errors import ExplorerError, InputError, LimitError
from explorer.model.inputs import AUTO, Choice, Flag, Input
from explorer.model.notation import bare
from explorer.model.plots import Curve
from explorer.model.procedure import Procedure, released
from explorer.model.record import Situation
from explorer.render.curves import share_of_work
from explorer.render.html import Child, button, card, document, join, tag
from explorer.render.plots import QUICK_WORK
from explorer.render.style import Figure

MOST_SITUATIONS = 40_000
USUAL_SITUATIONS = 5_000
MOST_WORK = 200_000_000  # To work out the chances of all of a page's situations.
USUAL_WORK = 20_000_000
ALL_CURVES_WORK = 20_000_000
SAMPLES = 4
MOST_RECENT_PARTS = 2_000
SIGNATURE = "This Rule Explorer page needs JavaScript."

# Users' text is escaped before it gets here, so it can never hold one of these.
_REFERENCE = re.compile(r"<!--(\d+)-->")

Pieces = tuple[int, ...]  # The numbers of the pieces that make up some HTML.


@lru_cache(maxsize=8)
def usual_controls(procedure: Procedure, situation: Situation | None = None) -> tuple[str, ...]:
    """The procedure's chief inputs; if it names none, as many as make a light page, strengths first."""
    if procedure.chief_inputs:
        return procedure.chief_inputs
    situation = situation or opening(procedure)
    column = procedure.column
    strengths = column.ignores if column and column.ignores else ()
    chosen: list[str] = []
    situations = 1
    for name in dict.fromkeys([*strengths, *procedure.inputs]):
        declared = procedure.inputs[name]
        if declared.rare or declared.ruling or declared is column:
            continue
        with_this = situations * len(declared.values())
        if not 0 < with_this <= USUAL_SITUATIONS:
            continue
        if LiveControls(procedure, situation, [*chosen, name]).takes_at_most(USUAL_WORK):
            chosen.append(name)
            situations = with_this
    return tuple(chosen)


def live_values(procedure: Procedure, situation: Situation, name: str) -> Sequence[object]:
    """Those that the control offers, and the one on show, which may have been typed past a slider's end."""
    declared = procedure.inputs[name]
    offered = declared.values()
    if not offered:
        raise InputError(f"{declared.title} has no end of values, so it cannot be live on a small page.")
    shown = getattr(situation, name)
    if shown in offered:
        return offered
    return [*offered, shown]


class LiveControls:
    """The controls that move on a small page, and their `values`. Too many situations are refused."""

    def __init__(self, procedure: Procedure, situation: Situation, names: Collection[str]) -> None:
        self.names = names
        self._procedure = procedure
        self._opening = situation
        offered = {name: live_values(procedure, situation, name) for name in names}

        # A curve's own input turns fastest, so that each curve is worked out once.
        curved = {plot.input for plot in procedure.plots if isinstance(plot, Curve)}
        order = [name for name in procedure.inputs if name in names]
        order.sort(key=lambda name: name in curved)
        self.values = {name: offered[name] for name in order}
        sizes = {name: len(values) for name, values in self.values.items()}
        self.count = prod(sizes.values())

        column = procedure.column
        if column and released(procedure, situation, names) != situation:
            # The page opens on the picked column, and holds it until a control releases it.
            picked = getattr(situation, column.name)
            self.values = {column.name: [AUTO, picked], **self.values}
            self.count += prod(size for name, size in sizes.items() if name not in column.replaces)
        if self.count > MOST_SITUATIONS:
            raise self._too_many(sizes)

    def _too_many(self, sizes: Mapping[str, int]) -> LimitError:
        largest_first = sorted(sizes, key=lambda name: -sizes[name])
        counts = [f"{self._procedure.inputs[name].title} ({sizes[name]})" for name in largest_first]
        return LimitError(
            f"Those controls make {self.count:,} situations, past the limit of {MOST_SITUATIONS:,}. "
            f"Leave some fixed. The number of values of each: {', '.join(counts)}."
        )

    def takes_at_most(self, work: int) -> bool:
        """Judged by a few of the different rolls that the situations lead to."""
        procedure = self._procedure
        distinct: dict[Hashable, None] = {}
        with Allowance(work // 10) as allowance:
            for _, situation in self.situations():
                check_time()
                with suppress(ExplorerError):
                    distinct[procedure.assessment(situation)] = None
        if allowance.used_up:
            return False
        if len(distinct) <= 1:
            return True
        stride = len(distinct) // SAMPLES + 1
        samples = list(distinct)[stride // 2 :: stride]
        with Allowance(work // len(distinct) * len(samples)) as allowance:
            for assessment in samples:
                with suppress(ExplorerError):
                    procedure.roll(assessment, procedure.tables).fractions()
                check_time()
        return not allowance.used_up

    def check_work(self) -> None:
        """Refuses a page that would take too long to draw."""
        if self.takes_at_most(MOST_WORK):
            return
        titles = [self._procedure.inputs[name].title for name in self.names]
        raise LimitError(
            f"Those controls make {self.count:,} situations of a slow rule, past the limit of "
            f"{MOST_WORK:,} steps of work. Leave some of them fixed: {', '.join(titles)}."
        )

    def situations(self) -> Iterator[tuple[int, Situation]]:
        """Each that can be reached, with its place among all the combinations of `values`."""
        for place, values in enumerate(product(*self.values.values())):
            changes = dict(zip(self.values, values, strict=True))
            situation = self._opening._replace(**changes)
            if self._can_be_reached(situation):
                yield place, situation

    def _can_be_reached(self, situation: Situation) -> bool:
        """With no control of its own, a picked column is lost once a control that sets it has moved."""
        column = self._procedure.column
        if not column or column.name in self.names:
            return True
        moved = [name for name in self.names if getattr(situation, name) != getattr(self._opening, name)]
        return released(self._procedure, situation, moved) == situation


class _Recorder(Page):
    """A page whose pieces are numbered and kept. A piece is HTML, a figure, or a choice between pieces."""

    many = True

    def __init__(self, session: Session, live: LiveControls) -> None:
        super().__init__(session)
        self.pieces: list[str] = []  # As JSON.
        self._live = live
        self._numbers: dict[Hashable, int] = {}
        self._made: dict[Hashable, Markup] = {}
        self._asked: list[Choice] = []  # Options read while making a piece.
        self._recent: dict[int, tuple[object, int]] = {}  # Parts of figures, held so that ids stay theirs.

    def curve_work(self, along: str) -> int:
        """The page's curves share one allowance. Situations that differ only along a curve share it."""
        points = len(self._live.values.get(along, [None]))
        curves = max(self._live.count // points, 1)
        share = share_of_work(self.session.procedure, ALL_CURVES_WORK) // curves
        return min(max(share, QUICK_WORK), super().curve_work(along))

    def can_set(self, name: str) -> bool:
        return name in self._live.names

    def option(self, declared: Input) -> Any:
        if isinstance(declared, Choice):
            self._asked.append(declared)
        return super().option(declared)

    def piece(self, key: Hashable | None, make: Callable[[], Markup]) -> Markup:
        if key in self._made:
            return self._made[key]
        self._asked.clear()
        made = self.flattened(make())
        if self._asked:
            number = self._number_variants(self._asked[0], made, make)
        else:
            number = self._number(made, made)
        reference = _reference(number)
        if key is not None:
            self._made[key] = reference
        return reference

    def keep_figure(self, key: str, figure: Figure) -> Child:
        data = self._number_part(figure["data"])
        layout = self._number_part(figure["layout"])
        piece = {"figure": key, "data": data, "layout": layout}
        return _reference(self._number((key, data, layout), piece))

    def flattened(self, html: str) -> Pieces:
        """The numbers of the pieces that make up some HTML."""
        numbers = []
        for place, part in enumerate(_REFERENCE.split(html)):
            is_reference = place % 2 == 1
            if is_reference:
                numbers.append(int(part))
            elif part:
                numbers.append(self._number(part, part))
        return tuple(numbers)

    def control(self, name: str) -> Markup:
        """One live control, as it stands in the session's situation."""
        procedure = self.session.procedure
        situation = self.session.situation
        declared = procedure.inputs[name]
        state = name, getattr(situation, name), greying(procedure, declared, situation)
        return self.piece(state, lambda: situation_control(procedure, declared, situation))

    def _number(self, key: Hashable, piece: object, as_json: str = "") -> int:
        if key not in self._numbers:
            self._numbers[key] = len(self.pieces)
            self.pieces.append(as_json or json.dumps(piece))
        return self._numbers[key]

    def _number_variants(self, choice: Choice, usual: Pieces, make: Callable[[], Markup]) -> int:
        """A piece that reads an option is made once for each of the option's values."""
        variants = {choice.default: usual}
        for value in choice.options:
            if value not in variants:
                self.session.options[choice.name] = str(value)
                variants[value] = self.flattened(make())
        self.session.options.clear()
        key = choice.name, *variants.items()
        return self._number(key, {"option": choice.name, "variants": variants})

    def _number_part(self, part: object) -> int:
        """A curve hands back the very same traces while only its marker moves, and reuses its layouts."""
        if id(part) not in self._recent:
            if len(self._recent) > MOST_RECENT_PARTS:
                self._recent.clear()
            text = json.dumps({"value": part})
            self._recent[id(part)] = part, self._number(("value", text), part, text)
        _, number = self._recent[id(part)]
        return number


def _reference(number: int) -> Markup:
    return Markup(f"<!--{number}-->")


def _slot(declared: Input) -> Markup:
    """Where the page's script puts a live control."""
    return Markup(f"<!--slot {declared.name}-->")


def _listed(inputs: Iterable[Input], situation: Situation) -> Markup:
    items = []
    for declared in inputs:
        value = declared.show(getattr(situation, declared.name))
        items.append(tag("li", f"{declared.title}: ", tag("b", value)))
    return tag("ul.rx-fixed", items)


def _fixed_inputs(procedure: Procedure, situation: Situation, varied: Collection[str]) -> Child:
    """The inputs that are not live. Rare ones and rulings fold away while they are at their defaults."""
    shown: list[Input] = []
    folded: list[Input] = []
    for name, declared in procedure.inputs.items():
        if name in varied:
            continue
        is_minor = declared.rare or declared.ruling
        if is_minor and getattr(situation, name) == declared.default:
            folded.append(declared)
        else:
            shown.append(declared)
    if not shown and not folded:
        return None
    parts = [tag("h4", "Fixed on this page"), _listed(shown, situation)]
    if folded:
        parts.append(fold(f"{len(folded)} more, all at default", _listed(folded, situation), key="rest"))
    return tag("div.rx-group", parts)


def _notes(session: Session) -> Markup:
    notes = [edited_note(session)]
    pinned = baseline_words(session)
    if pinned:
        notes.append(tag("div.rx-card", tag("b", "Pinned: "), pinned, ".", data_key="pinned"))
    return join(notes)


def _to_publish(shown: Session) -> Session:
    """The game, edited cells, baseline and situation on show, without the dice or an open editor."""
    session = Session(shown.work)
    session.situations = dict(shown.situations)
    session.baseline = shown.baseline
    session.show(shown.procedure.key)
    return session


def _views(page: _Recorder, live: LiveControls) -> Generator[float, None, dict[int, Pieces]]:
    """For each situation, by its place: a piece for each live control, and then those of the results."""
    session = page.session
    key = session.procedure.key
    notes = page.piece(None, lambda: _notes(session))
    views: dict[int, Pieces] = {}
    for place, situation in live.situations():
        session.situations[key] = situation
        body = join(notes, picked_note(page), guarded(lambda: results(page)))
        controls = join(map(page.control, live.values))
        views[place] = page.flattened(controls + body)
        yield len(views) / live.count
    return views


def _headers(session: Session) -> dict[str, Markup]:
    """The page's header as it looks on each of its tabs."""
    game = session.game
    tabs = {session.procedure.key: session.procedure.title}
    if game.tables:
        tabs[session.own_key(REFERENCE.key)] = REFERENCE.title
    title = tag("h2", game.title), version_of(game)
    return {tab: header(title, COPY_LINK, {PROCEDURES: tabs}, tab) for tab in tabs}


def _inputs(procedure: Procedure, situation: Situation, live: LiveControls) -> list[dict[str, object]]:
    inputs: list[dict[str, object]] = []
    for name, values in live.values.items():
        texts = [procedure.inputs[name].write(value) for value in values]
        start = values.index(getattr(situation, name))
        inputs.append({"name": name, "values": texts, "start": start})
    return inputs


def _column(procedure: Procedure) -> dict[str, object] | None:
    column = procedure.column
    if not column:
        return None
    return {"name": column.name, "auto": AUTO, "setters": column.replaces}


def _parcel(name: str, text: str) -> Markup:
    return tag("script", Markup(text), type="text/plain", id=name)


def standalone_page(shown: Session, controls: Collection[str]) -> Generator[float, None, str]:
    """One HTML file that opens on what a session shows, and in which `controls` are live."""
    session = _to_publish(shown)
    procedure = session.procedure
    situation = session.situation
    live = LiveControls(procedure, situation, controls)
    live.check_work()

    page = _Recorder(session, live)
    live_inputs = [declared for name, declared in procedure.inputs.items() if name in controls]
    slots = page.piece(None, lambda: grouped(live_inputs, _slot))
    fixed = page.piece(None, lambda: join(_fixed_inputs(procedure, situation, live.values)))
    views = yield from _views(page, live)

    # `js/standalone.js` reads this.
    book = {
        "title": session.game.title,
        "tab": procedure.key,
        "headers": _headers(session),
        "reference": REFERENCE.tab(Page(session)) if REFERENCE.tab else "",
        "controls": page.flattened(slots + fixed),
        "inputs": _inputs(procedure, situation, live),
        "options": plot_options(shown),
        "column": _column(procedure),
        "views": views,
    }
    book_and_pieces = f"[{json.dumps(book)},[{','.join(page.pieces)}]]"
    packed = gzip.compress(book_and_pieces.encode(), 6, mtime=0)
    parcels = _parcel("book", b64encode(packed).decode()), _parcel("plotly", script_parcel("plotly"))
    code = tag("script", Markup(script("standalone")), type="module")
    return document(session.game.title, stylesheet(), tag("noscript", SIGNATURE), parcels, code)


@dataclass
class _Build:
    basis: Hashable = None  # All that the page which was asked for rests on.


def _live_flags(session: Session) -> dict[str, Flag]:
    """A tick box for each input that could be live."""
    procedure = session.procedure
    usual = usual_controls(procedure, session.situation)
    flags = {}
    for name, declared in procedure.inputs.items():
        if declared.values():
            count = len(live_values(procedure, session.situation, name))
            label = f"{bare(declared.label)}: {count} values"
            flags[name] = Flag(label, group=declared.group, name=f"live.{name}", default=name in usual)
    return flags


def _ticked(page: Page) -> tuple[str, ...]:
    flags = _live_flags(page.session)
    return tuple(name for name, flag in flags.items() if page.option(flag))


def _basis(page: Page) -> Hashable:
    session = page.session
    options = tuple(plot_options(session).items())
    return session.game, session.procedure.key, session.situation, session.pinned(), options, _ticked(page)


def _built(page: Page) -> str:
    return page.run(("page", _basis(page)), lambda: standalone_page(page.session, _ticked(page)))


def _build_card(page: Page) -> Markup:
    session = page.session
    count = LiveControls(session.procedure, session.situation, _ticked(page)).count
    words = (
        f"One small HTML file of the {session.procedure.title} tab that opens from disk, with no network. "
        "It opens on what you have now, with any edited cells, baseline and picked column. "
        f"The ticked controls stay live and the others are fixed, which makes {count:,} situations. "
        "Dice, editing and the other tabs' figures are left out."
    )
    if session.state(_Build).basis == _basis(page):
        megabytes = len(_built(page)) / 1e6
        step = button(f"Download the page ({megabytes:.1f} MB)", "download-page")
    else:
        step = button("Build the page", "build-page")
    body = tag("div.rx-stack", tag("p", words), tag("div", step))
    return card("A small page", body, key="publish")


def _tab(page: Page) -> Markup:
    flags = _live_flags(page.session).values()
    controls = tag("h3", "Live controls"), grouped(flags, lambda flag: option(page, flag))
    return side_by_side(controls, lambda: _build_card(page), key=PUBLISH_TAB, note=picked_note(page))


def _build(page: Page, action: Action) -> None:
    page.session.state(_Build).basis = _basis(page)


def _download(page: Page, action: Action) -> None:
    offer(page.session, page.session.procedure.key, "html", _built(page).encode())


PUBLISHING = Feature(
    key=PUBLISH_TAB,
    title="Publish",
    tab=_tab,
    listed=False,
    page_actions={"build-page": _build, "download-page": _download},
)
