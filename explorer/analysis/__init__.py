"""The designer's questions: sweeps, what matters, what it takes, fights to the finish and the table check."""

from explorer.analysis.fights import fight, split_attack
from explorer.analysis.questions import (
    check_tables,
    check_tables_figure,
    least,
    shift_worth,
    shift_worth_figure,
    sweep,
    sweep_figure,
    what_it_takes,
    what_it_takes_figure,
    what_matters,
    what_matters_figure,
)

__all__ = [
    "check_tables",
    "check_tables_figure",
    "fight",
    "least",
    "shift_worth",
    "shift_worth_figure",
    "split_attack",
    "sweep",
    "sweep_figure",
    "what_it_takes",
    "what_it_takes_figure",
    "what_matters",
    "what_matters_figure",
]
