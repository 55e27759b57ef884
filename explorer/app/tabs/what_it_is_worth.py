"""The tab of what it is worth: each unit's rate of exchange, and the best or the cheapest force."""

import json
import math
from collections.abc import Hashable
from fractions import Fraction

from markupsafe import Markup

from explorer.analysis.measuring import offered, show, show_change
from explorer.analysis.study import MOST_SITUATIONS, Job, written
from explorer.analysis.takes import Prospect, Target, first_that_counts
from explorer.analysis.worth import (
    USUAL_TRIES,
    Forces,
    Price,
    Prices,
    Purchase,
    cost_column,
    find_best,
    find_cheapest,
    force_inputs,
    free_units,
    price_units,
)
from explorer.app.controls import fold, option, switch
from explorer.app.exports import situation_words
from explorer.app.page import Feature, Page, guarded
from explorer.app.procedure_tab import with_situation
from explorer.app.session import opening
from explorer.app.tabs import study
from explorer.app.tabs.study import choice, studied_measure
from explorer.model.errors import InputError
from explorer.model.force import STEPS, Roster
from explorer.model.force_inputs import ForceInput
from explorer.model.inputs import Choice, Flag, Number
from explorer.model.notation import amount, identifier, mid_sentence
from explorer.model.procedure import Procedure, released
from explorer.render.html import Child, button, card, join, tag
from explorer.render.summary import tile

MOST_FORCES_LISTED = 10
MOST_PROVED = 100_000  # Forces that the tab offers to try in all.
CHEAPEST = "The cheapest that helps"
_FIND = choice("worth.find", "Find", {"best": "Best force", "cheapest": "Cheapest force"})
_TRIES = Number("Forces to try", 1, MOST_SITUATIONS, name="worth.tries", default=USUAL_TRIES)


def _has_forces(procedure: Procedure) -> bool:
    return bool(procedure.ranking and force_inputs(procedure))


def _cost_choice(roster: Roster) -> Choice:
    """Any column of numbers can stand for cost. Every unit has steps."""
    units = [roster.unit(row, steps) for row, steps in enumerate(roster.full_steps)]
    columns = {}
    for column in roster.columns:
        field = identifier(column)
        if field != STEPS and all(isinstance(unit[field], int | Fraction) for unit in units):
            columns[column] = column
    columns["Steps"] = "Steps"
    usual = cost_column(roster)
    return choice("worth.cost", "Pay in", columns, usual if usual in columns else "Steps")


def _price_row(prices: Prices, price: Price) -> list[Child]:
    measure = prices.purchase.measure
    gain = per_cost = fair_cost = ""
    if price.gain is not None and price.gain_per_cost is not None:
        gain = show_change(measure, price.gain)
        per_cost = show_change(measure, price.gain_per_cost)
    if price.fair_cost is not None:
        fair_cost = f"{float(price.fair_cost):.1f}"
    return [price.unit, amount(price.cost), gain, per_cost, prices.exchange(price), fair_cost]


def _price_tiles(prices: Prices) -> Markup:
    """The figure as it stands, and the units that are priced farthest from their worth."""
    measure = prices.purchase.measure
    tiles = [tile(measure.label, show(measure, prices.figure_now), "in this situation", measure.side)]
    priced = prices.priced
    for label, (price, margin) in zip(("Best buy", "Worst buy"), priced[:1] + priced[1:][-1:], strict=False):
        unit = mid_sentence(price.unit)
        words = f"Here 1 {unit} is worth {prices.exchange(price)}: {margin:+.0%} on its cost."
        if price.unit == prices.standard:
            words = "The others are priced in it."
        tiles.append(tile(label, price.unit, words))
    return tag("div.rx-headlines", tiles, data_key="headlines", role="status")


def _prices(page: Page, purchase: Purchase, key: Hashable, against: str) -> Child:
    prices = page.run(("prices", key, against), lambda: price_units(purchase, against))
    page.exports.sheets["What each unit is worth"] = prices.sheet
    chart = None
    if prices.priced:
        chart = page.plot("worth", prices.title, prices.plot(), height=prices.height)
    headings = ["Unit", purchase.cost_column, "One more adds", "For each point", "It is worth", "Fair cost"]
    rows = [_price_row(prices, price) for price in prices.prices]
    note = "These hold for this force against this enemy: a unit is worth more beside some units than others."
    if purchase.force.named:
        note += " A counter that the force has already adds what would be lost without it."
    table = card(
        "One more of each unit", study.listing(headings, rows, "prices"), tag("p.rx-note", note), key="prices"
    )
    return _price_tiles(prices), tag("div.rx-plots.rx-halves", chart, table, data_key="prices")


def _ranking(forces: Forces, go: str) -> Child:
    purchase = forces.purchase
    if not forces.ranked:
        return tag("p.rx-verdict", "No such force was found.")
    rows = []
    for force, cost, value in forces.ranked[:MOST_FORCES_LISTED]:
        point = json.dumps(written(purchase.procedure, {purchase.force.name: force}))
        use = button("Use it", go, "", point, aria_label=f"Use {force}")
        rows.append([str(force), amount(cost), show(purchase.measure, value), use])
    return study.listing(["Force", purchase.cost_column, purchase.measure.label, ""], rows, "forces")


def _how_far(page: Page, forces: Forces) -> Markup:
    offer = None
    if not forces.proved and forces.possible <= MOST_PROVED:
        enough = forces.possible + len(forces.tried) + USUAL_TRIES
        offer = button(f"Try all {forces.possible:,}", "option", _TRIES.name, enough)
    elif page.option(_TRIES) != USUAL_TRIES:
        offer = button("Search quickly again", "option", _TRIES.name, USUAL_TRIES)
    return tag("p.rx-note", forces.search, " ", offer, data_key="search")


def _search(page: Page, purchase: Purchase, key: Hashable, budget: Fraction, target: Target | None) -> Markup:
    tries = page.option(_TRIES)

    def start() -> Job[Forces]:
        if target:
            return find_cheapest(purchase, target, budget, tries)
        return find_best(purchase, budget, tries)

    forces = page.run(("forces", key, budget, target and target.level, tries), start)
    title = f"The best force for {amount(budget)}"
    if target:
        title = f"The cheapest force that gives {target}"
    situation = situation_words(purchase.procedure, purchase.situation, [purchase.force.name])
    captions = {"Situation": situation, "Question": title, "Search": forces.search}
    page.exports.sheets["Forces"] = lambda: forces.sheet().with_captions(captions)
    go = study.go_act(page.session, purchase.situation)
    listed = card(title, _ranking(forces, go), _how_far(page, forces), key="forces")
    chart = page.plot("forces", forces.title, forces.plot(), act=go, height=340, captions=captions)
    return tag("div.rx-plots.rx-halves", listed, chart, data_key="forces")


def _on_sale(page: Page, declared: ForceInput) -> tuple[tuple[str, ...], Child]:
    """The units that are ticked, and their tick boxes."""
    session = page.session
    free = free_units(session.procedure, session.situation, declared)
    boxes = [Flag(unit, name=f"sale.{identifier(unit)}", default=True) for unit in free]
    ticked = tuple(box.label for box in boxes if page.option(box))
    title = f"Units on sale ({len(ticked)} of {len(free)})"
    return ticked, fold(title, [option(page, box) for box in boxes], key="sale")


def _budget(purchase: Purchase) -> Number:
    """At first what the force of the opening situation costs, so that it stays while the force changes."""
    opened = purchase._replace(situation=opening(purchase.procedure))
    usual = max(math.ceil(opened.present_cost), 1)
    return Number("Budget", 1, 2 * usual, name="worth.budget", default=usual)


def _worth_tab(page: Page) -> Markup:
    about = study.subject(page, _has_forces)
    procedure = page.session.procedure
    forces = force_inputs(procedure)
    which = choice("worth.force", "Force", {name: declared.title for name, declared in forces.items()})
    declared = forces[page.option(which)]
    situation = released(procedure, page.session.situation, [declared.name])
    count = first_that_counts(procedure, opening(procedure), [declared.chief_count(), *declared.parts()])
    prospect = Prospect.of(procedure, opening(procedure), count)
    named = offered(procedure.outcome, procedure.headlines)
    picked = studied_measure(page, first=prospect.likeliest_asked(named))
    usual = prospect.target(picked.measure)

    paid_in = _cost_choice(declared.roster)
    units, sale_controls = _on_sale(page, declared)
    standards = {identifier(unit): unit for unit in units}
    standard = choice("worth.against", "Price units in", {"": CHEAPEST, **standards})
    purchase = Purchase(procedure, situation, declared, page.option(paid_in), units, picked.measure, False)

    target = None
    budget = _budget(purchase)
    if page.option(_FIND) == "cheapest":
        target, aim_controls = study.pick_target(page, "worth", usual)
        lowest = target.at_most
    else:
        ways = {"at_least": "Higher", "at_most": "Lower"}
        better = choice("worth.aim", "Better is", ways, "at_most" if usual.at_most else "at_least")
        aim_controls = option(page, better), option(page, budget)
        lowest = page.option(better) == "at_most"
    purchase = purchase._replace(lowest=lowest)

    def results() -> Markup:
        if not units:
            raise InputError("Tick at least one unit under “Units on sale”.")
        page.exports.situation = situation
        asked = procedure, declared.name, purchase.cost_column, units, picked.key, lowest
        prices = _prices(page, purchase, (asked, situation), page.option(standard))
        most = purchase.ample_budget if target else Fraction(page.option(budget))
        # A search does not depend on the force that it replaces, so using its answer starts no new one.
        rest = declared.set_in(situation, "")
        return join(prices, guarded(lambda: _search(page, purchase, (asked, rest), most, target)))

    own = option(page, which), picked.controls, switch(page, _FIND), aim_controls
    controls = study.question(about, own, option(page, paid_in), option(page, standard), sale_controls)
    return with_situation(page, controls, results, key="worth", varied=[declared.name])


WORTH = Feature(key="worth", title="What is it worth?", tab=_worth_tab, fits=_has_forces)
