"""Some parts of a procedure's tab, with no header, for a notebook to lay out among its own widgets."""

from collections.abc import Collection, Iterable, Sequence
from itertools import groupby
from typing import Any

from markupsafe import Markup

from explorer.app.dashboard import Dashboard, fault, notices
from explorer.app.editing import picked_note, pinned_note
from explorer.app.page import Feature, Page, guarded
from explorer.app.procedure_tab import ResultPieces, controls_of, with_situation
from explorer.app.session import Session
from explorer.gamefile.game import Game
from explorer.model.errors import InputError, unknown
from explorer.render.html import Child, alert, join, tag
from explorer.render.summary import no_meaning

PARTS = ("controls", "headlines", "working", "tables", "charts")


def part_names(show: object, game: Game) -> tuple[str, ...]:
    """Checked: each is a part, a table's key or a chart's title."""
    names = (
        tuple(dict.fromkeys(map(str, [show] if isinstance(show, str) else show)))
        if isinstance(show, Iterable)
        else ()
    )
    if not names:
        raise InputError(f"show takes a list of any of {', '.join(PARTS)}, not {show!r:.60}.")
    known = [*PARTS, *(key for each in game.procedures for key in each.tables)]
    known += [plot.title for each in game.procedures for plot in each.plots]
    for name in names:
        if name not in known:
            raise unknown("part", name, dict.fromkeys(known))
    return names


def _figures(page: Page, names: Sequence[str]) -> Markup:
    figures = ResultPieces(page)
    procedure = figures.result.procedure

    def charts(name: str) -> list[int]:
        titles = [plot.title for plot in procedure.plots]
        return [
            at
            for at, title in enumerate(titles)
            if name == "charts" or (name == title and "charts" not in names)
        ]

    def other(name: str) -> Child:
        if name == "tables":
            return figures.tables() if procedure.tables else tag("p.rx-note", "This rule uses no table.")
        if name in procedure.tables and name not in PARTS and "tables" not in names:
            return figures.table(procedure.tables[name])
        return (
            figures.headlines() if name == "headlines" else figures.working() if name == "working" else None
        )

    # The headlines say why figures are withheld. Without them, something else must.
    causes = figures.result.meaningless if "headlines" not in names else ()
    return join(no_meaning(each, live=False) for each in causes) + join(
        tag("div.rx-plots", [figures.plot(at) for name in group for at in charts(name)])
        if are_charts
        else map(other, group)
        for are_charts, group in groupby(names, lambda name: bool(charts(name)))
    )


class Parts(Dashboard):
    """Of the parts that share a session, the `first` names a picked column and a baseline for them all."""

    def __init__(
        self, session: Session, features: Sequence[Feature], names: Sequence[str], *, first: bool
    ) -> None:
        super().__init__(session, features)
        self._names, self._first = names, first

    def _body(self, page: Page) -> Child:
        others = [name for name in self._names if name != "controls"]
        if others and "controls" in self._names:
            return with_situation(page, None, lambda: _figures(page, others), key="parts")
        notes = (picked_note(page), pinned_note(page)) if self._first else None
        if not others:
            return tag(
                "div.rx-stack", notes, tag("div.rx-card.rx-controls", controls_of(page), data_key="controls")
            )
        return tag("div.rx-stack.rx-results", notes, guarded(lambda: _figures(page, others)))

    def view(self, unseen: Collection[str] = ()) -> dict[str, Any]:
        page = self._new_page(unseen)
        try:
            body = join(self._body(page))
        except Exception as error:
            body = alert(fault(error))
        said = notices(self.session) if self._first or "controls" in self._names else None
        return {"html": join(said, tag("div.rx-parts", body)), "figures": page.figures}
