"""What the Rules editor shows: the text, each line's value or chances, any mistake, and what may complete."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from markupsafe import Markup

from explorer.core.errors import ExplorerError, RuleError
from explorer.core.measures import percent
from explorer.core.notation import shift_words
from explorer.core.result import Result
from explorer.rules.formulas.compiler.calls import FUNCTIONS
from explorer.rules.formulas.operations import shown
from explorer.rules.formulas.procedure import FormulaProcedure
from explorer.rules.formulas.steps import Wording, written
from explorer.rules.formulas.telling import Said
from explorer.ui.html import tag
from explorer.ui.workbench import mentions
from explorer.ui.workbench.spelling import Data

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
        **dict.fromkeys([*re.findall(r"(?m)^(\w+) *=", shared), *mentions.set_names(text)], ""),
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
        "fields": dict.fromkeys([*mentions.field_names(data), *steps], ""),
        "words": dict.fromkeys((each for each in mentions.words_in(data) if each[:1].isalpha()), ""),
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
