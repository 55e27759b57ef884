"""A game's named versions, each kept inside it as a game file of its own."""

from collections.abc import Callable
from contextlib import suppress
from datetime import date
from functools import lru_cache

from explorer.gamefile.disk import BYTE_ORDER_MARK
from explorer.gamefile.document import MOST_VERSIONS, Document, Original, Version
from explorer.gamefile.edits import same_rules
from explorer.gamefile.files import document_of, game_of, game_text, parse_file
from explorer.gamefile.game import Game
from explorer.gamefile.shipped import game_from
from explorer.gamefile.toml_text import plain_toml, with_line_ends_of
from explorer.model.errors import ExplorerError, InputError, LimitError, unknown

# Every repaint of the Versions tab asks which version the game is, and opens two to compare them.
_document_in = lru_cache(maxsize=MOST_VERSIONS)(parse_file)


@lru_cache(maxsize=4)
def _game_in(text: str) -> Game:
    return game_from(_document_in(text))


def versions_of(game: Game) -> tuple[Version, ...]:
    """Oldest first. A game written in Python has none."""
    if game.document is None:
        return ()
    return game.document.versions


def with_versions(game: Game, versions: tuple[Version, ...]) -> Game:
    """The same game with another list of versions."""
    return game.revised(document_of(game).but(versions=versions))


def with_version(document: Document, name: str, note: str = "") -> Document:
    """The document with its present state kept as its latest version."""
    name = " ".join(name.split())
    if not name:
        raise InputError("A version needs a name.")
    if any(version.name == name for version in document.versions):
        raise InputError(f"There is already a version named “{name}”. Choose another name.")
    if len(document.versions) >= MOST_VERSIONS:
        raise LimitError(f"A game keeps at most {MOST_VERSIONS} versions. Forget one first.")
    text = plain_toml(game_text(document.but(versions=()))).replace("\r\n", "\n")
    version = Version.checked({"name": name, "note": note, "date": date.today().isoformat(), "game": text})
    named = document.but(versions=(*document.versions, version))
    game_text(named)  # So that a game too big to save is refused now, and not when it is saved.
    return named


def name_version(game: object, name: str, note: str = "") -> Game:
    """Give the game back with its present state kept as a version, which `save_game` saves with it.

    Args:
        game: A game of your own, or a built-in one.
        name: A name that no other version of it has.
        note: What changed, or why.

    Example:
        >>> game = explorer.name_version(galicia, "As printed", "Before any house rule")
        >>> [(version.name, version.note) for version in game.document.versions]
        [('As printed', 'Before any house rule')]
    """
    game = game_of(game)
    return game.revised(with_version(document_of(game), str(name), note))


def open_version(game: object, name: str) -> Game:
    """The game as it was in one of its versions. It keeps the whole list of them, later ones too.

    Args:
        game: A game with versions.
        name: The version's name.

    Example:
        >>> game = explorer.name_version(galicia, "As printed").edited({"crt": {(0, 0): "- / R4"}})
        >>> explorer.open_version(game, "As printed").tables["crt"].cells[0][0]
        '+1 / R1'
    """
    game = game_of(game)
    versions = versions_of(game)
    texts = {version.name: version.game for version in versions}
    if not texts:
        raise InputError("This game has no versions.")
    if name not in texts:
        raise unknown("version", name, texts)
    try:
        earlier = _game_in(texts[name])
    except ExplorerError as error:
        raise error.within(f"Version “{name}”") from None
    # The file keeps the line ends and the encoding that it has now.
    present = document_of(game).original
    mark = BYTE_ORDER_MARK * present.text.startswith(BYTE_ORDER_MARK)
    original = Original(mark + with_line_ends_of(present.text, texts[name]), present.encoding)
    return earlier.revised(document_of(earlier).but(versions=versions, original=original))


def _latest(game: Game, is_like: Callable[[Document, Document], bool]) -> Version | None:
    for version in reversed(versions_of(game)):
        with suppress(ExplorerError):
            if is_like(_document_in(version.game), document_of(game)):
                return version
    return None


def _says_the_same(version: Document, now: Document) -> bool:
    return version == now.but(versions=()) and same_rules(version, now)


def _plays_the_same(version: Document, now: Document) -> bool:
    return version.title == now.title and same_rules(version, now)


def same_version(game: Game) -> Version | None:
    """The latest version that going back to would change nothing: not even a target, lock or situation."""
    return _latest(game, _says_the_same)


def version_of(game: Game) -> str:
    """The version with these rules and cells, in words for a sheet or an export. Empty if none is named."""
    if same := same_version(game) or _latest(game, _plays_the_same):
        return same.name
    if versions := versions_of(game):
        return f"{versions[-1].name}, changed since"
    return ""
