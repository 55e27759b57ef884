"""The ways in which a chart prints a number."""

import re
from fractions import Fraction
from functools import lru_cache

from explorer.core.notation import plain, shift
from explorer.core.text import is_dash
from explorer.rules.formulas.operations import Number, bounded

_NUMBER = re.compile(r"[x×]? ?([+-]?)(\d{1,9}|\d{0,9}\.\d{1,9}|(?:\d{1,9} )?\d{1,9}/[1-9]\d{0,8})")
_VULGAR = str.maketrans({"½": " 1/2", "⅓": " 1/3", "⅔": " 2/3", "¼": " 1/4", "¾": " 3/4"})


@lru_cache(maxsize=4096)
def as_number(text: str) -> Number | None:
    words = plain(text.translate(_VULGAR))
    if is_dash(text):
        return 0
    if found := _NUMBER.fullmatch(re.sub(r"^([x×+-]) ", r"\1", words)):
        return bounded(sum(map(Fraction, found[2].split()), Fraction(0)) * (-1 if found[1] == "-" else 1))
    return shift(words) if re.fullmatch(r"\d{1,2} ?(left|right)", words) else None
