"""A game as data: its document. This is the only form of a game, and a `Game` is one compiled.

docs/rules.md describes each setting, and docs/format-1.md those of a recipe.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from enum import Enum, auto
from fractions import Fraction
from typing import Annotated, Literal, TypeVar

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    InstanceOf,
    StrictBool,
    StrictFloat,
    StrictInt,
    StringConstraints,
)

from explorer.gamefile.schema import Schema
from explorer.model.errors import TableError
from explorer.model.odds import Rounding
from explorer.model.sides import ATTACKER, Side

MOST_ROWS = 200
MOST_COLUMNS = 100
MOST_HEADINGS = 20
MOST_CELL_LENGTH = 200
MOST_SITUATIONS = 200
MOST_MEASURES = 8
MOST_RESULTS = 100
MOST_VERSIONS = 30
MOST_PLAIN_TABLES = 6
MOST_MODIFIERS = 60
MOST_PROCEDURES = 20
MOST_TABLES = 40
MOST_INPUTS = 100
MOST_OPTIONS = 200
MOST_OUTCOMES = 30
MOST_CODES = 500
MOST_CARDS = 1000


class Refers(Enum):
    """Marks a setting whose text names another part of the game, so that a rename can follow it."""

    FORMULAS = auto()
    CELLS = auto()  # Words that quote cells in braces.
    VARIABLE = auto()  # An input or an outcome.
    COMPONENT = auto()  # A table, a die or a deck.
    PROCEDURE = auto()
    RULING = auto()
    HEADLINE = auto()


@dataclass(frozen=True)
class Keys:
    """Marks a setting whose keys are such names."""

    refer: Refers


def _spelt_with(marks: str) -> AfterValidator:
    """Not a `pattern`, which pydantic would compile for every setting, slowly for all Unicode's letters."""

    def check(key: str) -> str:
        is_plain = all(sign.isalpha() or sign.isdecimal() or sign in marks for sign in key)
        if not is_plain or not key[:1].isalpha():
            raise ValueError("A name has letters, digits and underscores, and starts with a letter.")
        return key

    return AfterValidator(check)


T = TypeVar("T")

Text = Annotated[str, StringConstraints(max_length=MOST_CELL_LENGTH)]
Name = Annotated[str, StringConstraints(min_length=1, max_length=MOST_CELL_LENGTH)]
Prose = Annotated[str, StringConstraints(max_length=2000)]
_KeyText = Annotated[str, StringConstraints(max_length=250)]
Key = Annotated[_KeyText, _spelt_with("_")]
ProcedureKey = Annotated[_KeyText, _spelt_with("_-")]
Verbatim = Annotated[str, StringConstraints(strip_whitespace=False)]
Formulas = Annotated[Verbatim, Refers.FORMULAS]
Whole = Annotated[StrictInt, Field(ge=-1_000_000, le=1_000_000)]
Setting = StrictBool | StrictInt | Annotated[str, StringConstraints(max_length=10_000)]  # A path is long.
FieldValue = StrictBool | Whole | Annotated[StrictFloat, Field(ge=-1e6, le=1e6)] | Text
Few = Annotated[tuple[T, ...], Field(max_length=40)]
Keyed = Annotated[dict[Key, T], Field(max_length=MOST_INPUTS)]
Named = Annotated[dict[Name, T], Field(max_length=MOST_OPTIONS)]
Options = Annotated[tuple[Whole | Name, ...], Field(min_length=1, max_length=MOST_OPTIONS)]
Faces = Annotated[tuple[Whole | Name, ...], Field(min_length=1, max_length=100)]
Cards = Named[Annotated[StrictInt, Field(ge=0, le=MOST_CARDS)]]
Variables = Annotated[Few[Key], Refers.VARIABLE]
Accepted = Name | Few[Name]
Situations = Annotated[dict[Name, dict[str, Setting]], Field(max_length=MOST_SITUATIONS)]


class RulingEntry(Schema):
    """A decision on something that the chart does not say."""

    title: Text = ""
    says: Prose
    why: Prose = ""
    kind: Literal["ruling", "repaired", "printed"] = "ruling"


class MarkEntry(Schema):
    """A field that cells have by standing where they do."""

    rolls: Named[Name]  # For each column, the rows that are marked.
    until_edited: Few[Text] = ()  # What each marked cell says, if the mark holds only for that.


class BadgeEntry(Schema):
    """A symbol on each cell of which a formula holds."""

    when: Formulas
    label: Name
    symbol: Name
    tone: Literal["attacker", "defender", "neutral", "doubt"] = "neutral"


class RefusalEntry(Schema):
    """Cells that a table does not accept, and why."""

    when: Formulas
    why: Prose


class TableEntry(Schema):
    """A grid, and how its cells are read."""

    title: Text = ""
    dice: Annotated[Text, Refers.COMPONENT] = ""
    across: bool = False
    turned: bool = False
    headings: Annotated[StrictInt, Field(ge=1, le=MOST_HEADINGS)] = 1
    grid: Verbatim | tuple[tuple[Text, ...], ...]
    cells: Accepted | Named[Accepted] | None = None
    sides: Few[Key] = ()
    codes: Keyed[Accepted] = {}
    results: Annotated[dict[Text, Keyed[FieldValue | Keyed[FieldValue]]], Field(max_length=MOST_CODES)] = {}
    withholds: bool = Field(default=True, exclude=True)  # Stored files may hold it. It changes nothing.
    says: Prose | Keyed[Prose] = ""
    marks: Keyed[MarkEntry] = {}
    badges: Few[BadgeEntry] = ()
    refuses: Few[RefusalEntry] = ()
    notes: Few[Prose] = ()


class OptionEntry(Schema):
    """An option that makes sense only in some situations."""

    label: Annotated[Prose, Refers.CELLS]
    needs: Formulas
    otherwise: Text
    instead: Name


class InputEntry(Schema):
    """An input written in full."""

    label: Annotated[Prose, Refers.CELLS] = ""
    low: Whole | None = Field(default=None, alias="from")
    high: Whole | None = Field(default=None, alias="to")
    capped: bool = False
    options: Annotated[Options | Named[Prose | OptionEntry] | None, Refers.CELLS] = None
    slider: bool = False
    picks: Annotated[Text, Refers.COMPONENT] = ""
    strength: Annotated[Text, Refers.VARIABLE] = ""
    auto: Text = "Worked out"
    steps: Inputs = {}  # Makes it a path: a list of steps, each with these inputs.
    noun: Name = "Step"
    force: Annotated[Text, Refers.COMPONENT] = ""  # Makes it some units of this roster,
    named: bool = False  # whose rows are counters that can each be picked once.
    order: Annotated[Text, Refers.COMPONENT] = ""  # Makes it an order of loss for this roster.
    default: Setting | None = None
    group: Text | None = None
    help: Annotated[Prose, Refers.CELLS] = ""
    rare: bool = False
    ad_hoc: bool = False
    needs: Formulas = ""
    otherwise: Text = "it makes no difference here"
    ruling: Annotated[Text, Refers.RULING] = ""


Inputs = Keyed[StrictBool | Options | InputEntry]


class OutcomeEntry(Schema):
    """An outcome written in full."""

    label: Text = ""
    values: Options | Named[Name] | None = None
    fractions: bool = False


class HeadlineEntry(Schema):
    """A chance or a mean that is shown above the results."""

    label: Name
    chance: Formulas = ""
    mean: Formulas = ""
    side: Side | None = None
    note: Prose = ""
    note_when: Formulas = "True"
    shown: bool = True  # Otherwise it is only for curves, studies and targets.


class PlotEntry(Schema):
    """A chart. The setting that is given decides its kind."""

    title: Name
    bars: Variables = ()
    axis: Text = ""
    joint: Annotated[tuple[Key, Key] | None, Refers.VARIABLE] = None
    curve: Annotated[Text, Refers.VARIABLE] = ""
    of: Annotated[Few[Name], Refers.HEADLINE] = ()
    grid: Annotated[Text, Refers.VARIABLE] = ""
    ledger: Variables = ()
    limit: Annotated[Text, Refers.VARIABLE] = ""
    ladder: Annotated[
        Few[Annotated[tuple[Key, ...], Field(min_length=2, max_length=3)]], Refers.VARIABLE
    ] = ()


class LuckEntry(Schema):
    """How outcomes are ranked from unlucky to lucky."""

    who: Name = "the attacker"
    by: Name
    score: Formulas


class HarmEntry(Schema):
    """How a round's outcome harms one side."""

    loss: Formulas = ""
    retreats: Formulas = ""
    routs: Formulas = ""
    # Each input of the next round, and the outcome that it is.
    carries: Annotated[Keyed[Key], Refers.VARIABLE, Keys(Refers.VARIABLE)] = {}


class SideEntry(HarmEntry):
    """One side of a fight."""

    size: Formulas = ""
    wears: Annotated[Few[Key] | None, Refers.VARIABLE] = None
    next: Formulas = ""


class FirstStrikeEntry(HarmEntry):
    """A procedure that is carried out before each round."""

    procedure: Annotated[ProcedureKey, Refers.PROCEDURE]
    when: Formulas = "True"
    inputs: Annotated[Keyed[Formulas], Refers.FORMULAS, Keys(Refers.VARIABLE)] = {}


class FightEntry(Schema):
    """What is left out follows from the procedure's names, as it does with no `fight` at all."""

    ruling: Annotated[Text, Refers.RULING] = ""
    unit: Text = ""
    shared: Variables = ()
    inputs: Annotated[Inputs, Keys(Refers.VARIABLE)] = {}
    attacker: SideEntry = Field(default_factory=SideEntry)
    defender: SideEntry = Field(default_factory=SideEntry)
    first_strike: FirstStrikeEntry | None = None

    def side(self, side: Side) -> SideEntry:
        """The attacker's settings or the defender's."""
        if side == ATTACKER:
            return self.attacker
        return self.defender


class ProcedureEntry(Schema):
    """A rule, with its inputs, its outcomes and what is shown of them."""

    title: Text = ""
    sides: dict[Side, Name] = {}
    tables: Annotated[Few[Key], Refers.COMPONENT] = ()
    rulings: Annotated[Few[Name], Refers.RULING] = ()
    chief_inputs: Variables = ()
    outcomes: Annotated[
        tuple[Key, ...] | dict[Key, Text | OutcomeEntry], Field(min_length=1, max_length=MOST_OUTCOMES)
    ]
    rules: Formulas
    aid: Annotated[Verbatim, Field(max_length=50_000), Refers.CELLS] = ""
    inputs: Annotated[Inputs, Keys(Refers.VARIABLE)] = {}
    headlines: Few[HeadlineEntry] = ()
    plots: Few[PlotEntry] = ()
    luck: LuckEntry | None = None
    fight: FightEntry | None = None
    situations: Situations = {}


class Targets(Schema):
    """A procedure's targets for one table. Names are looked up on use, so no edit of the game loses any."""

    table: Annotated[Text, Refers.COMPONENT] = ""
    # For each measure, the figure wanted in each column or named situation.
    measures: dict[Name, dict[Name, Name]] = Field(default_factory=dict, max_length=MOST_MEASURES)
    tolerance: dict[Name, Name] = Field(default_factory=dict)
    situation: dict[str, StrictBool | StrictInt | Prose] = Field(default_factory=dict)
    locked: Annotated[tuple[tuple[Text, Text], ...], Field(max_length=MOST_ROWS * MOST_COLUMNS)] = ()
    results: Annotated[tuple[Text, ...], Field(max_length=MOST_RESULTS)] = ()  # From worst to best.
    low_rolls_good: bool = False


class Version(Schema):
    """The game as it once was."""

    name: Name
    note: Prose = ""
    date: Text = ""
    game: Verbatim  # Its own game file, so that no later edit can touch it.


Kind = Literal["odds", "percent", "difference", "firepower", "names"]
Winner = Literal["attacker", "neither", "defender"]


def multiplier(text: str) -> Fraction:
    """A modifier's multiplier, from text such as `2`, `×1.5` or `½`."""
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


class Meaning(Schema):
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

    def loss(self, side: Side) -> int | str:
        """What one side loses."""
        if side == ATTACKER:
            return self.attacker_loss
        return self.defender_loss


class Chart(Schema):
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
        """The results in its cells, each once."""
        return list(dict.fromkeys(cell for row in self.rows for cell in row[1:]))


class Modifier(Schema):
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
        """The label of its row in the table of modifiers."""
        if self.group:
            return f"{self.group}: {self.name}"
        return self.name

    @property
    def effects(self) -> list[str]:
        """The settings that do something."""
        times = [name for name in ("attack", "defense") if multiplier(getattr(self, name)) != 1]
        return [*times, *(name for name in ("shift", "drm") if getattr(self, name))]

    @property
    def starts_at_none(self) -> bool:
        """Whether a list that begins with this choice has None before it."""
        if self.optional is None:
            return bool(self.effects)
        return self.optional


class Rules(Schema):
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
        ends = [(self.below, self.below_result), (self.above, self.above_result)]
        return [code for rule, code in ends if rule == "result"]


class Recipe(Schema):
    """A plain table: its cells, what its results mean and its modifiers. Formulas are written from it."""

    rules: Rules = Field(default_factory=Rules)
    tables: Annotated[tuple[Chart, ...], Field(min_length=1, max_length=MOST_PLAIN_TABLES)]
    modifiers: Annotated[tuple[Modifier, ...], Field(max_length=MOST_MODIFIERS)] = ()
    # Only the inputs and outcomes in use, and an outcome for each further table; otherwise a fixed set.
    tailored: bool = False

    @property
    def meanings(self) -> list[Meaning]:
        """Those of every table's results."""
        return [meaning for chart in self.tables for meaning in chart.results.values()]


@dataclass(frozen=True)
class Original:
    """The text that a document was read from, which saving changes as little as it can.

    All are equal, so that two documents that say the same are equal however they were typed.
    """

    text: str = field(default="", compare=False, repr=False)
    encoding: str = field(default="utf-8", compare=False)


class Document(Schema):
    """A whole game. It may be unfinished, and not yet compile.

    With a `recipe`, its procedures, tables and rulings are written from that. With `variant_of`, it is that
    built-in game with some cells, rulings and situations changed.
    """

    title: Name = "My game"
    summary: Prose = ""
    shared: Formulas = ""
    procedures: Annotated[
        dict[ProcedureKey, ProcedureEntry],
        Field(min_length=1, max_length=MOST_PROCEDURES),
        Keys(Refers.PROCEDURE),
    ]
    tables: Annotated[dict[Key, TableEntry], Field(max_length=MOST_TABLES), Keys(Refers.COMPONENT)] = {}
    dice: Annotated[Keyed[Faces], Keys(Refers.COMPONENT)] = {}
    decks: Annotated[Keyed[Cards], Keys(Refers.COMPONENT)] = {}
    rulings: Annotated[Named[Prose | RulingEntry], Keys(Refers.RULING)] = {}
    targets: Annotated[dict[Name, Targets], Keys(Refers.PROCEDURE)] = {}
    versions: Annotated[tuple[Version, ...], Field(max_length=MOST_VERSIONS)] = ()

    recipe: InstanceOf[Recipe] | None = Field(default=None, exclude=True)
    variant_of: str = Field(default="", exclude=True)
    original: InstanceOf[Original] = Field(default=Original(), exclude=True)
