"""A game that an earlier release saved, and whose rules are refused today, opens whole with the cause."""

import base64
import json
import tomllib
import zlib

import pytest

import explorer
from tests.released import adapter

STORED = '''format = 2
title = "Ford"

[procedures.combat]
outcomes = ["loss"]
rules = """
loss = roll(crt)
if terrain:
    loss += 1
"""

[procedures.combat.inputs]
terrain = ["clear", "woods"]

[procedures.combat.situations."In the trees"]
terrain = "woods"

[tables.crt]
dice = "d2"
grid = """
Die | Loss
1   | 0
2   | 1
"""
'''


def uploaded(folder):
    path = folder / "ford.toml"
    path.write_text(STORED, encoding="utf-8")
    return adapter.upload(path)


def linked(_):
    packed = base64.urlsafe_b64encode(zlib.compress(json.dumps({"game": STORED}).encode()))
    return adapter.open_link("workbench", f"?own=1#{packed.decode()}")


@pytest.mark.parametrize("opened", [uploaded, linked])
def test_it_opens_whole_in_the_workbench_with_its_cause(opened, tmp_path):
    board = opened(tmp_path)
    assert "neither yes nor no" in adapter.problem(board)
    assert tomllib.loads(adapter.saved(board)) == tomllib.loads(STORED)


def test_a_variant_keeps_an_edit_that_was_misread_and_withholds_what_rests_on_it(tmp_path):
    path = tmp_path / "variant.toml"
    edit = '{ table = "crt", row = "6", column = "6:1", text = "-/1.5" }'
    path.write_text(f'format = 1\nvariant_of = "korsun"\nedits = [{edit}]\n', encoding="utf-8")
    assert "-/1.5" in adapter.saved(adapter.upload(path))
    with pytest.raises(explorer.ExplorerError, match=r"“-/1\.5” has no meaning"):
        explorer.open_game(path).procedure("combat")(column="6:1").frame()
