"""What a result can say of a battle besides its outcomes: how long it lasts, and how its choices are made."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from explorer.model.chance import Chance
from explorer.model.record import Record


class Rounds(NamedTuple):
    """How many turns a rule's first `while` loop takes."""

    mean: Fraction | float
    chance: Chance[tuple[int, Record]]  # Of each number of rounds, together with the outcomes.


class Decision(NamedTuple):
    """One state in which a choice may have to be made."""

    state: Mapping[str, object]  # By the rule's own names. Those that never differ are left out.
    best: object
    means: Mapping[object, Fraction | float]  # What each option gives the outcome aimed at.


class Policy(NamedTuple):
    """How one `choose` of a rule is best made."""

    line: int
    outcome: str
    most: bool  # It aims high.
    decisions: Sequence[Decision]
    mean: Fraction | float  # Of that outcome.
    always: Mapping[object, Fraction | float]  # Its mean if one option is taken every time, where that ends.
