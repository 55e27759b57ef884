"""The Rules tab's card for writing a procedure's steps for the player aid."""

from markupsafe import Markup

from explorer.app.controls import fold
from explorer.app.session import Action, Session
from explorer.app.work import Work
from explorer.gamefile.edits import with_procedure
from explorer.gamefile.player_steps import player_steps
from explorer.model.errors import ExplorerError, InputError
from explorer.render.aid import numbered_steps
from explorer.render.html import Child, alert, card, tag

WRITE_AID = "write-aid"
_EXAMPLE = "Divide the attack by the defense, and round down.\nRoll a die in that column."
_CRIB = {
    "## Find the column": "A heading",
    "- Halve it across a river.": "A point under the step before it",
    "Shift {ground['Woods']} in woods.": "Quotes a cell, and follows an edit",
    "Roll {crt.dice} on {crt.title}.": "Quotes a table; so do {crt.first} and {crt.last}, its end columns",
    '{if low_odds == "prohibited"} …': "Prints only while that ruling's switch is set so",
    "Halves round up. [halving]": "Marks the step as a ruling",
}


def aid_card(session: Session, key: str, text: str) -> Markup:
    """The box for one procedure's steps, which are `text`, and how they will print."""
    wiring = {"data_act": WRITE_AID, "data_name": key, "aria_label": "Steps for the player aid"}
    rows = min(max(text.count("\n") + 3, 5), 20)
    # A browser drops one line break at the start of a box.
    box = tag("textarea.rx-aid-text", "\n", text, rows=rows, data_live=True, placeholder=_EXAMPLE, **wiring)
    advice = "Write what a player does, one step a line. With no steps, the aid prints the formulas."
    if text.strip():
        advice = "Your words do not change with the formulas, so read them again when those do."
    crib = [tag("div", tag("dt", written), tag("dd", words)) for written, words in _CRIB.items()]
    return card(
        "Player aid",
        tag("div.rx-aid", box, _preview(session, key)),
        tag("p.rx-note", advice),
        fold("What a step can hold", tag("dl.rx-crib", crib), key="aid-crib"),
        key="aid",
    )


def _preview(session: Session, key: str) -> Child:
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


def write_aid(session: Session, action: Action) -> None:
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
