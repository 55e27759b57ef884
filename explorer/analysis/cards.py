"""An odds card for a rulebook: one measure in a grid of any two inputs, with its figure in every cell."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import nan
from typing import TYPE_CHECKING

from explorer.analysis.measuring import (
    Asked,
    any_rounded,
    cell_of,
    measure_of,
    measure_words,
    show,
)
from explorer.analysis.study import (
    Answer,
    Axes,
    Inputs,
    Job,
    finish,
    held_and_varied,
    offered_values,
    study,
)
from explorer.analysis.sweeps import Row, run_sweep
from explorer.model.errors import InputError, LimitError, Prohibited
from explorer.model.inputs import AUTO, ColumnChoice, Input, Number
from explorer.model.measures import Measure, percent
from explorer.model.procedure import Procedure, released
from explorer.model.record import Situation, Value
from explorer.model.working import Working
from explorer.render.sheets import Sheet
from explorer.render.style import Figure, axis, figure, text

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go

MOST_LINES = 40  # Rows, and columns.
USUAL_NUMBERS = 12
MOST_STRENGTHS_TRIED = 5000
BARRED = "–"
# Pale enough for black figures on every cell, and still in order when printed in grey.
_SHADES = [[0, "#ffffff"], [1, "#e9a94f"]]


@study
def odds_card(
    procedure: Procedure, measure: Asked, down: str, across: str, /, *, exact: bool = False, inputs: Inputs
) -> pd.DataFrame:
    """A grid of one measure, with a row for each value of one input and a column for each of another.

    A prohibited situation has no figure.

    Args:
        procedure: A procedure, such as `galicia.combat`.
        measure: A measure, written as for `sweep`.
        down: The input that heads the rows.
        across: The input that heads the columns. Either may be the one that picks the odds column.
        exact: Give fractions, not floats.
        inputs: The situation. A list or a range for `down` or `across` takes the place of its usual values.

    Example:
        >>> card = analysis.odds_card(galicia.combat, "Defender retreats", "flank", "column", exact=True)
        >>> card["1:1"].tolist()
        [5/18, 7/12]
    """
    return _card(procedure, measure, (down, across), inputs).frame(exact)


@study
def odds_card_figure(
    procedure: Procedure, measure: Asked, down: str, across: str, /, *, inputs: Inputs
) -> go.Figure:
    """`odds_card` as a shaded grid.

    Args:
        procedure, measure, down, across, inputs: As for `odds_card`.

    Example:
        >>> analysis.odds_card_figure(galicia.combat, "defender_loss", "hexside", "column").data[0].type
        'heatmap'
    """
    return _card(procedure, measure, (down, across), inputs).figure()


def _card(procedure: Procedure, asked: Asked, names: tuple[str, str], inputs: Inputs) -> Card:
    measure = measure_of(procedure, asked)
    situation, given = held_and_varied(procedure, inputs)
    if names[0] == names[1] or given.keys() - names:
        raise InputError("A card varies two different inputs, and only those. Give every other one value.")
    axes = {name: given.get(name) or usual_values(procedure.inputs[name]) for name in names}
    return finish(make_card(procedure, situation, axes, measure))


def usual_values(declared: Input) -> Sequence[Value]:
    """What a card shows of an input unless told otherwise: every option, or the first few numbers."""
    values = offered_values(declared)
    if not values:
        raise InputError(f"{declared.name} has no list of values to run through. Give it one.")
    if isinstance(declared, Number):
        return values[:USUAL_NUMBERS]
    return values


@dataclass(frozen=True, eq=False)
class Card(Answer):
    """One measure in every pair of two inputs' values."""

    measure: Measure
    down: Input
    across: Input
    axes: Axes
    cells: Sequence[Sequence[Row]]  # Row by row.
    varied: Sequence[str]  # Its two inputs, and a strength if that is what moves the odds column.
    note: str = ""  # What its odds columns stand for.

    @cached_property
    def rounded(self) -> bool:
        return any_rounded(cell[0] for row in self.cells for cell in row if not isinstance(cell, str))

    @property
    def title(self) -> str:
        return self.measure.label

    def labels(self, declared: Input) -> list[str]:
        """The headings of the rows, or of the columns."""
        return [declared.short(value) for value in self.axes[declared.name]]

    def words(self, cell: Row) -> str:
        """What a cell prints. A card is read at a glance, so a chance has no decimals."""
        if isinstance(cell, str):
            return BARRED
        (amount,) = cell
        if self.measure.style == "chance" and isinstance(amount, Fraction):
            return percent(amount, 0)
        return show(self.measure, amount)

    def shades(self) -> list[list[float]]:
        """How dark each cell is, from 0 for the lowest figure to 1 for the highest."""
        figures = [cell[0] for row in self.cells for cell in row if isinstance(cell[0], Fraction)]
        low = min(figures, default=0)
        span = max(figures, default=0) - low or 1
        shades = []
        for row in self.cells:
            amounts = [cell[0] if isinstance(cell[0], Fraction) else low for cell in row]
            shades.append([float((amount - low) / span) for amount in amounts])
        return shades

    @property
    def has_prohibited(self) -> bool:
        return any(isinstance(cell, str) for row in self.cells for cell in row)

    @property
    def captions(self) -> dict[str, str]:
        if self.note:
            return {"Columns": self.note}
        return {}

    def sheet(self, exact: bool = False) -> Sheet:
        rows = []
        for label, cells in zip(self.labels(self.down), self.cells, strict=True):
            figures = [nan if isinstance(cell, str) else cell_of(cell[0], exact) for cell in cells]
            rows.append([label, *figures])
        words = f"{measure_words(self.measure)}, with a column for each value of {self.across.short_title}"
        return Sheet(
            [self.down.short_title, *self.labels(self.across)], rows, {"Figures": words, **self.captions}
        )

    def frame(self, exact: bool = False) -> pd.DataFrame:
        """Indexed by the two inputs' own values."""
        import pandas as pd

        frame = self.sheet(exact).frame().iloc[:, 1:]
        frame.index = pd.Index(self.axes[self.down.name], name=self.down.name)
        frame.columns = pd.Index(self.axes[self.across.name], name=self.across.name)
        return frame

    def _axis(self, declared: Input, **settings: object) -> dict[str, object]:
        labels = self.labels(declared)
        places = list(range(len(labels)))
        ticks = {"tickvals": places, "ticktext": list(map(text, labels)), "showgrid": False}
        return axis(declared.short_title, **ticks, **settings)

    def plot(self) -> Figure:
        grid = {
            "type": "heatmap",
            "z": self.shades(),
            "zmin": 0,
            "zmax": 1,
            "text": [[text(self.words(cell)) for cell in row] for row in self.cells],
            "texttemplate": "%{text}",
            "textfont": {"color": "#000", "size": 12},
            "colorscale": _SHADES,
            "showscale": False,
            "hoverinfo": "skip",
            "xgap": 1,
            "ygap": 1,
        }
        across = self._axis(self.across, side="top")
        down = self._axis(self.down, autorange="reversed")
        margin = {"l": 40, "r": 4, "t": 40, "b": 4}
        plot = figure([grid], across, down, margin=margin, plot_bgcolor="#777")
        if self.has_prohibited:
            under = {"xref": "paper", "x": 1, "xanchor": "right", "yref": "paper", "y": 0, "yanchor": "top"}
            plot["layout"]["annotations"] = [{"text": f"{BARRED} is prohibited", "showarrow": False, **under}]
            margin["b"] = 22
        plot["layout"]["meta"] = {"needs": self._size(margin["b"])}
        return plot

    def _size(self, below: int) -> dict[str, int]:
        """The pixels in which every figure is legible, for a picture of it."""
        label_letters = max(map(len, self.labels(self.down)))
        figure_letters = max(len(self.words(cell)) for row in self.cells for cell in row)
        width = 36 + 7 * label_letters + len(self.cells[0]) * (8 + 7 * figure_letters)
        return {"width": width, "height": 50 + below + 22 * len(self.cells)}


def _modifies(column: ColumnChoice, declared: Input) -> bool:
    """Whether an input moves the column on from what the strengths give, as terrain or a shift does."""
    if declared.name not in column.replaces or declared.name == column.strength:
        return False
    return not isinstance(declared, Number) or declared.default == 0


def _strengths_by_column(
    procedure: Procedure, column: ColumnChoice, situation: Situation
) -> Job[dict[Value, int]]:
    """The least strength that reaches each column. For the first, which takes all below it, the most."""
    strength = procedure.inputs[column.strength]
    assert isinstance(strength, Number)
    lines = procedure.tables[column.table].lines
    found: dict[Value, int] = {}
    for value in range(strength.low, strength.most + 1)[:MOST_STRENGTHS_TRIED]:
        yield 0.0
        working = Working()
        settled, _ = procedure.inputs.settle(strength.set_in(situation, value))
        try:
            procedure.assess(settled, procedure.tables, working)
        except Prohibited:
            continue
        if selected := working.selected.get(column.table):
            heading = lines[selected.line]
            if heading not in found or selected.line == 0:
                found[heading] = value
            if heading == lines[-1]:
                break
    return found


def _by_strength(
    procedure: Procedure, column: ColumnChoice, situation: Situation, axes: Axes
) -> Job[dict[Value, int]]:
    """The strength that gives each of the card's columns before any modifier; empty if it needs none.

    A picked column is the final one. Against terrain that shifts it, every row would be the same.
    """
    form = procedure.inputs
    if not column.strength or not any(_modifies(column, form[name]) for name in axes):
        return {}
    plain = {}
    for name in column.replaces:
        declared = form[name]
        if name in axes or not (isinstance(declared, Number) or declared.ruling):
            plain[name] = declared.default
    unmodified = form.changed(situation, plain | {column.name: AUTO})
    found = yield from _strengths_by_column(procedure, column, unmodified)
    return {heading: found[heading] for heading in axes[column.name] if heading in found}


def make_card(procedure: Procedure, situation: Situation, axes: Axes, measure: Measure) -> Job[Card]:
    """The first of the two axes runs down, and the second across."""
    down, across = (procedure.inputs[name] for name in axes)
    for declared in (down, across):
        if len(axes[declared.name]) > MOST_LINES:
            raise LimitError(
                f"A card has at most {MOST_LINES} rows and columns. Give {declared.title} fewer."
            )
    situation = released(procedure, situation, axes)
    swept_axes = axes
    note = ""
    column = procedure.column
    if column and column.name in axes:
        note = "Each is the final column, after any shifts"
        if strengths := (yield from _by_strength(procedure, column, situation, axes)):
            title = procedure.inputs[column.strength].short_title
            numbers = ", ".join(map(str, strengths.values()))
            note = f"Each is the column before any modifier, at {title} {numbers}"
            situation = column.set_in(situation, AUTO)
            axes = {**axes, column.name: list(strengths)}
            swept_axes = {}
            for name, values in axes.items():
                if name == column.name:
                    swept_axes[column.strength] = list(strengths.values())
                else:
                    swept_axes[name] = values

    swept = yield from run_sweep(procedure, situation, swept_axes, [measure])
    width = len(axes[across.name])
    cells = [swept.rows[start : start + width] for start in range(0, len(swept.rows), width)]
    return Card(measure, down, across, axes, cells, [*axes, *swept_axes], note)
