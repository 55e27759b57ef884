"""Assault: 2d6 in the column of the CCV difference, then any cohesion checks that the cell calls for."""

from functools import lru_cache, partial
from operator import attrgetter
from typing import NamedTuple

from explorer.core.chance import Chance, certain, combine
from explorer.core.errors import Prohibited
from explorer.core.inputs import AUTO
from explorer.core.measures import WINS, Favour, mean_losses
from explorer.core.odds import Ladder
from explorer.core.plots import Bars, Curve, Joint, Rungs, Track
from explorer.core.procedure import Procedure
from explorer.core.sides import ATTACKER, DEFENDER, DRAW, Side
from explorer.core.table import Cell, Table, Tables, by_key
from explorer.core.working import Line, Working
from explorer.games.custoza import charts, fight_rules, rulings
from explorer.games.custoza.assault_inputs import Aftermath, Assault
from explorer.games.custoza.charts import Harm
from explorer.games.custoza.cohesion import (
    ROUTED,
    RUNGS,
    ccv_words,
    check,
    current_cohesion,
    troubles,
    worsen,
)
from explorer.games.custoza.ground import ground_modifiers, has_rear
from explorer.games.custoza.winners import CONTESTED, MARKED_ASSAULT, colours

HEXSIDE_ROWS = {
    "slope_up": "Up a slope",
    "slope_down": "Down a slope",
    "steep_up": "Up a steep slope",
    "steep_down": "Down a steep slope",
    "stream": "Over a stream",
    "tione": "Over the Tione",
    "bridge": "Over a bridge",
    "ford": "At a ford",
}
STATES = {
    "road": "Road movement",
    "fatigued": "Fatigued",
    "out_of_ammo": "Out of ammunition",
    "collapsed": "Formation collapsed",
    "exhausted": "Exhausted",
}
_OUR_STATE, _THEIR_STATE = (
    attrgetter(*(f"{side}_{each}" for each in STATES)) for side in (ATTACKER, DEFENDER)
)
CHECKS = {ATTACKER: "Attacker check", DEFENDER: "Defender check"}

State = tuple[bool, ...]  # Whether each of `STATES` holds for one side.


class Force(NamedTuple):
    strength: int  # Held to one more than any cell can take, since the rest changes nothing.
    status: str
    ccv: int
    check_drms: tuple[int, int]  # On cc1 and on cc2.


class Clash(NamedTuple):
    column: int
    drm: int
    attacker: Force
    defender: Force
    close_draws: bool


class Fate(NamedTuple):
    loss: int
    status: str
    eliminated: bool
    failed_check: bool


def assess(assault: Assault, tables: Tables, working: Working) -> Clash:
    step, types = working.step, (assault.attacker_type, assault.defender_type)
    ours = step(current_cohesion, assault.attacker_cohesion, assault.attacker_status)
    theirs = step(current_cohesion, assault.defender_cohesion, assault.defender_status)
    column = _column(assault, ours, theirs, tables, working)

    line, our_state, their_state = working.line("Assault roll"), _OUR_STATE(assault), _THEIR_STATE(assault)
    drm = step(_strength_ratio, assault.attacker_strength, assault.defender_strength, line)
    drm += step(_ground, assault.attacker_type, assault.terrain, assault.hexside, assault.from_marsh, line)
    drm += step(_tactics, *types, assault.rear, assault.terrain, line)
    drm += step(_states, our_state, their_state, line)
    our_checks = step(_check_modifiers, ATTACKER, ours, our_state, *types)
    their_checks = step(_check_modifiers, DEFENDER, theirs, their_state, *types)
    close_draws = assault.close_results == "draws"
    marks = colours(tables["assault"], close_draws)
    if working.kept:
        line.add(f"2d6 {drm:+}", tables["assault"], rulings.TWO_DICE, final=True)
        working.badge(tables["assault"], marks.badges)
        line = working.line("Winner")
        line.add("close results drawn" if close_draws else "by the cell's mark", ruling=rulings.WINNER)
        line.add("unless it routs or is eliminated", ruling=rulings.LAST_STANDING)

    enough = marks.heaviest_loss + 1
    attacker = Force(min(assault.attacker_strength, enough), assault.attacker_status, ours, our_checks)
    defender = Force(min(assault.defender_strength, enough), assault.defender_status, theirs, their_checks)
    return Clash(column, drm, attacker, defender, close_draws)


def roll(clash: Clash, tables: Tables) -> Chance[Aftermath]:
    table, attacker, defender = tables["assault"], clash.attacker, clash.defender
    winners, effects = colours(table, clash.close_draws).winners, tables["check_effects"]

    def resolve(cell: Cell) -> Chance[Aftermath]:
        result = table.values[cell[0]][cell[1]]
        ours = _suffer(ATTACKER, attacker, result.attacker, effects)
        return _settle(winners[cell], ours, _suffer(DEFENDER, defender, result.defender, effects))

    return table.roll_for_cell(clash.column, clash.drm, name="Assault roll").then(resolve)


def _suffer(side: Side, force: Force, harm: Harm, effects: Table[int]) -> Chance[Fate]:
    if harm.check:
        return _tested(side, force.status, force.ccv, force.check_drms[harm.check - 1], effects)
    if harm.loss >= force.strength:
        return _struck(force.status, force.strength, harm.levels, True)
    return _struck(force.status, harm.loss, harm.levels, False)


# Neighbouring situations meet the same checks and losses, so these three steps are remembered.
@lru_cache(maxsize=1024)
def _tested(side: Side, status: str, ccv: int, drm: int, effects: Table[int]) -> Chance[Fate]:
    return check(ccv, drm, effects, CHECKS[side], side).map(
        lambda checked: Fate(0, worsen(status, checked.levels), False, checked.failed_by > 0)
    )


@lru_cache(maxsize=1024)
def _struck(status: str, loss: int, levels: int, eliminated: bool) -> Chance[Fate]:
    return certain(Fate(loss, worsen(status, levels), eliminated, False))


@lru_cache(maxsize=8192)
def _settle(winner: str, ours: Chance[Fate], theirs: Chance[Fate]) -> Chance[Aftermath]:
    return combine(partial(_aftermath, winner), ours, theirs)


def _aftermath(winner: str, ours: Fate, theirs: Fate) -> Aftermath:
    if winner == CONTESTED:
        winner = DEFENDER if ours.failed_check else ATTACKER
    we_go, they_go = ours.eliminated or ours.status == ROUTED, theirs.eliminated or theirs.status == ROUTED
    if we_go or they_go:
        winner = DRAW if we_go and they_go else DEFENDER if we_go else ATTACKER
    return Aftermath(
        winner, ours.loss, theirs.loss, ours.status, theirs.status, ours.eliminated, theirs.eliminated
    )


def _column(assault: Assault, ours: int, theirs: int, tables: Tables, working: Working) -> int:
    table = tables["assault"]
    line = working.line("Column", chain=True)
    if assault.column != AUTO:
        line.add("picked directly")
        column = table.columns.index(assault.column)
    else:
        column = table.column_bands.index(ours - theirs)
        if working.kept:
            line.add(
                f"{ccv_words(assault.attacker_cohesion, assault.attacker_status, ours)} against "
                f"{ccv_words(assault.defender_cohesion, assault.defender_status, theirs)}",
                tables["status"],
            )
            line.add(f"difference {ours - theirs:+}")
    line.add(table.columns[column], table, final=True)
    working.select(table, column)
    return column


@lru_cache(maxsize=1)
def _ratios(columns: tuple[str, ...]) -> Ladder:
    return Ladder(columns[1:])  # The first column is for all that falls below the second.


def _strength_ratio(ours: int, theirs: int, line: Line, tables: Tables, working: Working) -> int:
    table = tables["strength_ratio"]
    ladder = _ratios(table.columns)
    rung = ladder.rung(ours, theirs)
    column = 0 if rung < 0 else 1 + ladder.hold(rung)
    drm: int = working.read(table, 0, column)
    line.add(f"{ours} against {theirs}, {table.columns[column].lower()}: {drm:+}", table, rulings.RATIO)
    return drm


def _ground(
    attacker: str, terrain: str, hexside: str, from_marsh: bool, line: Line, tables: Tables, working: Working
) -> int:
    if attacker != "infantry" and hexside in ("steep_up", "steep_down"):
        raise Prohibited("Cavalry cannot assault across a steep slope, up or down (a ruling).")
    bridged = terrain == "mincio" and hexside == "bridge"
    if bridged:
        line.add("the Mincio, by a bridge", tables["hexside_combat"], rulings.BRIDGE_ASSAULT)
    approach = {HEXSIDE_ROWS.get(hexside, ""): hexside != "none", "Out of a marsh": from_marsh}
    drm = ground_modifiers(tables["terrain_combat"], {terrain.title(): not bridged}, "Assault", line, working)
    return drm + ground_modifiers(tables["hexside_combat"], approach, "Assault", line, working)


def _tactics(
    attacker: str, defender: str, rear: bool, terrain: str, line: Line, tables: Tables, working: Working
) -> int:
    charge, square = attacker == "charging_cavalry", defender == "square"
    conditions = {
        "Charge against a square": charge and square,
        "Charge, not against a square": charge and not square,
        "Countercharge": attacker == "countercharging_cavalry",
        "Infantry against a square": attacker == "infantry" and square,
        "From the rear": rear and has_rear(terrain, line, tables, working),
    }
    return working.add_up(line, tables["assault_modifiers"], conditions)


def _states(ours: State, theirs: State, line: Line, tables: Tables, working: Working) -> int:
    table, total = tables["assault_conditions"], 0
    for row, we_are, they_are in zip(STATES.values(), ours, theirs, strict=True):
        for side, holds in (("Attacker", we_are), ("Defender", they_are)):
            if holds and (drm := working.read(table, row, side)):
                line.add(f"{side.lower()}, {row.lower()}: {drm:+}", table)
                total += drm
    return total


def _check_modifiers(
    side: Side, ccv: int, state: State, attacker: str, defender: str, tables: Tables, working: Working
) -> tuple[int, int]:
    table = tables["check_modifiers"]
    line = working.line(CHECKS[side], side)
    cc1, cc2 = working.read(table, "Assault result cc1"), working.read(table, "Assault result cc2")
    line.add(f"on cc1 {cc1:+}, on cc2 {cc2:+}", table)
    road, fatigued, _, collapsed, exhausted = state
    drm = troubles(road, collapsed, exhausted or fatigued, line, tables, working)
    if side == ATTACKER:
        conditions = {"Cavalry against a square": attacker != "infantry" and defender == "square"}
    else:
        charged = attacker == "charging_cavalry" and defender == "infantry"
        conditions = {"Defending in square": defender == "square", "Infantry charged out of square": charged}
    drm += working.add_up(line, table, conditions)
    line.add(f"passes on {ccv} or less", ruling=rulings.PASSING)
    return cc1 + drm, cc2 + drm


def _damage(loss: int, status: str) -> int:
    return loss + RUNGS.index(status)


assault = Procedure(
    key="assault",
    title="Assault",
    situation=Assault,
    outcome=Aftermath,
    assess=assess,
    roll=roll,
    tables=by_key(
        MARKED_ASSAULT,
        charts.CHECK_EFFECTS,
        charts.STATUS,
        charts.STRENGTH_RATIO,
        charts.ASSAULT_MODIFIERS,
        charts.ASSAULT_CONDITIONS,
        charts.CHECK_MODIFIERS,
        charts.TERRAIN_COMBAT,
        charts.HEXSIDE_COMBAT,
    ),
    headlines=(*WINS, *mean_losses("SP")),
    plots=(
        Rungs(
            "Where each side ends",
            (
                Track("attacker_status", "attacker_final_status", "attacker_eliminated"),
                Track("defender_status", "defender_final_status", "defender_eliminated"),
            ),
        ),
        Curve("Chance to win as the attacker's cohesion grows", "attacker_cohesion", WINS),
        Bars("Losses", "SP lost", ("attacker_loss", "defender_loss")),
        Curve("Chance to win as the defender is worn down", "defender_status", WINS),
        Curve("Chance to win as the attacker's strength grows", "attacker_strength", WINS),
        Joint("Both sides' statuses together", "attacker_final_status", "defender_final_status"),
    ),
    chief_inputs=("attacker_cohesion", "attacker_status", "defender_cohesion", "defender_status", "rear"),
    examples={
        "Storming a shaken village": {
            "attacker_strength": 6,
            "defender_cohesion": 7,
            "defender_status": "shaken",
            "terrain": "village",
        },
        "An even fight": {},
        "Lancers catch a line": {"attacker_type": "charging_cavalry", "attacker_strength": 3, "rear": True},
        "Lancers meet a square": {
            "attacker_type": "charging_cavalry",
            "attacker_strength": 3,
            "defender_type": "square",
        },
        "Tired men up a steep hill": {
            "attacker_strength": 10,
            "attacker_status": "shaken",
            "attacker_fatigued": True,
            "hexside": "steep_up",
        },
        "The last push": {
            "attacker_status": "disordered",
            "attacker_strength": 1,
            "defender_strength": 2,
            "defender_status": "disorganized",
            "defender_collapsed": True,
        },
    },
    rulings=(
        rulings.TWO_DICE,
        rulings.RATIO,
        rulings.WINNER,
        rulings.LAST_STANDING,
        rulings.PASSING,
        rulings.CONTESTED,
        rulings.ASSAULT_CHECKS,
        rulings.NO_FACING,
        rulings.CAVALRY_ON_STEEP,
        rulings.BRIDGE_ASSAULT,
        rulings.TERRAIN_CHECKS,
        fight_rules.WEARING_DOWN,
    ),
    carry_over=fight_rules.CARRY_OVER,
    favour=Favour(
        "the attacker",
        "the winner, then SP and status levels lost, the defender's less the attacker's",
        lambda result: (
            100 * ((result.winner == ATTACKER) - (result.winner == DEFENDER))
            + _damage(result.defender_loss, result.defender_final_status)
            - _damage(result.attacker_loss, result.attacker_final_status)
        ),
    ),
)
