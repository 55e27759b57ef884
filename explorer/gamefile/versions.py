"""A game's named versions, each kept inside it as a game file of its own."""

from contextlib import suppress
from datetime import date
from functools import lru_cache

from explorer.design.comparison import differences
from explorer.gamefile.document import MOST_VERSIONS, Version
from explorer.gamefile.files import game_of, game_text, parse_game
from explorer.gamefile.variants import plans_of, with_plans
from explorer.model.errors import ExplorerError, InputError, LimitError, unknown
from explorer.model.game import Game

_opened = lru_cache(maxsize=MOST_VERSIONS)(parse_game)


def versions_of(game: Game) -> tuple[Version, ...]:
    return plans_of(game).versions


def with_versions(game: Game, versions: tuple[Version, ...]) -> Game:
    return with_plans(game, plans_of(game).but(versions=versions))


def name_version(game: object, name: str, note: str = "") -> Game:
    """Give the game back with its present state kept as a version, which `save_game` saves with it.

    Args:
        game: A game of your own, or a built-in one.
        name: A name that no other version of it has.
        note: What changed, or why.

    Example:
        >>> game = explorer.name_version(galicia, "As printed", "Before any house rule")
        >>> [(each.name, each.note) for each in game.document.versions]
        [('As printed', 'Before any house rule')]
    """
    game, name = game_of(game), " ".join(str(name).split())
    earlier = versions_of(game)
    if not name:
        raise InputError("A version needs a name.")
    if name in [each.name for each in earlier]:
        raise InputError(f"There is already a version named “{name}”. Choose another name.")
    if len(earlier) >= MOST_VERSIONS:
        raise LimitError(f"A game keeps at most {MOST_VERSIONS} versions. Forget one first.")
    text = game_text(with_versions(game, ()))
    version = Version.checked({"name": name, "note": note, "date": date.today().isoformat(), "game": text})
    named = with_versions(game, (*earlier, version))
    game_text(named)  # So that a game too big to save is refused now, and not when it is saved.
    return named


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
    versions = versions_of(game_of(game))
    texts = {each.name: each.game for each in versions}
    if name not in texts:
        raise unknown("version", name, texts) if texts else InputError("This game has no versions.")
    try:
        return with_versions(_opened(texts[name]), versions)
    except ExplorerError as error:
        raise error.within(f"Version “{name}”") from None


def same_version(game: Game) -> Version | None:
    """The latest version with just these cells, rules and settings."""
    for version in reversed(versions_of(game)):
        with suppress(ExplorerError):
            if not any(differences(_opened(version.game), game)):
                return version
    return None


def version_of(game: Game) -> str:
    """In words, for a printed sheet or an export. Empty where no version has been named."""
    if same := same_version(game):
        return same.name
    return f"{versions[-1].name}, changed since" if (versions := versions_of(game)) else ""
