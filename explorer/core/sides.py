"""The two sides of a fight, which keep one colour each on every table and chart."""

from typing import Final, Literal

Side = Literal["attacker", "defender"]

ATTACKER: Final = "attacker"
DEFENDER: Final = "defender"

DRAW: Final = "draw"
WINNERS: Final = {ATTACKER: "Attacker", DRAW: "Draw", DEFENDER: "Defender"}
