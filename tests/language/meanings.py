"""Plain tables whose unfamiliar codes are confirmed to have no effect, so that no figure is withheld."""

from explorer.gamefile.recipe.description import Meaning, is_unknown
from explorer.gamefile.recipe.game import CustomGame, build


def with_no_effect_confirmed(game):
    if not isinstance(game, CustomGame):
        return game
    charts = []
    for chart in game.description.tables:
        unknown = [code for code, meaning in chart.results.items() if is_unknown(code, meaning)]
        charts.append(chart.but(results=chart.results | dict.fromkeys(unknown, Meaning())))
    return build(game.description.but(tables=charts))
