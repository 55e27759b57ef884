"""A cell or a text means one thing, whichever way a rule reads it. The chances are counted from the rows."""

from fractions import Fraction as F

import pytest

import explorer
from explorer import Chance, ExplorerError
from explorer.model.errors import NoMeaningError


def rolled(*cells, settings="", key="t"):
    """A table of one column, with a row for each face of its die."""
    rows = [[str(face), cell] for face, cell in enumerate(cells, 1)]
    return f'[tables.{key}]\ndice = "d{len(cells)}"\n{settings}\ngrid = {[["Die", "Result"], *rows]}\n'


def chart(key, *rows, settings=""):
    return f"[tables.{key}]\n{settings}\ngrid = {[row.split('|') for row in rows]}\n"


def game(rules, *tables, inputs=""):
    procedure = ["[procedures.p]", "outcomes = ['x']", f"inputs = {{ {inputs} }}", f'rules = """{rules}"""']
    return explorer.formulas("\n".join(["format = 2", *procedure, *tables]))


def chances(rules, *tables, inputs=""):
    return game(rules, *tables, inputs=inputs).procedure("p")().distribution("x")


def value(rules, *tables, inputs=""):
    (only,) = chances(rules, *tables, inputs=inputs)
    return only


@pytest.mark.parametrize(
    ("code", "good", "bad"),
    [("D#", "D2", "DE"), ("R#", "R2", "R"), ("D#", "D2", "D1?"), ("D#", "D2", "D1.5")]
    + [("#", "2", bad) for bad in ("1.5", "1/2", "-1", "1,5", "1 (2)", "2+")],
)
def test_a_cell_that_codes_cannot_wholly_read_withholds_what_rests_on_it(code, good, bad):
    table = rolled(good, "-", bad, settings=f'codes = {{ n = "{code}" }}')
    with pytest.raises(NoMeaningError) as refusal:
        chances("x = roll(t).n", table)
    assert f"“{bad}”" in str(refusal.value)
    assert chances("x = roll(t, drm=-1).n", table) == {2: F(2, 3), 0: F(1, 3)}


def test_results_give_a_meaning_to_what_codes_cannot_read():
    table = rolled("D1", "DE", settings='codes = { n = "D#" }\nresults = { DE = { n = 9 } }')
    assert chances("x = roll(t).n", table) == {1: F(1, 2), 9: F(1, 2)}


@pytest.mark.parametrize("settings", ["", "withholds = false"])
def test_no_path_counts_a_result_with_no_meaning_as_no_effect(settings):
    table = rolled("D1", "X", settings=f"{settings}\nresults = {{ D1.n = 1, X.unknown = true }}")
    result = game("x = roll(t).n", table).procedure("p")()
    assert result.trace([1]).outcome.x == 1
    for ask in (
        lambda: result.mean("x"),
        lambda: result.trace([2]),
        lambda: value("x = t[2].n", table),
        lambda: value("x = meaning(t, 'X').n", table),
    ):
        with pytest.raises(NoMeaningError, match="X"):
            ask()


@pytest.mark.parametrize("no", ["No", "none", "N", "false", "–"])
@pytest.mark.parametrize("rules", ["x = 1 if roll(t) else 0", "x = 1 - (not roll(t))"])
def test_a_cell_that_says_no_does_not_hold(rules, no):
    assert chances(rules, rolled("Yes", no, no)) == {1: F(1, 3), 0: F(2, 3)}


def test_a_choice_holds_unless_it_says_no():
    river = game("x = 1 if river else 0", inputs="river = ['none', 'minor', 'major']").procedure("p")
    assert [river(river=size).mean("x") for size in ("none", "minor", "major")] == [0, 1, 1]


def test_a_choice_that_cannot_say_no_is_refused_as_a_condition():
    with pytest.raises(ExplorerError, match="neither yes nor no"):
        game("x = 1 if terrain else 0", inputs="terrain = ['clear', 'woods']")


@pytest.mark.parametrize(("retreat", "rounds"), [("no", 2), ("yes", 1)])
def test_a_retreat_in_words_ends_a_fight_only_if_it_says_yes(retreat, rounds):
    rules = f"attacker_loss = 0\ndefender_loss = 1\nattacker_retreat = '{retreat}'"
    outcomes = ["attacker_loss", "defender_loss", "attacker_retreat"]
    forces = {"attackers": range(1, 5), "defenders": range(1, 5)}
    combat = explorer.formulas(rules, outcomes=outcomes, inputs=forces).procedure("combat")
    assert explorer.fight(combat, attackers=2, defenders=2).mean_rounds == rounds


@pytest.mark.parametrize("settings", ["", 'codes = { n = "D#" }', 'cells = "text"'])
@pytest.mark.parametrize("dash", ["-", "–", "—", ""])
@pytest.mark.parametrize(
    "rules", ["x = roll(t) == '-'", "x = '–' == roll(t)", "quiet = ['-']\nx = roll(t) in quiet"]
)
def test_a_dash_is_a_dash(rules, dash, settings):
    assert chances(rules, rolled(dash, "D1", "D2", settings=settings))[True] == F(1, 3)


def test_a_dash_as_a_key_finds_the_row_of_the_dash():
    costs = chart("cost", "Result|Cost", "1|10", "2|20", "–|5")
    assert chances("x = cost[roll(t)]", rolled("-", "1"), costs) == {5: F(1, 2), 10: F(1, 2)}


def test_a_dash_is_times_one_among_multipliers_and_0_among_modifiers():
    ground = chart("ground", "Terrain|Defense|DRM", "Clear|-|-", "Town|×2|+1", "Marsh|×1/2|-1")
    assert value("x = 6 * ground['Clear', 'Defense'] + ground['Clear', 'DRM']", ground) == 6


@pytest.mark.parametrize("items", ["('bridge')", "'bridge'", "['bridge']"])
def test_a_choice_is_not_found_inside_another(items):
    crossing = game(f"x = terrain in {items}", inputs="terrain = ['ridge', 'bridge']").procedure("p")
    assert [crossing(terrain=terrain).mean("x") for terrain in ("ridge", "bridge")] == [0, 1]


def test_spellings_of_a_result_are_one_result():
    table = rolled("1/2R", "1/2 R", "1/2r", "AE")
    assert chances("x = roll(t)", table) == {"1/2R": F(3, 4), "AE": F(1, 4)}
    assert chances("x = roll(t) == '1/2 r'", table)[True] == F(3, 4)


def test_a_rule_may_spell_a_listed_result_in_another_case():
    table = rolled("DR", "dr", "-", settings="results = { DR.n = 2 }")
    assert chances("x = roll(t) == 'dr'", table)[True] == F(2, 3)


def test_letter_case_counts_where_a_game_gives_each_case_a_meaning():
    table = rolled("DR", "Dr", "Dr", settings="results = { DR.n = 2, Dr.n = 1 }")
    assert chances("x = roll(t).n", table) == {2: F(1, 3), 1: F(2, 3)}
    assert chances("x = roll(t) == 'DR'", table)[True] == F(1, 3)


ODDS = chart("crt", "Die|1-1|2-1|3-1", "1|0|1|2")


@pytest.mark.parametrize(("attack", "order"), [(1, "<"), (2, "=="), (4, ">")])
def test_a_column_is_just_one_of_less_than_equal_to_and_more_than_a_heading(attack, order):
    for sign in ("<", "==", ">"):
        assert value(f"x = odds(crt, {attack}, 2) {sign} '1:1'", ODDS) == (sign == order)


def test_columns_of_two_tables_are_compared_by_their_headings():
    other = chart("other", "Die|2:1|3:1", "1|0|1")
    assert value("x = odds(crt, 2, 1) == odds(other, 2, 1)", ODDS, other)
    assert value("x = odds(crt, 2, 1) < odds(other, 3, 1)", ODDS, other)


@pytest.mark.parametrize(("number", "past"), [(20, (1, 0)), (5, (0, 0)), (0, (0, 1))])
def test_a_number_stands_past_the_end_of_falling_headings(number, past):
    falling = chart("t", "Die|7-9|4-6|1-3", "1|0|1|2")
    column = f"band(t, {number}, stops=False)"
    assert (value(f"x = below({column})", falling), value(f"x = beyond({column})", falling)) == past


@pytest.mark.parametrize(
    ("die", "rows", "first"),
    [
        ("d10", ["0", "1-4", "5-9"], F(1, 10)),
        ("d10", ["0-2", "3-5", "6-9"], F(3, 10)),
        ("d10", ["1-8", "9", "0"], F(8, 10)),
        ("d100", ["00-09", "10-49", "50-99"], F(1, 10)),
        ("d100", ["01-50", "51-90", "91-00"], F(1, 2)),
    ],
)
def test_a_face_of_0_keeps_its_row(die, rows, first):
    grid = [f"{label}|{place}" for place, label in enumerate(rows)]
    found = chances("x = roll(t)", chart("t", "Die|Result", *grid, settings=f"dice = '{die}'"))
    assert (found[0], len(found)) == (first, 3)


@pytest.mark.parametrize("last", ["10", "10+"])
def test_a_row_0_is_not_ten_where_ten_has_a_row(last):
    table = chart("t", "Die|Result", "0|0", "1-9|1", f"{last}|2", settings="dice = 'd10'")
    assert chances("x = roll(t, drm=-1)", table) == {0: F(1, 10), 1: F(9, 10)}


@pytest.mark.parametrize(("code", "share"), [("D1", F(2, 4)), ("1R", F(1, 4)), ("D", 1)])
def test_a_code_is_not_found_inside_a_longer_number(code, share):
    table = chart("t", "Die|Result", "1|D1", "2|D10", "3|D1R", "4|D11R", settings="dice = 'd4'")
    assert chances(f'x = "{code}" in roll(t)', table)[True] == share


def test_the_working_names_the_row_of_headings_that_the_rule_used():
    table = chart("t", "Woods|3:1|6:1", "Open|2:1|3:1", "1|0|1", "2|1|2", settings="dice='d2'\nheadings=2")
    rules = "column = odds(t, 2, 1, heading='open')\ncolumn += roll('d2') - 1\nx = roll(t, column)"
    assert str(game(rules, table).procedure("p")().lines[0]).endswith("2:1 to 3:1 (Open)")


def test_cells_mean_the_same_in_python():
    with pytest.warns(UserWarning, match="read as one result"):
        table = explorer.table("d3 | Result\n1 | No\n2 | DR\n3 | dr", dice="d3")

    @explorer.procedure
    def retreats() -> Chance[int]:
        return table.roll("Result").map(lambda cell: bool(cell) + (cell == "Dr"))

    assert retreats().distribution("result") == {0: F(1, 3), 2: F(2, 3)}


def test_python_cannot_read_the_fields_of_a_result_with_no_meaning():
    table = explorer.table("d2 | Result\n1 | D1\n2 | DE", dice="d2", codes={"loss": "D#"})

    @explorer.procedure
    def losses() -> Chance[int]:
        return table.roll("Result").map(lambda cell: cell.loss)

    with pytest.raises(NoMeaningError, match="DE"):
        losses().mean("result")


def test_an_edit_names_its_cell_by_labels_or_indices():
    printed = game("x = roll(t)", rolled("1", "2"))
    for cell in (("2", "Result"), (1, 0)):
        assert printed.edited({"t": {cell: "5"}}).procedure("p")().mean("x") == 3
    for cell in ("2", ("2", "Loss"), (7, 0)):
        with pytest.raises(ExplorerError):
            printed.edited({"t": {cell: "5"}})
