"""What the product decided where a chart is damaged or silent."""

from typing import Literal, NamedTuple


class Ruling(NamedTuple):
    title: str
    says: str
    why: str
    # "printed" is for a fact on the chart that needs a word of explanation, or that looks like a misprint.
    kind: Literal["ruling", "repaired", "printed"] = "ruling"
