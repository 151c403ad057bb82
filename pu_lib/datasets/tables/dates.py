"""A column of dates or times. Each possible reading is tried on all of it, and exactly one must fit."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from time import time

import numpy as np
import pandas as pd

from pu_lib._common import Array
from pu_lib.datasets.tables.values import is_number, parse_numbers, refusal, texts_of

NOT_A_TIME, EPOCH = np.datetime64("NaT", "us"), np.datetime64(0, "us")
EPOCH_SECONDS = 1e8, 4.1e9  # 1973 to 2099, so that seconds and milliseconds cannot be mistaken for each other
SHEET_DAYS, SHEET_DAY_OF_EPOCH = (30_000, 60_000), 25_569  # 1982 to 2064
DIGIT_DAYS = "%Y%m%d", "%d%m%Y", "%m%d%Y", "%y%m%d", "%d%m%y", "%m%d%y"
DIGIT_FORMATS = [day + clock for day in DIGIT_DAYS for clock in ("", "%H%M", "%H%M%S")] + ["%Y%m", "%m%Y"]
DAY_AND_MONTH = re.compile(r"(?!19|20)[0-3]?\d(0[1-9]|1[0-2])|0\d+")
ROUNDED = re.compile(r"\d([.,]\d{1,5})?[eE]\+\d\d")  # a spreadsheet shows, and saves, six digits
CLOCK = re.compile(
    r"(?:t|(?<!\d))(?P<hour>[01]?\d|2[0-4]):(?P<minute>[0-5]\d)(?::(?P<second>[0-6]\d(?:[.,]\d+)?))?"
    r"\s*(?:(?P<half>[ap])\.?m\.?)?\s*(?:z|utc|gmt)?"
    r"\s*(?:(?P<sign>[+-])(?P<zone_hours>\d\d|(?<=[tc][+-])\d):?(?P<zone_minutes>\d\d)?)?"
)
FILLER = re.compile(r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b|\b(of|at)\b")
LONG_MONTH = re.compile(
    r"(?<=jan|feb|mar|apr|jun|jul|aug|sep|oct|nov|dec)(r?uary|ch|il|e|y|ust|t|(tem|o|em)ber)\b"
)
PLAIN_DAYS = ["%Y %m %d", "%d %b %Y", "%b %d %Y", "%Y %b %d", "%d %b %y", "%b %d %y"]  # with one reading
DAY_ORDERS = [["%d %m %Y", "%d %m %y"], ["%m %d %Y", "%m %d %y"], ["%y %m %d"]]
FORMATS = (
    "A format is like '%d/%m/%Y %H:%M', or '%s' for plain numbers, or 'spreadsheet' for its count of days."
)


def not_read(column: pd.Series, is_at_fault: Array, cause: str) -> ValueError:
    return refusal(
        column, texts_of(column)[is_at_fault.argmax()], "time", f"{cause} {FORMATS}", "time_format"
    )


def after_epoch(seconds: Array) -> Array:
    return EPOCH + np.round(seconds * 1e6).astype("timedelta64[us]")


def epoch_times(numbers: Array) -> Array:
    """Seconds, milliseconds, microseconds or nanoseconds, told apart by their size."""
    seconds = numbers / 1000.0 ** np.digitize(numbers, [1e11, 1e14, 1e17])
    return after_epoch(
        np.where((seconds >= EPOCH_SECONDS[0]) & (seconds < EPOCH_SECONDS[1]), seconds, np.nan)
    )


def sheet_days(numbers: Array, first: float, last: float) -> Array:
    days = np.where((numbers >= first) & (numbers < last), numbers - SHEET_DAY_OF_EPOCH, np.nan)
    return after_epoch(np.round(days * 86_400, 3))


def n_digits(form: str) -> int:
    return len(datetime(2000, 1, 1).strftime(form))


def in_format(texts: list[str], form: str) -> Array:
    with suppress(ValueError, re.error):
        if "%" in form:  # pandas takes "mixed" for a format, and reads "today" in any
            width = n_digits(form)  # a spreadsheet drops the first zero of 05012023
            texts = ["" if text.isalpha() else text.zfill(width * text.isdecimal()) for text in texts]
            return pd.to_datetime(texts, format=form, utc=True, errors="coerce").to_numpy("datetime64[us]")
    return np.full(len(texts), NOT_A_TIME)


def digit_readings(texts: list[str]) -> Iterator[Array]:
    """In each format of the right width that fits a fair part of the first rows."""
    texts = [text.removesuffix(".0") for text in texts]
    widths = np.array(list(map(len, texts)))
    widest = {5: 6, 7: 8}.get(widths.max(), widths.max())
    for form in DIGIT_FORMATS:
        if n_digits(form) == widest and np.isnat(in_format(texts[:100], form)).mean() <= 0.5:
            times = in_format(texts, form)
            fits = (widths >= widest - 1) & (times >= np.datetime64("1900")) & (times < np.datetime64("2100"))
            yield np.where(fits, times, NOT_A_TIME)


def split_off_clock(text: str) -> tuple[str, float]:
    """The text of the day, and the seconds since its midnight in UTC."""
    if not (clock := CLOCK.search(text)) or (clock["half"] and int(clock["hour"]) > 12):
        return text, 0
    hour, minute, second, zone_hours, zone_minutes = (
        float((part or "0").replace(",", "."))
        for part in clock.group("hour", "minute", "second", "zone_hours", "zone_minutes")
    )
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"] == "p")
    zone = (60 * zone_hours + zone_minutes) * (-1 if clock["sign"] == "-" else 1)
    return f"{text[: clock.start()]} {text[clock.end() :]}", 60 * (60 * hour + minute - zone) + second


def day_in(formats: list[str], text: str) -> np.datetime64:
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)\b", r"\1 \2 \3", text)
    fields = " ".join(re.findall(r"\d+|[^\W\d_]+", FILLER.sub("", LONG_MONTH.sub("", text))))
    for form in formats:
        with suppress(ValueError):
            return np.datetime64(datetime.strptime(fields, form), "us")
    return NOT_A_TIME


def written_readings(texts: list[str]) -> list[Array]:
    """pandas guesses no format for 11:05 PM, and gives GMT+1 the wrong sign, so the clock is read apart."""
    days, seconds = zip(*(split_off_clock(text.lower()) for text in texts), strict=True)
    codes, distinct = pd.factorize(np.array(days, dtype=object))
    midnights = [np.array([day_in(order + PLAIN_DAYS, day) for day in distinct]) for order in DAY_ORDERS]
    return [times[codes] + (after_epoch(np.array(seconds)) - EPOCH) for times in midnights]


def only_reading(readings: list[Array], column: pd.Series) -> Array:
    """A reading that puts a like in the future gives way to one that does not."""
    if not (whole := [times for times in readings if not np.isnat(times).any()]):
        misfits = min(map(np.isnat, readings), key=np.sum)
        if all(np.isnat(times[misfits.argmax()]) for times in readings):
            raise not_read(column, misfits, "is not a date.")
        raise not_read(column, misfits, "has its day, month and year in another order than other rows.")
    tomorrow = np.datetime64(round(time()) + 86_400, "s")
    best, *others = [times for times in whole if times.max() <= tomorrow] or whole
    for other in others:
        if (differs := other != best).any():
            meanings = " or ".join(sorted(str(times[differs][0])[:10] for times in (best, other)))
            raise not_read(column, differs, f"is ambiguous: it may be {meanings}, and no row settles it.")
    return best


def number_times(column: pd.Series, numbers: Array, time_format: str | None) -> Array:
    texts, epoch = texts_of(column), epoch_times(numbers)
    if rounded := next(filter(ROUNDED.fullmatch, texts), None):
        raise refusal(column, rounded, "time", "was rounded by a spreadsheet. Save dates as 2024-01-31.")
    if time_format == "spreadsheet":
        return only_reading([sheet_days(numbers, 1, 100_000)], column)
    if time_format == "%s":
        return numbers if np.isnat(epoch).any() else epoch
    readings = [epoch, sheet_days(numbers, *SHEET_DAYS), *digit_readings(texts)]
    may_be_steps = (
        (numbers % 1 == 0).all() and numbers.max() < 1e7 and not all(map(DAY_AND_MONTH.fullmatch, texts))
    )
    if may_be_steps and all(np.isnat(times).mean() > 0.5 for times in readings):
        return numbers
    return only_reading(readings, column)


def parse_times(column: pd.Series, time_format: str | None, in_sheet: bool, decimal: str | None) -> Array:
    """For each text a datetime in UTC, or a number if the column only counts steps."""
    if "" in (texts := texts_of(column)):
        raise refusal(column, "", "time", "is empty.")
    if time_format in ("%s", "spreadsheet") or (time_format is None and all(map(is_number, texts))):
        return number_times(column, parse_numbers(column, "time", in_sheet, decimal), time_format)
    if time_format is None:
        return only_reading(written_readings(texts), column)
    if (misfits := np.isnat(times := in_format(texts, time_format))).any():
        raise not_read(column, misfits, f"does not fit {time_format!r}.")
    return times
