"""A column of dates or times, as people save them."""

import re
from contextlib import suppress
from datetime import date, datetime

import numpy as np

from pu_lib._common import Array
from pu_lib.datasets.tables.files import BadTable
from pu_lib.datasets.tables.rows import Column
from pu_lib.datasets.tables.values import NUMBER, filled

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
MONTH_NUMBERS = {name[:n]: number for number, name in enumerate(MONTHS, 1) for n in (3, 4, len(name))}
FILLER = re.compile(r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b|\b(of|at)\b")
CLOCK = re.compile(
    r"(?:t|(?<!\d))(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?\s*(?:(?P<half>[ap])\.?m\.?)?"
    r"\s*(?:z|utc|gmt)?\s*(?:(?P<sign>[+-])(?P<zone_hours>\d\d):?(?P<zone_minutes>\d\d)?)?"
)
ROUNDED = re.compile(r"\d([.,]\d{1,5})?e\+\d\d")  # a spreadsheet shows, and saves, six digits
LATEST_SECOND = 1e11  # the year 5138; a larger number counts thousandths, or less
EARLIEST_SECOND = 1e8  # 1973; among dates, a smaller number is more likely a year, or a spreadsheet's day
ADVICE = "Save dates as 2024-01-31, or as date cells in .xlsx."
Fields = tuple[str, ...]


def seconds(number: str) -> float:
    if ROUNDED.fullmatch(number):
        raise BadTable(f"the time {number.upper()} looks like one that a spreadsheet rounded. {ADVICE}")
    value = float(number.replace(",", "."))
    for _ in "milli", "micro", "nano":
        value /= 1000 if abs(value) >= LATEST_SECOND else 1
    if abs(value) >= LATEST_SECOND:
        raise BadTable(f"the time {number[:40]!r} is not a date. {ADVICE}")
    return value


def split_off_clock(text: str) -> tuple[str, float]:
    """The text of the day, and the seconds since its midnight in UTC."""
    if not (clock := CLOCK.search(text)):
        return text, 0
    hour, minute, second, zone_hours, zone_minutes = (
        float((part or "0").replace(",", "."))
        for part in clock.group("hour", "minute", "second", "zone_hours", "zone_minutes")
    )
    if hour > (12 if clock["half"] else 24) or minute > 59 or second >= 61:
        return text, 0
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"] == "p")
    zone = (60 * zone_hours + zone_minutes) * (-1 if clock["sign"] == "-" else 1)
    return f"{text[: clock.start()]} {text[clock.end() :]}", 60 * (60 * hour + minute - zone) + second


def fields_of(day: str) -> Fields:
    compact = re.fullmatch(r"(\d{4})(\d\d)(\d\d)\s*", day)
    return compact.groups() if compact else tuple(re.findall(r"\d+|[^\W\d_]+", FILLER.sub(" ", day)))


def day_in_order(fields: Fields, order: str) -> date | None:
    """``order`` is "dmy", "mdy" or "ymd". A month's name, or a year of four digits in front, overrules it."""
    if len(fields) != 3:
        return None
    if len(fields[0]) == 4 and fields[0].isdecimal():
        order = "ymd"
    elif fields[0] in MONTH_NUMBERS:
        order = "mdy"
    elif fields[1] in MONTH_NUMBERS and order == "mdy":
        order = "dmy"
    year, month, day = (fields[order.index(letter)] for letter in "ymd")
    with suppress(ValueError, OverflowError):
        whole_year = datetime.strptime(year, "%Y" if len(year) == 4 else "%y").year
        return date(whole_year, MONTH_NUMBERS.get(month) or int(month), int(day))
    return None


def possible_orders(days: dict[str, Fields]) -> list[str]:
    """In 24/01/15 the year is last, unless the last number varies more than the first, as a day would."""
    short = [fields for fields in days.values() if len(fields) == 3 and len(fields[0]) == len(fields[2]) == 2]
    varies_more = len({fields[2] for fields in short}) > len({fields[0] for fields in short})
    is_like_iso = any(re.match(r"\d\d-\d\d-\d\d\b", day) for day in days)
    return ["dmy", "mdy", "ymd"] if varies_more or is_like_iso else ["dmy", "mdy"]


def settle_days(examples: dict[str, str], column: Column) -> dict[str, date]:
    """Read every day in the one order that fits them all. ``examples`` has a cell for each day's text."""

    def refusal(day: str, cause: str) -> BadTable:
        return BadTable(f"the time {examples[day][:40]!r} {cause} {ADVICE}", column.line_of(examples[day]))

    fields = {day: fields_of(day) for day in examples}
    orders: dict[str, dict[str, date]] = {order: {} for order in possible_orders(fields)}
    for day in examples:
        found = {order: value for order in orders if (value := day_in_order(fields[day], order))}
        if not found and any(day_in_order(fields[day], order) for order in ("dmy", "mdy")):
            raise refusal(day, "has its day and month in another order than the rows above.")
        if not found:
            raise refusal(day, "is not a date.")
        orders = {order: orders[order] for order in found}
        for order, value in found.items():
            orders[order][day] = value
    for day in examples:
        if len(meanings := sorted({str(days[day]) for days in orders.values()})) > 1:
            raise refusal(day, f"is ambiguous: it may be {' or '.join(meanings)}, and no row settles it.")
    return next(iter(orders.values()))


def parse_times(column: Column) -> Array:
    """A value for each row: a number if the column holds only numbers, and otherwise a datetime in UTC."""
    if all(NUMBER.fullmatch(text.strip()) for text in column.texts):
        return np.array(column.parsed(lambda text: seconds(text.strip().lower())))[column.codes]

    def day_and_seconds(text: str) -> tuple[str, float]:
        text = filled(text, "time").lower()
        if NUMBER.fullmatch(text) and (value := seconds(text)) >= EARLIEST_SECOND:
            return "1970-01-01", value
        return split_off_clock(text)

    parts = column.parsed(day_and_seconds)
    examples: dict[str, str] = {}
    for text, (day, _) in zip(column.texts, parts, strict=True):
        examples.setdefault(day, text)
    midnights = {
        day: (value - date(1970, 1, 1)).days * 86_400 for day, value in settle_days(examples, column).items()
    }
    microseconds = [midnights[day] * 10**6 + round(since * 1e6) for day, since in parts]
    return np.array(microseconds, dtype="datetime64[us]")[column.codes]
