"""Plain tables whose unfamiliar codes are confirmed to have no effect, so that no figure is withheld."""

from explorer.gamefile.document import Meaning
from explorer.gamefile.game import build
from explorer.gamefile.recipe.codes import is_unknown
from explorer.gamefile.recipe.translation import with_recipe


def with_no_effect_confirmed(game):
    if not game.document.recipe:
        return game
    charts = []
    for chart in game.document.recipe.tables:
        unknown = [code for code, meaning in chart.results.items() if is_unknown(code, meaning)]
        charts.append(chart.but(results=chart.results | dict.fromkeys(unknown, Meaning())))
    return build(with_recipe(game.document, game.document.recipe.but(tables=charts)))
