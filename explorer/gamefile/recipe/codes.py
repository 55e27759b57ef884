"""What the usual result codes, such as AE, DR2 and 1/2R, usually mean."""

import re
from unicodedata import normalize

from explorer.gamefile.document import Meaning
from explorer.model.notation import plain
from explorer.model.sides import ATTACKER, DEFENDER

_NOTHING = re.compile(
    r"[-•·.]*|n/?e|nr|none|nil|no (effect|result|loss(es)?)|miss|c|contact|eng|engaged|stalemate"
)
_WHOLE: dict[str, dict[str, object]] = {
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


def _cleaned(code: str) -> str:
    """In small letters, with no footnote mark and nothing between the letters but spaces."""
    text = re.sub(r"(?<=\d)[⁰¹²³⁴-⁹]+", "", code)
    text = plain(normalize("NFKC", text))
    text = re.sub(r"\.0*$", "", text)
    return plain(_BETWEEN_LETTERS.sub(" ", text))


def _effects_by_side(text: str) -> dict[str, object] | None:
    for spelling, short in _SPELLINGS.items():
        text = re.sub(spelling, short, text)
    sides = _SIDE_BY_SIDE.fullmatch(text) or _HALVES.fullmatch(text)
    if not sides or not text.strip("/"):
        return None
    effects: dict[str, object] = {}
    beaten = []
    for side in (ATTACKER, DEFENDER):
        fate = re.fullmatch(_FATE, sides[side] or "-")
        if not fate:
            return None
        effects[f"{side}_loss"] = "all" if fate["all"] else fate["loss"] or 0
        if fate["back"]:
            effects[f"{side}_retreat"] = int(fate["hexes"] or 1)
        if fate["all"] or fate["back"]:
            beaten.append(side)
    if beaten == [ATTACKER]:
        effects["winner"] = DEFENDER
    elif beaten == [DEFENDER]:
        effects["winner"] = ATTACKER
    return effects


def suggest(code: str) -> Meaning | None:
    """What a code such as AE, DR2, EX, `D back 2`, `D2/A1` or `1/2R` usually means; None if unfamiliar."""
    text = _cleaned(code)
    forms = text, text.replace(" ", "")
    if any(map(_NOTHING.fullmatch, forms)):
        return Meaning(suggested=True)
    for pattern, whole in _WHOLE.items():
        if any(re.fullmatch(pattern, form.rstrip("*†")) for form in forms):
            return Meaning.checked({**whole, "suggested": True})
    effects = _effects_by_side(text)
    if effects is None:
        return None
    return Meaning.checked({**effects, "suggested": True})


def is_unknown(code: str, meaning: Meaning) -> bool:
    """Whether a code has no meaning. Stored files may keep such a one as a suggestion of no effect."""
    return meaning.unknown or meaning == Meaning(suggested=True) != suggest(code)
