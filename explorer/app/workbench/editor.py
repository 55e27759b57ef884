"""What the formulas' editor is given: its text, each line's value or mistake, and the names to complete."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from fractions import Fraction

from markupsafe import Markup

from explorer.app.workbench.procedure_forms import title_of
from explorer.gamefile.controls import spelled_out
from explorer.gamefile.document import Document
from explorer.gamefile.edits import fields_of
from explorer.gamefile.references import set_names
from explorer.gamefile.tables import grid_of
from explorer.language.compiler.calls import FUNCTIONS
from explorer.language.operations import shown, written
from explorer.language.procedure import FormulaProcedure
from explorer.language.steps import Wording
from explorer.language.wording import Said
from explorer.model.errors import ExplorerError, RuleError
from explorer.model.measures import decimal, percent
from explorer.model.notation import identifier, shift_words
from explorer.model.result import Result
from explorer.render.html import tag

SHARED = "shared"  # What a mistake calls the formulas that all procedures may use.
MOST_LETTERS_SHOWN = 60
MOST_CHANCES_LISTED = 40
MOST_TURNS_SHOWN = 4

_ARMY_ARGUMENTS = {"order": "of lose", "spread": "of lose", "most": "of choose", "least": "of choose"}


def _say(wording: Wording, value: object) -> str:
    if wording.role == "remark":
        return "reached"
    if wording.role == "shifts" and isinstance(value, tuple):
        return f"{shift_words(value[0])} → {shown(value[1])}"
    return written(value, signed=wording.role == "changes")


def _chances(wording: Wording, said: Said) -> tuple[str, str]:
    """A step's value or the chance of each, in brief and in full."""
    weights: Counter[object] = Counter()
    for (value, *_), weight in said.cases.items():
        weights[value] += weight
    numbers = sorted(value for value in weights if isinstance(value, int | Fraction))
    is_numeric = len(numbers) == len(weights)
    values = numbers if is_numeric else [value for value, _ in weights.most_common()]
    first, last = _say(wording, values[0]), _say(wording, values[-1])
    if said.total == 1 or (list(weights.values()) == [said.total] and not wording.looped):
        return first, first
    span = f"{first} to {last}" if is_numeric else f"{len(values)} results"
    if wording.looped:  # A line that runs again has no one set of chances.
        brief = span if len(values) > 1 else first
        return brief, f"{brief}, over the turns of the loop"
    reached = Fraction(weights.total(), said.total)
    if wording.role == "remark":
        return f"reached {percent(reached)}", f"reached {percent(reached)}"
    listed = [f"{_say(wording, value)}: {percent(Fraction(weights[value], said.total))}" for value in values]
    whole = " · ".join(listed[:MOST_CHANCES_LISTED]) + " …" * (len(listed) > MOST_CHANCES_LISTED)
    if len(whole) <= MOST_LETTERS_SHOWN or (not is_numeric and len(listed) <= 2):
        return whole, whole
    if not is_numeric:
        return f"{' · '.join(listed[:2])} · {len(listed) - 2} more", whole
    mean = Fraction(sum(number * weights[number] for number in numbers), weights.total())
    often = f" ({percent(reached)} of rolls)" * (reached < 1)
    return f"{span}, mean {decimal(mean, 2)}{often}", whole


def _joined(texts: Sequence[str]) -> str:
    if len(set(texts)) == 1:
        return texts[0]
    return "  |  ".join(texts[:MOST_TURNS_SHOWN]) + " …" * (len(texts) > MOST_TURNS_SHOWN)


def _line_values(result: Result, where: str) -> list[tuple[int, str, str]]:
    """For each line of one text that ran. One that ran several times, or sets several names, lists each."""
    procedure = result.procedure
    assert isinstance(procedure, FormulaProcedure)
    by_line: dict[int, list[tuple[str, str]]] = defaultdict(list)
    for said in procedure.steps(result):
        wording = procedure.rule.wordings[said.step]
        if wording.place.source.name == where and wording.role != "roll":
            by_line[wording.place.line].append(_chances(wording, said))
    values = []
    for line, steps in by_line.items():
        briefs, wholes = zip(*steps, strict=True)
        values.append((line, _joined(briefs), "\n".join(wholes)))
    return values


def _mistakes(problem: ExplorerError, where: str, text: str) -> list[tuple[int, int, int, str]]:
    lines = text.split("\n")
    if not (isinstance(problem, RuleError) and problem.where == where and 0 < problem.line <= len(lines)):
        return []
    margin = max(len(lines[problem.line - 1]) - len(problem.text), 0)  # That all the lines share.
    return [(problem.line, problem.start + margin, problem.end + margin, problem.cause)]


def _names(document: Document, key: str, text: str) -> dict[str, str]:
    procedure = document.procedures[key]
    variables = [*re.findall(r"(?m)^(\w+) *=", document.shared), *set_names(text)]
    own_functions = re.findall(r"\bdef (\w+)(\(.*\))", f"{document.shared}\n{text}")
    return {
        **FUNCTIONS,
        **_ARMY_ARGUMENTS,
        **dict.fromkeys(variables, ""),
        **dict(own_functions),
        **{other: "procedure" for other in document.procedures if other != key},
        **dict.fromkeys(document.tables, "table"),
        **dict.fromkeys(document.dice, "die"),
        **dict.fromkeys(document.decks, "deck"),
        **dict.fromkeys(procedure.outcomes, "outcome"),
        **dict.fromkeys(procedure.inputs, "input"),
    }


def _vocabulary(document: Document, key: str, text: str) -> dict[str, dict[str, str]]:
    """What can be completed: names, fields after a dot, and words in quotes."""
    fields: list[str] = []
    words: list[object] = []
    for entry in spelled_out(document.procedures[key].inputs).values():
        fields.extend(entry.steps)
        for chosen in (entry, *spelled_out(entry.steps).values()):
            words.extend(chosen.options or ())
        if roster := document.tables.get(entry.force):
            fields.extend(["name", "steps", *map(identifier, grid_of(roster)[0][1:])])
    for other, procedure in document.procedures.items():
        if other == key:
            words.extend(procedure.outcomes)  # For a choice to aim at.
        else:
            fields.extend(procedure.outcomes)
    for table in document.tables.values():
        fields.extend(fields_of(table))
        for at, line in enumerate(grid_of(table)):
            words.extend(line[1:] if at < table.headings else line[:1])
    for faces in (*document.dice.values(), *document.decks.values()):
        fields.extend(identifier(str(face)) for face in faces)
    return {
        "names": _names(document, key, text),
        "fields": dict.fromkeys(fields, ""),
        "words": {word: "" for word in map(str, words) if word[:1].isalpha()},
    }


def editor(
    document: Document, key: str, where: str, outcome: Result | ExplorerError, *, read_only: bool
) -> Markup:
    """The editor of the procedure `key`'s rules; or if `where` is `SHARED`, of the shared formulas."""
    text, label = document.procedures[key].rules, f"Rules of {title_of(document, key)}"
    if where == SHARED:
        text, label = document.shared, "Shared formulas"
    text = re.sub(r"\r\n?", "\n", text)
    sheet = {
        "name": where,
        "label": label,
        "text": text,
        "readOnly": read_only,
        "values": [],
        "mistakes": [],
        "vocabulary": _vocabulary(document, key, text),
    }
    if isinstance(outcome, Result):
        sheet["values"] = _line_values(outcome, where)
    else:
        sheet["mistakes"] = _mistakes(outcome, where, text)
    wiring = {"data_key": f"{where} {read_only}", "data_lm_suppress_shortcuts": True}
    return tag("div.rx-editor", data_editor=json.dumps(sheet), **wiring)
