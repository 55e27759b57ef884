"""What a designer keeps with a game: the targets that it aims at, and its earlier versions."""

from typing import Annotated, Self

from pydantic import Field, StrictBool, StrictInt

from explorer.rules.records import MOST_COLUMNS, MOST_ROWS, Name, Prose, Record, Text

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
    def plans(self) -> "Planned":
        """These two settings alone, of a record that has more."""
        return Planned(targets=self.targets, versions=self.versions)

    def aiming(self, procedure: str, targets: Targets) -> Self:
        every = {**self.targets, procedure: targets}
        return self.but(targets={key: each for key, each in every.items() if each != Targets()})
