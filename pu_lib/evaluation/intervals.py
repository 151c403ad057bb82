"""A mean with its 95% interval."""

import re

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

# The names of measures that lie between 0 and 1.
SHARES = re.compile(
    r"(precision|recall\d*|f1?|ndcg\d*|auc|prior|truth|estimate|popular)(_(true|hold_out|estimate|own_prior))?"
)


def interval(name: str, values: ArrayLike) -> dict[str, float]:
    """Give the mean of the values and Student's interval for it, as ``name``, ``name_low`` and ``name_high``.

    A bootstrap's interval would be too short for a handful of values. A single value has no interval, so its
    ends are NaN. The interval of a share, such as a recall, is cut off at 0 and 1.
    """
    sample = np.asarray(values, dtype=float)
    n = len(sample)
    mean = float(sample.mean()) if n else np.nan

    # mean ± t · s / √n, where s is the sample's standard deviation
    half_width = np.nan
    if n > 1:
        t = stats.t.ppf(0.975, df=n - 1)
        half_width = float(t * sample.std(ddof=1) / n**0.5)
    ends = np.array([mean - half_width, mean + half_width])

    is_share = SHARES.fullmatch(name) and mean <= 1 and (sample >= 0).all()
    if is_share:
        ends = ends.clip(0, 1)
    low, high = ends.tolist()
    return {name: mean, f"{name}_low": low, f"{name}_high": high}
