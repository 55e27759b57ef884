"""One big attack against two smaller ones in turn."""

import json
from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from explorer.analysis.fights.chain import Chain, Setup, carry_over_of
from explorer.analysis.fights.markov import check_precision
from explorer.analysis.fights.rounds import Finish, finishing
from explorer.analysis.fights.sides import SideState
from explorer.analysis.work import Work, stage
from explorer.core.chance import Chance, certain
from explorer.core.errors import InputError, Prohibited
from explorer.core.inputs import AUTO
from explorer.core.measures import Measure, means
from explorer.core.studies import Ending, Value

LOSSES = {name: means(Ending)[name] for name in ("attacker_loss", "defender_loss")}

# The last attack's result, the whole attacking force, and the defender.
Position = tuple[str, SideState, SideState]


class Plan(NamedTuple):
    endings: Chance[Ending]
    defender_beaten: Fraction  # An ending cannot tell: one in which the attacker dies may hide a retreat.


class Split(NamedTuple):
    together: Plan
    in_turn: Plan
    waves: tuple[dict[str, int], dict[str, int]]  # What each of the two attacks has of the shared inputs.

    def figures(self, measures: Mapping[str, Measure]) -> dict[str, tuple[Value, ...]]:
        """Each figure for one attack, and for two."""
        plans = self.together, self.in_turn
        return {"defender_beaten": tuple(plan.defender_beaten for plan in plans)} | {
            name: tuple(each.of(plan.endings) for plan in plans) for name, each in measures.items()
        }


def _positions(chain: Chain, finish: Finish, reserve: int) -> Chance[Position]:
    if finish.cycles:
        raise InputError("An attack here can go on for ever. Set a number of rounds.")

    def position(state: int) -> Position:
        ours, theirs = chain.sides(state)
        return (
            chain.ending(state).result,
            SideState(ours.left + reserve, None, ours.gave_way or not ours.left),
            theirs,
        )

    return finish.states.map(position)


def _attacking(whole: Chain, wave: Chain, before: Chance[Position]) -> Work[Chance[Position]]:
    """How things stand after a part of the force has attacked, wherever the fight was not yet over."""
    breaks_off = whole.stops.attacker_breaks_at or whole.setup.until
    fights: dict[tuple[SideState, int], tuple[Chain, Finish]] = {}
    after: dict[Position, Chance[Position]] = {}
    kept = 0
    for done, position in enumerate(before.weights):
        _, ours, theirs = position
        if whole.result(ours._replace(gave_way=False), theirs):
            after[position] = certain(position)
            continue
        reserve = ours.left - wave.attacker.force.size
        key = theirs, reserve if breaks_off else 0
        if key not in fights:
            chain, progress = wave.against(*key), done / len(before.weights)
            fights[key] = chain, (yield from stage(finishing(chain), progress, progress))
            chain.fought.clear()
        after[position] = _positions(*fights[key], reserve)
        kept += len(after[position].weights)
        check_precision(before.total * after[position].total, kept)
    return before.then(after.__getitem__)


def why_not_split(setup: Setup) -> str:
    """Why the attacker's force cannot truly be shared out between two attacks; empty if it can."""
    procedure, situation = setup.procedure, setup.situation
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


def splitting(setup: Setup, first_share: Fraction) -> Work[Split]:
    """Each attack is a fight with the same settings. The second meets what the first left."""
    if not 0 < first_share < 1:
        raise InputError("The first attack's share lies between 0 and 1, such as 0.5 or '60%'.")
    if reason := why_not_split(setup):
        raise InputError(f"This attack cannot be split in two. {reason}")
    names = carry_over_of(setup.procedure).sharing.shared
    shared = {name: getattr(setup.situation, name) for name in names}
    first = {name: -(-value * first_share // 1) for name, value in shared.items()}
    second = {name: value - first[name] for name, value in shared.items()}
    try:
        waves = [setup.procedure.inputs.fill(wave, setup.situation) for wave in (first, second)]
    except InputError:
        raise InputError("This attack is too small to be split that way.") from None
    whole = Chain(setup)
    parts = [Chain(setup._replace(situation=wave)) for wave in waves]
    if sum(part.attacker.force.size for part in parts) != whole.attacker.force.size:
        raise InputError(
            "This attack cannot be split in two. The parts' sizes do not add up to the whole force's. "
            "The fight's shared inputs must be those that the attacker's size counts."
        )
    together = _positions(whole, (yield from stage(finishing(whole), 0, 0.3)), 0)
    in_turn = whole.start.map(lambda state: ("undecided", *whole.sides(state)))
    try:
        for part, span in zip(parts, ((0.3, 0.4), (0.4, 1)), strict=True):
            in_turn = yield from stage(_attacking(whole, part, in_turn), *span)
    except Prohibited as reason:
        raise Prohibited(f"One of the two smaller attacks cannot be made. {reason}") from None

    def plan(positions: Chance[Position]) -> Plan:
        endings = positions.map(lambda each: whole.ended(whole.result(*each[1:]) or each[0], *each[1:]))
        return Plan(endings, positions.mean(lambda each: whole.beaten(each[2])))

    return Split(plan(together), plan(in_turn), (first, second))
