"""Everything that a dashboard offers, in the order of its tabs and its toolbar."""

from explorer.ui.design.draft_tab import DRAFT
from explorer.ui.design.targets_tab import TARGETS
from explorer.ui.design.versions_tab import VERSIONS
from explorer.ui.editing import EDITING
from explorer.ui.exports import EXPORTS, LINKING
from explorer.ui.page import Feature
from explorer.ui.publishing import PUBLISHING
from explorer.ui.reference import REFERENCE
from explorer.ui.rolling import ROLLING
from explorer.ui.situation import SITUATION
from explorer.ui.tabs import ANALYSES
from explorer.ui.workbench.describing import DESCRIBING
from explorer.ui.workbench.game_menu import GAME_MENU
from explorer.ui.workbench.rules_tab import WRITING
from explorer.ui.workbench.starting import STARTING
from explorer.ui.workbench.tables_tab import TABLES

FEATURES: tuple[Feature, ...] = (
    SITUATION,
    ROLLING,
    EDITING,
    *ANALYSES,
    REFERENCE,
    STARTING,
    DESCRIBING,
    WRITING,
    TABLES,
    DRAFT,
    TARGETS,
    VERSIONS,
    GAME_MENU,
    PUBLISHING,
    LINKING,
    EXPORTS,
)
