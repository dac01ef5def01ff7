"""A value's canonical form: the one reading of dates, times, numbers and money."""

import re
from datetime import date, datetime

from .parsing_dates import is_date, read_date
from .parsing_numbers import Money, in_digits, read_money, read_number
from .parsing_times import PART_OF_DAY, Reading, read_time, time_from_now
from .sign_offs import without_sign_off
from .values import plain_text

KINDS = ("closed", "open", "number", "money", "date", "time")
LONGEST = 100  # characters of a date, time or amount

Canonical = str | int | float | Money
_ISO_T = re.compile(r"(?<=\d{4}-\d\d-\d\d)t(?=\d)")
_PART = re.compile(rf"\b(?:{PART_OF_DAY}|tonight)\b")
_CLOCK_HINT = re.compile(r"\d|noon|midnight|midday")


def parse_value(text: str, kind: str, now: datetime | date | None = None) -> Canonical | None:
    """The one thing that a text means as a value of this kind, or None where it cannot tell.

    A date is "YYYY-MM-DD", a time "HH:MM", a number an int or a float, and money {"amount", "currency"}. A value of an
    open or closed slot is its text. `now` is what "tomorrow" and "in an hour" count from; without it they give None.

    >>> parse_value("quarter to six in the evening", "time")
    '17:45'
    >>> parse_value("the 3rd", "date", now=datetime(2027, 1, 4))
    '2027-02-03'
    >>> parse_value("£1,200", "money")
    {'amount': 1200, 'currency': 'GBP'}
    """
    if kind not in KINDS:
        raise ValueError(f"unknown kind {kind!r}; use one of {', '.join(KINDS)}")
    if not isinstance(text, str):
        raise TypeError(f"the value must be text, not {type(text).__name__}")
    if now is not None and not isinstance(now, date):
        raise TypeError(f"now must be a datetime, not {type(now).__name__}")
    if kind in ("open", "closed"):
        return text
    said = bare_text(text)
    if kind == "number":
        return None if _is_date_or_time(said) else read_number(said)
    if kind == "money":
        return read_money(said)
    try:
        return _parse_date(said, now) if kind == "date" else _parse_time(said, now)
    except OverflowError:  # before the year 1, or after 9999
        return None


def bare_text(text: str) -> str:
    """A `plain_text` without the punctuation and politeness around it. It is empty if too long to be a value."""
    said = plain_text(text) if len(text) <= LONGEST else ""
    return without_sign_off(said.lstrip("(").rstrip(".,!?) "))


def _is_date_or_time(said: str) -> bool:
    """Whether what looks like a count, such as "3 March" or "7 tonight", is a date or a time."""
    if " " not in said:
        return False
    reading = read_time(said)
    return is_date(said) or (reading is not None and reading.form == "spoken")


def clock_reading(text: str) -> Reading | None:
    """What a clock shows at this time, even where the half of the day is in doubt."""
    return _reading(bare_text(text))


def date_and_time(said: str) -> tuple[str, Reading] | None:
    """The two parts of "tomorrow at 5 pm" or "5 pm on Friday"."""
    words = _ISO_T.sub(" ", said).split() if _CLOCK_HINT.search(in_digits(said)) else []
    for cut in range(1, len(words)):
        head, tail = " ".join(words[:cut]), " ".join(words[cut:])
        for day, time in ((head, tail), (tail, head)):
            part = _PART.search(day)  # "7:30 on Friday evening"
            reading = read_time(f"{time} {part[0]}" if part and not _PART.search(time) else time)
            if reading and (reading.form != "number" or time.startswith(("at ", "@"))) and is_date(day):
                return day, reading
    return None


def _reading(said: str) -> Reading | None:
    if reading := read_time(said):
        return reading
    both = date_and_time(said)
    return both[1] if both else None


def _parse_time(said: str, now: datetime | date | None) -> str | None:
    reading = _reading(said)
    if reading is None:
        return time_from_now(said, now) if isinstance(now, datetime) else None
    if reading.clock.startswith("24"):
        return "00:00" if reading.clock == "24:00" else None
    return reading.clock if reading.certain else None


def _parse_date(said: str, now: datetime | date | None) -> str | None:
    today = now.date() if isinstance(now, datetime) else now
    day = read_date(said, today)
    if day is None and (both := date_and_time(said)):
        day = read_date(both[0], today)
    return day.isoformat() if day else None
