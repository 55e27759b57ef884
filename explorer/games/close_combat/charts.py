"""The close combat tables, and the notation of their cells."""

import re
from pathlib import Path
from typing import NamedTuple

from explorer.core.errors import TableError
from explorer.core.notation import modifier, plain, plural
from explorer.core.table import Badge, load_table

FOLDER = Path(__file__).parent / "tables"
REPAIRED_CELL = (4, 1)

_CODE = re.compile(r"(?P<side>[ad])(?:l(?P<loss>\d)(?P<star>\*?)|r(?P<hexes>\d)|(?P<state>[sd]))")
_STATES = {"s": "suppressed", "d": "disrupted"}
_ADVANCES = {"a1": "one_hex", "ap": "extended"}


class Fate(NamedTuple):
    """What a cell does to one side."""

    loss: int = 0
    starred: bool = False
    retreat: int = 0
    state: str = "steady"


class MarginResult(NamedTuple):
    attacker: Fate
    defender: Fate
    advance: str
    repeat: bool


def margin_result(text: str) -> MarginResult:
    fates, advance, repeat = {"a": Fate(), "d": Fate()}, "none", False
    for code in plain(text).replace(",", " ").split():
        if found := _CODE.fullmatch(code):
            fate = fates[found["side"]]
            if found["loss"]:
                fate = fate._replace(loss=int(found["loss"]), starred=bool(found["star"]))
            elif found["hexes"]:
                fate = fate._replace(retreat=int(found["hexes"]))
            else:
                fate = fate._replace(state=_STATES[found["state"]])
            fates[found["side"]] = fate
        elif code in _ADVANCES:
            advance = _ADVANCES[code]
        elif code == "repeat":
            repeat = True
        elif code != "-":
            raise TableError("Write codes such as AL1, DL1*, AR1, DR2, AS, DS, AD, DD, A1, AP or repeat.")
    if repeat and not any(fate.loss for fate in fates.values()):
        raise TableError("A result that repeats must cost a step, or the combat might never end.")
    if repeat and (advance != "none" or any(fate != Fate(fate.loss) for fate in fates.values())):
        raise TableError("A result that repeats can hold only plain losses, such as AL1, DL1, repeat.")
    return MarginResult(fates["a"], fates["d"], advance, repeat)


def explain(result: MarginResult) -> str:
    sentences = []
    for who, fate in (("attacker", result.attacker), ("defender", result.defender)):
        parts = [f"loses {plural(fate.loss, 'step')}"] if fate.loss else []
        parts += ["loses another for each 3 points of margin over 4"] if fate.starred else []
        parts += [f"retreats {plural(fate.retreat, 'hex', 'hexes')}"] if fate.retreat else []
        parts += [f"is {fate.state}"] if fate.state != "steady" else []
        sentences += [f"The {who} {', '.join(parts)}."] if parts else []
    if result.advance != "none":
        sentences.append(f"The attacker advances {'one hex' if result.advance == 'one_hex' else 'further'}.")
    return " ".join(sentences + ["Roll again."] * result.repeat) or "No effect."


RESULTS = load_table(
    FOLDER / "results.tsv",
    "Close combat results",
    notation=margin_result,
    explain=explain,
    badges={REPAIRED_CELL: Badge("Repaired from DL1*", "!", "doubt")},
    notes=(
        "A attacker, D defender; L steps lost, R hexes retreated, then S suppressed or D disrupted. "
        "A1 advances one hex and AP further (12.15).",
        "A starred loss grows by one for each 3 points of margin over 4. "
        "A tie reads the first column, and is the only result repeated. Its chance comes on top of the "
        "others, which say how the combat ends.",
    ),
)
ATTACKER_MODIFIERS = load_table(
    FOLDER / "attacker_modifiers.tsv",
    "Attacker modifiers",
    notation=modifier,
    notes=("Count one unit's dots; into a wood, village or urban hex, only with infantry (12.14).",),
)
DEFENDER_MODIFIERS = load_table(
    FOLDER / "defender_modifiers.tsv",
    "Defender modifiers",
    notation=modifier,
    notes=(
        "Wood, village, urban and works do not add up: the defender takes one (12.14).",
        "The front and the water count only if all the assaults come that way.",
    ),
)
