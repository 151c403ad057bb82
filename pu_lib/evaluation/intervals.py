"""A mean with its 95% interval."""

import re

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

SHARES = re.compile(
    r"(precision|recall\d*|f1?|ndcg\d*|auc|prior|truth|estimate|popular)(_(true|hold_out|estimate|own_prior))?"
)


def interval(name: str, values: ArrayLike) -> dict[str, float]:
    """``name``, ``name_low`` and ``name_high``: the mean of the values, and Student's interval for it.

    A bootstrap's interval is too short for a handful of values. One value has no interval, which is NaN.
    That of a share, such as a recall, is cut off at 0 and 1.
    """
    sample = np.asarray(values, dtype=float)
    mean = float(sample.mean()) if len(sample) else np.nan
    n = len(sample)
    margin = float(stats.t.ppf(0.975, n - 1) * sample.std(ddof=1) / n**0.5) if n > 1 else np.nan
    is_share = SHARES.fullmatch(name) and mean <= 1 and (sample >= 0).all()
    low, high = np.clip([mean - margin, mean + margin], *((0, 1) if is_share else (-np.inf, np.inf))).tolist()
    return {name: mean, f"{name}_low": low, f"{name}_high": high}
