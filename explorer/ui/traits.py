"""A session as traitlets, so that a notebook can `link` to it and `observe` it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from threading import RLock
from typing import Any

from traitlets import Bunch, HasTraits, TraitError, TraitType

from explorer.core.errors import InputError, unknown
from explorer.core.picking import released
from explorer.core.result import Result
from explorer.ui.session import Session


class RefusedError(InputError, TraitError):
    """A value that a trait does not take."""


class Live(TraitType[Any, Any]):
    """A trait with no value of its own: it reads and writes the session, so it is never behind the page."""

    def __init__(
        self, read: Callable[[Any], Any], write: Callable[[Any, Any], object] | None = None, *, help: str
    ) -> None:
        super().__init__(help=help, read_only=not write)
        self._read, self._write, self.__doc__ = read, write, help

    def get(self, obj: Any, cls: object = None) -> Any:
        return self._read(obj)

    def set(self, obj: Any, value: object) -> None:
        with obj._shared.changing():
            try:
                if self._write:
                    self._write(obj, value)
            except InputError as error:
                raise RefusedError(*error.args) from None


class Announcer(HasTraits):
    """Tells its observers of each `Live` trait that has changed since it last told them."""

    _shared: Shared
    _announced: dict[str, Any]

    def _readers(self) -> Mapping[str, Callable[[], Any]]:
        raise NotImplementedError

    def _announce(self) -> None:
        # Each is read in its turn, since an observer of one may have changed the next.
        for name, read in self._readers().items():
            new = read()
            old, self._announced[name] = self._announced.get(name, new), new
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

    def _readers(self) -> Mapping[str, Callable[[], Any]]:
        session = self._shared.session
        if self._key not in session.situations:
            return {}
        form = session.game.procedure(self._key).inputs
        names = {trait_name(name): name for name in form}
        if (
            tuple(names) != self._names
        ):  # The same object throughout, so that links outlast a change of rules.
            traits = {
                trait: Live(partial(_value, name), partial(_move, name), help=form[name].title)
                for trait, name in names.items()
            }
            self.__class__, self._names = type("Inputs", (Inputs,), traits), tuple(names)
        return {trait: partial(_value, name, self) for trait, name in names.items()}

    def hold_trait_notifications(self) -> AbstractContextManager[None]:  # type: ignore[override]
        return self._shared.changing()

    def __setattr__(self, name: str, value: object) -> None:
        if not name.startswith("_") and name not in self._names:
            raise RefusedError(*unknown("input", name, self._names).args)
        super().__setattr__(name, value)

    def __repr__(self) -> str:
        return f"Inputs({', '.join(f'{name}={read()!r}' for name, read in self._readers().items())})"


def trait_name(name: str) -> str:
    """An input may be called `observe`, but its trait may not."""
    return f"{name}_" if hasattr(Inputs, name) else name


def _value(name: str, inputs: Inputs) -> Any:
    session = inputs._shared.session
    return getattr(session.situations[session.game.procedure(inputs._key).key], name)


def _move(name: str, inputs: Inputs, value: object) -> None:
    inputs._shared.move(inputs._key, name, value)


class Shared:
    """What the parts of one explorer have in common. Python makes every change within `changing`."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.views: list[Any] = []
        # In JupyterLab, the browser's messages arrive on another thread than the notebook's cells.
        self.turn = RLock()
        self._inputs: dict[str, Inputs] = {}
        self._moved: set[str] | None = None  # The inputs set in the change under way.
        self._resolved: tuple[object, Result | None] = None, None

    def _state(self) -> tuple[object, str, dict[str, Any]]:
        return self.session.work, self.session.tab, dict(self.session.situations)

    @contextmanager
    def changing(self) -> Iterator[None]:
        """However much changes within, the page is drawn once, and each observer is told once."""
        with self.turn:
            if self._moved is not None:
                yield
                return
            before, self._moved = self._state(), set()
            try:
                yield
            except Exception:
                if before[0] is self.session.work:
                    self.session.situations = before[2]
                raise
            finally:
                self._moved = None
            if before != self._state() or self.session.procedure.volatile:
                for view in self.views:
                    view._redraw()
        self.announce()

    def announce(self) -> None:
        for each in [*self._inputs.values(), *self.views]:
            each._announce()

    def inputs(self) -> Inputs:
        key = self.session.procedure.key
        if key not in self._inputs:
            self._inputs[key] = Inputs(self, key)
        return self._inputs[key]

    def move(self, key: str, name: str, value: object) -> None:
        procedure, situations = self.session.game.procedure(key), self.session.situations
        moved = procedure.inputs.fill({name: value}, situations[key])
        if self._moved is not None and (
            moved != situations[key] or procedure.inputs[name] is procedure.column
        ):
            self._moved.add(name)
            situations[key] = released(procedure, moved, self._moved)

    def last_result(self) -> Result | None:
        """The same object until something that it rests on changes. None where there are no figures."""
        with self.turn:
            session = self.session
            basis = session.procedure, session.situation, session.work.unsound
            if basis != self._resolved[0]:
                try:
                    self._resolved = basis, session.result()
                except Exception:  # The page says why, and `result` raises it again.
                    self._resolved = basis, None
            return self._resolved[1]

    def result(self) -> Result:
        with self.turn:
            last = self.last_result()
            if last and not last.procedure.volatile:
                return last
            now = self.session.result()
            alike = last and (last.chance.fractions(), last.lights) == (now.chance.fractions(), now.lights)
            return last if last and alike else now
