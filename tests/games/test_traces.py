"""A reader who follows a trace's steps arrives at its totals, in every built-in procedure that rolls."""

import re
from contextlib import suppress
from functools import cache
from random import Random

import pytest

from explorer import Prohibited
from tests.games.situations import PROCEDURES, situations

SIDES = ("attacker", "defender")
LADDER = ("good_order", "shaken", "disordered", "disorganized", "routed")
ROLLING = [key for key, procedure in PROCEDURES.items() if procedure.ranking]


@cache
def traces(key):
    procedure, random, found = PROCEDURES[key], Random(key), []
    for situation in situations(procedure, 80):
        with suppress(Prohibited):
            result = procedure.resolve(situation)
            found += [(result, result.trace(random=random)) for _ in range(3)]
    assert len(found) > 60
    return found


def said(traced, pattern, row=""):
    """The pattern's group in each step that it matches, in the rows whose titles start with `row`."""
    texts = (event.step.text for event in traced.events if event.step and event.name.startswith(row))
    return [found[1] for text in texts if (found := re.search(pattern, text))]


def added(traced, pattern, row=""):
    return sum(map(int, said(traced, pattern, row)))


def landed(traced, row):
    """The cell that a row's dice reached, as printed."""
    (event,) = (each for each in traced.events if each.throw and each.table and each.name == row)
    return event.table.cells[event.cell[0]][event.cell[1]]


def worsened(status, levels):
    return LADDER[min(LADDER.index(status) + levels, 4)]


def galicia_combat(situation, traced):
    for side in SIDES:
        row = f"{side.title()} loss roll"
        yield f"{side}_loss", int(landed(traced, row))
        yield f"{side}_retreat", added(traced, r"hexes retreated: (.*)", row)


def korsun_combat(situation, traced):
    for side, part in zip(SIDES, landed(traced, "Combat roll").split("/"), strict=True):
        yield f"{side}_armor_loss", added(traced, rf"the {side} loses (\d) armor")
        steps, points = getattr(situation, f"{side}_steps"), part.strip("*-") or "0"
        left = steps - getattr(traced.outcome, f"{side}_loss")
        if points == "E" or left:
            hexes = getattr(traced.outcome, f"{side}_retreat")
            yield f"{side}_loss", steps if points == "E" else int(points) - hexes


def korsun_air_supply(situation, traced):
    yield "armor_ap", added(traced, r"armor.* AP: (.*)")
    yield "infantry_ap", added(traced, r"infantry AP: (.*)")
    yield "support_check", added(traced, r"support check (.*)")


def close_combat_assault(situation, traced):
    totals = [sum(event.faces) + event.throw.drm for event in traced.events if event.throw]
    margins = list(map(int, said(traced, r"^margin (.*)")))
    assert margins == [ours - theirs for ours, theirs in zip(totals[::2], totals[1::2], strict=True)]
    yield "rounds", len(margins)
    if margins[-1]:
        yield "winner", SIDES[margins[-1] < 0]
    for side in SIDES:
        yield f"{side}_loss", added(traced, rf"{side}'s steps lost: (.*)")
        yield f"{side}_retreat", added(traced, rf"{side} retreats (\d)")
        yield f"{side}_state", "".join(said(traced, rf"{side} is (\w+)")) or "steady"


def levels_checked(traced, row, ccv):
    """The levels that a row's cohesion check cost. Its verdict must follow from its dice."""
    for event in traced.events:
        if event.throw and event.name == row:
            over = sum(event.faces) + event.throw.drm - ccv
            assert said(traced, r"passes on (\S+) or less", row) == [str(ccv)] * (over <= 0)
            assert added(traced, r"fails by (\d+)", row) == max(over, 0)
    return added(traced, r"fails by .*: (\d) status", row)


def custoza_assault(situation, traced):
    cell = landed(traced, "Assault roll")
    for side, part in zip(SIDES, cell.split(" / ") if "/" in cell else ("cc1", "-"), strict=True):
        status, row = getattr(situation, f"{side}_status"), side.title()
        ccv = getattr(situation, f"{side}_cohesion") - LADDER.index(status)
        levels = int(part.partition("S")[2] or 0) + levels_checked(traced, f"{row} check", ccv)
        assert added(traced, r"(\d) status levels? down", row) == levels
        yield f"{side}_final_status", worsened(status, levels)
        yield f"{side}_loss", added(traced, r"loses (\d) of", row)
    yield "winner", *said(traced, r": (\w+)$", "Winner")


def custoza_fire(situation, traced):
    yield "target_loss", added(traced, r"loses (\d) of")
    yield "target_levels_lost", added(traced, r"(\d) status levels? down")
    levels = int(landed(traced, "Fire roll").partition("S")[2] or 0)
    yield "target_final_status", worsened(situation.target_status, levels)


def custoza_cohesion_check(situation, traced):
    levels = levels_checked(traced, "Check roll", situation.cohesion - LADDER.index(situation.status))
    yield "failed_by", added(traced, r"fails by (\d+)")
    yield "final_status", worsened(situation.status, levels)


def custoza_movement(situation, traced):
    status = situation.status
    for row in dict.fromkeys(event.name for event in traced.events if "," in event.name):
        assert status != "routed"
        status = worsened(status, added(traced, r"^loses (\d)", row))
        ccv = situation.cohesion - LADDER.index(status)
        assert said(traced, r"a check at CCV (.*)", row) in ([], [str(ccv)])
        status = worsened(status, levels_checked(traced, row, ccv))
    yield "final_status", status


@pytest.mark.parametrize("key", ROLLING)
def test_the_steps_give_the_totals(key):
    for result, traced in traces(key):
        totals = dict(globals()[key.replace(".", "_")](result.situation, traced))
        assert totals == {name: getattr(traced.outcome, name) for name in totals}, (result, traced.faces)


@pytest.mark.parametrize("key", ROLLING)
def test_the_modifiers_that_are_shown_add_up_to_the_one_that_is_rolled(key):
    for result, traced in traces(key):
        # A row's later throws, after a tie, rest on modifiers that are counted anew.
        for row, throw in {each.name: each.throw for each in traced.events[::-1] if each.throw}.items():
            shown = added(traced, r": ([+-]\d+)$", row)
            if key == "custoza.assault" and row.endswith("check") and not said(traced, "(other mod)", row):
                part = landed(traced, "Assault roll").split("/")[row.startswith("Defender")]
                shown += int(
                    re.search(rf"on cc{part.strip(' )')[-1]} ([+-]\d)", " ".join(said(traced, "(.*)", row)))[
                        1
                    ]
                )
            assert shown == (throw.drm or 0), (row, result, traced.faces)
