"""Lesson 08's contest: the same splits for every recommender, and a search of its own in each."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace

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
from pu_lib.evaluation.hold_out import HoldOut, repeated_hold_out
from pu_lib.evaluation.intervals import interval
from pu_lib.evaluation.search import Axis, Setting, Trials, best_setting, search
from pu_lib.recommenders.settings import COSTS, arguments, axes_of, with_setting
from pu_lib.recommenders.tuned import validation_quality, validation_splits
from pu_study.lesson import Study
from pu_study.paper1.experiments import groups_of
from pu_study.paper1.fast_folds import FastFold, MergedCatalogue

# All ours. ALS has the most settings, so it gets the most trials. Its factors stop at 256, since its time grows with
# their square, and the searches would take hours.
TEST_SEED, N_SPLITS = 0, 3
BUDGET, ALS_BUDGET, MOST_FACTORS = 30, 45, 256
MODELS = {
    "popularity": Popularity(),
    "cf": Neighbours(),
    "ease": EASE(),
    "als": ALS(),
    "lssvm": LSSVMRecommender(),
}
FEWER_AXES = {"lssvm_equal_costs": COSTS | {"ratio": Axis(1, 1)}, "lssvm_costs_only": COSTS}
TUNED = ["cf", "ease", "als", *FEWER_AXES, "lssvm"]
# The first two are paper 1's. It does not use MovieLens, which gets Last.fm's number, untuned.
N_FEATURES = {"delicious": 1000, "lastfm": 15, "movielens": 15}
# The cut-down ALS: fewer factors get a short search of their own, and then fewer iterations are tried.
FEWER_FACTORS, FEWER_ITERATIONS, TRIALS_FOR_A_SIZE = (16, 32, 64, 128), (3, 5, 10), 5


class DirectMethod(Recommender):
    """Paper 1's whole method. Each user keeps their own columns, so no inverse is shared, and it is slow."""

    def __init__(self, n_features: int) -> None:
        self.n_features = n_features

    def learn(self, data: Interactions) -> None:
        self.catalogue_ = MergedCatalogue(data)

    def score_known(self, rows: Array) -> Array:
        items = np.arange(self.catalogue_.X.shape[0])
        folds = (FastFold(self.catalogue_, row, self.catalogue_.labels(row), items, items) for row in rows)
        return np.array([fold.direct_lssvm(self.n_features) for fold in folds])


def build(method: str, setting: Setting) -> Recommender:
    """An unfitted recommender. The first word of ``method`` names the model."""
    return with_setting(MODELS[method.split("_")[0]], setting)


def splits_of(data: Interactions, n_splits: int = N_SPLITS) -> list[HoldOut]:
    return repeated_hold_out(data, n_splits, random_state=TEST_SEED)


def axes(method: str, train: Interactions) -> dict[str, Axis]:
    found = FEWER_AXES.get(method) or axes_of(build(method, {}), train, False, "random")
    return found | {"factors": replace(found["factors"], high=MOST_FACTORS)} if method == "als" else found


def tune(method: str, train: Interactions, budget: int | None = None) -> pd.DataFrame:
    """Every trial of ``Tuned``'s search."""
    quality = validation_quality(build(method, {}), validation_splits(train))
    budget = budget or (ALS_BUDGET if method == "als" else BUDGET)
    return as_table(method, search(quality, axes(method, train), budget))


def as_table(method: str, trials: Trials, measure: str = "ndcg10") -> pd.DataFrame:
    return pd.DataFrame({"method": method, "setting": json.dumps(x), measure: score} for x, score in trials)


def chosen_settings(trials: pd.DataFrame, measure: str = "ndcg10") -> dict[str, Setting]:
    """Each method's best setting among the trials of one data set and split."""
    best = trials.loc[trials.groupby("method", sort=False)[measure].idxmax()]
    return dict(zip(best["method"], map(json.loads, best["setting"]), strict=True))


def contenders(dataset: str, settings: Mapping[str, Setting]) -> dict[str, Recommender]:
    return {method: build(method, setting) for method, setting in settings.items()} | {
        "popularity": Popularity(),
        "lssvm_default": LSSVMRecommender(),
        "lssvm_paper_costs": LSSVMRecommender(0.9, 0.1),
        "lssvm_paper": DirectMethod(N_FEATURES[dataset]),
    }


def on_each_split(models: Sequence[Recommender], splits: Sequence[HoldOut]) -> pd.DataFrame:
    """Each user's means over the splits that test them, and their nDCG@10 in each, as ``split_1`` and so on.

    Each split has a model of its own. ``coverage`` is the share of the first one's items that are in any top 10.
    """
    scores = pd.concat(
        scores_by_user({"": model}, split).assign(split=f"split_{number}")
        for number, (model, split) in enumerate(zip(models, splits, strict=True), start=1)
    )
    train = splits[0].train
    coverage = clone(models[0]).fit(train).recommend(n=10)["item"].nunique() / len(train.items)
    means = scores.groupby("user")[["ndcg10", "recall20"]].mean().assign(coverage=coverage)
    return means.join(scores.pivot(index="user", columns="split", values="ndcg10")).round(4).reset_index()


def cheapest_level(train: Interactions, tuned: Setting) -> Setting:
    """The cheapest ALS whose paired gap to the tuned one, over validation users, is not clearly under 0."""
    splits = validation_splits(train)

    def ndcg(setting: Setting) -> pd.Series:
        return scores_by_user({"als": build("als", setting)}, splits).groupby("user")["ndcg10"].mean()

    def is_level(setting: Setting) -> bool:
        return interval("gap", ndcg(setting) - target)["gap_high"] >= 0

    def retuned(factors: int) -> Setting:
        sized = tuned | {"factors": factors}
        nearby = {x: Axis(tuned[x], 2) for x in ("regularization", "alpha")}
        return sized | best_setting(
            search(lambda point: ndcg(sized | point).mean(), nearby, TRIALS_FOR_A_SIZE)
        )

    target = ndcg(tuned)
    smaller = (retuned(factors) for factors in FEWER_FACTORS if factors < tuned["factors"])
    small = next(filter(is_level, smaller), tuned)
    return next(filter(is_level, (small | {"iterations": n} for n in FEWER_ITERATIONS)), small)


def short_contest(name: str, data: Interactions) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A few trials and their test, for a stand-in, which the committed settings do not suit."""
    splits = splits_of(data, 2)
    trials = [
        pd.concat([tune(method, split.train, 2) for method in TUNED if method != "als"], ignore_index=True)
        for split in splits
    ]
    models = [contenders(name, chosen_settings(rows)) for rows in trials]
    scores = [
        on_each_split([each[method] for each in models], splits).assign(method=method) for method in models[0]
    ]
    numbered = [rows.assign(split=number) for number, rows in enumerate(trials)]
    return pd.concat(numbered).assign(dataset=name), pd.concat(scores).assign(dataset=name)


def results(study: Study, datasets: Sequence[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Every trial, and every user's scores and ``group``, from ``make tune``."""
    data = {name: study.interactions(name) for name in datasets}
    if study.simulated:
        trials, scores = map(pd.concat, zip(*(short_contest(*each) for each in data.items()), strict=True))
    else:
        trials, scores = study.committed("tuning_trials"), study.committed("tuned_contest")
    grouped = [
        scores[scores["dataset"] == name].assign(
            group=lambda rows, name=name: groups_of(data[name], rows["user"])
        )
        for name in datasets
    ]
    trials = trials[trials["dataset"].isin(datasets)].reset_index(drop=True)
    settings = pd.DataFrame(arguments(json.loads(setting)) for setting in trials["setting"])
    return trials.drop(columns="setting").join(settings), pd.concat(grouped, ignore_index=True)
