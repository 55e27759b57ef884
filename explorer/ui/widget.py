"""The live explorer: one widget that carries a dashboard's views to the browser and its actions back."""

import json
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import anywidget
import traitlets
from IPython.core.getipython import get_ipython
from IPython.display import display_javascript

from explorer.core.errors import InputError
from explorer.core.game import Game
from explorer.core.procedure import AnyProcedure, Procedure
from explorer.files.subjects import LiveSubject, game_of
from explorer.ui.assets import LARGE_SCRIPTS, packed_script, script, static_text, stylesheet
from explorer.ui.dashboard import Dashboard, fault
from explorer.ui.features import FEATURES
from explorer.ui.parts import Parts, part_names
from explorer.ui.printout import still
from explorer.ui.session import Action, Session
from explorer.ui.traits import Announcer, Inputs, Live, Shared
from explorer.ui.work import Work

GALLERY_VARIABLE = "RULE_EXPLORER_GALLERY"
_WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def _under_voila() -> bool:
    return "VOILA_PREHEAT" in os.environ or "VOILA_REQUEST_URL" in os.environ


def _run_unattended() -> bool:
    """Whether a program such as nbconvert is running this cell, with nobody there to type or click."""
    kernel = getattr(get_ipython(), "kernel", None)
    if not hasattr(kernel, "get_parent") or _under_voila():
        return False
    request = kernel.get_parent().get("content", {})  # type: ignore[union-attr]
    return request.get("allow_stdin") is False


class Explorer(LiveSubject, Announcer, anywidget.AnyWidget):
    """The widget that `explore` gives. A notebook reaches it by `inputs`, `result`, `game` and `tab`.

    Example:
        >>> view = explorer.explore(galicia.combat, attack=6, defense=6)
        >>> view.observe(lambda change: print(change.new.mean("defender_loss")), "result")
        >>> view.inputs.attack = 12
        131/108
    """

    _esm = script("widget")
    _css = stylesheet()
    _view = traitlets.Unicode().tag(sync=True)

    result = Live(
        lambda view: view._shared.result(),
        help="The result on show. Where there is none, reading it raises why, and observers get None.",
    )
    game = Live(
        lambda view: view._session.game,
        lambda view, game: view._set_game(game),
        help="The game as it stands, with the edits made on the page.",
    )
    tab = Live(
        lambda view: view._session.tab,
        lambda view, key: view._dashboard.show(key),
        help="The open tab's key.",
    )
    situation = Live(
        lambda view: view._session.situation._asdict(),
        lambda view, values: view._set_situation(values),
        help="Every input of the procedure on show. Inputs left out go to their defaults.",
    )

    def __init__(self, held: Session | Shared, show: Sequence[str] = (), *, linked: bool = False) -> None:
        self._shared = held if isinstance(held, Shared) else Shared(held)
        self._session = session = self._shared.session
        home = os.environ.get(GALLERY_VARIABLE, "") if linked else ""
        self._dashboard = (
            Parts(session, FEATURES, show, first=not self._shared.views)
            if show
            else Dashboard(session, FEATURES, home=home)
        )
        # Only a page of its own, under Voila, may take over the address bar.
        self._linked = linked and _under_voila()
        if self._linked and os.environ.get("VOILA_PREHEAT") == "True":
            # This kernel started before its visitor came, so only the browser knows the link.
            self._dashboard.awaits_link = True
        elif self._linked:
            self._dashboard.open(os.environ.get("QUERY_STRING", ""))
        if _under_voila():
            display_javascript(static_text("late_state.js"), raw=True)  # type: ignore[no-untyped-call]
        self._answered, self._announced = "", {}
        self._unseen: Collection[str] = ()
        super().__init__(_view=self._drawn())
        self._shared.views.append(self)
        self._announce()
        self.on_msg(self._receive)

    @property
    def inputs(self) -> Inputs:
        """A checked trait for each input of the procedure on show, to set, `observe` or `link`.

        Example:
            >>> import ipywidgets
            >>> view, slider = explorer.explore(galicia.combat), ipywidgets.IntSlider(9, min=1, max=40)
            >>> linked = ipywidgets.link((slider, "value"), (view.inputs, "attack"))
            >>> view.inputs.attack += 3
            >>> slider.value
            12
        """
        return self._shared.inputs()

    def update(self, /, **inputs: object) -> None:
        """Change some inputs at once and leave the rest. A picked column stays picked.

        Args:
            inputs: The new values.

        Example:
            >>> view = explorer.explore(galicia.combat, attack=17)
            >>> view.update(hexside="river", flank=True)
            >>> view.result.distribution("defender_retreat")[0]
            Fraction(5, 18)
        """
        self.situation = {**self.situation, **inputs}

    @contextmanager
    def hold_trait_notifications(self) -> Iterator[None]:
        with super().hold_trait_notifications(), self._shared.changing():
            yield

    def close(self) -> None:
        self._shared.views = [view for view in self._shared.views if view is not self]
        super().close()

    def _on_show(self) -> tuple[Game, AnyProcedure, Mapping[str, object]]:
        session = self._session
        if session.work.unsound:
            session.result()  # Raises the cause: the last sound game is not the one on show.
        return session.game, session.procedure, session.procedure.inputs.changes(session.situation)

    def _set_situation(self, values: object) -> None:
        if not isinstance(values, Mapping):
            raise InputError(f"A situation is a dictionary of inputs, not {values!r:.60}.")
        self._session.change(values, afresh=True)

    def _set_game(self, subject: object) -> None:
        """Another value of the same game keeps the situations on show."""
        game, now = game_of(subject), self._session.game
        if (game.key, game.procedures[0].key) != (now.key, now.procedures[0].key):
            self._session.start(f"open {game.title}", game)
        elif game is not now:
            self._session.apply("change the game", Work.of(game))

    def _readers(self) -> Mapping[str, Callable[[], Any]]:
        return {
            "game": lambda: self.game,
            "tab": lambda: self.tab,
            "situation": lambda: self.situation,
            "result": self._shared.last_result,
        }

    def _drawn(self) -> str:
        view = self._dashboard.view(self._unseen)
        return json.dumps({**view, "linked": self._linked, "answers": self._answered})

    def _redraw(self) -> None:
        self._view = self._drawn()

    def _receive(self, _widget: object, message: Mapping[str, Any], buffers: Sequence[memoryview]) -> None:
        act, name, value = (str(message.get(part, "")) for part in ("act", "name", "value"))
        if act in LARGE_SCRIPTS:
            self.send({"kind": act}, [packed_script(act)])
        elif act == "ping":
            self.send({"kind": "pong"})
        elif act == "ahead":
            with self._shared.turn:
                view = self._dashboard.preview(name, value, message.get("unseen", ()))
            view = view and {**view, "linked": self._linked}
            self.send({"kind": "ahead", "answers": message.get("id"), "view": view})
        else:
            self._act(Action(act, name, value, b"".join(buffers)), message)

    def _act(self, action: Action, message: Mapping[str, Any]) -> None:
        with self._shared.turn:
            self._dashboard.act(action)
            self._answered, self._unseen = str(message.get("id")), message.get("unseen", ())
            for view in [self] if action.act == "continue" else self._shared.views:
                view._redraw()
            downloads = self._session.downloads
            while downloads:
                filename, content = downloads.pop(0)
                self.send({"kind": "download", "filename": filename, "answers": self._answered}, [content])
        try:
            self._shared.announce()
        except Exception as error:  # The fault of a notebook's own observer, which would show nowhere.
            self._session.notices.append(fault(error))
            for view in self._shared.views:
                view._redraw()

    def _repr_mimebundle_(self, **options: Any) -> Any:
        """With plain HTML, for wherever widgets cannot run."""
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        bundle = {**data, "text/html": still(self._session)}
        if _run_unattended():
            # nbconvert would prefer the widget, whose scripts it takes from the internet.
            bundle.pop(_WIDGET_VIEW, None)
        return bundle, metadata

    def __repr__(self) -> str:
        return f"<Explorer: {self._session.game.title}>"


def explore(subject: object, /, show: Iterable[str] | None = None, **inputs: object) -> Explorer:
    """The live explorer, or some parts of it.

    Args:
        subject: A game such as `galicia`, a game's name or file, or a procedure such as `galicia.combat`.
            Given another explorer, this one shares its inputs and its edits.
        show: Only these parts, in this order: any of `controls`, `headlines`, `working`, `tables` and
            `charts`, or one table's key, or one chart's title.
        inputs: The situation to open on. With none, it opens on the first example.

    Example:
        >>> import ipywidgets
        >>> table = explorer.explore(galicia.combat, show=["crt"], attack=12, defense=6)
        >>> charts = explorer.explore(table, show=["Losses", "Retreats"])
        >>> page = ipywidgets.HBox([table, charts])
        >>> charts.result.mean("defender_loss")
        Fraction(131, 108)
    """
    shared = subject._shared if isinstance(subject, Explorer) else Shared(Session(game_of(subject)))
    session = shared.session
    if "show" in session.procedure.inputs and isinstance(show, str | int):  # A rule's own input of that name.
        inputs, show = {**inputs, "show": show}, None
    names = () if show is None else part_names(show, session.game)
    if inputs:
        with shared.changing():
            session.change(inputs, afresh=True)
    return Explorer(shared, names, linked=not (names or isinstance(subject, Procedure | Explorer)))
