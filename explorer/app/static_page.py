"""A page with no server: every situation drawn beforehand by the one engine, equal pieces stored once."""

import gzip
import json
import re
from base64 import b64encode
from collections.abc import Callable, Collection, Generator, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from math import prod
from typing import Any

from markupsafe import Markup

from explorer.app.assets import packed_script, script, stylesheet
from explorer.app.captions import baseline_words
from explorer.app.controls import fold, greying, grouped, option, situation_control
from explorer.app.editing import picked_note
from explorer.app.exports import COPY_LINK, PUBLISH_TAB, offer
from explorer.app.page import PROCEDURES, Feature, Page, guarded, header, side_by_side
from explorer.app.procedure_tab import results
from explorer.app.session import Action, Session, opening
from explorer.app.tabs.reference import REFERENCE
from explorer.gamefile.versions import version_of
from explorer.model.effort import Allowance, check_time
from explorer.model.errors import ExplorerError, InputError, LimitError
from explorer.model.inputs import AUTO, Choice, Flag, Input
from explorer.model.notation import bare, plural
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
SAMPLES = 4


@lru_cache(maxsize=8)
def usual_controls(procedure: Procedure, situation: Situation | None = None) -> tuple[str, ...]:
    """The procedure's chief inputs; if it names none, as many as make a light page, strengths first."""
    if procedure.chief_inputs:
        return procedure.chief_inputs
    column = procedure.column
    situation = situation or opening(procedure)
    chosen: dict[str, int] = {}
    for name in dict.fromkeys([*(column.ignores or () if column else ()), *procedure.inputs]):
        declared = procedure.inputs[name]
        plain = not (declared.rare or declared.ruling or declared is column)
        if plain and 0 < prod(chosen.values()) * len(declared.values()) <= USUAL_SITUATIONS:
            live = LiveControls(procedure, situation, [*chosen, name])
            if live.takes_at_most(USUAL_WORK):
                chosen[name] = len(declared.values())
    return tuple(chosen)


def live_values(procedure: Procedure, situation: Situation, name: str) -> Sequence[Any]:
    """Those that the control offers, and the one on show, which may have been typed past a slider's end."""
    declared = procedure.inputs[name]
    offered, shown = declared.values(), getattr(situation, name)
    if not offered:
        raise InputError(
            f"{declared.title} has no end of values, so it cannot be live on a page with no server."
        )
    return offered if shown in offered else [*offered, shown]


class LiveControls:
    """Refuses controls that would make too large a page."""

    def __init__(self, procedure: Procedure, situation: Situation, names: Collection[str]) -> None:
        self._procedure, self._opening, self._names = procedure, situation, names
        values = {name: live_values(procedure, situation, name) for name in names}
        # A curve's own input turns fastest, so that each curve is worked out once.
        curved = {plot.input for plot in procedure.plots if isinstance(plot, Curve)}
        order = sorted((name for name in procedure.inputs if name in names), key=lambda name: name in curved)
        self.values = {name: values[name] for name in order}
        self.count = prod(map(len, values.values()))
        column = procedure.column
        if column and released(procedure, situation, names) != situation:
            # The page opens on the picked column, and holds it until a control releases it.
            self.values = {column.name: [AUTO, getattr(situation, column.name)], **self.values}
            self.count += prod(len(values[name]) for name in order if name not in column.replaces)
        if self.count > MOST_SITUATIONS:
            largest_first = sorted(order, key=lambda name: -len(values[name]))
            each = ", ".join(
                f"{procedure.inputs[name].title} ({len(values[name])})" for name in largest_first
            )
            raise LimitError(
                f"Those controls make {self.count:,} situations, past the limit of {MOST_SITUATIONS:,}. "
                f"Leave some fixed. The number of values of each: {each}."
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
        if not self.takes_at_most(MOST_WORK):
            titles = ", ".join(self._procedure.inputs[name].title for name in self._names)
            raise LimitError(
                f"Those controls make {self.count:,} situations of a slow rule, past the limit of "
                f"{MOST_WORK:,} steps of work. Leave some of them fixed: {titles}."
            )

    def situations(self) -> Iterator[tuple[int, Any]]:
        """Each that can be reached, with its place among all the combinations of `values`."""
        column = self._procedure.column
        has_control = not column or column.name in self._names
        for place, values in enumerate(product(*self.values.values())):
            situation = self._opening._replace(**dict(zip(self.values, values, strict=True)))
            moved = [name for name in self._names if getattr(situation, name) != getattr(self._opening, name)]
            if has_control or released(self._procedure, situation, moved) == situation:
                yield place, situation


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


def _fixed(procedure: Procedure, situation: Situation, varied: Collection[str]) -> Child:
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


@dataclass
class _Build:
    wanted: bool = False
    job: object = None  # All that the page being built rests on.
    html: str = ""


def _tab(page: Page) -> Markup:
    session = page.session
    procedure, usual = session.procedure, usual_controls(session.procedure, session.situation)
    flags = {
        name: Flag(
            f"{bare(each.label)}: {len(live_values(procedure, session.situation, name))} values",
            group=each.group,
            name=f"live.{name}",
            default=name in usual,
        )
        for name, each in procedure.inputs.items()
        if each.values()
    }
    varied = tuple(name for name, flag in flags.items() if page.option(flag))
    job = (
        session.game,
        procedure.key,
        session.situation,
        varied,
        session.pinned(),
        *plot_options(session).items(),
    )

    def body() -> Child:
        count = LiveControls(procedure, session.situation, varied).count
        words = (
            f"One HTML file of the {procedure.title} tab that opens from disk, with no network. "
            "It opens on what you have now, with any edited cells, baseline and picked column. "
            f"The ticked controls stay live and the others are fixed, which makes {count:,} situations. "
            "Dice, editing and the other tabs' figures are left out."
        )
        step = button("Build the page", "build-page")
        build = session.state(_Build)
        if build.wanted:
            build.wanted, build.job = False, job
        if build.job == job:
            build.html = html = page.run(("page", job), lambda: standalone_page(session, varied))
            step = button(f"Download the page ({len(html) / 1e6:.1f} MB)", "download-page")
        return card(
            "A page with no server", tag("div.rx-stack", tag("p", words), tag("div", step)), key="publish"
        )

    controls = tag("h3", "Live controls"), grouped(flags.values(), lambda flag: option(page, flag))
    return side_by_side(controls, body, key=PUBLISH_TAB, note=picked_note(page))


def _build(session: Session, action: Action) -> None:
    session.state(_Build).wanted = True


def _download(session: Session, action: Action) -> None:
    offer(session, session.procedure.key, "html", session.state(_Build).html.encode())


PUBLISHING = Feature(
    key=PUBLISH_TAB,
    title="Publish",
    tab=_tab,
    listed=False,
    actions={
        "build-page": _build,
        "download-page": _download,
    },
)
