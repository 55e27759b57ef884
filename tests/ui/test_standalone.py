"""A page with no server stores equal pieces once. Put together again, each must be the live page's."""

import gzip
import json
import re
from base64 import b64decode
from functools import partial
from itertools import product

import pytest

from explorer.analysis.work import finish
from explorer.games import built_in
from explorer.ui.html import join
from explorer.ui.layout import guarded
from explorer.ui.page import Page
from explorer.ui.procedure_tab import results
from explorer.ui.session import Session, opening
from explorer.ui.standalone import standalone_page


class Unpickable(Page):
    def can_set(self, name):
        return False


def assembled(piece, pieces, figures):
    if isinstance(piece, str):
        return piece
    if isinstance(piece, list):
        return "".join(assembled(pieces[number], pieces, figures) for number in piece)
    if "option" in piece:
        return assembled(piece["variants"]["exactly"], pieces, figures)
    figures[piece["figure"]] = {part: pieces[piece[part]]["value"] for part in ("data", "layout")}
    return ""


@pytest.mark.parametrize(
    ("key", "live"),
    [
        ("galicia", ["attacker_artillery", "terrain", "flank"]),
        ("custoza", ["attacker_status", "defender_status", "defender_cohesion"]),
        ("close_combat", ["attacker_steps", "dice"]),
        ("korsun", ["attacker_armor", "defender_policy", "hexside"]),
    ],
)
def test_every_situation_is_drawn_as_the_live_page_draws_it(key, live):
    game = built_in(key)
    procedure, session = game.procedures[0], Session(game)
    html = finish(standalone_page(game, procedure.key, opening(procedure), live))
    book, pieces = json.loads(gzip.decompress(b64decode(re.search('id="book">([^<]*)', html)[1])))
    names = [each["name"] for each in book["inputs"]]
    points = product(*(procedure.inputs[name].values() for name in names))
    for point, view in zip(points, book["views"], strict=True):
        session.change(dict(zip(names, point, strict=True)))
        page, figures = Unpickable(session), {}
        assert assembled(view[len(names) :], pieces, figures) == join(guarded(partial(results, page)))
        assert figures == {name: json.loads(figure) for name, figure in page.figures.items()}
