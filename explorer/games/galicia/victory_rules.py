"""Victory points: attacks, eliminated units and towns, for both sides."""

from typing import Annotated, NamedTuple

from explorer.core.chance import certain
from explorer.core.inputs import Flag, Group, Number
from explorer.core.measures import Outcome, amount_of
from explorer.core.notation import plural
from explorer.core.plots import Ledger
from explorer.core.procedure import Procedure
from explorer.core.rulings import Ruling
from explorer.core.table import Table, Tables, by_key
from explorer.core.working import Working
from explorer.games.galicia import charts, rulings

_AH = Group("Austria-Hungary")
_RU = Group("Russia")
DEEDS = (
    ("attacks", "Infantry attack in turns 1–9", "attack"),
    ("eliminations", "Enemy unit eliminated", "elimination"),
    ("ersatz", "Ersatz unit eliminated", "Ersatz unit"),
)


class Record(NamedTuple):
    austro_hungarian_attacks: Annotated[int, Number("Infantry attacks, turns 1–9", 0, 60, group=_AH)] = 0
    austro_hungarian_eliminations: Annotated[
        int, Number("Enemy units eliminated, not Ersatz", 0, 40, group=_AH)
    ] = 0
    austro_hungarian_ersatz: Annotated[int, Number("Ersatz units eliminated (0 VP)", 0, 20, group=_AH)] = 0
    lublin_captured: Annotated[bool, Flag("Lublin captured", group=_AH)] = False
    lublin_turns: Annotated[int, Number("Turns holding Lublin", 0, 20, group=_AH)] = 0
    krasnostaw_captured: Annotated[bool, Flag("Krasnostaw captured", group=_AH)] = False
    krasnostaw_turns: Annotated[int, Number("Turns holding Krasnostaw", 0, 20, group=_AH)] = 0
    chelm_captured: Annotated[bool, Flag("Chelm captured", group=_AH)] = False
    chelm_turns: Annotated[int, Number("Turns holding Chelm", 0, 20, group=_AH)] = 0
    hrubieszow_captured: Annotated[bool, Flag("Hrubieszow captured", group=_AH)] = False
    hrubieszow_turns: Annotated[int, Number("Turns holding Hrubieszow", 0, 20, group=_AH)] = 0

    russian_attacks: Annotated[int, Number("Infantry attacks, turns 1–9", 0, 60, group=_RU)] = 0
    russian_eliminations: Annotated[int, Number("Enemy units eliminated, not Ersatz", 0, 40, group=_RU)] = 0
    russian_ersatz: Annotated[int, Number("Ersatz units eliminated (0 VP)", 0, 20, group=_RU)] = 0
    lemberg_captured: Annotated[bool, Flag("Lemberg captured", group=_RU)] = False
    lemberg_turns: Annotated[int, Number("Turns holding Lemberg", 0, 20, group=_RU)] = 0
    grodek_captured: Annotated[bool, Flag("Grodek captured", group=_RU)] = False
    grodek_turns: Annotated[int, Number("Turns holding Grodek", 0, 20, group=_RU)] = 0
    sambor_captured: Annotated[bool, Flag("Sambor captured", group=_RU)] = False
    sambor_turns: Annotated[int, Number("Turns holding Sambor", 0, 20, group=_RU)] = 0
    jaworow_captured: Annotated[bool, Flag("Jaworow captured", group=_RU)] = False
    jaworow_turns: Annotated[int, Number("Turns holding Jaworow", 0, 20, group=_RU)] = 0


class Score(NamedTuple):
    austro_hungarian: Annotated[int, Outcome("Austro-Hungarian VP")]
    russian: Annotated[int, Outcome("Russian VP")]
    austro_hungarian_lead: Annotated[int, Outcome("Austro-Hungarian lead")]


def _points(record: Record, side: str, name: str, tables: Tables, working: Working) -> int:
    awards, towns = tables["awards"], tables[f"{side}_towns"]
    earned: list[tuple[str, int, Table[int], Ruling | None]] = []
    for deed, row, noun in DEEDS:
        if times := getattr(record, f"{side}_{deed}"):
            earned.append((plural(times, noun), times * working.read(awards, row), awards, None))
    for town in towns.rows:
        if getattr(record, f"{town.lower()}_captured"):
            earned.append(
                (f"{town} captured", working.read(towns, town, "Capture"), towns, rulings.OBJECTIVES)
            )
        if turns := getattr(record, f"{town.lower()}_turns"):
            points = turns * working.read(towns, town, "Occupy")
            earned.append((f"{town} held {plural(turns, 'turn')}", points, towns, rulings.OCCUPATION))
    line = working.line(name)
    for label, points, source, ruling in earned:
        line.add(f"{label}: {points}", source, ruling)
        working.enter(name, label, points)
    total = sum(points for _, points, _, _ in earned)
    line.add(f"{total} VP", final=True)
    return total


def assess(record: Record, tables: Tables, working: Working) -> Score:
    austro_hungarian = _points(record, "austro_hungarian", _AH.title, tables, working)
    russian = _points(record, "russian", _RU.title, tables, working)
    return Score(austro_hungarian, russian, austro_hungarian - russian)


victory_points = Procedure(
    key="victory_points",
    title="Victory points",
    situation=Record,
    outcome=Score,
    assess=assess,
    roll=lambda score, _: certain(score),
    tables=by_key(charts.AWARDS, charts.AUSTRO_HUNGARIAN_TOWNS, charts.RUSSIAN_TOWNS),
    headlines=(
        amount_of("austro_hungarian", "Austro-Hungarian VP"),
        amount_of("russian", "Russian VP"),
        amount_of("austro_hungarian_lead", "Austro-Hungarian lead"),
    ),
    plots=(Ledger("Where the points come from", "Victory points"),),
    examples={
        "Lemberg falls": {
            "austro_hungarian_attacks": 12,
            "austro_hungarian_eliminations": 3,
            "krasnostaw_captured": True,
            "krasnostaw_turns": 2,
            "russian_attacks": 9,
            "russian_eliminations": 5,
            "russian_ersatz": 2,
            "lemberg_captured": True,
            "lemberg_turns": 3,
        },
        "The first turn": {},
    },
    rulings=(rulings.OCCUPATION, rulings.OBJECTIVES),
)
