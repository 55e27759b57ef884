"""The tabs that study a procedure: sweep, what matters, what it takes, fight on and table check."""

from explorer.app.tabs.check import CHECK
from explorer.app.tabs.fight import FIGHT
from explorer.app.tabs.matters import MATTERS
from explorer.app.tabs.sweep import SWEEP
from explorer.app.tabs.takes import TAKES

ANALYSES = (SWEEP, MATTERS, TAKES, FIGHT, CHECK)
