"""A description made into a game like any built-in one."""

from dataclasses import dataclass, field, replace

from explorer.core.carry import SideInputs, attrition
from explorer.core.errors import unknown
from explorer.core.game import Game
from explorer.core.measures import WINS, Favour, chance_of, mean_losses, net_harm
from explorer.core.plots import Bars, Curve, Joint, Plot
from explorer.core.procedure import Procedure
from explorer.core.rulings import Ruling
from explorer.core.sides import ATTACKER, DEFENDER
from explorer.rules.format1.controls import Aftermath, controls
from explorer.rules.format1.description import Description
from explorer.rules.format1.rules import SUGGESTED, Combat
from explorer.rules.format1.tables import completed, live_tables, with_cells

WEAR = Ruling(
    "Losses between rounds",
    "In a fight of several rounds, lost steps stay lost, and a side's strength falls in proportion to its "
    "steps, rounding up.",
    "A table does not say what a loss does to the next round.",
)
_LOSSES = mean_losses("steps")
_FAVOUR = Favour(
    "the attacker",
    "steps and hexes lost, the defender's less the attacker's, and one for a win",
    lambda result: net_harm(result) + (result.winner == ATTACKER) - (result.winner == DEFENDER),
)


@dataclass(frozen=True, eq=False, repr=False)
class CustomGame(Game):
    built_from: Description = field(kw_only=True)

    @property
    def description(self) -> Description:
        """As the game stands now, with its edited cells and named situations."""
        named = {each.key: each.examples for each in self.procedures if each.examples}
        return with_cells(self.built_from, self.tables).but(title=self.title, situations=named)


def build(description: Description) -> CustomGame:
    description = completed(description)
    tables = live_tables(description)
    declared = controls(description)
    combat = Combat(description, declared)
    meanings = [meaning for chart in description.tables for meaning in chart.results.values()]
    # A fire table names no winner, and two headlines stuck at 0% would say nothing.
    wins = WINS if any(meaning.winner != "neither" for meaning in meanings) else ()
    hit = chance_of(lambda result: result.defender_loss, "Defender loses a step or more", DEFENDER)
    plots: list[Plot] = [
        Bars("Results", "Result", ("result",)),
        Curve("Mean steps lost in each column", "column", _LOSSES),
        Bars("Losses", "Steps lost", ("attacker_loss", "defender_loss")),
    ]
    if wins:
        plots.append(Curve("Chance of winning in each column", "column", wins))
    if any(meaning.attacker_retreat or meaning.defender_retreat for meaning in meanings):
        plots.append(Bars("Retreats", "Hexes", ("attacker_retreat", "defender_retreat")))
    if description.rules.columns != "names":
        plots.append(Curve("Mean steps lost as attack strength grows", "attack", _LOSSES))
    sides = [
        SideInputs(f"{side}_steps", (strength,) if strength in declared.situation._fields else ())
        for side, strength in ((ATTACKER, "attack"), (DEFENDER, "defense"))
    ]
    procedure = Procedure(
        key="combat",
        title="Combat",
        situation=declared.situation,
        outcome=Aftermath,
        assess=combat.assess,
        roll=combat.roll,
        tables=tables,
        headlines=(*(wins or [hit]), *_LOSSES),
        plots=(*plots, Joint("Both sides' losses together", "attacker_loss", "defender_loss")),
        rulings=(SUGGESTED,),
        favour=_FAVOUR,
        carry_over=attrition(WEAR, "steps", *sides),
    )
    for key, named in description.situations.items():
        if key != procedure.key:
            raise unknown(f"{description.title} procedure", key, [procedure.key])
        procedure = replace(
            procedure, examples={name: procedure.inputs.read(it) for name, it in named.items()}
        )
    return CustomGame("custom", description.title, description.summary, (procedure,), built_from=description)
