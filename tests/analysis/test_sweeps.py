import csv
from fractions import Fraction
from itertools import count

import numpy as np
import pytest

import explorer
from explorer import ExplorerError, analysis
from explorer.analysis.study import finish
from explorer.analysis.sweeps import limits_around, run_sweep
from explorer.cli import main
from explorer.gamefile.files import parse_game
from explorer.games import custoza, galicia, korsun
from tests.analysis.rules import risk
from tests.peers import Icepool, battle

MEANS = ["attacker_loss", "defender_loss", "attacker_retreat", "defender_retreat"]


def test_a_sweep_agrees_with_icepool():
    axes = {"attack": np.arange(1, 41, 3), "flank": [False, True], "hexside": ("none", "river")}
    frame, peer = explorer.sweep(galicia.combat, exact=True, defense=5, **axes), Icepool()
    assert list(frame.columns) == [*axes, *MEANS, "prohibited"]
    assert len(frame.drop_duplicates(list(axes))) == len(frame) == 14 * 2 * 2
    for row in frame.to_dict("records"):
        key = battle(defense=5, **{name: row[name] for name in axes})
        assert tuple(row[name] for name in MEANS) == peer.means(key)


def test_figures_are_floats_and_a_prohibited_situation_is_a_marked_gap():
    frame = explorer.sweep(galicia.combat, terrain=["swamp", "clear"], column="1:3")
    assert list(frame["attacker_loss"].isna()) == [True, False]
    assert frame["attacker_loss"][1] == 89 / 54
    assert "swamp" in frame["prohibited"][0]
    figure = analysis.sweep_figure(galicia.combat, "attacker_loss", terrain=["swamp", "clear"], column="1:3")
    assert figure.data[0].y == (None, 89 / 54)
    assert [trace.x for trace in figure.data if trace.name == "Prohibited"] == [(0,)]


def test_events_and_the_loss_ratio():
    clean = "defender_loss >= 2 and attacker_loss = 0"

    def even(outcome):
        return outcome.attacker_loss == outcome.defender_loss

    (row,) = explorer.sweep(risk, clean, "loss_ratio", even, exact=True).to_dict("records")
    # Three dice against two, as any Risk player's card has it.
    assert (row[clean], row["Even"]) == (Fraction(2890, 7776), Fraction(2611, 7776))
    assert row["loss_ratio"] == Fraction(2 * 2890 + 2611, 2 * 2275 + 2611)


def test_named_outcomes_compare_in_their_order():
    event = "defender_final_status >= disordered"
    statuses = custoza.assault().distribution("defender_final_status")
    frame = explorer.sweep(custoza.assault, event, "defender_eliminated = false", exact=True)
    assert frame[event][0] == 1 - statuses["good_order"] - statuses["shaken"]
    assert frame["defender_eliminated = false"][0] == 1


def test_a_loss_ratio_with_no_attacker_loss_is_infinite():
    frame = explorer.sweep(korsun.combat, "loss_ratio", column="8:1", quality=[-3], attacker_policy="retreat")
    assert frame["loss_ratio"][0] == float("inf")


def test_strength_wasted_between_breakpoints():
    frame = explorer.sweep(galicia.combat, defense=[4, 6], attack=range(6, 14), wasted="attack")
    # Against 4 the columns start at 6, 8, 10 and 12; against 6, at 6, 9 and 12.
    assert list(frame["wasted"]) == [0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 2, 0, 1, 2, 0, 1]


@pytest.mark.parametrize("defense", [7, 40, 299, 100_000])
def test_breakpoints_come_from_the_rules_and_not_the_grid(defense):
    # The columns from 1:2 to 4:1 start at these many quarters of the defense.
    starts = [1, *(-(-defense * quarters // 4) for quarters in (2, 3, 4, 6, 8, 10, 12, 16))]
    attacks = [*range(4 * defense + 5, 0, -(defense // 3 + 1)), 3 * defense, 3 * defense - 1]
    frame = explorer.sweep(galicia.combat, attack=attacks, defense=defense, wasted="attack")
    assert list(frame["wasted"]) == [n - max(each for each in starts if each <= n) for n in attacks]


def test_a_line_steps_at_a_breakpoint_between_its_points():
    (line,) = analysis.sweep_figure(galicia.combat, "Defender retreats", attack=[110, 125], defense=40).data
    assert (line.x, line.y) == ((110, 120, 125), (26 / 36, 30 / 36, 30 / 36))


def test_a_dip_between_two_equal_points_is_found():
    @explorer.procedure
    def unlucky(guns: int = 0) -> explorer.Chance[int]:
        return explorer.certain(int(guns == 113))

    assert list(explorer.sweep(unlucky, guns=[100, 200, 9000], wasted="guns")["wasted"].fillna(-1)) == [
        100,
        86,
        -1,
    ]


def modified_when(condition, declared="from = 1, to = 40"):
    return parse_game(f"""format = 2
        [procedures.p]
        outcomes = ["x"]
        rules = 'x = roll("d6", drm=1 if {condition} else 0)'
        inputs.a = {{ {declared} }}""").procedures[0]


@pytest.mark.parametrize("odd_one", [2, 7, 20, 33, 39, 4321, 29_999])
def test_wasted_stops_at_a_change_at_a_single_value(odd_one):
    top = max(40, odd_one + odd_one // 2)
    frame = explorer.sweep(modified_when(f"a == {odd_one}"), a=[top], wasted="a")
    assert list(frame["wasted"]) == [top - odd_one - 1]


def test_wasted_runs_through_the_values_swept_in_any_order():
    frame = explorer.sweep(modified_when("a == 20"), a=[40, 5, 30, 20, 30, 19], wasted="a")
    assert list(frame["wasted"]) == [19, 4, 9, 0, 9, 18]


def test_wasted_is_missing_below_a_value_that_has_no_figure():
    frame = explorer.sweep(modified_when("100 / (a - 20) > 200"), a=[10, 40], wasted="a")
    assert list(frame["wasted"].fillna(-1)) == [9, -1]


def test_the_breakpoints_on_either_side_may_be_single_values():
    procedure = modified_when("a in (171, 2345)")
    swept = finish(run_sweep(procedure, procedure.inputs.defaults, {"a": [900]}, procedure.headlines))
    assert finish(limits_around(swept, "a", 0)) == (900 - 172, (2344, True))


def test_the_difference_from_a_baseline():
    baseline, peer = galicia.combat(flank=True), Icepool()
    frame = explorer.sweep(galicia.combat, attack=[6, 12], baseline=baseline, exact=True)
    expected = [peer.means(battle(n))[1] - peer.means(battle(n, flank=True))[1] for n in (6, 12)]
    assert list(frame["defender_loss"]) == expected
    figure = analysis.sweep_figure(
        galicia.combat, "defender_loss", attack=[6, 12], defense=[6], baseline=baseline
    )
    assert list(figure.data[0].z[0]) == list(map(float, expected))


@pytest.mark.parametrize(
    ("measures", "inputs", "message"),
    [
        ((), {"atack": [1]}, "Did you mean 'attack'"),
        ((), {"attack": [1, -1]}, "attack takes"),
        ((), {"attack": []}, "no values"),
        ((), {"attack": count(1)}, "limit of 1,000,000"),
        ((), {"attack": range(1, 1002), "defense": range(1000)}, "limit of 1,000,000"),
        ((), {"attack": [1], "wasted": "flank"}, "no varied number"),
        ((), {"baseline": risk()}, "same procedure"),
        (["defender_los"], {}, "Did you mean 'defender_loss'"),
        (["defender_loss >= lots"], {}, "takes a number"),
        (["defender_loss >= 1 or attacker_loss = 0"], {}, "Compare with =="),
        (["losses > 1"], {}, "no outcome 'losses'"),
    ],
)
def test_bad_sweeps(measures, inputs, message):
    with pytest.raises(ExplorerError, match=message):
        explorer.sweep(galicia.combat, *measures, **inputs)


@pytest.fixture
def command(monkeypatch, capfd):
    def printed(*words):
        monkeypatch.setattr("sys.argv", ["rule-explorer", "sweep", *words])
        try:
            main()
        except SystemExit as ending:
            if ending.code:
                return ending.code
        return capfd.readouterr().out

    return printed


def test_the_command_writes_csv(command):
    words = ("attack=2..4", "terrain=clear,swamp", "flank=all", "--measure", "defender_retreat>0", "--csv")
    rows = list(csv.DictReader(command("galicia.combat", *words).splitlines()))
    assert [row["attack"] for row in rows] == ["2"] * 4 + ["3"] * 4 + ["4"] * 4
    assert float(rows[0]["attacker_loss"]) == 89 / 54
    assert float(rows[0]["defender_retreat>0"]) == 3 / 36
    assert rows[2]["attacker_loss"] == "" and "swamp" in rows[2]["prohibited"]


def test_the_command_prints_a_table_or_a_plain_error(command):
    assert "179/108" in command("galicia", "column=all", "--exact")
    refused = command("galicia", "attack=9..1")
    assert refused == "Error: Write the lower end of attack first: 1..9."
