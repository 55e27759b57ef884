"""The session as a link, and back. The format is described in docs/publishing.md and is kept for good."""

import json
import zlib
from base64 import b64decode, b64encode, urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, TypedDict, cast
from urllib.parse import parse_qsl, urlencode

from explorer.app.session import (
    MOST_STEPS,
    Baseline,
    History,
    Moved,
    Paste,
    Session,
    UndoStep,
    opening,
    openings,
    same_rules,
)
from explorer.app.work import Work, no_game
from explorer.gamefile.files import game_text, parse_file
from explorer.gamefile.game import Edits, Game
from explorer.gamefile.layouts import document_from
from explorer.gamefile.shipped import printed_game
from explorer.model.errors import ExplorerError, InputError, LimitError
from explorer.model.record import Situation
from explorer.model.table import Cell

MOST_OWN_GAME_BYTES = 8_000_000
MOST_KEPT_PASTE = 100_000
MOST_KEPT_STEPS = 30  # Each way.
MOST_KEPT_BYTES = 300_000


VERSION = "1"
HOSTS_OWN = ("theme", "template", "token", "gallery-item")
_TABLES_ONLY = "tables"
_RESERVED = ("v", "game", "tab", "about", "edit", "pin", "own", *HOSTS_OWN)

Pairs = list[tuple[str, str]]

# What a fragment, or a step of Undo, holds. Each game is the text of its file.
_Kept = TypedDict(
    "_Kept",
    {
        "game": str,
        "edits": dict[str, list[tuple[int, int, str]]],
        "unsound": str,
        "draft": str,  # An unsound plain table as JSON, in the first release's links.
        "pasted": str,
        "pinned": str,
        "pinned as": str,
    },
    total=False,
)


# The fragment, and the steps that the browser keeps


@lru_cache(maxsize=2)  # Every drawing writes the address.
def _zipped(text: str) -> str:
    return urlsafe_b64encode(zlib.compress(text.encode())).decode()


def _unzipped(packed: str) -> str:
    inflater = zlib.decompressobj()
    try:
        text = inflater.decompress(urlsafe_b64decode(packed), MOST_OWN_GAME_BYTES).decode()
    except (ValueError, zlib.error):
        text = ""
    if inflater.unconsumed_tail:
        raise LimitError(f"The game in this link is past the limit of {MOST_OWN_GAME_BYTES // 10**6} MB.")
    if not text or not inflater.eof:
        raise InputError("This link was cut short, so the game in it cannot be opened. Copy all of it.")
    return text


@contextmanager
def _reading() -> Iterator[None]:
    """What is read within may have any shape at all."""
    try:
        yield
    except ExplorerError:
        raise
    except (ValueError, TypeError, AttributeError, LookupError, RecursionError):
        raise InputError("The game in this link is damaged, and cannot be opened.") from None


@lru_cache(maxsize=8)
def _text(held: Game | Work) -> str:
    if held is no_game():
        return ""
    with suppress(ExplorerError):  # A game written in Python has no file.
        return game_text(held) if isinstance(held, Game) else held.text()
    return ""


def _kept_work(work: Work, opened: Work) -> _Kept:
    """The game that the page opens with needs no keeping."""
    kept: _Kept = {}
    if work.unedited is not opened.unedited:
        # A variant's file lists its edits, which may have comments.
        kept["game"] = _text(work.game if printed_game(work.game) else work.unedited)
    if work.unsound:
        kept["unsound"] = _text(work)
    return kept


def _work(kept: _Kept, opened: Work) -> Work:
    """A stored game may be unsound today, and still opens, to be put right."""
    if "game" not in kept:
        work = Work.of(opened.unedited)
    elif kept["game"]:
        work = Work.of(parse_file(kept["game"]))
    else:
        work = Work.of(no_game())
    if kept.get("edits") and not work.unsound:
        edits = {}
        for key, cells in kept["edits"].items():
            edits[key] = {(row, column): str(text) for row, column, text in cells}
        work = work.edited(edits)
    if "draft" in kept:
        return work.revised(document_from({**json.loads(kept["draft"]), "format": 2}))
    if "unsound" in kept:
        return work.retyped(kept["unsound"])
    return work


def fragment(session: Session) -> str:
    """All that a link's own parameters cannot say."""
    work, baseline, pasted = session.work, session.baseline, session.pasted.source
    kept = _kept_work(work, session.opened)
    if not work.document and isinstance(pasted, str) and 0 < len(pasted) <= MOST_KEPT_PASTE:
        kept["pasted"] = pasted
    if baseline and (baseline.title or not same_rules(baseline.game, work.unedited)) and _text(baseline.game):
        kept["pinned"] = _text(baseline.game)
        kept["pinned as"] = baseline.title
    if not kept:
        return ""
    return _zipped(json.dumps(kept))


def read_fragment(session: Session, packed: str) -> None:
    """Open the games in a link's fragment."""
    with _reading():
        kept = cast("_Kept", {name: str(text) for name, text in json.loads(_unzipped(packed)).items()})
        work = _work(kept, session.opened)
    pinned = Work.of(parse_file(kept["pinned"])) if "pinned" in kept else None
    session.load(work)
    if "pasted" in kept and kept["pasted"] != session.pasted.source:
        session.pasted = Paste(kept["pasted"])
    if pinned and pinned.unsound:
        session.notices.append(f"The pinned game cannot be compared with. {pinned.unsound.problem}")
    elif pinned:
        session.pin_game(pinned.game, kept.get("pinned as", ""))


@lru_cache(maxsize=4 * MOST_KEPT_STEPS)
def _packed(work: Work, opened: Work) -> str:
    kept = _kept_work(work, opened)
    kept["edits"] = {
        key: [(row, column, text) for (row, column), text in cells.items()]
        for key, cells in work.edits.items()
    }
    return _zipped(json.dumps(kept))


def _nearest_steps(steps: tuple[UndoStep, ...], opened: Work) -> list[tuple[str, bool, str | Moved]]:
    """A change of forces is small, and so takes the place of no change to the game."""
    kept = []
    room = MOST_KEPT_BYTES
    of_the_game = 0
    for step in reversed(steps):
        held = step.moved or step.packed or _packed(step.work(), opened)
        room -= len(str(held))
        of_the_game += not step.moved
        if room < 0 or of_the_game > MOST_KEPT_STEPS:
            break
        kept.append((step.label, step.afresh, held))
    return kept[::-1]


def kept_by_browser(session: Session) -> tuple[object, ...]:
    """All that `kept_history` rests on."""
    return session.history, session.pasted, session.unconfirmed


def kept_history(session: Session) -> str:
    """The nearest steps each way, and what is unconfirmed. They stay in the browser, and are in no link."""
    kept: dict[str, object] = {"steps": [_nearest_steps(steps, session.opened) for steps in session.history]}
    kept["unconfirmed"] = session.unconfirmed
    source, answers, is_used = session.pasted
    if source and (not is_used or len(source) <= MOST_KEPT_PASTE):
        kept["answers"] = answers
        if isinstance(source, str):
            kept["pasted"] = source
        else:
            kept["uploaded"] = b64encode(source).decode()
    return json.dumps(kept)


def _revived(packed: str, opened: Work) -> Work:
    with _reading():
        return _work(json.loads(_unzipped(packed)), opened)


def _step(label: object, afresh: object, held: Any, opened: Work) -> UndoStep:
    step = UndoStep(str(label)[:200], partial(_revived, held, opened), bool(afresh))
    if isinstance(held, str):
        return replace(step, packed=held)
    key, texts = held
    return replace(step, moved=Moved(str(key), {str(name): str(text) for name, text in texts.items()}))


def _steps(kept: list[tuple[object, object, object]], opened: Work) -> tuple[UndoStep, ...]:
    return tuple(_step(*step, opened) for step in kept[-MOST_STEPS:])


def read_history(session: Session, text: str) -> None:
    """Take up what `kept_history` gave before a reload."""
    with _reading():
        kept = json.loads(text)
        past, future = kept["steps"]
        session.history = History(_steps(past, session.opened), _steps(future, session.opened))
        source = b64decode(kept.get("uploaded", "")) or str(kept.get("pasted", ""))
        answers = {str(name): str(answer) for name, answer in kept.get("answers", {}).items()}
        session.pasted = Paste(source, answers)
        session.unconfirmed = {str(name): str(text) for name, text in kept.get("unconfirmed", {}).items()}


# The parameters


def _state(game: Game, situations: Mapping[str, Situation], edits: Edits, current: str) -> Pairs:
    """Inputs off their defaults, for the current procedure and any other that the user has touched."""
    pairs = []
    for procedure in game.procedures:
        form, situation = procedure.inputs, situations[procedure.key]
        is_current = procedure.key == current
        if not is_current and situation == opening(procedure):
            continue
        changes = form.changes(situation)
        if not changes and not is_current:  # With nothing said, it would open on its first example.
            changes = {situation._fields[0]: situation[0]}
        for name, value in changes.items():
            parameter = name if is_current and name not in _RESERVED else f"{procedure.key}.{name}"
            pairs.append((parameter, form[name].write(value)))
    for key, cells in edits.items():
        for (row, column), text in cells.items():
            pairs.append(("edit", f"{key}:{row + 1}:{column + 1}:{text}"))
    return pairs


def write_link(session: Session, options: Mapping[str, str]) -> str:
    """The query, and any fragment, that open the page as it is. `options` are those of the tab on show."""
    current = session.procedure.key
    pairs = [("v", VERSION), ("game", session.game.key), ("tab", session.tab)]
    if current != session.tab:
        pairs.append(("about", current))
    pairs += _state(session.game, session.situations, session.edits, current)
    if baseline := session.baseline:
        pairs.append(("pin", _TABLES_ONLY if baseline.follows else "1"))
        for name, value in _state(baseline.game, baseline.situations, baseline.edits, current):
            pairs.append((f"{session.own_key('pin')}.{name}", value))
    for name, text in options.items():
        group, _, rest = name.partition(".")
        pairs.append((f"{session.own_key(group)}.{rest}", text))
    own = fragment(session)
    if not own:
        return f"?{urlencode(pairs, safe=':,/')}"
    # A whole game is too long for a request line, so it rides in the fragment, which is never sent.
    return f"?{urlencode([*pairs, ('own', '1')], safe=':,/')}#{own}"


def needs_fragment(query: str) -> bool:
    """Whether a link has a fragment that only the browser has seen."""
    return "own" in dict(parse_qsl(query))


@contextmanager
def naming(session: Session, parameter: str) -> Iterator[None]:
    """A parameter that cannot be read is left out, with a notice."""
    try:
        yield
    except ExplorerError as error:
        session.notices.append(f"The link's “{parameter[:60]}” was left out. {error}")


def _read_edit(text: str) -> tuple[str, Cell, str]:
    key, row, column, words = [*text.split(":", 3), "", "", ""][:4]
    if not (row.isdecimal() and column.isdecimal() and len(row + column) < 9):
        raise InputError("An edit is written table:row:column:text.")
    return key, (int(row) - 1, int(column) - 1), words


def _read_edits(session: Session, game: Game, pairs: Pairs, prefix: str) -> Edits:
    edits: dict[str, dict[Cell, str]] = {}
    for parameter, text in pairs:
        if parameter != "edit":
            continue
        with naming(session, f"{prefix}edit"):
            key, cell, words = _read_edit(text)
            game.check_edit(key, cell, words)
            edits.setdefault(key, {})[cell] = words
    return edits


def _read_state(session: Session, game: Game, pairs: Pairs, prefix: str, *, afresh: bool) -> Baseline:
    """`afresh`, the current procedure starts from its defaults and not from its first example."""
    # The edits come first: in a plain table, a new result may bring a control with it.
    edits = _read_edits(session, game, pairs, prefix)
    if edits:
        game = game.edited(edits)
    current = session.procedure.key
    situations = openings(game)
    started = {}
    if afresh and current in situations:
        started[current] = game.procedure(current).inputs.defaults
    for parameter, text in pairs:
        if parameter == "edit":
            continue
        with naming(session, prefix + parameter):
            key, _, name = parameter.rpartition(".")
            key = key or current
            form = game.procedure(key).inputs
            started[key] = form.fill(form.parse({name: text}), started.get(key))
    return Baseline(edits, game, situations | started)


def _read_heads(session: Session, heads: Mapping[str, str], show: Callable[[str], None]) -> None:
    with naming(session, "v"):
        if heads.get("v", VERSION) != VERSION:
            raise InputError(f"This release reads links of version {VERSION}, not {heads['v'][:20]!r}.")
    with naming(session, "game"):
        if heads.get("game", session.game.key) != session.game.key:
            raise InputError(f"It names {heads['game'][:60]!r}, but this page is {session.game.title}.")
    for name in ("about", "tab"):
        if name in heads:
            with naming(session, name):
                show(heads[name])


def read_link(session: Session, query: str, show: Callable[[str], None]) -> None:
    """Apply all that can be read, and name the rest in the session's notices."""
    pairs = [pair for pair in parse_qsl(query, keep_blank_values=True) if pair[0] not in HOSTS_OWN]
    if not pairs:
        return
    heads = dict(pairs)
    _read_heads(session, heads, show)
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
    state = _read_state(session, session.unedited, ours, "", afresh="v" in heads)
    session.situations = dict(state.situations)
    if "v" in heads or state.edits:
        session.work = replace(session.work, game=state.game, edits=state.edits)
    if "pin" in heads or pinned:
        # A baseline that came in the fragment may have other tables and procedures than the game has now.
        given = session.baseline or Baseline({}, session.unedited, {})
        baseline = _read_state(session, given.game, pinned, "pin.", afresh=True)
        session.baseline = baseline._replace(follows=heads.get("pin") == _TABLES_ONLY, title=given.title)
