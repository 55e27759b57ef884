"""Tables as real games print them, from strengths through to chances."""

import json
from datetime import date
from fractions import Fraction
from pathlib import Path

import pandas as pd
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

from explorer import ExplorerError, Prohibited, read_table
from explorer.gamefile.document import Meaning
from explorer.gamefile.files import parse_game
from explorer.gamefile.recipe.codes import is_unknown, suggest
from explorer.reader.workbooks import shown
from tests.files.formats import xlsx
from tests.files.test_table_command import chances, run

# Model-written tables, with chances worked out by brute force.
TABLES = Path(__file__).parent / "tables"
CASES = {case["file"]: case for case in json.loads((TABLES / "expected.json").read_text(encoding="utf-8"))}
CASES["d66_bands.csv"]["dice"] = "d66 by throws"
REFUSED = {
    "dice_space.csv": "the dice '2d6 1'",
    "nested.json": "JSON",
    "wiki.txt": "Wiki",
    "latex.tex": "LaTeX",
}
READ = [name for name in CASES if name not in REFUSED and name != "zero_firepower.csv"]


def combat(source, dice=""):
    return read_table(source).game(dice).procedure("combat")


@pytest.mark.parametrize("name", READ)
def test_a_table_gives_its_chances_as_a_game_and_on_the_command_line(name):
    case = CASES[name]
    outcome, drm = case.get("outcome", "result"), case.get("drm", 0)
    inputs = case.get("inputs", {"column": case["column"], "drm": drm})
    shares = combat(TABLES / name, case["dice"])(**inputs).distribution(outcome)
    assert {str(value): str(share) for value, share in shares.items()} == case["probabilities"]
    if outcome == "result":
        words = f"--dice={case['dice']}", f"--column={case['column']}", f"--drm={drm}"
        assert chances(TABLES / name, *words) == case["probabilities"]


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_its_cause(name):
    with pytest.raises(ExplorerError, match=REFUSED[name]):
        chances(TABLES / name, f"--dice={CASES[name]['dice']}", f"--column={CASES[name]['column']}")


def test_no_firepower_is_no_attack():
    with pytest.raises(Prohibited):
        combat(TABLES / "zero_firepower.csv", "1d6")(attack=0)


def test_a_column_is_found_by_any_odds_or_number_that_it_covers():
    assert chances(TABLES / "paired_odds.md", "--dice=1d6", "--column=1:3") == {"AR": "2/3", "DR": "1/3"}
    assert chances(TABLES / "firepower_calibre.csv", "--dice=2d6", "--column=1") == {
        "1": "5/18",
        "0": "13/18",
    }


SPI = """Mountain\t-1\t0\t+1\t+2,3\t\t
Clear\t-5\t-4,3\t-2,-1\t0\t+1,3\t+4
Die Roll
1-3\ta\tb\tc\td\te\tf
4-6\ta\tb\tc\td\te\tf
"""


@pytest.mark.parametrize(
    ("table", "inputs", "result"),
    [
        (SPI, {"heading": "Clear", "attack": 1, "defense": 4}, "b"),
        (SPI, {"heading": "Mountain", "attack": 9, "defense": 1, "shift": 1}, "d"),
        ("Die,Bombard,1:1,2:1,Arty 2\n1-6,a,b,c,d", {"attack": 1, "defense": 1}, "b"),
        ("Die,Bombard,1:1,2:1,Arty 2\n1-6,a,b,c,d", {"attack": 1, "defense": 1, "shift": -1}, "b"),
        ("Die,Bombard,1:1,2:1,Arty 2\n1-6,a,b,c,d", {"attack": 9, "defense": 1, "shift": 1}, "c"),
        ("Die,Bombard,1:1,2:1,Arty 2\n1-6,a,b,c,d", {"column": "Bombard"}, "a"),
        ("Die,1:1,2:1,Mine,Ram,Rock\n1-6,a,b,c,d,e", {"attack": 8, "defense": 4}, "b"),
        ("Die,Sniper,1,4,8\n1-6,a,b,c,d", {"attack": 5}, "c"),
        ("Combat odds\nDie,1,2,3+\n1-6,a,b,c", {"attack": 8, "defense": 4}, "b"),
        ("Differential\nDie,0,1,2\n1-6,a,b,c", {"attack": 8, "defense": 7}, "b"),
        ("Die,1∶1,2：1\n1-6,a,b", {"attack": 8, "defense": 4}, "b"),
        ("Die,-1,Even,+1\n1-6,a,b,c", {"attack": 4, "defense": 4}, "b"),
        ("Die,-2 et seq,-1 0,+1 et seq\n1-6,a,b,c", {"attack": 1, "defense": 9}, "a"),
        ("Die,Diff -1,Diff 0,Diff +1\n1-6,a,b,c", {"attack": 4, "defense": 4}, "b"),
        ("Die;1-999;1,000-1,999;2,000+\n1-6;a;b;c", {"attack": 1500}, "b"),
        ("Die,1:1,2:1,3+\n1-6,a,b,c", {"attack": 9, "defense": 3}, "c"),
        ("Die,1:1,,2:1,\n,D,A,D,A\n1-6,0,2,3,1", {"attack": 2, "defense": 1}, "1/3"),
    ],
)
def test_strengths_reach_the_printed_column(table, inputs, result):
    assert combat(table, "1d6")(**inputs).distribution("result") == {result: 1}


@pytest.mark.parametrize(
    ("top", "rolls", "dice"),
    [
        ("1d6", "≤0|1-6|7+", "1d6"),
        ("2D6+DRM", "≤1|2-12|13-19|20+", "2d6"),
        ("Fire (roll two dice)\nRoll", "≤0|1-9|10+", "2d6"),
        ("Morale, 1d6\n2W6", "bis 4|5 bis 9|ab 10", "2d6"),
        ("Results (3d6-2)\nRoll", "≤5|6+", "3d6-2"),
        ("d10", "1-4|5-8|9-0", "1d10"),
        ("d10", "0|1-5|6-9", "d0-9"),
        ("d%", "00-49|50-99", "d100-1"),
        ("2d6", "11-36|41-66", "d66"),
        ("2D", "≤1|2-12|13+", "2d6"),
        ("Morale is checked on 2d6.\nDie", "1:|2-5|6:", "1d6"),
        ("d6 x2", "2-4|5-9|10-12", "2d6"),
        ("1d6-1d6", "-5 to -1|0 to 5", "1d6-1d6"),
        ("Die (0-9)", "≤-1|0-9|10+", "d0-9"),
        ("Die", "⚀|⚁|⚂|4.|5.|6.", "1d6"),
        ("Table D2\nRoll", "1-3|4-6", "1d6"),
        ("Die", "≤0|1|2-6|7+", ""),
        ("Die", "1|2-6|7|8+", ""),
    ],
)
def test_dice_named_in_the_corner_or_title_win_and_doubtful_ones_are_not_guessed(top, rolls, dice):
    rows = "".join(f"\n{roll}\tAR\tDR" for roll in rolls.split("|"))
    assert read_table(f"{top}\t1:1\t2:1{rows}").likely_dice == dice


def test_named_dice_need_not_be_given_and_show_which_edge_holds_the_rolls():
    assert combat(TABLES / "open_ends.csv")(column="2:1").distribution("winner")["attacker"] == Fraction(1, 2)
    assert "names 1d6" in run("table", TABLES / "open_ends.csv", "--dice=d0-9", "--column=3:1").stderr
    assert read_table("2d6,2-6,7-12\n1-3,a,b\n4-6,c,d").across
    assert read_table(
        "Fire,2,3,4,5,6,7,8,9,10,11,12" + "".join(f"\n{at}{',a' * 11}" for at in ("1-6", "7+"))
    ).across


@pytest.mark.parametrize(
    "table",
    [
        "Result,1:1,2:1\nAE,2-4,-\nAR,5-9,2-6\nDR,10-12,7-12",
        "Result\t1:1\t2:1\nDR\t10+\t7+\nAR\t5-9\t2-6\nAE\t2-4\t",
        "|Odds|DR|AR|AE|\n|-|-|-|-|\n|1:1|10-12|5-9|2-4|\n|2:1|7-12|2-6|-|",
        "Quality,AE,AR,DR\nGreen,2-4,5-9,10+\nElite,-,2-6,7+",
    ],
)
def test_rolls_that_stand_in_the_cells(table):
    procedure = combat(table, "2d6")
    first, second = (
        procedure(column=each).distribution("result") for each in procedure.tables["crt"].columns
    )
    assert first == {"AE": Fraction(6, 36), "AR": Fraction(24, 36), "DR": Fraction(6, 36)}
    assert second == {"AR": Fraction(15, 36), "DR": Fraction(21, 36)}


def test_such_rolls_must_give_one_result_each():
    with pytest.raises(ExplorerError, match=r"Under '2:1': No row covers a roll of 7"):
        read_table("Result,1:1,2:1\nAE,2-4,-\nAR,5-9,2-6\nDR,10-12,8-12")
    assert read_table("Die,1:1,2:1\n1-2,0-1,0-1\n3-4,2-3,2-3\n5-6,4-5,4-6").rows[0] == ("1-2", "0-1", "0-1")


def test_a_rulebook_gives_its_first_table_with_rolls_under_its_own_heading():
    terrain = "|Terrain|Cost|Shift|\n|-|-|-|\n|Plain|1|+0|\n|River|2|+1|\n|Marsh|3|+2|"
    table = "||1:1|2:1|\n|-|-|-|\n|≤2|AR|DR|\n|3-7|DR|DE|\n|8+|DE|DE|"
    reading = read_table(
        f"# Rules\n\n{terrain}\n\nMove first.\n\n## Combat\n\nRoll 1d6, plus terrain.\n\n{table}"
    )
    assert (reading.title, reading.named_dice, reading.rows[0]) == ("Combat", "1d6", ("≤2", "AR", "DR"))
    assert "table 2" in reading.warnings[0]


def test_slips_at_the_ends_of_the_rolls_are_pointed_out():
    first, last = read_table(TABLES / "strict_ends.csv").warnings
    assert ("'<0', and was read as ≤0" in first, "'>7', and was read as ≥7" in last) == (True, True)


@pytest.mark.parametrize(
    ("codes", "losses", "retreat"),
    [
        ("AL|A loss|Atk-1|1A|-1/0|1-0", (1, 0), 0),
        ("A2/D1|D1/A2|D1 A2|A-2/D-1|Def. -1, Att: -2|2-1|2A/1D|-2/-1", (2, 1), 0),
        ("DRL|DLR|DL1 DR1|Defender loses 1 step and retreats", (0, 1), 1),
        ("DR2L1|D1R2", (0, 1), 2),
        ("Both lose one step|Each side loses 1", (1, 1), 0),
        ("100%|D100%", (0, "100%"), 0),
        ("½|½DE|D½|1/2 DE|D 1/2", (0, "50%"), 0),
        ("2²|2 hits|2.00", (0, 2), 0),
    ],
)
def test_usual_spellings_of_losses(codes, losses, retreat):
    for code in codes.split("|"):
        meaning = suggest(code)
        assert ((meaning.attacker_loss, meaning.defender_loss), meaning.defender_retreat) == (losses, retreat)


@pytest.mark.parametrize("code", ["1 2", "1:2", "1 (2)", "1+1", "2D", "1L", "L", "-1"])
def test_doubtful_spellings_get_no_suggestion(code):
    assert suggest(code) is None


def test_a_code_saved_as_unknown_stays_so():
    text = """format = 1
    [[tables]]
    title = "T"
    dice = "1d6"
    headings = [["Die", "1:1"]]
    rows = [["1-6", "DL"]]
    results = { DL = { suggested = true } }
    """
    assert parse_game(text).procedure("combat")().withheld
    assert (is_unknown("DL", Meaning(suggested=True)), is_unknown("-", Meaning(suggested=True))) == (
        True,
        False,
    )


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("2<sup>a</sup>", "2"),
        ("2<sup class=reference><a>[14]</a></sup>", "2"),
        ("2<span style='vertical-align: super'>1</span>", "2"),
        ("2<sup>*</sup>", "2*"),
        ("<sup>1</sup>/<sub>2</sub>", "1/2"),
        ("<span hidden>007</span>2", "2"),
        ("<span class=key>007</span>2", "2"),
        ("<span class=narrow>D</span>2", "D2"),
        ("<s>1</s>2<!-- was 3 -->", "2"),
        ("<i style='visibility:hidden'>1</i>2<td style='DISPLAY: none'>9", "2"),
        ("1<div>2</div>", "1 2"),
        ("<p>1<p>2<br>3", "1 2 3"),
        ("<b>1</i></div>2", "12"),
        ("<![if !mso]>2<![endif]><![odd]>", "2"),
        ("2<script>let cell = '<td>9'</script>", "2"),
    ],
)
def test_a_web_page_reads_as_it_shows(cell, text):
    style = "<style>b, .key {display:none} @media print {.narrow {display:none}}</style>"
    page = (
        f"{style}<table><tr><th>Die<th>1:1<tr hidden><td>0<td>9<tr><td>1-3<td>{cell}<tr><td>4-6<td>x</table>"
    )
    assert read_table(page).rows == (("1-3", text), ("4-6", "x"))


def test_markdown_reads_as_it_shows():
    reading = read_table("|Die|1:1<sup>1</sup>|\n|-|-|\n|&le;3|*AR*|\n|4+|<b>2</b>[^a]|")
    assert (*reading.headings, *reading.rows) == (("Die", "1:1"), ("≤3", "AR"), ("4+", "2"))


@pytest.mark.parametrize(
    ("value", "style", "text"),
    [
        (1.5, '0.0":1"', "1.5:1"),
        (3, '"1:"General', "1:3"),
        (3, r"0\-\1", "3-1"),
        (0.255, "0%", "26%"),
        (2, "+0;-0;0", "+2"),
        (-2, "+0;[Red]-0;0", "-2"),
        (0, '0;-0;"–"', "–"),
        (0, "0;-0;;@", ""),
        (7, '[>=7]0"+";0', "7+"),
        (6, '[>=7]0"+";0', "6"),
        (1, "00", "01"),
        (2.5, "0", "3"),
        (1.5, "# ?/?", "1 1/2"),
        (0.5, "# ?/?", "1/2"),
        (-1, "@", "-1"),
        (date(2025, 1, 2), "m-d", "1-2"),
        (date(2025, 1, 2), "d/m", "2/1"),
    ],
)
def test_number_formats(value, style, text):
    assert shown(value, style) == text


def test_a_sheet_reads_as_it_shows():
    def prepare(sheet):
        sheet["B2"] = CellRichText("2", TextBlock(InlineFont(vertAlign="superscript"), "1"))
        sheet.row_dimensions[3].hidden = True
        sheet.column_dimensions.group("C", "D", hidden=True)

    grid = [("Die", "1:1", "x", "y", "2:1"), ("1-3", 0, 7, 7, 3), ("old", 7, 7, 7, 7), ("4-6", 4, 7, 7, 5)]
    reading = read_table(xlsx(grid, prepare))
    assert (reading.rows, len(reading.warnings)) == ((("1-3", "2", "3"), ("4-6", "4", "5")), 2)


FRAME = pd.DataFrame({"Roll": ["0-4", "5-9"], "1:1": [0, None], "2:1": [1, 2]})


@pytest.mark.parametrize(
    "frame",
    [
        FRAME,
        FRAME.set_index("Roll"),
        FRAME.set_index("Roll").rename_axis(None),
        FRAME.rename(columns={"Roll": "Unnamed: 0"}),
        FRAME.set_index("Roll").T,
        FRAME.set_index("Roll").T.reset_index(),
        pd.DataFrame([FRAME.columns, *FRAME.to_numpy()]),
    ],
)
def test_a_data_frame_has_its_rolls_in_its_index_or_first_column(frame):
    reading = read_table(frame)
    assert (reading.headings[0][1:], reading.rows) == (("1:1", "2:1"), (("0-4", "0", "1"), ("5-9", "", "2")))


def test_a_data_frame_s_own_numbering_can_be_the_rolls():
    assert read_table(pd.DataFrame({"1:1": [3, 4], "2:1": [5, 6]})).rows == (("0", "3", "5"), ("1", "4", "6"))


@pytest.mark.parametrize("source", [None, 3, [["Die", "1:1"]], {"1:1": {}}, FRAME["1:1"]])
def test_other_types_get_one_clear_line(source):
    with pytest.raises(ExplorerError, match=r"^A table is read from a path, text, bytes or a DataFrame.*\.$"):
        read_table(source)
