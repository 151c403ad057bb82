"""Recent popularity, in which a like counts half as much for every half-life of its age."""

from math import ceil

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from pu_lib._common import Array, check_positive
from pu_lib.datasets.interactions import Interactions, are_moments, check_times, first_rows

DAY = 24 * 3600  # in seconds
TINY_COUNT = 1e-6  # smaller counts would round to a tie
# All ours. Strays are among this share of the latest rows. They follow a gap of over FAR_DAYS, which is also over
# FAR_TIMES the longest usual gap. They come from at most this many users, and at most this share of all users.
FEW_ROWS = 0.05
FAR_DAYS = 30
FAR_TIMES = 3
FEW_USERS = 5
FEW_OF_ALL_USERS = 0.05


def recent_like_counts(data: Interactions, half_life: float) -> Array:
    """Count each item's likes, where a like counts 2^(-age / half-life). Both are in days."""
    check_positive("half_life", half_life)
    pairs = first_rows(check_times(data, "half_life"))
    halvings = ages_in_days(pairs) / half_life

    # The log also has dislikes, and may have users and items that were cut from the data.
    columns = data.items.get_indexer(pairs["item"])
    is_known = pairs["user"].isin(data.users).to_numpy() & (columns >= 0)
    is_counted = pairs["like"].to_numpy() & is_known

    # Add up in logarithms, since a very old like counts less than the smallest float.
    log2_counts = np.full(len(data.items), -np.inf)
    np.logaddexp2.at(log2_counts, columns[is_counted], -halvings[is_counted])
    return counts_in_order(log2_counts)


def counts_in_order(log2_counts: Array) -> Array:
    """Turn logarithms into counts. Tiny counts are spread out evenly under ``TINY_COUNT``, to keep their order."""
    counts = 2**log2_counts
    is_tiny = (counts < TINY_COUNT) & (log2_counts > -np.inf)
    distinct, rank = np.unique(log2_counts[is_tiny].round(9), return_inverse=True)
    counts[is_tiny] = TINY_COUNT * (rank + 1) / (len(distinct) + 1)
    return counts


def ages_in_days(rows: pd.DataFrame) -> Array:
    """Give the age of each row of a log. A stray from the future has the age 0."""
    times = rows["time"]
    if not are_moments(times):
        raise ValueError(
            f"half_life is in days, but times such as {times.iloc[0]} have no known unit: they are not seconds "
            'since 1970. Make them dates, as in pandas.to_datetime(times, unit="ms") or unit="D".'
        )
    seconds = times if is_numeric_dtype(times) else (times - times.iloc[0]).dt.total_seconds()
    days = seconds.to_numpy(float) / DAY
    user_numbers, _ = pd.factorize(rows["user"])
    return np.maximum(present_day(days, user_numbers) - days, 0)


def present_day(days: Array, users: Array) -> float:
    """Find the latest day that is not a stray, such as a mistyped year.

    Strays lie far after the other rows, and come from very few users. If many users return after a long
    gap, the gap was a real pause, such as a holiday.
    """
    order = np.argsort(days)
    days, users = days[order], users[order]

    # Find the long gaps among the latest rows. The earliest rows may be strays too, so their gaps are not usual.
    gaps = np.diff(days)
    n_few = int(FEW_ROWS * len(days))
    first_late_gap = len(gaps) - n_few
    longest_usual_gap = gaps[n_few:first_late_gap].max(initial=0)
    is_long = gaps[first_late_gap:] > max(FAR_DAYS, FAR_TIMES * longest_usual_gap)
    rows_after_a_gap = first_late_gap + np.flatnonzero(is_long) + 1

    # Those gaps cut the rows into stretches. Going back from the last, skip each that has very few users.
    very_few = min(FEW_USERS, ceil(FEW_OF_ALL_USERS * len(np.unique(users))))
    end = len(days)
    for start in reversed(rows_after_a_gap):
        if len(np.unique(users[start:end])) > very_few:
            break
        end = start
    return float(days[end - 1])
