"""The work in hand as text for the link to carry, so that it survives a reload."""

import json
from contextlib import suppress

from explorer.core.errors import ExplorerError, InputError
from explorer.files.gamefile import game_text, parse_game
from explorer.rules.format1.description import Description
from explorer.ui.session import Baseline, Session
from explorer.ui.workbench.bench import bench_of, describe, start_on

MOST_KEPT_PASTE = 100_000


def keep(session: Session) -> str:
    """All that the link's own parameters cannot say."""
    bench, game = bench_of(session), session.unedited
    games = {"game": game} if bench.changed and game is not bench.stand_in else {}
    pinned = session.baseline.game if session.baseline else game
    if getattr(pinned, "built_from", None) != getattr(game, "built_from", None):
        games["pinned"] = pinned
    with suppress(ExplorerError):  # A game written in Python has no file.
        bench.texts = {each: bench.texts.get(each) or game_text(each) for each in games.values()}
    kept = {name: bench.texts[each] for name, each in games.items() if each in bench.texts}
    if bench.draft:
        kept["draft"] = bench.draft.description.model_dump_json()
    if isinstance(bench.source, str) and 0 < len(bench.source) <= MOST_KEPT_PASTE:
        kept["pasted"] = bench.source
    return json.dumps(kept) if kept else ""


def restore(session: Session, keepsake: str) -> None:
    try:
        kept = {name: str(text) for name, text in json.loads(keepsake).items()}
        draft = dict(json.loads(kept.get("draft", "{}")))
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise InputError("The game in this link is damaged, and cannot be opened.") from None
    bench = bench_of(session)
    if "game" in kept:
        start_on(session, parse_game(kept["game"]))
    if draft:
        describe(session, Description.checked(draft))
    if "pinned" in kept:
        pinned = parse_game(kept["pinned"])
        session.baseline = Baseline(
            {}, pinned, {each.key: each.inputs.defaults for each in pinned.procedures}
        )
    bench.source, bench.history = kept.get("pasted", ""), []
