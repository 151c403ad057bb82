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
FILLER = re.compile(  # weekdays, "1st of", and a month's name past its third letter
    r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b|\b(of|at)\b"
    r"|(?<=jan|feb|mar|apr|jun|jul|aug|sep|oct|nov|dec)(r?uary|ch|il|e|y|ust|t|(tem|o|em)ber)\b"
)
PLAIN_DAYS = ["%Y %m %d", "%d %b %Y", "%b %d %Y", "%Y %b %d", "%d %b %y", "%b %d %y"]  # with one reading
DAY_ORDERS = [["%d %m %Y", "%d %m %y"], ["%m %d %Y", "%m %d %y"], ["%y %m %d"]]


def after_epoch(seconds: Array, is_possible: Array | bool = True) -> Array:
    return EPOCH + np.round(np.where(is_possible, seconds, np.nan) * 1e6).astype("timedelta64[us]")


def epoch_times(numbers: Array) -> Array:
    """Seconds, milliseconds, microseconds or nanoseconds, told apart by their size."""
    seconds = numbers / 1000.0 ** np.digitize(numbers, [1e11, 1e14, 1e17])
    return after_epoch(seconds, (seconds >= EPOCH_SECONDS[0]) & (seconds < EPOCH_SECONDS[1]))


def sheet_days(days: Array, first: float, last: float) -> Array:
    return after_epoch(np.round((days - SHEET_DAY_OF_EPOCH) * 86_400, 3), (days >= first) & (days < last))


def width_of(form: str) -> int:
    return len(datetime(2000, 1, 1).strftime(form))


def in_format(texts: list[str], form: str) -> Array:
    with suppress(ValueError, re.error):
        if "%" in form:  # pandas takes "mixed" for a format, and reads "today" in any
            width = width_of(form)  # a spreadsheet drops the first zero of 05012023
            texts = [text.zfill(width * text.isdecimal()) * (not text.isalpha()) for text in texts]
            return pd.to_datetime(texts, format=form, utc=True, errors="coerce").to_numpy("datetime64[us]")
    return np.full(len(texts), NOT_A_TIME)


def digit_readings(texts: list[str]) -> Iterator[Array]:
    """In each format of the right width that fits a fair part of the first rows."""
    texts = [text.removesuffix(".0") for text in texts]
    widths = np.array(list(map(len, texts)))
    widest = {5: 6, 7: 8}.get(widths.max(), widths.max())
    for form in DIGIT_FORMATS:
        if width_of(form) == widest and np.isnat(in_format(texts[:100], form)).mean() <= 0.5:
            times = in_format(texts, form)
            fits = (widths >= widest - 1) & (times >= np.datetime64("1900")) & (times < np.datetime64("2100"))
            yield np.where(fits, times, NOT_A_TIME)


def split_off_clock(text: str) -> tuple[str, float]:
    """The text of the day, and the seconds since its midnight in UTC."""
    if not (clock := CLOCK.search(text)) or (clock["half"] and int(clock["hour"]) > 12):
        return text, 0
    parts = clock.group("hour", "minute", "second", "zone_hours", "zone_minutes")
    hour, minute, second, zone_hours, zone_minutes = (
        float((part or "0").replace(",", ".")) for part in parts
    )
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"] == "p")
    zone = (60 * zone_hours + zone_minutes) * (-1 if clock["sign"] == "-" else 1)
    return f"{text[: clock.start()]} {text[clock.end() :]}", 60 * (60 * hour + minute - zone) + second


def day_in(formats: list[str], text: str) -> np.datetime64:
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)\b", r"\1 \2 \3", FILLER.sub("", text))
    for form in formats:
        with suppress(ValueError):
            return np.datetime64(datetime.strptime(" ".join(re.findall(r"\d+|[^\W\d_]+", text)), form), "us")
    return NOT_A_TIME


def written_readings(texts: list[str]) -> list[Array]:
    """pandas guesses no format for 11:05 PM, and gives GMT+1 the wrong sign, so the clock is read apart."""
    days, seconds = zip(*(split_off_clock(text.lower()) for text in texts), strict=True)
    codes, distinct = pd.factorize(np.array(days, dtype=object))
    midnights = [np.array([day_in(order + PLAIN_DAYS, day) for day in distinct]) for order in DAY_ORDERS]
    return [times[codes] + (after_epoch(np.array(seconds)) - EPOCH) for times in midnights]


def numeric_readings(texts: list[str], numbers: Array, time_format: str | None) -> list[Array]:
    """The numbers stay as they are if they can only be counting steps, or if the format says so."""
    epoch = epoch_times(numbers)
    if time_format == "spreadsheet":
        return [sheet_days(numbers, 1, 100_000)]
    if time_format == "%s":
        return [numbers if np.isnat(epoch).any() else epoch]
    readings = [epoch, sheet_days(numbers, *SHEET_DAYS), *digit_readings(texts)]
    are_steps = (
        not (numbers % 1).any() and numbers.max() < 1e7 and not all(map(DAY_AND_MONTH.fullmatch, texts))
    )
    return [numbers] if are_steps and all(np.isnat(times).mean() > 0.5 for times in readings) else readings


def are_past(times: Array) -> bool:
    return times.dtype.kind == "M" and times.max() <= np.datetime64(round(time()) + 86_400, "s")


def parse_times(column: pd.Series, time_format: str | None, decimal: str | None) -> Array:
    """Datetimes in UTC, or steps. A reading that puts a like in the future gives way to one that does not."""
    texts = texts_of(column)
    if "" in texts:
        raise refusal(column, "", "is empty.")
    if rounded := next(filter(ROUNDED.fullmatch, texts), None):
        raise refusal(column, rounded, "was rounded by a spreadsheet. Save dates as 2024-01-31.")
    if time_format in ("%s", "spreadsheet") or (time_format is None and all(map(is_number, texts))):
        as_numbers = number_readings(texts, decimal)
        readings = [times for each in as_numbers for times in numeric_readings(texts, each, time_format)]
    else:
        readings = written_readings(texts) if time_format is None else [in_format(texts, time_format)]
    kind = "date" if time_format is None else f"date in the format {time_format!r}"
    return only_reading(column, readings, are_past, kind, "time_format")
