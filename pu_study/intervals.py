"""Tables of means, with Student's 95% intervals."""

from collections.abc import Callable, Sequence

import pandas as pd

from pu_lib.evaluation.intervals import interval


def per_group(
    frame: pd.DataFrame, by: Sequence[str], describe: Callable[[pd.DataFrame], dict]
) -> pd.DataFrame:
    groups = frame.groupby(list(by), sort=False, dropna=False)
    return pd.DataFrame([dict(zip(by, key, strict=True)) | describe(group) for key, group in groups])


def means(frame: pd.DataFrame, by: Sequence[str], columns: Sequence[str], over: str = "user") -> pd.DataFrame:
    """For each group, the mean of each column over users (or seeds), with its interval."""
    units = (
        frame.groupby([*by, over], sort=False, dropna=False, observed=True)[list(columns)]
        .mean()
        .reset_index()
    )

    def describe(group: pd.DataFrame) -> dict[str, float]:
        return {name: value for column in columns for name, value in interval(column, group[column]).items()}

    return per_group(units, by, describe)


def paired(
    frame: pd.DataFrame, by: Sequence[str], column: str, against: object, compare: str = "method"
) -> pd.DataFrame:
    """``gain`` of each method over the one named ``against``, user by user, with its interval."""
    keys = [*by, "user"]
    baseline = frame[frame[compare] == against].groupby(keys)[column].mean().rename("baseline")
    joined = frame.join(baseline, on=keys, how="inner")
    return means(joined.assign(gain=joined[column] - joined["baseline"]), [*by, compare], ["gain"])


def with_gaps(
    frame: pd.DataFrame, by: Sequence[str], column: str, against: str, name: str = "gain"
) -> pd.DataFrame:
    """Each method's mean of ``column``, and under ``name`` its paired difference from the method ``against``."""
    gaps = paired(frame, by, column, against)
    return means(frame, [*by, "method"], [column]).merge(
        gaps.set_axis(gaps.columns.str.replace("gain", name), axis=1)
    )
