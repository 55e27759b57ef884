"""Combat on a user's table: strengths to a column, a roll, and any table that the result calls."""

from fractions import Fraction
from functools import cache
from math import ceil, floor
from typing import Any, NamedTuple

from explorer.core.chance import Chance, certain
from explorer.core.errors import LimitError, Prohibited
from explorer.core.inputs import AUTO
from explorer.core.notation import amount, shift_words
from explorer.core.rulings import Ruling
from explorer.core.table import Tables
from explorer.core.working import Line, Working
from explorer.rules.format1.controls import Aftermath, Controls
from explorer.rules.format1.description import Description
from explorer.rules.format1.headings import Scale
from explorer.rules.format1.tables import EFFECTS, HEADINGS, MAIN, MODIFIERS, Code, table_key

MOST_BRANCHES = 200_000
SUGGESTED = Ruling(
    "Suggested meanings",
    "A result that nobody has described takes the meaning that its code usually has. "
    "An unfamiliar code counts as no effect.",
    "A table does not say what its codes mean. Confirm or change them on the Describe tab.",
)
_ROUNDINGS = {"down": "rounded down", "nearest": "to the nearest", "toward_even": "rounded toward 1:1"}


class Effect(NamedTuple):
    name: str
    shift: int
    drm: int
    attack: Fraction = Fraction(1)
    defense: Fraction = Fraction(1)


class Battle(NamedTuple):
    column: int
    drm: int
    automatic: str | None  # The result past the table's end, which needs no roll.
    attacker_steps: int
    defender_steps: int


class Combat:
    """The two halves of the procedure, for one description."""

    def __init__(self, description: Description, controls: Controls) -> None:
        self.rules, self.switches = description.rules, controls.switches
        self.chart = description.tables[0]
        self.scales = {row[0]: Scale(self.rules.columns, row[1:]) for row in self.chart.headings}
        self.keys = {chart.title: table_key(index) for index, chart in enumerate(description.tables)}

    def assess(self, attack: Any, tables: Tables, working: Working) -> Battle:
        crt = tables[MAIN]
        effects = [
            Effect(tables[MODIFIERS].rows[row], *(working.read(tables[MODIFIERS], row, at) for at in EFFECTS))
            for row, (name, value) in enumerate(self.switches)
            if getattr(attack, name) == value
        ]
        effects.append(Effect("other", attack.shift, attack.drm))

        line = working.line("Column", chain=True)
        if attack.column == AUTO:
            column, automatic = self._column(attack, effects, line, tables, working)
        elif attack.column not in crt.columns:  # Asked of a pinned baseline from before the column was added.
            raise Prohibited(f"This table has no column {attack.column}.")
        else:
            column, automatic = crt.columns.index(attack.column), None
            line.add("picked directly: strengths and shifts ignored")
            line.add(attack.column, crt, final=True)
            working.select(crt, column)

        drm = 0
        if automatic is None and any(each.drm for each in effects):
            line = working.line("Die roll")
            for each in effects:
                if each.drm:
                    line.add(f"{each.name}: {each.drm:+}{' rows' if crt.dice and crt.dice.by_rows else ''}")
                    drm += each.drm
        guessed = {row[column].text or "blank": 0 for row in crt.values if row[column].meaning.suggested}
        if guessed:
            codes = ", ".join(list(guessed)[:8]) + (" and more" if len(guessed) > 8 else "")
            working.line("Results").add(f"meanings not confirmed: {codes}", crt, SUGGESTED)
        return Battle(column, drm, automatic, attack.attacker_steps, attack.defender_steps)

    def _strength(self, whose: str, attack: Any, effects: list[Effect], line: Line) -> Fraction:
        strength = Fraction(getattr(attack, whose, 1))
        for each in effects:
            times = getattr(each, whose)
            if not times and whose == "attack":
                raise Prohibited(f"No attack can be made: {each.name} leaves no attack strength.")
            if times != 1 and hasattr(attack, whose):
                line.add(f"{each.name}: {whose} {amount(strength)} × {amount(times)}", "Modifiers")
                strength *= times
        if self.rules.fractions != "keep" and strength.denominator > 1:
            strength = Fraction(ceil(strength) if self.rules.fractions == "up" else floor(strength))
            line.add(f"{whose} rounded {self.rules.fractions}: {strength}")
        if not strength and self.rules.columns in ("odds", "percent"):
            line.add(f"{whose} 0 counts as 1")
            return Fraction(1)
        return strength

    def _column(
        self, attack: Any, effects: list[Effect], line: Line, tables: Tables, working: Working
    ) -> tuple[int, str | None]:
        rules, crt = self.rules, tables[MAIN]
        heading = getattr(attack, "heading", self.chart.headings[0][0])
        scale = self.scales[heading]
        strengths = [self._strength(whose, attack, effects, line) for whose in ("attack", "defense")]
        if rules.columns == "names":
            rung = crt.columns.index(attack.start)
            line.add(attack.start, crt)
        else:
            rung, words = scale.reach(strengths[0], strengths[1], rules.rounding)
            inexact = scale.ladder and scale.ladder.odds(rung) != strengths[0] / strengths[1]
            line.add(
                f"{words}{f', {_ROUNDINGS[rules.rounding]}' if inexact else ''}: {scale.label(rung)}", crt
            )
        before = scale.hold(rung)

        shifts = [each for each in effects if each.shift]
        # Only odds go on past the table's ends, so other columns always stop there before shifting.
        holds = rules.shift_order == "hold_first" or not scale.ladder
        if shifts and holds and rung != before and (rules.below if rung < 0 else rules.above) == "stop":
            rung = before
            line.add(f"stops at {scale.label(rung)}", crt)
        for each in shifts:
            line.add(f"{each.name}: {shift_words(each.shift)}")
            rung += each.shift

        column = scale.hold(rung)
        end, result = (rules.below, rules.below_result) if rung < 0 else (rules.above, rules.above_result)
        working.select(crt, column, before=before)
        if rung != column and end == "prohibited":
            raise Prohibited(f"No attack can be made below the {scale.label(0)} column.")
        if rung != column and end == "result":
            guess = SUGGESTED if self.chart.results[result].suggested else None
            line.add(f"off the table: {result} without a roll", crt, guess, final=True)
            return column, result
        if HEADINGS in tables:
            working.read(tables[HEADINGS], heading, column)
            line.add(f"{heading}, {scale.label(column)}", tables[HEADINGS])
        line.add(crt.columns[column], crt, final=True)
        return column, None

    def roll(self, battle: Battle, tables: Tables) -> Chance[Aftermath]:
        steps = battle.attacker_steps, battle.defender_steps
        branches = 0

        def follow(code: Code, column: int) -> Chance[Aftermath]:
            nonlocal branches
            meaning = code.meaning
            ours = _steps_lost(meaning.attacker_loss, steps[0], _steps_lost(meaning.defender_loss, steps[1]))
            theirs = _steps_lost(meaning.defender_loss, steps[1], ours)
            retreats = meaning.attacker_retreat, meaning.defender_retreat
            first = Aftermath(code.text or "(blank)", ours, theirs, *retreats, meaning.winner)
            if not meaning.then:
                return certain(first)
            key = self.keys[meaning.then]
            columns = tables[key].columns
            column = (
                columns.index(meaning.then_column) if meaning.then_column else min(column, len(columns) - 1)
            )
            second = called(key, column)
            branches += len(second.weights)
            if branches > MOST_BRANCHES:
                raise LimitError(f"These tables call one another in more than {MOST_BRANCHES:,} ways.")
            return second.map(lambda more: _together(first, more, steps))

        @cache
        def called(key: str, column: int) -> Chance[Aftermath]:
            return tables[key].roll(column).then(lambda code: follow(code, column))

        if battle.automatic is not None:
            return follow(Code(battle.automatic, self.chart.results[battle.automatic]), battle.column)
        rolled = tables[MAIN].roll(battle.column, battle.drm, name="Combat roll")
        return rolled.then(lambda code: follow(code, battle.column))


def _steps_lost(loss: int | str, steps: int, enemy_loss: int = 0) -> int:
    if isinstance(loss, int):
        return min(loss, steps)
    if loss in ("match", "half match"):
        return min(enemy_loss if loss == "match" else (enemy_loss + 1) // 2, steps)
    return steps if loss == "all" else ceil(Fraction(int(loss[:-1]) * steps, 100))


def _together(first: Aftermath, second: Aftermath, steps: tuple[int, int]) -> Aftermath:
    """Losses and retreats add up. The later table has the last word on who wins, if it names a side."""
    return Aftermath(
        first.result,
        min(first.attacker_loss + second.attacker_loss, steps[0]),
        min(first.defender_loss + second.defender_loss, steps[1]),
        first.attacker_retreat + second.attacker_retreat,
        first.defender_retreat + second.defender_retreat,
        first.winner if second.winner == "neither" else second.winner,
    )
