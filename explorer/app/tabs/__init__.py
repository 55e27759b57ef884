"""The tabs that study a procedure."""

from explorer.app.tabs.fight import FIGHT
from explorer.app.tabs.odds_card import CARD
from explorer.app.tabs.sweep import SWEEP
from explorer.app.tabs.table_check import CHECK
from explorer.app.tabs.what_it_is_worth import WORTH
from explorer.app.tabs.what_it_takes import TAKES
from explorer.app.tabs.what_matters import MATTERS

ANALYSES = (SWEEP, CARD, MATTERS, TAKES, WORTH, FIGHT, CHECK)
