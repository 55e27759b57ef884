"""The Game menu of every dashboard: save, open, and name a situation."""

import re
from functools import partial

from explorer.app.editing import mending_tab
from explorer.app.page import Feature, Page
from explorer.app.session import Action, Download, Session, opening
from explorer.app.work import Work, carried_situations, no_game
from explorer.app.workbench.forms import labelled, typed, upload
from explorer.gamefile.disk import as_text
from explorer.gamefile.document import MOST_CELL_LENGTH, MOST_SITUATIONS, Document
from explorer.gamefile.edits import with_situations
from explorer.gamefile.files import document_of, game_bytes, parse_file
from explorer.gamefile.layouts import is_game_file
from explorer.gamefile.shipped import game_from, own_situations, with_rulings, without_situation
from explorer.model.errors import ExplorerError, InputError, LimitError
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
    if work.unread is not None:
        content = work.unread.encode()
    elif work.unsound:
        content = game_bytes(work.unsound.document)
    else:
        content = game_bytes(as_it_stands(session))
    session.downloads.append(Download(f"{name}.toml", content))


def _open(session: Session, action: Action) -> None:
    held: Document | Work
    try:
        held = parse_file(action.data)
    except ExplorerError as error:
        if isinstance(error, LimitError) or not is_game_file(as_text(action.data)):
            raise InputError(f"{action.value} was not opened, and your work is as it was. {error}") from None
        held = Work.of(no_game()).retyped(as_text(action.data))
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
    buttons = button("Save game file", "save-game"), upload("Open a game file…", "open-game", ".toml")
    note = "Holds everything, finished or not: edited cells, rulings and named situations."
    items = [tag("div.rx-row", buttons), tag("p.rx-note", note)]
    if not session.work.unsound:
        naming = typed(
            "name-situation", "situation", "", "Name this situation", placeholder="Then press Enter"
        )
        items.append(labelled("Name this situation", naming))
        for name in own_situations(document_of(session.game), session.procedure.key):
            forget = button("Forget", "forget", "", name, aria_label=f"Forget {name}")
            items.append(tag("div.rx-menu-row", tag("span", name), forget))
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
