"""Saving keeps what the user wrote."""

import difflib
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import explorer
from explorer.gamefile import edits
from explorer.gamefile.document import InputEntry, Targets
from explorer.gamefile.files import game_bytes, game_text, parse_file, parse_game
from explorer.gamefile.shipped import FOLDER
from explorer.gamefile.toml_text import comments_in
from explorer.gamefile.toml_writing import fresh_text, patched
from tests.released.records import DATA
from tests.workbench.user import User

ODD = '''\
# Café rules, second playtest
format=2
title   = 'Odd'   # working title
rulings.ties = "The defender wins ties."

[ procedures . combat ]
outcomes = [ "loss", ]   # for now
inputs.guns = {from=1,to=6,  rare=false}  # p. 12
inputs."flank" = false
rules = \'\'\'
loss = roll(crt, band(crt, guns) + flank)  # in the formulas
\'\'\'

# Copied from the back page.
[tables.crt]
  dice = "1d6"
  grid = """
  | d6  | 1-3 | 4+  |
  |-----|-----|-----|
  | 1-3 | 0   | 1   |

  | 4-6 | 1   | 2   |
  """

[procedures.combat.situations.Usual]  # the first fight
guns = 4
# the end'''
PLAIN = (FOLDER / "examples/musket-volley.toml").read_text("utf-8").replace('"3R"],\n]', '"3R"],  # p. 3\n]')
VARIANT = """\
format = 1  # ours
variant_of = "galicia"

[[edits]]  # too kind before
table = "crt"
row = 9
column = "1:1"
text = "- / R1"

[[edits]]
table = "crt"
row = "3"
column = "1:2"
text = "- / R2"  # Anna's idea
"""


def changed_lines(old, new):
    return [line for line in difflib.ndiff(old.splitlines(True), new.splitlines(True)) if line[0] in "+-"]


def test_opening_and_saving_changes_no_byte_of_any_file():
    paths = [*FOLDER.rglob("*.toml"), *(DATA / "format2").glob("*.toml"), *(DATA / "files").glob("*-01.toml")]
    for content in map(Path.read_bytes, paths):
        assert game_bytes(parse_file(content)) == content


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_file_keeps_its_encoding_and_line_ends_through_an_edit(encoding, line_end, tmp_path):
    path, text = tmp_path / "odd.toml", ODD.replace("\n", line_end)
    path.write_bytes(text.encode(encoding))
    explorer.save_game(explorer.open_game(path), path)
    assert path.read_bytes() == text.encode(encoding)
    explorer.save_game(explorer.open_game(path).edited({"crt": {("4-6", "1-3"): "12"}}), path)
    assert path.read_bytes() == text.replace("| 4-6 | 1   |", "| 4-6 | 12  |").encode(encoding)
    edited = path.read_bytes()
    later = explorer.name_version(path, "Kept").edited({"crt": {(0, 0): "5"}})
    explorer.save_game(explorer.open_version(later, "Kept"), path)
    assert path.read_bytes().startswith(edited[: -2 * len("# the end")])  # The versions come before that.


@pytest.mark.parametrize(
    ("text", "key", "cell", "old", "new"),
    [
        (PLAIN, "crt", ("12+", "1-2", "3R"), '["12+",   "1",   "1R",', '["12+",   "3R",  "1R",'),
        (PLAIN, "crt", ("2-4", "1-2", "2R"), '["2-4",   "-",   "-",', '["2-4",   "2R",  "-",'),
        (PLAIN, "modifiers", ("First volley", "Die modifier", "+3"), "drm = 2", "drm = 3"),
        (VARIANT, "crt", ("3", "1:2", "- / R3"), '"- / R2"', '"- / R3"'),
    ],
)
def test_one_cell_is_one_line_in_the_other_layouts(text, key, cell, old, new):
    assert game_text(parse_game(text).edited({key: {cell[:2]: cell[2]}})) == text.replace(old, new)


def test_each_change_touches_only_its_own_lines():
    document = parse_file(ODD)
    combat = document.procedures["combat"]
    wider = combat.but(inputs=combat.inputs | {"guns": InputEntry(low=1, high=9), "night": False})
    assert changed_lines(ODD, game_text(edits.with_procedure(document, "combat", wider))) == [
        "- inputs.guns = {from=1,to=6,  rare=false}  # p. 12\n",
        "+ inputs.guns = {from=1,to=9,  rare=false}  # p. 12\n",
        "+ inputs.night = false\n",
    ]
    named = game_text(edits.with_situations(document, "combat", {"Big guns": {"guns": 6}}))
    assert named == ODD.replace('  """\n', '  """\n\n[procedures.combat.situations."Big guns"]\nguns = 6\n')
    aimed = game_text(edits.with_targets(document, "combat", Targets(table="crt")))
    assert aimed == ODD.replace("guns = 4\n", 'guns = 4\n\n[targets.combat]\ntable = "crt"\n')


def test_the_comment_of_a_line_that_goes_stays():
    document = parse_file(ODD)
    bare = edits.with_procedure(document, "combat", document.procedures["combat"].but(situations={}))
    assert game_text(bare).endswith('  """\n# the first fight\n# the end')


@pytest.mark.parametrize("text", [ODD, PLAIN, VARIANT], ids=["formulas", "plain", "variant"])
def test_comments_survive_the_game_menu_links_and_versions(text):
    user = User().do("open-game", data=text.encode())
    assert user.saved() == user.reloaded().saved() == text.encode()
    cell = user.session.game.tables["crt"].cells[1][1]
    user.do("name-version").do("edit", "0:0:crt", cell).do("name-situation", value="Mine")
    for saved in (user.saved(), user.reloaded().saved(), user.do("take-over").saved()):
        assert set(comments_in(text)) <= set(comments_in(saved.decode()))
    back = user.do("restore-version", value="Version 1").saved().decode()
    assert [line for line in changed_lines(text + "\n", back + "\n") if line[0] == "-"] == []


KEYS = st.sampled_from(["a", "b", "inputs", "two words", "é"])
SCALARS = st.booleans() | st.integers(-2, 2) | st.text("a\"'\\\n#é", max_size=5)
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)
FILES = st.dictionaries(KEYS, VALUES, max_size=4).map(lambda data: {"format": 2, **data})


def commented(text):
    """With a comment at the end of every line that is not within a string."""
    lines, data = text.split("\n"), tomllib.loads(text)
    for at in range(len(lines) - 1):
        trial = [*lines[:at], f"{lines[at]} # note {at}", *lines[at + 1 :]]
        if tomllib.loads("\n".join(trial)) == data:
            lines = trial
    return "\n".join(lines)


@settings(max_examples=200)
@given(FILES, FILES)
def test_any_data_can_be_patched_into_any_other_and_no_comment_goes(old, new):
    text = commented(fresh_text(old))
    written = tomllib.loads(text)
    assert written == old
    changed = patched(text, written, written, new)
    assert tomllib.loads(changed) == new
    assert sorted(comments_in(changed)) == sorted(comments_in(text))


@settings(max_examples=30)
@given(st.data())
def test_any_cell_of_a_built_in_file_changes_one_line(data):
    text = (FOLDER / f"{data.draw(st.sampled_from(['galicia', 'close_combat']))}.toml").read_text("utf-8")
    document = parse_file(text)
    key = data.draw(st.sampled_from(list(document.tables)))
    cell = data.draw(st.text("xyz12/ ", min_size=1, max_size=12).map(lambda text: f"q{text}".strip()))
    edited = edits.with_cells(document, {key: {(0, 0): cell}})
    saved = game_text(edited)
    assert parse_file(saved) == edited
    assert sum(old != new for old, new in zip(text.split("\n"), saved.split("\n"), strict=True)) == 1
