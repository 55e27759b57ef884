"""The live explorer: one widget that carries a dashboard's views to the browser and its actions back."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from threading import RLock
from typing import Any, NamedTuple

import anywidget
import traitlets
from IPython.core.getipython import get_ipython
from IPython.display import display_javascript
from traitlets import Bunch, HasTraits, TraitError, TraitType

from explorer.app.assets import script, static_text, stylesheet
from explorer.app.connection import Connection, empty_session, opened, plain_reply
from explorer.app.dashboard import FEATURES, Dashboard, Parts, fault, part_names
from explorer.app.page import guarded
from explorer.app.session import Session
from explorer.app.work import Work
from explorer.gamefile.files import LiveSubject, game_of
from explorer.gamefile.game import Game
from explorer.gamefile.shipped import STARTERS
from explorer.model.errors import InputError, unknown
from explorer.model.procedure import Procedure, released
from explorer.model.record import Situation
from explorer.model.result import Result
from explorer.render.html import alert, tag
from explorer.render.summary import framed, result_parts


class RefusedError(InputError, TraitError):
    """A value that a trait does not take."""


class Live(TraitType[Any, Any]):
    """A trait with no value of its own: it reads and writes the session, so it is never behind the page."""

    def __init__(
        self, read: Callable[..., object], write: Callable[..., object] | None = None, *, help: str
    ) -> None:
        super().__init__(help=help, read_only=not write)
        self._read = read
        self._write = write
        self.__doc__ = help

    def get(self, obj: HasTraits, cls: object = None) -> object:
        return self._read(obj)

    def set(self, obj: HasTraits, value: object) -> None:
        assert isinstance(obj, Announcer)
        with obj._shared.changing():
            try:
                if self._write:
                    self._write(obj, value)
            except InputError as error:
                raise RefusedError(*error.args) from None


class Announcer(HasTraits):
    """Tells its observers of each `Live` trait that has changed since it last told them."""

    _shared: Shared
    _announced: dict[str, object]

    def _readers(self) -> Mapping[str, Callable[[], object]]:
        raise NotImplementedError

    def _announce(self) -> None:
        # Each is read in its turn, since an observer of one may have changed the next.
        for name, read in self._readers().items():
            new = read()
            old = self._announced.get(name, new)
            self._announced[name] = new
            if old != new:
                self.notify_change(Bunch(name=name, old=old, new=new, owner=self, type="change"))


class Inputs(Announcer):
    """One trait for each input of a procedure. Setting one is like moving its control."""

    _key: str
    _names: tuple[str, ...]

    def __init__(self, shared: Shared, key: str) -> None:
        vars(self).update(_shared=shared, _key=key, _names=(), _announced={})
        super().__init__()
        self._announce()

    def _readers(self) -> Mapping[str, Callable[[], object]]:
        session = self._shared.session
        if self._key not in session.situations:
            return {}
        form = session.game.procedure(self._key).inputs
        names = {trait_name(name): name for name in form}
        # The traits follow a change of rules, but the object stays the same, so that links outlast it.
        if tuple(names) != self._names:
            traits = {
                trait: Live(partial(_value, name), partial(_move, name), help=form[name].title)
                for trait, name in names.items()
            }
            self.__class__ = type("Inputs", (Inputs,), traits)
            self._names = tuple(names)
        return {trait: partial(_value, name, self) for trait, name in names.items()}

    def hold_trait_notifications(self) -> AbstractContextManager[None]:  # type: ignore[override]
        return self._shared.changing()

    def __setattr__(self, name: str, value: object) -> None:
        if not name.startswith("_") and name not in self._names:
            raise RefusedError(*unknown("input", name, self._names).args)
        super().__setattr__(name, value)

    def __repr__(self) -> str:
        values = [f"{name}={read()!r}" for name, read in self._readers().items()]
        return f"Inputs({', '.join(values)})"


def trait_name(name: str) -> str:
    """The name of an input's trait. An input may be called `observe`, but its trait may not."""
    if hasattr(Inputs, name):
        return f"{name}_"
    return name


def _value(name: str, inputs: Inputs) -> object:
    session = inputs._shared.session
    procedure = session.game.procedure(inputs._key)  # Which says so, if the procedure is gone.
    return getattr(session.situations[procedure.key], name)


def _move(name: str, inputs: Inputs, value: object) -> None:
    inputs._shared.move(inputs._key, name, value)


class _State(NamedTuple):
    """All of a session that Python can change."""

    work: Work
    tab: str
    situations: dict[str, Situation]


class Shared:
    """What the parts of one explorer have in common. Python makes every change within `changing`."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.views: list[Explorer] = []
        # In JupyterLab, the browser's messages arrive on another thread than the notebook's cells.
        self.turn = RLock()
        self._inputs: dict[str, Inputs] = {}
        self._moved: set[str] | None = None  # The inputs set in the change under way.
        self._last_result: Result | None = None
        self._last_basis: object = None  # All that the last result rests on.

    def _state(self) -> _State:
        return _State(self.session.work, self.session.tab, dict(self.session.situations))

    @contextmanager
    def changing(self) -> Iterator[None]:
        """However much changes within, the page is drawn once, and each observer is told once."""
        with self.turn:
            if self._moved is not None:
                yield
                return
            before = self._state()
            self._moved = set()
            try:
                yield
            except Exception:
                if before.work is self.session.work:
                    self.session.situations = before.situations
                raise
            finally:
                self._moved = None
            if before != self._state() or self.session.procedure.volatile:
                self.redraw()
        self.announce()

    def redraw(self) -> None:
        """Draw every view afresh."""
        for view in self.views:
            view._redraw()

    def announce(self) -> None:
        """Tell every observer of what has changed."""
        announcers: list[Announcer] = [*self._inputs.values(), *self.views]
        for announcer in announcers:
            announcer._announce()

    def inputs(self) -> Inputs:
        """The traits of the procedure on show."""
        key = self.session.procedure.key
        if key not in self._inputs:
            self._inputs[key] = Inputs(self, key)
        return self._inputs[key]

    def move(self, key: str, name: str, value: object) -> None:
        """Set an input of the procedure with this key, as its control would."""
        procedure = self.session.game.procedure(key)
        before = self.session.situations[key]
        after = procedure.inputs.fill({name: value}, before)
        is_column = procedure.inputs[name] is procedure.column
        if self._moved is not None and (after != before or is_column):
            self._moved.add(name)
            self.session.situations[key] = released(procedure, after, self._moved)

    def last_result(self) -> Result | None:
        """The same object until something that it rests on changes. None where there are no figures."""
        with self.turn:
            session = self.session
            basis = session.procedure, session.situation, session.work.unsound
            if basis != self._last_basis:
                try:
                    self._last_result = session.result()
                except Exception:  # The page says why, and `result` raises it again.
                    self._last_result = None
                self._last_basis = basis
            return self._last_result

    def result(self) -> Result:
        """The result on show. A rule in Python is run again, in case it now answers differently."""
        with self.turn:
            last = self.last_result()
            if last and not last.procedure.volatile:
                return last
            now = self.session.result()
            if last and last.chance.fractions() == now.chance.fractions() and last.lights == now.lights:
                return last
            return now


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


def _dashboard(shared: Shared, show: Sequence[str], linked: bool) -> Dashboard:
    if show:
        return Parts(shared.session, FEATURES, show, first=not shared.views)
    if linked:
        return Dashboard(shared.session, FEATURES, home=os.environ.get(GALLERY_VARIABLE, ""))
    return Dashboard(shared.session, FEATURES)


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

    def __init__(self, shared: Shared, show: Sequence[str] = (), *, linked: bool = False) -> None:
        self._shared = shared
        self._session = shared.session
        self._announced = {}
        self._dashboard = _dashboard(shared, show, linked)
        # Only a page of its own, under Voila, may take over the address bar.
        linked = linked and _under_voila()
        self._connection = Connection(self._dashboard, linked=linked)
        if linked and os.environ.get("VOILA_PREHEAT") == "True":
            # This kernel started before its visitor came, so only the browser knows the link.
            self._dashboard.awaits_link = True
        elif linked:
            self._dashboard.open(os.environ.get("QUERY_STRING", ""))
        if _under_voila():
            display_javascript(static_text("late_state.js"), raw=True)  # type: ignore[no-untyped-call]
        super().__init__(_view=self._connection.drawn())
        shared.views.append(self)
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

    def _on_show(self) -> tuple[Game, Procedure, Mapping[str, object]]:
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
        game = game_of(subject)
        now = self._session.game
        if (game.key, game.procedures[0].key) != (now.key, now.procedures[0].key):
            self._session.start(f"open {game.title}", game)
        elif game is not now:
            self._session.apply("change the game", Work.of(game))

    def _readers(self) -> Mapping[str, Callable[[], object]]:
        return {
            "game": lambda: self.game,
            "tab": lambda: self.tab,
            "situation": lambda: self.situation,
            "result": self._shared.last_result,
        }

    def _redraw(self) -> None:
        self._view = self._connection.drawn()

    def _receive(self, _widget: object, message: Mapping[str, object], buffers: Sequence[memoryview]) -> None:
        if reply := plain_reply(message):
            self.send(reply.message, reply.buffers)
            return
        with self._shared.turn:
            action, replies = self._connection.receive(message, buffers)
            if action and action.act == "continue":
                self._redraw()
            elif action:
                self._shared.redraw()
            for reply in replies:
                self.send(reply.message, reply.buffers)
        if action:
            self._tell_observers()

    def _tell_observers(self) -> None:
        try:
            self._shared.announce()
        except Exception as error:  # The fault of a notebook's own observer, which would show nowhere.
            self._session.notices.append(fault(error))
            self._shared.redraw()

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict[str, object], dict[str, object]]:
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
    if isinstance(subject, Explorer):
        shared = subject._shared
    else:
        shared = Shared(Session(game_of(subject)))
    session = shared.session
    if "show" in session.procedure.inputs and isinstance(show, str | int):  # A rule's own input of that name.
        inputs["show"] = show
        show = None
    names = () if show is None else part_names(show, session.game)
    if inputs:
        with shared.changing():
            session.change(inputs, afresh=True)
    is_whole_game = not names and not isinstance(subject, Procedure | Explorer)
    return Explorer(shared, names, linked=is_whole_game)


def still(session: Session) -> str:
    """What stands in for an explorer where widgets cannot run."""
    note = tag("p.rx-note", "A still copy. Run this notebook to move the controls.")
    if not session.work.has_game:
        return framed(note)
    try:
        body = guarded(lambda: result_parts(session.result()))
    except Exception as error:  # A fault in the user's own Python.
        body = alert(f"{type(error).__name__}: {error}")
    return framed(tag("h3", session.game.title), body, note)


GAME_VARIABLE = "RULE_EXPLORER_GAME"


def workbench() -> Explorer:
    """A live explorer for a game of your own. Under `rule-explorer serve FILE`, it opens on that file.

    Example:
        >>> explorer.workbench().tab
        'paste'
    """
    route = os.environ.get("SCRIPT_NAME", "").rpartition("/")[2]  # Each starter has its own in the gallery.
    name = os.environ.get(GAME_VARIABLE) or STARTERS.get(route)
    session = empty_session(opened(name) if name else None)
    return Explorer(Shared(session), linked=True)
