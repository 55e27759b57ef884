"""Seeded fights in each built-in game, under its carry-over's terms and each way of stopping."""

from random import Random

from tests.released import adapter, answers
from tests.released.recording.games import KEYS, draw
from tests.released.records import brief

STOPS = {
    "rounds": {"default": 0, "options": [1, 2, 3]},
    "retreat_ends": {"default": True},
    "attacker_breaks_at": {"default": 0, "options": [1, 2]},
    "defender_breaks_at": {"default": 0, "options": [1, 2]},
}
# Each edit reaches a fight only through a later round or an opening volley.
EDITS = {
    "galicia.combat": [["lrt_small", 0, 1, "3"], ["crt", 5, 1, "+3 / R1"]],
    "custoza.assault": [["fire", 5, 1, "2S1"], ["fire", 6, 2, "3S2"], ["status", 1, 0, "-3"]],
    "close_combat.assault": [["attacker_modifiers", 0, 0, "+3"], ["results", 1, 0, "DL2"]],
    "korsun.combat": [["combat_modifiers", 0, 0, "2 left"], ["armor", 3, 3, "-2"]],
}


def _fights(key, random):
    procedure = answers.procedure_of(key)
    inputs, terms = adapter.inputs(procedure), adapter.terms(procedure)
    # Small forces keep the fights quick.
    sizes = {name: each for name, each in inputs.items() if name.endswith(("_steps", "er_strength"))}
    for index in range(70):
        ask = draw(inputs, random) | {name: random.randint(1, 5) for name in sizes}
        ask |= {"retreat_ends": False} if index % 2 else {}
        ask |= draw(STOPS, random) | draw(terms, random, highest=3 if "level_cost" in terms else None)
        if "level_cost" in terms and index % 3 == 0:
            ask |= {"levels_per_step": 2, "level_cost": random.choice(terms["level_cost"]["options"])}
        if "firer" in terms and index % 3 == 0:
            ask |= {"fire_strength": random.randint(4, 9), "firer": random.choice(terms["firer"]["options"])}
        edits = EDITS[key] if index % 6 == 0 else []
        endings = answers.fought(answers.procedure_of(key, edits), ask)
        yield {"ask": ({"edits": edits} if edits else {}) | ask, "endings": brief(endings)}


def recorded():
    for key in KEYS:
        if answers.procedure_of(key).carry_over:
            yield f"fights/{key}", _fights(key, Random(key))
