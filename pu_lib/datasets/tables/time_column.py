"""Which column of a table says when each row happened."""

import re

import pandas as pd

from pu_lib.datasets.tables.column_names import TIME_NAMES, TIME_WORDS, has_word, is_named
from pu_lib.datasets.tables.doubts import Candidates, choice_among
from pu_lib.datasets.tables.evidence import describes_any, describes_users_or_items
from pu_lib.datasets.tables.values import NO_MEASUREMENT

MONTH = r"(\d\d?|(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*)"
WEEKDAY = r"([A-Za-z]{3,9},? )?"
WRITTEN_DATE = re.compile(
    rf"{WEEKDAY}(\d{{1,4}}[-/. ]{MONTH}|{MONTH} \d\d?)[-/., ]+\d{{2,4}}([ T,].{{0,30}})?"
)
DATE_IN_DIGITS = re.compile(r"\d{8,19}(\.\d+)?")  # such as 20240131, or an epoch time
CLOCK_ALONE = re.compile(r"(?i)\d\d?:\d\d[\d:.]*( ?[ap]m)?")


def may_hold_times(name: str, first_cells: list[str]) -> bool:
    """Tell from its name and its first cells whether a column could be the time."""
    filled = [cell for cell in first_cells if not NO_MEASUREMENT.fullmatch(cell)]

    def mostly(pattern: re.Pattern[str]) -> bool:
        return 2 * sum(bool(pattern.fullmatch(cell)) for cell in filled) > len(filled)

    if is_named(name, TIME_NAMES):
        return not mostly(CLOCK_ALONE)
    # A long number may be an order's, so it needs a name like a time's too.
    return mostly(WRITTEN_DATE) or (mostly(DATE_IN_DIGITS) and has_word(name, TIME_WORDS))


def time_candidates(
    names: list[str], rows: pd.DataFrame, all_names: list[str], users: list[pd.Series], items: list[pd.Series]
) -> Candidates:
    """Take the column that is named like a time, unless another could be it, or it is the item's own date."""
    named = [name for name in names if is_named(name, TIME_NAMES)]
    # A day of release, or the day on which a user joined, is not when a row happened.
    rivals = [
        name for name in names if name not in named and not describes_users_or_items(rows[name], users, items)
    ]
    possible = named + rivals
    if len(possible) > 1:
        why = ""
    elif not named:
        why = "the header has no time column."
    elif describes_any(rows[named[0]], items, users):
        why = f"{named[0]!r} is the same in all of an item's rows, so it may be the item's date, and not the like's."
    else:
        return Candidates(named)
    return Candidates([], choice_among("time", possible or names, rows, all_names, why))
