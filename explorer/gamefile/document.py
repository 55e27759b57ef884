"""A game file of format 2, as data. docs/rules.md describes each setting."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    StrictBool,
    StrictFloat,
    StrictInt,
    StringConstraints,
    ValidationError,
    model_validator,
)
from pydantic_core import PydanticCustomError

from explorer.model.errors import InputError, nearest
from explorer.model.sides import ATTACKER, Side

MOST_ROWS = 200
MOST_COLUMNS = 100
MOST_HEADINGS = 20
MOST_CELL_LENGTH = 200
MOST_SITUATIONS = 200

Text = Annotated[str, StringConstraints(max_length=MOST_CELL_LENGTH)]
Name = Annotated[str, StringConstraints(min_length=1, max_length=MOST_CELL_LENGTH)]
Prose = Annotated[str, StringConstraints(max_length=2000)]

_CAUSES = {
    "missing": "This setting is needed.",
    "string_type": "Write text in quotes.",
    "bool": "Write true or false.",
    "int": "Write a whole number.",
    "tuple_type": "Write a list in square brackets.",
    "dict_type": "Write settings, like {{ name = value }}.",
    "model_type": "Write settings, like {{ name = value }}.",
    "string_too_short": "This cannot be empty.",
    "string_too_long": "This is past the limit of {max_length:,} characters.",
    "string_pattern": "A name has letters, digits and underscores, and starts with a letter.",
    "too_short": "At least {min_length} must be given.",
    "too_long": "This is past the limit of {max_length:,} entries.",
    "greater_than_equal": "The least allowed is {ge:,}.",
    "less_than_equal": "The most allowed is {le:,}.",
    "literal_error": "Write {expected}.",
    "value_error": "{error}",
}


class Record(BaseModel):
    """An unknown key is refused, since a misspelt rule would silently not apply."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        coerce_numbers_to_str=True,
        str_strip_whitespace=True,
        populate_by_name=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _known(cls, data: Any) -> Any:
        """Only here is it known which settings belong in this place."""
        for key in data if isinstance(data, dict) else ():
            if key not in cls.model_fields and key not in (known := _settings(cls, within=False)):
                advice = nearest(key, known) or f" The settings here are: {', '.join(known)}."
                raise PydanticCustomError("extra_forbidden", "", {"key": key, "advice": advice})
        return data

    @classmethod
    def checked(cls, data: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            # Of the forms that a setting may take, the one that got furthest is the one that was meant.
            faults = sorted(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
            fault = faults[0] if faults[0]["type"] == "extra_forbidden" else _furthest(faults)
            place = _place(fault["loc"], data)
            causes = [_cause(each) for each in [fault, *faults[:50]] if _place(each["loc"], data) == place]
            forms = dict.fromkeys(each[6:-1] for each in causes if each.startswith("Write "))
            # A cause that does not ask for another form was met in the form that was meant.
            cause = next(
                (it for it in causes if not it.startswith("Write ")), f"Write {'; or '.join(forms)}."
            )
            if fault["type"] == "extra_forbidden":
                place = ", ".join(filter(None, [place, str(fault["ctx"]["key"])]))
                cause = f"There is no such setting.{fault['ctx']['advice']}"
            raise InputError(cause).within(place[:200]) from None

    def but(self, **changes: object) -> Self:
        return self.checked({**dict(self), **changes})


def _cause(fault: Any) -> str:
    words = next((words for kind, words in _CAUSES.items() if fault["type"].startswith(kind)), "")
    return words.format(**fault.get("ctx", {})) or "This cannot be read."


def _furthest(faults: list[Any]) -> Any:
    first = faults[0]["loc"]
    return max(
        (each for each in faults if each["loc"][: len(first) - 1] == first[:-1]),
        key=lambda each: len(each["loc"]),
    )


def _place(steps: tuple[int | str, ...], data: Any) -> str:
    """Where a fault is, leaving out the validator's own names for the forms that it tried."""
    words: list[str] = []
    for step in steps:
        data = dict(data) if isinstance(data, BaseModel) else data
        if isinstance(data, Mapping) and step in data:
            data, words = data[step], [*words, str(step)]
        elif isinstance(data, list | tuple) and isinstance(step, int):
            data, words = data[step] if step < len(data) else None, [*words, f"no. {step + 1}"]
        elif step is steps[-1] and step in _settings(Record):
            words.append(str(step))
    return ", ".join(words)


def _settings(record: type[Record], *, within: bool = True) -> list[str]:
    own = [each.alias or name for name, each in record.model_fields.items()]
    return [*own, *(name for kind in record.__subclasses__() if within for name in _settings(kind))]


MOST_MEASURES = 8
MOST_RESULTS = 100
MOST_VERSIONS = 30


class Targets(Record):
    """A procedure's targets for one table. Names are looked up on use, so no edit of the game loses any."""

    table: Text = ""
    # For each measure, the figure wanted in each column or named situation.
    measures: dict[Name, dict[Name, Name]] = Field(default_factory=dict, max_length=MOST_MEASURES)
    tolerance: dict[Name, Name] = Field(default_factory=dict)
    situation: dict[str, StrictBool | StrictInt | Prose] = Field(default_factory=dict)
    locked: Annotated[tuple[tuple[Text, Text], ...], Field(max_length=MOST_ROWS * MOST_COLUMNS)] = ()
    results: Annotated[tuple[Text, ...], Field(max_length=MOST_RESULTS)] = ()  # From worst to best.
    low_rolls_good: bool = False


class Version(Record):
    name: Name
    note: Prose = ""
    date: Text = ""
    game: str  # Its own game file, so that no later edit can touch it.


class Planned(Record):
    targets: dict[Name, Targets] = Field(default_factory=dict)  # By procedure.
    versions: Annotated[tuple[Version, ...], Field(max_length=MOST_VERSIONS)] = ()

    @property
    def plans(self) -> Planned:
        """These two settings alone, of a record that has more."""
        return Planned(targets=self.targets, versions=self.versions)

    def aiming(self, procedure: str, targets: Targets) -> Self:
        every = {**self.targets, procedure: targets}
        return self.but(targets={key: each for key, each in every.items() if each != Targets()})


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
