"""A page with no server: every situation drawn beforehand by the one engine, equal pieces stored once."""

import gzip
import json
import re
from base64 import b64encode
from collections.abc import Callable, Generator, Hashable, Sequence
from itertools import product
from math import prod
from typing import Any

from markupsafe import Markup

from explorer.core.errors import InputError, LimitError
from explorer.core.game import Game
from explorer.core.inputs import Choice, Input
from explorer.core.plots import Curve
from explorer.core.procedure import AnyProcedure
from explorer.plots.style import Figure
from explorer.ui.assets import packed_plotly, script, stylesheet
from explorer.ui.controls import fold, greying, grouped, situation_control
from explorer.ui.html import Child, document, join, tag
from explorer.ui.layout import guarded, header
from explorer.ui.page import Page
from explorer.ui.procedure_tab import results
from explorer.ui.reference import REFERENCE
from explorer.ui.session import Session
from explorer.ui.sharing import COPY_LINK

MOST_SITUATIONS = 40_000
USUAL_SITUATIONS = 5_000
MOST_RECENT_PARTS = 2_000
SIGNATURE = "This Rule Explorer page needs JavaScript."

# Users' text is escaped before it gets here, so it can never hold one of these.
_REFERENCE = re.compile(r"<!--(\d+)-->")


class _Recorder(Page):
    """A page whose pieces are numbered and kept. A piece is HTML, a figure, or a choice between pieces."""

    many = True

    def __init__(self, session: Session, varied: Sequence[str]) -> None:
        super().__init__(session)
        self.pieces: list[str] = []  # As JSON.
        self._numbers: dict[Hashable, int] = {}
        self._varied = varied
        self._made: dict[Hashable, Markup] = {}
        self._asked: list[Choice] = []  # Options read while making a piece.
        self._recent: dict[int, tuple[object, int]] = {}  # Parts of figures, held so that ids stay theirs.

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


def count_situations(procedure: AnyProcedure, varied: Sequence[str]) -> int:
    return prod(len(procedure.inputs[name].values()) for name in varied)


def usual_controls(procedure: AnyProcedure) -> tuple[str, ...]:
    """The procedure's chief inputs; if it names none, as many as make a light page, strengths first."""
    if procedure.chief_inputs:
        return procedure.chief_inputs
    column = procedure.column
    chosen: list[str] = []
    for name in dict.fromkeys([*(column.replaces if column else ()), *procedure.inputs]):
        declared = procedure.inputs[name]
        plain = not (declared.rare or declared.ruling or declared is column)
        if plain and 0 < count_situations(procedure, [*chosen, name]) <= USUAL_SITUATIONS:
            chosen.append(name)
    return tuple(chosen)


def check_controls(procedure: AnyProcedure, varied: Sequence[str]) -> None:
    sizes = {procedure.inputs[name].title: count_situations(procedure, [name]) for name in varied}
    for title, size in sizes.items():
        if not size:
            raise InputError(f"{title} has no end of values, so it cannot be live on a page with no server.")
    count = count_situations(procedure, varied)
    if count > MOST_SITUATIONS:
        each = ", ".join(
            f"{title} ({size})" for title, size in sorted(sizes.items(), key=lambda pair: -pair[1])
        )
        raise LimitError(
            f"Those controls make {count:,} situations, past the limit of {MOST_SITUATIONS:,}. "
            f"Leave some fixed. The number of values of each: {each}."
        )


def _fixed(procedure: AnyProcedure, situation: Any, varied: Sequence[str]) -> Child:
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


def standalone_page(
    game: Game, key: str, situation: Any, controls: Sequence[str]
) -> Generator[float, None, str]:
    """One HTML file in which `controls` are live and the other inputs stay as in `situation`."""
    procedure = game.procedure(key)
    form = procedure.inputs
    check_controls(procedure, list(dict.fromkeys(controls)))
    # A curve's own input turns fastest, so that each curve is worked out once.
    curved = {plot.input for plot in procedure.plots if isinstance(plot, Curve)}
    varied = sorted((name for name in form if name in controls), key=lambda name: name in curved)
    session = Session(game)
    session.show(key)
    page = _Recorder(session, varied)
    fixed = page.piece(None, lambda: join(_fixed(procedure, situation, varied)))
    live = [each for name, each in form.items() if name in varied]

    def control(declared: Input) -> Markup:
        now = session.situation
        state = declared.name, getattr(now, declared.name), greying(procedure, declared, now)
        return page.piece(state, lambda: situation_control(procedure, declared, now))

    frame = page.piece(None, lambda: grouped(live, lambda each: Markup(f"<!--slot {each.name}-->")))
    count, views = count_situations(procedure, varied), []
    for done, values in enumerate(product(*(form[name].values() for name in varied))):
        session.situations[key] = situation._replace(**dict(zip(varied, values, strict=True)))
        body = page.flattened(join(guarded(lambda: results(page))))
        views.append(page.flattened(join(control(form[name]) for name in varied)) + body)
        if done % 20 == 0:
            yield done / count

    def start(name: str) -> int:
        values, value = form[name].values(), getattr(situation, name)
        return values.index(value) if value in values else len(values) - 1

    tabs = {key: procedure.title} | ({REFERENCE.key: REFERENCE.title} if game.tables else {})
    book = {
        "title": game.title,
        "tab": key,
        "headers": {tab: header(tag("h2", game.title), COPY_LINK, tabs, tab) for tab in tabs},
        "reference": REFERENCE.tab(Page(session)) if REFERENCE.tab else "",
        "controls": page.flattened(frame + fixed),
        "inputs": [
            {"name": name, "values": list(map(form[name].write, form[name].values())), "start": start(name)}
            for name in varied
        ],
        "views": views,
    }
    packed = gzip.compress(f"[{json.dumps(book)},[{','.join(page.pieces)}]]".encode(), 6, mtime=0)
    parcels = (
        tag("script", Markup(b64encode(content).decode()), type="text/plain", id=name)
        for name, content in (("book", packed), ("plotly", packed_plotly()))
    )
    code = tag("script", Markup(script("standalone")), type="module")
    return document(game.title, stylesheet(), tag("noscript", SIGNATURE), parcels, code)
