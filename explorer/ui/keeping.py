"""The work in hand as text: for the link to carry, and for the browser to keep its history over a reload."""

import json
import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from typing import Any

from explorer.core.errors import ExplorerError, InputError, LimitError
from explorer.core.game import Game
from explorer.files.gamefile import game_text, parse_file
from explorer.rules.format1.description import Description
from explorer.ui.history import History, UndoStep
from explorer.ui.session import Session, same_rules
from explorer.ui.work import Unsound, Work, no_game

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
        return "" if held is no_game() else game_text(held if isinstance(held, Game) else held.definition)
    return ""


def _texts(work: Work, opened: Work) -> dict[str, str]:
    """The game that the page opens with needs no keeping."""
    texts = {} if work.unedited is opened.unedited else {"game": _text(work.unedited)}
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
        return work.revised(Description.checked(dict(json.loads(kept["draft"]))))
    if "unsound" not in kept:
        return work
    held = parse_file(kept["unsound"])
    return work if isinstance(held, Game) else work.revised(held)


def _pasted(session: Session) -> dict[str, str]:
    pasted = session.pasted
    return {"pasted": pasted} if isinstance(pasted, str) and 0 < len(pasted) <= MOST_KEPT_PASTE else {}


def fragment(session: Session) -> str:
    """All that a link's own parameters cannot say."""
    work, baseline = session.work, session.baseline
    kept = _texts(work, session.opened) | ({} if work.definition else _pasted(session))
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
        session.notices.append(f"The pinned game cannot be compared with. {pinned.unsound.problem}")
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
