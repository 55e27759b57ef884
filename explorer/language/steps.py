"""The steps of a rule's working, as its headings and comments word them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from explorer.language.operations import written
from explorer.language.source import Place
from explorer.model.notation import agreed, in_words
from explorer.model.sides import Side, side_of
from explorer.model.working import Ruling

Role = Literal["sets", "changes", "shifts", "remark", "roll"]

CITATION = re.compile(r"\s*(?<![\w\]])\[([\w-]+)\](?![^{]*\})")
_SLOT = re.compile(r"\{([^{}]+?)(:\+)?\}")


class Sentence:
    """Words with a `{formula}` wherever a value goes. `{formula:+}` gives a number its sign."""

    def __init__(self, text: str) -> None:
        pieces = _SLOT.split(text)
        self.words: list[str] = pieces[::3]
        self.formulas: list[str] = pieces[1::3]
        self.signed = [bool(mark) for mark in pieces[2::3]]

    def filled(self, texts: Sequence[str]) -> str:
        """The sentence with a text in place of each formula."""
        whole = self.words[0]
        for text, words in zip(texts, self.words[1:], strict=True):
            if whole.endswith(". "):
                text = text[:1].upper() + text[1:]
            whole += text + words
        return agreed(whole)

    def said(self, values: Sequence[object]) -> str:
        """The sentence with each formula's value."""
        return self.filled(list(map(written, values, self.signed)))


@dataclass(frozen=True, eq=False)
class Wording:
    """How one step is to be worded."""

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
        if _SLOT.search(self.heading):
            return Sentence(self.heading)
        return None

    @cached_property
    def title(self) -> str:
        """The title of its row in the working."""
        heading = _SLOT.sub("", self.heading).strip(" ,:")
        return heading or in_words(self.owner) or "Steps"

    @cached_property
    def side(self) -> Side | None:
        """The side that its heading or its name speaks of."""
        return side_of(self.heading) or side_of(self.owner)
