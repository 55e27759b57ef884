"""Forces as values: how they are written, counted and worn down."""

from random import Random

import pytest

from explorer.model.errors import InputError, LimitError, TableError
from explorer.model.force import Roster

NAMES = ["Infantry", "Battery", "Man at arms", "7 Armoured", "Battleship"]
ROSTER = Roster("Units", NAMES, ["Cost", "Steps"], [[3, 1], [4, 1], [5, 3], [9, 2], [20, 2]])


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("battleship at 1, INFANTRY, 3 infantry", "4 infantry, battleship at 1"),
        ("2 batteries; 2 men at arms\n1 Battleships", "2 battery, 2 man at arms, battleship"),
        ("man at arms at 2, man at arms at 3", "man at arms, man at arms at 2"),
        ("7 Armoured, 2 7 armoured at 1", "7 Armoured, 2 7 Armoured at 1"),
        ("Infantry\t4\r\nBattery x2\r\n3x battleship,", "4 infantry, 2 battery, 3 battleship"),
        ("0 infantry", "none"),
        ("", "none"),
    ],
)
def test_a_force_is_read_however_it_is_written(written, meant):
    assert ROSTER.read(written) == meant == ROSTER.read(meant)
    assert bool(ROSTER.read(written)) == (meant != "none")


@pytest.mark.parametrize(
    ("written", "error", "words"),
    [
        ("2 infantri", InputError, "Did you mean 'Infantry'"),
        ("-2 infantry", InputError, "no unit"),
        ("1.5 infantry", InputError, "no unit"),
        ("battleship at 3", InputError, "from 1 to 2 steps"),
        ("999999999 infantry", LimitError, "1,000 units"),
    ],
)
def test_a_force_that_cannot_be_read_says_why(written, error, words):
    with pytest.raises(error, match=words):
        ROSTER.read(written)


def test_a_roster_needs_names_of_their_own_and_whole_steps():
    with pytest.raises(TableError, match="two rows"):
        Roster("Units", ["Tank", "tank"], ["Cost"], [[1], [2]])
    with pytest.raises(TableError, match="from 1 to 100 steps"):
        Roster("Units", ["Tank"], ["Steps"], [["many"]])


def test_a_count_is_never_written_as_another_rows_name():
    roster = Roster("Units", ["Guards", "2 Guards"], ["Cost"], [[1], [5]])
    pair = roster.read("guards, guards")
    assert roster.read(str(pair)).total("Cost") == 2 and roster.read("2 Guards").total("Cost") == 5


def test_a_force_is_counted_totalled_and_joined():
    force = ROSTER.read("2 infantry, battleship, battleship at 1")
    assert (force.size, force.number_of("battleships"), force.total("cost"), force.total("Steps")) == (
        4,
        2,
        46,
        5,
    )
    assert (
        force.joined(ROSTER.read("infantry, battery")) == "3 infantry, battery, battleship, battleship at 1"
    )
    assert force.with_number("battleship", 1) == "2 infantry, battleship at 1"
    assert force.with_number("battery", 2) == "2 infantry, 2 battery, battleship, battleship at 1"
    assert ROSTER.read_order("battleships, battery").rows == (4, 1, 0, 2, 3)


def hit_by_hit(units, hits, rows, spread):
    """The manual's words, on a plain list of [row, steps]."""
    for _ in range(hits):
        if units and spread:
            min(units, key=lambda unit: (-unit[1], rows.index(unit[0])))[1] -= 1
        elif units:
            min(units, key=lambda unit: (rows.index(unit[0]), unit[1]))[1] -= 1
        units = [unit for unit in units if unit[1]]
    return units


def written(units):
    return ", ".join(f"{NAMES[row]} at {steps}" for row, steps in units)


def test_losses_are_those_of_taking_one_hit_at_a_time():
    random = Random(1)
    for _ in range(300):
        units = [[row, random.randint(1, ROSTER.full_steps[row])] for row in random.choices(range(5), k=6)]
        force, order = ROSTER.read(written(units)), ROSTER.order(random.sample(NAMES, 2))
        spread = random.random() < 0.5
        for hits in (0, 1, 2, random.randint(0, 14)):
            left = hit_by_hit([*map(list, units)], hits, order.rows, spread)
            assert force.lose(hits, order, spread) == ROSTER.read(written(left))
