"""A game file's outcomes, headline figures and plots."""

import re
from collections import namedtuple
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from keyword import iskeyword
from operator import attrgetter, itemgetter
from typing import Annotated, Any
from unicodedata import is_normalized

from explorer.gamefile.document import (
    FightEntry,
    HeadlineEntry,
    LuckEntry,
    OutcomeEntry,
    PlotEntry,
    ProcedureEntry,
)
from explorer.gamefile.fights import LOSSES, follows_from_names, from_names
from explorer.language import kinds
from explorer.language.kinds import NUMBER, NUMERIC, TEXT, TRUTH, Kind
from explorer.language.rule import Calculation, Rule
from explorer.language.squares import squares
from explorer.model.carry import CarryOver
from explorer.model.chance import Chance
from explorer.model.errors import InputError, unknown
from explorer.model.inputs import UNGROUPED, Group, Input, Number
from explorer.model.measures import Measure, Outcome, Ranking, chance_of, mean_of, means
from explorer.model.notation import in_words
from explorer.model.plots import Bars, Curve, Grid, Joint, Ledger, Plot, StatusLadder, Track
from explorer.model.record import Situation, annotated
from explorer.model.sides import ATTACKER, DEFENDER, SIDES, Side, side_of
from explorer.model.trace import Balance

MOST_HEADLINES = 4
_NO_RESULT = ("none", "nobody", "neither", "nothing", "no_effect")


def record(
    name: str, fields: Mapping[str, tuple[Any, object]], defaults: Mapping[str, object] | None = None
) -> Any:
    """A NamedTuple whose fields have these types and annotations."""
    for word in fields:
        # Python reads some letters as others, such as a ligature as two.
        if iskeyword(word) or not (word.isidentifier() and is_normalized("NFKC", word)) or word[0] == "_":
            raise InputError(f"{word!r} cannot name an input or an outcome. Choose another word.")
    made: Any = namedtuple(name, fields)  # type: ignore[misc]
    made.__annotations__ = {name: Annotated[kind, note] for name, (kind, note) in fields.items()}
    made._field_defaults = dict(defaults or {})
    return made


def placed(name: str, called: Mapping[Side, str] | None = None) -> tuple[str, Group]:
    """An input's label and group: `attacker_steps` is Steps, under Attacker."""
    side = side_of(name, called)
    if not side:
        return in_words(name), UNGROUPED
    return in_words(name.partition("_")[2] or name), Group((called or {}).get(side, in_words(side)), side)


def headlines(outcome: type[Any]) -> tuple[Measure, ...]:
    """Who wins, if an outcome says so; each side's means; then each outcome's mean or chances, in order."""

    def chance_of_value(name: str, value: object, label: str) -> Measure:
        return chance_of(lambda result: getattr(result, name) == value, label, side_of(str(value)), (name,))

    declared = annotated(outcome, Outcome)
    winners = (declared["winner"].names or ()) if "winner" in declared else ()
    wins = [chance_of_value("winner", side, f"{in_words(side)} wins") for side in SIDES if side in winners]
    numeric, ranked = means(outcome), list[tuple[int, Measure]]()
    for name, each in declared.items():
        ranked += [(not each.side, numeric[name])] if name in numeric else []
        for value in (it for it in each.names or () if name != "winner" or it not in SIDES):
            label = f"{each.label}: {str(value).replace('_', ' ')}"
            ranked.append((1 + (value in _NO_RESULT), chance_of_value(name, value, label)))
    return (*wins, *(figure for _, figure in sorted(ranked, key=itemgetter(0))))[:MOST_HEADLINES]


def likeliest(outcomes: Mapping[str, Outcome], chance: Chance[Any]) -> tuple[Measure, ...]:
    """Headline figures for outcomes that are all free text: the commonest values of the first."""
    name, declared = next(iter(outcomes.items()))

    def measure(value: object) -> Measure:
        label = f"{declared.label}: {declared.show(value)}"
        return chance_of(lambda end: getattr(end, name) == value, label, None, (name,))

    weights = chance.map(attrgetter(name)).weights
    return tuple(map(measure, sorted(weights, key=lambda value: -weights[value])[:MOST_HEADLINES]))


def plots(outcome: type[Any], inputs: Mapping[str, Input], figures: Sequence[Measure]) -> tuple[Plot, ...]:
    """Bars for each outcome, with the two sides' like ones together; and a curve along the first slider."""
    paired: dict[str, list[str]] = {}
    numeric = means(outcome)
    for name in outcome._fields:
        sided = name.startswith((f"{ATTACKER}_", f"{DEFENDER}_")) and name in numeric
        paired.setdefault(name.partition("_")[2] if sided else f" {name}", []).append(name)
    declared = annotated(outcome, Outcome)
    titles = {key: in_words(key) if names[1:] else declared[names[0]].label for key, names in paired.items()}
    titles |= {"loss": "Losses"} if len(paired.get("loss", ())) > 1 else {}
    made: list[Plot] = [Bars(titles[key], titles[key], tuple(names)) for key, names in paired.items()]
    slider = next(
        (name for name, each in inputs.items() if isinstance(each, Number) and each.high > each.low), None
    )
    if slider and figures:
        made.insert(1, _curve(slider, figures))
    if set(LOSSES) <= numeric.keys():
        made.append(Joint("Both sides' losses together", *LOSSES))
    return tuple(made)


def _curve(slider: str, figures: Sequence[Measure]) -> Curve:
    """Of the first figures that share an axis. Two lines for one side would look alike."""
    alike: list[Measure] = []
    for each in figures:
        if each.style == figures[0].style and not (each.side and each.side in [it.side for it in alike]):
            alike.append(each)
    # The legend may give only the sides, so the title says what the lines have in common.
    whats = {each.label.partition(" ")[2] if len(alike) > 1 else each.label for each in alike}
    what = whats.pop() if len(whats) == 1 else ""
    what = "chance of winning" if what == "wins" else re.sub(r"(.+), mean$", r"mean \1", what).lower()
    return Curve(in_words(f"{what} by {in_words(slider).lower()}"), slider, tuple(alike))


def default_ranking(outcome: type[Any]) -> Ranking:
    return Balance(outcome, annotated(outcome, Outcome)).ranking()


def carry_over(outcome: type[Any], inputs: Mapping[str, Input]) -> CarryOver | None:
    """The fight of a procedure that says nothing of one, if its names allow it."""
    if not follows_from_names(inputs, outcome._fields):
        return None
    return from_names(inputs, outcome._fields, FightEntry())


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

    def note(situation: Situation, chance: Chance[Any]) -> str:
        """A condition on outcomes must hold however the dice fall."""
        ends = chance.only(read).weights if read else [[None] * len(outcomes)]
        return entry.note if all(holds((*situation, *end)) for end in ends) else ""

    return measure._replace(note=note)


def ranking(entry: LuckEntry, rule: Rule, calculate: Calculate) -> Ranking:
    return Ranking(entry.who, entry.by, _numeric(calculate(entry.score, "luck", rule.kinds), "luck"))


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
