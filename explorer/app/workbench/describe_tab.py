"""The Describe tab: a plain table's cells, meanings, rules and modifiers, as forms that write formulas."""

from functools import partial
from typing import Any

from markupsafe import Markup

from explorer.app.page import DESIGN, Feature, Page
from explorer.app.workbench.forms import (
    KINDS,
    Data,
    FormPart,
    Setting,
    form_table,
    free,
    labelled,
    needed,
    state_line,
    tick,
    whole,
    words,
)
from explorer.app.workbench.grid_form import GridEditor
from explorer.gamefile.document import Meaning, Recipe
from explorer.gamefile.recipe.codes import is_unknown
from explorer.gamefile.recipe.tables import columns_of
from explorer.gamefile.recipe.translation import WINNERS
from explorer.model.dice import dice
from explorer.model.notation import plain
from explorer.model.odds import SHIFT_ORDERS
from explorer.render.html import Child, button, card, join, tag


def _loss(text: str) -> str | None:
    return None if plain(text) in ("", "-") else text


_DICE = Setting("dice", "Dice", lambda text: str(dice(text)))
_EFFECTS = (
    Setting("attacker_loss", "Attacker loses", _loss),
    Setting("attacker_retreat", "Attacker retreats", whole),
    Setting("defender_loss", "Defender loses", _loss),
    Setting("defender_retreat", "Defender retreats", whole),
)
_MODIFIER = (
    Setting("name", "Name", needed, size="wide"),
    Setting("group", "In the list", size="wide"),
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
_PAST = {"result": "A result, with no roll", "modifier": "A modifier for each column past"}
_BELOW = {"stop": "Use the first column", "prohibited": "No attack", **_PAST}
# Each setting, and the one that must have some value for it to matter.
_RULES: tuple[tuple[Setting, tuple[str, str] | None], ...] = (
    (Setting("columns", "The columns are", options=KINDS), None),
    (Setting("rounding", "Odds round", options=_ROUNDINGS), ("columns", "odds")),
    (Setting("shift_order", "Odds past the table's ends", options=SHIFT_ORDERS), ("columns", "odds")),
    (
        Setting(
            "fractions",
            "Multiplied strengths",
            options={"keep": "Keep fractions", "up": "Round up", "down": "Round down"},
        ),
        None,
    ),
    (Setting("below", "Below the first column", options=_BELOW), None),
    (Setting("below_result", "Result below the table"), ("below", "result")),
    (Setting("below_drm", "Modifier for each column below", whole), ("below", "modifier")),
    (Setting("above", "Above the last column", options={"stop": "Use the last column", **_PAST}), None),
    (Setting("above_result", "Result above the table"), ("above", "result")),
    (Setting("above_drm", "Modifier for each column above", whole), ("above", "modifier")),
    (Setting("least_drm", "Least net die modifier", whole, hint="No limit"), None),
    (Setting("most_drm", "Greatest net die modifier", whole, hint="No limit"), None),
    (Setting("needs_firepower", "Firepower 0 makes no attack", tick), ("columns", "firepower")),
)


def _callers(data: Data, title: str) -> list[tuple[Data, Data]]:
    """Each meaning that rolls on a table, with its own table."""
    return [
        (chart, it) for chart in data["tables"] for it in chart["results"].values() if it["then"] == title
    ]


def _redirect(data: Data, old: str, new: str) -> None:
    for _, meaning in _callers(data, old):
        meaning.update(then=new, then_column=meaning["then_column"] if new else "")


def _relabel(data: Data, chart: Data, role: str, old: str, new: str) -> None:
    """Calls follow a renamed column, and so does a table that is rolled on in the same column."""
    if role != "heading":
        return
    for _, meaning in _callers(data, chart["title"]):
        meaning["then_column"] = new if meaning["then_column"] == old != "" else meaning["then_column"]
    labels = chart["headings"][0][1:]
    for other in data["tables"]:
        pairs = (chart, other), (other, chart)
        calls = [it for one, two in pairs for by, it in _callers(data, two["title"]) if by is one]
        if (
            other["headings"][0][1:] == labels
            and old in labels
            and any(not it["then_column"] for it in calls)
        ):
            other["headings"][0][labels.index(old) + 1] = new


def _table_card(form: FormPart, index: int) -> Markup:
    data, chart = form.data, form.data["tables"][index]
    grid = GridEditor(
        form, chart, partial(_relabel, data, chart), "names" if index else data["rules"]["columns"]
    )

    def remove() -> None:
        _redirect(data, data["tables"].pop(index)["title"], "")

    title = form.of(chart, Setting("title", "Title", needed), partial(_redirect, data))
    turned = Setting("across", "Show the rolls along the top", tick)
    return card(
        "Further table" if index else "Table",
        tag("div.rx-fields", labelled("Title", title), form.labelled(chart, _DICE, turned)),
        grid.html(),
        key=f"table-{index}",
        kind="rx-wide" if grid.is_wide else "",
        aside=form.button("Remove this table", "remove", f"remove {chart['title']}", remove)
        if index
        else None,
    )


def _results_card(form: FormPart, description: Recipe, index: int) -> Markup:
    chart, results = description.tables[index], form.data["tables"][index]["results"]
    later = {each.title: each for each in description.tables[index + 1 :]}
    guessed = [code for code, it in chart.results.items() if it.suggested and not is_unknown(code, it)]

    def row(at: int, code: str, meaning: Meaning) -> list[Child]:
        entry, own = results[code], form.at(f"results.{at}", code or "(blank)")

        def confirm(*_: Any) -> None:
            entry.update(suggested=False, unknown=False)

        def call(old: str, new: str) -> None:
            entry.update(suggested=False, unknown=False, then_column="")

        columns = columns_of(later[meaning.then]) if meaning.then in later else ()
        tables = Setting("then", "Then roll on", options={"": "Nothing", **{it: it for it in later}})
        column = Setting(
            "then_column", "In column", options={"": "The same column", **{it: it for it in columns}}
        )
        state = tag("small.rx-guess", "suggested") if code in guessed else None
        if is_unknown(code, meaning):
            nothing = own.button("No effect", "nothing", f"give {own.about} no effect", confirm)
            state = tag("small.rx-guess.rx-unknown", "not known", nothing)
        return [
            (tag("b", own.about), state),
            *(own.of(entry, each, confirm, zero=False) for each in _EFFECTS),
            own.of(entry, Setting("winner", "Winner", options=WINNERS), confirm),
            *(
                [(own.of(entry, tables, call), own.of(entry, column, confirm) if columns[1:] else None)]
                if later
                else []
            ),
        ]

    def confirm_all() -> None:
        for code in guessed:
            results[code]["suggested"] = False

    headings = [tag(f"span.rx-{each.key.split('_')[0]}", each.label) for each in _EFFECTS]
    confirm = form.button("Confirm the suggestions", "confirm", "confirm the suggestions", confirm_all)
    return card(
        f"Results of {chart.title}" if index else "Results",
        form_table(
            ["Code", *headings, "Winner", *(["Then roll on"] if later else [])],
            (row(at, *each) for at, each in enumerate(chart.results.items())),
        ),
        tag(
            "p.rx-note",
            "A loss is a number of steps, a share such as 50%, “all”, “match” for as many as "
            "the enemy loses, or “half match”. A retreat is in hexes.",
            ""
            if later or index
            else " For a result to call a second table, paste that table on the Start tab.",
        ),
        key=f"results-{index}",
        aside=confirm if guessed else None,
    )


def _rules_card(form: FormPart) -> Markup:
    rules = form.data["rules"]
    settings = [each for each, when in _RULES if not when or rules[when[0]] == when[1]]
    title = form.labelled(form.data, Setting("title", "Name of the game", needed))
    return card("Game", tag("div.rx-fields", title, form.at("rules").labelled(rules, *settings)), key="rules")


def _modifiers_card(form: FormPart) -> Markup:
    modifiers = form.data["modifiers"]

    def row(at: int, entry: Data) -> list[Child]:
        own = form.at(f"modifiers.{at}", entry["name"])
        return [
            *(own.of(entry, each, zero=False) for each in _MODIFIER),
            own.remover(partial(modifiers.pop, at)),
        ]

    def add() -> None:
        modifiers.append({"name": free("Modifier", [each["name"] for each in modifiers], " ")})

    hint = (
        "Each becomes a tick box. Those in the same list, such as Terrain, become one choice. "
        "A shift is written 1 left or -1; an attack multiplied by 0 is prohibited."
    )
    rows = [row(*each) for each in enumerate(modifiers)]
    return card(
        "Terrain and other modifiers",
        form_table([*(each.label for each in _MODIFIER), ""], rows) if rows else None,
        tag("p.rx-note", hint),
        key="modifiers",
        aside=form.adder("Add a modifier", "add-modifier", add, f"modifiers.{len(rows)}.name"),
    )


def _tab(page: Page) -> Markup:
    session, document = page.session, page.session.work.own
    assert document and document.recipe
    form, description = FormPart.over(session, document, True), document.recipe
    pairs = [
        (_table_card(own, index), _results_card(own, description, index))
        for index, chart in enumerate(description.tables)
        for own in [form.at(f"tables.{index}", chart.title)]
    ]
    more = (
        "These forms write the game's formulas. For return fire, morale or results of your own, ",
        button("take the formulas over", "tab", "", session.own_key("rules"), data_link=True),
        ".",
    )
    cards = pairs[0], _rules_card(form), _modifiers_card(form), pairs[1:]
    return join(state_line(session, more), tag("div.rx-bench.rx-even", cards, data_key="describe"))


DESCRIBING = Feature(
    key="describe",
    title="Describe",
    tab=_tab,
    applies=lambda session: bool(session.work.own and session.work.own.recipe),
    group=DESIGN,
    needs_game=False,
)
