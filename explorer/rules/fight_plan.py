"""The plan of a fight: the defaults that follow from a rule's names, under what a `fight` section says."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Final

from explorer.core.errors import InputError, unknown
from explorer.core.inputs import Choice, Column, Input, Number
from explorer.core.notation import in_words
from explorer.core.rulings import Ruling
from explorer.core.sides import ATTACKER, DEFENDER, SIDES, Side, side_of
from explorer.rules.document import FightEntry, HarmEntry, SideEntry

Inputs = Mapping[str, Input]

HEADCOUNT: Final[dict[Side, str]] = {ATTACKER: "attackers", DEFENDER: "defenders"}
STEPS: Final[dict[Side, str]] = {ATTACKER: "attacker_steps", DEFENDER: "defender_steps"}
STRENGTHS: Final[dict[Side, tuple[str, ...]]] = {ATTACKER: ("attack",), DEFENDER: ("defense", "defence")}
FORCES = (*HEADCOUNT.values(), *STEPS.values(), *STRENGTHS[ATTACKER], *STRENGTHS[DEFENDER])
LOSSES = ("attacker_loss", "defender_loss")


@dataclass(frozen=True)
class Harm:
    """How a round's outcome harms one side. An empty formula never holds."""

    loss: str
    retreats: str
    routs: str
    carries: Mapping[str, str]  # Each input of the next round, and the outcome that it is.


@dataclass(frozen=True)
class SidePlan:
    size: str
    wears: tuple[str, ...]
    next: str
    harm: Harm


def is_amount(declared: Input | None) -> bool:
    """Whether an input is a slider, or a list of whole numbers."""
    if isinstance(declared, Choice) and not isinstance(declared, Column):
        return all(type(option) is int for option in declared.options)
    return isinstance(declared, Number)


def owner(name: str, inputs: Inputs) -> Side | None:
    """The side that an input belongs to, by its name or its group."""
    return side_of(name) or inputs[name].group.side


def check_known(what: str, names: Collection[str], among: Collection[str]) -> None:
    for name in names:
        if name not in among:
            raise unknown(what, name, among)


def _has_both(pair: Mapping[Side, str], inputs: Inputs) -> bool:
    return all(is_amount(inputs.get(name)) for name in pair.values())


def default_size(side: Side, inputs: Inputs) -> str:
    """The input that a side's losses come off, unless told otherwise; empty if it has none."""
    return size_among(side, [name for name in FORCES if is_amount(inputs.get(name))])


def size_among(side: Side, amounts: Collection[str]) -> str:
    """The same, given the names of the inputs that are amounts."""
    for pair in (HEADCOUNT, STEPS):
        if all(name in amounts for name in pair.values()):
            return pair[side]
    candidates = (STEPS[side], HEADCOUNT[side], *STRENGTHS[side])
    return next((name for name in candidates if name in amounts), "")


def follows_from_names(inputs: Inputs, outcomes: Collection[str]) -> bool:
    """Whether a procedure can be fought on with nothing more said."""
    return set(LOSSES) <= set(outcomes) and all(default_size(side, inputs) for side in SIDES)


def side_in_doubt(entry: FightEntry, inputs: Inputs) -> Side | None:
    """A side that alone has steps as well as a headcount, so that its losses might come off either."""
    if not _has_both(HEADCOUNT, inputs) or _has_both(STEPS, inputs):
        return None
    unsaid = [side for side in SIDES if not entry.side(side).size]
    return next((side for side in unsaid if is_amount(inputs.get(STEPS[side]))), None)


def plan_harm(side: Side, entry: HarmEntry, carries: Mapping[str, str], outcomes: Collection[str]) -> Harm:
    check_known("outcome", entry.carries.values(), outcomes)
    loss, retreat = f"{side}_loss", f"{side}_retreat"
    if not entry.loss and loss not in outcomes:
        raise InputError(f'give the {side}\'s loss, such as loss = "hits", or name an outcome {loss}.')
    default_retreats = retreat if retreat in outcomes else ""
    return Harm(entry.loss or loss, entry.retreats or default_retreats, entry.routs, carries)


def plan_side(
    side: Side, entry: FightEntry, inputs: Inputs, outcomes: Collection[str], set_by_next: Collection[str]
) -> SidePlan:
    """`set_by_next` are the inputs that either side's `next` lines set."""
    said = entry.side(side)
    check_known("input", [*(said.wears or ()), *said.carries], inputs)
    size = _size(side, said, inputs)

    spoken_for = set(set_by_next)
    for either in SIDES:
        settings = entry.side(either)
        spoken_for.update([_size(either, settings, inputs), *(settings.wears or ()), *settings.carries])
    namesakes = [name for name in outcomes if name in inputs and name not in spoken_for]
    carried = {name: name for name in namesakes if (owner(name, inputs) or ATTACKER) == side}

    wears = said.wears
    if wears is None:
        counts_steps = STEPS[side] in (size, default_size(side, inputs))
        strengths = [name for name in STRENGTHS[side] if counts_steps and is_amount(inputs.get(name))]
        wears = tuple(name for name in strengths if name not in spoken_for and name not in carried)
    return SidePlan(size, wears, said.next, plan_harm(side, said, carried | said.carries, outcomes))


def _size(side: Side, said: SideEntry, inputs: Inputs) -> str:
    size = said.size.strip() or default_size(side, inputs)
    if not size:
        raise InputError(
            f'say which input the {side}\'s losses come off: {side} = {{ size = "its_name" }}. '
            f"An input named {HEADCOUNT[side]} or {STEPS[side]} needs no such line."
        )
    return size


def _listed(names: Collection[str]) -> str:
    return ", ".join(in_words(name).lower() for name in names)


def ruling_for(plans: Mapping[Side, SidePlan], inputs: Inputs, why: str) -> Ruling:
    """The plan in words, for a fight whose author gives no ruling."""
    sentences = []
    for side, plan in plans.items():
        force = _listed([plan.size]) if plan.size in inputs else "its force"
        sentence = f"The {side}'s losses come off {force}"
        if plan.wears:
            sentence += f", with {_listed(plan.wears)} falling in proportion, rounded up"
        sentences.append(f"{sentence}.")
    carried = [name for plan in plans.values() for name in plan.harm.carries]
    if carried:
        sentences.append(f"Also carried forward: {_listed(carried)}.")
    if any(plan.next for plan in plans.values()):
        sentences.append("The fight's own formulas then set the next round's inputs.")
    return Ruling("Fighting on", " ".join(sentences), why)
