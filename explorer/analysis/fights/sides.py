"""One side of a fight: how it can stand, and where each round's damage takes it."""

from collections.abc import Hashable
from typing import Any, NamedTuple

from explorer.core.carry import Combatant, Damage
from explorer.core.errors import InputError
from explorer.core.inputs import Form

# A state is one number: both sides' losses, then the attacker's place in its ranks, then the defender's.
# So the two sides' parts simply add up, and stronger states sort first.
PLACES = 2**24 - 3
LOSS = PLACES**2


class Standing(NamedTuple):
    left: int
    condition: Hashable
    gave_way: bool = False

    def after(self, damage: Damage, retreat_ends: bool) -> "Standing":
        gave_way = bool(damage.routs or (damage.retreats and retreat_ends))
        left = self.left - damage.loss if damage.loss < self.left else 0
        return Standing(left, damage.condition if left and not gave_way else None, gave_way and left > 0)


class Place:
    """A standing, the inputs that it changes, and where each damage met so far takes it."""

    __slots__ = ("after", "inputs", "standing")

    def __init__(self, standing: Standing) -> None:
        self.standing = standing
        self.after: list[int] = []
        self.inputs: list[tuple[int, Any]] = []  # By their places in the situation, once they are wanted.


class Ranks:
    """One side's standings and damages, numbered so that the inner loop adds whole numbers."""

    def __init__(self, force: Combatant, form: Form, retreat_ends: bool, stride: int) -> None:
        self.force, self.form, self.retreat_ends, self.stride = force, form, retreat_ends, stride
        self.places = [Place(Standing(force.size, force.condition))]
        self.damages: list[Damage] = []
        self._numbers: dict[Damage, int] = {}
        self._led: dict[Hashable, int] = {}  # By what is left, and the rest of the damage.
        self._codes = {self.places[0].standing: 0}

    def number(self, damage: Damage) -> int:
        number = self._numbers.get(damage)
        if number is None:
            if damage.loss % 1:
                raise InputError(f"A fight takes losses in whole numbers, not {damage.loss}.")
            # Fewer different damages make every state cheaper.
            plain = Damage(
                int(damage.loss), damage.retreats and self.retreat_ends, damage.routs, damage.condition
            )
            if plain not in self._numbers:
                self._numbers[plain] = len(self.damages)
                self.damages.append(plain)
            number = self._numbers[damage] = self._numbers[plain]
        return number

    def after(self, place: Place) -> list[int]:
        """This side's part of the next state, for each damage met so far."""
        for damage in self.damages[len(place.after) :]:
            key = place.standing.left - damage.loss, damage[1:]
            code = self._led.get(key)
            if code is None:
                code = self._led[key] = self._code(place.standing.after(damage, self.retreat_ends))
            place.after.append(code)
        return place.after

    def _code(self, standing: Standing) -> int:
        if standing not in self._codes:
            self._codes[standing] = (self.force.size - standing.left) * LOSS + len(self.places) * self.stride
            self.places.append(Place(standing))
        return self._codes[standing]

    def inputs(self, place: Place) -> list[tuple[int, Any]]:
        worn, form = self.force.inputs(*place.standing[:2]), self.form
        index = form.defaults._fields.index
        place.inputs = [(index(name), form[name].accept(value)) for name, value in worn.items()]
        return place.inputs
