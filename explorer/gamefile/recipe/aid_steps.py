"""The steps that a plain table writes for its player aid. They say in words what its formulas do."""

from collections.abc import Collection, Iterator

from explorer.gamefile.document import Recipe, multiplier
from explorer.gamefile.recipe.tables import MAIN, checked_headings, columns_of, named_columns, table_key
from explorer.model.dice import dice
from explorer.model.odds import Ladder, Rounding

_ROUNDINGS: dict[Rounding, str] = {
    "down": "Divide the attack by the defense, and round down to a {column}, in the defender's favour.",
    "nearest": "Divide the larger strength by the smaller, and take the {column} whose odds are nearest. "
    "Halfway between two, take the one further from 1:1.",
    "nearest_whole": "Divide the larger strength by the smaller, and round to the nearest whole number, "
    "a half going up. If no {column} has those odds, round them down to one.",
    "toward_even": "Divide the attack by the defense. Between two {column}s, take the one nearer 1:1.",
}
_OTHER_KINDS = {
    "percent": "Take the attack as a percentage of the defense, rounded down, and find the highest {column} "
    "that it reaches.",
    "difference": "Take the defense from the attack, and find the highest {column} that this reaches.",
    "firepower": "Find the highest {column} that the firepower reaches.",
    "names": "Start in the {column} that applies.",
}
_FAR_PAST = 10**6  # Odds beyond any table's.
_MOST_CODES_NAMED = 12


def aid_steps(recipe: Recipe, inputs: Collection[str]) -> str:
    """The `aid` of a sound recipe, whose procedure has these inputs."""
    writer = _Writer(recipe, inputs)
    lines: list[str] = []
    if "column" in inputs:
        lines += [f"## Find the {writer.column}", *writer.strengths(), *writer.first_column()]
        lines += [*writer.shifts(), ""]
    lines += ["## Roll", *writer.roll(), *writer.further_rolls(), *writer.losses()]
    return "".join(f"{line}\n" for line in lines)


def _plain(text: str) -> str:
    """The user's words, in which no brace or bracket may pass for a quotation."""
    return " ".join(text.translate(str.maketrans("{[]}", "(())")).split())


class _Writer:
    def __init__(self, recipe: Recipe, inputs: Collection[str]) -> None:
        self._recipe = recipe
        self._rules = recipe.rules
        self._inputs = inputs
        self._chart = recipe.tables[0]
        self._labels = self._chart.headings[0][1:]
        self._apart = named_columns(self._rules.columns, self._labels)
        self.column = "row" if self._chart.across else "column"  # As the table is printed.
        self._ends = {"below": f"{{{MAIN}.first}}", "above": f"{{{MAIN}.last}}"}
        if self._apart or len(self._chart.headings) > 1:
            self._ends = {"below": f"the lowest {self.column}", "above": f"the highest {self.column}"}

    def strengths(self) -> Iterator[str]:
        modifiers = self._recipe.modifiers
        changed = []
        factors = []
        for name in ("attack", "defense"):
            own = [multiplier(getattr(modifier, name)) for modifier in modifiers if name in modifier.effects]
            if own and name in self._inputs:
                changed.append(f"the {name}")
                factors += own
        if changed:
            yield f"Multiply {' and '.join(changed)} by each modifier that applies."
        has_fractions = any(factor.denominator > 1 for factor in factors)
        if has_fractions and self._rules.fractions == "keep":
            yield "- Keep any fraction."
        elif has_fractions:
            yield f"- After the last of them, round {self._rules.fractions}."
        if any(multiplier(modifier.attack) == 0 for modifier in modifiers):
            yield "- With the attack at ×0, there is no attack."
        may_vanish = 0 in factors or (has_fractions and self._rules.fractions == "down")
        if may_vanish and self._rules.columns in ("odds", "percent"):
            yield "- A strength that comes to 0 in any other way counts as 1."

    def first_column(self) -> Iterator[str]:
        rules = self._rules
        words = _OTHER_KINDS.get(rules.columns) or _ROUNDINGS[rules.rounding]
        yield words.format(column=self.column)
        if "heading" in self._inputs:
            yield "- Go by the line of headings that applies."
        if apart := [_plain(label) for label in self._apart if label.strip("-–—")]:
            yield f"- No strength or shift leads to {' or '.join(apart)}."
        if rules.columns == "odds":
            yield from self._odds_past_the_ends()
        elif rules.columns != "names":
            yield from self._numbers_past_the_ends()

    def _odds_past_the_ends(self) -> Iterator[str]:
        ladder = Ladder(self._labels)
        examples = []
        if ladder.rung(1, _FAR_PAST) < 0:
            examples.append(f"{ladder.label(-1)}, {ladder.label(-2)}")
        if ladder.rung(_FAR_PAST, 1) > ladder.top:
            examples.append(f"{ladder.label(ladder.top + 1)}, {ladder.label(ladder.top + 2)}")
        if len(examples) < 2:
            yield f"- An open-ended heading is one {self.column}, however far the odds go."
        if not examples:
            return
        listed = f" ({'; '.join(examples)} and so on)" if len(self._chart.headings) == 1 else ""
        yield f"- Past the table the odds go on in whole ratios{listed}. Each counts as a {self.column}."
        if self._rules.shift_order == "hold_first":
            for end, edge in self._ends.items():
                if getattr(self._rules, end) == "stop":
                    yield f"- Odds {end} {edge} start from {edge}, before any shift."

    def _numbers_past_the_ends(self) -> Iterator[str]:
        rules = self._rules
        if rules.columns == "firepower" and rules.needs_firepower and rules.below in ("stop", "modifier"):
            bands = checked_headings(rules.columns, self._labels)
            if bands and not isinstance(bands, Ladder) and bands.rung(0) < 0:
                yield "- With no firepower, there is no attack."
        if rules.below == rules.above == "stop":
            yield f"- A figure past either end starts from that end's {self.column}."
            return
        for end, edge in self._ends.items():
            if getattr(rules, end) == "stop":
                yield f"- A figure {end} {edge} starts from {edge}."
            else:
                yield f"- A figure {end} {edge}, however far, starts one {self.column} off the table."

    def shifts(self) -> Iterator[str]:
        way = " Right is down the table." if self._chart.across else ""
        yield f"Add up any shifts, and move that far, even off the table.{way}"
        for end, edge in self._ends.items():
            yield f"- If that ends {end} {edge}, {self._at_end(end, edge)}."

    def _at_end(self, end: str, edge: str) -> str:
        rule = getattr(self._rules, end)
        if rule == "prohibited":
            return "there is no attack"
        if rule == "result":
            code = _plain(getattr(self._rules, f"{end}_result")) or "a blank"
            return f"do not roll: the result is {code}"
        if rule == "modifier":
            drm = getattr(self._rules, f"{end}_drm")
            return f"use {edge}, with {drm:+} to the roll for each {self.column} {end} it"
        return f"use {edge}"

    def roll(self) -> Iterator[str]:
        rules = self._rules
        place = f" in that {self.column}" if "column" in self._inputs else ""
        yield f"Roll {{{MAIN}.dice}}{place}, and add any die modifiers."
        if rules.most_drm is not None:
            yield f"- All of them together, from any source, come to at most {rules.most_drm:+}."
        if rules.least_drm is not None:
            yield f"- All of them together, from any source, come to at least {rules.least_drm:+}."
        thrown = dice(self._chart.dice)
        if thrown.by_rows or thrown.by_throws:
            yield "- The first die is the tens, and the second the units."
        if thrown.by_rows:
            yield "- Each point of modifier moves the result one line of the table."
        if thrown.by_throws:
            yield "- Each point of modifier moves on to the next throw, so that 26 + 1 is 31."
        yield "Apply the result, as the table's key says."

    def further_rolls(self) -> Iterator[str]:
        charts = self._recipe.tables
        is_called = False
        for index, chart in enumerate(charts[1:], 1):
            codes_by_column = self._calls(chart.title)
            if not codes_by_column:
                continue
            is_called = True
            key = table_key(index)
            yield f"Where a result calls for {{{key}.title}}, roll {{{key}.dice}} on it, with no modifiers."
            if len(columns_of(chart)) == 1:
                continue
            line = "row" if chart.across else "column"
            for column, codes in codes_by_column.items():
                named = " or ".join(codes) if len(codes) <= _MOST_CODES_NAMED else "any other result"
                if column:
                    yield f"- After {named}, use its {line} {_plain(column)}."
                else:
                    yield f"- After {named}, use the same {line} as for the last roll."
        if is_called:
            yield "The losses and retreats of all the rolls add up. The last winner named stands."

    def _calls(self, title: str) -> dict[str, list[str]]:
        """The results that call for a table, by the column that they name."""
        codes_by_column: dict[str, list[str]] = {}
        for chart in self._recipe.tables:
            for code, meaning in chart.results.items():
                if meaning.then == title:
                    codes_by_column.setdefault(meaning.then_column, []).append(_plain(code) or "a blank")
        return codes_by_column

    def losses(self) -> Iterator[str]:
        meanings = self._recipe.meanings
        losses = {loss for meaning in meanings for loss in (meaning.attacker_loss, meaning.defender_loss)}
        if losses - {0}:
            yield "No side loses more steps than it has."
        if "half match" in losses:
            yield "- Half of the enemy's loss rounds up."
