"""The formulas that a plain table writes for itself."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from explorer.gamefile.document import Modifier, Recipe, TableEntry, multiplier
from explorer.gamefile.recipe.plain_inputs import OUTCOMES, RESERVED, free_name, switches_of
from explorer.gamefile.recipe.tables import (
    EFFECTS,
    MAIN,
    MODIFIERS,
    checked_headings,
    columns_of,
    fields_in,
    table_key,
)
from explorer.model.bands import Bands
from explorer.model.dice import dice
from explorer.model.odds import Rounding
from explorer.model.sides import ATTACKER, DEFENDER, Side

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
_ENEMIES: dict[Side, Side] = {ATTACKER: DEFENDER, DEFENDER: ATTACKER}


def _quoted(text: str) -> str:
    escaped = re.sub(r'["\\\x00-\x1f]', lambda found: f"\\x{ord(found[0]):02x}", text)
    return f'"{escaped}"'


def _words(text: str) -> str:
    """The user's words for a comment or a reason, where braces, brackets and # mean something."""
    text = re.sub(r"[#\x00-\x1f]", " ", text)
    return " ".join(text.translate(str.maketrans("{[]}", "(())")).split())


def _under(opening: str, *lines: str) -> Lines:
    """A block, unless it would be empty."""
    if lines:
        yield opening
    for line in lines:
        yield f"    {line}"


def _cell(modifier: Modifier, effect: str) -> str:
    return f"{MODIFIERS}[{_quoted(modifier.label)}, {_quoted(EFFECTS[effect])}]"


class Names(NamedTuple):
    """The names that the formulas make up, clear of any that the modifiers have."""

    drm: str
    then: str
    then_column: str
    results: list[str]  # One for each table.


def names_of(recipe: Recipe) -> Names:
    """The names for a recipe, sound or not."""
    taken = {*RESERVED, "true", "false", *map(table_key, range(len(recipe.tables)))}
    taken.update(switch.name for switch in switches_of(recipe))
    if recipe.modifiers:
        taken.add(MODIFIERS)
    drm, then, then_column = (free_name(name, taken) for name in ("modifier", "next_table", "next_column"))
    further = [free_name(chart.title, taken, "further") for chart in recipe.tables[1:]]
    return Names(drm, then, then_column, ["result", *further])


class FormulaWriter:
    """Writes the rules of a sound recipe, given its tables and the names of its inputs.

    A modifier's cell with no effect gets no line, so that the rules stay short and its input sets no column.
    With `every_cell` it does, for rules that will not be written again when that cell is edited.
    """

    def __init__(
        self, recipe: Recipe, tables: Mapping[str, TableEntry], inputs: Collection[str], *, every_cell: bool
    ) -> None:
        self.recipe = recipe
        self.rules = recipe.rules
        self.inputs = inputs
        self.every_cell = every_cell
        self.names = names_of(recipe)
        self.fields = [fields_in(tables[table_key(at)]) for at in range(len(recipe.tables))]
        self.outcomes = [name for name in OUTCOMES if not recipe.tailored or self._sets(name)]
        titles = {meaning.then for meaning in recipe.meanings}
        self.called = [at for at, chart in enumerate(recipe.tables) if chart.title in titles]

    def text(self) -> str:
        """All the formulas, with a blank line between their stages."""
        stages = []
        if "column" in self.inputs:
            heading = ["## Column", "# A column that is picked outright skips these steps."]
            stages.append([*heading, *_under('if column == "auto":', *self._column())])
        stages.append([*self._die_modifier(), *self._roll()])
        stages.append(
            ["## Result", "# What each code does is set in the table's results.", *self._effects(0)]
        )
        stages.extend(list(self._further_roll(at)) for at in self.called)
        stages.append(list(self._blank_result(0)))
        return "\n".join("\n".join(lines) + "\n" for lines in stages if lines)

    def _sets(self, outcome: str) -> bool:
        if outcome == "result":
            return True
        return any(getattr(meaning, outcome) not in (0, "neither") for meaning in self.recipe.meanings)

    def _modifiers_with(self, effect: str) -> Iterator[tuple[Modifier, str]]:
        """The modifiers whose cell for an effect is read, each with the line that tests for it."""
        for modifier, switch in zip(self.recipe.modifiers, switches_of(self.recipe), strict=True):
            if effect in modifier.effects:
                yield modifier, f"if {switch.test}:"
            elif self.every_cell:
                idle = 0 if effect in ("shift", "drm") else 1
                yield modifier, f"if {switch.test} and {_cell(modifier, effect)} != {idle}:"

    # The column

    def _strength(self, name: str) -> Lines:
        factors = []
        for modifier, test in self._modifiers_with(name):
            cell, words = _cell(modifier, name), _words(modifier.name)
            factors.append(multiplier(getattr(modifier, name)))
            lines: list[str] = []
            if name == "attack" and not factors[-1]:
                why = _quoted(f"No attack can be made: {words} leaves no attack strength.")
                lines.extend(_under(f"if {cell} == 0:", f"forbid({why})"))
            if name in self.inputs:
                lines.append(f"{name} *= {cell}  # {words}: {name} becomes {{{name}}}")
            yield from _under(test, *lines)
        if name not in self.inputs or not factors:
            return
        way = self.rules.fractions
        is_rounded = way != "keep" and (self.every_cell or any(factor.denominator > 1 for factor in factors))
        if is_rounded:
            rounded = f"round_{way}({name})"
            yield from _under(f"if {name} != {rounded}:", f"{name} = {rounded}  # {name} rounded {way}")
        may_be_zeroed = name == "defense" and (self.every_cell or 0 in factors)
        may_vanish = may_be_zeroed or (is_rounded and way == "down")
        if may_vanish and self.rules.columns in ("odds", "percent"):
            yield from _under(f"if {name} == 0:", f"{name} = 1  # {name} 0 counts as 1.")

    def _first_column(self, *, stops: bool) -> str:
        kind, rounding = self.rules.columns, self.rules.rounding
        if kind == "names":
            return f"column = band({MAIN}, start)  # before shifts"
        if kind == "odds":
            function, arguments = "odds", [MAIN, "attack", "defense"]
            words = f"{{attack}} against {{defense}}, {_ROUNDINGS[rounding]}"
            if rounding != "down":
                arguments.append(f'"{rounding}"')
        else:
            figure, words = _FIGURES[kind]
            function, arguments = "band", [MAIN, figure]
        if "heading" in self.inputs:
            arguments.append("heading=heading")
            words = f"{{heading}}, {words}"
        if kind != "odds" and not stops:
            arguments.append("stops=False")
        return f"column = {function}({', '.join(arguments)})  # {words}"

    def _forbids_no_firepower(self) -> bool:
        rules = self.rules
        if not (
            rules.columns == "firepower" and rules.needs_firepower and rules.below in ("stop", "modifier")
        ):
            return False
        bands = checked_headings(rules.columns, self.recipe.tables[0].headings[0][1:])
        return isinstance(bands, Bands) and bands.rung(0) < 0

    def _column(self) -> Lines:
        rules = self.rules
        stopping = [test for end, test in _PAST.items() if getattr(rules, end) == "stop"]
        yield from self._strength("attack")
        yield from self._strength("defense")
        if self._forbids_no_firepower():
            yield from _under("if attack == 0:", 'forbid("There is no firepower to attack with.")')
        yield self._first_column(stops=len(stopping) == len(_PAST))
        # Only odds go on past the table's ends, so other columns always stop there before shifting.
        holds = rules.shift_order == "hold_first" if rules.columns == "odds" else len(stopping) == 1
        if holds and stopping and rules.columns != "names":
            yield from _under(f"if {' or '.join(stopping)}:", "column = stop(column)  # stops at {column}")
        for modifier, test in self._modifiers_with("shift"):
            yield from _under(test, f"column += {_cell(modifier, 'shift')}")
        yield "column += shift  # other shifts"
        if rules.below == "prohibited":
            why = "No attack can be made below the {stop(column)} column."
            yield from _under("if below(column):", f'forbid("{why}")')

    # The roll

    def _die_modifier(self) -> Lines:
        rules, drm = self.rules, self.names.drm
        thrown = dice(self.recipe.tables[0].dice)
        yield "## Die roll" + ", moved by rows" * thrown.by_rows + ", moved by throws" * thrown.by_throws
        yield f"{drm} = 0"
        for modifier, test in self._modifiers_with("drm"):
            yield from _under(test, f"{drm} += {_cell(modifier, 'drm')}")
        for end, columns_past in _PAST.items():
            if getattr(rules, end) == "modifier":
                step = getattr(rules, f"{end}_drm")
                sign = "-" if step < 0 else "+"
                amount = columns_past if abs(step) == 1 else f"{abs(step)} * {columns_past}"
                yield f"{drm} {sign}= {amount}  # {{{columns_past}}} column(s) {end} the table"
        yield f"{drm} += drm  # other modifiers"
        for cap, sign, words in ((rules.most_drm, ">", "at most"), (rules.least_drm, "<", "at least")):
            if cap is not None:
                yield from _under(f"if {drm} {sign} {cap}:", f"{drm} = {cap}  # in all {words} {{{drm}:+}}.")

    def _roll(self) -> Lines:
        column = "column, " if "column" in self.inputs else ""
        roll = f"result = roll({MAIN}, {column}drm={self.names.drm})"
        ends = [end for end in _PAST if getattr(self.rules, end) == "result"]
        if not ends:
            yield roll
            return
        for keyword, end in zip(("if", "elif"), ends, strict=False):
            code = _quoted(getattr(self.rules, f"{end}_result"))
            automatic = f"result = meaning({MAIN}, {code})  # off the table, with no roll"
            yield from _under(f"{keyword} {_PAST[end]}:", automatic)
        yield from _under("else:", roll)

    # What a result does. `at` is its table's place; the first table sets each outcome, and others add to it.

    def _effects(self, at: int) -> Lines:
        result, fields = self.names.results[at], self.fields[at]
        if "suggested" in fields:
            yield from _under(f"if {result}.suggested:", "pass  # the meaning is not confirmed [suggested]")
        sides = [side for side in _ENEMIES if f"{side}_loss" in self.outcomes]
        for side in sides:
            yield from self._loss(at, side)
        for side in sides:
            if f"{side}_match" in fields and _ENEMIES[side] in sides:
                yield from self._matched_loss(at, side)
        for side in _ENEMIES:
            yield from self._retreat(at, f"{side}_retreat")
        if "winner" in fields or (not at and "winner" in self.outcomes):
            yield "winner = " + self._field_or(at, "winner", "winner" if at else '"neither"')
        if len(self.called) > 1 and ("then" in fields or not at):
            yield from self._next_roll(at)

    def _field_or(self, at: int, field: str, otherwise: str) -> str:
        if field in self.fields[at]:
            return f"{self.names.results[at]}.{field} or {otherwise}"
        return otherwise

    def _field_or_zero(self, at: int, field: str) -> str:
        if field in self.fields[at]:
            return f"{self.names.results[at]}.{field}"
        return "0"

    def _loss_terms(self, at: int, side: Side) -> list[str]:
        """The steps that one table's result takes, short of elimination or matching."""
        result = self.names.results[at]
        terms = {
            "loss": f"{result}.{side}_loss",
            "percent": f"round_up({side}_steps * {result}.{side}_percent / 100)",
        }
        return [term for name, term in terms.items() if f"{side}_{name}" in self.fields[at]]

    def _loss(self, at: int, side: Side) -> Lines:
        loss, steps = f"{side}_loss", f"{side}_steps"
        terms = self._loss_terms(at, side)
        if not at and not terms:
            yield f"{loss} = 0"
        elif not at and len(terms) == 1:
            yield f"{loss} = min({terms[0]}, {steps})"
        elif terms:
            sign = "+=" if at else "="
            for term in terms:
                yield f"{loss} {sign} {term}"
                sign = "+="
            yield f"{loss} = min({loss}, {steps})"
        if f"{side}_eliminated" in self.fields[at]:
            yield from _under(f"if {self.names.results[at]}.{side}_eliminated:", f"{loss} = {steps}")

    def _matched_loss(self, at: int, side: Side) -> Lines:
        result, enemy, loss = self.names.results[at], _ENEMIES[side], f"{side}_loss"
        theirs = f"{enemy}_loss"
        if at:  # Only what this result took is matched.
            theirs = f"min({' + '.join(self._loss_terms(at, enemy)) or 0}, {enemy}_steps)"
            if f"{enemy}_eliminated" in self.fields[at]:
                theirs = f"({enemy}_steps if {result}.{enemy}_eliminated else {theirs})"
        yield from _under(
            f"if {result}.{side}_match:",
            f"{loss} += round_up({theirs} * {result}.{side}_match)",
            f"{loss} = min({loss}, {side}_steps)",
        )

    def _retreat(self, at: int, name: str) -> Lines:
        if at and name in self.fields[at]:
            yield f"{name} += {self.names.results[at]}.{name}"
        elif not at and (name in self.outcomes or name in self.fields[at]):
            yield f"{name} = {self._field_or_zero(at, name)}"

    # Further tables

    @property
    def _names_a_column(self) -> bool:
        return any("then_column" in fields for fields in self.fields)

    @property
    def _same_column(self) -> str:
        return "column" if "column" in self.inputs else "0"

    def _next_roll(self, at: int) -> Lines:
        """Where several tables may be called, each roll notes which comes next."""
        yield f"{self.names.then} = {self._field_or_zero(at, 'then')}"
        if self._names_a_column:
            as_before = self.names.then_column if at else self._same_column
            yield f"{self.names.then_column} = {self._field_or(at, 'then_column', as_before)}"

    def _further_roll(self, at: int) -> Lines:
        chart, result = self.recipe.tables[at], self.names.results[at]
        if len(self.called) == 1:
            then, column = self._field_or_zero(0, "then"), self._field_or(0, "then_column", self._same_column)
        elif self._names_a_column:
            then, column = self.names.then, self.names.then_column
        else:
            then, column = self.names.then, self._same_column
        arguments = [table_key(at)]
        if len(columns_of(chart)) > 1:
            arguments.append(column)
        lines = [f"{result} = roll({', '.join(arguments)})", *self._effects(at)]
        yield f"## {_words(chart.title)}"
        if self.recipe.tailored:
            yield f'{result} = "Not rolled"'
            lines.extend(self._blank_result(at))
        yield from _under(f"if {then} == {_quoted(chart.title)}:", *lines)

    def _blank_result(self, at: int) -> Lines:
        result = self.names.results[at]
        if "" in self.recipe.tables[at].results:
            yield from _under(f'if {result} == "":', f'{result} = "(blank)"')
