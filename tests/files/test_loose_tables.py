"""Headings, gaps and codes as people type them, from strengths through to the cell."""

import pytest

import explorer
from explorer import read_table
from explorer.gamefile.files import parse_game
from explorer.gamefile.game import build
from explorer.gamefile.recipe.codes import suggest
from explorer.gamefile.recipe.translation import plain_document
from explorer.model.errors import TableError

ROWS = (("1-2", "AE", "AR", "DR"), ("3-4", "AR", "DR", "DE"), ("5-6", "DR", "EX", "DE"))
ODDS = ("1:1", "2:1", "3:1")


def reached(headings, **inputs):
    """The heading of the column that the inputs lead to."""
    labels = headings.split("|")
    cells = "\t".join(f"c{at}" for at in range(len(labels)))
    text = "Die\t" + "\t".join(labels) + f"\n1-3\t{cells}\n4-6\t{cells}\n"
    (cell,) = read_table(text).game("1d6").procedure("combat")(**inputs).distribution("result")
    return labels[int(cell[1:])]


@pytest.mark.parametrize(
    "last",
    [
        *("3+:1", "3:1+", "3 + : 1", "3+ to 1", "≥3:1", ">=3:1", "> 2:1", "3+", "3:1 +", "3:1+*", "+3:1"),
        *("3:1 or better", "3:1 (or more)", "3 or more to 1", "3:1 & up", "3:1 oder mehr", "3:1>", "More"),
        *("3:1 or more (300%)", "2+:1"),
    ],
)
def test_an_open_last_heading_is_one_column(last):
    headings = f"1:2|1:1|2:1|{last}"
    assert reached(headings, attack=30, defense=1) == last
    assert reached(headings, attack=30, defense=1, shift=-1) == "2:1"
    assert reached(headings, attack=3, defense=1, shift=-2) == "1:1"


@pytest.mark.parametrize(
    "first",
    [
        "1:3-",
        "1:3+",
        "1-:3",
        "≤1:3",
        "<1:2",
        "1:3 or worse",
        "1:3 (or less)",
        "up to 1:3",
        "1:3 or more",
        "Less",
    ],
)
def test_an_open_first_heading_is_one_column(first):
    headings = f"{first}|1:2|1:1|2:1"
    assert reached(headings, attack=1, defense=30) == first
    assert reached(headings, attack=1, defense=30, shift=1) == "1:2"


@pytest.mark.parametrize(
    ("headings", "attack", "defense", "shift", "heading"),
    [
        ("1-3-|1-2|1-1|2-1|3+-1", 9, 1, -1, "2-1"),
        ("1-3-|1-2|1-1|2-1|3+-1", 1, 9, 1, "1-2"),
        ("1-1|2-1|3+-1", 9, 1, -1, "2-1"),
        ("3:1+|2:1|1:1", 9, 1, -1, "2:1"),
        ("≤49%|50-99%|100% or more", 9, 1, -1, "50-99%"),
        ("≤49%|50-99%|100% or more", 1, 9, 1, "50-99%"),
        ("-2 or less|-1 to +1|+2 or better", 30, 1, -1, "-1 to +1"),
        # These ends are not open, so the odds go on past them.
        ("1:1|2:1|3:1", 9, 1, -1, "3:1"),
        ("1:1|2:1|3:1 (+1)", 9, 1, -1, "3:1 (+1)"),
        ("1:2+|1:1+|2:1+", 1, 9, 1, "1:2+"),
        ("≥1:2|≥1:1|≥2:1", 1, 9, 1, "≥1:2"),
    ],
)
def test_a_shift_from_past_an_end(headings, attack, defense, shift, heading):
    assert reached(headings, attack=attack, defense=defense, shift=shift) == heading


def test_odds_headed_by_their_upper_limits_are_refused():
    with pytest.raises(TableError, match=r"'≤1:2' and '≤1:1' overlap.*lowest odds"):
        reached("≤1:2|≤1:1|≤2:1", attack=3, defense=2)


@pytest.mark.parametrize(
    "headings",
    [
        *("FT 1-2|3-5|6-9|10+", "FT 1-2|3-5|6-9", "FT: 1-2|3-5|6+", "Fire strength 1-2|3-5|6+", "AF1|3|6"),
        *("1-2 FT|3-5|6+", "1-2 (dice)|3-5|6+", "FT under 3|3-5|6+", "FT ≤2|3-5|6+", "FT 1-2|FT 3-5|FT 6-9"),
    ],
)
def test_a_unit_in_the_first_heading_belongs_to_them_all(headings):
    labels = headings.split("|")
    assert reached(headings, attack=4) == labels[1]
    assert reached(headings, attack=2) == labels[0]


def test_falling_headings_with_a_unit_are_turned_round():
    assert reached("FT 6+|3-5|1-2", attack=2) == "1-2"


def test_a_list_among_thresholds_holds_until_the_next_heading():
    assert reached("-3|-1, 0|+2|+10", attack=6, defense=5) == "-1, 0"
    with pytest.raises(TableError, match="gap between the columns '-1, 0' and"):
        reached("-2|-1, 0|+2|+3", attack=6, defense=5)


@pytest.mark.parametrize("gap", ["    ", " "])
def test_a_space_after_a_sign_is_inside_the_roll(gap):
    rows = (("- 1", "AE", "-", "1"), ("0", "-", "1", "2"), ("1-6", "1", "2", "3"))
    assert read_table("\n".join(map(gap.join, [("Die", *ODDS), *rows]))).rows == rows


def test_a_unit_says_what_plain_numbers_are():
    assert reached("Odds 1|2|3", attack=8, defense=4) == "2"
    assert reached("Differential 0|1|2", attack=8, defense=7) == "1"


def test_numbered_names_have_no_unit():
    assert reached("Turn 1|Turn 2|Turn 3", start="Turn 2") == "Turn 2"
    with pytest.raises(TableError, match="Arty 2"):
        reached("Arty 2|1|4|8", attack=2)


@pytest.mark.parametrize(
    ("top", "headings"),
    [
        ("Die   - 3   - 1, 0   + 2", ("- 3", "- 1, 0", "+ 2")),
        ("Die   -3    -1, 0    +2, +3", ("-3", "-1, 0", "+2, +3")),
        ("Die   – 4, – 3   – 2 to + 1   + 2 or more", ("– 4, – 3", "– 2 to + 1", "+ 2 or more")),
        ("Die roll - 3 - 1, 0 + 2", ("- 3", "- 1, 0", "+ 2")),
        ("      - 3   - 1, 0   + 2", ("- 3", "- 1, 0", "+ 2")),
    ],
)
@pytest.mark.parametrize("gap", ["    ", " "])
def test_a_space_after_a_sign_or_a_comma_is_inside_the_heading(top, headings, gap):
    reading = read_table("\n".join([top, *map(gap.join, ROWS)]))
    assert (reading.headings[0][1:], reading.rows) == (headings, ROWS)
    result = reading.game("1d6").procedure("combat")(attack=5, defense=5)
    assert set(result.distribution("result")) == {"AR", "DR", "EX"}


@pytest.mark.parametrize("gap", ["    ", " "])
def test_a_comma_among_spaced_rolls_is_inside_the_roll(gap):
    rows = tuple((roll.replace("-", ", "), *cells) for roll, *cells in ROWS)
    assert read_table("\n".join(map(gap.join, [("Die", *ODDS), *rows]))).rows == rows


@pytest.mark.parametrize(
    "text",
    [
        "Die   1:1 2:1     3:1\n1-2   AE AR      DR\n3-4   AR   DR   DE\n5-6   DR   EX DE",
        "Die  1:1  2:1  3:1\n1-2  AE   AR   DR\n3-4  AR DR  DE\n5-6  DR   EX   DE",
        "Die  1:1 2:1  3:1\n1-2  AE AR DR\n3-4  AR  DR DE\n5-6  DR EX  DE\n\nDie  Green\n1-3  R\n4-6  -",
        "2d6 roll, modified / 1:1 / 2:1 / 3:1\n1-2 / AE / AR / DR\n3-4 / AR / DR / DE\n5-6 / DR / EX / DE",
        "Die   1:1 2:1   3:1\n1-2   AE AR    DR\n3-4   AR DR   DE\n5-6   DR EX     DE",
        "Results\nDie roll 1:1  2:1 3:1\n1-2 AE  AR DR\n3-4  AR DR    DE\n5-6 DR EX DE\nOdds  round down",
        "1:1 2:1   3:1\n1-2  AE  AR DR\n3-4  AR DR    DE\n5-6  DR  EX  DE",
        "Die 1 : 1  2 : 1 3 : 1\n1-2  AE  AR DR\n3-4  AR DR    DE\n5-6  DR  EX  DE",
        "Die / 1:1 / 2:1 / 3:1\n1-2 / AE / AR / DR\n3-4 / AR / DR / DE\n5-6 / DR / EX / DE",
        "Fire / Melee\n\nDie / 1:1 / 2:1 / 3:1\n1-2  / AE  / AR / DR\n3-4 / AR / DR / DE\n5-6 / DR / EX / DE",
        "1:1 / 2:1 / 3:1\n1-2 / AE / AR / DR\n3-4 / AR / DR / DE\n5-6 / DR / EX / DE\nAE: gone, all of it",
        "/ Die / 1:1 / 2:1 / 3:1 /\n/ 1-2 / AE / AR / DR /\n/ 3-4 / AR / DR / DE /\n/ 5-6 / DR / EX / DE /",
    ],
)
def test_uneven_gaps_and_slashes_part_cells(text):
    reading = read_table(text)
    headings = tuple(label.replace(" ", "") for label in reading.headings[0][1:])
    assert (headings, reading.rows) == (ODDS, ROWS)


def test_uneven_gaps_under_named_columns():
    text = "Die  Foot Horse   Guns\n1-2  AE  AR DR\n3-4  AR DR    DE\n5-6  DR  EX  DE"
    assert read_table(text).rows == ROWS


@pytest.mark.parametrize(
    "text",
    [
        "Die   1:1 2:1     3:1\n1-2   AE AR      DR\n3-4   AR      DE\n5-6   DR   EX DE",
        "Die   1:1   2:1   3:1\n1-2   AE    AR    DR\n3-4   AR DR       DE\n5-6   DR    EX    DE",
        "Die   1:1   2:1    3:1\n1 - 2  AR   DR  DE\n3 - 4  AE AR   DR\n5 - 6  DR   DR  DE",
        "Results\nDie  1:1  2:1\n- 1  AE  AR\n- 2  AR  DR\n- 3  DR  DE",
        "Die / 1:1 / 2:1 / 3:1\n1-2 / AE / AR / DR\n3-4 / AR / 1 / 2 / DE\n5-6 / DR / EX / DE",
    ],
)
def test_a_row_that_does_not_show_its_cells_is_refused(text):
    with pytest.raises(TableError, match="Line 3"):
        read_table(text)


def test_a_result_of_two_words_beside_a_blank_stays_whole():
    text = "Die  1:1     2:1\n1-3  A elim\n4-5  AR      DR\n6    DR      DE"
    assert read_table(text).rows[0] == ("1-3", "A elim", "")
    text = "Die  1:1     2:1\n1-3  A1 D2\n4-5  A1 D2   DR\n6    DR      DE"
    assert read_table(text).rows[0] == ("1-3", "A1 D2", "")


@pytest.mark.parametrize("separator", [",", ", ", ";", "\t", " | ", "   "])
@pytest.mark.parametrize("corner", ["Die", "Die / Odds"])
def test_a_slash_stays_inside_cells_that_something_else_parts(separator, corner):
    rows = (("1", "2 / 1", "1 / 1"), ("2", "3 / 0", "0 / 2"), ("3-6", "- / 1", "- / 3"))
    assert read_table("\n".join(map(separator.join, [(corner, "1:1", "2:1"), *rows]))).rows == rows


@pytest.mark.parametrize(
    ("usual", "spellings"),
    [
        ("AE", "A-E|A.E.|A.E|A E|A. E.|A – E|A‑E|a-e|A-Elim|Att.-Elim.|A.E.*"),
        ("DR", "D-R|D.R.|D R|D_R|Def. Ret."),
        ("DR2", "D-R2|D.R.2|D.R. 2|DR-2|D-R-2|D-back-2"),
        ("EX", "E-X|E.X.|E X|Ex."),
        ("NE", "N.E.|N-E|N E|no-effect"),
        ("BR", "B-R|B.R."),
        ("½EX", "½ E.X.|H-EX|half-ex"),
        ("AR/DE", "A-R/D-E|A.R. / D.E."),
    ],
)
def test_a_hyphen_dot_or_space_inside_a_familiar_code_changes_nothing(usual, spellings):
    assert suggest(usual) is not None
    assert [code for code in spellings.split("|") if suggest(code) != suggest(usual)] == []


@pytest.mark.parametrize("code", ["E-R", "R-E", "R-2", "A-D", "D.5", "D-S", "1.5"])
def test_other_codes_with_a_hyphen_or_dot_stay_unknown(code):
    assert suggest(code) is None


OPEN_GRID = "d6 | 1:2 or worse | 1:1 | 2:1 | 4:1 or better\n1-6 | a | b | c | d"


@pytest.mark.parametrize(
    ("attack", "defense", "rounding", "shift", "cell"),
    [
        (20, 2, "down", -1, "c"),
        (2, 20, "down", 1, "b"),
        (13, 4, "nearest", 0, "d"),
        (13, 4, "nearest_whole", 0, "c"),
    ],
)
def test_formulas_python_and_plain_tables_reach_the_same_column(attack, defense, rounding, shift, cell):
    written = parse_game(f"""
format = 2
title = "Open ends"
[tables.crt]
dice = "1d6"
grid = '''{OPEN_GRID}'''
[procedures.p]
outcomes = ["result"]
rules = 'result = roll(crt, odds(crt, {attack}, {defense}, "{rounding}") + {shift})'
""")
    assert written.procedure("p")().distribution("result") == {cell: 1}

    column = explorer.table(OPEN_GRID).odds(attack, defense, rounding) + shift
    assert "abcd"[column.index] == cell

    recipe = read_table(OPEN_GRID).recipe("1d6")
    plain = build(plain_document(recipe.but(rules=recipe.rules.but(rounding=rounding))))
    result = plain.procedure("combat")(attack=attack, defense=defense, shift=shift)
    assert result.distribution("result") == {cell: 1}
