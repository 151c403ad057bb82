"""Tables of means, with Student's 95% intervals, and the one rule for gaps between tuned recommenders."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pu_lib.evaluation.intervals import interval

SMALL_SHARE = 0.05  # ours, and chosen after the results were known


def per_group(
    frame: pd.DataFrame, by: Sequence[str], describe: Callable[[pd.DataFrame], dict]
) -> pd.DataFrame:
    """Return a row for each group: its values of the columns ``by``, and what ``describe`` says of its rows."""
    rows = []
    for key, group in frame.groupby(list(by), sort=False, dropna=False):
        names = dict(zip(by, key, strict=True))
        rows.append(names | describe(group))
    return pd.DataFrame(rows)


def means(frame: pd.DataFrame, by: Sequence[str], columns: Sequence[str], over: str = "user") -> pd.DataFrame:
    """Return each group's mean of each column over users (or seeds), with its interval."""
    # A user's several rows are not independent, so they first become one.
    by_user = frame.groupby([*by, over], sort=False, dropna=False, observed=True)
    user_means = by_user[list(columns)].mean().reset_index()

    def describe(group: pd.DataFrame) -> dict[str, float]:
        row: dict[str, float] = {}
        for column in columns:
            row |= interval(column, group[column])
        return row

    return per_group(user_means, by, describe)


def paired(
    frame: pd.DataFrame, by: Sequence[str], column: str, against: object, compare: str = "method"
) -> pd.DataFrame:
    """Return the ``gain`` of each method over the one named ``against``, user by user, with its interval."""
    keys = [*by, "user"]
    baseline_rows = frame[frame[compare] == against]
    baseline = baseline_rows.groupby(keys)[column].mean().rename("baseline")
    joined = frame.join(baseline, on=keys, how="inner")
    gain = joined[column] - joined["baseline"]
    return means(joined.assign(gain=gain), [*by, compare], ["gain"])


def with_gaps(
    frame: pd.DataFrame, by: Sequence[str], column: str, against: str, name: str = "gain"
) -> pd.DataFrame:
    """Return each method's mean of ``column``, and as ``name`` its paired difference from the method ``against``."""
    scores = means(frame, [*by, "method"], [column])
    gaps = paired(frame, by, column, against)
    gaps.columns = gaps.columns.str.replace("gain", name)
    return scores.merge(gaps)


def judge_gap(scores: pd.Series, rival: pd.Series, by_search: ArrayLike = ()) -> dict[str, float | str]:
    """Apply lesson 08's rule to the lead of one tuned recommender over another.

    ``scores`` and ``rival`` hold a score for each user, and are paired by their index. ``by_search`` holds the mean
    lead in each separate search for settings. Leave it out where there was only one search.

    A gap is real if its interval excludes 0 and every search agrees with its sign. It is small if it is under 5%
    of the rival's score. The result has ``gap``, ``gap_low``, ``gap_high``, ``share`` (of the rival's score) and
    ``verdict``, which is "real", "real but small" or "not shown", with "(one search)" where that is so.
    """
    scores, rival = scores.dropna().align(rival.dropna(), join="inner")
    found = interval("gap", scores - rival)
    leads = np.asarray(by_search, dtype=float)

    excludes_zero = found["gap_low"] > 0 or found["gap_high"] < 0
    searches_agree = (np.sign(leads) == np.sign(found["gap"])).all()
    share = abs(found["gap"]) / rival.mean() if rival.mean() else np.inf

    if not (excludes_zero and searches_agree):
        verdict = "not shown"
    elif share < SMALL_SHARE:
        verdict = "real but small"
    else:
        verdict = "real"
    if len(leads) < 2:
        verdict += " (one search)"
    return {**found, "share": share, "verdict": verdict}
