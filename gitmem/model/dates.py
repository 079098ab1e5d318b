"""Dates in the spellings that leave no doubt."""

import re
from datetime import date

_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+")
_TIME = re.compile(
    r"(?:t|,? (?:at )?)\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[ap]m)? ?(?:z|utc|gmt|[+-]\d\d:?\d?\d?)?$"
)
_PARTS = re.compile(r"(\d+)(?:st|nd|rd|th)?|([a-z]+)")


def parse_date(text: str) -> date:
    """Raises `ValueError` with the words that complete "expires ..."."""
    bare = _TIME.sub("", _WEEKDAY.sub("", " ".join(text.lower().split())))
    if re.fullmatch(r"\d{8}", bare):
        bare = f"{bare[:4]}-{bare[4:6]}-{bare[6:]}"
    parts = [number or word for number, word in _PARTS.findall(bare) if word != "of"]
    years = [part for part in parts if len(part) == 4 and part.isdigit()]
    if len(parts) != 3 or len(years) != 1 or len(bare) > 40:
        raise ValueError("must be a date with a day, a month and a four-digit year")
    first, second = (part for part in parts if part != years[0])
    month, day = _month_and_day(first, second, year_first=parts[0] == years[0])
    try:
        return date(int(years[0]), month, day)
    except (ValueError, OverflowError):
        raise ValueError("names a day that is not in the calendar") from None


def _month_and_day(first: str, second: str, *, year_first: bool) -> tuple[int, int]:
    if first.isdigit() and second.isdigit():
        one, other = int(first), int(second)
        if year_first or other > 12 or one == other:
            return one, other
        if one > 12:
            return other, one
        raise ValueError("is ambiguous: the day and the month could be either way round")
    name, day = (second, first) if first.isdigit() else (first, second)
    for number, month in enumerate(_MONTHS, 1):
        if len(name) >= 3 and month.startswith(name) and day.isdigit():
            return number, int(day)
    raise ValueError("must be a date")
