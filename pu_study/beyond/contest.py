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

# These numbers are our choices.
TEST_SEED = 0
N_SPLITS = 3
BUDGET = 30  # the number of trials in one search
ALS_BUDGET = 45  # ALS has the most settings, so it gets the most trials
MOST_FACTORS = 256  # ALS's time grows with their square, and with more the searches would take hours
MODELS = {
    "popularity": Popularity(),
    "cf": Neighbours(),
    "ease": EASE(),
    "als": ALS(),
    "lssvm": LSSVMRecommender(),
}
# Two plainer forms of the LS-SVM, whose searches may move only the costs. An axis is one setting's range.
FEWER_AXES = {"lssvm_equal_costs": COSTS | {"ratio": Axis(1, 1)}, "lssvm_costs_only": COSTS}
TUNED = ["cf", "ease", "als", *FEWER_AXES, "lssvm"]
# The first two are paper 1's. It does not use MovieLens, which gets Last.fm's number, untuned.
N_FEATURES = {"delicious": 1000, "lastfm": 15, "movielens": 15}
# The cut-down ALS: fewer factors get a short search of their own, and then fewer iterations are tried.
FEWER_FACTORS = (16, 32, 64, 128)
FEWER_ITERATIONS = (3, 5, 10)
TRIALS_FOR_A_SIZE = 5


class DirectMethod(Recommender):
    """Paper 1's whole method. Each user keeps their own columns, so no inverse is shared, and it is slow."""

    def __init__(self, n_features: int) -> None:
        self.n_features = n_features

    def learn(self, data: Interactions) -> None:
        self.catalogue_ = MergedCatalogue(data)

    def score_known(self, rows: Array) -> Array:
        items = np.arange(self.catalogue_.X.shape[0])
        scores = []
        for user in rows:
            s = self.catalogue_.labels(user)
            fold = FastFold(
                self.catalogue_, user, s, train=items, test=items
            )  # learn from all items, and score all
            scores.append(fold.direct_lssvm(self.n_features))
        return np.array(scores)


def build(method: str, setting: Setting) -> Recommender:
    """Return an unfitted recommender at this setting. The first word of ``method`` names the model."""
    model_name = method.split("_")[0]
    return with_setting(MODELS[model_name], setting)


def splits_of(data: Interactions, n_splits: int = N_SPLITS) -> list[HoldOut]:
    """Return the contest's splits into training likes and test likes, which are the same for every method."""
    return repeated_hold_out(data, n_splits, random_state=TEST_SEED)


def axes(method: str, train: Interactions) -> dict[str, Axis]:
    """Return the settings that a method's search may move, and the range of each."""
    if method in FEWER_AXES:
        return FEWER_AXES[method]
    usual = axes_of(build(method, {}), train, False, "random")
    if method == "als":
        return usual | {"factors": replace(usual["factors"], high=MOST_FACTORS)}
    return usual


def tune(method: str, train: Interactions, budget: int | None = None) -> pd.DataFrame:
    """Search for a method's settings as ``Tuned`` does, and return every trial."""
    if not budget:
        budget = ALS_BUDGET if method == "als" else BUDGET
    quality = validation_quality(build(method, {}), validation_splits(train))
    trials = search(quality, axes(method, train), budget)
    return as_table(method, trials)


def as_table(method: str, trials: Trials, measure: str = "ndcg10") -> pd.DataFrame:
    """Return a row for each trial, with its setting as JSON and its score."""
    rows = [{"method": method, "setting": json.dumps(setting), measure: score} for setting, score in trials]
    return pd.DataFrame(rows)


def chosen_settings(trials: pd.DataFrame, measure: str = "ndcg10") -> dict[str, Setting]:
    """Return each method's best setting, among the trials of one data set and split."""
    best_rows = trials.groupby("method", sort=False)[measure].idxmax()
    best = trials.loc[best_rows]
    return {
        method: json.loads(setting) for method, setting in zip(best["method"], best["setting"], strict=True)
    }


def contenders(dataset: str, settings: Mapping[str, Setting]) -> dict[str, Recommender]:
    """Return every recommender of the contest, unfitted: the tuned ones at these settings, and the untuned."""
    tuned = {method: build(method, setting) for method, setting in settings.items()}
    untuned = {
        "popularity": Popularity(),
        "lssvm_default": LSSVMRecommender(),
        "lssvm_paper_costs": LSSVMRecommender(0.9, 0.1),
        "lssvm_paper": DirectMethod(N_FEATURES[dataset]),
    }
    return tuned | untuned


def coverage_of(model: Recommender, train: Interactions) -> float:
    """Return the share of the items that are in somebody's top 10."""
    lists = clone(model).fit(train).recommend(n=10)
    return lists["item"].nunique() / len(train.items)


def on_each_split(models: Sequence[Recommender], splits: Sequence[HoldOut]) -> pd.DataFrame:
    """Test one method, which has a model for each split, and return a row for each user.

    A row has the user's means over the splits that test them, and their nDCG@10 in each, as ``split_1`` and so on.
    ``coverage`` is measured on the first split.
    """
    frames = []
    for number, (model, split) in enumerate(zip(models, splits, strict=True), start=1):
        frames.append(scores_by_user({"": model}, split).assign(split=f"split_{number}"))
    scores = pd.concat(frames)

    means = scores.groupby("user")[["ndcg10", "recall20"]].mean()
    means["coverage"] = coverage_of(models[0], splits[0].train)
    by_split = scores.pivot(index="user", columns="split", values="ndcg10")
    return means.join(by_split).round(4).reset_index()


def cheapest_level(train: Interactions, tuned: Setting) -> Setting:
    """Return the cheapest setting of ALS that is level with the tuned one.

    "Level" means that its paired gap to the tuned one, over the validation users, is not clearly under 0.
    """
    splits = validation_splits(train)

    def ndcg_by_user(setting: Setting) -> pd.Series:
        scores = scores_by_user({"als": build("als", setting)}, splits)
        return scores.groupby("user")["ndcg10"].mean()

    target = ndcg_by_user(tuned)

    def is_level(setting: Setting) -> bool:
        gap = interval("gap", ndcg_by_user(setting) - target)
        return gap["gap_high"] >= 0

    def retuned(factors: int) -> Setting:
        """Return the setting with this many factors, after a short search near the tuned penalty and weight."""
        sized = tuned | {"factors": factors}
        nearby = {name: Axis(tuned[name], 2) for name in ("regularization", "alpha")}
        trials = search(lambda point: ndcg_by_user(sized | point).mean(), nearby, TRIALS_FOR_A_SIZE)
        return sized | best_setting(trials)

    # First take the fewest factors that are level.
    smallest = tuned
    for factors in FEWER_FACTORS:
        if factors < tuned["factors"]:
            candidate = retuned(factors)
            if is_level(candidate):
                smallest = candidate
                break

    # Then take the fewest iterations that are level at that size.
    for iterations in FEWER_ITERATIONS:
        candidate = smallest | {"iterations": iterations}
        if is_level(candidate):
            return candidate
    return smallest


def short_contest(name: str, data: Interactions) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Run a contest of two splits and two trials, without ALS. Return its trials and its scores.

    It is for simulated data, which the committed settings do not suit.
    """
    splits = splits_of(data, 2)
    trials = []
    models_by_split = []
    for number, split in enumerate(splits):
        searches = [tune(method, split.train, budget=2) for method in TUNED if method != "als"]
        of_split = pd.concat(searches, ignore_index=True)
        trials.append(of_split.assign(split=number))
        models_by_split.append(contenders(name, chosen_settings(of_split)))

    scores = []
    for method in models_by_split[0]:
        models = [of_split[method] for of_split in models_by_split]
        scores.append(on_each_split(models, splits).assign(method=method))
    return pd.concat(trials).assign(dataset=name), pd.concat(scores).assign(dataset=name)


def results(study: Study, datasets: Sequence[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return what ``make tune`` saved: every trial, and every user's scores with their ``group``."""
    data = {name: study.interactions(name) for name in datasets}
    if study.simulated:
        contests = [short_contest(name, likes) for name, likes in data.items()]
        trials = pd.concat([its_trials for its_trials, _ in contests])
        scores = pd.concat([its_scores for _, its_scores in contests])
    else:
        trials = study.committed("tuning_trials")
        scores = study.committed("tuned_contest")

    grouped = []
    for name in datasets:
        rows = scores[scores["dataset"] == name]
        grouped.append(rows.assign(group=groups_of(data[name], rows["user"])))

    # A trial's setting is saved as JSON. Give each of the model's arguments a column instead.
    trials = trials[trials["dataset"].isin(datasets)].reset_index(drop=True)
    settings = pd.DataFrame(arguments(json.loads(setting)) for setting in trials["setting"])
    return trials.drop(columns="setting").join(settings), pd.concat(grouped, ignore_index=True)
