from fractions import Fraction
from pathlib import Path

import pytest

import explorer
from explorer import ExplorerError, Prohibited, analysis
from explorer.gamefile.files import open_game, parse_game
from explorer.games import close_combat, galicia, korsun
from tests.peers import Icepool, battle

SITUATION = {"attack": 11, "defense": 2, "hexside": "ridge_and_river", "attacker_artillery": 5}


def test_each_change_agrees_with_icepool_and_the_largest_leads():
    frame, peer = analysis.what_matters(galicia.combat, "defender_loss", exact=True, **SITUATION), Icepool()
    base = peer.means(battle(**SITUATION))[1]
    frame = frame[~frame["input"].str.contains("not_crossing")]
    for row in frame.itertuples():
        key = battle(**SITUATION | {row.input: row.setting})
        assert row.change == peer.means(key)[1] - base if key else "swamp" in row.prohibited
    changes = frame.dropna(subset="change").groupby("input", sort=False)["change"]
    swings = [max(0, *each) - min(0, *each) for _, each in changes]
    assert swings == sorted(swings, reverse=True) and swings[0] > 0
    assert list(frame[frame["ruling"] & (frame["change"] != 0)]["input"]) == ["ridge_and_river"]
    assert list(frame[frame["input"] == "attack"]["setting"]) == [10, 12]


def test_the_tornado_draws_only_what_moves_the_measure():
    figure = analysis.what_matters_figure(galicia.combat, "defender_retreat > 0", attack=12)
    assert set(figure.layout.yaxis.ticktext) == {
        "Defending next to Przemysl",
        "Flank attack",
        "Hexside crossed",
        "Attacker: strength",
        "Defender: strength",
    }


def test_a_prohibited_situation_has_no_tornado():
    with pytest.raises(Prohibited):
        analysis.what_matters(galicia.combat, "defender_loss", terrain="swamp")


def test_a_galicia_shift_moves_the_last_retreat_down_one_row():
    frame = analysis.shift_worth(galicia.combat, "defender_retreat > 0", exact=True)
    # Retreats reach rolls 3, 4, 5, 5, 6, 7, 8, 9 and 10.
    assert list(frame["modifier"]) == [-1, -1, 0, -1, -1, -1, -1, -1, 0]
    assert list(frame["gain"]) == [Fraction(ways, 36) for ways in (3, 4, 0, 5, 6, 5, 4, 3, 0)]


def test_a_korsun_shift_is_measured_against_its_own_die_modifier():
    frame = analysis.shift_worth(korsun.combat, "defender_loss", exact=True).set_index("column")

    def loss(column, quality=0):
        return korsun.combat(column=column, quality=quality).mean("defender_loss")

    worth = frame["modifier"]["3:1"]
    whole = int(worth)
    between = loss("3:1", whole) + (worth - whole) * (loss("3:1", whole + 1) - loss("3:1", whole))
    assert worth > 0 and between == loss("4:1")
    figure = analysis.shift_worth_figure(korsun.combat, "defender_loss")
    assert figure.data[0].text[-1] == "nothing"


def test_a_game_with_no_columns_has_no_shifts():
    with pytest.raises(ExplorerError, match="no columns"):
        analysis.shift_worth(close_combat.assault, "defender_loss")


def test_a_rule_needs_no_column_input_to_have_shifts():
    starter = open_game(Path(explorer.__file__).parent / "games/starters/odds_table.toml").procedures[0]
    frame = analysis.shift_worth(starter, "defender_retreat > 0", exact=True)
    # Counted on the printed table: the cells with an R# in each column.
    assert list(frame["value"]) == [Fraction(cells, 6) for cells in (0, 1, 2, 3, 5, 5, 5)]
    assert list(frame["modifier"].fillna("none")) == ["none", 1, 1, 2, 0, 0, 0]


@pytest.mark.parametrize(
    ("dice", "rule", "modifiers"),
    [
        ('dice = "1d4"', "x = roll(fire, band(fire, guns) + 1)", [1, 1, 0]),
        ('dice = "1d4"', "x = roll(fire, band(fire, guns) + roll('d2'))", [1, 1, 0]),
        ("", "x = fire[roll('d4'), band(fire, guns) + 1]", []),
    ],
)
def test_any_way_of_reaching_a_column_has_shifts(dice, rule, modifiers):
    game = parse_game(f"""format = 2
        [procedures.p]
        outcomes = ["x"]
        rules = "{rule}"
        inputs.guns = {{ from = 1, to = 9 }}
        [tables.fire]
        {dice}
        grid = '''
        Die | 1-2 | 3-5 | 6-9
        1   | 0   | 0   | 0
        2   | 0   | 0   | 1
        3   | 0   | 1   | 1
        4   | 1   | 1   | 1'''""")
    frame = analysis.shift_worth(game.procedures[0], "x", exact=True)
    assert list(frame["gain"]) == [Fraction(1, 4), Fraction(1, 4), 0]
    assert list(frame["modifier"].dropna()) == modifiers
