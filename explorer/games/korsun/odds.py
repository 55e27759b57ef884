"""From the two strengths to a place on the ladder of odds."""

from fractions import Fraction

from explorer.core.errors import Prohibited
from explorer.core.inputs import AUTO
from explorer.core.notation import amount, shift_words
from explorer.core.sides import ATTACKER, DEFENDER
from explorer.core.table import Tables
from explorer.core.working import Line, Working
from explorer.games.korsun import rulings
from explorer.games.korsun.combat_inputs import Attack

STATUS_DIVISORS = {"normal": 1, "fatigued": 2, "disorganized": 2, "fatigued_and_disorganized": 4}


def _strengths(
    attack: Attack, ground: list[str], line: Line, tables: Tables, working: Working
) -> tuple[int | Fraction, int | Fraction]:
    terrain = tables["terrain_combat"]
    armor: int | Fraction = attack.armor_attack
    line.add(
        f"Infantry {attack.infantry_attack}, armor {armor}" if armor else f"Attack {attack.infantry_attack}"
    )
    for row in ground:
        if armor and terrain.value(row, "Armor") != 1:
            armor *= working.read(terrain, row, "Armor")
            line.add(
                f"{row.lower()}: armor {amount(armor)}", terrain, rulings.CITY if armor else rulings.RIVER
            )
    strength = attack.infantry_attack + armor
    for row in ground:
        if terrain.value(row, "Attack") != 1:
            times = working.read(terrain, row, "Attack")
            strength *= times
            line.add(f"{row.lower()}, ×{amount(times)}: {amount(strength)}", terrain)
    if not strength:
        why = (
            "the armor cannot cross and there is no infantry" if attack.armor_attack else "it has no strength"
        )
        raise Prohibited(f"No attack can be made: {why}.")

    def after(status: str, who: str, strength: int | Fraction) -> int | Fraction:
        if status == "normal":
            return strength
        left = Fraction(strength, STATUS_DIVISORS[status])
        line.add(f"{who} {status.replace('_', ' ')}: {amount(left)}", ruling=rulings.STATUS)
        return left

    return after(attack.attacker_status, ATTACKER, strength), after(
        attack.defender_status, DEFENDER, attack.defense
    )


def shifted_odds(
    attack: Attack,
    ground: list[str],
    kind: str,
    modifiers: dict[str, int],
    line: Line,
    tables: Tables,
    working: Working,
) -> int:
    """Where the odds stand after every shift but that of armor superiority."""
    crt, terrain, types = tables["crt"], tables["terrain_combat"], tables["attack_types"]
    ladder = crt.ladder
    if attack.column != AUTO:
        line.add("picked directly: strengths, terrain and support ignored")
        working.select(crt, crt.columns.index(attack.column))
        return crt.columns.index(attack.column)

    strength, defense = _strengths(attack, ground, line, tables, working)
    nearest = attack.rounding == "nearest"
    rung = odds = ladder.rung(strength, defense, "nearest" if nearest else "down")
    rounded = "to the nearest" if nearest else "rounded down"
    line.add(
        f"{amount(strength)} against {amount(defense)}, {rounded}: {ladder.label(odds)}",
        crt,
        rulings.NEAREST_ODDS,
    )
    if attack.shift_order == "hold_first" and rung != ladder.hold(rung):
        rung = ladder.hold(rung)
        line.add(f"stops at {ladder.label(rung)}", crt, rulings.SHIFT_ORDER)
    for name, columns, source in (
        *((row.lower(), working.read(terrain, row, "Shift"), terrain) for row in ground),
        (kind.lower(), working.read(types, kind, "Shift"), types),
        *((name, columns, tables["combat_modifiers"]) for name, columns in modifiers.items()),
    ):
        if columns:
            line.add(f"{name}: {shift_words(columns)}", source)
            rung += columns
    working.select(crt, ladder.hold(rung), before=ladder.hold(odds))
    return rung


def write_final_columns(rung: int, armor: tuple[int, int] | None, line: Line, tables: Tables) -> None:
    """The columns that the armor roll, given as its row and modifier, can reach."""
    crt = tables["crt"]
    ladder = crt.ladder
    shifts = [result.shift for result in tables["armor"].roll(*armor).weights] if armor else [0]
    low, high = ladder.hold(rung + min(shifts)), ladder.hold(rung + max(shifts))
    if rung != ladder.hold(rung):
        line.add(f"{ladder.label(rung)} is off the table", crt, rulings.SHIFT_ORDER)
    elif armor:
        line.add(ladder.label(rung), crt)
    reached = ladder.label(low) if low == high else f"{ladder.label(low)} to {ladder.label(high)}"
    line.add(f"by armor: {reached}" if armor else reached, crt, final=True)
