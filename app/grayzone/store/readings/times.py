"""Dates and times as logs and spreadsheets write them, read in UTC. One without a zone is taken as UTC."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Literal

DayOrder = Literal["", "day first", "month first"]

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|"
    r"sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_CLOCK = (
    r"(?:(?:T|,? +| at )(?P<hour>\d\d?)(?::(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?)?"
    r"\s?(?P<half>[ap]m)? ?(?:Z|UTC|GMT)?(?P<offset>[+-]\d\d(?::?\d\d)?)?(?: UTC)?)?"
)
_FORMS = [
    re.compile(date + _CLOCK, re.IGNORECASE)
    for date in (
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4})",
        r"(?P<first>\d\d?)[-/](?P<next>\d\d?)(?:[-/](?=\d{4})|/)(?P<year>\d{4}|\d\d)",
        rf"{_WEEKDAY}(?P<day>\d\d?)[ -]{_MONTH}[ -](?P<year>\d{{4}})",
        rf"{_WEEKDAY}{_MONTH} (?P<day>\d\d?),? (?P<year>\d{{4}})",
    )
]
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?)?")
_ISO_LINES = re.compile(rf"(?:{_ISO.pattern}\n)*+")
_TWO_FIRST = re.compile(r"\n(\d\d?)[-/](\d\d?)[-/]\d\d")
_LONG_PERIOD = re.compile(r"(\d{4})(?:-(\d\d)|-W(\d\d))?", re.IGNORECASE)


def day_order(texts: Iterable[str]) -> DayOrder:
    """Return the order of day and month in dates such as 03/04/2026, if the texts show just one."""
    pairs = [(int(a), int(b)) for a, b in set(_TWO_FIRST.findall("\n" + "\n".join(texts)))]
    is_day_first, is_month_first = any(a > 12 >= b for a, b in pairs), any(b > 12 >= a for a, b in pairs)
    return "" if is_day_first == is_month_first else "day first" if is_day_first else "month first"


def are_iso_times(lines: str) -> bool:
    return bool(_ISO_LINES.fullmatch(lines))


def is_time(text: str) -> bool:
    """Return whether the text is a time in either order of day and month."""
    return bool(read_time(text, "day first") or read_time(text, "month first"))


def read_time(text: str, order: DayOrder) -> datetime | None:
    try:
        if _ISO.fullmatch(text):
            time = datetime.fromisoformat(text)
            return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
        return _time_of(parts, order) if (parts := _parts(text)) else None
    except (ValueError, OverflowError):
        return None


def read_period(text: str, order: DayOrder) -> tuple[datetime, datetime] | None:
    """Return the start and the end of the year, month, week, day, hour, minute or second that is named."""
    try:
        if long := _LONG_PERIOD.fullmatch(text):
            year, month = int(long[1]), int(long[2] or 1)
            if long[3]:
                start = datetime.fromisocalendar(year, int(long[3]), 1)
                return start, start + timedelta(weeks=1)
            years, months = divmod(month if long[2] else 12, 12)
            return datetime(year, month, 1), datetime(year + years, months + 1, 1)
        if not (parts := _parts(text)) or not (time := _time_of(parts, order)):
            return None
        unit = next((name for name in ("second", "minute", "hour") if name in parts), "day")
        decimals = min(len(parts.get("second", "")[3:]), 6)
        return time, time + timedelta(**{f"{unit}s": 10**-decimals})
    except (ValueError, OverflowError):
        return None


def _parts(text: str) -> dict[str, str]:
    match = next(filter(None, (form.fullmatch(text) for form in _FORMS)), None)
    return {name: part for name, part in match.groupdict().items() if part} if match else {}


def _time_of(parts: dict[str, str], order: DayOrder) -> datetime | None:
    if "first" in parts:
        day, month = int(parts["first"]), int(parts["next"])
        if not order and day != month and max(day, month) <= 12:
            return None
        if order == "month first" or (not order and month > 12):
            day, month = month, day
    else:
        name = parts["month"]
        day, month = int(parts["day"]), int(name) if name.isdigit() else _MONTHS.index(name[:3].lower()) + 1
    year, hour = int(parts["year"]), int(parts.get("hour", 0))
    if len(parts["year"]) == 2:
        year += 2000 if year < 69 else 1900
    if "half" in parts:
        hour = hour % 12 + 12 * (parts["half"].lower() == "pm")
    offset = parts.get("offset", "+00").replace(":", "")
    ahead = timedelta(hours=int(offset[:3]), minutes=int(offset[0] + (offset[3:] or "0")))
    seconds = timedelta(seconds=float(parts.get("second", "0").replace(",", ".")))
    return datetime(year, month, day, hour, int(parts.get("minute", 0))) + seconds - ahead
