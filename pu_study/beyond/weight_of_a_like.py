"""Does ALS need its weight of a like? Lesson 08 compares a weight of 1 with the weight that the contest chose.

It covers the contest's first split only, at the number of factors that the contest chose there. Each weight gets the
same short search on the validation split, so that neither is judged at a penalty that suits the other.
"""

import json

import pandas as pd

from pu_lib import ALS, Interactions, scores_by_user
from pu_lib.evaluation.hold_out import HoldOut
from pu_lib.evaluation.search import Axis, Setting, best_setting, search
from pu_lib.recommenders.tuned import validation_quality, validation_splits
from pu_study.beyond.contest import build

# These numbers are our choices.
# Scaling gets a search of its own on Delicious only, where the contest found that it matters.
PENALTY_TRIALS = 7
SCALING_TRIALS = 10
SCALING = Axis(0, 0.25, -1, 1, linear=True)
WITH_SCALING = {"delicious": True, "lastfm": False}
METHODS = ["als_weight_1", "als_tuned_weight"]


def first_setting(method: str, tuned: Setting) -> Setting:
    """Return where a search starts: at the contest's setting, or at a weight of 1 with the default penalty."""
    unscaled = tuned | {"popularity_scaling": 0.0}
    if method == "als_tuned_weight":
        return unscaled
    return unscaled | {"alpha": 1.0, "regularization": ALS().regularization}


def retuned(start: Setting, train: Interactions, with_scaling: bool) -> Setting:
    """Return ``start``, with the penalty (and, if asked, ``popularity_scaling``) that does best on validation."""
    quality = validation_quality(build("als", start), validation_splits(train))
    penalty = {"regularization": Axis(start["regularization"], 3)}
    if with_scaling:
        trials = search(quality, {"popularity_scaling": SCALING, **penalty}, SCALING_TRIALS)
    else:
        trials = search(quality, penalty, PENALTY_TRIALS)
    return start | best_setting(trials)


def tested(setting: Setting, split: HoldOut) -> pd.DataFrame:
    """Return each user's nDCG@10 on the hidden likes, beside the setting."""
    scores = scores_by_user({"als": build("als", setting)}, split)
    return scores[["user", "ndcg10"]].round(4).assign(setting=json.dumps(setting))


def scores_of(method: str, tuned: Setting, split: HoldOut, with_scaling: bool) -> pd.DataFrame:
    """Return each user's test score for one of ``METHODS``. ``scaled`` says whether the search could use scaling."""
    plain = retuned(first_setting(method, tuned), split.train, with_scaling=False)
    tables = [tested(plain, split).assign(scaled=False)]
    if with_scaling:
        scaled = retuned(plain, split.train, with_scaling=True)
        tables.append(tested(scaled, split).assign(scaled=True))
    return pd.concat(tables).assign(method=method)
