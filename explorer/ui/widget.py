"""The live explorer: one widget that carries a dashboard's views to the browser and its actions back."""

import json
import os
from collections.abc import Collection, Mapping, Sequence
from threading import RLock
from typing import Any

import anywidget
import traitlets
from IPython.display import display_javascript

from explorer.core.game import as_game
from explorer.core.procedure import Procedure
from explorer.core.result import Result
from explorer.files.gamefile import open_game
from explorer.ui.assets import packed_plotly, script, static_text, stylesheet
from explorer.ui.dashboard import Dashboard
from explorer.ui.features import FEATURES
from explorer.ui.page import Feature
from explorer.ui.session import Action, Session

GALLERY_VARIABLE = "RULE_EXPLORER_GALLERY"


class Explorer(anywidget.AnyWidget):
    """Read, assign or `observe` its `situation`; `update` some inputs; take its `result`."""

    _esm = script("widget")
    _css = stylesheet()
    _view = traitlets.Unicode().tag(sync=True)
    situation = traitlets.Dict(
        help="Every input of the procedure on show. Inputs left out go to their defaults."
    )

    def __init__(
        self, session: Session, features: Sequence[Feature] = FEATURES, *, linked: bool = False
    ) -> None:
        self._dashboard = Dashboard(
            session, features, home=os.environ.get(GALLERY_VARIABLE, "") if linked else ""
        )
        # Only a page of its own, under Voila, may take over the address bar.
        self._linked = linked and "VOILA_REQUEST_URL" in os.environ
        if self._linked:
            self._dashboard.open(os.environ.get("QUERY_STRING", ""))
        if "VOILA_REQUEST_URL" in os.environ:
            display_javascript(static_text("late_state.js"), raw=True)  # type: ignore[no-untyped-call]
        # In JupyterLab, the browser's messages arrive on another thread than the notebook's cells.
        self._turn = RLock()
        self._answered = ""
        super().__init__(_view=self._drawn())
        self.situation = session.situation._asdict()
        self.on_msg(self._receive)

    @property
    def result(self) -> Result:
        """The result on show, edited cells included. Raises `Prohibited` where the page says so."""
        with self._turn:
            return self._dashboard.session.result()

    @property
    def tab(self) -> str:
        return self._dashboard.session.tab

    @tab.setter
    def tab(self, key: str) -> None:
        with self._turn:
            self._dashboard.show(key)
            self._redraw()

    def update(self, /, **inputs: object) -> None:
        """Change some inputs and leave the rest."""
        self.situation = {**self.situation, **inputs}

    @traitlets.validate("situation")
    def _take_situation(self, proposal: Mapping[str, Any]) -> dict[str, Any]:
        with self._turn:
            session = self._dashboard.session
            before = session.situation
            session.change(proposal["value"], afresh=True)
            if session.situation != before:
                self._view = self._drawn()
            return dict(session.situation._asdict())

    def _drawn(self, unseen: Collection[str] = ()) -> str:
        return json.dumps({**self._dashboard.view(unseen), "linked": self._linked, "answers": self._answered})

    def _redraw(self, unseen: Collection[str] = ()) -> None:
        self._view = self._drawn(unseen)
        self.situation = self._dashboard.session.situation._asdict()

    def _receive(self, _widget: object, message: Mapping[str, Any], buffers: Sequence[memoryview]) -> None:
        act = str(message.get("act"))
        if act == "plotly":
            self.send({"kind": "plotly"}, [packed_plotly()])
            return
        if act == "ping":
            self.send({"kind": "pong"})
            return
        with self._turn:
            name, value = (str(message.get(part, "")) for part in ("name", "value"))
            if act == "ahead":
                view = self._dashboard.preview(name, value, message.get("unseen", ()))
                view = view and {**view, "linked": self._linked}
                self.send({"kind": "ahead", "answers": message.get("id"), "view": view})
                return
            self._dashboard.act(Action(act, name, value, b"".join(buffers)))
            self._answered = str(message.get("id"))
            self._redraw(message.get("unseen", ()))
            downloads = self._dashboard.session.downloads
            while downloads:
                filename, content = downloads.pop(0)
                self.send({"kind": "download", "filename": filename, "answers": self._answered}, [content])

    def __repr__(self) -> str:
        return f"<Explorer: {self._dashboard.session.game.title}>"


def explore(subject: object, /, **inputs: object) -> Explorer:
    """The live explorer for a game such as `galicia`, a game file, or a procedure such as `galicia.combat`.

    With inputs it opens on that situation; without, on the first example.
    """
    game = open_game(subject) if isinstance(subject, str | os.PathLike) else as_game(subject)
    session = Session(game)
    if inputs:
        session.change(inputs, afresh=True)
    return Explorer(session, linked=not isinstance(subject, Procedure))
