from datetime import date, time, timedelta
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from explorer import open_game, read_table
from explorer.model.errors import InputError, LimitError, TableError
from explorer.render.sheets import as_csv, as_xlsx, table_rows
from tests.files.formats import delimited, xlsx

HEADINGS = ("1:1", "2:1")
ROWS = (("1-3", "AE", "EX"), ("4-6", "AR", "DE"))
GRID = [("Die", *HEADINGS), *ROWS]
PLAIN = "Die,1:1,2:1\n1-3,AE,EX\n4-6,AR,DE\n"

SAME_TABLE = {
    "a line for each cell": "odds,die,result\n1:1,1-3,AE\n1:1,4-6,AR\n2:1,1-3,EX\n2:1,4-6,DE\n",
    "one bar and then spaces": "Die | 1:1  2:1\n----+---------\n1-3 | AE   EX\n4-6 | AR   DE\n",
    "one cell a line": PLAIN.replace(",", "\n") + "Attacks below 1:1 are not allowed.\n",
    "one cell a line, with bars": "Melee\n" + PLAIN.replace("\n", ",").replace(",", " |\n"),
    "titles and notes": f"My game, 2nd edition\n\n{PLAIN}\nAE: attacker lost, DE: defender lost\nAE,Gone\n",
    "a key that starts with numbers": f"{PLAIN}\n1-3,low\n4-6,high\n",
    "blank lines": PLAIN.replace("\n", "\n\n"),
    "Windows lines": PLAIN.replace("\n", "\r\n"),
    "a byte-order mark": PLAIN.encode("utf-8-sig"),
    "Excel's Unicode text": PLAIN.replace(",", "\t").encode("utf-16"),
    "a separator line": "sep=;\n" + PLAIN.replace(",", ";"),
    "set in from the corner": ",,,\n,Title,,\n,Die,1:1,2:1\n,1-3,AE,EX\n,4-6,AR,DE\n",
    "a repeated die column": "Die,1:1,2:1,Die\n1-3,AE,EX,1-3\n4-6,AR,DE,4-6\n",
    "the die on the right": "1:1,2:1,Die\nAE,EX,1-3\nAR,DE,4-6\n",
    "row numbers": ",Die,1:1,2:1\n0,1-3,AE,EX\n1,4-6,AR,DE\n",
    "a column of remarks": "Die,1:1,2:1,Remarks\n1-3,AE,EX,ouch\n4-6,AR,DE,\n",
    "notes at the side": "Die,1:1,2:1,,Key\n1-3,AE,EX,,AE is bad\n4-6,AR,DE,,\n",
    "no corner": "1:1\t2:1\n1-3\tAE\tEX\n4-6\tAR\tDE\n",
    "a caption over the columns": "Die,Odds,\n,1:1,2:1\n1-3,AE,EX\n4-6,AR,DE\n",
    "a page break": "Die,1:1,2:1\n1-3,AE,EX\n\nDie,1:1,2:1\n4-6,AR,DE\n",
    "transposed": "Odds,1-3,4-6\n1:1,AE,AR\n2:1,EX,DE\n",
    "falling odds": "Die,2:1,1:1\n1-3,EX,AE\n4-6,DE,AR\n",
    "bold marks": "Die | **1:1** | __2:1__\n---|---|---\n**1-3** | AE | **EX**\n4-6 | AR | DE\n",
    "drawn boxes": "┌──┬──┐\n│ d6 │ 1:1 │ 2:1 │\n├──┼──┤\n│ 1-3 │ AE │ EX │\n│ 4-6 │ AR │ DE │\n└──┴──┘\n",
    "copied from a PDF": "The Results Table\nDie roll 1:1 2:1\n1-3 AE EX\n4-6 AR DE\nOdds round down\n",
    "a PDF with no corner": "Results\n1:1 2:1\n1-3 AE EX\n4-6 AR DE\n",
    "merged web cells": "<h2>CRT</h2><table><tr><th rowspan=2>Die<th colspan=2>Odds<tr><th>1:1<th>2:1"
    "<tr><td>1-3<td><b>AE</b><td>EX&nbsp;<tr><td>4-6<td>AR<td>DE<tr><td colspan=3>A note</table>",
    "odds saved as times": PLAIN.replace("1:1", "01:01").replace("2:1", "2:01:00 AM"),
    "rolls saved as dates": PLAIN.replace("1-3", "03-Jan").replace("4-6", "6/4/2025"),
    "labels guarded from Excel": PLAIN.replace("1:1", "'1:1").replace("1-3", '"=""1-3"""'),
    "xlsx times and dates": xlsx(
        [("Die", time(1, 1), timedelta(hours=2, minutes=1)), (date(2025, 3, 1), "AE", "EX"), ROWS[1]]
    ),
    "xlsx merged title": xlsx([("Title",), *GRID], lambda sheet: sheet.merge_cells("A1:C1")),
    "xlsx far formatting": xlsx(GRID, lambda sheet: setattr(sheet["XFD1048576"], "number_format", "0")),
}


@pytest.mark.parametrize("way", SAME_TABLE)
def test_the_same_table_however_it_was_saved(way):
    reading = read_table(SAME_TABLE[way])
    assert ([row[1:] for row in reading.headings], reading.rows) == ([HEADINGS], ROWS)


@pytest.mark.parametrize("export", [as_csv, lambda rows: as_xlsx({"Table": rows})])
def test_our_own_exports_read_back(export):
    table = open_game("galicia").tables["crt"]
    reading = read_table(export(table_rows(table)))
    assert [*reading.headings, *reading.rows] == table_rows(table)


def test_titles_and_notes_are_kept():
    reading = read_table(f"## Fire table\nAt close range\n{PLAIN}* Halved at night\n")
    assert (reading.title, reading.notes) == ("Fire table", ("At close range", "* Halved at night"))


def test_windows_text_keeps_its_dashes():
    assert read_table("Dé;1–1\n1–3;–\n4–6;½\n".encode("cp1252")).rows == (("1–3", "–"), ("4–6", "½"))


def test_headings_that_wrap_over_lines():
    text = """
         1--2
  DIE     or
  ROLL   less    1--1   2--1
  ----  ------  -----  -----
   1-3  A elim    C     DE
   4-6     C            DE
"""
    reading = read_table(text)
    assert reading.headings == (("DIE ROLL", "1--2 or less", "1--1", "2--1"),)
    assert reading.rows == (("1-3", "A elim", "C", "DE"), ("4-6", "C", "", "DE"))
    assert "Line 7, column C is blank" in reading.warnings[0]


def test_a_merged_result_covers_its_cells():
    assert read_table(xlsx(GRID, lambda sheet: sheet.merge_cells("B2:C2"))).rows[0] == ("1-3", "AE", "AE")


def test_xlsx_numbers_read_as_they_show():
    def as_percent(sheet):
        sheet["B1"].number_format = sheet["C1"].number_format = "0%"

    reading = read_table(xlsx([("Die", 0.5, 1.5), (1, 0, 2.0), (2, 1, 3)], as_percent))
    assert (reading.headings[0][1:], reading.rows[0]) == (("50%", "150%"), ("1", "0", "2"))


def test_one_of_several_tables():
    text = f"First\n{PLAIN}\nSecond\n{PLAIN.replace('AE', 'XX')}"
    assert "2 tables" in read_table(text).warnings[0]
    assert (read_table(text, table=2).title, read_table(text, table=2).rows[0][1]) == ("Second", "XX")
    with pytest.raises(InputError, match="no table 3"):
        read_table(text, table=3)


def test_where_either_edge_could_be_the_rolls_it_says_so_and_can_be_told():
    text = "FP,1-3,4-6\n1-2,a,b\n3-6,c,d\n"
    assert "Either edge" in read_table(text).warnings[0]
    assert read_table(text, across=True).rows == (("1-3", "a", "c"), ("4-6", "b", "d"))
    assert read_table(text.replace("FP", r"FP \ Die")).across


@pytest.mark.parametrize(
    ("labels", "kind"),
    [
        ("1-3,1-2,1-1,2-1", "odds"),
        ("1-3,4-6,7-10,11+", "firepower"),
        ("<1:2,1:2,1½:1,>4:1", "odds"),
        ("≤-3,-2 to -1,0,+1", "difference"),
        ("<50%,50-99%,100%,200%+", "percent"),
        ("Foot,Horse,Guns,Boats", "names"),
    ],
)
def test_what_the_columns_look_like(labels, kind):
    assert read_table(f"Die,{labels}\n1-3,a,b,c,d\n4-6,a,b,c,d\n").columns == kind


@pytest.mark.parametrize(
    ("rolls", "dice"),
    [("2-6 7-12", "2d6"), ("0-4 5-9", "d0-9"), ("11-36 41-66", "d66"), ("01-95 96-00", "d100")],
)
def test_the_likeliest_dice(rolls, dice):
    assert read_table("Roll,1:1\n" + "".join(f"{roll},x\n" for roll in rolls.split())).dice[0] == dice


def with_formula(sheet):
    sheet["B2"] = "=1+1"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Die,1:1,2:1\n1,A,B\n2,A\n3,A,B\n", "Line 3.*2 cells.*missing"),
        ("Die,1:1,2:1\n1,A,B\n2,A,B,C\n3,A,B\n", "Line 3.*4 cells.*too many"),
        ("Die 1:1 2:1\n1 A B\n2 A\n3 A B\n", "Line 3.*2 cells.*missing"),
        ("Die,1:1\n1,A,B\n2,A,B\n", "Line 1.*missing"),
        ("Unit,1:1,2:1\nFoot,A,B\nHorse,A,B\n", "no rolls.*Line 2, column A holds 'Foot'"),
        (",-1,0\n,AE,AR\n,AR,DR\n", "no column of rolls"),
        ("1,A,B\n2,A,B\n3,A,B\n", "no line of headings"),
        ("Die,1:1,2:1\nl,A,B\n2,A,B\n3,A,B\n", "Line 2, column A holds 'l'"),
        ("Die,1:1,2:1\n1,A,B\n2,A,B\n3x,A,B\n", "Line 4, column A holds '3x'"),
        ("Die,1:1,,3:1\n1,A,B,C\n2,A,B,C\n", "Line 1, column C is blank"),
        ("Die,1:1\n1-2,A\n4-6,B\n", "roll of 3.*between '1-2' and '4-6'"),
        ("Die,1:1\n1-3,A\n3-6,B\n", "'1-3' and '3-6' overlap"),
        ("Die,1:1\n1-5,A\n6-8,B\n0,C\n", "out of order.*write 10"),
        ("Die,1-3,6-9\n1-3,A,B\n4-6,A,B\n", "gap between the columns '1-3' and '6-9'"),
        ("Die,1:1,3:1,2:1\n1-3,A,B,C\n4-6,A,B,C\n", "'2:1' follows '3:1'"),
        ("Die,02-Jan,01-Jan\n1,A,B\n2,A,B\n", "Line 1, column B.*date"),
        ("Die,45659,0.125694\n1,A,B\n2,A,B\n", "Line 1, column B.*date or a time"),
        ("Die,1:1\n1-3,#NAME?\n4-6,B\n", "Line 2, column B.*formula"),
        (xlsx([GRID[0], ("1-3", "AE", date(2025, 1, 2)), ROWS[1]]), "Line 2, column C.*date"),
        (xlsx(GRID, with_formula), "Line 2, column B.*formula"),
        (xlsx(GRID)[:900], "damaged"),
        ("Loss,1:1,2:1\n0,1-3,1-2\n1,4-5,3-4\n2,6,5-7\n", "dice ranges inside its cells.*Under '2:1'"),
        (PLAIN.replace(",", "\n") + "7\nAR\n", "one cell a line"),
        ("<!-- <table> <tr> -->", "empty"),
        (b"%PDF-1.7", "PDF"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "file",
)
def test_a_fault_is_given_its_place_and_cause(content, message):
    with pytest.raises(TableError, match=message):
        read_table(content).game("1d6")


def table_of(rows, columns):
    return delimited([("Die", *range(columns)), *((row + 1, *"x" * columns) for row in range(rows))])


def with_part(name, content):
    packed = BytesIO(xlsx(GRID))
    with ZipFile(packed, "a", ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return packed.getvalue()


def test_the_largest_table_is_read():
    reading = read_table(table_of(200, 100))
    assert (len(reading.rows), len(reading.rows[0])) == (200, 101)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: table_of(201, 3), "200 rows"),
        (lambda: table_of(6, 101), "100 columns"),
        (lambda: b"1,2\n" * 400_000, "200 rows"),
        (lambda: b"x" * 2_000_001, "2 MB"),
        (lambda: with_part("xl/padding.xml", " " * 3_000_000), "Unpacked.*2 MB"),
        (lambda: with_part("xl/more.xml", '<mergeCell ref="A1:XFD1048576"/>'), "merged ranges"),
        (lambda: "<table><tr><td rowspan=99999 colspan=99999>x</table>", "200 rows"),
    ],
)
def test_past_a_limit(make, message):
    with pytest.raises(LimitError, match=message):
        read_table(make())
