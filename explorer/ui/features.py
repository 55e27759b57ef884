"""Everything that a dashboard offers, in the order of its tabs and its toolbar."""

from explorer.ui.editing import EDITING
from explorer.ui.page import Feature
from explorer.ui.reference import REFERENCE
from explorer.ui.rolling import ROLLING
from explorer.ui.situation import SITUATION

FEATURES: tuple[Feature, ...] = (
    SITUATION,
    ROLLING,
    EDITING,
    REFERENCE,
)
