"""The session as a link, and back. The format is described in docs/publishing.md and is kept for good."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl, urlencode

from explorer.core.errors import ExplorerError, InputError
from explorer.core.game import Edits, Game
from explorer.core.table import Cell
from explorer.ui.history import Baseline
from explorer.ui.keeping import fragment
from explorer.ui.session import Session, opening

VERSION = "1"
HOSTS_OWN = ("theme", "template", "token")
_TABLES_ONLY = "tables"
_RESERVED = ("v", "game", "tab", "about", "edit", "pin", "own", *HOSTS_OWN)

Pairs = list[tuple[str, str]]


def _state(game: Game, situations: Mapping[str, Any], edits: Edits, current: str) -> Pairs:
    """Inputs off their defaults, for the current procedure and any other that the user has touched."""
    pairs = []
    for procedure in game.procedures:
        form, situation = procedure.inputs, situations[procedure.key]
        if procedure.key == current:
            changes = form.changes(situation)
        elif situation != opening(procedure):
            changes = form.changes(situation) or {situation._fields[0]: situation[0]}
        else:
            continue
        for name, value in changes.items():
            bare = procedure.key == current and name not in _RESERVED
            pairs.append((name if bare else f"{procedure.key}.{name}", form[name].write(value)))
    for key, cells in edits.items():
        pairs += [("edit", f"{key}:{row + 1}:{column + 1}:{text}") for (row, column), text in cells.items()]
    return pairs


def write_link(session: Session, options: Mapping[str, str]) -> str:
    current = session.procedure.key
    pairs = [("v", VERSION), ("game", session.game.key), ("tab", session.tab)]
    pairs += [("about", current)] if current != session.tab else []
    pairs += _state(session.game, session.situations, session.edits, current)
    if baseline := session.baseline:
        pinned = _state(baseline.game, baseline.situations, baseline.edits, current)
        pairs += [
            ("pin", _TABLES_ONLY if baseline.follows else "1"),
            *((f"{session.own_key('pin')}.{name}", value) for name, value in pinned),
        ]
    for name, text in options.items():
        group, _, rest = name.partition(".")
        pairs.append((f"{session.own_key(group)}.{rest}", text))
    if not (own := fragment(session)):
        return f"?{urlencode(pairs, safe=':,/')}"
    # A whole game is too long for a request line, so it rides in the fragment, which is never sent.
    return f"?{urlencode([*pairs, ('own', '1')], safe=':,/')}#{own}"


def needs_fragment(query: str) -> bool:
    return "own" in dict(parse_qsl(query))


@contextmanager
def naming(session: Session, parameter: str) -> Iterator[None]:
    try:
        yield
    except ExplorerError as error:
        session.notices.append(f"The link's “{parameter[:60]}” was left out. {error}")


def _read_edits(session: Session, game: Game, pairs: Pairs, prefix: str) -> Edits:
    edits: dict[str, dict[Cell, str]] = {}
    for text in (text for parameter, text in pairs if parameter == "edit"):
        with naming(session, f"{prefix}edit"):
            key, row, column, words = [*text.split(":", 3), "", "", ""][:4]
            if not (row.isdecimal() and column.isdecimal() and len(row + column) < 9):
                raise InputError("An edit is written table:row:column:text.")
            cell = int(row) - 1, int(column) - 1
            game.check_edit(key, cell, words)
            edits.setdefault(key, {})[cell] = words
    return edits


def _read_state(session: Session, pairs: Pairs, prefix: str, afresh: bool) -> Baseline:
    # A baseline that came in the fragment may have other tables and procedures than the game has now.
    game = session.baseline.game if prefix and session.baseline else session.unedited
    # The edits come first: in a plain table, a new result may bring a control with it.
    if edits := _read_edits(session, game, pairs, prefix):
        game = game.edited(edits)
    current = session.procedure.key
    situations = {procedure.key: opening(procedure) for procedure in game.procedures}
    started = {each.key: each.inputs.defaults for each in game.procedures if afresh and each.key == current}
    for parameter, text in (pair for pair in pairs if pair[0] != "edit"):
        with naming(session, prefix + parameter):
            key, _, name = parameter.rpartition(".")
            key = key or current
            form = game.procedure(key).inputs
            started[key] = form.fill(form.parse({name: text}), started.get(key))
    return Baseline(edits, game, situations | started)


def read_link(session: Session, query: str, show: Callable[[str], None]) -> None:
    """Apply all that can be read, and name the rest in the session's notices."""
    pairs = [pair for pair in parse_qsl(query, keep_blank_values=True) if pair[0] not in HOSTS_OWN]
    if not pairs:
        return
    heads = dict(pairs)
    with naming(session, "v"):
        if heads.get("v", VERSION) != VERSION:
            raise InputError(f"This release reads links of version {VERSION}, not {heads['v'][:20]!r}.")
    with naming(session, "game"):
        if heads.get("game", session.game.key) != session.game.key:
            raise InputError(f"It names {heads['game'][:60]!r}, but this page is {session.game.title}.")
    for name in ("about", "tab"):
        with naming(session, name):
            if name in heads:
                show(heads[name])
    ours: Pairs = []
    pinned: Pairs = []
    for name, text in pairs:
        group, dot, rest = name.partition(".")
        if group == session.own_key("pin") and dot:
            pinned.append((rest, text))
        elif dot and group not in session.situations:
            session.options[f"{group.removesuffix('-tab')}.{rest}"] = text
        elif name == "edit" or name not in _RESERVED:
            ours.append((name, text))
    state = _read_state(session, ours, "", afresh="v" in heads)
    session.situations = dict(state.situations)
    if "v" in heads or state.edits:
        session.work = replace(session.work, game=state.game, edits=state.edits)
    if "pin" in heads or pinned:
        baseline = _read_state(session, pinned, "pin.", afresh=True)
        title = session.baseline.title if session.baseline else ""
        session.baseline = baseline._replace(follows=heads.get("pin") == _TABLES_ONLY, title=title)
