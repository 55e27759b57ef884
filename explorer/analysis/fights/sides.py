"""One side of a fight: how it can stand, and where each round's toll takes it."""

from collections.abc import Hashable
from typing import Any, NamedTuple

from explorer.core.carry import Force, Toll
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

    def after(self, toll: Toll, retreat_ends: bool) -> "Standing":
        gave_way = bool(toll.routs or (toll.retreats and retreat_ends))
        left = self.left - toll.loss if toll.loss < self.left else 0
        return Standing(left, toll.condition if left and not gave_way else None, gave_way and left > 0)


class Place:
    """A standing, the inputs that it changes, and where each toll met so far takes it."""

    __slots__ = ("after", "inputs", "standing")

    def __init__(self, standing: Standing) -> None:
        self.standing = standing
        self.after: list[int] = []
        self.inputs: list[tuple[int, Any]] = []  # By their places in the situation, once they are wanted.


class Ranks:
    """One side's standings and tolls, numbered so that the inner loop adds whole numbers."""

    def __init__(self, force: Force, form: Form, retreat_ends: bool, stride: int) -> None:
        self.force, self.form, self.retreat_ends, self.stride = force, form, retreat_ends, stride
        self.places = [Place(Standing(force.size, force.condition))]
        self.tolls: list[Toll] = []
        self._numbers: dict[Toll, int] = {}
        self._led: dict[Hashable, int] = {}  # By what is left, and the rest of the toll.
        self._codes = {self.places[0].standing: 0}

    def number(self, toll: Toll) -> int:
        number = self._numbers.get(toll)
        if number is None:
            if toll.loss % 1:
                raise InputError(f"A fight takes losses in whole numbers, not {toll.loss}.")
            # Fewer different tolls make every state cheaper.
            plain = Toll(int(toll.loss), toll.retreats and self.retreat_ends, toll.routs, toll.condition)
            if plain not in self._numbers:
                self._numbers[plain] = len(self.tolls)
                self.tolls.append(plain)
            number = self._numbers[toll] = self._numbers[plain]
        return number

    def after(self, place: Place) -> list[int]:
        """This side's part of the next state, for each toll met so far."""
        for toll in self.tolls[len(place.after) :]:
            key = place.standing.left - toll.loss, toll[1:]
            code = self._led.get(key)
            if code is None:
                code = self._led[key] = self._code(place.standing.after(toll, self.retreat_ends))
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
