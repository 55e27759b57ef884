"""Some parts of a procedure's tab, with no header, for a notebook to lay out among its own widgets."""

from collections.abc import Collection, Iterable, Sequence
from itertools import groupby

from markupsafe import Markup

from explorer.app.dashboard import Dashboard, View, fault, notices
from explorer.app.page import Feature, Page, guarded
from explorer.app.procedure_tab import ResultPieces, controls_of, situation_notes, with_situation
from explorer.app.session import Session
from explorer.gamefile.game import Game
from explorer.model.errors import InputError, unknown
from explorer.model.procedure import Procedure
from explorer.render.html import Child, alert, join, tag
from explorer.render.summary import no_meaning

PARTS = ("controls", "headlines", "working", "tables", "charts")


def part_names(show: object, game: Game) -> tuple[str, ...]:
    """The names in `explore`'s `show`, checked: each is a part, a table's key or a chart's title."""
    names: list[str] = []
    if isinstance(show, str):
        names = [show]
    elif isinstance(show, Iterable):
        names = [str(name) for name in show]
    if not names:
        raise InputError(f"show takes a list of any of {', '.join(PARTS)}, not {show!r:.60}.")
    known = list(PARTS)
    for procedure in game.procedures:
        known += procedure.tables
        known += [plot.title for plot in procedure.plots]
    for name in names:
        if name not in known:
            raise unknown("part", name, dict.fromkeys(known))
    return tuple(dict.fromkeys(names))


def _plots_named(name: str, names: Sequence[str], procedure: Procedure) -> list[int]:
    """The places of the plots that a name stands for. With all of them on show, none is shown twice."""
    if name == "charts":
        return list(range(len(procedure.plots)))
    if "charts" in names:
        return []
    return [index for index, plot in enumerate(procedure.plots) if plot.title == name]


def _other_part(name: str, names: Sequence[str], pieces: ResultPieces) -> Child:
    tables = pieces.result.procedure.tables
    if name == "headlines":
        return pieces.headlines()
    if name == "working":
        return pieces.working()
    if name == "tables" and not tables:
        return tag("p.rx-note", "This rule uses no table.")
    if name == "tables":
        return pieces.tables()
    if name in tables and name not in PARTS and "tables" not in names:
        return pieces.table(tables[name])
    return None


def _figures(page: Page, names: Sequence[str]) -> Markup:
    pieces = ResultPieces(page)
    parts: list[Child] = []
    # The headlines say why figures are withheld. Without them, something else must.
    if "headlines" not in names:
        parts += [no_meaning(cause, live=False) for cause in pieces.result.meaningless]
    plots = {name: _plots_named(name, names, pieces.result.procedure) for name in names}
    for are_plots, neighbours in groupby(names, lambda name: bool(plots[name])):
        if are_plots:
            cards = [pieces.plot(index) for name in neighbours for index in plots[name]]
            parts.append(tag("div.rx-plots", cards))
        else:
            parts += [_other_part(name, names, pieces) for name in neighbours]
    return join(parts)


class Parts(Dashboard):
    """A dashboard of only the named parts. Of those that share a session, the `first` has the notes."""

    def __init__(
        self, session: Session, features: Sequence[Feature], names: Sequence[str], *, first: bool
    ) -> None:
        super().__init__(session, features)
        self._names = names
        self._first = first

    def view(self, unseen: Collection[str] = ()) -> View:
        page = self._new_page(unseen)
        try:
            body = join(self._body(page))
        except Exception as error:
            body = alert(fault(error))
        html = tag("div.rx-parts", body)
        if self._first or "controls" in self._names:
            html = notices(self.session) + html
        return {"html": html, "figures": page.figures}

    def _body(self, page: Page) -> Child:
        others = [name for name in self._names if name != "controls"]
        if others and "controls" in self._names:
            return with_situation(page, None, lambda: _figures(page, others), key="parts")
        notes = None
        if self._first:
            notes = situation_notes(page)
        if others:
            return tag("div.rx-stack.rx-results", notes, guarded(lambda: _figures(page, others)))
        controls = tag("div.rx-card.rx-controls", controls_of(page), data_key="controls")
        return tag("div.rx-stack", notes, controls)
