"""A description's rules, written out as formulas that a designer can take over. Only lines that it needs."""

import re
from collections.abc import Iterable, Iterator, Mapping

from explorer.core.dice import dice
from explorer.core.odds import Rounding
from explorer.core.sides import ATTACKER, DEFENDER
from explorer.rules.document import TableEntry
from explorer.rules.format1.controls import OUTCOMES, DescribedInputs, free_name
from explorer.rules.format1.description import Description, Modifier, multiplier
from explorer.rules.format1.headings import checked_headings
from explorer.rules.format1.tables import EFFECTS, MAIN, MODIFIERS, columns_of, fields_in, table_key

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
    def __init__(
        self, description: Description, tables: Mapping[str, TableEntry], controls: DescribedInputs
    ) -> None:
        self.description, self.rules, self.controls = description, description.rules, controls
        self.fields = [fields_in(tables[table_key(at)]) for at in range(len(description.tables))]
        taken = {*controls.taken, *tables, "true", "false"}
        self.drm, self.then, self.then_column = (
            free_name(name, taken) for name in ("modifier", "next_table", "next_column")
        )
        self.results = ["result", *(free_name(it.title, taken, "further") for it in description.tables[1:])]
        self.outcomes = [name for name in OUTCOMES if not description.tailored or self._sets(name)]
        titles = {meaning.then for meaning in description.meanings}
        self.called = [at for at, chart in enumerate(description.tables) if chart.title in titles]

    def _sets(self, outcome: str) -> bool:
        return outcome == "result" or any(
            getattr(meaning, outcome) not in (0, "neither") for meaning in self.description.meanings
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
        rules, chart = self.rules, self.description.tables[0]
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
        rules, drm, thrown = self.rules, self.drm, dice(self.description.tables[0].dice)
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
        chart, result = self.description.tables[at], self.results[at]
        column = self._column_called()
        if len(self.called) > 1:
            then = self.then
            column = self.then_column if any("then_column" in each for each in self.fields) else column
        else:
            then = "result.then" if "then" in self.fields[0] else "0"
            column = f"result.then_column or {column}" if "then_column" in self.fields[0] else column
        yield f"## {_words(chart.title)}"
        if self.description.tailored:
            yield f'{result} = "Not rolled"'
        roll = f"{result} = roll({table_key(at)}{f', {column}' * (len(columns_of(chart)) > 1)})"
        blank = self._blank(at) if self.description.tailored else ()
        yield from _under(f"if {then} == {_quoted(chart.title)}:", roll, self._effects(at), blank)

    def _blank(self, at: int) -> Lines:
        if "" in self.description.tables[at].results:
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
