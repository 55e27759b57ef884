"""Action points: a list of actions against a budget."""

from fractions import Fraction
from typing import Annotated, NamedTuple

from explorer.core.chance import certain
from explorer.core.inputs import Choice, Number, Path
from explorer.core.measures import Outcome, amount_of
from explorer.core.movement import charge, march
from explorer.core.plots import Ledger
from explorer.core.procedure import Procedure
from explorer.core.table import Tables, by_key
from explorer.core.working import Working
from explorer.games.korsun import charts, rulings

_ROWS = {
    "movement": "Movement",
    "normal_attack": "Normal attack",
    "prepared_attack": "Prepared attack",
    "improved_position": "Enter an improved position",
    "recover": "Recover from fatigue",
}
_ACTIONS = {action: f"{row} ({charts.ACTIONS.value(row)})" for action, row in _ROWS.items()}


class Order(NamedTuple):
    action: Annotated[str, Choice("Action", _ACTIONS)] = "movement"


class Plan(NamedTuple):
    budget: Annotated[int, Number("Action points in hand", 0, 12, help=rulings.BUDGET.says)] = 4
    orders: Annotated[tuple[Order, ...], Path("Actions", Order, noun="Action")] = (Order(),)


class Spending(NamedTuple):
    cost: Annotated[Fraction, Outcome("Cost of every action")]
    points_left: Annotated[Fraction, Outcome("Points left")]
    actions_made: Annotated[int, Outcome("Actions within the budget")]
    points_short: Annotated[Fraction, Outcome("Points short")]


def assess(plan: Plan, tables: Tables, working: Working) -> Spending:
    charges = ([charge(working, tables["actions"], _ROWS[order.action])] for order in plan.orders)
    return Spending(*march(charges, plan.budget, working, noun="Action", unit="AP"))


actions = Procedure(
    key="actions",
    title="Action points",
    situation=Plan,
    outcome=Spending,
    assess=assess,
    roll=lambda spending, _: certain(spending),
    tables=by_key(charts.ACTIONS),
    headlines=(
        amount_of("cost", "Cost of every action"),
        amount_of("actions_made", "Actions within the budget"),
        amount_of("points_left", "Points left"),
        amount_of("points_short", "Points short"),
    ),
    plots=(Ledger("Cost against the budget", "Action points", limit="budget"),),
    examples={
        "Close up, attack and dig in": {
            "orders": [{}, {"action": "prepared_attack"}, {"action": "improved_position"}]
        },
        "Starved by the airlift": {
            "budget": 2,
            "orders": [{"action": "recover"}, {"action": "normal_attack"}],
        },
    },
    rulings=(rulings.BUDGET,),
)
