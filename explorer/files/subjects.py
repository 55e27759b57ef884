"""What a user may pass where a game or a procedure is wanted."""

from collections.abc import Mapping
from inspect import isfunction
from os import PathLike

from explorer.core.errors import InputError
from explorer.core.game import Game, as_game
from explorer.core.procedure import AnyProcedure, Procedure
from explorer.files.gamefile import open_game


class LiveSubject:
    """Something with a game on show, as an explorer has."""

    def _on_show(self) -> tuple[Game, AnyProcedure, Mapping[str, object]]:
        """The game, the procedure, and the inputs that are off their defaults."""
        raise NotImplementedError


def game_of(subject: object) -> Game:
    """A game, given by its name, its file, its module or an explorer; or a procedure standing alone."""
    if isinstance(subject, str | PathLike):
        return open_game(subject)
    if isinstance(subject, LiveSubject):
        game, _, _ = subject._on_show()
        return game
    if isfunction(subject):
        raise InputError(
            f"Expected a game or a procedure, but {subject.__name__} is a plain function. "
            "A function of your own needs @explorer.procedure above it."
        )
    return as_game(subject)


def procedure_of(subject: object) -> tuple[AnyProcedure, Mapping[str, object]]:
    """The procedure that is meant, and the inputs that come with it.

    A game stands for its first procedure, and an explorer for the procedure and the situation on show.
    """
    if isinstance(subject, Procedure):
        return subject, {}
    if isinstance(subject, LiveSubject):
        _, procedure, inputs = subject._on_show()
        return procedure, inputs
    return game_of(subject).procedures[0], {}
