"""Notebook 08's contest: the same splits, and the same number of trials, for every recommender."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from pu_lib import (
    ALS,
    EASE,
    Interactions,
    LSSVMRecommender,
    Neighbours,
    Popularity,
    Recommender,
    scores_by_user,
)
from pu_lib._common import Array
from pu_lib.evaluation.hold_out import HoldOut, hold_out, repeated_hold_out
from pu_lib.evaluation.intervals import interval
from pu_lib.evaluation.search import Axis, Setting, Trials, best_setting, search
from pu_lib.recommenders.settings import COSTS, arguments, axes_of, with_setting
from pu_lib.recommenders.tuned import validation_quality, validation_splits
from pu_study.paper1.experiments import groups_of
from pu_study.paper1.fast_folds import FastFold, MergedCatalogue

# All ours, and fixed before any test score was seen.
TEST_SEED = 0
BUDGET = 30
MODELS = {
    "popularity": Popularity(),
    "cf": Neighbours(),
    "ease": EASE(),
    "als": ALS(),
    "lssvm": LSSVMRecommender(),
}
FEWER_AXES = {"lssvm_equal_costs": COSTS | {"ratio": Axis(1, 1)}, "lssvm_costs_only": COSTS}
TUNED = ["cf", "ease", "als", *FEWER_AXES, "lssvm"]


def build(method: str, setting: Setting) -> Recommender:
    """An unfitted recommender. The first word of ``method`` names the model."""
    return with_setting(MODELS[method.split("_")[0]], setting)


def final_split(data: Interactions) -> HoldOut:
    """The first of the five splits. Settings are chosen within its training part."""
    return hold_out(data, TEST_SEED)


def tune(method: str, train: Interactions, budget: int = BUDGET) -> pd.DataFrame:
    """Every trial of ``Tuned``'s search."""
    model = build(method, {})
    axes = FEWER_AXES.get(method) or axes_of(model, train, False, "random")
    return as_table(method, search(validation_quality(model, validation_splits(train)), axes, budget))


def as_table(method: str, trials: Trials, measure: str = "ndcg10") -> pd.DataFrame:
    return pd.DataFrame({"method": method, "setting": json.dumps(x), measure: score} for x, score in trials)


def chosen_settings(trials: pd.DataFrame, measure: str = "ndcg10") -> dict[str, Setting]:
    """Each method's best setting among one data set's trials."""
    best = trials.loc[trials.groupby("method", sort=False)[measure].idxmax()]
    return dict(zip(best["method"], map(json.loads, best["setting"]), strict=True))


def contenders(dataset: str, settings: Mapping[str, Setting]) -> dict[str, Recommender]:
    return {method: build(method, setting) for method, setting in settings.items()} | {
        "popularity": Popularity(),
        "lssvm_default": LSSVMRecommender(),
        "lssvm_paper_costs": LSSVMRecommender(0.9, 0.1),
        "lssvm_paper": DirectMethod(N_FEATURES[dataset]),
    }


def on_each_split(model: Recommender, splits: Sequence[HoldOut]) -> pd.DataFrame:
    """Each user's means over the splits that test them, and their nDCG@10 in each, as ``split_1`` and so on.

    ``coverage`` is the share of the first split's items that are in any top 10.
    """
    scores, train = scores_by_user({"": model}, splits), splits[0].train
    coverage = clone(model).fit(train).recommend(n=10)["item"].nunique() / len(train.items)
    each = scores.pivot(index="user", columns="split", values="ndcg10").rename(
        columns=lambda n: f"split_{n + 1}"
    )
    means = scores.groupby("user")[["ndcg10", "recall20"]].mean().assign(coverage=coverage)
    return means.join(each).round(4).reset_index()


def short_trials(splits: Mapping[str, HoldOut]) -> pd.DataFrame:
    """A few trials for the stand-ins, which the committed settings do not suit."""
    searches = [(name, method) for name in splits for method in TUNED if method != "als"]
    return pd.concat(tune(method, splits[name].train, 4).assign(dataset=name) for name, method in searches)


def results(study: Any, datasets: Sequence[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Every trial, and every user's scores and ``group``, from ``make tune``. Stand-ins get a short contest."""
    data = cache(study.interactions)
    trials = study.committed(
        "tuning_trials", stand_in=lambda: short_trials({name: final_split(data(name)) for name in datasets})
    ).reset_index(drop=True)

    def short_contest() -> pd.DataFrame:
        return pd.concat(
            on_each_split(model, repeated_hold_out(data(name), 2)).assign(dataset=name, method=method)
            for name, rows in trials.groupby("dataset")
            for method, model in contenders(name, chosen_settings(rows)).items()
        )

    scores = study.committed("tuned_contest", stand_in=short_contest)
    of_each = (scores[scores["dataset"] == name] for name in datasets)
    grouped = [
        rows.assign(group=groups_of(data(name), rows["user"]))
        for name, rows in zip(datasets, of_each, strict=True)
    ]
    settings = pd.DataFrame(arguments(json.loads(setting)) for setting in trials["setting"])
    return trials.drop(columns="setting").join(settings), pd.concat(grouped, ignore_index=True)


# The first two are the paper's. It does not use MovieLens, which gets Last.fm's number, untuned.
N_FEATURES = {"delicious": 1000, "lastfm": 15, "movielens": 15}


class DirectMethod(Recommender):
    """Each user keeps their own columns, so no inverse is shared, and it is slow."""

    def __init__(self, n_features: int) -> None:
        self.n_features = n_features

    def learn(self, data: Interactions) -> None:
        self.catalogue_ = MergedCatalogue(data)

    def score_known(self, rows: Array) -> Array:
        items = np.arange(self.catalogue_.X.shape[0])
        folds = (FastFold(self.catalogue_, row, self.catalogue_.labels(row), items, items) for row in rows)
        return np.array([fold.direct_lssvm(self.n_features) for fold in folds])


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
