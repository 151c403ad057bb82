"""The hold-out comparison: the same splits, and the same number of trials, for every recommender."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from pu_lib.datasets.interactions import Interactions
from pu_lib.datasets.loaders import MovieLens
from pu_lib.evaluation.hold_out import HoldOut, hold_out
from pu_lib.evaluation.search import Axis, Setting, search
from pu_lib.evaluation.validation import evaluate, of_catalogue
from pu_lib.recommenders.als import ALS
from pu_lib.recommenders.base import Recommender
from pu_lib.recommenders.baselines import Neighbours, Popularity
from pu_lib.recommenders.ease import EASE
from pu_lib.recommenders.lssvm import LSSVMRecommender
from pu_lib.recommenders.settings import COSTS as COST_AXES

# All ours, and fixed before any test score was seen.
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


def arguments(setting: Setting) -> dict[str, Any]:
    """A point of a search as a model's arguments: the LS-SVM's search varies the ratio C₊/C₋, and not C₊."""
    options = dict(setting)
    return {"c_pos": options.pop("ratio") * options["c_neg"]} | options if "ratio" in options else options


def build(method: str, setting: Setting) -> Recommender:
    """An unfitted recommender, from a point of its search."""
    models = {"popularity": Popularity, "cf": Neighbours, "ease": EASE, "als": ALS, "lssvm": LSSVMRecommender}
    return models["lssvm" if method.startswith("lssvm") else method](**arguments(setting))


def final_split(data: Interactions) -> HoldOut:
    return hold_out(data, np.random.default_rng(TEST_SEED))


def validation_splits(train: Interactions, by: Any = "random", n_splits: int | None = None) -> list[HoldOut]:
    """Few users get several random splits."""
    n_splits = n_splits or (1 if by == "time" else min(3, -(-MIN_VALIDATION_USERS // len(train.users))))
    return [
        hold_out(train, np.random.default_rng([TEST_SEED, 1 + repeat]), by=by) for repeat in range(n_splits)
    ]


def validation_ndcg(
    method: str, setting: Setting, splits: list[HoldOut], features: pd.DataFrame | None = None
) -> pd.Series:
    """Each user's mean over the splits."""
    scores = [
        evaluate(
            build(method, setting).fit(
                split.train, None if features is None else of_catalogue(features, split)
            ),
            split,
        )
        for split in splits
    ]
    return pd.concat(scores).groupby("user")["ndcg10"].mean()


def tune(method: str, train: Interactions, budget: int = BUDGET) -> pd.DataFrame:
    """Every trial of the search, scored on validation splits of ``train``."""
    splits = validation_splits(train)

    def quality(setting: Setting) -> float:
        return float(np.mean([validation_ndcg(method, setting, [split]).mean() for split in splits]))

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


def short_trials(splits: Mapping[str, HoldOut]) -> pd.DataFrame:
    """A few trials for the stand-ins, which the committed settings do not suit."""
    searches = [(name, method) for name in splits for method in AXES if method != "als"]
    return pd.concat(tune(method, splits[name].train, 4).assign(dataset=name) for name, method in searches)
