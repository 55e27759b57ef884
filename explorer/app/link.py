"""The session as a link, and back. The format is described in docs/publishing.md and is kept for good."""

import json
import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any
from urllib.parse import parse_qsl, urlencode

from explorer.app.session import Baseline, History, Session, UndoStep, opening, same_rules
from explorer.app.work import Unsound, Work, no_game
from explorer.gamefile.files import game_text, parse_file
from explorer.gamefile.game import Edits, Game
from explorer.gamefile.layouts import document_from
from explorer.gamefile.shipped import printed_game
from explorer.model.errors import ExplorerError, InputError, LimitError
from explorer.model.table import Cell

MOST_OWN_GAME_BYTES = 8_000_000
MOST_KEPT_PASTE = 100_000
MOST_KEPT_STEPS = 30  # Each way.
MOST_KEPT_BYTES = 300_000


@lru_cache(maxsize=2)
def _zipped(text: str) -> str:
    return urlsafe_b64encode(zlib.compress(text.encode())).decode()


def _unpacked(packed: str) -> Any:
    inflater = zlib.decompressobj()
    try:
        text = inflater.decompress(urlsafe_b64decode(packed), MOST_OWN_GAME_BYTES).decode()
    except (ValueError, zlib.error):
        text = ""
    if inflater.unconsumed_tail:
        raise LimitError(f"The game in this link is past the limit of {MOST_OWN_GAME_BYTES // 10**6} MB.")
    if not text or not inflater.eof:
        raise InputError("This link was cut short, so the game in it cannot be opened. Copy all of it.")
    return json.loads(text)


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except ExplorerError:
        raise
    except (ValueError, TypeError, AttributeError, LookupError, RecursionError):
        raise InputError("The game in this link is damaged, and cannot be opened.") from None


@lru_cache(maxsize=8)
def _text(held: Game | Unsound) -> str:
    with suppress(ExplorerError):  # A game written in Python has no file.
        return "" if held is no_game() else game_text(held if isinstance(held, Game) else held.document)
    return ""


def _texts(work: Work, opened: Work) -> dict[str, str]:
    """The game that the page opens with needs no keeping."""
    # A variant's file lists its edits, which may have comments.
    kept = work.game if printed_game(work.game) else work.unedited
    texts = {} if work.unedited is opened.unedited else {"game": _text(kept)}
    return texts | ({"unsound": _text(work.unsound)} if work.unsound else {})


def _work(kept: dict[str, Any], opened: Work) -> Work:
    """A stored game may be unsound today, and still opens, to be put right."""
    if "game" not in kept:
        work = Work.of(opened.unedited)
    else:
        work = Work.of(parse_file(kept["game"]) if kept["game"] else no_game())
    if kept.get("edits") and not work.unsound:
        edits = kept["edits"].items()
        work = work.edited({key: {(row, at): str(text) for row, at, text in cells} for key, cells in edits})
    if "draft" in kept:  # As the first release wrote it.
        return work.revised(document_from({**json.loads(kept["draft"]), "format": 2}))
    if "unsound" not in kept:
        return work
    return work.revised(parse_file(kept["unsound"]))


def _pasted(session: Session) -> dict[str, str]:
    pasted = session.pasted
    return {"pasted": pasted} if isinstance(pasted, str) and 0 < len(pasted) <= MOST_KEPT_PASTE else {}


def fragment(session: Session) -> str:
    """All that a link's own parameters cannot say."""
    work, baseline = session.work, session.baseline
    kept = _texts(work, session.opened) | ({} if work.own else _pasted(session))
    if baseline and (baseline.title or not same_rules(baseline.game, work.unedited)) and _text(baseline.game):
        kept |= {"pinned": _text(baseline.game), "pinned as": baseline.title}
    return _zipped(json.dumps(kept)) if kept else ""


def read_fragment(session: Session, packed: str) -> None:
    with _reading():
        kept = {name: str(text) for name, text in _unpacked(packed).items()}
        work = _work(kept, session.opened)
    pinned = Work.of(parse_file(kept["pinned"])) if "pinned" in kept else None
    session.load(work)
    session.pasted = kept.get("pasted", "")
    if pinned and pinned.unsound:
        session.notices.append(pinned.unsound.problem.message("The pinned game cannot be compared with."))
    elif pinned:
        session.pin_game(pinned.game, kept.get("pinned as", ""))


@lru_cache(maxsize=4 * MOST_KEPT_STEPS)
def _packed(work: Work, opened: Work) -> str:
    edits = {key: [[*cell, text] for cell, text in cells.items()] for key, cells in work.edits.items()}
    return _zipped(json.dumps({**_texts(work, opened), "edits": edits}))


def kept_history(session: Session) -> str:
    """The nearest steps each way. They stay in the browser, so a shared link shows no earlier draft."""

    def nearest(steps: tuple[UndoStep, ...]) -> Iterator[tuple[str, bool, str]]:
        room = MOST_KEPT_BYTES
        for step in steps[::-1][:MOST_KEPT_STEPS]:
            packed = step.packed or _packed(step.work(), session.opened)
            if (room := room - len(packed)) < 0:
                return
            yield step.label, step.afresh, packed

    ways = [list(nearest(steps))[::-1] for steps in session.history]
    return json.dumps({"steps": ways, **_pasted(session)})


def read_history(session: Session, text: str) -> None:
    def revived(packed: str) -> Work:
        with _reading():
            return _work(_unpacked(packed), session.opened)

    def step(label: object, afresh: object, packed: str) -> UndoStep:
        return UndoStep(str(label)[:200], partial(revived, packed), bool(afresh), packed=str(packed))

    with _reading():
        kept = json.loads(text)
        past, future = (tuple(step(*each) for each in steps[-MOST_KEPT_STEPS:]) for steps in kept["steps"])
        session.history, session.pasted = History(past, future), str(kept.get("pasted", ""))


VERSION = "1"
HOSTS_OWN = ("theme", "template", "token", "gallery-item")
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
        session.notices.append(error.message(f"The link's “{parameter[:60]}” was left out."))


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
