"""Combat: 2d6 on the Combat Results Table, then 1d6 a side on the Loss Results Table."""

from typing import NamedTuple

from explorer.core.chance import Chance, Pair
from explorer.core.errors import Prohibited
from explorer.core.inputs import AUTO
from explorer.core.measures import Favour, chance_of, mean_losses, net_harm
from explorer.core.notation import shift_words
from explorer.core.plots import Bars, Curve, Joint
from explorer.core.procedure import Procedure
from explorer.core.sides import ATTACKER, DEFENDER
from explorer.core.table import Tables, by_key
from explorer.core.working import Line, Working
from explorer.games.galicia import charts, fight_rules, rulings
from explorer.games.galicia.charts import CombatResult, Fate
from explorer.games.galicia.combat_inputs import Aftermath, Attack

LARGE_BATTLE_STEPS = 7
PRZEMYSL_ROWS = {
    "austro_hungarian": "Austro-Hungarians defend next to Przemysl",
    "russian": "Russians defend next to Przemysl",
}
ATTACKER_ROLL, DEFENDER_ROLL = "Attacker loss roll", "Defender loss roll"


class LossRoll(NamedTuple):
    """One side's modifiers, before the CRT adds its own."""

    drm: int
    each_hex: int
    if_ordered_back: int


class Battle(NamedTuple):
    column: int
    loss_table: str
    attacker: LossRoll
    defender: LossRoll


def assess(attack: Attack, tables: Tables, working: Working) -> Battle:
    step = working.step
    halvings = step(_halvings, attack.terrain, attack.hexside, attack.ridge_and_river)
    column, excess = _column(attack, halvings, tables, working)
    guns = attack.attacker_artillery
    firing = _across(guns, attack.artillery_not_crossing, len(halvings)) if halvings else guns
    large = attack.attacker_steps + attack.defender_steps >= LARGE_BATTLE_STEPS
    return Battle(
        column,
        "lrt_large" if large else "lrt_small",
        step(_attacker_roll, attack.attacker_cannot_retreat, attack.defender_artillery),
        step(_defender_roll, attack.defender_cannot_retreat, guns, firing, attack.flank, excess),
    )


def roll(battle: Battle, tables: Tables) -> Chance[Aftermath]:
    column, size, attacker, defender = battle
    loss_roll = tables[size].roll

    def losses(result: CombatResult) -> Pair:
        ours, theirs = result.attacker, result.defender
        lost = loss_roll(0, _drm(attacker, ours), name=ATTACKER_ROLL, side=ATTACKER)
        inflicted = loss_roll(0, _drm(defender, theirs), name=DEFENDER_ROLL, side=DEFENDER)
        return lost, inflicted, (ours.retreat, theirs.retreat)

    return tables["crt"].roll(column, name="Combat roll").then_both(Aftermath, losses)


def _drm(modifiers: LossRoll, fate: Fate) -> int:
    if not fate.retreat:
        return modifiers.drm + fate.drm
    return modifiers.drm + fate.drm + fate.retreat * modifiers.each_hex + modifiers.if_ordered_back


def _halvings(terrain: str, hexside: str, together: str, tables: Tables, working: Working) -> tuple[str, ...]:
    """The ground that halves the attack, once for each time that it does."""
    halvings = []
    for row in (terrain.title(), *charts.HEXSIDE_ROWS[hexside]):
        effect = working.read(tables["terrain"], row, "Attack and guns")
        if effect == "as_river":
            effect = working.read(tables["terrain"], "River", "Attack and guns")
        if effect == "prohibited":
            raise Prohibited(f"No attack can be made here: the terrain chart rules out {row.lower()}.")
        if effect == "halved":
            halvings.append(row.lower())
    return (" and ".join(halvings),) if halvings and together == "once" else tuple(halvings)


def _across(strength: int, not_crossing: int, halvings: int) -> int:
    """What is left of a strength when the part that crosses is halved, rounding up."""
    spared = min(not_crossing, strength)
    return spared - (spared - strength) // (1 << halvings)


def _column(attack: Attack, halvings: tuple[str, ...], tables: Tables, working: Working) -> tuple[int, int]:
    """The final column, and how many whole ratios the odds stand above the table."""
    line, crt = working.line("Column", chain=True), tables["crt"]
    if attack.column != AUTO:
        column = crt.columns.index(attack.column)
        line.add("picked directly: strengths and shifts ignored")
        line.add(attack.column, crt, final=True)
        working.select(crt, column)
        return column, 0
    strength = (
        _across(attack.attack, attack.attack_not_crossing, len(halvings)) if halvings else attack.attack
    )
    odds = crt.ladder.rung(strength, attack.defense or 1)
    if working.kept:
        _write_odds(attack, halvings, strength, odds, line, tables)
    return working.step(
        _shifted, odds, attack.flank, attack.przemysl, attack.shift_order, attack.low_odds, line
    )


def _write_odds(
    attack: Attack, halvings: tuple[str, ...], strength: int, odds: int, line: Line, tables: Tables
) -> None:
    line.add(f"Attack {attack.attack}")
    if halvings:
        text, ruling = f"{' and '.join(halvings)}, halved up", rulings.HALVING
        if attack.hexside == "ridge_and_river":
            text, ruling = f"{text} {attack.ridge_and_river}", rulings.RIDGE_AND_RIVER
        if spared := min(attack.attack_not_crossing, attack.attack):
            text, ruling = (
                f"{attack.attack - spared} over the {text}, {spared} in full",
                rulings.PART_CROSSING,
            )
        line.add(f"{text}: {strength}", tables["terrain"], ruling)
    if not attack.defense:
        line.add("defense 0 counts as 1", ruling=rulings.NO_DEFENSE)
    crt = tables["crt"]
    line.add(f"{strength} against {attack.defense or 1}: {crt.ladder.label(odds)}", crt, rulings.ROUND_DOWN)


def _shifted(
    odds: int,
    flank: bool,
    przemysl: str,
    order: str,
    low_odds: str,
    line: Line,
    tables: Tables,
    working: Working,
) -> tuple[int, int]:
    crt = tables["crt"]
    ladder, rung, hold_first = crt.ladder, odds, order == "hold_first"
    if hold_first and rung != ladder.hold(rung):
        rung = ladder.hold(rung)
        line.add(f"stops at {ladder.label(rung)}", crt, rulings.SHIFT_ORDER)
    shifted = _shifts(flank, przemysl, line, tables, working)
    rung += shifted
    column = ladder.hold(rung)
    if rung < 0 and low_odds == "prohibited":
        raise Prohibited(
            f"Odds of {ladder.label(rung)} are below {ladder.label(0)}, which your ruling forbids."
        )
    if rung != column and working.kept:
        ruling = rulings.LOW_ODDS if rung < 0 else rulings.SHIFT_ORDER
        line.add(f"{ladder.label(rung)} is off the table", crt, ruling)
    rests_on_order = shifted and odds != ladder.hold(odds)
    line.add(ladder.label(column), crt, rulings.SHIFT_ORDER if rests_on_order else None, final=True)
    working.select(crt, column, before=ladder.hold(odds))
    return column, max((odds if hold_first else rung) - ladder.top, 0)


def _shifts(flank: bool, przemysl: str, line: Line, tables: Tables, working: Working) -> int:
    total = 0
    for name, row in (("flank", flank and "Flank attack"), ("Przemysl", PRZEMYSL_ROWS.get(przemysl))):
        if row:
            columns = working.read(tables["shifts"], row)
            line.add(f"{name}: {shift_words(columns)}", tables["shifts"])
            total += columns
    return total


def _attacker_roll(trapped: bool, guns: int, tables: Tables, working: Working) -> LossRoll:
    line = working.line(ATTACKER_ROLL, ATTACKER)
    retreating = _retreat_modifiers(trapped, line, tables, working)
    return LossRoll(_artillery(guns, guns, line, tables, working), *retreating)


def _defender_roll(
    trapped: bool, guns: int, firing: int, flank: bool, excess: int, tables: Tables, working: Working
) -> LossRoll:
    line, modifiers = working.line(DEFENDER_ROLL, DEFENDER), tables["loss_modifiers"]
    retreating = _retreat_modifiers(trapped, line, tables, working)
    total = _artillery(guns, firing, line, tables, working)
    if flank:
        drm = working.read(modifiers, "Defender flanked")
        line.add(f"flanked: {drm:+}", modifiers)
        total += drm
    if excess:
        drm = excess * working.read(modifiers, "Each odds step above 4:1")
        line.add(f"{excess} above 4:1: {drm:+}", modifiers, rulings.HIGH_ODDS)
        total += drm
    return LossRoll(total, *retreating)


def _retreat_modifiers(trapped: bool, line: Line, tables: Tables, working: Working) -> tuple[int, int]:
    modifiers = tables["loss_modifiers"]
    line.add("CRT result", tables["crt"])
    each_hex = working.read(modifiers, "Each hex of retreat")
    line.add(f"{each_hex:+} a hex retreated", modifiers, rulings.RETREAT_MODIFIER)
    if not trapped:
        return each_hex, 0
    penalty = working.read(modifiers, "Unable to retreat")
    line.add(f"cannot retreat: {penalty:+} if told to", modifiers, rulings.TRAPPED)
    return each_hex, penalty


def _artillery(printed: int, guns: int, line: Line, tables: Tables, working: Working) -> int:
    artillery = tables["artillery"]
    drm: int = working.read(artillery, 0, artillery.column_bands.index(guns))
    if guns != printed:
        line.add(f"enemy artillery {printed}, halved to {guns}: {drm:+}", artillery, rulings.HALVING)
    elif guns or drm:
        line.add(f"enemy artillery {guns}: {drm:+}", artillery)
    return drm


_RETREATS = (
    chance_of(lambda result: result.defender_retreat, "Defender retreats", DEFENDER),
    chance_of(lambda result: result.attacker_retreat, "Attacker retreats", ATTACKER),
)
_LOSSES = mean_losses("CE")

combat = Procedure(
    key="combat",
    title="Combat",
    situation=Attack,
    outcome=Aftermath,
    assess=assess,
    roll=roll,
    tables=by_key(
        charts.CRT,
        charts.LRT_SMALL,
        charts.LRT_LARGE,
        charts.SHIFTS,
        charts.LOSS_MODIFIERS,
        charts.ARTILLERY,
        charts.TERRAIN,
    ),
    headlines=(*_RETREATS, *_LOSSES),
    plots=(
        Bars("Losses", "CE levels lost", ("attacker_loss", "defender_loss")),
        Curve("Mean CE lost as attack strength grows", "attack", _LOSSES),
        Bars("Retreats", "Hexes ordered", ("attacker_retreat", "defender_retreat")),
        Joint("Both sides' losses together", "attacker_loss", "defender_loss"),
        Curve("Mean CE lost in each column", "column", _LOSSES),
        Curve("Chance of a retreat in each column", "column", _RETREATS[::-1]),
    ),
    chief_inputs=("attack", "defense", "flank", "przemysl"),
    examples={
        "Flanking across a river": {
            "attack": 17,
            "attacker_steps": 6,
            "attacker_artillery": 7,
            "defender_steps": 3,
            "defender_artillery": 3,
            "terrain": "woods",
            "hexside": "river",
            "flank": True,
        },
        "An even fight": {},
        "A skirmish": {"attack": 4, "defense": 2, "attacker_steps": 2, "defender_steps": 1},
        "Half the army is over the ridge": {
            "attack": 20,
            "attacker_steps": 8,
            "hexside": "ridge",
            "attack_not_crossing": 10,
        },
        "Under the guns of Przemysl": {
            "attack": 18,
            "defender_artillery": 10,
            "przemysl": "austro_hungarian",
        },
        "Surrounded": {"attack": 24, "defense": 5, "flank": True, "defender_cannot_retreat": True},
    },
    rulings=(
        rulings.THREE_QUARTERS,
        rulings.CELL_NOTATION,
        rulings.LAST_LOSS_ROW,
        rulings.HALVING,
        rulings.NO_DEFENSE,
        rulings.RIDGE_AND_RIVER,
        rulings.PART_CROSSING,
        rulings.ROUND_DOWN,
        rulings.SHIFT_ORDER,
        rulings.LOW_ODDS,
        rulings.HIGH_ODDS,
        rulings.RETREAT_MODIFIER,
        rulings.TRAPPED,
        fight_rules.WEARING_DOWN,
    ),
    carry_over=fight_rules.CARRY_OVER,
    favour=Favour(
        "the attacker",
        "CE levels and hexes lost, the defender's less the attacker's",
        net_harm,
    ),
)
