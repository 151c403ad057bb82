"""The cheapest ALS that is level with the tuned one in validation. Speeds are compared at that quality."""

import pandas as pd

from pu_lib import Interactions, scores_by_user
from pu_lib.evaluation.intervals import interval
from pu_lib.evaluation.search import Axis, Setting, best_setting, search
from pu_lib.recommenders.tuned import validation_splits
from pu_study.beyond.contest import build

# Ours: fewer factors get a short search of their own, and then fewer iterations are tried.
FACTORS, ITERATIONS, TRIALS = (16, 32, 64, 128, 256, 512), (3, 5, 10), 5


def cheapest_level(train: Interactions, tuned: Setting) -> Setting:
    """Level means that the paired interval of the gap, over validation users, is not wholly under 0."""
    splits = validation_splits(train)

    def ndcg(setting: Setting) -> pd.Series:
        return scores_by_user({"als": build("als", setting)}, splits).groupby("user")["ndcg10"].mean()

    def is_level(setting: Setting) -> bool:
        return interval("gap", ndcg(setting) - target)["gap_high"] >= 0

    def retuned(factors: int) -> Setting:
        axes = {name: Axis(tuned[name], 2) for name in ("regularization", "alpha")}
        trials = search(lambda point: ndcg(point | {"factors": factors}).mean(), axes, TRIALS)
        return best_setting(trials) | {"factors": factors}

    target = ndcg(tuned)
    smaller = (retuned(factors) for factors in FACTORS if factors < tuned["factors"])
    small = next(filter(is_level, smaller), tuned)
    return next(filter(is_level, (small | {"iterations": n} for n in ITERATIONS)), small)
