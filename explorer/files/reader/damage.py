"""What spreadsheets do to labels: `3:1` becomes a time, and `1-2` or `1/2` a date."""

import re

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)}|mär|mrz|mai|okt|dez)[a-z]{{0,6}}\.?"
_CLOCK = r"(?:[ T]\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?)?"
DATE = re.compile(
    rf"(?:\d{{4}}[-/.](?P<iso>\d\d?[-/.]\d\d?)|(?P<local>\d\d?[-/.]\d\d?)[-/.](?:\d{{4}}|[23]\d)"
    rf"|(?P<named>\d\d?\.?[- ]{_MONTH}|{_MONTH}[- ]\d\d?)(?:[-, ]+\d{{2,4}})?){_CLOCK}",
    re.IGNORECASE,
)
_TIME = re.compile(r"(\d{1,3}):(\d\d)(:00)?(?: ?([AP])M)?", re.IGNORECASE)
_FAILED_FORMULA = re.compile(r"#(NAME\?|VALUE!|REF!|DIV/0!|N/A|NUM!|NULL!|ERROR!|#{2,})|Err:5\d\d")
_BARE_SERIAL = re.compile(r"[34]\d{4}|[01][.,]\d{5,}")
_ODD_TIME = re.compile(r"\d{1,3}:\d\d(:\d\d([.,]\d+)?|\.\d+)( ?[AP]M)?")
ADVICE = "Format the cells as Text, type them again and save."


def undamaged(text: str) -> str:
    """Odds from a time: 03:01:00 can only have been 3:1."""
    found = _TIME.fullmatch(text)
    if not found or not int(found[2]):
        return text
    hours = int(found[1]) % 12 + 12 * (found[4].upper() == "P") if found[4] else int(found[1])
    return f"{hours}:{int(found[2])}"


def run_from_date(text: str) -> str:
    """Rolls from a date. Whether day or month came first, a run of rolls is written low to high."""
    found = DATE.fullmatch(text)
    if not found:
        return text
    words = (found["iso"] or found["local"] or found["named"]).lower()
    months = [number for number, month in enumerate(_MONTHS, 1) if month in words]
    numbers = sorted([*months, *map(int, re.findall(r"\d+", words))])
    return "{}-{}".format(*numbers) if len(numbers) == 2 else text


def damage(text: str, *, label: bool) -> str:
    """Why a cell cannot be trusted; empty if it can."""
    if DATE.fullmatch(text):
        return "a spreadsheet has turned it into a date, and 1-2, 2-1 and 1/2 can all become the same date"
    if _FAILED_FORMULA.fullmatch(text):
        return "a spreadsheet took what was typed for a formula, and holds no value for it"
    if label and (_BARE_SERIAL.fullmatch(text) or _ODD_TIME.fullmatch(text)):
        return "it looks like a label that a spreadsheet has turned into a date or a time"
    return ""
