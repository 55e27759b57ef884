"""One big attack, against two in turn by parts of the same force."""

from __future__ import annotations

import json
from collections.abc import Mapping
from fractions import Fraction
from functools import partial
from math import ceil
from typing import TYPE_CHECKING, NamedTuple

from explorer.analysis.fight_chain import Chain, Ending, Setup, SideState, Until, carry_over_of
from explorer.analysis.fight_solving import Finish, finishing
from explorer.analysis.fights import setup_of
from explorer.analysis.measuring import Amount, Asked, cell_of, read_measure, read_number
from explorer.analysis.study import Inputs, Job, finish, stage, study
from explorer.language.solver.chain import check_precision
from explorer.model.chance import Chance, certain
from explorer.model.errors import InputError, Prohibited
from explorer.model.inputs import AUTO
from explorer.model.measures import Measure, means
from explorer.model.procedure import Procedure
from explorer.render.sheets import Sheet

if TYPE_CHECKING:
    import pandas as pd

LOSSES = {name: means(Ending)[name] for name in ("attacker_loss", "defender_loss")}


class _Position(NamedTuple):
    """How things stand after an attack."""

    result: str  # Of that attack.
    attacker: SideState  # The whole attacking force.
    defender: SideState


class Plan(NamedTuple):
    """How one way of attacking ends."""

    endings: Chance[Ending]
    defender_beaten: Fraction  # An ending cannot tell: one in which the attacker dies may hide a retreat.


class Split(NamedTuple):
    """Both ways of attacking."""

    together: Plan
    in_turn: Plan
    waves: tuple[dict[str, int], dict[str, int]]  # What each of the two attacks has of the shared inputs.

    def figures(self, measures: Mapping[str, Measure]) -> dict[str, tuple[Amount, Amount]]:
        """Each figure for one attack, and for two."""
        figures: dict[str, tuple[Amount, Amount]] = {
            "defender_beaten": (self.together.defender_beaten, self.in_turn.defender_beaten)
        }
        for name, measure in measures.items():
            figures[name] = measure.of(self.together.endings), measure.of(self.in_turn.endings)
        return figures

    def sheet(self, measures: Mapping[str, Measure], exact: bool = False) -> Sheet:
        """Those figures, in a row for each plan."""
        figures = self.figures(measures)
        rows = []
        for plan in zip(("one attack", "two in turn"), *figures.values(), strict=True):
            rows.append([cell_of(value, exact) for value in plan])
        words = "The chance that the defender is beaten, and the mean losses, over the whole plan"
        return Sheet(["plan", *figures], rows, {"Figures": words})


def _position(chain: Chain, reserve: int, state: int) -> _Position:
    ours, theirs = chain.sides(state)
    whole = SideState(ours.left + reserve, None, ours.gave_way or not ours.left)
    return _Position(chain.ending(state).result, whole, theirs)


def _positions(chain: Chain, ended: Finish, reserve: int) -> Chance[_Position]:
    if ended.cycles:
        raise InputError("An attack here can go on for ever. Set a number of rounds.")
    return ended.states.map(partial(_position, chain, reserve))


def _attacking(whole: Chain, wave: Chain, before: Chance[_Position]) -> Job[Chance[_Position]]:
    """How things stand after a part of the force has attacked, wherever the fight was not yet over."""
    may_break_off = whole.stops.attacker_breaks_at or whole.setup.until
    fights: dict[tuple[SideState, int], tuple[Chain, Finish]] = {}
    after: dict[_Position, Chance[_Position]] = {}
    kept = 0
    for done, position in enumerate(before.weights):
        if whole.result(position.attacker._replace(gave_way=False), position.defender):
            after[position] = certain(position)
            continue
        reserve = position.attacker.left - wave.attacker.force.size
        key = position.defender, reserve if may_break_off else 0
        if key not in fights:
            chain = wave.against(*key)
            progress = done / len(before.weights)
            ended = yield from stage(finishing(chain), progress, progress)
            chain.fought.clear()
            fights[key] = chain, ended
        after[position] = _positions(*fights[key], reserve)
        kept += len(after[position].weights)
        check_precision(before.total * after[position].total, kept)
    return before.then(after.__getitem__)


def why_not_split(setup: Setup) -> str:
    """Why the attacker's force cannot truly be shared out between two attacks; empty if it can."""
    procedure = setup.procedure
    situation = setup.situation
    sharing = carry_over_of(procedure).sharing
    if not sharing.shared:
        return "No input gives the size of the attacker's force, so there is nothing to share out."
    if procedure.column and getattr(situation, procedure.column.name) != AUTO:
        return "A column is picked, so each part would attack on the same column as the whole force."
    if sharing.same_column:
        return "The column does not follow from the force, so each part would attack as well as the whole."
    if sharing.unplaced:
        name = sharing.unplaced[0]
        return (
            f"It is not known which side takes {name} from the first attack into the second. "
            f"Name it attacker_{name} or defender_{name}."
        )
    doubtful = [name for name in sharing.doubtful if getattr(situation, name)]
    if not doubtful:
        return ""
    names = json.dumps([*sharing.shared, *doubtful], ensure_ascii=False)
    setting = f"shared = {names} in the procedure's fight section"
    if procedure.volatile:  # Only a rule in Python is.
        setting = f"@explorer.procedure(shared={names})"
    return (
        f"Each part would have all of {' and '.join(doubtful)}. Say which inputs make up the force: "
        f"write {setting}, leaving out any that both parts keep whole."
    )


def _waves(setup: Setup, first_share: Fraction) -> tuple[dict[str, int], dict[str, int]]:
    first = {}
    second = {}
    for name in carry_over_of(setup.procedure).sharing.shared:
        amount = getattr(setup.situation, name)
        first[name] = ceil(amount * first_share)
        second[name] = amount - first[name]
    return first, second


def _plan(whole: Chain, positions: Chance[_Position]) -> Plan:
    def ending(position: _Position) -> Ending:
        result = whole.result(position.attacker, position.defender) or position.result
        return whole.ended(result, position.attacker, position.defender)

    beaten = positions.mean(lambda position: whole.beaten(position.defender))
    return Plan(positions.map(ending), beaten)


def splitting(setup: Setup, first_share: Fraction) -> Job[Split]:
    """Each attack is a fight with the same settings. The second meets what the first left."""
    if not 0 < first_share < 1:
        raise InputError("The first attack's share lies between 0 and 1, such as 0.5 or '60%'.")
    if reason := why_not_split(setup):
        raise InputError(f"This attack cannot be split in two. {reason}")
    waves = _waves(setup, first_share)
    try:
        situations = [setup.procedure.inputs.fill(wave, setup.situation) for wave in waves]
    except InputError:
        raise InputError("This attack is too small to be split that way.") from None
    whole = Chain(setup)
    first, second = (Chain(setup._replace(situation=situation)) for situation in situations)
    if first.attacker.force.size + second.attacker.force.size != whole.attacker.force.size:
        raise InputError(
            "This attack cannot be split in two. The parts' sizes do not add up to the whole force's. "
            "The fight's shared inputs must be those that the attacker's size counts."
        )

    ended = yield from stage(finishing(whole), 0, 0.3)
    together = _positions(whole, ended, 0)
    in_turn = whole.start.map(lambda state: _Position("undecided", *whole.sides(state)))
    try:
        in_turn = yield from stage(_attacking(whole, first, in_turn), 0.3, 0.4)
        in_turn = yield from stage(_attacking(whole, second, in_turn), 0.4, 1)
    except Prohibited as reason:
        raise Prohibited(f"One of the two smaller attacks cannot be made. {reason}") from None
    return Split(_plan(whole, together), _plan(whole, in_turn), waves)


@study
def split_attack(
    procedure: Procedure,
    /,
    *measures: Asked,
    first_share: float | Fraction | str = Fraction(1, 2),
    until: Until | None = None,
    exact: bool = False,
    inputs: Inputs,
) -> pd.DataFrame:
    """One attack with the whole force, against one each by two parts of it in turn.

    The second part attacks even if the first has retreated. A force that cannot be shared is refused.

    Args:
        procedure: A procedure, such as `galicia.combat`.
        measures: Further columns, over `result` and each side's `_left` and `_loss`.
        first_share: How much of the force makes the first attack.
        until, inputs: As for `fight`, except that each attack lasts one round unless `rounds` is given.
        exact: Give fractions, not floats.

    Example:
        >>> analysis.split_attack(galicia.combat, attack=24, first_share="2/3").iloc[:, 0].tolist()
        ['one attack', 'two in turn']
    """
    setup = setup_of(procedure, inputs, until, rounds=1)
    named = dict(LOSSES)
    for asked in measures:
        measure = read_measure(asked, Ending)
        name = asked if isinstance(asked, str) else measure.label
        named[name] = measure
    split = finish(splitting(setup, read_number(first_share, "first_share")))
    return split.sheet(named, exact).frame()
