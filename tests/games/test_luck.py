"""The Luck line's verdicts."""

from fractions import Fraction
from typing import Literal, NamedTuple

import pytest

import explorer
from explorer import Chance, dice
from explorer.games import close_combat, custoza, galicia, korsun
from explorer.model.trace import luck

COMBATS = [
    (close_combat.assault, "steps"),
    (korsun.combat, "steps"),
    (custoza.assault, "strength"),
    (galicia.combat, None),
]


def verdict(result, outcome):
    judged = luck(result, outcome)
    return judged.verdict if judged else ""


@pytest.mark.parametrize(("procedure", "size"), COMBATS)
def test_no_plainly_good_result_is_unlucky_and_no_plainly_bad_one_lucky(procedure, size):
    for inputs in procedure.examples.values():
        result = procedure(**inputs)
        for outcome in list(result.chance.weights)[:150]:
            harms, gone = {}, {}
            for side in ("attacker", "defender"):
                loss = getattr(outcome, f"{side}_loss")
                harms[side] = loss or getattr(outcome, f"{side}_retreat", 0)
                harms[side] = harms[side] or getattr(outcome, f"{side}_armor_loss", 0)
                harms[side] = harms[side] or getattr(outcome, "winner", side) not in (side, "draw")
                gone[side] = bool(size) and loss >= getattr(result.situation, f"{side}_{size}")
            if not gone["attacker"] and (gone["defender"] or (harms["defender"] and not harms["attacker"])):
                assert not verdict(result, outcome).startswith("Unlucky"), outcome
            if not gone["defender"] and (gone["attacker"] or (harms["attacker"] and not harms["defender"])):
                assert not verdict(result, outcome).startswith("Lucky"), outcome


def test_eliminating_the_defender_at_no_cost_has_nothing_better():
    result = close_combat.assault(**close_combat.assault.examples["Engineers behind a bunker"])
    outcome = result.trace([6, 1]).outcome
    assert (outcome.defender_state, outcome.attacker_loss) == ("eliminated", 0)
    assert luck(result, outcome).better == 0
    assert verdict(result, outcome) == "Lucky for the attacker"


def test_a_plain_table_puts_elimination_above_a_long_retreat(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("Die,1:1,2:1\n1,AE,AE\n2,DR,DR\n3,DR3,DR3\n4,DR3,DR3\n5,DR3,DR3\n6,DE,DE\n")
    result = explorer.read_table(path).game(dice="1d6").procedure("combat")(defender_steps=1)
    verdicts = {face: luck(result, result.trace([face]).outcome) for face in (1, 2, 6)}
    assert (verdicts[6].verdict, verdicts[6].worse) == ("Lucky for the attacker", Fraction(5, 6))
    assert verdicts[2].verdict == "Good for the attacker, but below par"
    assert verdicts[1].verdict == "Unlucky for the attacker"


class Retreats(NamedTuple):
    attacker_loss: int
    defender_loss: int
    defender_retreat: int


class Fates(NamedTuple):
    attacker_loss: int
    defender_loss: int
    defender_fate: Literal["holds", "flees"]


def test_a_retreat_counts_by_default():
    @explorer.procedure
    def push() -> Chance[Retreats]:
        return dice("1d6").roll().map(lambda face: Retreats(0, 0, int(face == 6)))

    assert luck(push(), push().trace([6]).outcome).worse == Fraction(5, 6)


def test_no_verdict_where_nothing_ranks_the_rolls():
    @explorer.procedure
    def wounds() -> Chance[int]:
        return dice("1d6").roll()

    @explorer.procedure
    def fates() -> Chance[Fates]:
        return dice("1d6").roll().map(lambda face: Fates(0, face % 2, "flees" if face == 6 else "holds"))

    @explorer.procedure
    def all_alike() -> Chance[Retreats]:
        return dice("1d6").roll().map(lambda face: Retreats(face, face, 0))

    for procedure in (wounds, fates, all_alike):
        assert luck(procedure(), procedure().trace([6]).outcome) is None
