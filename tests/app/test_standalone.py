"""A page with no server stores equal pieces once. Put together again, each must be the live page's."""

import gzip
import json
import re
from base64 import b64decode
from functools import partial
from itertools import product

import pytest

from explorer import publish_page
from explorer.analysis.study import finish
from explorer.app.dashboard import FEATURES, Dashboard
from explorer.app.page import Page, guarded
from explorer.app.procedure_tab import results
from explorer.app.session import Session
from explorer.app.static_page import standalone_page
from explorer.gamefile.shipped import built_in
from explorer.render.html import join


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


def unpacked(html):
    return json.loads(gzip.decompress(b64decode(re.search('id="book">([^<]*)', html)[1])))


def opening_text(html):
    """The book, and the results that its page opens on."""
    book, pieces = unpacked(html)
    place = 0
    for each in book["inputs"]:
        place = place * len(each["values"]) + each["start"]
    return book, assembled(book["views"][str(place)], pieces, {})


def dashboard_at(key, link):
    dashboard = Dashboard(Session(built_in(key)), FEATURES)
    dashboard.open(link)
    return dashboard


@pytest.mark.parametrize(
    ("key", "link", "live"),
    [
        ("galicia", "", ["attacker_artillery", "terrain", "flank"]),
        ("galicia", "v=1&attack=60&defense=20&edit=crt:6:7:-/-&pin=1&pin.attack=9", ["attack"]),
        ("custoza", "", ["attacker_status", "defender_status", "defender_cohesion"]),
        ("close_combat", "", ["attacker_steps", "dice"]),
        ("korsun", "", ["attacker_armor", "defender_policy", "hexside"]),
    ],
)
def test_every_situation_is_drawn_as_the_live_page_draws_it(key, link, live):
    session = dashboard_at(key, link).session
    book, pieces = unpacked(finish(standalone_page(session, live)))
    names = [each["name"] for each in book["inputs"]]
    points = product(*(each["values"] for each in book["inputs"]))
    for point, view in zip(points, book["views"].values(), strict=True):
        session.change(session.procedure.inputs.parse(dict(zip(names, point, strict=True))))
        page, figures = Unpickable(session), {}
        assert assembled(view[len(names) :], pieces, figures).endswith(join(guarded(partial(results, page))))
        assert figures == {name: json.loads(figure) for name, figure in page.figures.items()}


def test_a_page_opens_on_what_the_dashboard_showed():
    link = (
        "v=1&attack=60&defense=20&edit=crt:6:8:-/-&pin=1&pin.attack=12&pin.defense=6&chart.combat-0=at_least"
    )
    book, text = opening_text(finish(standalone_page(dashboard_at("galicia", link).session, ["attack"])))
    # At 3:1 the defender retreats on 2 to 9, 30 rolls in 36; the edit takes away the six 7s. 2:1 gives 21.
    assert "<b>66.7%</b>" in text
    assert "+8.3 pts against pinned 58.3%" in text
    assert "1 cell edited" in text
    assert "Attacker: strength = 12" in text  # The baseline is named.
    assert "rx-changed" in text
    assert "rx-changed" in book["reference"]
    assert book["options"] == {"chart.combat-0": "at_least"}


def test_a_variants_edited_cells_are_marked(tmp_path):
    publish_page(built_in("galicia").edited({"crt": {(5, 7): "-/-"}}), tmp_path / "page.html", vary="flank")
    assert "rx-changed" in opening_text((tmp_path / "page.html").read_text("utf-8"))[1]


@pytest.mark.parametrize(("live", "count"), [("attack", 41), ("attacker_cannot_retreat", 2), ("column", 10)])
def test_a_picked_column_is_named_and_only_reachable_situations_are_stored(live, count):
    session = dashboard_at("galicia", "v=1&column=4:1").session
    book, text = opening_text(finish(standalone_page(session, [live])))
    assert "Column 4:1" in text
    assert "<b>91.7%</b>" in text
    assert ("releases it" in text) == (live == "attack")
    assert len(book["views"]) == count
