"""The Describe tab: a plain table's cells, meanings, rules and modifiers, as forms that write formulas."""

from collections.abc import Mapping
from functools import partial

from markupsafe import Markup

from explorer.app.page import DESIGN, Feature, Page
from explorer.app.session import RULES, Session
from explorer.app.workbench.forms import (
    KINDS,
    Form,
    Piece,
    Setting,
    carry_out,
    choice,
    form_table,
    free,
    needed,
    state_line,
    tick,
    whole,
    words,
)
from explorer.app.workbench.grid_form import GridForm, note_dice
from explorer.gamefile.document import Chart, Document, Meaning, Modifier, Rules
from explorer.gamefile.grids import with_label
from explorer.gamefile.recipe import edits
from explorer.gamefile.recipe.codes import is_unknown
from explorer.gamefile.recipe.tables import columns_of, table_key
from explorer.gamefile.recipe.translation import WINNERS, recipe_of, with_recipe
from explorer.model.dice import dice
from explorer.model.notation import plain
from explorer.model.odds import SHIFT_ORDERS
from explorer.render.html import Child, button, card, join, tag

_ACT = "change-describe"


def _loss(text: str) -> str | None:
    if plain(text) in ("", "-"):
        return None
    return text


_EFFECTS: tuple[Setting[object], ...] = (
    Setting("attacker_loss", "Attacker loses", _loss),
    Setting("attacker_retreat", "Attacker retreats", whole),
    Setting("defender_loss", "Defender loses", _loss),
    Setting("defender_retreat", "Defender retreats", whole),
)
_WINNER = choice("winner", "Winner", WINNERS)
_MODIFIER: tuple[Setting[object], ...] = (
    Setting("name", "Name", needed, size="wide"),
    Setting("group", "In the list", words, size="wide"),
    Setting("shift", "Column shift", whole),
    Setting("drm", "Die modifier", whole),
    Setting("attack", "Attack ×", words),
    Setting("defense", "Defense ×", words),
)
_ROUNDINGS = {
    "down": "Down",
    "nearest": "To the nearest column",
    "nearest_whole": "To the nearest whole ratio",
    "toward_even": "Toward 1:1",
}
_FRACTIONS = {"keep": "Keep fractions", "up": "Round up", "down": "Round down"}
_PAST = {"result": "A result, with no roll", "modifier": "A modifier for each column past"}
_BELOW = {"stop": "Use the first column", "prohibited": "No attack", **_PAST}
_ABOVE = {"stop": "Use the last column", **_PAST}
# Each setting, and the values that others must have for it to matter.
_RULES: tuple[tuple[Setting[object], dict[str, str]], ...] = (
    (choice("columns", "The columns are", KINDS), {}),
    (choice("rounding", "Odds round", _ROUNDINGS), {"columns": "odds"}),
    (choice("shift_order", "Odds past the table's ends", SHIFT_ORDERS), {"columns": "odds"}),
    (choice("fractions", "Multiplied strengths", _FRACTIONS), {}),
    (choice("below", "Below the first column", _BELOW), {}),
    (Setting("below_result", "Result below the table", words), {"below": "result"}),
    (Setting("below_drm", "Modifier for each column below", whole), {"below": "modifier"}),
    (choice("above", "Above the last column", _ABOVE), {}),
    (Setting("above_result", "Result above the table", words), {"above": "result"}),
    (Setting("above_drm", "Modifier for each column above", whole), {"above": "modifier"}),
    (Setting("least_drm", "Least net die modifier", whole, hint="No limit"), {}),
    (Setting("most_drm", "Greatest net die modifier", whole, hint="No limit"), {}),
    (Setting("needs_firepower", "Firepower 0 makes no attack", tick), {"columns": "firepower"}),
)


def _table_card(form: Form, index: int) -> Markup:
    document, key = form.document, table_key(index)
    recipe = recipe_of(document)
    chart = recipe.tables[index]
    kind = "names" if index else recipe.rules.columns
    grid = GridForm(form, key, partial(with_label, document, key), kind)

    def with_dice(text: str) -> Document:
        note_dice(form.session, grid.grid)
        return edits.with_chart(document, index, chart.but(dice=str(dice(text))))

    turned = Setting("across", "Show the rolls along the top", tick)
    fields = (
        form.labelled(
            Setting("title", "Title", needed),
            chart.title,
            partial(edits.with_chart_retitled, document, index),
        ),
        form.labelled(Setting("dice", "Dice", str), chart.dice, with_dice),
        form.labelled_of(chart, turned, partial(edits.with_chart, document, index)),
    )
    title, remover = "Table", None
    if index:
        remove = partial(edits.without_chart, document, index)
        title, remover = (
            "Further table",
            form.button("Remove this table", "remove", f"remove {chart.title}", remove),
        )
    return card(
        title,
        tag("div.rx-fields", fields),
        grid.html(),
        key=f"table-{index}",
        kind="rx-wide" * grid.is_wide,
        aside=remover,
    )


def _confirmed(document: Document, index: int, code: str, meaning: Meaning) -> Document:
    return edits.with_meanings(document, index, {code: meaning.but(suggested=False, unknown=False)})


def _result_row(
    form: Form, index: int, code: str, meaning: Meaning, later: Mapping[str, Chart]
) -> list[Child]:
    confirm = partial(_confirmed, form.document, index, code)
    state = None
    if is_unknown(code, meaning):
        nothing = form.button(
            "No effect", "nothing", f"give {form.about} no effect", partial(confirm, meaning)
        )
        state = tag("small.rx-guess.rx-unknown", "not known", nothing)
    elif meaning.suggested:
        state = tag("small.rx-guess", "suggested")
    cells: list[Child] = [(tag("b", form.about), state)]
    cells.extend(form.of(meaning, setting, confirm) for setting in (*_EFFECTS, _WINNER))
    if not later:
        return cells
    tables = choice("then", "Then roll on", {"": "Nothing", **{title: title for title in later}})
    call = [form.field(tables, meaning.then, lambda title: confirm(meaning.but(then=title, then_column="")))]
    if meaning.then in later and len(columns := columns_of(later[meaning.then])) > 1:
        options = {"": "The same column", **{column: column for column in columns}}
        call.append(form.of(meaning, choice("then_column", "In column", options), confirm))
    return [*cells, call]


def _results_card(form: Form, index: int) -> Markup:
    charts = recipe_of(form.document).tables
    chart = charts[index]
    later = {other.title: other for other in charts[index + 1 :]}
    rows = []
    confirmed = {}
    for at, (code, meaning) in enumerate(chart.results.items()):
        rows.append(_result_row(form.at(f"results.{at}", code or "(blank)"), index, code, meaning, later))
        if meaning.suggested and not is_unknown(code, meaning):
            confirmed[code] = meaning.but(suggested=False)
    headings: list[Child] = ["Code"]
    headings.extend(tag(f"span.rx-{effect.key.split('_')[0]}", effect.label) for effect in _EFFECTS)
    headings.append("Winner")
    note = (
        "A loss is a number of steps, a share such as 50%, “all”, “match” for as many as "
        "the enemy loses, or “half match”. A retreat is in hexes."
    )
    if later:
        headings.append("Then roll on")
    elif not index:
        note += " For a result to call a second table, paste that table on the Start tab."
    confirmer = None
    if confirmed:
        confirm = partial(edits.with_meanings, form.document, index, confirmed)
        confirmer = form.button("Confirm the suggestions", "confirm", "confirm the suggestions", confirm)
    title = f"Results of {chart.title}" if index else "Results"
    return card(
        title, form_table(headings, rows), tag("p.rx-note", note), key=f"results-{index}", aside=confirmer
    )


def _rules_card(form: Form) -> Markup:
    document = form.document
    recipe = recipe_of(document)

    def with_rules(rules: Rules) -> Document:
        return with_recipe(document, recipe.but(rules=rules))

    fields = [form.labelled_of(document, Setting("title", "Name of the game", needed), lambda named: named)]
    own = form.at("rules", piece=Piece(f"table {recipe.tables[0].title}"))
    for setting, needs in _RULES:
        if all(getattr(recipe.rules, key) == value for key, value in needs.items()):
            fields.append(own.labelled_of(recipe.rules, setting, with_rules))
    return card("Game", tag("div.rx-fields", fields), key="rules")


def _modifiers_card(form: Form) -> Markup:
    document = form.document
    modifiers = recipe_of(document).modifiers
    rows = []
    for at, modifier in enumerate(modifiers):
        own = form.at(f"modifiers.{at}", modifier.name)
        fields = [
            own.of(modifier, setting, partial(edits.with_modifier, document, at)) for setting in _MODIFIER
        ]
        rows.append([*fields, own.remover(partial(edits.without_modifier, document, at))])
    new = Modifier(name=free("Modifier", [modifier.name for modifier in modifiers], " "))
    add = partial(edits.with_modifier, document, len(modifiers), new)
    hint = (
        "Each becomes a tick box. Those in the same list, such as Terrain, become one choice. "
        "A shift is written 1 left or -1; an attack multiplied by 0 is prohibited."
    )
    headings = [*(setting.label for setting in _MODIFIER), ""]
    return card(
        "Terrain and other modifiers",
        form_table(headings, rows) if rows else None,
        tag("p.rx-note", hint),
        key="modifiers",
        aside=form.adder("Add a modifier", "add-modifier", add, f"modifiers.{len(rows)}.name"),
    )


def _forms(form: Form) -> Child:
    if not _applies(form.session):
        return None
    tables = []
    for index, chart in enumerate(recipe_of(form.document).tables):
        own = form.at(f"tables.{index}", chart.title, Piece(f"table {chart.title}"))
        tables.append((_table_card(own, index), _results_card(own, index)))
    return tables[0], _rules_card(form), _modifiers_card(form), tables[1:]


def _tab(page: Page) -> Markup:
    session = page.session
    assert session.work.own
    more = (
        "These forms write the game's formulas. For return fire, morale or results of your own, ",
        button("take the formulas over", "tab", "", session.own_key(RULES), data_link=True),
        ".",
    )
    cards = _forms(Form(session, session.work.own, _ACT))
    return join(state_line(session, more), tag("div.rx-bench.rx-even", cards, data_key="describe"))


def _applies(session: Session) -> bool:
    return bool(session.work.own and session.work.own.recipe)


DESCRIBING = Feature(
    key="describe",
    title="Describe",
    tab=_tab,
    applies=_applies,
    group=DESIGN,
    needs_game=False,
    actions={_ACT: partial(carry_out, _forms)},
)
