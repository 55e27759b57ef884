"""Close combat: each side rolls, the margin gives the result, and a tie is fought again."""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import product
from operator import sub
from typing import NamedTuple

from explorer.core.chance import Chance, certain, combine
from explorer.core.dice import dice
from explorer.core.errors import LimitError
from explorer.core.measures import WINS, Favour, mean_losses, net_harm
from explorer.core.plots import Bars, Curve, Grid, Joint, Square
from explorer.core.procedure import Procedure
from explorer.core.sides import ATTACKER, DEFENDER, DRAW, Side
from explorer.core.table import Table, Tables, by_key
from explorer.core.working import Line, Working
from explorer.games.close_combat import charts, fight_rules, rulings
from explorer.games.close_combat.assault_inputs import Aftermath, Assault
from explorer.games.close_combat.charts import Fate, MarginResult

STAR_FROM_MARGIN = 4
STAR_EVERY = 3
MOST_ROUNDS = 100


class Melee(NamedTuple):
    attacker_steps: int
    defender_steps: int
    attacker_drm: int  # Without the step modifier, which a tie can change.
    defender_drm: int
    dice: str
    as_printed: bool


def assess(assault: Assault, tables: Tables, working: Working) -> Melee:
    line, table = working.line("Attacker roll", ATTACKER), tables["attacker_modifiers"]
    ours = _attacker_modifiers(assault, line, table, working)
    steps = _outnumbering(assault.attacker_steps, assault.defender_steps)
    lead = working.add_up(line, table, steps, ruling=rulings.STEP_MODIFIER)
    line.add(f"{assault.dice} {ours + lead:+}", ruling=rulings.DICE, final=True)

    line = working.line("Defender roll", DEFENDER)
    theirs = _defender_modifiers(assault, line, tables["defender_modifiers"], working)
    line.add(f"{assault.dice} {theirs:+}", ruling=rulings.DICE, final=True)

    as_printed = assault.heavy_defeat == "as_printed"
    line, edge = working.line("Margin"), ours + lead - theirs
    line.add(
        f"{ATTACKER if edge > 0 else DEFENDER} ahead by {abs(edge)}" if edge else "level before the dice"
    )
    line.add("after a tie, steps are counted anew", tables["results"], rulings.TIES)
    if as_printed:
        line.add("defenders winning by 4+ take the loss, as printed", tables["results"], rulings.HEAVY_DEFEAT)
    return Melee(assault.attacker_steps, assault.defender_steps, ours, theirs, assault.dice, as_printed)


def roll(melee: Melee, tables: Tables) -> Chance[Aftermath]:
    results = tables["results"]

    def fight(ours: int, theirs: int, number: int) -> Chance[Aftermath]:
        """One round and all that follow it, given the steps that each side has left."""
        if number > MOST_ROUNDS:
            raise LimitError(f"These forces could tie for more than {MOST_ROUNDS} rounds. Use fewer steps.")

        def settle(margin: int) -> Chance[Aftermath]:
            result, lookup = _read(margin, melee.as_printed, results)
            left = max(ours - result.attacker.loss, 0), max(theirs - result.defender.loss, 0)
            if result.repeat and not margin and all(left):
                onward = fight(*left, number + 1)
            else:
                onward = certain(_aftermath(melee, margin, result, *left, number))
            if number > 1 and not margin:
                return onward  # Lit once only, so that the tie's cell shows a chance and not a count.
            return lookup.then(lambda _: onward)

        drm = _attacker_drm(melee, ours, theirs, tables)
        return _margin(melee.dice, drm, melee.defender_drm, number).then(settle)

    return fight(melee.attacker_steps, melee.defender_steps, 1)


def first_round(melee: Melee, tables: Tables) -> Iterator[Square]:
    """Every pair of natural rolls, and where its margin leads."""
    results, die = tables["results"], dice(melee.dice)
    edge = _attacker_drm(melee, melee.attacker_steps, melee.defender_steps, tables) - melee.defender_drm
    for (ours, our_ways), (theirs, their_ways) in product(die.totals.items(), repeat=2):
        margin = ours - theirs + edge
        side = _ahead(margin)
        yield Square(
            ours,
            theirs,
            Fraction(our_ways * their_ways, die.ways**2),
            f"{side[0].upper()}+{abs(margin)}" if side else "Tie",
            charts.explain(_read(margin, melee.as_printed, results)[0]),
            side,
        )


def _ahead(margin: int) -> Side | None:
    return ATTACKER if margin > 0 else DEFENDER if margin else None


# Every round of every combat meets the same few rolls and margins, so both are remembered.
@lru_cache(maxsize=1024)
def _margin(notation: str, ours: int, theirs: int, number: int) -> Chance[int]:
    """The attacker's modified roll less the defender's."""
    die, again = dice(notation), f", round {number}" if number > 1 else ""
    return combine(
        sub,
        die.roll(ours, name=f"Attacker roll{again}", side=ATTACKER),
        die.roll(theirs, name=f"Defender roll{again}", side=DEFENDER),
    )


@lru_cache(maxsize=512)
def _read(
    margin: int, as_printed: bool, results: Table[MarginResult]
) -> tuple[MarginResult, Chance[MarginResult]]:
    """The result of a margin, with its starred losses worked out, and the reading that lights its cell."""
    cell = results.row_bands.index(abs(margin)), int(margin < 0)
    ours, theirs, advance, repeat = results.value(*cell)
    if as_printed and cell == charts.REPAIRED_CELL:
        ours, theirs = (
            ours._replace(loss=theirs.loss, starred=theirs.starred),
            theirs._replace(loss=ours.loss, starred=ours.starred),
        )
    more = max(abs(margin) - STAR_FROM_MARGIN, 0) // STAR_EVERY

    def grown(fate: Fate) -> Fate:
        return fate._replace(loss=fate.loss + more, starred=False) if fate.starred else fate

    return MarginResult(grown(ours), grown(theirs), advance, repeat), results.at(*cell, name="Result")


def _aftermath(
    melee: Melee, margin: int, result: MarginResult, ours: int, theirs: int, rounds: int
) -> Aftermath:
    return Aftermath(
        _ahead(margin or bool(ours) - bool(theirs)) or DRAW,
        melee.attacker_steps - ours,
        melee.defender_steps - theirs,
        result.attacker.retreat if ours else 0,
        result.defender.retreat if theirs else 0,
        result.attacker.state if ours else "eliminated",
        result.defender.state if theirs else "eliminated",
        result.advance if ours else "none",
        rounds,
    )


def _outnumbering(ours: int, theirs: int) -> dict[str, bool]:
    return {
        "More steps": theirs < ours < 2 * theirs,
        "Double the steps": 2 * theirs <= ours < 3 * theirs,
        "Triple the steps": 3 * theirs <= ours,
    }


def _attacker_drm(melee: Melee, ours: int, theirs: int, tables: Tables) -> int:
    table: Table[int] = tables["attacker_modifiers"]
    rows = _outnumbering(ours, theirs)
    return melee.attacker_drm + sum(table.value(row) for row in rows if rows[row])


def _attacker_modifiers(assault: Assault, line: Line, table: Table[int], working: Working) -> int:
    line.add(f"morale: {assault.attacker_morale:+}", ruling=rulings.MORALE)
    flanked = assault.works == "fortification" and not assault.through_front
    if flanked and assault.flanked_fortification == "once":
        line.add("the flank counts against the defender only", table, rulings.FLANK)
        flanked = False
    drm = working.add_up(line, table, {"Fortification, not from the front": flanked}, ruling=rulings.FLANK)
    conditions = {
        "Engineers against works or urban": assault.engineers,
        "Armour against none": assault.attacker_armour and not assault.defender_armour,
        "Flame-throwers": assault.attacker_flamethrowers,
    }
    drm += working.add_up(line, table, conditions)
    if assault.attacker_infantry:
        drm += _dots(assault.attacker_dots, line, table, working)
    elif assault.attacker_dots:
        line.add(f"dots ignored: no infantry to enter the {assault.terrain} hex", table)
    return assault.attacker_morale + drm


def _defender_modifiers(assault: Assault, line: Line, table: Table[int], working: Working) -> int:
    line.add(f"morale: {assault.defender_morale:+}", ruling=rulings.MORALE)
    covers = [assault.terrain.title()] if assault.terrain != "open" else []
    if assault.works != "none":
        covers.append("Works, from the front" if assault.through_front else "Works, not from the front")
    best = max(covers, key=table.value, default=None)
    chosen = len(covers) > 1 or not assault.through_front
    drm = working.add_up(line, table, {best: True} if best else {}, ruling=rulings.COVER if chosen else None)
    conditions = {
        "Hill": assault.hill,
        "Embankment": assault.embankment,
        "Armour against none": assault.defender_armour and not assault.attacker_armour,
        "Flame-throwers": assault.defender_flamethrowers,
        "In column": assault.in_column,
        "Assaulted from a marsh": assault.from_marsh,
        "Assaulted across water": assault.across_water,
    }
    drm += working.add_up(line, table, conditions)
    return assault.defender_morale + drm + _dots(assault.defender_dots, line, table, working)


def _dots(dots: int, line: Line, table: Table[int], working: Working) -> int:
    if not dots:
        return 0
    drm = dots * working.read(table, "Each black dot")
    line.add(f"black dots: {drm:+}", table)
    return drm


assault = Procedure(
    key="assault",
    title="Close combat",
    situation=Assault,
    outcome=Aftermath,
    assess=assess,
    roll=roll,
    tables=by_key(charts.RESULTS, charts.ATTACKER_MODIFIERS, charts.DEFENDER_MODIFIERS),
    headlines=(*WINS, *mean_losses("steps")),
    plots=(
        Grid("Who wins the first round, and by how much", "Attacker's roll", "Defender's roll", first_round),
        Bars("How long it lasts", "Rounds", ("rounds",)),
        Bars("Losses", "Steps lost", ("attacker_loss", "defender_loss")),
        Bars("How each side ends", "State", ("attacker_state", "defender_state")),
        Curve("Chance to win as the attacker's steps grow", "attacker_steps", WINS),
        Joint("Both sides' losses together", "attacker_loss", "defender_loss"),
    ),
    chief_inputs=("attacker_steps", "defender_steps", "terrain", "works"),
    examples={
        "Tanks into a village": {
            "attacker_steps": 5,
            "attacker_armour": True,
            "attacker_dots": 1,
            "defender_steps": 3,
            "defender_morale": 4,
            "terrain": "village",
        },
        "An even fight": {},
        "Engineers behind a bunker": {
            "defender_steps": 2,
            "defender_morale": 6,
            "works": "fortification",
            "through_front": False,
            "engineers": True,
        },
        "Over the river into town": {"attacker_steps": 8, "terrain": "urban", "across_water": True},
        "The last two men": {"attacker_steps": 1, "defender_steps": 1},
    },
    rulings=(
        rulings.DICE,
        rulings.MORALE,
        rulings.HEAVY_DEFEAT,
        rulings.ADVANCE,
        rulings.STARRED_LOSS,
        rulings.STEP_MODIFIER,
        rulings.TIES,
        rulings.COVER,
        rulings.FLANK,
        rulings.ALL_ASSAULTS,
        rulings.DOTS,
        fight_rules.WEARING_DOWN,
    ),
    carry_over=fight_rules.CARRY_OVER,
    favour=Favour(
        "the attacker",
        "steps and hexes lost, the defender's less the attacker's",
        net_harm,
    ),
)
