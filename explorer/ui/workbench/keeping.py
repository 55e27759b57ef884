"""The Game menu of every dashboard: save, open, and name a situation."""

import re
from dataclasses import replace
from typing import Any

from explorer.core.errors import ExplorerError, InputError, LimitError
from explorer.core.game import Game
from explorer.core.procedure import AnyProcedure
from explorer.files.gamefile import game_text, own_situations, parse_game
from explorer.files.variants import printed_game, with_procedure, with_rulings, with_situations
from explorer.rules.format1.game import CustomGame
from explorer.rules.records import MOST_CELL_LENGTH, MOST_SITUATIONS
from explorer.ui.html import Child, button, tag
from explorer.ui.page import Feature, Page
from explorer.ui.session import Action, Download, Session, opening
from explorer.ui.workbench.bench import bench_of, remember, start_on, undo
from explorer.ui.workbench.fields import labelled, typed, upload
from explorer.ui.workbench.keepsake import keep, restore

LAST_SAVED = "As last saved"


def _without_rulings(procedure: AnyProcedure, situation: Any) -> dict[str, object]:
    changes = procedure.inputs.changes(situation)
    return {name: value for name, value in changes.items() if not procedure.inputs[name].ruling}


def as_it_stands(session: Session) -> Game:
    """The game with its edited cells and chosen rulings, made to open on the situations now on show."""
    game = session.game
    for key, situation in session.situations.items():
        game = with_rulings(game, key, game.procedure(key).inputs.rulings(situation))
        if situation != opening(game.procedure(key)):
            game = with_situations(game, key, {LAST_SAVED: _without_rulings(game.procedure(key), situation)})
    return game


def _save(session: Session, action: Action) -> None:
    name = "-".join(re.findall(r"[^\W_]+", session.game.title.lower()))[:60] or "game"
    session.downloads.append(Download(f"{name}.toml", game_text(as_it_stands(session)).encode()))


def _open(session: Session, action: Action) -> None:
    try:
        game = parse_game(action.data)
    except ExplorerError as error:
        raise InputError(f"{action.value} was not opened, and your work is as it was. {error}") from None
    start_on(session, game)


def _put(session: Session, game: Game) -> None:
    """Change the named situations and nothing else."""
    remember(session)
    session.unedited, session.game = game, game.edited(session.edits)


def _name(session: Session, action: Action) -> None:
    procedure, name = session.procedure, " ".join(action.value.split())[:MOST_CELL_LENGTH]
    if len(procedure.examples) >= MOST_SITUATIONS - 1:
        raise LimitError(f"A game keeps at most {MOST_SITUATIONS} situations for each procedure.")
    if name:
        values = _without_rulings(procedure, session.situation)
        _put(session, with_situations(session.unedited, procedure.key, {name: values}))


def _forget(session: Session, action: Action) -> None:
    procedure = session.unedited.procedure(session.procedure.key)
    examples = {name: values for name, values in procedure.examples.items() if name != action.value}
    _put(session, with_procedure(session.unedited, replace(procedure, examples=examples)))


def _menu(page: Page) -> Child:
    session = page.session
    named = (
        tag(
            "div.rx-menu-row",
            tag("span", name),
            button("Forget", "forget", "", name, aria_label=f"Forget {name}"),
        )
        for name in own_situations(session.procedure, printed_game(session.game))
    )
    naming = typed("name-situation", "situation", "", "Name this situation", placeholder="Then press Enter")
    items = (
        tag(
            "div.rx-row",
            button("Save game file", "save-game"),
            upload("Open a game file…", "open-game", ".toml"),
        ),
        tag("p.rx-note", "Holds edited cells, rulings and named situations."),
        labelled("Name this situation", naming),
        named,
        button("Undo last change", "undo-change") if bench_of(session).history else None,
    )
    return tag(
        "details.rx-menu", tag("summary", "Game"), tag("div.rx-card.rx-keeping", items), data_key="game"
    )


KEEPING = Feature(
    key="keeping",
    toolbar=_menu,
    # A lone procedure, or a game written in Python, has no file.
    applies=lambda session: isinstance(session.game, CustomGame) or printed_game(session.game) is not None,
    actions={
        "save-game": _save,
        "open-game": _open,
        "name-situation": _name,
        "forget": _forget,
        "undo-change": lambda session, action: undo(session),
    },
    keep=keep,
    restore=restore,
)
