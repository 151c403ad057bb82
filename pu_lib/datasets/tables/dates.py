"""A column of dates or times. Each possible reading is tried on all of it, and exactly one must fit."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from time import time

import numpy as np
import pandas as pd

from pu_lib._common import Array
from pu_lib.datasets.tables.values import is_number, number_readings, only_reading, refusal, texts_of

NOT_A_TIME = np.datetime64("NaT", "us")
EPOCH = np.datetime64(0, "us")
SECONDS_IN_A_DAY = 86_400
EPOCH_SECONDS = 1e8, 4.1e9  # 1973 to 2099, so that seconds and milliseconds cannot be mistaken for each other
SHEET_DAYS = 30_000, 60_000  # 1982 to 2064, as a spreadsheet counts days
SHEET_DAY_OF_EPOCH = 25_569
DIGIT_DAYS = "%Y%m%d", "%d%m%Y", "%m%d%Y", "%y%m%d", "%d%m%y", "%m%d%y"
DIGIT_FORMATS = [day + clock for day in DIGIT_DAYS for clock in ("", "%H%M", "%H%M%S")] + ["%Y%m", "%m%Y"]
DAY_AND_MONTH = re.compile(r"(?!19|20)[0-3]?\d(0[1-9]|1[0-2])|0\d+")
ROUNDED = re.compile(r"\d([.,]\d{1,5})?[eE]\+\d\d")  # a spreadsheet shows, and saves, six digits
CLOCK = re.compile(
    r"(?:t|(?<!\d))(?P<hour>[01]?\d|2[0-4]):(?P<minute>[0-5]\d)(?::(?P<second>[0-6]\d(?:[.,]\d+)?))?"
    r"\s*(?:(?P<half>[ap])\.?m\.?)?\s*(?:z|utc|gmt)?"
    r"\s*(?:(?P<sign>[+-])(?P<zone_hours>\d\d|(?<=[tc][+-])\d):?(?P<zone_minutes>\d\d)?)?"
)
FILLER = re.compile(  # weekdays, "1st of", and a month's name past its third letter
    r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b|\b(of|at)\b"
    r"|(?<=jan|feb|mar|apr|jun|jul|aug|sep|oct|nov|dec)(r?uary|ch|il|e|y|ust|t|(tem|o|em)ber)\b"
)
PLAIN_DAYS = ["%Y %m %d", "%d %b %Y", "%b %d %Y", "%Y %b %d", "%d %b %y", "%b %d %y"]  # with one reading
DAY_ORDERS = [["%d %m %Y", "%d %m %y"], ["%m %d %Y", "%m %d %y"], ["%y %m %d"]]


def after_epoch(seconds: Array, is_possible: Array | bool = True) -> Array:
    """Turn seconds since 1970 into datetimes, with NaT where they are not possible."""
    microseconds = np.round(np.where(is_possible, seconds, np.nan) * 1e6)
    return EPOCH + microseconds.astype("timedelta64[us]")


def epoch_times(numbers: Array) -> Array:
    """Read numbers as seconds, milliseconds, microseconds or nanoseconds since 1970, by their size."""
    units_in_a_second = 1000.0 ** np.digitize(numbers, [1e11, 1e14, 1e17])
    seconds = numbers / units_in_a_second
    earliest, latest = EPOCH_SECONDS
    return after_epoch(seconds, (seconds >= earliest) & (seconds < latest))


def sheet_days(days: Array, first: float, last: float) -> Array:
    """Read numbers from ``first`` to ``last`` as a spreadsheet's count of days."""
    seconds = np.round((days - SHEET_DAY_OF_EPOCH) * SECONDS_IN_A_DAY, 3)
    return after_epoch(seconds, (days >= first) & (days < last))


def width_of(form: str) -> int:
    """Count the characters of a date in this format."""
    return len(datetime(2000, 1, 1).strftime(form))


def ready_for_pandas(text: str, width: int) -> str:
    """Restore the first zero of 05012023, which a spreadsheet drops. Blank a word: pandas would read "today"."""
    if text.isdecimal():
        return text.zfill(width)
    return "" if text.isalpha() else text


def in_format(texts: list[str], form: str) -> Array:
    """Read texts in one format of ``strptime``, with NaT for each that does not fit it."""
    with suppress(ValueError, re.error):
        if "%" in form:  # pandas would take "mixed" for a format
            width = width_of(form)
            ready = [ready_for_pandas(text, width) for text in texts]
            return pd.to_datetime(ready, format=form, utc=True, errors="coerce").to_numpy("datetime64[us]")
    return np.full(len(texts), NOT_A_TIME)


def digit_readings(texts: list[str]) -> Iterator[Array]:
    """Read dates such as 20240131, in each format of the right width that fits half of the first texts."""
    texts = [text.removesuffix(".0") for text in texts]
    widths = np.array([len(text) for text in texts])
    widest = widths.max()
    if widest in (5, 7):  # every date has lost its first zero
        widest += 1
    for form in DIGIT_FORMATS:
        if width_of(form) != widest or np.isnat(in_format(texts[:100], form)).mean() > 0.5:
            continue
        times = in_format(texts, form)
        is_wide_enough = widths >= widest - 1
        is_in_our_age = (times >= np.datetime64("1900")) & (times < np.datetime64("2100"))
        yield np.where(is_wide_enough & is_in_our_age, times, NOT_A_TIME)


def split_off_clock(text: str) -> tuple[str, float]:
    """Give the text of the day, and the seconds since its midnight in UTC."""
    clock = CLOCK.search(text)
    if not clock or (clock["half"] and int(clock["hour"]) > 12):
        return text, 0

    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    local_minutes = 60 * hour + int(clock["minute"])
    zone_minutes = 60 * int(clock["zone_hours"] or 0) + int(clock["zone_minutes"] or 0)
    if clock["sign"] == "-":
        zone_minutes = -zone_minutes
    seconds = float((clock["second"] or "0").replace(",", "."))

    day = f"{text[: clock.start()]} {text[clock.end() :]}"
    return day, 60 * (local_minutes - zone_minutes) + seconds


def day_in(formats: list[str], text: str) -> np.datetime64:
    """Read a day in the first of these formats that fits, whatever stands between its parts."""
    text = FILLER.sub("", text)
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)\b", r"\1 \2 \3", text)
    parts = re.findall(r"\d+|[^\W\d_]+", text)
    for form in formats:
        with suppress(ValueError):
            return np.datetime64(datetime.strptime(" ".join(parts), form), "us")
    return NOT_A_TIME


def written_readings(texts: list[str]) -> list[Array]:
    """Read written dates once for each order of day, month and year.

    The clock is read apart, since pandas guesses no format for 11:05 PM, and gives GMT+1 the wrong sign.
    """
    days, seconds = zip(*(split_off_clock(text.lower()) for text in texts), strict=True)
    since_midnight = after_epoch(np.array(seconds)) - EPOCH
    day_codes, distinct_days = pd.factorize(np.array(days, dtype=object))
    readings = []
    for order in DAY_ORDERS:
        midnights = np.array([day_in(order + PLAIN_DAYS, day) for day in distinct_days])
        readings.append(midnights[day_codes] + since_midnight)
    return readings


def numeric_readings(texts: list[str], numbers: Array, time_format: str | None) -> list[Array]:
    """Read numbers as each kind of time. They stay as they are if they can only count steps, such as weeks."""
    epoch = epoch_times(numbers)
    if time_format == "spreadsheet":
        return [sheet_days(numbers, 1, 100_000)]
    if time_format == "%s":
        return [numbers if np.isnat(epoch).any() else epoch]

    readings = [epoch, sheet_days(numbers, *SHEET_DAYS), *digit_readings(texts)]
    are_small_and_whole = not (numbers % 1).any() and numbers.max() < 1e7
    could_be_steps = are_small_and_whole and not all(map(DAY_AND_MONTH.fullmatch, texts))
    are_no_dates = all(np.isnat(times).mean() > 0.5 for times in readings)
    return [numbers] if could_be_steps and are_no_dates else readings


def are_past(times: Array) -> bool:
    """Tell whether these are datetimes, of which none is later than tomorrow."""
    tomorrow = np.datetime64(round(time()) + SECONDS_IN_A_DAY, "s")
    return times.dtype.kind == "M" and times.max() <= tomorrow


def parse_times(column: pd.Series, time_format: str | None, decimal: str | None) -> Array:
    """Give datetimes in UTC, or steps. A reading that puts a like in the future gives way to one that does not."""
    texts = texts_of(column)
    for rounded in filter(ROUNDED.fullmatch, texts):
        raise refusal(column, rounded, "was rounded by a spreadsheet. Save dates as 2024-01-31.")

    if time_format in ("%s", "spreadsheet") or (time_format is None and all(map(is_number, texts))):
        readings = []
        for numbers in number_readings(texts, decimal):
            readings += numeric_readings(texts, numbers, time_format)
    elif time_format is None:
        readings = written_readings(texts)
    else:
        readings = [in_format(texts, time_format)]
    kind = "date" if time_format is None else f"date in the format {time_format!r}"
    return only_reading(column, readings, are_past, kind, "time_format")
