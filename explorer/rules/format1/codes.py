"""Result codes: a suggested meaning for the common ones, and any meaning in words."""

import re
from typing import Any
from unicodedata import normalize

from explorer.core.notation import plain, plural
from explorer.core.sides import ATTACKER, DEFENDER
from explorer.rules.format1.description import Meaning

_NOTHING = re.compile(r"[-•·.]*|ne|nr|none|no effect|miss|c|contact|eng|engaged")
_WHOLE: dict[str, dict[str, Any]] = {
    r"ex|exch|exchange": {"attacker_loss": "match", "defender_loss": "all"},
    r"(h|half |1[/⁄]2 ?)(ex|exchange)": {"attacker_loss": "half match", "defender_loss": "all"},
    r"br|both retreat": {"attacker_retreat": 1, "defender_retreat": 1},
}
_WORDS = {
    r"attacker|att\b": "a",
    r"defender|def\b": "d",
    r"eliminated|elim|destroyed": "e",
    r"retreats?|back": "r",
    r"loses|loss|steps?|hex(es)?|[ ,+&*†()]": "",
}
_FATE = r"(?:-+|(?P<all>e)|(?:l?(?P<loss>\d{1,2}%?))?(?P<back>r(?P<hexes>\d)?)?)"
_SIDE_BY_SIDE = re.compile(r"(?:a(?P<attacker>[^ad/]+))?/?(?:d(?P<defender>[^ad/]+))?")
_HALVES = re.compile(r"(?:a?(?P<attacker>[^/]+)/)?(?:(?<=/)d(?=r))?(?P<defender>[^/]+)")


def suggest(code: str) -> Meaning | None:
    """What a code such as AE, DR2, EX, `D back 2` or `1/2R` usually means; None for an unfamiliar one."""
    text = re.sub(r"\.0?$", "", plain(normalize("NFKC", code)))
    if _NOTHING.fullmatch(text):
        return Meaning(suggested=True)
    for pattern, effects in _WHOLE.items():
        if re.fullmatch(pattern, text):
            return Meaning(suggested=True, **effects)
    for words, letter in _WORDS.items():
        text = re.sub(words, letter, text)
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
    """Whether a code counts as no effect only because nothing could be suggested for it."""
    return meaning == Meaning(suggested=True) and suggest(code) is None


def _loss_words(loss: int | str) -> str:
    if isinstance(loss, int):
        return f"loses {plural(loss, 'step')}" if loss else ""
    named = {
        "all": "is eliminated",
        "match": "loses as many steps as the enemy",
        "half match": "loses half as many steps as the enemy, rounded up",
    }
    return named.get(loss, f"loses {loss} of its steps, rounded up")


def in_words(meaning: Meaning) -> str:
    sentences = []
    for side in (ATTACKER, DEFENDER):
        hexes = getattr(meaning, f"{side}_retreat")
        retreat = f"retreats {plural(hexes, 'hex', 'hexes')}" if hexes else ""
        if fate := " and ".join(filter(None, [_loss_words(getattr(meaning, f"{side}_loss")), retreat])):
            sentences.append(f"The {side} {fate}.")
    if meaning.winner != "neither":
        sentences.append(f"The {meaning.winner} wins.")
    if meaning.then:
        sentences.append(f"Roll on {meaning.then}.")
    return " ".join(sentences or ["No effect."]) + (" (Suggested, not confirmed.)" * meaning.suggested)
