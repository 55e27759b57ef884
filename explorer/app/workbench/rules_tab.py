"""The Rules tab: a procedure's formulas and forms, beside its live results."""

from collections.abc import Iterator
from functools import partial
from itertools import zip_longest

from markupsafe import Markup

from explorer.app.controls import fold, switch
from explorer.app.page import DESIGN, Feature, Page
from explorer.app.procedure_tab import results, with_situation
from explorer.app.session import RULES, Action, Session
from explorer.app.work import Work
from explorer.app.workbench import procedure_forms
from explorer.app.workbench.editor import SHARED, editor
from explorer.app.workbench.forms import Form, carry_out
from explorer.app.workbench.procedure_forms import INPUT_KINDS, title_of, with_new_input
from explorer.app.workbench.tables_tab import NEW_TABLES, with_new_table
from explorer.gamefile.disk import within_limit
from explorer.gamefile.document import Document
from explorer.gamefile.edits import with_procedure
from explorer.gamefile.files import game_text
from explorer.gamefile.player_steps import player_steps
from explorer.gamefile.recipe.translation import taken_over
from explorer.gamefile.references import set_names
from explorer.gamefile.renames import rename_variable
from explorer.gamefile.shipped import copied
from explorer.gamefile.toml_text import with_line_ends_of
from explorer.language.source import MOST_LETTERS
from explorer.model.errors import ExplorerError, InputError, LimitError, RuleError
from explorer.model.inputs import Choice
from explorer.model.notation import in_words
from explorer.model.result import Result
from explorer.render.aid import numbered_steps
from explorer.render.html import Child, alert, button, card, tag

MOST_OFFERED = 4
_ACT = "change-rules"
_SHOWN = Choice(
    "Show", {"rules": "Rules", SHARED: "Shared", "file": "Whole file"}, name="rules.show", default="rules"
)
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


def _document(session: Session) -> Document | None:
    """The formulas, whether the user wrote them, the forms did, or they came with a built-in game."""
    work = session.work
    if work.own and work.own.recipe and work.unsound:
        return session.game.document if work.has_game else None  # As they were last written.
    return work.document


def _is_own(session: Session) -> bool:
    return bool(session.work.own and not session.work.own.recipe)


def _key(session: Session, document: Document) -> str:
    """The procedure on show."""
    if session.written in document.procedures:
        return session.written
    return next(iter(document.procedures))


# A mistake, and what might put it right


def _additions(form: Form, key: str, problem: RuleError) -> Iterator[Markup]:
    """An unknown name may be an input or a table that is yet to be added."""
    if not problem.unknown:
        return
    what, name = problem.unknown
    ways = {}
    if what == "table":
        ways = {kind: partial(with_new_table, form.document, name, kind) for kind in NEW_TABLES}
    elif what == "name":
        for kind, words in INPUT_KINDS.items():
            ways[f"a {words.lower()}"] = partial(with_new_input, form.document, key, name, kind)
    for at, (words, add) in enumerate(ways.items()):
        yield form.button(f"Add {name} as {words}", f"remedy.{at}", f"add {name} as {words}", add)


def _other_outcomes(form: Form, key: str) -> Iterator[Markup]:
    """An outcome that no line sets may give way to a name that one does."""
    procedure = form.document.procedures[key]
    named = set_names(procedure.rules)
    unset = [name for name in procedure.outcomes if name not in named and name not in procedure.inputs]
    if not unset:
        return
    offered = [name for name in named if name not in procedure.outcomes]
    for at, name in enumerate(offered[-MOST_OFFERED:]):
        swap = partial(rename_variable, form.document, key, unset[0], name)
        yield form.button(
            f"Chart {name} in place of {unset[0]}", f"remedy.{at}", f"make {name} an outcome", swap
        )


def _problem_note(form: Form) -> Child:
    unsound = form.session.work.unsound
    if not unsound or not _is_own(form.session):
        return None
    problem, key = unsound.problem, _key(form.session, form.document)
    remedies: Child = _other_outcomes(form, key)
    if isinstance(problem, RuleError) and problem.line:
        if problem.where == key:
            additions = tag("div.rx-row", _additions(form, key, problem))
            return alert((problem.cause, additions), f"Line {problem.line}.")
        if problem.where in (*form.document.procedures, SHARED):
            remedies = button("Go to it", "write-on", problem.where)
    return alert((tag("span.rx-problem", str(problem)), tag("div.rx-row", remedies)), "Not a game yet.")


# The steps of the player aid

_AID_EXAMPLE = "Divide the attack by the defense, and round down.\nRoll a die in that column."
_AID_CRIB = {
    "## Find the column": "A heading",
    "- Halve it across a river.": "A point under the step before it",
    "Shift {ground['Woods']} in woods.": "Quotes a cell, and follows an edit",
    "Roll {crt.dice} on {crt.title}.": "Quotes a table; so do {crt.first} and {crt.last}, its end columns",
    '{if low_odds == "prohibited"} …': "Prints only while that ruling's switch is set so",
    "Halves round up. [halving]": "Marks the step as a ruling",
}


def _aid_card(session: Session, key: str, text: str) -> Markup:
    """The box for one procedure's steps, which are `text`, and how they will print."""
    wiring = {"data_act": "write-aid", "data_name": key, "aria_label": "Steps for the player aid"}
    rows = min(max(text.count("\n") + 3, 5), 20)
    # A browser drops one line break at the start of a box.
    box = tag(
        "textarea.rx-aid-text", "\n", text, rows=rows, data_live=True, placeholder=_AID_EXAMPLE, **wiring
    )
    advice = "Write what a player does, one step a line. With no steps, the aid prints the formulas."
    if text.strip():
        advice = "Your words do not change with the formulas, so read them again when those do."
    crib = [tag("div", tag("dt", written), tag("dd", words)) for written, words in _AID_CRIB.items()]
    return card(
        "Player aid",
        tag("div.rx-aid", box, _aid_preview(session, key)),
        tag("p.rx-note", advice),
        fold("What a step can hold", tag("dl.rx-crib", crib), key="aid-crib"),
        key="aid",
    )


def _aid_preview(session: Session, key: str) -> Child:
    if session.work.unsound or key not in session.situations:
        return None
    procedure = session.game.procedure(key)
    rulings = procedure.inputs.rulings(session.situations[key])
    try:
        stages = player_steps(session.game, procedure, rulings)
    except ExplorerError as error:
        return alert(error.message(), "The aid cannot be printed yet.")
    if not stages:
        return None
    return tag("div.rx-aid-steps", numbered_steps(stages))


def _write_aid(session: Session, action: Action) -> None:
    """Keep what was typed, mistakes and all."""
    document = session.work.own
    if not document or document.recipe or action.name not in document.procedures:
        raise InputError("These steps cannot be changed here.")
    procedure = document.procedures[action.name].but(aid=action.value)
    changed = with_procedure(document, action.name, procedure)
    session.revise("edit the steps of the player aid", changed, typed_in=_all_steps)


def _all_steps(work: Work) -> str:
    if work.document is None:
        return ""
    return "".join(procedure.aid for procedure in work.document.procedures.values())


# The tab


def _file_text(work: Work, document: Document) -> str:
    if work.unread is not None:
        return work.unread
    if document.variant_of:
        return game_text(copied(document).but(title=document.title))
    return game_text(work.own or document)


def _file_box(work: Work, document: Document) -> Child:
    wiring = {"data_act": "write-file", "data_name": "file", "data_live": True}
    look = {"aria_label": "The whole game file", "spellcheck": "false", "wrap": "off"}
    is_fixed = work.unread is None and not work.own
    # A browser drops one line break at the start of a box.
    box = tag("textarea.rx-file", "\n", _file_text(work, document), readonly=is_fixed, **wiring, **look)
    if work.unsound and work.unread is not None:
        note = "The forms come back when this is put right, or undone."
        return box, alert((work.unsound.problem.message(), " ", note), "Not read yet.")
    return box, tag("p.rx-note", "For what has no form, such as plots, paths and fights.")


def _offer(session: Session) -> Child:
    if _is_own(session) or session.work.unread is not None:
        return None
    if session.work.own:
        words = "The Describe tab writes these. Once you take them over, Tables takes its place."
        face = "Take over the formulas"
    else:
        words = "A built-in game's rules stay as they are. A copy is yours to change, edited cells and all."
        face = "Make a copy to change"
    take = button(face, "take-over", data_main=True, disabled=bool(session.work.unsound))
    return tag("div.rx-card.rx-line", tag("span", words), take, data_key="offer")


def _editor(session: Session, document: Document, where: str) -> Child:
    outcome: Result | ExplorerError
    try:
        outcome = session.result()
    except ExplorerError as error:
        outcome = error
    is_own = _is_own(session)
    note = "Functions and lists that every procedure may use. " * (where == SHARED) + _KEYS * is_own
    return editor(document, _key(session, document), where, outcome, read_only=not is_own), tag(
        "p.rx-note", note
    )


def _procedure_picker(document: Document, shown: str) -> Markup:
    if len(document.procedures) == 1:
        return tag("h3", f"Rules of {title_of(document, shown)}")
    buttons = [
        button(title_of(document, key), "write-on", key, aria_pressed=str(key == shown).lower())
        for key in document.procedures
    ]
    return tag("div.rx-row", buttons, role="group", aria_label="Procedure")


def _formulas_card(page: Page, form: Form) -> Markup:
    session, document = page.session, form.document
    key, shown = _key(session, document), page.option(_SHOWN)
    is_own, is_unread = _is_own(session), session.work.unread is not None
    head = [_procedure_picker(document, key)]
    if is_unread:
        head = [tag("h3", "Whole file")]
    elif is_own or document.shared or shown == "file":
        head.append(switch(page, _SHOWN))
    if is_unread or shown == "file":
        body = _file_box(session.work, document)
    else:
        body = _editor(session, document, SHARED if shown == SHARED else key)
    crib = None
    if is_own:
        lines = (tag("div", tag("dt", code), tag("dd", words)) for code, words in _CRIB.items())
        crib = fold("What you can write", tag("dl.rx-crib", lines), key="crib")
    return card("", tag("div.rx-card-head", head), body, _problem_note(form), crib, key="formulas")


def _figures(page: Page) -> Markup:
    unsound = page.session.work.unsound
    if not unsound:
        return results(page)
    cause = tag("p", str(unsound.problem).partition("\n")[0])
    note = "They come back when this is put right, or undone. The work can be saved as it is."
    return card("No figures for now", cause, tag("p.rx-note", note), key="waiting", kind="rx-prohibited")


def _live_results(page: Page, key: str) -> Markup:
    if page.session.work.has_game and key in page.session.situations:
        return with_situation(page, None, partial(_figures, page), key=key)
    return _figures(page)


def _cards(form: Form) -> Child:
    if not _is_own(form.session):
        return None
    key = _key(form.session, form.document)
    return (
        procedure_forms.inputs_card(form, key),
        procedure_forms.outcomes_card(form, key),
        procedure_forms.headlines_card(form, key),
        procedure_forms.names_card(form, key),
        procedure_forms.rulings_card(form),
    )


def _forms(form: Form) -> Child:
    return _problem_note(form), _cards(form)


def _tab(page: Page) -> Markup:
    session = page.session
    document = _document(session)
    assert document
    form, key = Form(session, document, _ACT), _key(session, document)
    aid = _aid_card(session, key, document.procedures[key].aid) if _is_own(session) else None
    return tag(
        "div.rx-writing",
        tag("div.rx-stack", _offer(session), _formulas_card(page, form)),
        tag("div.rx-live-results", _live_results(page, key)),
        tag("div.rx-stack", _cards(form), aid),
        data_key=RULES,
    )


# Actions


def _first_changed_line(old: str, new: str) -> int:
    lines = enumerate(zip_longest(old.split("\n"), new.split("\n")), 1)
    return next((number for number, (was, now) in lines if was != now), 1)


def _formulas_in(where: str, work: Work) -> str:
    document = work.document
    if document is None:
        return ""
    if where in document.procedures:
        return document.procedures[where].rules
    return document.shared


def _write(session: Session, action: Action) -> None:
    document, where, text = session.work.own, action.name, action.value
    if len(text) > 2 * MOST_LETTERS:  # Short of this the text is kept, to be cut down.
        raise LimitError(f"That is past the limit of {MOST_LETTERS:,} characters, so it was not taken.")
    if not document or document.recipe or where not in (*document.procedures, SHARED):
        raise InputError("These formulas cannot be changed here.")
    if where in document.procedures:
        changed = with_procedure(document, where, document.procedures[where].but(rules=text))
    else:
        changed = document.but(shared=text)
    line = _first_changed_line(_formulas_in(where, session.work), text)
    session.revise(f"edit line {line} of {in_words(where)}", changed, typed_in=partial(_formulas_in, where))


def _whole_file(work: Work) -> str:
    return _file_text(work, work.document) if work.document else ""


def _write_file(session: Session, action: Action) -> None:
    within_limit(len(action.value.encode()))
    old = _whole_file(session.work)
    text = with_line_ends_of(old, action.value)  # A browser's box has only one kind.
    session.options[_SHOWN.name] = "file"
    if text != old:
        label = f"edit line {_first_changed_line(old, text)} of the whole file"
        session.apply(label, session.work.retyped(text), typed_in=_whole_file)


def _write_on(session: Session, action: Action) -> None:
    document = _document(session)
    if document and action.name in document.procedures:
        session.written = action.name
        session.options[_SHOWN.name] = "rules"
    else:
        session.options[_SHOWN.name] = SHARED


def _take_over(session: Session, action: Action) -> None:
    document = session.work.document
    if not document or session.work.unsound:
        return
    if document.recipe:
        session.revise("take over the formulas", taken_over(document))
    elif document.variant_of:
        session.revise(f"copy {document.title}", copied(document))


WRITING = Feature(
    key=RULES,
    title="Rules",
    tab=_tab,
    applies=lambda session: bool(_document(session)),
    group=DESIGN,
    needs_game=False,
    actions={
        _ACT: partial(carry_out, _forms),
        "write": _write,
        "write-file": _write_file,
        "write-aid": _write_aid,
        "write-on": _write_on,
        "take-over": _take_over,
    },
)
