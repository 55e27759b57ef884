import csv
import io
import re

import openpyxl
from lxml import html

from explorer import read_table
from explorer.files.gamefile import parse_game
from explorer.files.versions import name_version
from explorer.games import galicia
from explorer.ui.session import Action
from tests.ui.test_picked_column import dashboard, finished

WIDE = [
    ["Open", *(f"{at}:1" for at in range(1, 31))],
    ["Woods", *(f"{2 * at}:1" for at in range(1, 31))],
    *([str(roll), *(f"AL{roll} DL{at}R2" for at in range(30))] for roll in range(1, 7)),
]


def wide_game():
    grid = "\n".join(map(" | ".join, WIDE))
    return parse_game(f'''format = 2
        title = "Ford & </style> Bridge"
        [procedures.combat]
        outcomes = ["loss"]
        rules = "loss = roll(crt, odds(crt, 3, 1, heading='Open')).loss"
        [tables.crt]
        dice = "1d6"
        headings = 2
        codes = {{ own = "AL#", loss = "DL#", retreat = "R#", unused = "X" }}
        says = {{ loss = "the defender loses # step(s)" }}
        grid = """{grid}"""''')


def exported(board, *action):
    board.act(Action(*action))
    assert board.session.notices == []
    return board.session.downloads.pop()


def aid_of(board):
    return html.fromstring(exported(board, "export-aid").content.decode())


def test_a_wide_table_is_split_and_loses_no_cell():
    page = aid_of(dashboard(game=name_version(wide_game(), "Playtest 2")))
    parts = [[[cell.text for cell in row] for row in table.iter("tr")] for table in page.iter("table")]
    assert len(parts) > 1
    assert {tuple(row[0] for row in part) for part in parts} == {tuple(row[0] for row in WIDE)}
    assert [[each for part in parts for each in part[at][1:]] for at in range(8)] == [row[1:] for row in WIDE]
    key = {each[0].text: each[1].text for each in page.xpath("//dl/div")}
    assert key == {"AL#": "own", "DL#": "the defender loses # step(s)", "R#": "retreat"}
    assert page.findtext(".//h1") == "Ford & </style> Bridge"
    assert re.fullmatch(r"Player aid · Playtest 2 · \d+ \w+ 20\d\d", page.findtext(".//header/p"))


def test_the_aid_follows_edited_cells_and_switched_rulings():
    as_printed = aid_of(dashboard()).find("body").text_content()
    page = aid_of(dashboard("v=1&edit=shifts:1:1:3 left&low_odds=prohibited"))
    changed = page.find("body").text_content()
    assert "if flank attack: shift odds column 2 right" in as_printed
    assert "if flank attack: shift odds column 3 left" in changed
    assert [each.text for each in page.find_class("changed")] == ["3 left"]
    assert ["which your ruling forbids" in each for each in (as_printed, changed)] == [False, True]
    assert "Played here as: Prohibited" in changed


def test_figures_name_their_game_situation_and_baseline():
    board = finished(
        "v=1&tab=fight&attack=9&flank=true&fight.rounds=2&edit=crt:6:7:-/-&pin=1&pin.hexside=river"
    )
    name, content = exported(board, "export-figures", "Endings", "csv")
    first = next(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    assert name == "battle-for-galicia-1914-endings.csv"
    assert first["Game"] == "Battle for Galicia, 1914, with 1 edited cell"
    assert "Attacker: strength = 9;" in first["Situation"]
    assert "Flank attack = Yes" in first["Situation"]
    assert first["Settings"] == "Rounds = 2"
    assert "Hexside crossed = River" in first["Baseline"]
    assert "Flank" not in first["Baseline"]


def test_tables_name_their_game_and_still_read_back():
    name, content = exported(dashboard(game=wide_game()), "export-tables", "crt")
    reading = read_table(content)
    assert name == "ford-style-bridge-crt.csv"
    assert "Ford & </style> Bridge" in content.decode()
    assert [list(row) for row in (*reading.headings, *reading.rows)] == WIDE
    book = openpyxl.load_workbook(io.BytesIO(exported(dashboard(), "export-tables").content))
    assert all(galicia.GAME.title in sheet.cell(sheet.max_row, 1).value for sheet in book)
