"""The Rules tab: a procedure's formulas and forms, beside its live results."""

from dataclasses import dataclass
from itertools import zip_longest

from markupsafe import Markup

from explorer.core.errors import ExplorerError, InputError, LimitError
from explorer.core.game import Game
from explorer.core.inputs import Choice
from explorer.core.notation import in_words
from explorer.core.result import Result
from explorer.files.gamefile import game_text, parse_file
from explorer.rules.build import FormulaGame
from explorer.rules.document import Document
from explorer.rules.format1.description import Description
from explorer.rules.formulas.source import MOST_LETTERS
from explorer.ui.controls import fold, switch
from explorer.ui.html import Child, alert, button, card, tag
from explorer.ui.page import DESIGN, Feature, Page
from explorer.ui.procedure_tab import results, with_situation
from explorer.ui.session import RULES, Action, Session
from explorer.ui.workbench import procedure_forms as parts
from explorer.ui.workbench.editor import editor, vocabulary
from explorer.ui.workbench.forms import FormPart, carry_out
from explorer.ui.workbench.remedies import SHARED, problem_note
from explorer.ui.workbench.spelling import Data

_SHOWN = Choice(
    "Show", {"rules": "Rules", SHARED: "Shared", "file": "Whole file"}, name="rules.show", default="rules"
)
_PARTS = parts.inputs_card, parts.outcomes_card, parts.headlines_card
_KEYS = "Tab completes a name or indents; Ctrl+Space lists the names; Esc and then Tab leaves the editor."
_CRIB = {
    'total = roll("2d6") + 1': "A roll is just a value",
    "result = roll(crt, odds(crt, attack, defense) + 1)": "Roll on a table, one column right",
    "loss = roll(fire, band(fire, strength), drm=-1)": "In the column for a number, with a modifier",
    "shift = ground[terrain]": "Read a cell",
    'wounds = hits(guns, "d6", at_least=5)': "Count successes",
    "if result.disrupted and not trench:": "A condition; the lines under it start further in",
    'forbid("No attack across a lake.")': "Prohibit the situation",
    "column += 1  # flank attack": "A comment words the step in the working",
}


@dataclass
class _Refused:
    """A whole file that could not be read. It stays in its box, to be put right."""

    text: str = ""
    cause: str = ""
    over: object = None  # The work that it was typed over.


def _document(session: Session) -> Document | None:
    """The formulas, whether the user wrote them, the forms did, or they came with a built-in game."""
    definition, game = session.work.definition, session.game
    if isinstance(definition, Document):
        return definition
    return game.document if isinstance(game, FormulaGame) and session.work.has_game else None


def _file_box(session: Session, document: Document, *, own: bool) -> Child:
    refused = session.state(_Refused)
    stands = refused.over is session.work
    wiring = {"data_act": "write-file", "data_name": "file", "aria_label": "The whole game file"}
    text = refused.text if stands else game_text(document)
    return (
        alert(refused.cause, "Not taken yet.") if stands else None,
        tag("textarea.rx-file", "\n", text, spellcheck="false", wrap="off", readonly=not own, **wiring),
        tag(
            "p.rx-note",
            "For what has no form, such as plots, paths and fights. It is read when you leave the box.",
        ),
    )


def _offer(session: Session) -> Markup:
    if session.work.definition:
        words = "The Describe tab writes these. Once you take them over, Tables takes its place."
    else:
        words = "A built-in game's rules stay as they are. A copy is yours to change, edited cells and all."
    face = "Take over the formulas" if session.work.definition else "Make a copy to change"
    take = button(face, "take-over", data_main=True, disabled=bool(session.work.unsound))
    return tag("div.rx-card.rx-line", tag("span", words), take, data_key="offer")


def _title(procedure: Data, key: str) -> str:
    return procedure.get("title") or in_words(key)


def _editor(form: FormPart, key: str, *, shared: bool, own: bool) -> Child:
    procedure = form.data["procedures"][key]
    outcome: Result | ExplorerError
    try:
        outcome = form.session.result()
    except ExplorerError as error:
        outcome = error
    where, text = (SHARED, form.data.get(SHARED, "")) if shared else (key, procedure["rules"])
    label = "Shared formulas" if shared else f"Rules of {_title(procedure, key)}"
    return (
        editor(where, label, text, vocabulary(form.data, procedure, text), outcome, read_only=not own),
        tag("p.rx-note", "Functions and lists that every procedure may use. " * shared, _KEYS * own),
    )


def _formulas_card(page: Page, form: FormPart, document: Document, key: str) -> Markup:
    work, shown, procedures = page.session.work, page.option(_SHOWN), form.data["procedures"]
    own = document is work.definition
    picker = [
        button(_title(each, at), "write-on", at, aria_pressed=str(at == key).lower())
        for at, each in procedures.items()
    ]
    head = tag(
        "div.rx-card-head",
        tag("div.rx-row", picker, role="group", aria_label="Procedure")
        if picker[1:]
        else tag("h3", f"Rules of {_title(procedures[key], key)}"),
        switch(page, _SHOWN) if own or document.shared else None,
    )
    crib = tag("dl.rx-crib", (tag("div", tag("dt", code), tag("dd", words)) for code, words in _CRIB.items()))
    return card(
        "",
        head,
        _file_box(page.session, document, own=own)
        if shown == "file"
        else _editor(form, key, shared=shown == SHARED, own=own),
        problem_note(form, key, work.unsound.problem) if own and work.unsound else None,
        fold("What you can write", crib, key="crib") if own else None,
        key="formulas",
    )


def _results(page: Page, key: str) -> Markup:
    work = page.session.work

    def body() -> Markup:
        if not work.unsound:
            return results(page)
        words = "They come back when this is put right, or undone. The work can be saved as it is."
        cause = tag("p", str(work.unsound.problem).partition("\n")[0]), tag("p.rx-note", words)
        return card("No figures for now", *cause, key="waiting", kind="rx-prohibited")

    return (
        with_situation(page, None, body, key=key)
        if work.has_game and key in page.session.situations
        else body()
    )


def _tab(page: Page) -> Markup:
    session, document = page.session, _document(page.session)
    assert document
    own, form = document is session.work.definition, FormPart.over(session, document)
    procedures = form.data["procedures"]
    key = session.written = session.written if session.written in procedures else next(iter(procedures))
    forms = [each(form, procedures[key]) for each in _PARTS if own]
    forms += [parts.names_card(form, key), parts.rulings_card(form)] if own else []
    return tag(
        "div.rx-writing",
        tag("div.rx-stack", None if own else _offer(session), _formulas_card(page, form, document, key)),
        tag("div.rx-live-results", _results(page, key)),
        tag("div.rx-stack", forms),
        data_key=RULES,
    )


def _write(session: Session, action: Action) -> None:
    document, key = session.work.definition, action.name
    if len(action.value) > 2 * MOST_LETTERS:  # Short of this the text is kept, to be cut down.
        raise LimitError(f"That is past the limit of {MOST_LETTERS:,} characters, so it was not taken.")
    if not isinstance(document, Document) or key not in (*document.procedures, SHARED):
        raise InputError("These formulas cannot be changed here.")
    if key in document.procedures:
        entry, procedures = document.procedures[key], document.procedures
        old, changed = entry.rules, document.but(procedures=procedures | {key: entry.but(rules=action.value)})
    else:
        old, changed = document.shared, document.but(shared=action.value)
    lines = enumerate(zip_longest(old.split("\n"), action.value.split("\n")), 1)
    line = next((number for number, (was, now) in lines if was != now), 1)
    session.revise(f"edit line {line} of {in_words(key)}", changed, merging=True)


def _write_file(session: Session, action: Action) -> None:
    try:
        held = parse_file(action.value)
        if isinstance(held, Game):
            raise InputError("This is a variant of a built-in game. Open it from the Game menu.")
        session.revise("edit the whole file", held)
        session.state(_Refused).over = None
    except ExplorerError as error:
        vars(session.state(_Refused)).update(text=action.value, cause=str(error), over=session.work)


def _write_on(session: Session, action: Action) -> None:
    document = _document(session)
    shared = not (document and action.name in document.procedures)
    session.written = session.written if shared else action.name
    session.options[_SHOWN.name] = SHARED if shared else "rules"


def _take_over(session: Session, action: Action) -> None:
    document = _document(session)
    if document and not session.work.unsound:
        if isinstance(session.work.definition, Description):
            session.revise("take over the formulas", document)
        elif not session.work.definition:
            session.revise(f"copy {document.title}", copied(document))


def copied(document: Document) -> Document:
    return document.but(title=f"{document.title[:180]} (my copy)")


WRITING = Feature(
    key=RULES,
    title="Rules",
    tab=_tab,
    applies=lambda session: (
        isinstance(session.work.definition, Document)
        or (isinstance(session.game, FormulaGame) and session.work.has_game)
    ),
    group=DESIGN,
    needs_game=False,
    actions={
        "change": carry_out,
        "write": _write,
        "write-file": _write_file,
        "write-on": _write_on,
        "take-over": _take_over,
    },
)
