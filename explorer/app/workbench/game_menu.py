"""The Game menu of every dashboard: save, open, and name a situation."""

import re
from functools import partial

from explorer.app.editing import mending_tab
from explorer.app.page import Feature, Page
from explorer.app.session import Action, Download, Session, opening
from explorer.app.work import carried_situations
from explorer.app.workbench.forms import labelled, typed, upload
from explorer.gamefile.document import MOST_CELL_LENGTH, MOST_SITUATIONS, Document
from explorer.gamefile.edits import with_situations
from explorer.gamefile.files import document_of, game_bytes, parse_file
from explorer.gamefile.shipped import game_from, own_situations, with_rulings, without_situation
from explorer.model.errors import ExplorerError, LimitError
from explorer.model.procedure import Procedure
from explorer.model.record import Situation
from explorer.render.html import Child, button, tag

LAST_SAVED = "As last saved"


def _without_rulings(procedure: Procedure, situation: Situation) -> dict[str, object]:
    changes = procedure.inputs.changes(situation)
    return {name: value for name, value in changes.items() if not procedure.inputs[name].ruling}


def as_it_stands(session: Session) -> Document:
    """The game with its edited cells and chosen rulings, made to open on the situations now on show."""
    document = document_of(session.game)
    if document.variant_of:
        for procedure in session.game.procedures:
            rulings = procedure.inputs.rulings(session.situations[procedure.key])
            document = with_rulings(document, procedure.key, rulings)
    # Built as its file will be, since an edited cell or a ruling can move an input's default.
    game = game_from(document)
    for key, values in carried_situations(session.situations, session.game, game).items():
        form = game.procedure(key).inputs
        situation = form.fill(values)
        if situation != opening(game.procedure(key)):
            document = with_situations(document, key, {LAST_SAVED: form.written(form.changes(situation))})
    return document


def _save(session: Session, action: Action) -> None:
    work = session.work
    name = "-".join(re.findall(r"[^\W_]+", work.title.lower()))[:60] or "game"
    document = work.unsound.document if work.unsound else as_it_stands(session)
    session.downloads.append(Download(f"{name}.toml", game_bytes(document)))


def _open(session: Session, action: Action) -> None:
    try:
        held = parse_file(action.data)
    except ExplorerError as error:
        raise error.within(f"{action.value} was not opened, and your work is as it was") from None
    session.start(f"open {action.value or 'a file'}", held)
    if session.work.unsound:
        session.show(mending_tab(session))


def _name(session: Session, action: Action) -> None:
    procedure, name = session.procedure, " ".join(action.value.split())[:MOST_CELL_LENGTH]
    if len(procedure.examples) >= MOST_SITUATIONS - 1:
        raise LimitError(f"A game keeps at most {MOST_SITUATIONS} situations for each procedure.")
    if name:
        values = procedure.inputs.written(_without_rulings(procedure, session.situation))
        naming = partial(with_situations, key=procedure.key, situations={name: values})
        session.apply(f"name “{name}”", session.work.amended(naming))


def _forget(session: Session, action: Action) -> None:
    forgetting = partial(without_situation, key=session.procedure.key, name=action.value)
    session.apply(f"forget “{action.value}”", session.work.amended(forgetting))


def _menu(page: Page) -> Child:
    session = page.session
    named = (
        tag(
            "div.rx-menu-row",
            tag("span", name),
            button("Forget", "forget", "", name, aria_label=f"Forget {name}"),
        )
        for name in own_situations(document_of(session.game), session.procedure.key)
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
    applies=lambda session: bool(session.work.document),
    needs_game=False,
    actions={
        "save-game": _save,
        "open-game": _open,
        "name-situation": _name,
        "forget": _forget,
    },
)
