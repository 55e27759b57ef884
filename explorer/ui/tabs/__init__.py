"""The tabs that study a procedure: sweep, what matters, what it takes, fight on and table check."""

from explorer.ui.tabs.check import CHECK
from explorer.ui.tabs.fight import FIGHT
from explorer.ui.tabs.matters import MATTERS
from explorer.ui.tabs.sweep import SWEEP
from explorer.ui.tabs.takes import TAKES

ANALYSES = (SWEEP, MATTERS, TAKES, FIGHT, CHECK)
