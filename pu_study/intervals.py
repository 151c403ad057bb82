"""Means with 95% bootstrap intervals."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pu_lib._common import Array

N_RESAMPLES = 2000


def resampled_means(values: ArrayLike) -> Array:
    """The mean of each of 2,000 redraws of the rows. Arrays of one length get the same redraws."""
    rows = np.asarray(values, dtype=float)
    return rows[np.random.default_rng(0).integers(len(rows), size=(N_RESAMPLES, len(rows)))].mean(axis=1)


def with_bounds(name: str, estimate: float, resampled: Array) -> dict[str, float]:
    low, high = np.percentile(resampled, [2.5, 97.5])
    return {name: float(estimate), f"{name}_low": float(low), f"{name}_high": float(high)}


def interval(name: str, values: ArrayLike) -> dict[str, float]:
    """``name``, ``name_low`` and ``name_high``: the mean of the values, and its interval."""
    return with_bounds(name, np.asarray(values, dtype=float).mean(), resampled_means(values))


def per_group(
    frame: pd.DataFrame, by: Sequence[str], describe: Callable[[pd.DataFrame], dict]
) -> pd.DataFrame:
    groups = frame.groupby(list(by), sort=False, dropna=False)
    return pd.DataFrame([dict(zip(by, key, strict=True)) | describe(group) for key, group in groups])


def means(frame: pd.DataFrame, by: Sequence[str], columns: Sequence[str], over: str = "user") -> pd.DataFrame:
    """For each group, the mean of each column over users (or seeds), with its interval."""

    def describe(group: pd.DataFrame) -> dict[str, float]:
        units = group.groupby(over)[list(columns)].mean()
        return {name: value for column in columns for name, value in interval(column, units[column]).items()}

    return per_group(frame, by, describe)


def paired(
    frame: pd.DataFrame, by: Sequence[str], column: str, against: object, compare: str = "method"
) -> pd.DataFrame:
    """``gain`` of each method over the one named ``against``, user by user, with its interval."""
    keys = [*by, "user"]
    baseline = frame[frame[compare] == against].groupby(keys)[column].mean().rename("baseline")
    joined = frame.join(baseline, on=keys, how="inner")
    return means(joined.assign(gain=joined[column] - joined["baseline"]), [*by, compare], ["gain"])
