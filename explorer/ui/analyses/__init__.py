"""The tabs that study a procedure: sweep, what matters, what it takes, fight on and table check."""

from explorer.ui.analyses.check_tab import CHECK
from explorer.ui.analyses.fight_tab import FIGHT
from explorer.ui.analyses.matters_tab import MATTERS
from explorer.ui.analyses.sweep_tab import SWEEP
from explorer.ui.analyses.takes_tab import TAKES

ANALYSES = (SWEEP, MATTERS, TAKES, FIGHT, CHECK)
