import tomllib

import pytest
import tomlkit
from hypothesis import given
from hypothesis import strategies as st

from explorer.gamefile.toml_text import toml_data
from explorer.model.errors import InputError, LimitError
from tests.capped import capped

COSTLY = {
    "'a' + '.a' * 20_000 + '=1'": "dotted key",
    "'[a' + ' . \"a\"' * 20_000 + ']'": "dotted key",
    "'x = {a' + \".'a'\" * 20_000 + '=1}'": "dotted key",
    "'format=0x' + 'f' * 4000": "30 digits",
    "'format=0b' + '1' * 1_900_000": "30 digits",
    "'format=' + '9_' * 5000 + '9'": "30 digits",
    "'format=1.' + '9' * 1_900_000": "30 digits",
    "'x=' + '[' * 5000": "nested",
    "'x=' + '{a=[' * 5000": "nested",
    "''.join(f'k{n}.a.a.a.a.a.a.a.a=1\\n' for n in range(70_000))": "60,000 keys",
    "'x=[' + '1,' * 900_000 + ']'": "200,000 values",
    "'x=' + '\"\"\"\\\\' * 50_000": "damaged",
    "'x=' + '] ' * 200_000": "damaged",
}


def test_small_files_that_would_cost_gigabytes_are_refused_at_once():
    setup = "import bs4; from explorer.gamefile.files import parse_game"
    answers = capped(*(f"parse_game({text})" for text in COSTLY), setup=setup)
    assert [
        cause for cause, answer in zip(COSTLY.values(), answers, strict=True) if cause not in answer
    ] == []


def test_a_short_link_to_such_a_file_is_refused_at_once():
    setup = """
import base64, json, zlib, bs4
from explorer.app.link import read_fragment
from explorer.app.connection import empty_session
session, game = empty_session(), 'format=1\\na' + '.a' * 20_000 + '=1'
fragment = base64.urlsafe_b64encode(zlib.compress(json.dumps({'game': game}).encode())).decode()
"""
    assert "dotted key" in capped("read_fragment(session, fragment)", setup=setup)[0]


AWKWARD = st.lists(st.sampled_from(['"', "'", '"""', "'''", "\\", "\n", "#", "a." * 20, "[" * 20, "9" * 40]))


@given(AWKWARD.map("".join), st.booleans(), st.booleans())
def test_strings_and_comments_may_hold_anything_and_hide_nothing(words, literal, multiline):
    closes_early = "'''" in words or (not multiline and ("'" in words or "\n" in words))
    string = tomlkit.string(words, literal=literal and not closes_early, multiline=multiline).as_string()
    text = f"rules = {string} # {words.replace(chr(10), '')}\n"
    assert toml_data(text) == tomllib.loads(text)
    with pytest.raises(LimitError, match="dotted key"):
        toml_data(f"{text}a{'.a' * 10} = 1")


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("title = “Mine”", "straight quotes"),
        ('outcomes = ["hits" "loss"]', "comma is missing"),
        ("attack = { from = 1 to = 6 }", "commas between"),
        ("format = 1", "given twice"),
        ("[format]", "given twice"),
        ("Low hill = 1", "goes in quotes"),
    ],
)
def test_advice_outlasts_the_parser_s_wording(line, advice):
    """No parser has a kind of error for each mistake, so a Python that rewords one must show here."""
    with pytest.raises(InputError, match=advice) as caught:
        toml_data(f"format = 2\n{line}\n")
    assert str(caught.value).endswith(f"\n    {line}")
