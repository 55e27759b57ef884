"""The two sides of a fight, which keep one colour each on every table and plot."""

import re
from collections.abc import Mapping
from typing import Final, Literal

Side = Literal["attacker", "defender"]

ATTACKER: Final = "attacker"
DEFENDER: Final = "defender"
SIDES: Final[tuple[Side, Side]] = (ATTACKER, DEFENDER)

_USUAL: Final[dict[str, Side]] = {
    **dict.fromkeys(("attack", "attacker", "attackers"), ATTACKER),
    **dict.fromkeys(("defense", "defence", "defender", "defenders"), DEFENDER),
}


def side_of(name: str, called: Mapping[Side, str] | None = None) -> Side | None:
    """The side that a name or a title starts with. A game may have its own word for each, such as Firer."""
    first = re.split(r"[\W_]", name.lower(), maxsplit=1)[0]
    for side, word in (called or {}).items():
        if word.lower() == first:
            return side
    return _USUAL.get(first)
