"""The mistake that keeps a game of formulas from being one, and buttons for its likely remedies."""

import re
from collections.abc import Iterator
from functools import partial

from markupsafe import Markup

from explorer.core.errors import ExplorerError, RuleError
from explorer.ui.html import alert, button, tag
from explorer.ui.workbench.forms import FormPart
from explorer.ui.workbench.mentions import set_names
from explorer.ui.workbench.procedure_forms import INPUT_KINDS
from explorer.ui.workbench.renaming import rename_variable
from explorer.ui.workbench.tables_tab import NEW_TABLES

SHARED = "shared"  # What a mistake calls the formulas that all procedures may use.
MOST_OFFERED = 4


def _additions(form: FormPart, key: str, problem: RuleError) -> Iterator[Markup]:
    """An unknown name may be an input or a table that is yet to be added."""
    if not (found := re.match(r"There is no name '(\w+)'", problem.cause)):
        return
    name, inputs = found[1], form.data["procedures"][key]["inputs"]
    ways = [(inputs, f"a {words.lower()}", entry) for words, entry in INPUT_KINDS.values()]
    if re.search(rf"\b{name} *\[|(roll|band|odds)\( *{name}\b", problem.text):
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
    where = getattr(problem, "where", "")
    if isinstance(problem, RuleError) and where == key:
        return alert(
            (problem.cause, tag("div.rx-row", _additions(form, key, problem))), f"Line {problem.line}."
        )
    elsewhere = button("Go to it", "write-on", where) if where in (*form.data["procedures"], SHARED) else None
    remedies = tag("div.rx-row", elsewhere or _outcomes(form, key))
    return alert((tag("span.rx-problem", str(problem)), remedies), "Not a game yet.")
