"""How one line of a rule is worded in the working."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from explorer.core.notation import agreed, in_words
from explorer.core.rulings import Ruling
from explorer.core.sides import Side, side_of
from explorer.rules.formulas.operations import shown
from explorer.rules.formulas.source import Place

Role = Literal["sets", "changes", "shifts", "remark", "roll"]

CITATION = re.compile(r"\s*(?<![\w\]])\[([\w-]+)\](?![^{]*\})")
_SLOT = re.compile(r"\{([^{}]+?)(:\+)?\}")


class Sentence:
    """Words with a `{formula}` wherever a value goes. `{formula:+}` gives a number its sign."""

    def __init__(self, text: str) -> None:
        pieces = _SLOT.split(text)
        self.words, self.formulas, self.signed = pieces[::3], pieces[1::3], pieces[2::3]

    def filled(self, texts: Sequence[str]) -> str:
        whole = self.words[0]
        for text, words in zip(texts, self.words[1:], strict=True):
            whole += (text[:1].upper() + text[1:] if whole.endswith(". ") else text) + words
        return agreed(whole)

    def said(self, values: Sequence[object]) -> str:
        return self.filled(list(map(written, values, self.signed)))


def written(value: object, signed: object = False) -> str:
    text = shown(value + 0 if signed and isinstance(value, bool) else value)
    return f"+{text}" if signed and text[:1].isdigit() else text


@dataclass(frozen=True, eq=False)
class Wording:
    place: Place
    line: int  # In the procedure's own rules: for a line of a function, the line that called it.
    role: Role
    name: str  # What the line sets.
    owner: str  # What the procedure's own line sets.
    heading: str
    sentence: Sentence | None = None
    ruling: Ruling | None = None
    shows_value: bool = False  # After the sentence.
    looped: bool = False
    final: bool = False  # The result of its row.

    @cached_property
    def silent(self) -> bool:
        """Under a heading, a line that sets a name says nothing unless it has a comment."""
        return self.role == "sets" and bool(self.heading) and not (self.sentence or self.ruling)

    @cached_property
    def titled(self) -> Sentence | None:
        """A heading that shows values. The step then tells its own title last."""
        return Sentence(self.heading) if _SLOT.search(self.heading) else None

    @cached_property
    def title(self) -> str:
        return _SLOT.sub("", self.heading).strip(" ,:") or in_words(self.owner) or "Steps"

    @cached_property
    def side(self) -> Side | None:
        return side_of(self.heading) or side_of(self.owner)
