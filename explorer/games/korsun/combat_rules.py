"""Combat: 1d6 for armor superiority shifts the odds, then 1d6 on the Combat Results Table."""

from typing import NamedTuple

from explorer.core.chance import Chance, certain
from explorer.core.errors import Prohibited
from explorer.core.inputs import AUTO
from explorer.core.measures import Favour, chance_of, mean_losses, net_harm
from explorer.core.notation import plural
from explorer.core.plots import Bars, Curve, Joint
from explorer.core.procedure import Procedure
from explorer.core.sides import ATTACKER
from explorer.core.table import Cell, Tables, by_key
from explorer.core.working import Working
from explorer.games.korsun import charts, fight_rules, rulings
from explorer.games.korsun.charts import ArmorResult, Fate
from explorer.games.korsun.combat_inputs import Aftermath, Attack
from explorer.games.korsun.marks import marks
from explorer.games.korsun.odds import shifted_odds, write_final_columns

COLUMNS_A_MARKER = 2


class Force(NamedTuple):
    steps: int
    has_armor: bool
    retreats: bool
    least_loss: int


class ArmorRoll(NamedTuple):
    row: int
    drm: int


class Terms(NamedTuple):
    optional: bool
    advance: str
    action_points: int


class Battle(NamedTuple):
    rung: int  # Before armor superiority, and perhaps off the table.
    armor: ArmorRoll | None
    drm: int
    attacker: Force
    defender: Force
    terms: Terms


def assess(attack: Attack, tables: Tables, working: Working) -> Battle:
    ground = [
        place.title() for place in (attack.terrain, attack.settlement, attack.hexside) if place != "none"
    ]
    kind = "Prepared" if attack.prepared else "Normal"
    _check_allowed(attack, ground, kind, tables, working)
    # The river's "infantry only" is a multiplier of 0 on armor.
    armor_joins = all(tables["terrain_combat"].value(row, "Armor") for row in ground)
    rating = attack.attacker_armor if armor_joins else 0

    column = working.line("Column", chain=True)
    armor = _armor_roll(attack, armor_joins, rating, tables, working)
    shifts, drm = _modifiers(attack, armor_joins, tables, working)
    rung = shifted_odds(attack, ground, kind, shifts, column, tables, working)
    write_final_columns(rung, armor, column, tables)
    working.badge(tables["crt"], marks(tables["crt"]).badges)

    least_loss = working.read(tables["attack_types"], kind, "Least loss")
    return Battle(
        rung if armor else tables["crt"].ladder.hold(rung),
        armor,
        drm,
        Force(attack.attacker_steps, rating > 0, attack.attacker_policy == "retreat", least_loss),
        Force(attack.defender_steps, attack.defender_armor > 0, attack.defender_policy == "retreat", 0),
        _terms(attack, kind, tables, working),
    )


def roll(battle: Battle, tables: Tables) -> Chance[Aftermath]:
    crt = tables["crt"]
    uncertain = marks(crt).uncertain

    def fight(armor: ArmorResult) -> Chance[Aftermath]:
        def aftermath(cell: Cell) -> Aftermath:
            result = crt.value(*cell)
            lost, fell_back = _suffer(battle.attacker, result.attacker)
            inflicted, driven = _suffer(battle.defender, result.defender)
            vacated = driven or inflicted == battle.defender.steps
            advances = vacated and not fell_back and lost < battle.attacker.steps
            return Aftermath(
                lost,
                inflicted,
                fell_back,
                driven,
                armor.attacker_loss if battle.attacker.has_armor else 0,
                armor.defender_loss if battle.defender.has_armor else 0,
                battle.terms.advance if advances else "none",
                result.breakthrough,
                cell in uncertain,
                battle.terms.optional,
                battle.terms.action_points,
            )

        column = crt.ladder.hold(battle.rung + armor.shift)
        return crt.roll_for_cell(column, battle.drm, name="Combat roll").map(aftermath)

    if battle.armor is None:
        return certain(ArmorResult(0, 0, 0)).then(fight)
    return tables["armor"].roll(*battle.armor, name="Armor roll").then(fight)


def _suffer(force: Force, fate: Fate) -> tuple[int, int]:
    """Steps lost and hexes retreated."""
    if fate.eliminated:
        return force.steps, 0
    steps = min(fate.points, max(int(fate.starred), force.least_loss)) if force.retreats else fate.points
    return (force.steps, 0) if steps >= force.steps else (steps, fate.points - steps)


def _check_allowed(attack: Attack, ground: list[str], kind: str, tables: Tables, working: Working) -> None:
    for row in ground:
        if tables["terrain_combat"].value(row, "Attack") is None:
            raise Prohibited(f"The terrain chart allows no attack here: {row}.")
    if attack.attacker_support:
        markers = working.read(tables["attack_types"], kind, "Support markers")
        if attack.attacker_support > markers * COLUMNS_A_MARKER:
            raise Prohibited(
                f"A {kind.lower()} attack allows {plural(markers, 'support marker')}, "
                f"so at most {markers * COLUMNS_A_MARKER} columns of support, not {attack.attacker_support}."
            )


def _armor_roll(
    attack: Attack, armor_joins: bool, rating: int, tables: Tables, working: Working
) -> ArmorRoll | None:
    table, line = tables["armor"], working.line("Armor roll")
    if not armor_joins and (attack.attacker_armor or attack.attacker_tiger):
        line.add("the attacker's armor cannot cross", tables["terrain_combat"], rulings.RIVER)
    ratings = (rating, attack.defender_armor)
    if not (all(ratings) if attack.armor_roll == "both" else any(ratings)):
        if any(ratings):
            line.add("not rolled: only one side has a rating", table, rulings.ARMOR_ROLL)
        return None
    row = table.row_bands.index(rating - attack.defender_armor)
    working.select(table, row)
    ruling = None if all(ratings) else rulings.ARMOR_ROLL
    line.add(f"rating {rating} against {attack.defender_armor}: row {table.rows[row]}", table, ruling)
    tigers = {
        "Attacker's Tiger": attack.attacker_tiger and armor_joins,
        "Defender's Tiger or anti-tank": attack.defender_tiger_or_antitank,
    }
    drm = working.add_up(line, tables["armor_modifiers"], tigers)
    line.add(f"1d6 {drm:+}", table, rulings.ARMOR_LOSS, final=True)
    return ArmorRoll(row, drm)


def _modifiers(
    attack: Attack, armor_joins: bool, tables: Tables, working: Working
) -> tuple[dict[str, int], int]:
    """The column shifts of the modifiers chart by name, and its modifier to the combat roll."""
    table, line = tables["combat_modifiers"], working.line("Combat roll")
    if attack.combined_arms and not armor_joins:
        line.add("combined arms ignored: the armor cannot cross", tables["terrain_combat"], rulings.RIVER)
    shifts, total = {}, 0
    for row, times in (
        ("Attacker's support, each column", attack.attacker_support),
        ("Defender's support, each column", attack.defender_support),
        ("Improved position", attack.improved_position),
        ("Combined arms", attack.combined_arms and armor_joins),
        ("Quality, each point", attack.quality),
    ):
        if not times:
            continue
        name = row.partition(",")[0].lower()
        if table.value(row, "Shift") and attack.column == AUTO:
            shifts[name] = times * working.read(table, row, "Shift")
        if table.value(row, "Die"):
            drm = times * working.read(table, row, "Die")
            line.add(f"{name}: {drm:+}", table)
            total += drm
    line.add(f"1d6 {total:+}", tables["crt"], final=True)
    return shifts, total


def _terms(attack: Attack, kind: str, tables: Tables, working: Working) -> Terms:
    terrain, types, line = tables["terrain_combat"], tables["attack_types"], working.line("Terms")
    cost = working.read(tables["actions"], f"{kind} attack")
    line.add(f"{kind.lower()} attack: {cost} AP", tables["actions"])
    excuses = [
        place
        for place in (attack.attacker_terrain, attack.hexside)
        if place != "none" and working.read(terrain, place.title(), "Attack optional")
    ]
    duty = (
        f"attack optional ({', '.join(excuses)})"
        if excuses
        else f"attack required from a {attack.attacker_terrain} hex"
    )
    line.add(duty, terrain, rulings.OPTIONAL_ATTACK)
    advance = working.read(types, kind, "Advance")
    line.add(f"advance {advance}", types)
    line.add(
        f"attacker {attack.attacker_policy}s, defender {attack.defender_policy}s", ruling=rulings.RESULTS
    )
    return Terms(bool(excuses), advance, cost)


_LOSSES = mean_losses("steps")
_ADVANCES = chance_of(lambda result: result.advance != "none", "Attacker can advance", ATTACKER)

combat = Procedure(
    key="combat",
    title="Combat",
    situation=Attack,
    outcome=Aftermath,
    assess=assess,
    roll=roll,
    tables=by_key(
        charts.CRT,
        charts.ARMOR,
        charts.TERRAIN_COMBAT,
        charts.COMBAT_MODIFIERS,
        charts.ARMOR_MODIFIERS,
        charts.ATTACK_TYPES,
        charts.ACTIONS,
    ),
    headlines=(
        _ADVANCES,
        *_LOSSES,
        chance_of(lambda result: result.uncertain, "Rests on uncertain cells"),
    ),
    plots=(
        Bars("Losses", "Steps lost", ("attacker_loss", "defender_loss")),
        Curve("Mean steps lost as infantry strength grows", "infantry_attack", _LOSSES),
        Bars("Retreats", "Hexes", ("attacker_retreat", "defender_retreat")),
        Bars("Armor losses", "Armor lost", ("attacker_armor_loss", "defender_armor_loss")),
        Joint("Both sides' losses together", "attacker_loss", "defender_loss"),
        Curve("Chance to advance from each column", "column", (_ADVANCES,)),
    ),
    chief_inputs=("infantry_attack", "defense", "prepared"),
    examples={
        "Panzers against a village": {
            "infantry_attack": 8,
            "armor_attack": 10,
            "attacker_armor": 4,
            "attacker_steps": 6,
            "attacker_policy": "retreat",
            "combined_arms": True,
            "defense": 8,
            "defender_armor": 2,
            "defender_policy": "retreat",
            "settlement": "village",
        },
        "An even fight": {},
        "10 against 14 is 1:1": {"infantry_attack": 10, "defense": 14},
        "Into the uncertain cells": {
            "infantry_attack": 14,
            "armor_attack": 8,
            "attacker_armor": 3,
            "attacker_support": 1,
            "prepared": True,
            "defender_armor": 3,
        },
        "Infantry over the river": {
            "infantry_attack": 24,
            "armor_attack": 8,
            "attacker_armor": 3,
            "attacker_policy": "retreat",
            "defender_policy": "retreat",
            "hexside": "river",
        },
    },
    rulings=(
        rulings.NEAREST_ODDS,
        rulings.CRT_TEXT,
        rulings.LOST_CELLS,
        rulings.BREAKTHROUGH,
        rulings.STATUS,
        rulings.SHIFT_ORDER,
        rulings.ARMOR_ROLL,
        rulings.ARMOR_LOSS,
        rulings.ODD_ARMOR_ROWS,
        rulings.CITY,
        rulings.RIVER,
        rulings.SUPPORT,
        rulings.RESULTS,
        rulings.ADVANCE,
        rulings.OPTIONAL_ATTACK,
        fight_rules.WEARING_DOWN,
    ),
    carry_over=fight_rules.CARRY_OVER,
    favour=Favour(
        "the attacker",
        "steps, hexes and armor lost, the defender's less the attacker's",
        lambda result: net_harm(result) + result.defender_armor_loss - result.attacker_armor_loss,
    ),
)
