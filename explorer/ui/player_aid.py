"""A game's tables on one printable page."""

from markupsafe import Markup

from explorer.core.game import Game
from explorer.ui.assets import script, stylesheet
from explorer.ui.html import document, tag
from explorer.ui.tables import Lighting, table_card


def player_aid(game: Game, printed: Game) -> str:
    """Cells that differ from `printed` are marked."""
    cards = []
    for key, table in game.tables.items():
        changed = table.changes_from(printed.tables[key])
        cards.append(table_card(table, Lighting(changed=changed)))
    edited = any(table is not printed.tables[key] for key, table in game.tables.items())
    note = tag("p.rx-note", "A corner mark shows a cell changed from the original.") if edited else None
    repairs = [f"{each.title}: {each.says}" for each in game.rulings if each.kind == "repaired"]
    sheet = tag(
        "main.rx-aid",
        tag("h2", game.title),
        tag("div.rx-aid-tables", cards),
        note,
        tag("p.rx-note", "Repaired. ", " ".join(repairs)) if repairs else None,
    )
    fit = tag("script", Markup(script("aid")), type="module")
    return document(
        f"{game.title}: player aid", stylesheet("theme", "results", "aid"), tag("div.rx", sheet), fit
    )
