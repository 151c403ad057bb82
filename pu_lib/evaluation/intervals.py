"""A mean with its 95% interval."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats


def interval(name: str, values: ArrayLike) -> dict[str, float]:
    """``name``, ``name_low`` and ``name_high``: the mean of the values, and Student's interval for it.

    A bootstrap's interval is too short for a handful of values. One value has no interval, which is NaN.
    """
    sample = np.asarray(values, dtype=float)
    mean = float(sample.mean()) if len(sample) else np.nan
    margin = float(stats.t.ppf(0.975, len(sample) - 1) * stats.sem(sample)) if len(sample) > 1 else np.nan
    return {name: mean, f"{name}_low": mean - margin, f"{name}_high": mean + margin}
