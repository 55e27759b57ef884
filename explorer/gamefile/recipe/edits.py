"""Changes to a plain table."""

from collections.abc import Mapping, Sequence
from functools import partial

from explorer.gamefile.document import (
    MOST_CELL_LENGTH,
    Chart,
    Document,
    Meaning,
    Modifier,
    Recipe,
    multiplier,
)
from explorer.gamefile.edits import (
    Values,
    removed,
    replaced,
    with_each_situation,
    with_outcome_renamed_in_targets,
)
from explorer.gamefile.recipe.codes import suggest
from explorer.gamefile.recipe.formula_text import names_of
from explorer.gamefile.recipe.plain_inputs import Switch, starting_steps, switches_of
from explorer.gamefile.recipe.tables import EFFECTS, MODIFIERS, completed, table_index
from explorer.gamefile.recipe.translation import PROCEDURE, recipe_of, with_recipe
from explorer.model import notation
from explorer.model.errors import TableError
from explorer.model.notation import identifier, result_key
from explorer.model.sides import DEFENDER
from explorer.model.table import Cell

MOST_CODES_SHOWN = 12


def with_cell(recipe: Recipe, key: str, cell: Cell, text: str) -> Recipe:
    """A cell rewritten, as it is on the page: in a table of results, or in the table of modifiers."""
    row, column = cell
    if key == MODIFIERS:
        modifier = _with_effect(recipe.modifiers[row], list(EFFECTS)[column], text)
        return recipe.but(modifiers=replaced(recipe.modifiers, row, modifier))
    index = table_index(key)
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


def with_chart(document: Document, index: int, chart: Chart) -> Document:
    """One of a plain table's tables replaced; or past the last, added."""
    recipe = recipe_of(document)
    return with_recipe(document, recipe.but(tables=replaced(recipe.tables, index, chart)))


def with_meanings(document: Document, index: int, meanings: Mapping[str, Meaning]) -> Document:
    """With what some results of one table mean."""
    chart = recipe_of(document).tables[index]
    return with_chart(document, index, chart.but(results={**chart.results, **meanings}))


def _redirected(chart: Chart, old: str, new: str) -> Chart:
    results = dict(chart.results)
    for code, meaning in chart.results.items():
        if meaning.then == old:
            results[code] = meaning.but(then=new, then_column=meaning.then_column if new else "")
    return chart.but(results=results)


def with_chart_retitled(document: Document, index: int, title: str) -> Document:
    """A table's title changed, in the results that call it and the targets that measure it too."""
    old = recipe_of(document)
    if any(chart.title == title for chart in removed(old.tables, index)):
        raise TableError(f"The title {title} is in use. Choose another.")
    charts = replaced(old.tables, index, old.tables[index].but(title=title))
    new = old.but(tables=[_redirected(chart, old.tables[index].title, title) for chart in charts])
    names = names_of(old).results[index], names_of(new).results[index]
    # No event compares a table's result with another outcome, so any word after its sign is a value.
    holders = document.procedures[PROCEDURE].outcomes
    return with_recipe(with_outcome_renamed_in_targets(document, PROCEDURE, *names, holders), new)


def without_chart(document: Document, index: int) -> Document:
    """A further table removed. No result calls it any more."""
    recipe = recipe_of(document)
    title = recipe.tables[index].title
    charts = [_redirected(chart, title, "") for chart in removed(recipe.tables, index)]
    return with_recipe(document, recipe.but(tables=charts))


def _is_on(switch: Switch, value: object) -> bool:
    if switch.option:
        return identifier(str(value)) == switch.option
    return identifier(str(value)) not in ("false", "no", "off", "0")


def _switched(pairs: Sequence[tuple[Switch, Switch | None]], values: Values) -> Values:
    """A situation in which the same modifiers apply, given each one's old switch and its new one."""
    switched: dict[str, object] = {}
    for name, value in values.items():
        own = [(old, new) for old, new in pairs if old.name == name]
        if not own:
            switched[name] = value
        elif applying := [pair for pair in own if _is_on(pair[0], value)]:
            old, new = applying[0]
            if new == old:
                switched[name] = value
            elif new:
                switched[new.name] = new.option or True
        elif any(new and new.name == name for _, new in own):
            switched[name] = value  # It was off, or at None, and still is.
    return switched


def _with_modifiers(document: Document, modifiers: Sequence[Modifier], gone: int | None = None) -> Document:
    old = recipe_of(document)
    new = old.but(modifiers=modifiers)
    successors: list[Switch | None] = list(switches_of(new))
    if gone is not None:
        successors.insert(gone, None)
    pairs = list(zip(switches_of(old), successors, strict=False))
    return with_recipe(with_each_situation(document, PROCEDURE, partial(_switched, pairs)), new)


def with_modifier(document: Document, at: int, modifier: Modifier) -> Document:
    """A modifier replaced; or past the last, added. It applies in the situations that it applied in."""
    return _with_modifiers(document, replaced(recipe_of(document).modifiers, at, modifier))


def without_modifier(document: Document, at: int) -> Document:
    """A modifier removed, from the game and from its situations."""
    return _with_modifiers(document, removed(recipe_of(document).modifiers, at), gone=at)
