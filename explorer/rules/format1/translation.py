"""A description as a game file of formulas, which is the only way that it is ever worked out."""

from collections.abc import Collection, Iterator
from typing import Any

from explorer.core.errors import unknown
from explorer.core.sides import ATTACKER, DEFENDER
from explorer.rules.document import Document
from explorer.rules.format1.controls import OUTCOMES, WINNERS, controls
from explorer.rules.format1.description import Description
from explorer.rules.format1.rules import Formulas
from explorer.rules.format1.tables import completed, table_entries

PROCEDURE = "combat"
_SIDES = {ATTACKER: "attack", DEFENDER: "defense"}
_RULINGS = {
    "suggested": {
        "title": "Suggested meanings",
        "says": "A result that nobody has described takes the meaning that its code usually has.",
        "why": "A table does not say what its codes mean. Confirm or change them in the Workbench.",
    },
    "wear": {
        "title": "Losses between rounds",
        "says": "In a fight of several rounds, lost steps stay lost, and a side's strength falls in "
        "proportion to its steps, rounding up.",
        "why": "A table does not say what a loss does to the next round.",
    },
}
Entry = dict[str, Any]


def _wins(description: Description) -> list[Entry]:
    """A fire table names no winner, and two headlines stuck at 0% would say nothing."""
    winners = {meaning.winner for meaning in description.meanings} - {"neither"}
    sides = [side for side in _SIDES if side in winners or (winners and not description.tailored)]
    return [{"label": f"{side.title()} wins", "chance": f'winner == "{side}"'} for side in sides]


def _means(kind: str, outcomes: Collection[str]) -> list[Entry]:
    names = [name for side in _SIDES if (name := f"{side}_{kind}") in outcomes]
    return [{"label": f"{OUTCOMES[name]}, mean", "mean": name} for name in names]


def _plots(description: Description, formulas: Formulas) -> Iterator[Entry]:
    inputs, wins = formulas.controls.inputs, _wins(description)
    losses, retreats = _means("loss", formulas.outcomes), _means("retreat", formulas.outcomes)

    def curve(title: str, along: str, figures: list[Entry]) -> list[Entry]:
        labels = [each["label"] for each in figures]
        return [{"title": title, "curve": along, "of": labels}] if figures and along in inputs else []

    def bars(title: str, axis: str, figures: list[Entry]) -> list[Entry]:
        return [{"title": title, "axis": axis, "bars": [each["mean"] for each in figures]}] if figures else []

    yield {"title": "Results", "axis": "Result", "bars": ["result"]}
    for at in formulas.called if description.tailored else ():
        yield {"title": description.tables[at].title, "axis": "Result", "bars": [formulas.results[at]]}
    yield from curve("Mean steps lost in each column", "column", losses)
    yield from bars("Losses", "Steps lost", losses)
    yield from curve("Chance of winning in each column", "column", wins)
    if any(meaning.attacker_retreat or meaning.defender_retreat for meaning in description.meanings):
        yield from bars("Retreats", "Hexes", retreats)
    yield from curve("Mean steps lost as attack strength grows", "attack", losses)
    if len(losses) == 2:
        yield {"title": "Both sides' losses together", "joint": ["attacker_loss", "defender_loss"]}


def _luck(outcomes: Collection[str]) -> Entry | None:
    terms = {
        "defender_loss": "+ defender_loss",
        "defender_retreat": "+ defender_retreat",
        "attacker_loss": "- attacker_loss",
        "attacker_retreat": "- attacker_retreat",
        "winner": '+ (winner == "attacker") - (winner == "defender")',
    }
    score = " ".join(term for name, term in terms.items() if name in outcomes).removeprefix("+ ")
    by = "steps and hexes lost, the defender's less the attacker's, and one for a win"
    return {"by": by, "score": score} if score else None


def _fight(inputs: Collection[str]) -> Entry | None:
    sides = {
        side: {"size": f"{side}_steps", "wears": [strength] * (strength in inputs)}
        if f"{side}_steps" in inputs
        else {"size": "1", "loss": "0"}
        for side, strength in _SIDES.items()
    }
    return {"ruling": "wear", **sides} if {"attacker_steps", "defender_steps"} & {*inputs} else None


def translate(description: Description) -> Document:
    description = completed(description)
    for key in description.situations.keys() - {PROCEDURE}:
        raise unknown(f"{description.title} procedure", key, [PROCEDURE])
    tables = table_entries(description)
    formulas = Formulas(description, tables, controls(description))
    inputs = formulas.controls.inputs
    outcomes: Entry = {name: OUTCOMES[name] for name in formulas.outcomes}
    if "winner" in outcomes:
        outcomes["winner"] = {"label": OUTCOMES["winner"], "values": WINNERS}
    if description.tailored:
        outcomes |= {formulas.results[at]: description.tables[at].title for at in formulas.called}
    hit = [{"label": "Defender loses a step or more", "chance": "defender_loss > 0"}]
    losses = _means("loss", outcomes)
    fight = _fight(inputs)
    procedure = {
        "tables": list(tables),
        "outcomes": outcomes,
        "rules": formulas.text(),
        "inputs": inputs,
        "headlines": [
            *(_wins(description) or hit * ("defender_loss" in outcomes)),
            *(losses or _means("retreat", outcomes)),
        ],
        "plots": list(_plots(description, formulas)),
        "luck": _luck(outcomes),
        "fight": fight,
        "situations": description.situations.get(PROCEDURE, {}),
    }
    cited = {"suggested": any("suggested" in fields for fields in formulas.fields), "wear": fight}
    return Document.checked(
        {
            **dict(description.plans),
            "title": description.title,
            "summary": description.summary,
            "procedures": {PROCEDURE: procedure},
            "tables": tables,
            "rulings": {key: ruling for key, ruling in _RULINGS.items() if cited[key]},
        }
    )
