"""Opening and saving game files. Nothing in one is ever run."""

import os
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from inspect import isfunction
from pathlib import Path

from explorer.gamefile.disk import BYTE_ORDER_MARK, decoded, file_bytes, replacing, within_limit
from explorer.gamefile.document import Document, Original
from explorer.gamefile.game import Game, as_game
from explorer.gamefile.layouts import Data, data_of, document_from, in_order_of, layout_of
from explorer.gamefile.shipped import BUILT_IN, STARTERS, built_in, examples, game_from
from explorer.gamefile.toml_text import plain_toml, toml_data
from explorer.model.errors import ExplorerError, InputError, RuleError, unknown
from explorer.model.procedure import Procedure


def open_game(source: str | os.PathLike[str]) -> Game:
    """Open a game by its name, or from a game file.

    Args:
        source: The name of a built-in game, a starter or an example; or the path of a game file.

    Example:
        >>> import explorer
        >>> explorer.open_game("river-crossing")
        <River Crossing: combat>
    """
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"Give a game's name or the path of its file, not {source!r:.60}.")
    path = source
    if isinstance(source, str):
        if source in BUILT_IN:
            return built_in(source)
        named = STARTERS | examples()
        path = named.get(source, source)
        if source.isidentifier() and not Path(path).is_file():
            raise unknown("game", source, [*BUILT_IN, *named, "the path of a game file"])
    content = file_bytes(path)
    try:
        return parse_game(content)
    except ExplorerError as error:
        raise error.within(Path(source).name + _line_in(content, error)) from None


def _line_in(content: bytes, error: ExplorerError) -> str:
    """A mistake's line in the whole file, written as editors take it, if only one line reads so."""
    if not isinstance(error, RuleError) or not error.text.strip():
        return ""
    mistaken = error.text.strip().encode()
    numbers = [number for number, line in enumerate(content.splitlines(), 1) if line.strip() == mistaken]
    if len(numbers) != 1:
        return ""
    return f":{numbers[0]}"


def parse_file(content: bytes | str) -> Document:
    """The document in a game file. It is not compiled, and so may be unfinished."""
    text, encoding = decoded(content)
    return document_from(toml_data(text)).but(original=Original(text, encoding))


def parse_game(content: bytes | str) -> Game:
    """The game in a game file."""
    return game_from(parse_file(content))


def save_game(game: object, path: str | os.PathLike[str]) -> None:
    """Write a game file. It is replaced whole or not at all.

    A game that was opened from a file keeps that file's comments, order and layout.

    Args:
        game: A game of your own, or a built-in one with its changes.
        path: Where to write it, such as "my-game.toml".

    Example:
        >>> import explorer, pathlib, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "my-game.toml")
        ...     explorer.save_game(explorer.open_game("musket-volley"), path)
        ...     explorer.open_game(path)
        <Musket Volley: combat>
    """
    content = game_bytes(document_of(game_of(game)))
    with replacing(path) as draft:
        draft.write_bytes(content)


def document_of(game: Game) -> Document:
    """A game's document. One whose rules are in Python has none, and is refused."""
    if game.document is None:
        raise InputError(
            f"{game.title} cannot be kept in a game file, which holds a whole built-in game "
            "or one made from your own tables."
        )
    return game.document


def game_text(game: Game | Document) -> str:
    """The text of a game's file, finished or not: what the user wrote, with only the changes made in it."""
    document = document_of(game) if isinstance(game, Game) else game
    text = _patched_original(document)
    within_limit(len(text.encode()), "This game")
    return text


def _patched_original(document: Document) -> str:
    # Imported here to spare every dashboard's first paint.
    from explorer.gamefile.toml_writing import fresh_text, patched, with_comments_of

    original, wanted = document.original.text, data_of(document)
    if not original:
        return fresh_text(wanted)
    written, opened = _read_original(original)
    meant = data_of(opened)
    if repr(meant) == repr(wanted):
        return original
    mark = BYTE_ORDER_MARK * original.startswith(BYTE_ORDER_MARK)
    text = plain_toml(original)
    if layout_of(opened) == layout_of(document):
        changed = patched(text, written, in_order_of(meant, written), in_order_of(wanted, written))
        with suppress(ExplorerError):
            if repr(data_of(parse_file(changed))) == repr(wanted):
                return mark + changed
    # No change of single lines says it, so the file is laid out afresh below its comments.
    return mark + with_comments_of(text, fresh_text(wanted))


@lru_cache(maxsize=4)  # Each change on the page is written into the same text, for the page's address.
def _read_original(text: str) -> tuple[Data, Document]:
    data = toml_data(text)
    return data, document_from(data)


def game_bytes(document: Document) -> bytes:
    """A game's file, in the encoding that it came in if that can hold it."""
    text = game_text(document)
    try:
        return text.encode(document.original.encoding)
    except UnicodeEncodeError:
        return text.encode()


class LiveSubject:
    """Something with a game on show, as an explorer has."""

    def _on_show(self) -> tuple[Game, Procedure, Mapping[str, object]]:
        """The game, the procedure, and the inputs that are off their defaults."""
        raise NotImplementedError


def game_of(subject: object) -> Game:
    """A game, given by its name, its file, its module or an explorer; or a procedure standing alone."""
    if isinstance(subject, str | os.PathLike):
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


def procedure_of(subject: object) -> tuple[Procedure, Mapping[str, object]]:
    """The procedure that is meant, and the inputs that come with it.

    A game stands for its first procedure, and an explorer for the procedure and the situation on show.
    """
    if isinstance(subject, Procedure):
        return subject, {}
    if isinstance(subject, LiveSubject):
        _, procedure, inputs = subject._on_show()
        return procedure, inputs
    return game_of(subject).procedures[0], {}
