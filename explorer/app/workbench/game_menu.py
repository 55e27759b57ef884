"""The Game menu of every dashboard: save, open, and name a situation."""

import re
from dataclasses import replace

from explorer.app.editing import mending_tab
from explorer.app.page import Feature, Page
from explorer.app.session import Action, Download, Session, opening
from explorer.app.work import Work, carried_situations
from explorer.app.workbench.forms import labelled, typed, upload
from explorer.gamefile.document import MOST_CELL_LENGTH, MOST_SITUATIONS
from explorer.gamefile.files import game_from, game_text, own_situations, parse_file
from explorer.gamefile.variants import printed_game, with_procedure, with_rulings, with_situations
from explorer.model.errors import ExplorerError, LimitError
from explorer.model.game import Game
from explorer.model.procedure import Procedure
from explorer.model.record import Situation
from explorer.render.html import Child, button, tag

LAST_SAVED = "As last saved"


def _without_rulings(procedure: Procedure, situation: Situation) -> dict[str, object]:
    changes = procedure.inputs.changes(situation)
    return {name: value for name, value in changes.items() if not procedure.inputs[name].ruling}


def as_it_stands(session: Session) -> Game:
    """The game with its edited cells and chosen rulings, made to open on the situations now on show."""
    definition = session.work.definition
    # Built again as its file will be, since an edited cell can move an input's default.
    game = game_from(definition) if definition else session.game
    for key, values in carried_situations(session.situations, session.game, game).items():
        if not definition:
            game = with_rulings(game, key, game.procedure(key).inputs.rulings(session.situations[key]))
        form = game.procedure(key).inputs
        if (situation := form.fill(values)) != opening(game.procedure(key)):
            game = with_situations(game, key, {LAST_SAVED: form.changes(situation)})
    return game


def _save(session: Session, action: Action) -> None:
    work = session.work
    name = "-".join(re.findall(r"[^\W_]+", work.title.lower()))[:60] or "game"
    text = game_text(work.unsound.definition if work.unsound else as_it_stands(session))
    session.downloads.append(Download(f"{name}.toml", text.encode()))


def _open(session: Session, action: Action) -> None:
    try:
        held = parse_file(action.data)
    except ExplorerError as error:
        raise error.within(f"{action.value} was not opened, and your work is as it was") from None
    session.start(f"open {action.value or 'a file'}", held)
    if session.work.unsound:
        session.show(mending_tab(session))


def _put(session: Session, label: str, game: Game) -> None:
    """Change the named situations and nothing else."""
    session.apply(label, Work(game, game).edited(session.edits))


def _name(session: Session, action: Action) -> None:
    procedure, name = session.procedure, " ".join(action.value.split())[:MOST_CELL_LENGTH]
    if len(procedure.examples) >= MOST_SITUATIONS - 1:
        raise LimitError(f"A game keeps at most {MOST_SITUATIONS} situations for each procedure.")
    if name:
        values = _without_rulings(procedure, session.situation)
        _put(session, f"name “{name}”", with_situations(session.unedited, procedure.key, {name: values}))


def _forget(session: Session, action: Action) -> None:
    procedure = session.unedited.procedure(session.procedure.key)
    examples = {name: values for name, values in procedure.examples.items() if name != action.value}
    game = with_procedure(session.unedited, replace(procedure, examples=examples))
    _put(session, f"forget “{action.value}”", game)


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
        tag("p.rx-note", "Holds everything, finished or not: edited cells, rulings and named situations."),
        None if session.work.unsound else (labelled("Name this situation", naming), named),
    )
    return tag(
        "details.rx-menu", tag("summary", "Game"), tag("div.rx-card.rx-keeping", items), data_key="game"
    )


GAME_MENU = Feature(
    key="game",
    toolbar=_menu,
    # A lone procedure, or a game written in Python, has no file.
    applies=lambda session: bool(session.work.definition or printed_game(session.game)),
    needs_game=False,
    actions={
        "save-game": _save,
        "open-game": _open,
        "name-situation": _name,
        "forget": _forget,
    },
)
