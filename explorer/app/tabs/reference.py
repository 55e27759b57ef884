"""The page of a game's charts, with each repair and ruling."""

from markupsafe import Markup

from explorer.app.editing import with_edits
from explorer.app.page import PROCEDURES, Feature, Page
from explorer.gamefile.game import Game
from explorer.model.inputs import Choice
from explorer.model.working import Ruling
from explorer.render.html import card, tag
from explorer.render.tables import Lighting, table_card

_KINDS = {
    "repaired": ("Repairs", "The chart was damaged here."),
    "ruling": (
        "Rulings",
        "The chart does not say. These are model-made readings, not checked against the game's rulebook "
        "unless they say so.",
    ),
    "printed": ("As printed", "On the chart, and worth a word."),
}


def _ruling(game: Game, ruling: Ruling) -> Markup:
    switches = {
        each.name: (procedure.title, [words for key, words in each.options.items() if key != each.default])
        for procedure in game.procedures
        for each in procedure.inputs.values()
        if each.ruling == ruling and isinstance(each, Choice)
    }
    return tag(
        "li",
        tag("b", ruling.title, ". "),
        ruling.says,
        " ",
        tag("span.rx-why", ruling.why),
        (
            tag("span.rx-alternative", f"Alternative, under Rulings on the {tab} tab: {'; '.join(others)}.")
            for tab, others in switches.values()
        ),
    )


def ruling_cards(game: Game) -> list[Markup]:
    cards = []
    for kind, (title, meaning) in _KINDS.items():
        if rulings := [_ruling(game, ruling) for ruling in game.rulings if ruling.kind == kind]:
            cards.append(card(title, tag("p.rx-note", meaning), tag("ul.rx-rulings", rulings), key=kind))
    return cards


def _tab(page: Page) -> Markup:
    session = page.session
    tables = (
        table_card(table, with_edits(session, table, Lighting())) for table in session.game.tables.values()
    )
    return tag(
        "div.rx-main",
        tag("div.rx-cards", tables),
        tag("div.rx-stack", ruling_cards(session.game)),
        data_key="reference",
    )


REFERENCE = Feature(
    key="charts",
    title="Charts and rulings",
    tab=_tab,
    group=PROCEDURES,
    applies=lambda session: bool(session.game.tables or session.game.rulings),
)
