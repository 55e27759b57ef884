"""Air supply: 1d6 for what reaches the pocket."""

from typing import Annotated, NamedTuple

from explorer.core.chance import Chance, combine
from explorer.core.inputs import Flag
from explorer.core.measures import Favour, Outcome, mean_of
from explorer.core.plots import Bars
from explorer.core.procedure import Procedure
from explorer.core.table import Cell, Tables, by_key
from explorer.core.working import Working
from explorer.games.korsun import charts, rulings

_ROLL = "Supply roll"


class Airlift(NamedTuple):
    kessel_declared: Annotated[bool, Flag("The Kessel is declared this turn (+1)")] = False


class Supply(NamedTuple):
    armor_ap: Annotated[int, Outcome("Armor and mech AP")]
    infantry_ap: Annotated[int, Outcome("Infantry AP")]
    support_check: Annotated[int, Outcome("Support check modifier")]


def assess(airlift: Airlift, tables: Tables, working: Working) -> int:
    line = working.line(_ROLL)
    conditions = {"The Kessel is declared this turn": airlift.kessel_declared}
    drm = working.add_up(line, tables["air_supply_modifiers"], conditions)
    line.add(f"1d6 {drm:+}", tables["air_supply"], final=True)
    return drm


def roll(drm: int, tables: Tables) -> Chance[Supply]:
    table = tables["air_supply"]

    def read_across(cell: Cell) -> Chance[Supply]:
        rest = (table.at(cell[0], column, name=_ROLL) for column in ("Infantry AP", "Support check"))
        return combine(lambda infantry, check: Supply(table.value(*cell), infantry, check), *rest)

    return table.roll_for_cell(drm=drm, name=_ROLL).then(read_across)


air_supply = Procedure(
    key="air_supply",
    title="Air supply",
    situation=Airlift,
    outcome=Supply,
    assess=assess,
    roll=roll,
    tables=by_key(charts.AIR_SUPPLY, charts.AIR_SUPPLY_MODIFIERS),
    headlines=(
        mean_of("armor_ap", "Armor and mech AP, mean"),
        mean_of("infantry_ap", "Infantry AP, mean"),
        mean_of("support_check", "Support check modifier, mean"),
    ),
    plots=(
        Bars("Action points delivered", "Action points", ("armor_ap", "infantry_ap")),
        Bars("The support check", "Modifier", ("support_check",)),
    ),
    examples={"The pocket closes": {"kessel_declared": True}, "A later turn": {}},
    rulings=(rulings.ODD_AIR_SUPPLY,),
    favour=Favour(
        "the pocket",
        "action points, less the support check modifier",
        lambda supply: supply.armor_ap + supply.infantry_ap - supply.support_check,
    ),
)
