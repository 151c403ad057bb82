"""A column of dates or times, as people save them."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import partial

import numpy as np

from pu_lib._common import Array
from pu_lib.datasets.tables.files import BadTable, warn
from pu_lib.datasets.tables.rows import Column
from pu_lib.datasets.tables.values import NUMBER, filled, is_number, number_parser

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
MONTH_NUMBERS = {name[:n]: number for number, name in enumerate(MONTHS, 1) for n in (3, 4, len(name))}
FILLER = re.compile(r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b|\b(of|at)\b")
CLOCK = re.compile(
    r"(?:t|(?<!\d))(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?\s*(?:(?P<half>[ap])\.?m\.?)?"
    r"\s*(?:z|utc|gmt)?\s*(?:(?P<sign>[+-])(?P<zone_hours>\d\d|(?<=[tc][+-])\d):?(?P<zone_minutes>\d\d)?)?"
)
ROUNDED = re.compile(r"\s*\d([.,]\d{1,5})?[eE]\+\d\d\s*")  # a spreadsheet shows, and saves, six digits
LATEST_SECOND = 1e11  # the year 5138; a larger number counts thousandths, or less
LATEST_BELIEVABLE_SECOND = 4.1e9  # the year 2099
EARLIEST_SECOND = 1e8  # 1973; among dates, a smaller number is more likely a year, or a spreadsheet's day
YEAR_LAST = re.compile(r"\d{3,4}(19|20)\d\d")
DIGIT_FORMATS = [
    *(day + clock for day in ("%Y%m%d", "%d%m%Y", "%m%d%Y") for clock in ("", "%H%M", "%H%M%S")),
    *("%y%m%d", "%d%m%y", "%m%d%y"),
]
ADVICE = "Save dates as 2024-01-31, or as date cells in .xlsx."
FORMAT_ADVICE = "Give the format with time_format=, such as '%d/%m/%Y %H:%M', or save dates as 2024-01-31."
Fields = tuple[str, ...]


def seconds(number: str, parse: Callable[[str], float]) -> tuple[float, int]:
    """Seconds since 1970, and how many units of the number make one."""
    if ROUNDED.fullmatch(number):
        raise BadTable(f"the time {number.strip()} looks like one that a spreadsheet rounded. {ADVICE}")
    value = parse(number)
    for unit in 1, 10**3, 10**6, 10**9:
        if abs(value / unit) < LATEST_SECOND:
            return value / unit, unit
    raise BadTable(f"the time {number[:40]!r} is not a date. {ADVICE}")


def plain_numbers(column: Column, separator: str | None) -> Array:
    """In one unit, unless the column joins believable times in several."""
    parse = number_parser(column.texts, "time", separator)
    values, units = np.array(column.parsed(partial(seconds, parse=parse))).T
    if len(set(units[(values >= EARLIEST_SECOND) & (values < LATEST_BELIEVABLE_SECOND)])) < 2:
        return values / (units.max() / units)
    warn("The times seem to mix units, such as seconds and milliseconds. Each is read by its size.")
    return values


def in_format(column: Column, form: str) -> Array:
    width = len(datetime(2000, 1, 1).strftime(form))

    def moment(text: str) -> datetime:
        text = filled(text, "time")
        try:  # a spreadsheet drops the first zero of 05012023
            value = datetime.strptime(text.zfill(width) if text.isdecimal() else text, form)
            return value.astimezone(UTC).replace(tzinfo=None) if value.tzinfo else value
        except (ValueError, OverflowError, re.error):
            raise BadTable(
                f"the time {text[:40]!r} does not fit {form!r}. Give another time_format=."
            ) from None

    return np.array(column.parsed(moment), dtype="datetime64[us]")


def dates_in_digits(column: Column) -> Array | None:
    """Numbers such as 25112022, if every row fits one such format and no other."""
    widths, fits = {len(text.strip()) for text in column.texts}, {}
    for form in DIGIT_FORMATS:
        width = len(datetime(2000, 1, 1).strftime(form))
        with suppress(BadTable):
            if widths in ({width}, {width, width - 1}) or (widths, width) == ({7}, 8):
                moments = in_format(column, form)
                if moments.min() >= np.datetime64("1900") and moments.max() < np.datetime64("2100"):
                    fits[form] = moments
    if len(fits) == 1 and "%Y" in (form := next(iter(fits))):
        return fits[form]
    if fits or 2 * len(list(filter(YEAR_LAST.fullmatch, column.texts))) > len(column.texts):
        warn(f"Times such as {column.texts[0]!r} are ordered as numbers, but may be dates. {FORMAT_ADVICE}")
    return None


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
        return BadTable(
            f"the time {examples[day][:40]!r} {cause} {FORMAT_ADVICE}", column.line_of(examples[day])
        )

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
    days = next(iter(orders.values()))
    year_first = {d: day_in_order(fields[d], "ymd") for d in examples if "".join(fields[d]).isdecimal()}
    if all(year_first.values()) and (day := next((d for d in year_first if year_first[d] != days[d]), "")):
        warn(f"{examples[day]!r} is read as {days[day]}, though it may be {year_first[day]}. {FORMAT_ADVICE}")
    return days


def parse_times(column: Column, time_format: str | None, separator: str | None) -> Array:
    """A value for each row: a datetime in UTC, or a number if the column holds plain numbers."""
    if time_format not in (None, "%s"):
        return in_format(column, str(time_format))[column.codes]
    if time_format or all(is_number(text.strip()) for text in column.texts):
        moments = None if time_format else dates_in_digits(column)
        return (plain_numbers(column, separator) if moments is None else moments)[column.codes]
    number = number_parser(column.texts, "time", separator)

    def day_and_seconds(text: str) -> tuple[str, float]:
        text = filled(text, "time").lower()
        if NUMBER.fullmatch(text) and (value := seconds(text, number)[0]) >= EARLIEST_SECOND:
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
