"""A game file's outcomes, headline figures and plots."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from explorer.core.chance import Chance
from explorer.core.errors import InputError, unknown
from explorer.core.inputs import Input, Number
from explorer.core.measures import Favour, Measure, Outcome, chance_of, mean_of
from explorer.core.notation import in_words
from explorer.core.plots import Bars, Curve, Grid, Joint, Ledger, Plot, StatusLadder, Track
from explorer.core.sides import side_of
from explorer.rules.defaults import record
from explorer.rules.document import HeadlineEntry, LuckEntry, OutcomeEntry, PlotEntry, ProcedureEntry
from explorer.rules.formulas import kinds
from explorer.rules.formulas.grid import squares
from explorer.rules.formulas.kinds import NUMBER, NUMERIC, TEXT, TRUTH, Kind
from explorer.rules.formulas.rule import Calculation, Rule

Calculate = Callable[[str, str, Mapping[str, Kind]], Calculation]  # From a formula, its place, and its names.


def outcome_entries(entry: ProcedureEntry) -> dict[str, OutcomeEntry]:
    given = entry.outcomes if isinstance(entry.outcomes, dict) else dict.fromkeys(entry.outcomes, "")
    return {name: OutcomeEntry(label=each) if isinstance(each, str) else each for name, each in given.items()}


def value_names(entry: OutcomeEntry) -> dict[Any, str] | None:
    """An outcome's declared values in order, each with its label."""
    if not isinstance(entry.values, dict):
        return {each: in_words(str(each)) for each in entry.values} if entry.values else None
    if entry.values.keys() == {"false", "true"}:
        return {False: entry.values["false"], True: entry.values["true"]}
    return dict(entry.values)


def outcome_record(entry: ProcedureEntry, rule: Rule) -> type[Any]:
    fields = {}
    for name, each in outcome_entries(entry).items():
        kind, texts = rule.kinds[name], kinds.named(rule.kinds[name], "text")
        names = value_names(each)
        if not names and len(texts) == len(kind):
            order = {text: at for at, text in reversed(list(enumerate(rule.texts)))}
            names = {
                text: in_words(text) for text in sorted(texts, key=lambda text: order.get(text, len(order)))
            }
        holds = bool if kind == TRUTH else int | Fraction if kind <= NUMERIC else str
        label, side = each.label or in_words(name), side_of(name, entry.sides)
        fields[name] = holds, Outcome(label, side, names, each.fractions)
    made: type[Any] = record("Outcome", fields)
    return made


def _numeric(calculation: Calculation, where: str) -> Calculation:
    if not calculation.kind <= NUMERIC:
        why = " Does a table that it rests on hold words?" if calculation.kind >= NUMBER | TEXT else ""
        raise InputError(
            f"{where}: this must be a number, and may be {kinds.in_words(calculation.kind)}.{why}"
        )
    return calculation


def _condition(calculation: Calculation, where: str) -> Calculation:
    if "text" in kinds.sorts(calculation.kind):
        raise InputError(
            f'{where}: this must be true or false, and may be text. Compare it, such as state == "broken".'
        )
    return calculation


def headline(
    entry: HeadlineEntry,
    procedure: ProcedureEntry,
    rule: Rule,
    inputs: Mapping[str, Kind],
    calculate: Calculate,
) -> Measure:
    where, side = f"headline {entry.label!r}", entry.side or side_of(entry.label, procedure.sides)
    if bool(entry.chance) == bool(entry.mean):
        raise InputError(f"{where}: give either a chance or a mean.")
    score = calculate(entry.chance or entry.mean, where, rule.kinds)
    if entry.chance:
        measure = chance_of(_condition(score, where), entry.label, side, score.reads)
    elif _numeric(score, where) and entry.mean in rule.kinds:
        measure = mean_of(entry.mean, entry.label, side)
    else:

        def mean(chance: Chance[Any]) -> Fraction:
            return chance.mean(score, score.reads)

        measure = Measure(entry.label, mean, "mean", side)
    if entry.mean and rule.certain.issuperset(score.reads):
        measure = measure._replace(style="amount")
    if not entry.note:
        return measure
    # Where a name is both an input and an outcome, it is the input.
    outcomes = {f"{name} " if name in inputs else name: kind for name, kind in rule.kinds.items()}
    holds = _condition(calculate(entry.note_when, where, {**inputs, **outcomes}), where)
    read = tuple(name for name in holds.reads if name in outcomes)

    def note(situation: Any, chance: Chance[Any]) -> str:
        """A condition on outcomes must hold however the dice fall."""
        ends = chance.only(read).weights if read else [[None] * len(outcomes)]
        return entry.note if all(holds((*situation, *end)) for end in ends) else ""

    return measure._replace(note=note)


def favour(entry: LuckEntry, rule: Rule, calculate: Calculate) -> Favour:
    return Favour(entry.who, entry.by, _numeric(calculate(entry.score, "luck", rule.kinds), "luck"))


def plot(
    entry: PlotEntry,
    rule: Rule,
    outcomes: Mapping[str, Outcome],
    inputs: Mapping[str, Input],
    headlines: Sequence[Measure],
) -> Plot:
    def known(what: str, among: Mapping[str, object], *names: str) -> None:
        for name in names:
            if name not in among:
                raise InputError(f"plot {entry.title!r}: {unknown(what, name, among)}")

    if entry.bars:
        known("outcome", outcomes, *entry.bars)
        return Bars(entry.title, entry.axis or entry.title, entry.bars)
    if entry.joint:
        known("outcome", outcomes, *entry.joint)
        return Joint(entry.title, *entry.joint)
    if entry.curve and entry.of:
        figures = {each.label: each for each in headlines}
        known("input", inputs, entry.curve)
        known("headline", figures, *entry.of)
        return Curve(entry.title, entry.curve, tuple(figures[label] for label in entry.of))
    if entry.grid:
        known("name", {each.name: 0 for each in rule.wordings if each.role == "sets"}, entry.grid)
        return Grid(entry.title, partial(squares, entry.grid))
    if entry.ledger:
        added = {each.name: 0 for each in rule.wordings if each.role == "changes"}
        known("running total", added, *entry.ledger)
        sliders = {name: each for name, each in inputs.items() if isinstance(each, Number)}
        known("slider", sliders, *filter(None, [entry.limit]))
        return Ledger(entry.title, entry.axis or entry.title, entry.limit)
    if not entry.ladder:
        raise InputError(f"plot {entry.title!r}: give bars, joint, grid, ladder, ledger, or curve with of.")
    for start, end, *gone in entry.ladder:
        known("input", inputs, start)
        known("outcome", outcomes, end, *gone)
        known(
            f"value of {end} named",
            {str(each): 0 for each in outcomes[end].names or ()},
            *map(str, inputs[start].values()),
        )
    return StatusLadder(entry.title, tuple(Track(*each) for each in entry.ladder))
