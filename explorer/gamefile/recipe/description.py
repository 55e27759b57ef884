"""A plain table as data: its rows, what their results mean, and its modifiers."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import Annotated, Any, Literal
from unicodedata import normalize

from pydantic import BeforeValidator, Field

from explorer.gamefile.document import (
    MOST_COLUMNS,
    MOST_HEADINGS,
    MOST_ROWS,
    Name,
    Planned,
    Prose,
    Record,
    Situations,
    Text,
)
from explorer.model.errors import TableError
from explorer.model.notation import plain
from explorer.model.odds import Rounding
from explorer.model.sides import ATTACKER, DEFENDER

MOST_TABLES = 6
MOST_MODIFIERS = 60
_NEWER_RULES = {"below_drm", "above_drm", "least_drm", "most_drm", "needs_firepower", "defender_steps"}

Kind = Literal["odds", "percent", "difference", "firepower", "names"]
Winner = Literal["attacker", "neither", "defender"]


def multiplier(text: str) -> Fraction:
    figure = text.strip().lower().lstrip("x× ").replace(",", ".")
    figure = re.sub(r"(?<=\d) ?½", ".5", figure).replace("½", "1/2")
    if not re.fullmatch(r"\d{1,2}(\.\d{1,3}|/[1-9]\d{0,3})?", figure):
        raise TableError("Write a multiplier such as 2, 1.5 or 1/2.")
    return Fraction(figure)


def _multiplier(value: object) -> str:
    multiplier(str(value))
    return str(value).strip().lstrip("xX× ")


def _loss(value: object) -> int | str:
    text = str(value).strip().lower() or "0"
    if re.fullmatch(r"\d{1,3}", text):
        return int(text)
    if not re.fullmatch(r"all|match|half match|(100|\d{1,2})%", text):
        raise TableError("Write a number of steps, a share such as 50%, all, match or half match.")
    return text


Row = Annotated[tuple[Text, ...], Field(min_length=2, max_length=MOST_COLUMNS + 1)]
Loss = Annotated[int | str, BeforeValidator(_loss)]
Multiplier = Annotated[str, BeforeValidator(_multiplier)]
Hexes = Annotated[int, Field(ge=0, le=99)]
Places = Annotated[int, Field(ge=-99, le=99)]


class Meaning(Record):
    """What a result code does. A loss is steps, a share rounded up, `all`, `match` or `half match`."""

    attacker_loss: Loss = 0
    defender_loss: Loss = 0
    attacker_retreat: Hexes = 0
    defender_retreat: Hexes = 0
    winner: Winner = "neither"
    then: Text = ""  # The title of a later table to roll on.
    then_column: Text = ""
    suggested: bool = False  # Guessed from the code, and not yet confirmed.
    unknown: bool = False  # Nobody has said, and figures that rest on it are withheld.


class Chart(Record):
    """A table with the rolls down its side. Each heading and each row starts with its own label."""

    title: Name
    dice: Name
    headings: Annotated[tuple[Row, ...], Field(min_length=1, max_length=MOST_HEADINGS)]
    rows: Annotated[tuple[Row, ...], Field(min_length=1, max_length=MOST_ROWS)]
    notes: Annotated[tuple[Prose, ...], Field(max_length=40)] = ()
    across: bool = False  # It is printed, and shown, with the rolls along the top.
    results: dict[Text, Meaning] = Field(default_factory=dict)

    @property
    def codes(self) -> list[str]:
        return list(dict.fromkeys(cell for row in self.rows for cell in row[1:]))


class Modifier(Record):
    """A tick box; or, with a group, one choice in that group's list."""

    name: Name
    group: Text = ""
    shift: Places = 0
    drm: Places = 0
    attack: Multiplier = "1"
    defense: Multiplier = "1"
    # On a list's first choice: whether the list starts at None. Unless said, it does if this has an effect.
    optional: bool | None = None

    @property
    def label(self) -> str:
        return f"{self.group}: {self.name}" if self.group else self.name

    @property
    def effects(self) -> list[str]:
        """The settings that do something."""
        times = [name for name in ("attack", "defense") if multiplier(getattr(self, name)) != 1]
        return [*times, *(name for name in ("shift", "drm") if getattr(self, name))]

    @property
    def starts_at_none(self) -> bool:
        return bool(self.effects) if self.optional is None else self.optional


class Rules(Record):
    """How strengths reach a column of the first table."""

    columns: Kind = "odds"
    rounding: Rounding = "down"
    fractions: Literal["keep", "up", "down"] = "keep"  # Of a multiplied strength.
    shift_order: Literal["shift_first", "hold_first"] = "shift_first"
    below: Literal["stop", "prohibited", "result", "modifier"] = "stop"
    below_result: Text = ""
    below_drm: Places = -1  # For each column past the end.
    above: Literal["stop", "result", "modifier"] = "stop"
    above_result: Text = ""
    above_drm: Places = 1
    least_drm: Places | None = None  # Of all the modifiers together.
    most_drm: Places | None = None
    needs_firepower: bool = False  # Firepower 0 makes no attack, unless a heading covers it.
    defender_steps: Annotated[int, Field(ge=1, le=999)] | None = None  # Where the slider starts.

    @property
    def automatic(self) -> list[str]:
        """The results past the table's ends, which need no roll."""
        return [self.below_result] * (self.below == "result") + [self.above_result] * (self.above == "result")


class Description(Planned):
    title: Name = "My game"
    summary: Prose = ""
    rules: Rules = Field(default_factory=Rules)
    tables: Annotated[tuple[Chart, ...], Field(min_length=1, max_length=MOST_TABLES)]
    modifiers: Annotated[tuple[Modifier, ...], Field(max_length=MOST_MODIFIERS)] = ()
    # Only the inputs and outcomes in use, and an outcome for each further table. Format 1 has a fixed set.
    tailored: bool = False
    situations: dict[str, Situations] = Field(default_factory=dict)

    @property
    def meanings(self) -> list[Meaning]:
        return [meaning for chart in self.tables for meaning in chart.results.values()]

    @property
    def needs_format_2(self) -> bool:
        """Whether it says anything that format 1 cannot."""
        rules = self.rules.model_dump(exclude_defaults=True)
        return bool(
            self.tailored
            or self.targets
            or self.versions
            or rules.keys() & _NEWER_RULES
            or "modifier" in (self.rules.below, self.rules.above)
            or any(chart.across or "throw" in chart.dice.lower() for chart in self.tables)
            or any(meaning.unknown for meaning in self.meanings)
            or any(each.optional is not None for each in self.modifiers)
        )


_NOTHING = re.compile(
    r"[-•·.]*|n/?e|nr|none|nil|no (effect|result|loss(es)?)|miss|c|contact|eng|engaged|stalemate"
)
_WHOLE: dict[str, dict[str, Any]] = {
    r"ex|exch|exchange": {"attacker_loss": "match", "defender_loss": "all"},
    r"(h|half |1[/⁄]2 ?)(ex|exchange)": {"attacker_loss": "half match", "defender_loss": "all"},
    r"be|both (elim|eliminated)": {"attacker_loss": "all", "defender_loss": "all"},
    r"br|both retreat": {"attacker_retreat": 1, "defender_retreat": 1},
}
# A hyphen or a dot that only parts the letters of a code, as in `A-E`, `D.R.` and `D.R.2`.
_BETWEEN_LETTERS = re.compile(r"(?<=[a-z])(?:\.? ?[-‐_] ?(?=[a-z])|\.(?!\d))|(?<=r)\.")
# Each spelling is brought to sides (a, d), steps, e for eliminated and r for a retreat, in this order.
_SPELLINGS = {
    r"\bone\b": "1",
    r"\btwo\b": "2",
    r"\bthree\b": "3",
    r"each side|both sides": "both",
    r"^([ad]) 1/2( e)?$": r"\g<1>50%",
    r"attackers?|(?:att|atk|attk)(?![a-z])": "a",
    r"defenders?|def(?![a-z])": "d",
    r"eliminated|elim|destroyed": "e",
    r"retreats?|ret\b|back": "r",
    r"^(\D*)\bloss\b(\D*)$": r"\1l\2",
    r"(?<=\d)[ ,;:+&*†()]+(?=\d)": "?",  # Two figures must not run together.
    r"loses?|loss(?:es)?|steps?|hex(?:es)?|hits?|\b(?:sps?|and)\b|[ ,;:+&*†()]": "",
    r"(?:1[/⁄]2|half)([ad])e|([ad])(?:1⁄2|half)e?": r"\1\g<2>50%",
    r"^1⁄2$": "50%",
    r"^(?:-(\d)|[0-])/(?:-(\d)|[0-])$": r"0\1/0\2",
    r"^(?:b|both)l?(\d)$": r"a\1d\1",
    r"([ad]|[ad]r)-(?=\d)": r"\1",
    r"^(\d+r?)[-\\|](\d+r?)$": r"\1/\2",
    r"^(\d+)a/?(\d+)d$|^(\d+)d/?(\d+)a$": r"a\1\4/d\2\3",
    r"^(\d+)a$": r"a\1",
    r"([ad])(l?\d+)\1(?=r)": r"\1\2",
    r"([ad])(r\d?)l(\d*)": r"\1l\3\2",
    r"([ad])l(?!\d)": r"\g<1>1",
    r"^(d[^ad/]+)/?(a[^ad/]+)$": r"\2/\1",
}
_FATE = r"(?:-+|(?P<all>e)|(?:l?(?P<loss>100%|\d{1,2}%?))?(?P<back>r(?P<hexes>\d)?)?)"
_SIDE_BY_SIDE = re.compile(r"(?:a(?P<attacker>[^ad/]+))?/?(?:d(?P<defender>[^ad/]+))?")
_HALVES = re.compile(r"(?:a?(?P<attacker>[^/]+)/)?(?:(?<=/)d(?=r))?(?P<defender>[^/]+)")


def suggest(code: str) -> Meaning | None:
    """What a code such as AE, DR2, EX, `D back 2`, `D2/A1` or `1/2R` usually means; None if unfamiliar."""
    footless = re.sub(r"(?<=\d)[⁰¹²³⁴-⁹]+", "", code)
    text = re.sub(r"\.0*$", "", plain(normalize("NFKC", footless)))
    text = plain(_BETWEEN_LETTERS.sub(" ", text))
    forms = text, text.replace(" ", "")
    if any(map(_NOTHING.fullmatch, forms)):
        return Meaning(suggested=True)
    for pattern, effects in _WHOLE.items():
        if any(re.fullmatch(pattern, form.rstrip("*†")) for form in forms):
            return Meaning(suggested=True, **effects)
    for spelling, short in _SPELLINGS.items():
        text = re.sub(spelling, short, text)
    sides = text.strip("/") and (_SIDE_BY_SIDE.fullmatch(text) or _HALVES.fullmatch(text))
    if not sides:
        return None
    effects, beaten = {}, []
    for side in (ATTACKER, DEFENDER):
        fate = re.fullmatch(_FATE, sides[side] or "-")
        if not fate:
            return None
        effects[f"{side}_loss"] = "all" if fate["all"] else fate["loss"] or 0
        effects[f"{side}_retreat"] = int(fate["hexes"] or 1) if fate["back"] else 0
        beaten += [side] if fate["all"] or fate["back"] else []
    if len(beaten) == 1:
        effects["winner"] = DEFENDER if beaten == [ATTACKER] else ATTACKER
    return Meaning(suggested=True, **effects)


def is_unknown(code: str, meaning: Meaning) -> bool:
    """Whether a code has no meaning. Format 1 keeps such a one as a suggestion of no effect."""
    return meaning.unknown or meaning == Meaning(suggested=True) != suggest(code)
