"""What a study measures: reading the measure that is asked for, working it out, and wording its figures."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from math import inf, nan
from typing import Any, NamedTuple

from explorer.language.kinds import NUMBER, NUMERIC, TEXT, TRUTH, Kind, either, in_words, kind_of, sorts
from explorer.language.procedure import FormulaProcedure
from explorer.language.rule import Calculation
from explorer.language.scope import Components
from explorer.model.chance import Chance
from explorer.model.errors import ExplorerError, InputError, Prohibited, unknown
from explorer.model.inputs import Flag
from explorer.model.measures import Measure, Outcome, chance_of, exact, means
from explorer.model.procedure import Procedure
from explorer.model.record import Record, Situation, annotated
from explorer.render.style import difference

# A measure as a user gives it. A function takes an outcome, whose fields only its own game knows.
Asked = str | Measure | Callable[[Any], object]
# Only the loss ratio is ever a float: infinite where the attacker loses nothing, NaN where nobody does.
Amount = Fraction | float
Outcomes = type[tuple[object, ...]]  # A named tuple whose fields are annotated with `Outcome`s.
Kinds = Mapping[str, Kind]

LOSS_RATIO = "loss_ratio"
MOST_CACHED_ROWS = 16_384

_COMPARISONS: dict[str, tuple[Callable[..., object], str]] = {
    ">=": (operator.ge, "{} or more"),
    "<=": (operator.le, "{} or less"),
    "=": (operator.eq, "{}"),
    "!=": (operator.ne, "not {}"),
    ">": (operator.gt, "over {}"),
    "<": (operator.lt, "under {}"),
}
_CLAUSE = re.compile(r"\s*(\w+)\s*(>=|<=|!=|==?|>|<)\s*([^<>=]+?)\s*")
_FORMULA_SIGN = re.compile(r"[-+*/%<>=(\[]|\b(?:and|or|not|if|in)\b")
_NUMBER = re.compile(r"([+-]?(?:\d{0,20}\.\d{1,20}|\d{1,20}(?:/[1-9]\d{0,20})?)(?:e-\d\d)?) ?(%?)")


def read_number(value: object, name: str) -> Fraction:
    """A number as it was written, so that 0.7 is exactly 7/10."""
    if isinstance(value, Fraction):
        return value
    found = _NUMBER.fullmatch(str(value).strip())
    if not found or ("/" in found[1] and "e" in found[1]):
        raise InputError(f"{name} takes a number such as 2, 0.7, 2/3 or 70%, not {value!r:.60}.")
    digits, percent_sign = found.groups()
    if percent_sign:
        return Fraction(digits) / 100
    return Fraction(digits)


def _loss_ratio(chance: Chance[Record]) -> Any:
    """A float where there is no ratio, though every other measure gives a fraction."""
    lost = chance.field_mean("attacker_loss")
    inflicted = chance.field_mean("defender_loss")
    if lost:
        return inflicted / lost
    return inf if inflicted else nan


def offered(record: Outcomes, headlines: Sequence[Measure] = ()) -> dict[str, Measure]:
    """The measures that have a name: headline figures by their labels, means, and the loss ratio."""
    by_name = means(record)
    if "attacker_loss" in by_name and "defender_loss" in by_name:
        by_name[LOSS_RATIO] = Measure("Loss ratio, defender to attacker", _loss_ratio, "mean")
    # A headline that is an outcome's mean keeps its place at the front, under the outcome's name.
    names = {measure.label: name for name, measure in by_name.items()}
    leading = {names.get(headline.label, headline.label): headline for headline in headlines}
    return leading | by_name


class Condition(NamedTuple):
    """One clause of an event, such as `defender_loss >= 2`."""

    outcome: str
    comparison: str
    value: object

    def words(self, declared: Outcome) -> str:
        _, wording = _COMPARISONS[self.comparison]
        return f"{declared.label}: {wording.format(declared.show(self.value))}"

    def holds(self, end: Record, declared: Outcome) -> bool:
        """Named values compare in their declared order."""
        compare, _ = _COMPARISONS[self.comparison]
        found = getattr(end, self.outcome)
        if declared.names:
            order = list(declared.names)
            return bool(compare(order.index(found), order.index(self.value)))
        return bool(compare(found, self.value))


def event(record: Outcomes, conditions: Sequence[Condition]) -> Measure:
    """The chance that every condition holds."""
    outcomes = annotated(record, Outcome)

    def holds(end: Record) -> bool:
        return all(condition.holds(end, outcomes[condition.outcome]) for condition in conditions)

    clauses = [condition.words(outcomes[condition.outcome]) for condition in conditions]
    fields = sorted({condition.outcome for condition in conditions})
    return chance_of(holds, " and ".join(clauses), None, tuple(fields))


def _read_condition(record: Outcomes, found: re.Match[str]) -> Condition:
    name = found[1]
    comparison = found[2].replace("==", "=")
    word = found[3].strip("'\"")

    outcomes = annotated(record, Outcome)
    if name not in outcomes:
        raise unknown("outcome", name, outcomes)
    values = {str(value): value for value in outcomes[name].names or ()}
    if values:
        if word not in values:
            raise unknown(name, word, values)
        return Condition(name, comparison, values[word])

    mean = means(record).get(name)
    if not mean:
        if comparison not in ("=", "!="):
            raise InputError(f"{name} has no order, so compare it with = or !=.")
        return Condition(name, comparison, word)
    if mean.style == "chance":
        return Condition(name, comparison, Flag(name).parse(word))
    return Condition(name, comparison, read_number(word, name))


def _kinds_from_types(record: Outcomes) -> Kinds:
    """What outcomes hold, where no compiler has said: those of a rule in Python, or of a fight."""
    numeric = means(record)
    found = {}
    for name, outcome in annotated(record, Outcome).items():
        if outcome.names:
            found[name] = either(map(kind_of, outcome.names))
        elif name not in numeric:
            found[name] = TEXT
        elif numeric[name].style == "chance":
            found[name] = TRUTH
        else:
            found[name] = NUMBER
    return found


def _formula(text: str, kinds: Kinds) -> Measure:
    """The mean of a formula of the outcomes; of a condition, its chance."""
    calculation = Calculation(text, "The measure", Components(), kinds)
    if calculation.kind <= TRUTH:
        return chance_of(calculation, text, None, calculation.reads)
    if not calculation.kind <= NUMERIC:
        gives = in_words(calculation.kind)
        raise InputError(f"A measure is a number or a condition, and {text!r:.60} may be {gives}.")
    return Measure(f"{text}, mean", lambda chance: chance.mean(calculation, calculation.reads), "mean")


def _read_text(text: str, record: Outcomes, kinds: Kinds) -> Measure:
    """A plain event needs no quotes, and reads better as a label. All else is a formula."""
    clauses = [_CLAUSE.fullmatch(clause) for clause in text.split(" and ")]
    if not all(clause and _is_plain(clause, kinds) for clause in clauses):
        return _formula(text, kinds)
    try:
        return event(record, [_read_condition(record, clause) for clause in clauses if clause])
    except InputError as mistake:
        try:
            return _formula(text, kinds)
        except ExplorerError:
            raise mistake from None


def _is_plain(clause: re.Match[str], kinds: Kinds) -> bool:
    """Whether a clause compares an outcome with one value. A force has too many spellings to be plain."""
    name, _, value = clause.groups()
    has_more = re.search("['\"]| or ", value.strip("'\""))
    return not has_more and "force" not in sorts(kinds.get(name, TEXT))


def read_measure(
    asked: Asked, record: Outcomes, headlines: Sequence[Measure] = (), kinds: Kinds | None = None
) -> Measure:
    """A measure's name, an event such as `defender_loss >= 2`, any other formula, or a function."""
    if isinstance(asked, Measure):
        return asked
    if callable(asked):
        name = getattr(asked, "__name__", "")
        if not name.isidentifier():
            name = "the event"
        return chance_of(asked, name.replace("_", " ").capitalize())
    named = offered(record, headlines)
    if isinstance(asked, str) and asked in named:
        return named[asked]
    if not isinstance(asked, str) or not _FORMULA_SIGN.search(asked):
        advice = "Or write an event or a formula, like 'defender_loss >= 2'."
        raise InputError(f"{unknown('measure', asked, named)} {advice}")
    return _read_text(asked.strip(), record, kinds or _kinds_from_types(record))


def outcome_kinds(procedure: Procedure) -> Kinds | None:
    """What each outcome holds, if the procedure's compiler knows."""
    if isinstance(procedure, FormulaProcedure):
        return procedure.outcome_kinds
    return None


def measure_of(procedure: Procedure, asked: Asked) -> Measure:
    """The measure of a procedure's outcomes that a user asks for."""
    return read_measure(asked, procedure.outcome, procedure.headlines, outcome_kinds(procedure))


class Inexact(Fraction):
    """A figure that was worked out in floats."""

    __slots__ = ()


def _inexact(amount: Amount) -> Amount:
    return Inexact(amount) if isinstance(amount, Fraction) else amount


def amount_of(measure: Measure, chance: Chance[Record]) -> Amount:
    """A measure's figure, which remembers it if the chances were rounded."""
    amount = measure.of(chance)
    return _inexact(amount) if chance.rounded else amount


def any_rounded(amounts: Iterable[object]) -> bool:
    """Whether any of these figures was worked out in floats."""
    return Inexact in map(type, amounts)


Meter = Callable[[Hashable], tuple[Amount, ...]]


def meter(procedure: Procedure, measures: Sequence[Measure]) -> Meter:
    """Gives the measures for an assessment. Only figures are kept: a study's rolls could fill the memory."""
    roll = procedure.rolling()

    @lru_cache(MOST_CACHED_ROWS)
    def measured(assessment: Hashable) -> tuple[Amount, ...]:
        chance = roll(assessment)
        amounts = [measure.of(chance) for measure in measures]
        if chance.rounded:
            return tuple(map(_inexact, amounts))
        return tuple(amounts)

    return measured


Gauge = Callable[[Situation], Amount | Prohibited]


def gauge(procedure: Procedure, measure: Measure) -> Gauge:
    """Gives one measure in any checked situation, or why that situation is prohibited."""
    measured = meter(procedure, [measure])

    def read(situation: Situation) -> Amount | Prohibited:
        try:
            (amount,) = measured(procedure.assessment(situation))
        except Prohibited as reason:
            return reason.with_traceback(None)
        return amount

    return read


def measure_words(measure: Measure) -> str:
    """Its label, and what kind of figure it is where the label may not say."""
    if measure.style == "chance":
        return f"{measure.label} (a chance)"
    is_unsaid = "mean" not in measure.label.lower()
    if measure.style == "mean" and is_unsaid and measure.of is not _loss_ratio:
        return f"{measure.label} (a mean)"
    return measure.label


def show(measure: Measure, amount: Amount) -> str:
    """A figure as the page prints it."""
    if isinstance(amount, Fraction):
        return measure.show(amount)
    if amount == inf:
        return "no attacker loss"
    return "no losses"


def show_change(measure: Measure, change: Amount) -> str:
    """The difference between two figures, as the page prints it."""
    if isinstance(change, Fraction):
        return difference(measure.style, change)
    return "no ratio"


class Exact(Fraction):
    """A fraction that prints as a decimal when it is long: a fight's can run to thousands of digits."""

    __slots__ = ()

    def __str__(self) -> str:
        return exact(Fraction(self))

    __repr__ = __str__


def exactly(amount: Amount) -> Amount:
    """The same figure, fit to be handed to a user."""
    if isinstance(amount, Fraction):
        return Exact(amount.numerator, amount.denominator)
    return amount


def cell_of(value: object, exact: bool) -> object:
    """A figure as a sheet holds it: a float, or a fraction if `exact`. NaN stands for no figure."""
    if isinstance(value, Fraction):
        return exactly(value) if exact else float(value)
    if value is None or isinstance(value, Prohibited):
        return nan
    return value
