"""A game file of format 2, as data. docs/rules.md describes each setting."""

from __future__ import annotations

from typing import Annotated, Literal, TypeVar

from pydantic import Field, StrictBool, StrictFloat, StrictInt, StringConstraints

from explorer.core.sides import ATTACKER, Side
from explorer.rules.plans import Planned
from explorer.rules.records import MOST_HEADINGS, MOST_SITUATIONS, Name, Prose, Record, Text

MOST_PROCEDURES = 20
MOST_TABLES = 40
MOST_INPUTS = 100
MOST_OPTIONS = 200
MOST_OUTCOMES = 30
MOST_CODES = 500
MOST_CARDS = 1000

T = TypeVar("T")

Key = Annotated[str, StringConstraints(pattern=r"^\p{L}[\p{L}\p{Nd}_]*$", max_length=250)]
ProcedureKey = Annotated[str, StringConstraints(pattern=r"^\p{L}[\p{L}\p{Nd}_-]*$", max_length=250)]
Formulas = Annotated[str, StringConstraints(strip_whitespace=False)]
Whole = Annotated[StrictInt, Field(ge=-1_000_000, le=1_000_000)]
Setting = StrictBool | StrictInt | Annotated[str, StringConstraints(max_length=10_000)]  # A path is long.
Meaning = StrictBool | Whole | Annotated[StrictFloat, Field(ge=-1e6, le=1e6)] | Text
Few = Annotated[tuple[T, ...], Field(max_length=40)]
Keyed = Annotated[dict[Key, T], Field(max_length=MOST_INPUTS)]
Named = Annotated[dict[Name, T], Field(max_length=MOST_OPTIONS)]
Options = Annotated[tuple[Whole | Name, ...], Field(min_length=1, max_length=MOST_OPTIONS)]
Accepted = Name | Few[Name]
Situations = Annotated[dict[Name, dict[str, Setting]], Field(max_length=MOST_SITUATIONS)]


class RulingEntry(Record):
    title: Text = ""
    says: Prose
    why: Prose = ""
    kind: Literal["ruling", "repaired", "printed"] = "ruling"


class MarkEntry(Record):
    rolls: Named[Name]  # For each column, the rows that are marked.
    until_edited: Few[Text] = ()  # What each marked cell says, if the mark holds only for that.


class BadgeEntry(Record):
    when: Formulas
    label: Name
    symbol: Name
    tone: Literal["attacker", "defender", "neutral", "doubt"] = "neutral"


class RefusalEntry(Record):
    when: Formulas
    why: Prose


class TableEntry(Record):
    title: Text = ""
    dice: Text = ""
    across: bool = False
    turned: bool = False
    headings: Annotated[StrictInt, Field(ge=1, le=MOST_HEADINGS)] = 1
    grid: Formulas | tuple[tuple[Text, ...], ...]
    cells: Accepted | Named[Accepted] | None = None
    sides: Few[Key] = ()
    codes: Keyed[Accepted] = {}
    results: Annotated[dict[Text, Keyed[Meaning | Keyed[Meaning]]], Field(max_length=MOST_CODES)] = {}
    withholds: bool = Field(default=True, exclude=True)  # Stored files may hold it. It changes nothing.
    says: Prose | Keyed[Prose] = ""
    marks: Keyed[MarkEntry] = {}
    badges: Few[BadgeEntry] = ()
    refuses: Few[RefusalEntry] = ()
    notes: Few[Prose] = ()


class OptionEntry(Record):
    label: Prose
    needs: Formulas
    otherwise: Text
    instead: Name


class InputEntry(Record):
    label: Prose = ""
    low: Whole | None = Field(default=None, alias="from")
    high: Whole | None = Field(default=None, alias="to")
    capped: bool = False
    options: Options | Named[Prose | OptionEntry] | None = None
    slider: bool = False
    picks: Text = ""
    strength: Text = ""
    auto: Text = "Worked out"
    steps: Inputs = {}  # Makes it a path: a list of steps, each with these inputs.
    noun: Name = "Step"
    default: Setting | None = None
    group: Text | None = None
    help: Prose = ""
    rare: bool = False
    ad_hoc: bool = False
    needs: Formulas = ""
    otherwise: Text = "it makes no difference here"
    ruling: Text = ""


Inputs = Keyed[StrictBool | Options | InputEntry]


class OutcomeEntry(Record):
    label: Text = ""
    values: Options | Named[Name] | None = None
    fractions: bool = False


class HeadlineEntry(Record):
    label: Name
    chance: Formulas = ""
    mean: Formulas = ""
    side: Side | None = None
    note: Prose = ""
    note_when: Formulas = "True"


class PlotEntry(Record):
    title: Name
    bars: Few[Key] = ()
    axis: Text = ""
    joint: tuple[Key, Key] | None = None
    curve: Text = ""
    of: Few[Name] = ()
    grid: Text = ""
    ledger: Few[Key] = ()
    limit: Text = ""
    ladder: Few[Annotated[tuple[Key, ...], Field(min_length=2, max_length=3)]] = ()


class LuckEntry(Record):
    who: Name = "the attacker"
    by: Name
    score: Formulas


class HarmEntry(Record):
    """How a round's outcome harms one side."""

    loss: Formulas = ""
    retreats: Formulas = ""
    routs: Formulas = ""
    carries: Keyed[Key] = {}  # Each input of the next round, and the outcome that it is.


class SideEntry(HarmEntry):
    size: Formulas = ""
    wears: Few[Key] | None = None
    next: Formulas = ""


class FirstStrikeEntry(HarmEntry):
    procedure: ProcedureKey
    when: Formulas = "True"
    inputs: Keyed[Formulas] = {}


class FightEntry(Record):
    """What is left out follows from the procedure's names, as it does with no `fight` at all."""

    ruling: Text = ""
    unit: Text = ""
    shared: Few[Key] = ()
    inputs: Inputs = {}
    attacker: SideEntry = Field(default_factory=SideEntry)
    defender: SideEntry = Field(default_factory=SideEntry)
    first_strike: FirstStrikeEntry | None = None

    def side(self, side: Side) -> SideEntry:
        return self.attacker if side == ATTACKER else self.defender


class ProcedureEntry(Record):
    title: Text = ""
    sides: dict[Side, Name] = {}
    tables: Few[Key] = ()
    rulings: Few[Name] = ()
    chief_inputs: Few[Key] = ()
    outcomes: Annotated[
        tuple[Key, ...] | dict[Key, Text | OutcomeEntry], Field(min_length=1, max_length=MOST_OUTCOMES)
    ]
    rules: Formulas
    inputs: Inputs = {}
    headlines: Few[HeadlineEntry] = ()
    plots: Few[PlotEntry] = ()
    luck: LuckEntry | None = None
    fight: FightEntry | None = None
    situations: Situations = {}


class Document(Planned):
    title: Name = "My game"
    summary: Prose = ""
    shared: Formulas = ""
    procedures: Annotated[dict[ProcedureKey, ProcedureEntry], Field(min_length=1, max_length=MOST_PROCEDURES)]
    tables: Annotated[dict[Key, TableEntry], Field(max_length=MOST_TABLES)] = {}
    dice: Keyed[Annotated[tuple[Whole | Name, ...], Field(min_length=1, max_length=100)]] = {}
    decks: Keyed[Named[Annotated[StrictInt, Field(ge=0, le=MOST_CARDS)]]] = {}
    rulings: Named[Prose | RulingEntry] = {}
