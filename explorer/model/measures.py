"""Outcomes as the user reads them, and the single figures drawn from a distribution."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, Literal, NamedTuple, get_args, get_type_hints

from explorer.model.chance import Chance
from explorer.model.notation import amount
from explorer.model.record import Record, Situation, annotated
from explorer.model.sides import Side, side_of

MOST_HEADLINES = 4


class Outcome(NamedTuple):
    """Annotates a field of a procedure's outcome. Fields that are not numbers name their values, in order."""

    label: str
    side: Side | None = None
    names: Mapping[object, str] | None = None
    fractions: bool = False  # JSON gives even its whole values as text, so that they are all of one type.

    def show(self, value: object) -> str:
        """A value in the user's words."""
        if self.names:
            return self.names[value]
        if isinstance(value, bool):
            return "Yes" if value else "No"
        if isinstance(value, Fraction):
            return amount(value)
        return str(value)


class Measure(NamedTuple):
    """One figure drawn from a procedure's outcomes, such as a chance of winning or a mean loss."""

    label: str
    of: Callable[[Chance[Any]], Fraction]  # From outcomes of the one kind that it was made for.
    style: Literal["chance", "mean", "amount"]
    side: Side | None = None
    note: Callable[[Situation, Chance[Record]], str] | None = None  # Words to go beside it.
    # An outcome with too many values for each to be a headline. The page shows its likeliest in this place.
    stands_for: str = ""
    shown: bool = True  # Above the results, if it is a headline.

    def show(self, value: Fraction) -> str:
        """The figure as it is printed."""
        if self.style == "amount":
            return amount(value)
        if self.style == "chance":
            return percent(value)
        return decimal(value)


class Ranking(NamedTuple):
    """Ranks outcomes for one side, to say how lucky a roll was."""

    who: str
    by: str  # The score in words. Empty where the score is not enough to judge a roll by.
    score: Callable[[Record], int | Fraction]


def mean_of(outcome: str, label: str, side: Side | None = None) -> Measure:
    """The mean of one outcome."""
    return Measure(label, lambda chance: chance.field_mean(outcome), "mean", side)


def chance_of(
    event: Callable[..., object], label: str, side: Side | None = None, fields: tuple[str, ...] = ()
) -> Measure:
    """The chance of an event. `fields` are the outcomes that the event reads, if they are known."""

    def holds(outcome: object) -> bool:
        return bool(event(outcome))

    return Measure(label, lambda chance: chance.mean(holds, fields), "chance", side)


def chance_of_value(name: str, declared: Outcome, value: object) -> Measure:
    """The chance that an outcome has one value."""
    words = declared.show(value)
    if declared.names:
        words = str(value).replace("_", " ")
    label = f"{declared.label}: {words}"
    return chance_of(lambda outcome: getattr(outcome, name) == value, label, side_of(str(value)), (name,))


def means(record: type) -> dict[str, Measure]:
    """The mean of each numeric field of an outcome; of a yes-or-no field, its chance."""
    hints = get_type_hints(record)
    found = {}
    for name, outcome in annotated(record, Outcome).items():
        kinds = set(get_args(hints[name]) or [hints[name]])
        if hints[name] is bool:
            found[name] = mean_of(name, outcome.label, outcome.side)._replace(style="chance")
        elif kinds <= {int, Fraction}:
            found[name] = mean_of(name, f"{outcome.label}, mean", outcome.side)
    return found


def rounded(value: Fraction | float, places: int = 0) -> int:
    """A figure in units of its last decimal place. Halves go away from zero, wherever one is printed."""
    part, whole = value.as_integer_ratio()
    scale: int = 10**places
    units = (2 * scale * abs(part) + whole) // (2 * whole)
    return -units if part < 0 else units


def decimal(value: Fraction | float, places: int = 2) -> str:
    """A figure to so many decimal places: 1/8 is `0.13`."""
    return f"{rounded(value, places) / 10**places:.{places}f}"


def percent(share: Fraction | float, places: int = 1) -> str:
    """A chance that is not 0 or 1 never prints as 0% or 100%."""
    scale = 10**places
    units = rounded(share, places + 2)
    if units == 0 and share > 0:
        return f"<{1 / scale:.{places}f}%"
    if units == 100 * scale and share < 1:
        return f">{100 - 1 / scale:.{places}f}%"
    return f"{units / scale:.{places}f}%"


def exact(value: Fraction | float) -> str:
    """A fraction, or a decimal where it is rounded or too long to read."""
    if not isinstance(value, float) and value.denominator < 10**7:
        return str(value)
    digits = f"{float(value):.9g}"
    # A long fight's chances can lie nearer to 0 or 1 than these digits can tell.
    return {"0": "<1e-300", "1": ">0.999999999"}.get(digits, digits) if 0 < value < 1 else digits
