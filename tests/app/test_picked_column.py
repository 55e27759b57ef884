import csv
import io
from pathlib import Path

import pytest
from lxml import html

import explorer
from explorer.app.session import Action
from explorer.gamefile.files import open_game
from explorer.games import custoza, galicia
from explorer.model.inputs import AUTO
from tests.app.test_dashboard import dashboard, texts
from tests.games.situations import PROCEDURES, outcomes, situations

OWN = open_game(Path(explorer.__file__).parent / "games/examples/river-crossing.toml").procedures[0]
WITH_COLUMNS = {name: each for name, each in {**PROCEDURES, "own": OWN}.items() if each.column}


def finished(query):
    board = dashboard(query)
    while board.view()["wants"]:
        pass
    return board


@pytest.mark.parametrize("name", WITH_COLUMNS)
def test_a_column_declares_what_sets_it_and_what_it_ignores(name):
    procedure = WITH_COLUMNS[name]
    column = procedure.column

    def reached(situation):
        allowed = outcomes(procedure, situation) is not None
        return allowed and procedure.resolve(situation).working.selected.get(column.table)

    for situation in situations(procedure, 40):
        free, picked = (situation._replace(column=each) for each in (AUTO, column.values()[3]))
        before = reached(free)
        for each in procedure.inputs.values():
            for value in (each.values()[0], each.values()[-1]) if each is not column else ():
                if each.name in column.ignores:
                    moved = picked._replace(**{each.name: value})
                    assert outcomes(procedure, moved) == outcomes(procedure, picked), each.name
                elif before and each.name not in column.replaces:
                    after = reached(free._replace(**{each.name: value}))
                    assert not after or after.line == before.line, each.name


@pytest.mark.parametrize(
    ("game", "name", "value", "holds"),
    [
        (custoza, "attacker_cohesion", "9", False),
        (custoza, "defender_status", "shaken", False),
        (custoza, "attacker_strength", "9", True),
        (galicia, "flank", "true", False),
        (galicia, "attacker_artillery", "3", True),
    ],
)
def test_moving_what_sets_the_column_releases_it(game, name, value, holds):
    board = dashboard(game=game.GAME)
    board.act(Action("set", "column", board.session.procedure.column.values()[2]))
    board.act(Action("set", name, value))
    assert texts(board, "rx-alert") == []
    assert (board.session.situation.column != AUTO, bool(texts(board, "rx-picked"))) == (holds, holds)


def test_only_idle_controls_are_greyed():
    page = html.fromstring(dashboard("column=3:1").view()["html"])
    greyed = set(page.xpath("//*[@class='rx-idle']//@data-name"))
    assert {"attack", "defense", "przemysl"} <= greyed
    assert not {"flank", "hexside", "attacker_steps"} & greyed


@pytest.mark.parametrize(
    ("query", "holds"),
    [
        ("tab=combat", True),
        ("tab=fight", True),
        ("tab=sweep&sweep.across=attacker_artillery&sweep.up=none", True),
        ("tab=sweep", False),
        ("tab=takes", False),
        ("tab=matters", False),
    ],
)
def test_every_tab_and_export_says_whether_a_picked_column_holds(query, holds):
    board = finished(f"v=1&column=1:3&attacker_steps=2&defender_steps=2&{query}")
    (note,) = texts(board, "rx-picked")
    assert "1:3" in note
    assert ("set aside" not in note) == holds
    page = html.fromstring(board.view()["html"])
    assert ("Picked column: 1:3" in page.xpath("//@data-caption")[0]) == holds
    board.act(Action("export-figures", page.xpath("//*[@data-act='export-figures']/@data-name")[0], "csv"))
    rows = list(csv.DictReader(io.StringIO(board.session.downloads[0].content.decode("utf-8-sig"))))
    assert {row.get("Picked column") for row in rows} == {"'1:3" if holds else None}


def test_update_leaves_a_picked_column_alone():
    widget = explorer.explore(galicia.combat, column="1:3")
    widget.update(attack=30)
    assert widget.situation["column"] == "1:3"
