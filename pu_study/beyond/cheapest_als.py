"""The cheapest ALS that is level with the tuned one in validation. Speeds are compared at that quality."""

import pandas as pd

from pu_lib import Interactions
from pu_lib.evaluation.intervals import interval
from pu_lib.evaluation.search import Axis, Setting, best_setting, search
from pu_study.beyond.contest import validation_ndcg, validation_splits

# Ours: fewer factors get a short search of their own, and then fewer iterations are tried.
FACTORS, ITERATIONS, TRIALS = (16, 32, 64, 128, 256, 512), (3, 5, 10), 5


def cheapest_level(train: Interactions, tuned: Setting) -> Setting:
    """Level means that the paired interval of the gap, over validation users, is not wholly under 0."""
    splits = validation_splits(train)
    measured: dict[frozenset, pd.Series] = {}

    def ndcg(setting: Setting) -> pd.Series:
        if (key := frozenset(setting.items())) not in measured:
            measured[key] = validation_ndcg("als", setting, splits)
        return measured[key]

    def is_level(setting: Setting) -> bool:
        return interval("gap", ndcg(setting) - ndcg(tuned))["gap_high"] >= 0

    def retuned(factors: int) -> Setting:
        axes = {name: Axis(tuned[name], 2) for name in ("regularization", "alpha")}
        trials = search(lambda point: ndcg(point | {"factors": factors}).mean(), axes, TRIALS, in_turn=True)
        return best_setting(trials) | {"factors": factors}

    smaller = (retuned(factors) for factors in FACTORS if factors < tuned["factors"])
    small = next(filter(is_level, smaller), tuned)
    return next(filter(is_level, (small | {"iterations": n} for n in ITERATIONS)), small)
