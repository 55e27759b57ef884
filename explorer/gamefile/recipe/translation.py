"""A recipe as a game file of formulas, which is the only way that it is ever worked out."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from keyword import iskeyword
from typing import Any, NamedTuple
from unicodedata import normalize

from explorer.gamefile.document import (
    Document,
    InputEntry,
    Modifier,
    Recipe,
    TableEntry,
    multiplier,
)
from explorer.gamefile.recipe.aid_steps import aid_steps
from explorer.gamefile.recipe.tables import (
    EFFECTS,
    MAIN,
    MODIFIERS,
    checked_headings,
    columns_of,
    completed,
    fields_in,
    heading_names,
    table_entries,
    table_key,
)
from explorer.model.bands import Bands
from explorer.model.dice import dice
from explorer.model.errors import ExplorerError, InputError
from explorer.model.notation import shift_words
from explorer.model.odds import Rounding
from explorer.model.sides import ATTACKER, DEFENDER, Side

WINNERS = {"attacker": "Attacker", "neither": "Neither", "defender": "Defender"}
OUTCOMES = {
    "result": "Result",
    "attacker_loss": "Attacker steps lost",
    "defender_loss": "Defender steps lost",
    "attacker_retreat": "Attacker hexes retreated",
    "defender_retreat": "Defender hexes retreated",
    "winner": "Winner",
}
# Names that a modifier may not take: the other inputs', and those that a link or a sweep uses.
_RESERVED = (
    *("column", "attack", "defense", "attacker_steps", "defender_steps", "start", "heading", "shift", "drm"),
    *("theme", "template", "tab", "procedure"),
)
_EFFECT_WORDS = {"attack": "attack ×{}", "defense": "defense ×{}", "shift": "{}", "drm": "{} to the roll"}


class DescribedInputs(NamedTuple):
    inputs: dict[str, InputEntry]
    conditions: dict[Modifier, str]  # For each modifier, the formula that says whether it applies.
    taken: set[str]  # Names that the formulas may not use for anything else.


def free_name(words: str, taken: set[str], otherwise: str = "modifier") -> str:
    """A plain name for formulas, links and the command line. Of the user's text it keeps only a-z and 0-9."""
    plain = normalize("NFKD", words).encode("ascii", "ignore").decode().lower()
    name = "_".join(re.findall(r"[a-z0-9]+", plain))
    if not name[:1].isalpha() or iskeyword(name):
        name = f"with_{name}" if name else otherwise
    free = next(each for each in (name, *(f"{name}_{n + 2}" for n in range(len(taken)))) if each not in taken)
    taken.add(free)
    return free


def _literal(label: str) -> str:
    """The user's words, so that no part of them passes for a cell being cited."""
    return re.sub(r"\{(?=\w+\[)", "{ ", label)


def _option(each: Modifier) -> str:
    def cell(effect: str) -> str:
        if not set(each.label) & set("'{}[]"):
            return f"{{{MODIFIERS}['{each.label}', '{EFFECTS[effect]}']}}"
        return {"shift": shift_words(each.shift), "drm": f"{each.drm:+}"}.get(effect) or getattr(each, effect)

    effects = ", ".join(_EFFECT_WORDS[effect].format(cell(effect)) for effect in each.effects)
    return f"{_literal(each.name)} ({effects or 'no effect'})"


def _slider(label: str, group: str, low: int, high: int, default: int, **more: Any) -> InputEntry:
    return InputEntry.checked(
        {"label": label, "group": group, "from": low, "to": high, "default": default, **more}
    )


def _choice(label: str, options: dict[str, str], group: str | None = None) -> InputEntry:
    return InputEntry(label=label, options={**options}, group=group)


def starting_steps(recipe: Recipe, side: Side) -> int:
    """Enough for the first table's worst loss. Format 1 sees to that only for the defender."""
    if side == DEFENDER and recipe.rules.defender_steps:
        return recipe.rules.defender_steps
    losses = [getattr(each, f"{side}_loss") for each in recipe.tables[0].results.values()]
    grows = recipe.tailored or side == DEFENDER
    return max([4, *(loss for loss in losses if grows and isinstance(loss, int))])


def _steps(recipe: Recipe, side: Side) -> dict[str, InputEntry]:
    used = any(getattr(meaning, f"{side}_loss") for meaning in recipe.meanings)
    if recipe.tailored and not used:
        return {}
    steps, advice = starting_steps(recipe, side), "Losses never exceed these."
    return {
        f"{side}_steps": _slider("Steps", side.title(), 1, max(20, steps), steps, help=advice, rare=not used)
    }


def _strengths(recipe: Recipe) -> tuple[dict[str, InputEntry], dict[str, InputEntry]]:
    """What sets the column, for each side."""
    kind, chart = recipe.rules.columns, recipe.tables[0]
    if kind == "names":
        options = dict(zip(columns_of(chart), map(_literal, chart.headings[0][1:]), strict=True))
        return {"start": _choice("Column before shifts", options)}, {}
    if kind == "firepower":
        bands = Bands(chart.headings[0][1:])
        most = int(min(max(40, bands.spans[bands.rising[-1]].low + 5), 200))
        return {"attack": _slider("Firepower", "Attacker", 0, most, 8)}, {}
    attack, defense = _slider("Strength", "Attacker", 1, 40, 8), _slider("Strength", "Defender", 1, 40, 4)
    return {"attack": attack}, {"defense": defense}


def controls(recipe: Recipe) -> DescribedInputs:
    chart, rules = recipe.tables[0], recipe.rules
    one_way = len(columns_of(chart)) == 1 and rules.below == rules.above == "stop"
    has_columns = not (recipe.tailored and one_way)
    ours, theirs = _strengths(recipe) if has_columns else ({}, {})
    inputs = {**ours, **_steps(recipe, ATTACKER), **theirs, **_steps(recipe, DEFENDER)}
    if has_columns:
        advice = "Pick the final column yourself, here or by clicking its heading."
        strength = "attack" if "attack" in inputs else ""
        inputs = {
            "column": InputEntry(label="Final column", picks=MAIN, strength=strength, help=advice),
            **inputs,
        }
    if has_columns and len(chart.headings) > 1 and not (recipe.tailored and "start" in inputs):
        names = {name: _literal(name) for name in heading_names(chart)}
        inputs["heading"] = _choice("Row of headings", names, "Modifiers")

    taken = {*_RESERVED, *OUTCOMES}
    conditions: dict[Modifier, str] = {}
    for each in recipe.modifiers:
        if each in conditions:
            continue
        name = free_name(each.group or each.name, taken)
        if not each.group:
            inputs[name] = InputEntry(label=_option(each), default=False, group="Modifiers")
            conditions[each] = name
            continue
        values: set[str] = set()
        members = {free_name(it.name, values): it for it in recipe.modifiers if it.group == each.group}
        conditions |= {member: f'{name} == "{value}"' for value, member in members.items()}
        options = {free_name("none", values): "None"} if each.starts_at_none else {}
        options |= {value: _option(member) for value, member in members.items()}
        inputs[name] = _choice(_literal(each.group), options, "Modifiers")

    if has_columns:
        inputs["shift"] = _slider("Other column shifts", "Modifiers", -6, 6, 0, ad_hoc=True)
    thrown = dice(chart.dice)
    reach = max(10, len(thrown.totals) // 2) if recipe.tailored and not thrown.by_rows else 10
    inputs["drm"] = _slider("Other die modifiers", "Modifiers", -reach, reach, 0, ad_hoc=True)
    return DescribedInputs(inputs, {each: conditions[each] for each in recipe.modifiers}, taken)


Lines = Iterator[str]

_ROUNDINGS: dict[Rounding, str] = {
    "down": "rounded down",
    "nearest": "to the nearest",
    "nearest_whole": "to the nearest whole ratio",
    "toward_even": "rounded toward 1:1",
}
_FIGURES = {
    "percent": ("round_down(100 * attack / defense)", "{attack} against {defense}, as a percentage"),
    "difference": ("attack - defense", "{attack} against {defense} is {attack - defense:+}"),
    "firepower": ("attack", "firepower {attack}"),
}
_PAST = {"below": "below(column)", "above": "beyond(column)"}
_ENEMIES = {ATTACKER: DEFENDER, DEFENDER: ATTACKER}


def _quoted(text: str) -> str:
    return '"' + re.sub(r'["\\\x00-\x1f]', lambda found: f"\\x{ord(found[0]):02x}", text) + '"'


def _words(text: str) -> str:
    """The user's words for a comment or a reason, where braces, brackets and # mean something."""
    return " ".join(re.sub(r"[#\x00-\x1f]", " ", text).translate(str.maketrans("{[]}", "(())")).split())


def _under(opening: str, *lines: str | Iterable[str]) -> Lines:
    body = [line for each in lines for line in ([each] if isinstance(each, str) else each)]
    yield from [opening, *(f"    {line}" for line in body)] if body else ()


def _cell(each: Modifier, effect: str) -> str:
    return f"{MODIFIERS}[{_quoted(each.label)}, {_quoted(EFFECTS[effect])}]"


class Formulas:
    def __init__(self, recipe: Recipe, tables: Mapping[str, TableEntry], controls: DescribedInputs) -> None:
        self.recipe, self.rules, self.controls = recipe, recipe.rules, controls
        self.fields = [fields_in(tables[table_key(at)]) for at in range(len(recipe.tables))]
        taken = {*controls.taken, *tables, "true", "false"}
        self.drm, self.then, self.then_column = (
            free_name(name, taken) for name in ("modifier", "next_table", "next_column")
        )
        self.results = ["result", *(free_name(it.title, taken, "further") for it in recipe.tables[1:])]
        self.outcomes = [name for name in OUTCOMES if not recipe.tailored or self._sets(name)]
        titles = {meaning.then for meaning in recipe.meanings}
        self.called = [at for at, chart in enumerate(recipe.tables) if chart.title in titles]

    def _sets(self, outcome: str) -> bool:
        return outcome == "result" or any(
            getattr(meaning, outcome) not in (0, "neither") for meaning in self.recipe.meanings
        )

    def _with(self, effect: str) -> list[tuple[Modifier, str]]:
        """The modifiers that have an effect, each with the line that tests for it."""
        return [(it, f"if {test}:") for it, test in self.controls.conditions.items() if effect in it.effects]

    def _strength(self, name: str) -> Lines:
        used, times = (
            name in self.controls.inputs,
            [multiplier(getattr(it, name)) for it, _ in self._with(name)],
        )
        for (each, opening), by in zip(self._with(name), times, strict=True):
            cell, words = _cell(each, name), _words(each.name)
            why = _quoted(f"No attack can be made: {words} leaves no attack strength.")
            yield from _under(
                opening,
                _under(f"if {cell} == 0:", f"forbid({why})") if name == "attack" and not by else (),
                [f"{name} *= {cell}  # {words}: {name} becomes {{{name}}}"] * used,
            )
        if not used:
            return
        rounds = self.rules.fractions != "keep" and any(by.denominator > 1 for by in times)
        if rounds:
            way = self.rules.fractions
            yield from _under(
                f"if {name} != round_{way}({name}):", f"{name} = round_{way}({name})  # {name} rounded {way}"
            )
        may_vanish = (name == "defense" and 0 in times) or (rounds and self.rules.fractions == "down")
        if may_vanish and self.rules.columns in ("odds", "percent"):
            yield from _under(f"if {name} == 0:", f"{name} = 1  # {name} 0 counts as 1.")

    def _first_column(self, stops: bool) -> Lines:
        kind, rounding = self.rules.columns, self.rules.rounding
        several = "heading" in self.controls.inputs
        heading, row = (", heading=heading", "{heading}, ") if several else ("", "")
        if kind == "names":
            yield f"column = band({MAIN}, start)  # before shifts"
        elif kind == "odds":
            how = f', "{rounding}"' * (rounding != "down")
            words = f"{row}{{attack}} against {{defense}}, {_ROUNDINGS[rounding]}"
            yield f"column = odds({MAIN}, attack, defense{how}{heading})  # {words}"
        else:
            figure, words = _FIGURES[kind]
            yield f"column = band({MAIN}, {figure}{heading}{', stops=False' * (not stops)})  # {row}{words}"

    def _column(self) -> Lines:
        rules, chart = self.rules, self.recipe.tables[0]
        stopping = [test for end, test in _PAST.items() if getattr(rules, end) == "stop"]
        rungs = checked_headings(rules.columns, chart.headings[0][1:])
        yield from self._strength("attack")
        yield from self._strength("defense")
        zero_is_off = rules.columns == "firepower" and rungs and rungs.rung(0) < 0  # type: ignore[call-arg]
        if rules.needs_firepower and zero_is_off and rules.below in ("stop", "modifier"):
            yield from _under("if attack == 0:", 'forbid("There is no firepower to attack with.")')
        yield from self._first_column(stops=len(stopping) == 2)
        # Only odds go on past the table's ends, so other columns always stop there before shifting.
        holds = rules.shift_order == "hold_first" if rules.columns == "odds" else len(stopping) == 1
        if holds and stopping and rules.columns != "names":
            yield from _under(f"if {' or '.join(stopping)}:", "column = stop(column)  # stops at {column}")
        for each, opening in self._with("shift"):
            yield from _under(opening, f"column += {_cell(each, 'shift')}")
        yield "column += shift  # other shifts"
        if rules.below == "prohibited":
            yield from _under(
                "if below(column):", 'forbid("No attack can be made below the {stop(column)} column.")'
            )

    def _modifier(self) -> Lines:
        rules, drm, thrown = self.rules, self.drm, dice(self.recipe.tables[0].dice)
        yield "## Die roll" + (
            ", moved by rows" if thrown.by_rows else ", moved by throws" * thrown.by_throws
        )
        yield f"{drm} = 0"
        for each, opening in self._with("drm"):
            yield from _under(opening, f"{drm} += {_cell(each, 'drm')}")
        for end, past in _PAST.items():
            if getattr(rules, end) == "modifier":
                step = getattr(rules, f"{end}_drm")
                change = ("-= " if step < 0 else "+= ") + (
                    past if abs(step) == 1 else f"{abs(step)} * {past}"
                )
                yield f"{drm} {change}  # {{{past}}} column(s) {end} the table"
        yield f"{drm} += drm  # other modifiers"
        for cap, sign, words in ((rules.most_drm, ">", "at most"), (rules.least_drm, "<", "at least")):
            if cap is not None:
                yield from _under(f"if {drm} {sign} {cap}:", f"{drm} = {cap}  # in all {words} {{{drm}:+}}.")

    def _roll(self) -> Lines:
        roll = f"result = roll({MAIN}, {'column, ' * ('column' in self.controls.inputs)}drm={self.drm})"
        ends = [end for end in _PAST if getattr(self.rules, end) == "result"]
        for opening, end in zip(("if", "elif"), ends, strict=False):
            code = _quoted(getattr(self.rules, f"{end}_result"))
            yield from _under(
                f"{opening} {_PAST[end]}:", f"result = meaning({MAIN}, {code})  # off the table, with no roll"
            )
        yield from _under("else:", roll) if ends else [roll]

    def _terms(self, at: int, side: str) -> list[str]:
        """The steps that one table's result takes, short of elimination or matching."""
        result = self.results[at]
        terms = {
            "loss": f"{result}.{side}_loss",
            "percent": f"round_up({side}_steps * {result}.{side}_percent / 100)",
        }
        return [term for name, term in terms.items() if f"{side}_{name}" in self.fields[at]]

    def _losses(self, at: int) -> Lines:
        result, fields = self.results[at], self.fields[at]
        sides = [side for side in _ENEMIES if f"{side}_loss" in self.outcomes]
        for side in sides:
            loss, steps, terms = f"{side}_loss", f"{side}_steps", self._terms(at, side)
            if not at and len(terms) < 2:
                yield f"{loss} = min({terms[0]}, {steps})" if terms else f"{loss} = 0"
            elif terms:
                yield from (f"{loss} {'+=' if at or n else '='} {term}" for n, term in enumerate(terms))
                yield f"{loss} = min({loss}, {steps})"
            if f"{side}_eliminated" in fields:
                yield from _under(f"if {result}.{side}_eliminated:", f"{loss} = {steps}")
        for side in sides:
            enemy, loss = _ENEMIES[side], f"{side}_loss"
            if f"{side}_match" not in fields or enemy not in sides:
                continue
            theirs = f"{enemy}_loss"
            if at:  # Only what this result took is matched.
                theirs = f"min({' + '.join(self._terms(at, enemy)) or 0}, {enemy}_steps)"
                if f"{enemy}_eliminated" in fields:
                    theirs = f"({enemy}_steps if {result}.{enemy}_eliminated else {theirs})"
            yield from _under(
                f"if {result}.{side}_match:",
                f"{loss} += round_up({theirs} * {result}.{side}_match)",
                f"{loss} = min({loss}, {side}_steps)",
            )

    def _effects(self, at: int) -> Lines:
        result, fields = self.results[at], self.fields[at]
        if "suggested" in fields:
            yield from _under(f"if {result}.suggested:", "pass  # the meaning is not confirmed [suggested]")
        yield from self._losses(at)
        for name in ("attacker_retreat", "defender_retreat"):
            if name in fields:
                yield f"{name} {'+=' if at else '='} {result}.{name}"
            elif not at and name in self.outcomes:
                yield f"{name} = 0"
        before = "winner" if at else '"neither"'
        if "winner" in fields or (not at and "winner" in self.outcomes):
            yield f"winner = {f'{result}.winner or ' * ('winner' in fields)}{before}"
        if len(self.called) > 1 and ("then" in fields or not at):
            yield f"{self.then} = {f'{result}.then' if 'then' in fields else 0}"
            if any("then_column" in each for each in self.fields):
                named = f"{result}.then_column or " * ("then_column" in fields)
                yield f"{self.then_column} = {named}{self.then_column if at else self._column_called()}"

    def _column_called(self) -> str:
        return "column" if "column" in self.controls.inputs else "0"

    def _further(self, at: int) -> Lines:
        chart, result = self.recipe.tables[at], self.results[at]
        column = self._column_called()
        if len(self.called) > 1:
            then = self.then
            column = self.then_column if any("then_column" in each for each in self.fields) else column
        else:
            then = "result.then" if "then" in self.fields[0] else "0"
            column = f"result.then_column or {column}" if "then_column" in self.fields[0] else column
        yield f"## {_words(chart.title)}"
        if self.recipe.tailored:
            yield f'{result} = "Not rolled"'
        roll = f"{result} = roll({table_key(at)}{f', {column}' * (len(columns_of(chart)) > 1)})"
        blank = self._blank(at) if self.recipe.tailored else ()
        yield from _under(f"if {then} == {_quoted(chart.title)}:", roll, self._effects(at), blank)

    def _blank(self, at: int) -> Lines:
        if "" in self.recipe.tables[at].results:
            yield from _under(f'if {self.results[at]} == "":', f'{self.results[at]} = "(blank)"')

    def text(self) -> str:
        column = [
            "## Column",
            "# A column that is picked outright skips these steps.",
            *_under('if column == "auto":', self._column()),
        ]
        parts = [
            column if "column" in self.controls.inputs else [],
            [*self._modifier(), *self._roll()],
            ["## Result", "# What each code does is set in the table's results.", *self._effects(0)],
            *(list(self._further(at)) for at in self.called),
            list(self._blank(0)),
        ]
        return "\n".join("".join(f"{line}\n" for line in part) for part in parts if part)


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


def _wins(recipe: Recipe) -> list[Entry]:
    """A fire table names no winner, and two headlines stuck at 0% would say nothing."""
    winners = {meaning.winner for meaning in recipe.meanings} - {"neither"}
    sides = [side for side in _SIDES if side in winners or (winners and not recipe.tailored)]
    return [{"label": f"{side.title()} wins", "chance": f'winner == "{side}"'} for side in sides]


def _means(kind: str, outcomes: Collection[str]) -> list[Entry]:
    names = [name for side in _SIDES if (name := f"{side}_{kind}") in outcomes]
    return [{"label": f"{OUTCOMES[name]}, mean", "mean": name} for name in names]


def _plots(recipe: Recipe, formulas: Formulas) -> Iterator[Entry]:
    inputs, wins = formulas.controls.inputs, _wins(recipe)
    losses, retreats = _means("loss", formulas.outcomes), _means("retreat", formulas.outcomes)

    def curve(title: str, along: str, figures: list[Entry]) -> list[Entry]:
        labels = [each["label"] for each in figures]
        return [{"title": title, "curve": along, "of": labels}] if figures and along in inputs else []

    def bars(title: str, axis: str, figures: list[Entry]) -> list[Entry]:
        return [{"title": title, "axis": axis, "bars": [each["mean"] for each in figures]}] if figures else []

    yield {"title": "Results", "axis": "Result", "bars": ["result"]}
    for at in formulas.called if recipe.tailored else ():
        yield {"title": recipe.tables[at].title, "axis": "Result", "bars": [formulas.results[at]]}
    yield from curve("Mean steps lost in each column", "column", losses)
    yield from bars("Losses", "Steps lost", losses)
    yield from curve("Chance of winning in each column", "column", wins)
    if any(meaning.attacker_retreat or meaning.defender_retreat for meaning in recipe.meanings):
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


def _written(recipe: Recipe) -> Document:
    tables = table_entries(recipe)
    formulas = Formulas(recipe, tables, controls(recipe))
    inputs = formulas.controls.inputs
    outcomes: Entry = {name: OUTCOMES[name] for name in formulas.outcomes}
    if "winner" in outcomes:
        outcomes["winner"] = {"label": OUTCOMES["winner"], "values": WINNERS}
    if recipe.tailored:
        outcomes |= {formulas.results[at]: recipe.tables[at].title for at in formulas.called}
    hit = [{"label": "Defender loses a step or more", "chance": "defender_loss > 0"}]
    losses = _means("loss", outcomes)
    fight = _fight(inputs)
    procedure = {
        "tables": list(tables),
        "outcomes": outcomes,
        "rules": formulas.text(),
        "aid": aid_steps(recipe, inputs),
        "inputs": inputs,
        "headlines": [
            *(_wins(recipe) or hit * ("defender_loss" in outcomes)),
            *(losses or _means("retreat", outcomes)),
        ],
        "plots": list(_plots(recipe, formulas)),
        "luck": _luck(outcomes),
        "fight": fight,
    }
    cited = {"suggested": any("suggested" in fields for fields in formulas.fields), "wear": fight}
    return Document.checked(
        {
            "procedures": {PROCEDURE: procedure},
            "tables": tables,
            "rulings": {key: ruling for key, ruling in _RULINGS.items() if cited[key]},
        }
    )


def _unwritten() -> Document:
    """What stands in for the formulas of a recipe that is unsound."""
    return Document.checked({"procedures": {PROCEDURE: {"outcomes": ["result"], "rules": ""}}})


def with_recipe(document: Document, recipe: Recipe) -> Document:
    """The document with this recipe, and with the procedure, tables and rulings written afresh from it."""
    spare = [code for targets in document.targets.values() for code in targets.results]
    recipe = completed(recipe, spare)
    try:
        written = _written(recipe)
    except ExplorerError:
        written = _unwritten()
    situations = document.procedures[PROCEDURE].situations
    procedure = written.procedures[PROCEDURE].but(situations=situations)
    return document.but(
        recipe=recipe, procedures={PROCEDURE: procedure}, tables=written.tables, rulings=written.rulings
    )


def plain_document(recipe: Recipe, title: str = "My game", **settings: object) -> Document:
    """A new game of a plain table. `settings` are the document's other ones, such as `targets`."""
    return with_recipe(_unwritten().but(title=title, **settings), recipe)


def recipe_of(document: Document) -> Recipe:
    """The recipe of a document that must be a plain table."""
    if document.recipe is None:
        raise InputError(f"{document.title} is not a plain table.")
    return document.recipe


def check_written(document: Document) -> None:
    """Raise whatever kept a recipe's formulas from being written."""
    if document.recipe and not document.tables:
        _written(document.recipe)


def taken_over(document: Document) -> Document:
    """The same game with no recipe, so that its formulas are the user's to change."""
    return document.but(recipe=None)
