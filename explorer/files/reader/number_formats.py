"""A spreadsheet cell's value, as its number format shows it."""

import operator
import re
from datetime import date, datetime, time, timedelta
from fractions import Fraction

# Quoted or escaped text, a colour or condition, padding, the number's digits, or any other character.
_PIECE = re.compile(r'"[^"]*"|\\.|\[[^\[\]]*\]|[_*].|(?i:general)|(?:[#0] )?[?#]+/[?\d]+|[0#?][0#?,.]*|.')
_CONDITION = re.compile(r"\[(<=|>=|<|>|=)(-?\d+(?:\.\d+)?)\]")
_TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
_DAY_AND_MONTH = re.compile(r"([dm])\1?\\?([-/])([dm])\3?(;@)?")


def _sections(style: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for piece in _PIECE.findall(style[:255]):
        if piece == ";":
            sections.append([])
        else:
            sections[-1].append(piece)
    return sections


def _section_for(value: float, style: str) -> tuple[list[str], bool]:
    """The part of a format that applies, and whether a minus sign goes before it."""
    sections = [each for each in _sections(style) if "@" not in each] or [["General"]]
    conditions = [next(filter(None, map(_CONDITION.fullmatch, each)), None) for each in sections]
    if any(conditions):
        for section, found in zip(sections, conditions, strict=True):
            if not found or _TESTS[found[1]](value, float(found[2])):
                return section, value < 0
    at = 1 if value < 0 else 2 if value == 0 else 0
    return (sections[at], False) if at < len(sections) else (sections[0], value < 0)


def _digits(value: float, pattern: str) -> str:
    if "/" in pattern:
        whole, part = divmod(Fraction(value).limit_denominator(99), 1)
        return f"{whole} {part}" if whole and part and " " in pattern else str(whole + part)
    if pattern.lower() == "general":
        return f"{value:.10g}"
    before, _, after = pattern.partition(".")
    whole, part = divmod(int(Fraction(str(value)) * 10 ** len(after) + Fraction(1, 2)), 10 ** len(after))
    decimals = f"{part:0{len(after)}}".rstrip("0").ljust(after.count("0"), "0")
    return f"{whole or ''}".rjust(before.count("0"), "0") + f".{decimals}".rstrip(".")


def _number(value: float, style: str) -> str:
    section, negative = _section_for(value, style)
    figure = round(abs(value) * 100 ** section.count("%"), 10)
    words = []
    for piece in section:
        if piece[0] in "0#?" or piece.lower() == "general":
            words.append(_digits(figure, piece))
        elif piece[0] not in "[_*":
            words.append(piece[1:-1] if piece[0] == '"' else piece[-1])
    return "-" * (negative and bool(words)) + "".join(words)


def shown(value: object, style: str) -> str:
    """Times, and dates with a year or a month's name, keep a form that says what they are."""
    if isinstance(value, datetime) and value.year <= 1900:
        value = value - datetime(1899, 12, 31)
    if isinstance(value, time):
        value = datetime.combine(date.min, value) - datetime.min
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds(), 1), 60)
        return f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{f'{seconds:04.1f}'.removesuffix('.0')}"
    if isinstance(value, date):
        found, parts = _DAY_AND_MONTH.fullmatch(style.lower()), {"d": value.day, "m": value.month}
        return f"{parts[found[1]]}{found[2]}{parts[found[3]]}" if found else f"{value:%Y-%m-%d}"
    if isinstance(value, int | float) and not isinstance(value, bool):
        return _number(value, style)
    return "" if style == ";;;" else str(value)
