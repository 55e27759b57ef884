"""The default fight, a `fight` section over it, and what either refuses."""

from fractions import Fraction
from typing import NamedTuple

import pytest

import explorer
from explorer import Chance, ExplorerError, analysis, certain
from explorer.games import galicia

ONE_LOSS = "attacker_loss = 0\ndefender_loss = 1"
LOSSES = ("attacker_loss", "defender_loss")
WAVERING = """
attacker_loss, defender_loss = 0, 0
face = roll("d6")
if face >= (3 if shaken else 5):
    defender_loss = 1
elif face == 1:
    attacker_loss = 1
elif face == 2:
    shaken = True
"""


@pytest.fixture
def rule(tmp_path):
    """Makes the one procedure of a game file. A number among the inputs is a slider's default."""

    def make(rules, fight=None, outcomes=LOSSES, more="", **inputs):
        lines = ["format = 2", "[procedures.p]", f"outcomes = {list(outcomes)}", f'rules = """\n{rules}\n"""']
        lines.append("[procedures.p.inputs]")
        for name, default in inputs.items():
            slider = f"{{ from = 0, to = 20, default = {default} }}"
            lines.append(f"{name} = {slider if isinstance(default, int) else default}")
        if fight is not None:
            lines += ["[procedures.p.fight]", fight]
        path = tmp_path / "game.toml"
        path.write_text("\n".join([*lines, more]))
        return explorer.open_game(path).procedure("p")

    return make


@pytest.mark.parametrize(
    "fight",
    [
        None,
        "",
        'unit = "ships"',
        'attacker = { size = "attackers" }\ndefender = { size = "defenders" }',
        'defender = { carries = { shaken = "shaken" } }',
        'attacker = { next = "attackers = left" }',
    ],
)
def test_a_section_keeps_what_carries_over_by_name(rule, fight):
    wavering = rule(WAVERING, fight, [*LOSSES, "shaken"], attackers=1, defenders=1, shaken="false")
    # Shaken, it is 4 faces to 1. Steady, 2 faces win, 1 loses and 1 shakes.
    assert explorer.fight(wavering).chance("attacker") == (2 + Fraction(4, 5)) / 4


def test_next_overrides_what_carries_over_by_name(rule):
    fight = 'attacker = { next = "shaken = False" }'
    wavering = rule(WAVERING, fight, [*LOSSES, "shaken"], attackers=1, defenders=1, shaken="false")
    assert explorer.fight(wavering).chance("attacker") == Fraction(2, 3)


@pytest.mark.parametrize(
    ("fight", "lost"),
    [
        (None, 8 + 6 + 4 + 2),
        ('defender = { size = "defender_steps" }', 8 + 6 + 4 + 2),
        ("defender = { wears = [] }", 4 * 8),
    ],
)
def test_strength_falls_with_steps_unless_a_section_says_not(rule, fight, lost):
    rules = "attacker_loss = defense\ndefender_loss = 1"
    worn = rule(rules, fight, attacker_steps=50, defense=8, defender_steps=4)
    assert explorer.fight(worn).distribution("attacker_loss") == {lost: 1}


def test_a_first_strike_leaves_alone_what_it_does_not_carry(rule):
    rules = "attacker_loss = 0\ndefender_loss = 2 if defender_shaken else 1\ndefender_shaken = True"
    shell = '[procedures.shell]\noutcomes = ["defender_loss"]\nrules = "defender_loss = 1"'
    fight = 'first_strike = { procedure = "shell" }'
    inputs = {"attackers": 1, "defenders": 6, "defender_shaken": "false"}
    shelled = rule(rules, fight, [*LOSSES, "defender_shaken"], shell, **inputs)
    assert explorer.fight(shelled).mean_rounds == 3  # 5 are left, who lose 1, 2 and 2.


@pytest.mark.parametrize(
    "inputs",
    [
        {"attack": 10, "defense": 10, "defender_steps": 2},
        {"attackers": 10, "defence": 10, "defender_steps": 2},
        {"attack": 10, "defense": 10, "defenders": 2},
        {"attack": 10, "defense": 10, "attacker_steps": 5, "defender_steps": "[2, 1]"},
    ],
)
def test_each_side_loses_its_own_steps(rule, inputs):
    assert explorer.fight(rule(ONE_LOSS, **inputs)).distribution("defender_loss") == {2: 1}


def test_only_the_attacker_has_steps(rule):
    lopsided = rule("attacker_loss = 1\ndefender_loss = 0", attack=9, defense=9, attacker_steps=3)
    assert explorer.fight(lopsided).distribution("attacker_loss") == {3: 1}


def test_a_side_with_two_counts_must_say_which(rule):
    inputs = {"attackers": 5, "defenders": 5, "defender_steps": 2}
    with pytest.raises(ExplorerError, match=r'defender = \{ size = "defender_steps" \}'):
        explorer.fight(rule(ONE_LOSS, **inputs))
    told = rule(ONE_LOSS, 'defender = { size = "defender_steps" }', **inputs)
    assert explorer.fight(told).mean_rounds == 2


def test_a_section_with_no_ruling_gets_one_in_words(rule):
    told = rule(ONE_LOSS, 'attacker = { size = "ships", wears = ["guns"] }', ships=3, guns=9, defenders=2)
    assert [ruling.says for ruling in told.rulings] == [
        "The attacker's losses come off ships, with guns falling in proportion, rounded up. "
        "The defender's losses come off defenders."
    ]


def test_the_advice_suits_the_way_that_the_rule_is_written(rule):
    @explorer.procedure
    def in_python(ships: int = 2) -> Chance[int]:
        return certain(ships)

    with pytest.raises(ExplorerError, match="add a fight section") as refusal:
        explorer.fight(rule(ONE_LOSS, ships=3, forts=2))
    assert "@explorer" not in str(refusal.value)
    with pytest.raises(ExplorerError, match=r"@explorer\.procedure\(forces="):
        explorer.fight(in_python)
    with pytest.raises(ExplorerError, match=r'attacker = \{ size = "its_name" \}'):
        rule(ONE_LOSS, "", ships=3, defenders=2)


@pytest.mark.parametrize(
    ("line", "fight", "advice"),
    [
        ('attacker_retreat = "maybe"', None, "True or False"),
        ('defender_retreat = "far"', "", "True or False"),
        ('fled = "far"', 'attacker = { retreats = "fled" }', "True or False"),
        ('fled = "far"', 'defender = { routs = "fled" }', "True or False"),
        ('attacker_loss = "none"', None, "a number with no quotes"),
        ('defender_loss = "1"', None, "a number with no quotes"),
    ],
)
def test_text_is_no_retreat_rout_or_loss(rule, line, fight, advice):
    name = line.split()[0]
    wordy = rule(f"{ONE_LOSS}\n{line}", fight, {*LOSSES, name}, attackers=3, defenders=3)
    with pytest.raises(ExplorerError, match=f"{name} gives.*{advice}"):
        explorer.fight(wordy)


class Wordy(NamedTuple):
    attacker_loss: int
    defender_loss: int
    attacker_retreat: str


def test_a_python_rule_has_the_same_defaults_and_refusals():
    @explorer.procedure
    def wordy(attack: int = 9, defense: int = 9, defender_steps: int = 2) -> Chance[Wordy]:
        return certain(Wordy(0, 1, "far"))

    with pytest.raises(ExplorerError, match="attacker_retreat gives the text 'far'"):
        explorer.fight(wordy)
    assert explorer.fight(wordy, retreat_ends=False).distribution("defender_loss") == {2: 1}


TANKS = "attacker_loss = 0\ndefender_loss = attackers + 2 * tanks"


def test_a_force_of_several_inputs_is_split_only_as_its_author_says(rule):
    inputs = {"attackers": 4, "tanks": 2, "defenders": 20}
    unsaid = rule(TANKS, **inputs)
    with pytest.raises(ExplorerError, match=r'all of tanks.*shared = \["attackers", "tanks"\]'):
        analysis.split_attack(unsaid)
    assert list(analysis.split_attack(unsaid, tanks=0)["defender_loss"]) == [4, 4]
    for shared in ('["attackers", "tanks"]', '["tanks"]'):
        said = rule(TANKS, f"shared = {shared}", **inputs)
        assert list(analysis.split_attack(said)["defender_loss"]) == [8, 8]


def test_a_python_rule_says_what_is_shared():
    def armoured(attackers: int = 4, tanks: int = 2, defenders: int = 20) -> Chance[Wordy]:
        return certain(Wordy(0, attackers + 2 * tanks, False))

    with pytest.raises(ExplorerError, match=r"@explorer\.procedure\(shared="):
        analysis.split_attack(explorer.procedure(armoured))
    said = explorer.procedure(shared=["attackers", "tanks"])(armoured)
    assert list(analysis.split_attack(said)["defender_loss"]) == [8, 8]


def test_no_split_where_the_parts_would_be_more_than_the_whole(rule):
    fight = 'shared = ["attackers"]\nattacker = { size = "attackers + tanks" }'
    with pytest.raises(ExplorerError, match="do not add up"):
        analysis.split_attack(rule(TANKS, fight, attackers=4, tanks=2, defenders=20))
    with pytest.raises(ExplorerError, match="A column is picked"):
        analysis.split_attack(galicia.combat, column="3:1")
    wavering = rule(WAVERING, None, [*LOSSES, "shaken"], attackers=2, defenders=1, shaken="false")
    with pytest.raises(ExplorerError, match="attacker_shaken or defender_shaken"):
        analysis.split_attack(wavering)
