"""The designer's questions. Each study is a module with its documented functions and its answer.

Inputs are keywords, as when calling the procedure. `explorer.sweep` says how a measure is written.
"""

from explorer.analysis.cards import odds_card, odds_card_figure
from explorer.analysis.checks import check_tables, check_tables_figure
from explorer.analysis.fights import fight
from explorer.analysis.matters import shift_worth, shift_worth_figure, what_matters, what_matters_figure
from explorer.analysis.splits import split_attack
from explorer.analysis.sweeps import sweep, sweep_figure
from explorer.analysis.takes import least, what_it_takes, what_it_takes_figure
from explorer.analysis.worth import best_force, cheapest_force, unit_worth, unit_worth_figure

__all__ = [
    "best_force",
    "cheapest_force",
    "check_tables",
    "check_tables_figure",
    "fight",
    "least",
    "odds_card",
    "odds_card_figure",
    "shift_worth",
    "shift_worth_figure",
    "split_attack",
    "sweep",
    "sweep_figure",
    "unit_worth",
    "unit_worth_figure",
    "what_it_takes",
    "what_it_takes_figure",
    "what_matters",
    "what_matters_figure",
]
