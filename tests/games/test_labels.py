"""No words on a page go on stating an effect once its cell says something else."""

import re
from contextlib import suppress

import pytest

from explorer import ExplorerError
from explorer.gamefile.shipped import BUILT_IN, built_in
from explorer.model.inputs import Choice, PathInput

# No chart holds a 77, and none of these forbids or halves anything.
REWRITES = ("+77", "77", "77 right", "×77", "No effect", "-", "Open")
EFFECT = re.compile(
    r"(?<![\w/+-])[+×-]\d+|\b\d+ (?:left|right|AP|MP|VP)\b|\(\d+[,)]"
    r"|\b(?:halved|quartered|doubled|prohibited|impassable)\b",
    re.I,
)
# Effects that stand in the rule or in a table's headings, and in no cell.
NOT_IN_A_CELL = {
    "galicia": ["Halved strength and halved artillery", "the part that crosses is halved", "is halved once"],
    "korsun": ["Fatigued (halved)", "Disorganized (halved)", "Both (quartered)", "held to -3 and +3"],
}


def rewritten(table):
    edits = {}
    for row, texts in enumerate(table.cells):
        for column in range(len(texts)):
            for text in reversed(REWRITES):
                with suppress(ExplorerError):
                    table.check_edit((row, column), text)
                    edits[row, column] = text
    return edits


def words_of(form):
    for each in form.values():
        yield from (each.label, each.help, each.needs.reason if each.needs else "")
        yield from each.options.values() if type(each) is Choice else ()  # A column's are its headings.
        yield from words_of(each.form) if isinstance(each, PathInput) else ()


def effects_stated(game):
    """Repairs, and notes of what is printed, speak of the chart and stay true of it."""
    words = [text for each in game.procedures for text in words_of(each.inputs)]
    words += [note for table in game.tables.values() for note in table.notes]
    words += [ruling.says for ruling in game.rulings if ruling.kind == "ruling"]
    return {
        text
        for text in words
        if text != "Prohibited"  # The other side of a ruling.
        and any("77" not in effect for effect in EFFECT.findall(text))
        and not any(each in text for each in NOT_IN_A_CELL.get(game.key, ()))
    }


@pytest.mark.parametrize("key", BUILT_IN)
def test_no_label_contradicts_an_edited_cell(key):
    game = built_in(key)
    edited = game.edited({name: rewritten(table) for name, table in game.tables.items() if not table.dice})
    assert len(effects_stated(game)) > 10
    assert effects_stated(edited) == set()
