"""A cohesion check on its own: 2d6 against the CCV."""

from typing import Annotated, NamedTuple

from explorer.core.chance import Chance
from explorer.core.inputs import Choice, Flag, Group, Needs, Number
from explorer.core.measures import Favour, Outcome, chance_of, mean_of
from explorer.core.plots import Bars, Curve, Rungs, Track
from explorer.core.procedure import Procedure
from explorer.core.table import Tables, by_key
from explorer.core.working import Working
from explorer.games.custoza import charts, rulings
from explorer.games.custoza.cohesion import (
    ROUTED,
    RUNGS,
    STATUSES,
    Checked,
    ccv_words,
    check,
    cohesion_input,
    current_cohesion,
    status_input,
    troubles,
    worsen,
)

_UNIT = Group("Unit")
_CHECK = Group("The check")
_WITHDRAWING = Needs(lambda test: test.reason == "withdraw", "the unit is not withdrawing")
_REASONS = {
    "terrain": "Terrain (no modifier)",
    "cc1": "Assault result cc1 (+1)",
    "cc2": "Assault result cc2 (+2)",
    "form_square": "To form square (-1)",
    "withdraw": "To withdraw (by the MP)",
}
_ROLES = {
    "none": "None of these",
    "square": "Defending in square (-2)",
    "against_square": "Cavalry against a square (+2)",
    "charged": "Charged out of square (+2)",
}


class Test(NamedTuple):
    cohesion: Annotated[int, cohesion_input(_UNIT)] = 8
    status: Annotated[str, status_input(_UNIT)] = "good_order"
    road: Annotated[bool, Flag("Road movement (+2)", group=_UNIT)] = False
    collapsed: Annotated[bool, Flag("Formation collapsed (+2)", group=_UNIT)] = False
    exhausted: Annotated[bool, Flag("Exhausted (+2)", group=_UNIT)] = False
    fatigued: Annotated[bool, Flag("Fatigued (+2, not on top)", group=_UNIT)] = False

    reason: Annotated[str, Choice("Reason", _REASONS, group=_CHECK)] = "terrain"
    role: Annotated[str, Choice("Squares and charges", _ROLES, group=_CHECK)] = "none"
    active_mp: Annotated[int, Number("Advancing enemy's MP", 0, 12, group=_CHECK, needs=_WITHDRAWING)] = 4
    reacting_mp: Annotated[int, Number("Withdrawing unit's MP", 0, 12, group=_CHECK, needs=_WITHDRAWING)] = 4


class Verdict(NamedTuple):
    passed: Annotated[bool, Outcome("Passed")]
    failed_by: Annotated[int, Outcome("Failed by")]
    levels_lost: Annotated[int, Outcome("Status levels lost")]
    final_status: Annotated[str, Outcome("Status", names=STATUSES)]


class Nerve(NamedTuple):
    ccv: int
    drm: int
    status: str


def assess(test: Test, tables: Tables, working: Working) -> Nerve:
    ccv = current_cohesion(test.cohesion, test.status, tables, working)
    line = working.line("To pass", chain=True)
    line.add(ccv_words(test.cohesion, test.status, ccv), tables["status"])
    line.add(f"{ccv} or less", ruling=rulings.PASSING, final=True)

    line, table = working.line("Check roll"), tables["check_modifiers"]
    conditions = {
        "Assault result cc1": test.reason == "cc1",
        "Assault result cc2": test.reason == "cc2",
        "Forming square": test.reason == "form_square",
        "Defending in square": test.role == "square",
        "Cavalry against a square": test.role == "against_square",
        "Infantry charged out of square": test.role == "charged",
    }
    drm = working.add_up(line, table, conditions)
    drm += troubles(test.road, test.collapsed, test.exhausted or test.fatigued, line, tables, working)
    if test.reason == "withdraw":
        each = working.read(table, "Withdrawing, each MP the enemy has more")
        outrun = each * (test.active_mp - test.reacting_mp)
        line.add(
            f"enemy MP {test.active_mp} less own {test.reacting_mp}: {outrun:+}", table, rulings.WITHDRAWAL
        )
        drm += outrun
    line.add(f"2d6 {drm:+}", ruling=rulings.TWO_DICE, final=True)
    if test.reason in ("form_square", "withdraw"):
        working.line("On a failure").add("status is lost too", tables["check_effects"], rulings.EVERY_CHECK)
    return Nerve(ccv, drm, test.status)


def roll(nerve: Nerve, tables: Tables) -> Chance[Verdict]:
    def verdict(checked: Checked) -> Verdict:
        status = worsen(nerve.status, checked.levels)
        levels = RUNGS.index(status) - RUNGS.index(nerve.status)
        return Verdict(not checked.failed_by, checked.failed_by, levels, status)

    return check(nerve.ccv, nerve.drm, tables["check_effects"], "Cohesion check").map(verdict)


_PASSES = chance_of(lambda verdict: verdict.passed, "Passes")

cohesion_check = Procedure(
    key="cohesion_check",
    title="Cohesion check",
    situation=Test,
    outcome=Verdict,
    assess=assess,
    roll=roll,
    tables=by_key(charts.CHECK_EFFECTS, charts.STATUS, charts.CHECK_MODIFIERS),
    headlines=(
        _PASSES,
        chance_of(lambda verdict: verdict.final_status == ROUTED, "Routs"),
        mean_of("levels_lost", "Status levels lost, mean"),
    ),
    plots=(
        Rungs("Where the unit ends", (Track("status", "final_status"),)),
        Curve("Chance to pass as cohesion grows", "cohesion", (_PASSES,)),
        Bars("The margin of failure", "Failed by (0 is a pass)", ("failed_by",)),
        Curve("Chance to pass in each status", "status", (_PASSES,)),
    ),
    examples={
        "Forming square under a charge": {"status": "shaken", "reason": "form_square", "role": "charged"},
        "A plain check": {},
        "Slipping away from cavalry": {"reason": "withdraw", "active_mp": 7, "reacting_mp": 4},
        "At the end of their tether": {"status": "disordered", "reason": "cc2", "collapsed": True},
    },
    rulings=(rulings.TWO_DICE, rulings.PASSING, rulings.EVERY_CHECK, rulings.WITHDRAWAL),
    favour=Favour("the unit", "how far the check failed", lambda verdict: -verdict.failed_by),
)
