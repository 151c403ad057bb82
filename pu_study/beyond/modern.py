"""The hold-out comparison: the same splits, and the same number of trials, for every recommender."""

import json
from collections.abc import Mapping

import numpy as np
import pandas as pd

from pu_lib.datasets.interactions import Interactions
from pu_lib.datasets.loaders import MovieLens
from pu_lib.evaluation.hold_out import HoldOut, hold_out
from pu_lib.evaluation.search import Axis, Setting, search
from pu_lib.evaluation.validation import evaluate
from pu_lib.recommenders.als import ALS
from pu_lib.recommenders.base import Recommender
from pu_lib.recommenders.baselines import Neighbours, Popularity
from pu_lib.recommenders.ease import EASE
from pu_lib.recommenders.lssvm import LSSVMRecommender
from pu_lib.recommenders.lssvm_search import COST_AXES

TEST_SEED = 0
BUDGET = 30
LIKE_FROM = 4.0
MIN_VALIDATION_USERS = 1500

AXES = {
    "cf": {"n_neighbors": Axis(32, 2, low=1, whole=True)},
    "ease": {"regularization": Axis(100, 3)},
    # Time grows with the square of the factors. 1,024 is over half the users of every data set here.
    "als": {"regularization": Axis(10, 3), "alpha": Axis(4, 3), "factors": Axis(64, 2, 1, 1024, whole=True)},
    "lssvm_costs_only": COST_AXES,
    "lssvm": COST_AXES
    | {
        "popularity_scaling": Axis(0, 0.15, -1, 1, linear=True),
        "popularity_weighting": Axis(0, 0.15, -1, 1, linear=True),
    },
}


def movie_likes(movielens: MovieLens) -> Interactions:
    return Interactions.from_frame(movielens.ratings[movielens.ratings["rating"] >= LIKE_FROM])


def build(method: str, setting: Setting) -> Recommender:
    """An unfitted recommender, from a point of its search."""
    if method.startswith("lssvm"):
        options = {name: value for name, value in setting.items() if name != "ratio"}
        return LSSVMRecommender().set_params(c_pos=setting["ratio"] * setting["c_neg"], **options)
    return {"popularity": Popularity, "cf": Neighbours, "ease": EASE, "als": ALS}[method]().set_params(
        **setting
    )


def final_split(data: Interactions) -> HoldOut:
    return hold_out(data, np.random.default_rng(TEST_SEED))


def tune(method: str, train: Interactions, budget: int = BUDGET) -> pd.DataFrame:
    """Every trial of the search, scored on validation splits of ``train``. Few users get several splits."""
    n_splits = min(3, -(-MIN_VALIDATION_USERS // len(train.users)))
    splits = [hold_out(train, np.random.default_rng([TEST_SEED, 1 + repeat])) for repeat in range(n_splits)]

    def quality(setting: Setting) -> float:
        model = build(method, setting)
        return float(np.mean([evaluate(model.fit(split.train), split)["ndcg10"].mean() for split in splits]))

    trials = search(quality, AXES[method], budget)
    return pd.DataFrame(
        [{"method": method, "setting": json.dumps(setting), "ndcg10": ndcg} for setting, ndcg in trials]
    )


def chosen_settings(trials: pd.DataFrame) -> dict[str, Setting]:
    """Each method's best setting among one data set's trials."""
    best = trials.loc[trials.groupby("method", sort=False)["ndcg10"].idxmax()]
    return {
        method: json.loads(setting) for method, setting in zip(best["method"], best["setting"], strict=True)
    }


def compare(models: Mapping[str, Recommender], split: HoldOut) -> pd.DataFrame:
    """A row for each method and tested user. ``coverage`` is the share of the catalogue in anybody's top 10."""
    frames = []
    for method, model in models.items():
        model.fit(split.train)
        coverage = model.recommend(n=10)["item"].nunique() / len(split.train.items)
        frames.append(evaluate(model, split).assign(method=method, coverage=coverage))
    return pd.concat(frames, ignore_index=True)[["method", "user", "ndcg10", "recall20", "coverage"]]
