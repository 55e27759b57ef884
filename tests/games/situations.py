"""Seeded situations for any procedure, and what can be seen of their results."""

from random import Random

from explorer import Prohibited
from explorer.gamefile.shipped import BUILT_IN, built_in
from explorer.model.inputs import AUTO, ColumnChoice, PathInput

PROCEDURES = {f"{game}.{each.key}": each for game in BUILT_IN for each in built_in(game).procedures}


def _draw(form, random):
    """Some inputs at random, the rest at their defaults, so that plain and crowded situations turn up."""
    crowding = random.choice((0.25, 0.5, 0.8))
    values = {}
    for name, declared in form.items():
        if isinstance(declared, PathInput):
            values[name] = [_draw(declared.form, random) for _ in range(random.randint(1, 2))]
        elif isinstance(declared, ColumnChoice):
            values[name] = random.choice(declared.values()) if random.random() < 0.15 else AUTO
        elif random.random() < crowding:
            values[name] = random.choice(declared.values())
    return values


def situations(procedure, count):
    random = Random(procedure.key)
    return [procedure.inputs.fill(_draw(procedure.inputs, random)) for _ in range(count)]


def outcomes(procedure, situation):
    """The exact distribution, or None where the rules forbid the situation."""
    try:
        return procedure.chance(situation).fractions()
    except Prohibited:
        return None
