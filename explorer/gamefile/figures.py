"""A procedure's outcomes, headline figures and plots: as its file declares them, or else by default."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from fractions import Fraction
from functools import partial
from operator import attrgetter

from explorer.gamefile.document import (
    FightEntry,
    HeadlineEntry,
    OutcomeEntry,
    PlotEntry,
    ProcedureEntry,
)
from explorer.gamefile.fights import LOSSES, check_known, follows_from_names, from_names
from explorer.language import kinds
from explorer.language.kinds import NUMBER, NUMERIC, TEXT, TRUTH, Kind
from explorer.language.rule import Calculation, Rule
from explorer.language.scope import Components
from explorer.language.squares import squares
from explorer.model.carry import CarryOver
from explorer.model.chance import Chance
from explorer.model.errors import InputError
from explorer.model.force_inputs import ForceInput
from explorer.model.inputs import Input, Number
from explorer.model.measures import (
    MOST_HEADLINES,
    Measure,
    Outcome,
    Ranking,
    chance_of,
    chance_of_value,
    mean_of,
    means,
)
from explorer.model.notation import in_words
from explorer.model.plots import Bars, Curve, Grid, Joint, Ledger, Plot, StatusLadder, Track
from explorer.model.record import Record, Situation, annotated, record_type
from explorer.model.sides import SIDES, Side, side_of
from explorer.model.trace import Balance

_NO_RESULT = ("none", "nobody", "neither", "nothing", "no_effect")


# Defaults, which follow from the outcomes' names and kinds. Rules in Python have them too.


def default_headlines(outcome: type[Record]) -> tuple[Measure, ...]:
    """Who wins, if an outcome says so; each side's means; then each outcome's mean or chances, in order."""
    outcomes = annotated(outcome, Outcome)
    numeric = means(outcome)
    headlines = []
    winner = outcomes.get("winner", Outcome(""))
    for side in SIDES:
        if side in (winner.names or ()):
            wins = chance_of_value("winner", winner, side)
            headlines.append(wins._replace(label=f"{in_words(side)} wins"))
    names_the_sides = bool(headlines)
    headlines += [numeric[name] for name in numeric if outcomes[name].side]

    non_results = []  # Such as “nobody”, which get only the room that is left.
    for name, declared in outcomes.items():
        if name in numeric and not declared.side:
            headlines.append(numeric[name])
        values = list(declared.names or ())
        if name == "winner":
            values = [value for value in values if value not in SIDES]
        chances = {value: chance_of_value(name, declared, value) for value in values}
        results = [chances[value] for value in values if value not in _NO_RESULT]
        non_results += [chances[value] for value in values if value in _NO_RESULT]
        is_too_many = len(headlines) + len(results) > MOST_HEADLINES
        if is_too_many and not (name == "winner" and names_the_sides):
            results = [measure._replace(stands_for=name) for measure in results]
        headlines += results
    return (*headlines, *non_results)[:MOST_HEADLINES]


def likeliest_headlines(outcomes: Mapping[str, Outcome], chance: Chance[Record]) -> tuple[Measure, ...]:
    """Headline figures for outcomes that are all free text: the commonest values of the first."""
    name, declared = next(iter(outcomes.items()))
    weights = chance.map(attrgetter(name)).weights
    likeliest = sorted(weights, key=weights.__getitem__, reverse=True)[:MOST_HEADLINES]
    return tuple(chance_of_value(name, declared, value)._replace(stands_for=name) for value in likeliest)


def default_plots(
    outcome: type[Record], inputs: Mapping[str, Input], headlines: Sequence[Measure]
) -> tuple[Plot, ...]:
    """Bars for each outcome, a curve along the first slider, and both sides' losses together."""
    plots: list[Plot] = [*_default_bars(outcome)]
    sliders: list[Number] = []
    for declared in inputs.values():
        if isinstance(declared, ForceInput) and not declared.named:
            sliders.append(declared.chief_count())
        elif isinstance(declared, Number) and declared.high > declared.low:
            sliders.append(declared)
    if sliders and headlines:
        plots.insert(1, _default_curve(sliders[0].name, headlines))
    if means(outcome).keys() >= set(LOSSES):
        plots.append(Joint("Both sides' losses together", *LOSSES))
    return tuple(plots)


def _default_bars(outcome: type[Record]) -> list[Bars]:
    """Like numbers of the two sides, such as `attacker_loss` and `defender_loss`, share one chart."""
    outcomes = annotated(outcome, Outcome)
    numeric = means(outcome)
    charts: dict[tuple[bool, str], list[str]] = {}
    for name in outcome._fields:
        first_word, _, rest = name.partition("_")
        is_sided = first_word in SIDES and bool(rest) and name in numeric
        charts.setdefault((is_sided, rest if is_sided else name), []).append(name)
    bars = []
    for (_, what), names in charts.items():
        if len(names) == 1:
            title = outcomes[names[0]].label
        elif what == "loss":
            title = "Losses"
        else:
            title = in_words(what)
        bars.append(Bars(title, title, tuple(names)))
    return bars


def _default_curve(slider: str, headlines: Sequence[Measure]) -> Curve:
    """Of the first figures that share an axis. Two lines for one side would look alike."""
    lines: list[Measure] = []
    for headline in headlines:
        side_is_drawn = headline.side and any(line.side == headline.side for line in lines)
        if headline.style == headlines[0].style and not side_is_drawn:
            lines.append(headline)
    title = f"{_in_common(lines)} by {in_words(slider).lower().replace('.', ': ')}"
    return Curve(in_words(title), slider, tuple(lines))


def _in_common(lines: Sequence[Measure]) -> str:
    """What a curve's lines all show, since its legend may give only their sides."""
    what = lines[0].label
    if len(lines) > 1:
        without_sides = {line.label.partition(" ")[2] for line in lines}
        if len(without_sides) > 1:
            return "chances" if lines[0].style == "chance" else "means"
        what = without_sides.pop()
    if what == "wins":
        return "chance of winning"
    return re.sub(r"(.+), mean$", r"mean \1", what).lower()


def default_ranking(outcome: type[Record]) -> Ranking:
    """How lucky a roll was, as far as the outcomes' names tell."""
    return Balance(outcome, annotated(outcome, Outcome)).ranking()


def default_carry_over(outcome: type[Record], inputs: Mapping[str, Input]) -> CarryOver | None:
    """The fight of a procedure that says nothing of one, if its names allow it."""
    if not follows_from_names(inputs, outcome._fields):
        return None
    return from_names(inputs, outcome._fields, FightEntry())


# What a file declares.


def outcome_entries(entry: ProcedureEntry) -> dict[str, OutcomeEntry]:
    """Every outcome in its long form. A file may give only its name, or only its label."""
    if not isinstance(entry.outcomes, dict):
        return {name: OutcomeEntry() for name in entry.outcomes}
    return {
        name: OutcomeEntry(label=given) if isinstance(given, str) else given
        for name, given in entry.outcomes.items()
    }


def value_names(entry: OutcomeEntry) -> dict[object, str]:
    """An outcome's declared values in order, each with its label."""
    if not isinstance(entry.values, dict):
        return {value: in_words(str(value)) for value in entry.values or ()}
    if entry.values.keys() == {"false", "true"}:
        return {False: entry.values["false"], True: entry.values["true"]}
    return dict(entry.values.items())


def _written_values(kind: Kind, rule: Rule) -> dict[object, str]:
    """The values of an outcome that is always one of some texts, in the order that the rule writes them."""
    texts = kinds.named(kind, "text")
    if len(texts) != len(kind):
        return {}
    in_order = [text for text in rule.texts if text in texts]
    return {text: in_words(text) for text in [*in_order, *texts]}


def _python_type(kind: Kind) -> object:
    if kind == TRUTH:
        return bool
    if kind <= NUMERIC:
        return int | Fraction
    return str


def outcome_record(entry: ProcedureEntry, rule: Rule) -> type[Record]:
    """The named tuple of a procedure's outcomes."""
    fields = {}
    for name, given in outcome_entries(entry).items():
        kind = rule.kinds[name]
        label = given.label or in_words(name)
        names = value_names(given) or _written_values(kind, rule) or None
        fields[name] = _python_type(kind), Outcome(label, side_of(name, entry.sides), names, given.fractions)
    return record_type("Outcome", fields)


class Figures:
    """Makes the headlines, plots and ranking of one procedure in a game file."""

    def __init__(
        self,
        key: str,
        entry: ProcedureEntry,
        rule: Rule,
        input_kinds: Mapping[str, Kind],
        components: Components,
    ) -> None:
        self.outcome = outcome_record(entry, rule)
        self._key = key
        self._entry = entry
        self._rule = rule
        self._input_kinds = input_kinds
        self._components = components

    def headlines(self) -> tuple[Measure, ...]:
        """Those that are declared, or else the default ones."""
        return tuple(map(self._headline, self._entry.headlines)) or default_headlines(self.outcome)

    def plots(self, inputs: Mapping[str, Input], headlines: Sequence[Measure]) -> tuple[Plot, ...]:
        """Those that are declared, or else the default ones."""
        plots = []
        for entry in self._entry.plots:
            try:
                plots.append(self._plot(entry, inputs, headlines))
            except InputError as error:
                raise error.within(f"plot {entry.title!r}") from None
        if sum(isinstance(plot, Ledger) for plot in plots) > 1:
            raise InputError("A procedure has at most one ledger.")
        return tuple(plots) or default_plots(self.outcome, inputs, headlines)

    def ranking(self) -> Ranking | None:
        """What says how lucky a roll was. None for a procedure that never rolls."""
        luck = self._entry.luck
        if not self._rule.rolls:
            return None
        if not luck:
            return default_ranking(self.outcome)
        return Ranking(luck.who, luck.by, self._number(luck.score, "luck"))

    def _number(self, formula: str, where: str) -> Calculation:
        """A formula over the outcomes that must give a number."""
        calculation = Calculation(formula, f"{self._key}, {where}", self._components, self._rule.kinds)
        if calculation.kind <= NUMERIC:
            return calculation
        message = f"{where}: this must be a number, and may be {kinds.in_words(calculation.kind)}."
        if calculation.kind >= NUMBER | TEXT:
            message += " Does a table that it rests on hold words?"
        raise InputError(message)

    def _condition(self, formula: str, where: str, names: Mapping[str, Kind]) -> Calculation:
        calculation = Calculation(formula, f"{self._key}, {where}", self._components, names)
        if "text" in kinds.sorts(calculation.kind):
            raise InputError(
                f"{where}: this must be true or false, and may be text. "
                'Compare it, such as state == "broken".'
            )
        return calculation

    def _headline(self, entry: HeadlineEntry) -> Measure:
        where = f"headline {entry.label!r}"
        side = entry.side or side_of(entry.label, self._entry.sides)
        if bool(entry.chance) == bool(entry.mean):
            raise InputError(f"{where}: give either a chance or a mean.")
        if entry.chance:
            event = self._condition(entry.chance, where, self._rule.kinds)
            measure = chance_of(event, entry.label, side, event.reads)
        else:
            measure = self._mean(entry, where, side)
        note = self._note(entry, where) if entry.note else None
        return measure._replace(note=note, shown=entry.shown)

    def _mean(self, entry: HeadlineEntry, where: str, side: Side | None) -> Measure:
        score = self._number(entry.mean, where)
        if entry.mean in self._rule.kinds:
            measure = mean_of(entry.mean, entry.label, side)
        else:
            measure = Measure(entry.label, lambda chance: chance.mean(score, score.reads), "mean", side)
        if self._rule.certain.issuperset(score.reads):
            return measure._replace(style="amount")
        return measure

    def _note(self, entry: HeadlineEntry, where: str) -> Callable[[Situation, Chance[Record]], str]:
        outcomes = {}
        for name, kind in self._rule.kinds.items():
            # Where a name is both an input and an outcome, it is the input. No formula can name `loss `.
            outcomes[f"{name} " if name in self._input_kinds else name] = kind
        holds = self._condition(entry.note_when, where, {**self._input_kinds, **outcomes})
        outcomes_read = tuple(name for name in holds.reads if name in outcomes)

        def note(situation: Situation, chance: Chance[Record]) -> str:
            """A condition on outcomes must hold however the dice fall."""
            endings: Collection[Sequence[object]] = [[None] * len(outcomes)]
            if outcomes_read:
                endings = chance.only(outcomes_read).weights.keys()
            if all(holds((*situation, *ending)) for ending in endings):
                return entry.note
            return ""

        return note

    def _plot(self, entry: PlotEntry, inputs: Mapping[str, Input], headlines: Sequence[Measure]) -> Plot:
        if entry.bars:
            check_known("outcome", entry.bars, self.outcome._fields)
            return Bars(entry.title, entry.axis or entry.title, entry.bars)
        if entry.joint:
            check_known("outcome", entry.joint, self.outcome._fields)
            return Joint(entry.title, *entry.joint)
        if entry.curve and entry.of:
            by_label = {headline.label: headline for headline in headlines}
            parts = [part.name for declared in inputs.values() for part in declared.parts()]
            check_known("input", [entry.curve], [*inputs, *parts])
            check_known("headline", entry.of, by_label)
            return Curve(entry.title, entry.curve, tuple(by_label[label] for label in entry.of))
        if entry.grid:
            check_known("name", [entry.grid], self._names_in_steps("sets"))
            return Grid(entry.title, partial(squares, entry.grid))
        if entry.ledger:
            return self._ledger(entry, inputs)
        if entry.ladder:
            return self._status_ladder(entry, inputs)
        raise InputError("give bars, joint, grid, ladder, ledger, or curve with of.")

    def _names_in_steps(self, role: str) -> Collection[str]:
        return dict.fromkeys(step.name for step in self._rule.wordings if step.role == role)

    def _ledger(self, entry: PlotEntry, inputs: Mapping[str, Input]) -> Ledger:
        check_known("running total", entry.ledger, self._names_in_steps("changes"))
        if entry.limit:
            sliders = [name for name, declared in inputs.items() if isinstance(declared, Number)]
            check_known("slider", [entry.limit], sliders)
        return Ledger(entry.title, entry.axis or entry.title, entry.limit)

    def _status_ladder(self, entry: PlotEntry, inputs: Mapping[str, Input]) -> StatusLadder:
        outcomes = annotated(self.outcome, Outcome)
        for start, end, *gone in entry.ladder:
            check_known("input", [start], inputs)
            check_known("outcome", [end, *gone], outcomes)
            states = [str(state) for state in inputs[start].values()]
            rungs = [str(rung) for rung in outcomes[end].names or ()]
            check_known(f"value of {end} named", states, rungs)
        return StatusLadder(entry.title, tuple(Track(*names) for names in entry.ladder))
