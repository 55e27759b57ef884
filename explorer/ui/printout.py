"""A result as still HTML, for a notebook cell."""

from markupsafe import Markup

from explorer.core.result import Result
from explorer.ui.assets import stylesheet
from explorer.ui.html import tag
from explorer.ui.summary import headlines, working
from explorer.ui.tables import lit_by, table_card


def printout(result: Result) -> str:
    lit = [(table, lit_by(result, table)) for table in result.procedure.tables.values()]
    shown = [each for each in lit if each[1].lights] or [each for each in lit if each[1].used]
    cards = (table_card(*each) for each in shown)
    style = tag("style", Markup(stylesheet("theme", "results")))
    return tag("div.rx.rx-printout", style, tag("div.rx-stack", headlines(result), working(result), cards))
