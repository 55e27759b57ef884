"""A plain table as data: its rows, what their results mean, and its modifiers."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from explorer.core.errors import TableError
from explorer.core.odds import Rounding
from explorer.rules.document import Situations
from explorer.rules.plans import Planned
from explorer.rules.records import MOST_COLUMNS, MOST_HEADINGS, MOST_ROWS, Name, Prose, Record, Text

MOST_TABLES = 6
MOST_MODIFIERS = 60
_NEWER_RULES = {"below_drm", "above_drm", "least_drm", "most_drm", "needs_firepower", "defender_steps"}

Kind = Literal["odds", "percent", "difference", "firepower", "names"]
Winner = Literal["attacker", "neither", "defender"]


def multiplier(text: str) -> Fraction:
    figure = text.strip().lower().lstrip("x× ").replace(",", ".")
    figure = re.sub(r"(?<=\d) ?½", ".5", figure).replace("½", "1/2")
    if not re.fullmatch(r"\d{1,2}(\.\d{1,3}|/[1-9]\d{0,3})?", figure):
        raise TableError("Write a multiplier such as 2, 1.5 or 1/2.")
    return Fraction(figure)


def _multiplier(value: object) -> str:
    multiplier(str(value))
    return str(value).strip().lstrip("xX× ")


def _loss(value: object) -> int | str:
    text = str(value).strip().lower() or "0"
    if re.fullmatch(r"\d{1,3}", text):
        return int(text)
    if not re.fullmatch(r"all|match|half match|(100|\d{1,2})%", text):
        raise TableError("Write a number of steps, a share such as 50%, all, match or half match.")
    return text


Row = Annotated[tuple[Text, ...], Field(min_length=2, max_length=MOST_COLUMNS + 1)]
Loss = Annotated[int | str, BeforeValidator(_loss)]
Multiplier = Annotated[str, BeforeValidator(_multiplier)]
Hexes = Annotated[int, Field(ge=0, le=99)]
Places = Annotated[int, Field(ge=-99, le=99)]


class Meaning(Record):
    """What a result code does. A loss is steps, a share rounded up, `all`, `match` or `half match`."""

    attacker_loss: Loss = 0
    defender_loss: Loss = 0
    attacker_retreat: Hexes = 0
    defender_retreat: Hexes = 0
    winner: Winner = "neither"
    then: Text = ""  # The title of a later table to roll on.
    then_column: Text = ""
    suggested: bool = False  # Guessed from the code, and not yet confirmed.
    unknown: bool = False  # Nobody has said, and figures that rest on it are withheld.


class Chart(Record):
    """A table with the rolls down its side. Each heading and each row starts with its own label."""

    title: Name
    dice: Name
    headings: Annotated[tuple[Row, ...], Field(min_length=1, max_length=MOST_HEADINGS)]
    rows: Annotated[tuple[Row, ...], Field(min_length=1, max_length=MOST_ROWS)]
    notes: Annotated[tuple[Prose, ...], Field(max_length=40)] = ()
    across: bool = False  # It is printed, and shown, with the rolls along the top.
    results: dict[Text, Meaning] = Field(default_factory=dict)

    @property
    def codes(self) -> list[str]:
        return list(dict.fromkeys(cell for row in self.rows for cell in row[1:]))


class Modifier(Record):
    """A tick box; or, with a group, one choice in that group's list."""

    name: Name
    group: Text = ""
    shift: Places = 0
    drm: Places = 0
    attack: Multiplier = "1"
    defense: Multiplier = "1"
    # On a list's first choice: whether the list starts at None. Unless said, it does if this has an effect.
    optional: bool | None = None

    @property
    def label(self) -> str:
        return f"{self.group}: {self.name}" if self.group else self.name

    @property
    def effects(self) -> list[str]:
        """The settings that do something."""
        times = [name for name in ("attack", "defense") if multiplier(getattr(self, name)) != 1]
        return [*times, *(name for name in ("shift", "drm") if getattr(self, name))]

    @property
    def starts_at_none(self) -> bool:
        return bool(self.effects) if self.optional is None else self.optional


class Rules(Record):
    """How strengths reach a column of the first table."""

    columns: Kind = "odds"
    rounding: Rounding = "down"
    fractions: Literal["keep", "up", "down"] = "keep"  # Of a multiplied strength.
    shift_order: Literal["shift_first", "hold_first"] = "shift_first"
    below: Literal["stop", "prohibited", "result", "modifier"] = "stop"
    below_result: Text = ""
    below_drm: Places = -1  # For each column past the end.
    above: Literal["stop", "result", "modifier"] = "stop"
    above_result: Text = ""
    above_drm: Places = 1
    least_drm: Places | None = None  # Of all the modifiers together.
    most_drm: Places | None = None
    needs_firepower: bool = False  # Firepower 0 makes no attack, unless a heading covers it.
    defender_steps: Annotated[int, Field(ge=1, le=999)] | None = None  # Where the slider starts.

    @property
    def automatic(self) -> list[str]:
        """The results past the table's ends, which need no roll."""
        return [self.below_result] * (self.below == "result") + [self.above_result] * (self.above == "result")


class Description(Planned):
    title: Name = "My game"
    summary: Prose = ""
    rules: Rules = Field(default_factory=Rules)
    tables: Annotated[tuple[Chart, ...], Field(min_length=1, max_length=MOST_TABLES)]
    modifiers: Annotated[tuple[Modifier, ...], Field(max_length=MOST_MODIFIERS)] = ()
    # Only the inputs and outcomes in use, and an outcome for each further table. Format 1 has a fixed set.
    tailored: bool = False
    situations: dict[str, Situations] = Field(default_factory=dict)

    @property
    def meanings(self) -> list[Meaning]:
        return [meaning for chart in self.tables for meaning in chart.results.values()]

    @property
    def needs_format_2(self) -> bool:
        """Whether it says anything that format 1 cannot."""
        rules = self.rules.model_dump(exclude_defaults=True)
        return bool(
            self.tailored
            or self.targets
            or self.versions
            or rules.keys() & _NEWER_RULES
            or "modifier" in (self.rules.below, self.rules.above)
            or any(chart.across or "throw" in chart.dice.lower() for chart in self.tables)
            or any(meaning.unknown for meaning in self.meanings)
            or any(each.optional is not None for each in self.modifiers)
        )
