"""A file is a stranger's data: each limit gives a quick refusal, and none of its words reach Python."""

import re
from fractions import Fraction

import pytest

from explorer import ExplorerError
from explorer.app.dashboard import FEATURES, Dashboard
from explorer.app.session import Action, Session
from explorer.gamefile.files import parse_game
from explorer.language import emit
from explorer.render.aid import player_aid
from tests.capped import capped
from tests.language import hostile
from tests.language.agreement import situations
from tests.language.sandbox import file_with, procedure_with
from tests.language.test_language import RULES


@pytest.mark.parametrize("cases", [hostile.RULES, hostile.FILES], ids=["rules", "files"])
def test_each_limit_gives_a_quick_refusal(cases):
    calls = [f"use({name!r})" for name in cases]
    answers = capped(*calls, setup="from tests.language.hostile import use", megabytes=300, seconds=10)
    for (name, (_, words)), answer in zip(cases.items(), answers, strict=True):
        assert "Error: " in answer[:20] and words in answer, name


def test_no_word_of_a_file_is_written_into_python(monkeypatch):
    """Every name, key, text, field and comment is given a mark, which the Python must not hold."""
    written = []
    monkeypatch.setattr(
        emit, "compile", lambda text, *more: written.append(text) or compile(text, *more), False
    )
    ours = r"x|a|attack|terrain|town|crt|cover|back|hit|rally|battle|cup|check|needs|won|side|turn|first|Too"
    for rule in RULES:
        text = file_with(f'{rule}\nx = x  # first {{x}} {{"won"}}')
        procedure = parse_game(re.sub(rf"(?i)(?:\b|(?<=\\n))({ours})\b", r"\1zqz", text)).procedures[0]
        for inputs in situations(procedure, 1):
            try:
                repr(procedure(**inputs))
            except ExplorerError:
                continue
    assert len(written) > 2 * len(RULES)
    assert "zqz" not in "".join(written)
    assert set(re.findall(r"""["'].*?["']""", "".join(written))) <= {"'lt'", "'le'", "'gt'", "'ge'"}


def test_a_files_words_stay_text_on_the_page_in_its_charts_and_on_the_aid():
    mark = "<q>%{x}"
    rule = f'x = "{mark} too" if roll("d2") == 1 else t[word]  # <q> [halving]\nif flank: forbid("<q>")'
    components = f'[rulings]\nhalving = "{mark}"\n[tables.t]\ntitle = "{mark}"\ngrid = "<q>|<q>\\n<q>|{mark}"'
    inputs = 'word = ["<q>"]\nflank = false\nn = { from = 1, to = 2, label = "<q>" }'
    game = parse_game(file_with(rule, inputs=inputs, components=components))
    board = Dashboard(Session(game), FEATURES)
    board.act(Action("roll"))
    view = board.view()
    board.act(Action("set", "flank", "true"))
    for drawn in (view["html"], str(view["figures"]), board.view()["html"], player_aid(game, game)):
        assert "&lt;q&gt;" in drawn and "<q>" not in drawn
    assert "&gt;%{x}" not in str(view["figures"])


def test_a_stage_that_takes_most_of_the_limit_loses_no_state():
    rule = (
        "a = 20 * roll('d20') + roll('d20')\n"
        "h = hits(400, 'd6', at_least=4)\n"
        "x = h / 3 / 5 / 7 / 9 > 0 if h > 1000 else a > 380"
    )
    assert procedure_with(rule)().distribution("x") == {False: Fraction(9, 10), True: Fraction(1, 10)}


def test_an_exploding_die_is_followed_and_not_refused():
    procedure = procedure_with("x = 0\nwhile roll('d6') == 6: x += 1")
    assert procedure().mean("x") == pytest.approx(1 / 5)
