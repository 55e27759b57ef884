"""What a procedure gets from the names of its inputs and outcomes, where its author says no more."""

import re
from collections import namedtuple
from collections.abc import Mapping, Sequence
from keyword import iskeyword
from operator import attrgetter, itemgetter
from typing import Annotated, Any
from unicodedata import is_normalized

from explorer.core.carry import CarryOver
from explorer.core.chance import Chance
from explorer.core.errors import InputError
from explorer.core.inputs import UNGROUPED, Group, Input, Number, annotated
from explorer.core.luck import Balance
from explorer.core.measures import Favour, Measure, Outcome, chance_of, means
from explorer.core.notation import in_words
from explorer.core.plots import Bars, Curve, Joint, Plot
from explorer.core.sides import ATTACKER, DEFENDER, SIDES, Side, side_of
from explorer.rules.carrying import from_names
from explorer.rules.document import FightEntry
from explorer.rules.fight_plan import LOSSES, follows_from_names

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


def favour(outcome: type[Any]) -> Favour:
    return Balance(outcome, annotated(outcome, Outcome)).favour()


def carry_over(outcome: type[Any], inputs: Mapping[str, Input]) -> CarryOver | None:
    """The fight of a procedure that says nothing of one, if its names allow it."""
    if not follows_from_names(inputs, outcome._fields):
        return None
    return from_names(inputs, outcome._fields, FightEntry())
