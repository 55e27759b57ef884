"""Changes to a plain table."""

from explorer.gamefile.document import MOST_CELL_LENGTH, Chart, Modifier, Recipe, multiplier
from explorer.gamefile.edits import replaced
from explorer.gamefile.recipe.codes import suggest
from explorer.gamefile.recipe.tables import EFFECTS, MODIFIERS, completed, table_key
from explorer.gamefile.recipe.translation import starting_steps
from explorer.model import notation
from explorer.model.errors import TableError
from explorer.model.notation import result_key
from explorer.model.sides import DEFENDER
from explorer.model.table import Cell

MOST_CODES_SHOWN = 12


def with_cell(recipe: Recipe, key: str, cell: Cell, text: str) -> Recipe:
    """A cell rewritten, as it is on the page: in a table of results, or in the table of modifiers."""
    row, column = cell
    if key == MODIFIERS:
        modifier = _with_effect(recipe.modifiers[row], list(EFFECTS)[column], text)
        return recipe.but(modifiers=replaced(recipe.modifiers, row, modifier))
    index = [table_key(at) for at in range(len(recipe.tables))].index(key)
    chart = recipe.tables[index]
    cells = replaced(chart.rows[row], column + 1, _code(chart, text))
    chart = chart.model_copy(update={"rows": replaced(chart.rows, row, cells)})
    return recipe.but(tables=replaced(recipe.tables, index, chart))


def _code(chart: Chart, text: str) -> str:
    """A result of the table, spelt as the table spells it; or a new code with a usual meaning."""
    if text in chart.results:
        return text
    for code in chart.results:
        if result_key(code) == result_key(text):
            return code
    code = text.strip()
    if len(code) > MOST_CELL_LENGTH or not suggest(code):
        known = ", ".join(list(filter(None, chart.results))[:MOST_CODES_SHOWN])
        raise TableError(f"Use a result of this table ({known}), or type the new one on the Describe tab.")
    return code


def _with_effect(modifier: Modifier, effect: str, text: str) -> Modifier:
    if effect == "shift":
        return modifier.but(shift=notation.shift(text))
    if effect == "drm":
        return modifier.but(drm=notation.modifier(text))
    multiplier(text)
    return modifier.but(**{effect: text})


def starting_alike(edited: Recipe, before: Recipe) -> Recipe:
    """An edited cell moves no control: where a default would follow it, the old one is written down."""
    rules = edited.rules
    steps = starting_steps(before, DEFENDER)
    if starting_steps(completed(edited), DEFENDER) != steps:
        rules = rules.but(defender_steps=steps)
    modifiers = []
    groups_seen = {""}
    for new, old in zip(edited.modifiers, before.modifiers, strict=True):
        if old.group not in groups_seen and new.starts_at_none != old.starts_at_none:
            new = new.but(optional=old.starts_at_none)
        groups_seen.add(old.group)
        modifiers.append(new)
    return edited.but(rules=rules, modifiers=modifiers)
