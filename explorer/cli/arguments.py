"""Arguments that several subcommands take."""

from collections.abc import Iterable

from explorer.gamefile.shipped import BUILT_IN, built_in
from explorer.model.errors import InputError
from explorer.model.procedure import Procedure


def find_procedure(name: str) -> Procedure:
    """`galicia.combat`; or `galicia` alone, for its first procedure. A game file can stand for `galicia`."""
    source, dot, key = name.rpartition(".")
    if not dot or key.lower() == "toml":
        source, key = name, ""
    if source in BUILT_IN:
        game = built_in(source)
    else:
        from explorer.gamefile.files import open_game

        game = open_game(source)
    if key:
        return game.procedure(key)
    return game.procedures[0]


def settings(words: Iterable[str]) -> dict[str, str]:
    """`name=value` words, by name."""
    found: dict[str, str] = {}
    for word in words:
        name, equals, value = word.partition("=")
        if not equals:
            raise InputError(f"Write each input as name=value, such as attack=17, not {word!r}.")
        if name in found:
            raise InputError(f"{name} is given twice.")
        found[name] = value
    return found
