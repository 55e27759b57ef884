"""A result for a reader: its headline figures and working, and its still copy for a notebook."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from functools import lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

from markupsafe import Markup

from explorer.model.battle import has_forces
from explorer.model.errors import NoMeaningError
from explorer.model.inputs import AUTO
from explorer.model.measures import Measure
from explorer.model.notation import amount
from explorer.model.result import Result
from explorer.model.sides import Side
from explorer.model.table import Table
from explorer.model.working import Line, Step
from explorer.render.battle import WINNER, survivors, who_wins
from explorer.render.css import stylesheet
from explorer.render.html import Child, button, card, join, tag
from explorer.render.plots import draw
from explorer.render.style import as_plotly, difference
from explorer.render.tables import lit_by, table_card

if TYPE_CHECKING:
    import plotly.graph_objects as go

ARROW = tag("i", "→", aria_hidden="true")
MOST_EXACT_DENOMINATOR = 99_999  # A longer fraction tells a reader nothing. Exports still hold it.

# Makes a part of the page that depends only on a key. See `Page.piece`.
Piece = Callable[[Hashable, Callable[[], Markup]], Markup]


def tile(label: str, figure: str, below: Child = None, side: str | None = None) -> Markup:
    """One figure in large type, under its label."""
    return tag(
        f"div.rx-card.rx-headline.rx-{side or 'neutral'}",
        tag("span", label),
        tag("b", figure),
        tag("small", below),
    )


def headlines(result: Result, pinned: Result | None = None, *, live: bool = False) -> Markup:
    """The headline figures. On a `live` page, a notice of results with no meaning links to their form."""
    notices = [no_meaning(cause, live=live) for cause in result.meaningless]
    tiles = [_headline(measure, result, pinned) for measure in result.headlines]
    return join(notices, tag("div.rx-headlines", tiles, data_key="headlines", role="status"))


def _headline(measure: Measure, result: Result, pinned: Result | None) -> Markup:
    try:
        value = measure.of(result.chance)
    except NoMeaningError:
        return tile(measure.label, "–", "withheld", measure.side)
    below: list[Child] = []
    if pinned:
        below.append(_against_pinned(measure, value, pinned))
    elif result.rounded:
        below.append("rounded")
    elif measure.style != "amount" and value.denominator <= MOST_EXACT_DENOMINATOR:
        below.append(f"exactly {value}")
    if measure.note and (note := measure.note(result.situation, result.chance)):
        below += [tag("br"), tag("em", note)]
    return tile(measure.label, measure.show(value), below, measure.side)


def _against_pinned(measure: Measure, value: Fraction, pinned: Result) -> str:
    if pinned.withheld:
        return "the pinned figure is withheld"
    before = measure.of(pinned.chance)
    if measure.style != "amount" or value == before:
        change = difference(measure.style, value - before)
    elif value > before:
        change = f"+{amount(value - before)}"
    else:
        change = amount(value - before)
    return f"{change} against pinned {measure.show(before)}"


def no_meaning(cause: NoMeaningError, *, live: bool = True) -> Markup:
    """Says why figures are withheld."""
    link = button("Set the meanings", "meanings") if live else None
    return tag("div.rx-card.rx-line.rx-withheld", tag("span", str(cause)), link, role="status")


def _at_once(key: Hashable, make: Callable[[], Markup]) -> Markup:
    return make()


class _Row(NamedTuple):
    """All that one row of the working shows."""

    title: str
    side: Side | None
    chain: bool
    steps: tuple[Step, ...]
    hint: str | None


def working(result: Result, piece: Piece = _at_once) -> Markup:
    """The working's card. Lines that only keep count are folded away, so that the table stays in view."""
    lines = result.lines
    if not lines:
        return Markup()
    column_line = _column_line(lines)
    shown = []
    folded = []
    for line in lines:
        hint = _next_column(result) if line is column_line else None
        row = _Row(line.title, line.side, line.chain, tuple(line.steps), hint)
        drawn = piece(row, partial(_row, row))
        if line.folded:
            folded.append(drawn)
        else:
            shown.append(drawn)

    parts = []
    if shown:
        parts.append(tag("dl.rx-working", shown, aria_label="The working"))
    if folded:
        title = "Other steps" if shown else "The steps"
        summary = tag("summary", f"{title} ({len(folded)})")
        parts.append(tag("details.rx-other-steps", summary, tag("dl.rx-working", folded), data_key="others"))
    if any(step.ruling for line in lines for step in line.steps):
        parts.append(tag("span.rx-note.rx-key", "dashed: rests on a ruling"))
    return card("", parts, key="working", kind="rx-working-card")


def _column_line(lines: Sequence[Line]) -> Line | None:
    """The first line that ends in a result; in a rule that finds a column, that is where it does."""
    chains = [line for line in lines if line.chain and not line.folded]
    ended = [line for line in chains if line.steps[-1].final]
    return next(iter(ended or chains), None)


def _next_column(result: Result) -> str | None:
    column = result.procedure.column
    if not column or not column.strength or getattr(result.situation, column.name) != AUTO:
        return None
    strength = result.procedure.inputs[column.strength].label.lower()
    more = result.next_column()
    if more is None:
        return f"More {strength} reaches no better column"
    return f"{more} more {strength} reaches the next column"


@lru_cache(maxsize=256)
def _row(row: _Row) -> Markup:
    """A move of one control leaves most rows as they were."""
    chips: list[Markup] = []
    for step in row.steps:
        if chips and (row.chain or step.final or step.follows):
            chips.append(ARROW)
        chips.append(chip(step))
    if row.hint:
        chips.append(tag("span.rx-hint", row.hint))
    return working_row(row.title, chips, row.side)


def working_row(title: str, content: Child, side: Side | None = None) -> Markup:
    """A row of the working or of a trace."""
    return join(tag(f"dt.rx-{side or 'neutral'}", title), tag("dd", content))


def chip(step: Step) -> Markup:
    """One step. Pointing at it gives its chances, its source and its ruling."""
    selector = "span.rx-chip"
    says = []
    if step.detail:
        says.append(step.detail)
    if step.source:
        says.append(f"Source: {step.source}.")
    if step.ruling:
        selector += ".rx-ruled"
        says.append(f"{step.ruling.kind.title()}: {step.ruling.says} {step.ruling.why}")
    if step.final:
        selector += ".rx-final"
    if not says:
        return tag(selector, step.text)
    return tag(selector, step.text, data_says=" ".join(says), tabindex=0)


# A result as still HTML and as plotly figures, for a notebook cell.


def lit_tables(result: Result) -> set[str]:
    """Those that the dice reach, less any chart of modifiers that was read before them too."""
    early = {key for key in result.working.used if not result.procedure.tables[key].dice}
    return {light.table for light in result.lights} - early


def chief_tables(result: Result) -> list[Table]:
    """Those that the dice reach; or where there are none, those that were read."""
    keys = lit_tables(result) or result.working.used
    return [table for key, table in result.procedure.tables.items() if key in keys]


def framed(*body: Child) -> str:
    """HTML that carries its own styles, and that a notebook does not read as mathematics."""
    style = tag("style", Markup(stylesheet("theme", "results") + ".rx-unstyled { display: none; }"))
    return str(tag("div.rx.rx-printout.tex2jax_ignore.mathjax_ignore", style, tag("div.rx-stack", body)))


def _battle(result: Result) -> Child:
    if not has_forces(result.procedure) or result.withheld:
        return None
    winners = who_wins(result, None) if WINNER in result.procedure.outcomes else None
    return winners, survivors(result, None)


def result_parts(result: Result) -> Markup:
    """The headline figures, any battle's summary, the working and the chief tables."""
    cards = (table_card(table, lit_by(result, table)) for table in chief_tables(result))
    html = str(join(headlines(result), _battle(result), working(result), cards))
    # GitHub drops style sheets, without which steps would run together, and a cell into its chance.
    html = html.replace("</span><span", f"</span>{tag('span.rx-unstyled', '; ')}<span")
    return Markup(re.sub("(?=<(?:small|b)>)", " ", html))


def printout(result: Result) -> str:
    """What a notebook shows for a result."""
    return framed(result_parts(result))


def figures(result: Result) -> dict[str, go.Figure]:
    """A result's plots by title. A title that is used twice gains the plot's number."""
    made: dict[str, go.Figure] = {}
    for number, plot in enumerate(result.procedure.plots, 1):
        title = plot.title
        if title in made:
            title += f" ({number})"
        made[title] = as_plotly(draw(plot, result), plot.title)
    return made
