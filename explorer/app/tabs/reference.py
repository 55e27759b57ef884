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


def _alternatives(game: Game, ruling: Ruling) -> list[str]:
    """A sentence for each switch of a ruling, saying where it is and what else it offers."""
    sentences = {}
    for procedure in game.procedures:
        for switch in procedure.inputs.values():
            if switch.ruling != ruling or not isinstance(switch, Choice):
                continue
            others = [words for option, words in switch.options.items() if option != switch.default]
            place = f"under Rulings on the {procedure.title} tab"
            sentences[switch.name] = f"Alternative, {place}: {'; '.join(others)}."
    return list(sentences.values())


def _ruling(game: Game, ruling: Ruling) -> Markup:
    title = tag("b", ruling.title, ". ")
    why = tag("span.rx-why", ruling.why)
    alternatives = [tag("span.rx-alternative", sentence) for sentence in _alternatives(game, ruling)]
    return tag("li", title, ruling.says, " ", why, alternatives)


def ruling_cards(game: Game) -> list[Markup]:
    """A card for each kind of ruling that the game has."""
    cards = []
    for kind, (title, meaning) in _KINDS.items():
        rulings = [_ruling(game, ruling) for ruling in game.rulings if ruling.kind == kind]
        if rulings:
            note = tag("p.rx-note", meaning)
            cards.append(card(title, note, tag("ul.rx-rulings", rulings), key=kind))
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
