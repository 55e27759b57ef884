"""The Rules tab: a procedure's formulas and forms, beside its live results."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import zip_longest
from typing import Any

from markupsafe import Markup

from explorer.app.controls import fold, switch
from explorer.app.page import DESIGN, Feature, Page
from explorer.app.procedure_tab import results, with_situation
from explorer.app.session import RULES, Action, Session
from explorer.app.workbench import procedure_forms as parts
from explorer.app.workbench import renaming
from explorer.app.workbench.aid_card import WRITE_AID, aid_card, write_aid
from explorer.app.workbench.forms import Data, FormPart, carry_out
from explorer.app.workbench.procedure_forms import INPUT_KINDS
from explorer.app.workbench.renaming import rename_variable, set_names
from explorer.app.workbench.tables_tab import NEW_TABLES
from explorer.gamefile.document import Document
from explorer.gamefile.files import game_text, parse_file
from explorer.gamefile.recipe.translation import taken_over
from explorer.gamefile.shipped import copied
from explorer.language.compiler.calls import FUNCTIONS
from explorer.language.operations import shown, written
from explorer.language.procedure import FormulaProcedure
from explorer.language.source import MOST_LETTERS
from explorer.language.steps import Wording
from explorer.language.wording import Said
from explorer.model.errors import ExplorerError, InputError, LimitError, RuleError
from explorer.model.inputs import Choice
from explorer.model.measures import percent
from explorer.model.notation import in_words, shift_words
from explorer.model.result import Result
from explorer.render.html import Child, alert, button, card, tag

SHARED = "shared"  # What a mistake calls the formulas that all procedures may use.
MOST_OFFERED = 4


def _additions(form: FormPart, key: str, problem: RuleError) -> Iterator[Markup]:
    """An unknown name may be an input or a table that is yet to be added."""
    if not problem.unknown or problem.unknown.what not in ("name", "table"):
        return
    name, inputs = problem.unknown.name, form.data["procedures"][key]["inputs"]
    ways = [(inputs, f"a {words.lower()}", entry) for words, entry in INPUT_KINDS.values()]
    if problem.unknown.what == "table":
        ways = [(form.data["tables"], words, entry) for words, entry in NEW_TABLES.items()]
    for at, (holder, words, entry) in enumerate(ways):
        add = partial(holder.__setitem__, name, entry)
        yield form.button(f"Add {name} as {words}", f"remedy.{at}", f"add {name} as {words}", add)


def _outcomes(form: FormPart, key: str) -> Iterator[Markup]:
    """An outcome that no line sets may give way to a name that one does."""
    procedure = form.data["procedures"][key]
    named = set_names(procedure["rules"])
    for unset in [it for it in procedure["outcomes"] if it not in (*named, *procedure["inputs"])][:1]:
        for at, name in enumerate([it for it in named if it not in procedure["outcomes"]][-MOST_OFFERED:]):
            swap, label = (
                partial(rename_variable, form.data, procedure, unset, name),
                f"make {name} an outcome",
            )
            yield form.button(f"Chart {name} in place of {unset}", f"remedy.{at}", label, swap)


def problem_note(form: FormPart, key: str, problem: ExplorerError) -> Markup:
    """`key` is the procedure on show."""
    where = problem.where if isinstance(problem, RuleError) and problem.line else ""
    if isinstance(problem, RuleError) and where == key:
        return alert(
            (problem.cause, tag("div.rx-row", _additions(form, key, problem))), f"Line {problem.line}."
        )
    elsewhere = button("Go to it", "write-on", where) if where in (*form.data["procedures"], SHARED) else None
    remedies = tag("div.rx-row", elsewhere or _outcomes(form, key))
    return alert((tag("span.rx-problem", str(problem)), remedies), "Not a game yet.")


MOST_LETTERS_SHOWN = 60
MOST_CHANCES_LISTED = 40
MOST_TURNS_SHOWN = 4


def _say(wording: Wording, value: Any) -> str:
    if wording.role == "shifts":
        return f"{shift_words(value[0])} → {shown(value[1])}"
    return written(value, signed=wording.role == "changes")


def _chances(wording: Wording, said: Said) -> tuple[str, str]:
    """A step's value or the chance of each, in brief and in full."""
    weights: Counter[Any] = Counter()
    for (value, *_), weight in said.cases.items():
        weights[value] += weight
    numeric = all(isinstance(each, int | Fraction) for each in weights)
    values = sorted(weights) if numeric else [value for value, _ in weights.most_common()]
    if said.total == 1 or (list(weights.values()) == [said.total] and not wording.looped):
        return (words := "reached" if wording.role == "remark" else _say(wording, values[0])), words
    span = (
        f"{_say(wording, values[0])} to {_say(wording, values[-1])}" if numeric else f"{len(values)} results"
    )
    if wording.looped:  # A line that runs again has no one set of chances.
        return (
            words := span if values[1:] else _say(wording, values[0])
        ), f"{words}, over the turns of the loop"
    if wording.role == "remark":
        return (words := f"reached {percent(Fraction(weights.total(), said.total))}"), words
    listed = [f"{_say(wording, it)}: {percent(Fraction(weights[it], said.total))}" for it in values]
    whole = " · ".join(listed[:MOST_CHANCES_LISTED]) + " …" * (len(listed) > MOST_CHANCES_LISTED)
    if len(whole) <= MOST_LETTERS_SHOWN:
        return whole, whole
    if not numeric:
        return f"{' · '.join(listed[:2])} · {len(listed) - 2} more" if listed[2:] else whole, whole
    mean = Fraction(sum(value * weight for value, weight in weights.items()), weights.total())
    often = f" ({percent(Fraction(weights.total(), said.total))} of rolls)" * (weights.total() < said.total)
    return f"{span}, mean {float(mean):.2f}{often}", whole


def line_values(result: Result, where: str) -> list[tuple[int, str, str]]:
    """For each line of one text that ran. One that ran several times, or sets several names, lists each."""
    procedure = result.procedure
    assert isinstance(procedure, FormulaProcedure)
    lines: dict[int, list[tuple[str, str]]] = defaultdict(list)
    for said in procedure.steps(result):
        wording = procedure.rule.wordings[said.step]
        if wording.place.source.name == where and wording.role != "roll":
            lines[wording.place.line].append(_chances(wording, said))
    return [
        (line, _joined([it for it, _ in each]), "\n".join(it for _, it in each))
        for line, each in lines.items()
    ]


def _joined(texts: Sequence[str]) -> str:
    texts = texts[:1] if len(set(texts)) == 1 else texts
    return "  |  ".join(texts[:MOST_TURNS_SHOWN]) + " …" * (len(texts) > MOST_TURNS_SHOWN)


def _mistakes(problem: ExplorerError | None, where: str, text: str) -> list[tuple[int, int, int, str]]:
    lines = text.split("\n")
    if not (isinstance(problem, RuleError) and problem.where == where and 0 < problem.line <= len(lines)):
        return []
    margin = max(len(lines[problem.line - 1]) - len(problem.text), 0)  # That all the lines share.
    return [(problem.line, problem.start + margin, problem.end + margin, problem.cause)]


def vocabulary(data: Data, procedure: Data, text: str) -> dict[str, dict[str, str]]:
    shared = data.get("shared", "")
    own_functions = re.findall(r"\bdef (\w+)(\(.*\))", f"{shared}\n{text}")
    names = {
        **FUNCTIONS,
        **dict.fromkeys([*re.findall(r"(?m)^(\w+) *=", shared), *renaming.set_names(text)], ""),
        **dict(own_functions),
        **dict.fromkeys(data["tables"], "table"),
        **dict.fromkeys(data["dice"], "die"),
        **dict.fromkeys(data["decks"], "deck"),
        **dict.fromkeys(procedure["outcomes"], "outcome"),
        **dict.fromkeys(procedure["inputs"], "input"),
    }
    steps = [key for each in procedure["inputs"].values() for key in each.get("steps", ())]
    return {
        "names": names,
        "fields": dict.fromkeys([*renaming.field_names(data), *steps], ""),
        "words": dict.fromkeys((each for each in renaming.words_in(data) if each[:1].isalpha()), ""),
    }


def editor(
    where: str,
    label: str,
    text: str,
    known: dict[str, dict[str, str]],
    outcome: Result | ExplorerError | None,
    *,
    read_only: bool,
) -> Markup:
    """`where` names the text as a mistake does."""
    text = re.sub(r"\r\n?", "\n", text)
    sheet = {
        "name": where,
        "label": label,
        "text": text,
        "readOnly": read_only,
        "values": line_values(outcome, where) if isinstance(outcome, Result) else [],
        "mistakes": [] if isinstance(outcome, Result) else _mistakes(outcome, where, text),
        "vocabulary": known,
    }
    key = f"{where} {read_only}"
    return tag("div.rx-editor", data_editor=json.dumps(sheet), data_key=key, data_lm_suppress_shortcuts=True)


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
    if session.work.unsound and session.work.unsound.document.recipe:
        return session.game.document if session.work.has_game else None
    return session.work.document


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
    if session.work.own:
        words = "The Describe tab writes these. Once you take them over, Tables takes its place."
    else:
        words = "A built-in game's rules stay as they are. A copy is yours to change, edited cells and all."
    face = "Take over the formulas" if session.work.own else "Make a copy to change"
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
    own = document is work.own and not document.recipe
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
        cause = tag("p", work.unsound.problem.message().words), tag("p.rx-note", words)
        return card("No figures for now", *cause, key="waiting", kind="rx-prohibited")

    return (
        with_situation(page, None, body, key=key)
        if work.has_game and key in page.session.situations
        else body()
    )


def _tab(page: Page) -> Markup:
    session, document = page.session, _document(page.session)
    assert document
    own, form = document is session.work.own and not document.recipe, FormPart.over(session, document)
    procedures = form.data["procedures"]
    key = session.written = session.written if session.written in procedures else next(iter(procedures))
    forms = [each(form, procedures[key]) for each in _PARTS if own]
    forms += [parts.names_card(form, key), parts.rulings_card(form)] if own else []
    forms += [aid_card(session, key, document.procedures[key].aid)] if own else []
    return tag(
        "div.rx-writing",
        tag("div.rx-stack", None if own else _offer(session), _formulas_card(page, form, document, key)),
        tag("div.rx-live-results", _results(page, key)),
        tag("div.rx-stack", forms),
        data_key=RULES,
    )


def _write(session: Session, action: Action) -> None:
    document, key = session.work.own, action.name
    if len(action.value) > 2 * MOST_LETTERS:  # Short of this the text is kept, to be cut down.
        raise LimitError(f"That is past the limit of {MOST_LETTERS:,} characters, so it was not taken.")
    if not document or document.recipe or key not in (*document.procedures, SHARED):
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
        if held.variant_of:
            raise InputError("This is a variant of a built-in game. Open it from the Game menu.")
        session.revise("edit the whole file", held)
        session.state(_Refused).over = None
    except ExplorerError as error:
        vars(session.state(_Refused)).update(text=action.value, cause=error.message(), over=session.work)


def _write_on(session: Session, action: Action) -> None:
    document = _document(session)
    shared = not (document and action.name in document.procedures)
    session.written = session.written if shared else action.name
    session.options[_SHOWN.name] = SHARED if shared else "rules"


def _take_over(session: Session, action: Action) -> None:
    document = _document(session)
    if document and not session.work.unsound:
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
        "change": carry_out,
        "write": _write,
        "write-file": _write_file,
        WRITE_AID: write_aid,
        "write-on": _write_on,
        "take-over": _take_over,
    },
)
