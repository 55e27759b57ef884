import csv
import io
import re

import openpyxl
import pytest
from lxml import html

from explorer import analysis, read_table
from explorer.app.session import Action
from explorer.gamefile.files import parse_game
from explorer.gamefile.versions import name_version
from explorer.games import galicia
from tests.app.test_picked_column import dashboard, finished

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
    page = aid_of(dashboard("v=1&edit=loss_modifiers:2:1:%2B3&low_odds=prohibited"))
    changed = page.find("body").text_content()
    assert "+2 if flanked" in as_printed
    assert "+3 if flanked" in changed
    assert [cell.text for cell in page.find_class("changed")] == ["+3"]
    assert "below 1:3, use 1:3" in as_printed
    assert "below 1:3, use 1:3" not in changed
    assert "below 1:3, there is no attack" in changed
    assert "Played here as: prohibited" in changed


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


def csv_rows(board, title):
    while board.view()["wants"]:
        pass
    content = exported(board, "export-figures", title, "csv").content
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def image_captions(board):
    page = html.fromstring(board.view()["html"])
    return {row.get("data-caption-of"): row.get("data-caption") for row in page.xpath("//*[@data-caption]")}


@pytest.mark.parametrize("view", ["difference", "measure", "wasted"])
def test_a_sweep_keeps_differences_under_their_own_heading(view):
    query = f"v=1&tab=sweep&sweep.up=none&sweep.show={view}&attack=7&pin=1&pin.defense=9"
    rows = csv_rows(dashboard(query), "Sweep")
    row = next(row for row in rows if row["attack"] == "18")
    # The defender retreats on 2 to 9 at 3:1, and on 2 to 7 at 2:1.
    assert float(row["Defender retreats"]) == 30 / 36
    assert float(row["Baseline: Defender retreats"]) == 21 / 36
    assert float(row["Difference from baseline: Defender retreats"]) == 9 / 36
    assert all("Attacker: strength varies" in rows[0][name] for name in ("Situation", "Baseline"))


def test_results_give_the_baseline_its_own_columns():
    rows = csv_rows(dashboard("v=1&attack=18&pin=1&pin.attack=12"), "Results")
    retreats = [row for row in rows if row["defender_retreat"] != "0"]
    for heading, ways in {
        "probability": 30,
        "baseline probability": 21,
        "difference from baseline": 9,
    }.items():
        assert sum(float(row[heading]) for row in retreats) == pytest.approx(ways / 36)


@pytest.mark.parametrize(
    ("tab", "title"),
    [
        ("sweep", "Sweep"),
        ("matters", "What matters"),
        ("matters", "Worth of a shift"),
        ("takes", "The least"),
        ("takes", "What it takes"),
    ],
)
def test_a_study_names_its_measure_and_not_a_column_that_it_set_aside(tab, title):
    event = "study.measure=event&study.1=defender_loss&study.1.value=2&study.2=attacker_loss"
    board = dashboard(f"v=1&tab={tab}&{event}&column=1:3&takes.percent=15")
    first = csv_rows(board, title)[0]
    measure = "Defender CE lost: 2 or more and Attacker CE lost: 1 or more (a chance)"
    assert first["Measure"] == measure
    assert first.get("Target") == ("at least 15%" if tab == "takes" else None)
    assert "1:3" not in first["Situation"]
    assert all(measure in caption and "1:3" not in caption for caption in image_captions(board).values())


def test_targets_and_comparisons_name_the_situation_that_they_were_measured_in():
    board = dashboard("v=1&tab=targets&defender_steps=2&edit=crt:6:7:-/-")
    example = list(galicia.combat.examples)[1]
    board.act(Action("aim-in", "", " on show"))
    board.act(Action("aim-add", "measure", "defender_loss"))
    for place in ("2:1", example):
        board.act(Action("aim", f'["defender_loss", "{place}"]', "1"))
    board.act(Action("set", "defender_steps", "7"))
    in_column, in_example = csv_rows(board, "Targets")
    assert "Defender: steps = 2" in in_column["measured in"]
    assert example in in_example["measured in"]
    assert "Defender: steps = 2" in image_captions(board)["aim-0"]
    board.act(Action("tab", "", "versions"))
    compared = csv_rows(board, "Comparison")[0]
    assert "Defender: steps = 2" in compared["new measured in"]
    assert "as printed" in compared["Game"] and "1 edited cell" in compared["Game"]
    assert "steps = 7" not in str([in_column, in_example, compared])


def test_a_curve_does_not_name_a_picked_column_that_it_set_aside():
    captions = image_captions(dashboard("v=1&column=1:3")).values()
    curves = [caption for caption in captions if "varies" in caption]
    assert len(curves) == 3
    assert all("1:3" not in caption for caption in curves)


def test_a_label_that_looks_like_a_formula_stays_text_in_headings_and_captions():
    game = parse_game("""format = 2
        title = "@game"
        [procedures.p]
        title = "+rule"
        outcomes = ["x"]
        rules = 'x = roll("d6", drm=a)'
        inputs.a = { from = 1, to = 3, label = "-cmd" }
        headlines = [{ label = "=1+1", chance = "x > 3" }]""")
    board = dashboard("v=1&tab=sweep", game=game)
    first = csv_rows(board, "Sweep")[0]
    assert not [cell for cell in (*first, *first.values()) if cell.startswith(tuple("=+@-"))]
    book = openpyxl.load_workbook(io.BytesIO(exported(board, "export-figures", "Sweep", "xlsx").content))
    assert (book.active["B1"].value, book.active["B1"].data_type) == ("=1+1", "s")


def test_figures_from_python_name_their_measure():
    figure = analysis.sweep_figure(galicia.combat, "Defender retreats", attack=[6], baseline=galicia.combat())
    assert figure.layout.title.text == "Difference from baseline: Defender retreats"
