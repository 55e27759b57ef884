"""Assault: 2d6 in the column of the CCV difference, then any cohesion checks that the cell calls for."""

from functools import lru_cache, partial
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
CHECKS = {ATTACKER: "Attacker check", DEFENDER: "Defender check"}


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
    ours = current_cohesion(assault.attacker_cohesion, assault.attacker_status, tables, working)
    theirs = current_cohesion(assault.defender_cohesion, assault.defender_status, tables, working)
    column = _column(assault, ours, theirs, tables, working)

    line = working.line("Assault roll")
    drm = _strength_ratio(assault, line, tables, working)
    drm += _ground(assault, line, tables, working)
    drm += _tactics(assault, line, tables, working)
    drm += _states(assault, line, tables, working)
    line.add(f"2d6 {drm:+}", tables["assault"], rulings.TWO_DICE, final=True)

    close_draws = assault.close_results == "draws"
    marks = colours(tables["assault"], close_draws)
    working.badge(tables["assault"], marks.badges)
    enough = marks.heaviest_loss + 1
    attacker = Force(
        min(assault.attacker_strength, enough),
        assault.attacker_status,
        ours,
        _check_modifiers(assault, ATTACKER, ours, tables, working),
    )
    defender = Force(
        min(assault.defender_strength, enough),
        assault.defender_status,
        theirs,
        _check_modifiers(assault, DEFENDER, theirs, tables, working),
    )
    line = working.line("Winner")
    line.add("close results drawn" if close_draws else "by the cell's mark", ruling=rulings.WINNER)
    line.add("unless it routs or is eliminated", ruling=rulings.LAST_STANDING)
    return Clash(column, drm, attacker, defender, close_draws)


def roll(clash: Clash, tables: Tables) -> Chance[Aftermath]:
    table = tables["assault"]
    winners, effects = colours(table, clash.close_draws).winners, tables["check_effects"]

    def resolve(cell: Cell) -> Chance[Aftermath]:
        result = table.value(*cell)
        ours = _suffer(ATTACKER, clash.attacker, result.attacker, effects)
        return _settle(winners[cell], ours, _suffer(DEFENDER, clash.defender, result.defender, effects))

    return table.roll_for_cell(clash.column, clash.drm, name="Assault roll").then(resolve)


# Neighbouring situations reach the same cells with the same forces, so both steps are remembered.
@lru_cache(maxsize=4096)
def _suffer(side: Side, force: Force, harm: Harm, effects: Table[int]) -> Chance[Fate]:
    if harm.check:
        return check(force.ccv, force.check_drms[harm.check - 1], effects, CHECKS[side], side).map(
            lambda checked: Fate(0, worsen(force.status, checked.levels), False, checked.failed_by > 0)
        )
    loss = min(harm.loss, force.strength)
    return certain(Fate(loss, worsen(force.status, harm.levels), loss == force.strength, False))


@lru_cache(maxsize=4096)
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
    if assault.column == AUTO:
        line.add(
            f"{ccv_words(assault.attacker_cohesion, assault.attacker_status, ours)} against "
            f"{ccv_words(assault.defender_cohesion, assault.defender_status, theirs)}",
            tables["status"],
        )
        line.add(f"difference {ours - theirs:+}")
        column = table.column_bands.index(ours - theirs)
    else:
        line.add("picked directly")
        column = table.columns.index(assault.column)
    line.add(table.columns[column], table, final=True)
    working.select(table, column)
    return column


@lru_cache(maxsize=1)
def _ratios(columns: tuple[str, ...]) -> Ladder:
    return Ladder(columns[1:])  # The first column is for all that falls below the second.


def _strength_ratio(assault: Assault, line: Line, tables: Tables, working: Working) -> int:
    table = tables["strength_ratio"]
    ladder = _ratios(table.columns)
    rung = ladder.rung(assault.attacker_strength, assault.defender_strength)
    column = 0 if rung < 0 else 1 + ladder.hold(rung)
    drm: int = working.read(table, 0, column)
    strengths = f"{assault.attacker_strength} against {assault.defender_strength}"
    line.add(f"{strengths}, {table.columns[column].lower()}: {drm:+}", table, rulings.RATIO)
    return drm


def _ground(assault: Assault, line: Line, tables: Tables, working: Working) -> int:
    if assault.attacker_type != "infantry" and assault.hexside in ("steep_up", "steep_down"):
        raise Prohibited("Cavalry cannot assault across a steep slope, up or down (a ruling).")
    bridged = assault.terrain == "mincio" and assault.hexside == "bridge"
    if bridged:
        line.add("the Mincio, by a bridge", tables["hexside_combat"], rulings.BRIDGE_ASSAULT)
    hexes = {assault.terrain.title(): not bridged}
    approach = {HEXSIDE_ROWS.get(assault.hexside, ""): assault.hexside != "none"}
    approach["Out of a marsh"] = assault.from_marsh
    drm = ground_modifiers(tables["terrain_combat"], hexes, "Assault", line, working)
    return drm + ground_modifiers(tables["hexside_combat"], approach, "Assault", line, working)


def _tactics(assault: Assault, line: Line, tables: Tables, working: Working) -> int:
    charge, square = assault.attacker_type == "charging_cavalry", assault.defender_type == "square"
    conditions = {
        "Charge against a square": charge and square,
        "Charge, not against a square": charge and not square,
        "Countercharge": assault.attacker_type == "countercharging_cavalry",
        "Infantry against a square": assault.attacker_type == "infantry" and square,
        "From the rear": assault.rear and has_rear(assault.terrain, line, tables, working),
    }
    return working.add_up(line, tables["assault_modifiers"], conditions)


def _states(assault: Assault, line: Line, tables: Tables, working: Working) -> int:
    table, total = tables["assault_conditions"], 0
    for row, ours, theirs in (
        ("Road movement", assault.attacker_road, assault.defender_road),
        ("Fatigued", assault.attacker_fatigued, assault.defender_fatigued),
        ("Out of ammunition", assault.attacker_out_of_ammo, assault.defender_out_of_ammo),
        ("Formation collapsed", assault.attacker_collapsed, assault.defender_collapsed),
        ("Exhausted", assault.attacker_exhausted, assault.defender_exhausted),
    ):
        for side, holds in (("Attacker", ours), ("Defender", theirs)):
            if holds and (drm := working.read(table, row, side)):
                line.add(f"{side.lower()}, {row.lower()}: {drm:+}", table)
                total += drm
    return total


def _check_modifiers(
    assault: Assault, side: Side, ccv: int, tables: Tables, working: Working
) -> tuple[int, int]:
    table = tables["check_modifiers"]
    line = working.line(CHECKS[side], side)
    cc1, cc2 = working.read(table, "Assault result cc1"), working.read(table, "Assault result cc2")
    line.add(f"on cc1 {cc1:+}, on cc2 {cc2:+}", table)
    square = assault.defender_type == "square"
    if side == ATTACKER:
        weary = assault.attacker_exhausted or assault.attacker_fatigued
        drm = troubles(assault.attacker_road, assault.attacker_collapsed, weary, line, tables, working)
        conditions = {"Cavalry against a square": assault.attacker_type != "infantry" and square}
    else:
        weary = assault.defender_exhausted or assault.defender_fatigued
        drm = troubles(assault.defender_road, assault.defender_collapsed, weary, line, tables, working)
        charged = assault.attacker_type == "charging_cavalry" and assault.defender_type == "infantry"
        conditions = {"Defending in square": square, "Infantry charged out of square": charged}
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
