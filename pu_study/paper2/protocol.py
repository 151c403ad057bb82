"""Paper 2's protocol: from one user's ratings to a PU problem on genres, and its test scores."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.svm import SVC

from pu_lib import PEBL, ElkanNoto
from pu_lib._common import Array, round_for_ties
from pu_lib.datasets.loaders import MovieLens
from pu_lib.evaluation.metrics import f_measure
from pu_lib.learners.cikl import estimate_negative_share, negative_share
from pu_lib.learners.support.degenerate import DegenerateFitWarning
from pu_study.paper2.fast_fits import FastCiKL, FastLogistic
from pu_study.parallel import Records, collect, method_columns

PAPER_USERS = [
    20055,
    33844,
    80974,
    107650,
    109731,
    143049,
    162516,
]  # the paper's text misprints 143049 as 143409
PAPER_PRIOR = 0.38  # section 5.2


def drop_rare_movies(data: MovieLens, min_ratings: int) -> MovieLens:
    """Keep the movies that have a genre and enough ratings."""
    counts = data.ratings["item"].value_counts().reindex(data.genres.index, fill_value=0)
    kept = data.genres.index[(counts >= min_ratings) & data.genres.any(axis=1)]
    if kept.empty:
        raise ValueError(f"No movie has a genre and {min_ratings:,} ratings.")
    return MovieLens(data.ratings[data.ratings["item"].isin(kept)], data.titles[kept], data.genres.loc[kept])


def as_in_the_paper(data: MovieLens, name: str) -> tuple[MovieLens, list[int]]:
    """The filtered data and seven users: the paper's on MovieLens 25M, and else the heaviest raters."""
    data = drop_rare_movies(data, 1000 if name == "ml-25m" else 5)
    counts = data.ratings.groupby("user").size()
    if name != "ml-25m":
        return data, sorted(counts.nlargest(7).index.tolist())
    if missing := [user for user in PAPER_USERS if user not in counts.index]:
        raise ValueError(f"This ml-25m has no ratings by the paper's users {missing}.")
    return data, PAPER_USERS


def choice_list(movies: pd.Index, size: int, seed: int) -> pd.Index:
    return movies[np.random.default_rng(seed).permutation(len(movies))[:size]]


def merge_equal_genres(
    ratings: pd.Series, genres: pd.DataFrame, offered: pd.Index, like_from: float
) -> pd.DataFrame:
    """One row for each set of genres among a user's movies, with ``movies``, ``like``, ``labelled``, ``rating``."""
    flags = genres.loc[ratings.index].to_numpy()
    as_numbers = flags @ 2 ** np.arange(flags.shape[1], dtype=np.int64)[::-1]
    _, first, row = np.unique(as_numbers, return_index=True, return_inverse=True)
    liked = ratings.to_numpy() >= like_from
    picked = liked & ratings.index.isin(offered)
    movies, likes, picks = (np.bincount(row, weights) for weights in (None, liked, picked))
    like = 2 * likes > movies
    labelled = like & (picks > 0)
    mean_pick = np.bincount(row, picked * ratings.to_numpy()) / np.maximum(picks, 1)
    rating = np.where(labelled, np.floor(2 * mean_pick + 0.5) / 2, np.nan)
    return pd.DataFrame(flags[first], columns=genres.columns).assign(
        movies=movies, like=like, labelled=labelled, rating=rating
    )


@dataclass(frozen=True, eq=False)
class Task:
    """One user's problem. ``y`` is the true class of each training row, which PU methods must not read."""

    X: Array
    s: Array
    y: Array
    ratings: Array
    X_test: Array
    y_test: Array

    @property
    def label_frequency(self) -> float:
        return float(self.s.sum() / self.y.sum())

    @property
    def label_frequency_in_all_rows(self) -> float:
        return float(self.s.sum() / (self.y.sum() + self.y_test.sum()))

    @property
    def is_usable(self) -> bool:
        return bool(
            self.s.sum() >= 2 and (~self.s).sum() >= 2 and not self.y.all() and 0 < self.y_test.mean() < 1
        )


def split_rows(rows: pd.DataFrame, rng: np.random.Generator, label_after_merge: bool = False) -> Task:
    """Labelled rows train, and the unlabeled are halved. ``label_after_merge`` deals the labels out anew."""
    X = rows.drop(columns=["movies", "like", "labelled", "rating"]).to_numpy(float)
    y, s, ratings = (rows[name].to_numpy(copy=True) for name in ("like", "labelled", "rating"))
    if label_after_merge:
        shuffled = rng.permutation(np.flatnonzero(y))
        s[y], ratings[y] = s[shuffled], ratings[shuffled]
    unlabeled = rng.permutation(np.flatnonzero(~s))
    test, rest = unlabeled[: len(unlabeled) // 2], unlabeled[len(unlabeled) // 2 :]
    train = rng.permutation(np.r_[np.flatnonzero(s), rest])
    return Task(X[train], s[train], y[train], ratings[train], X[test], y[test])


def user_tasks(
    data: MovieLens,
    user: int,
    seeds: Sequence[int],
    like_from: float = 3,
    list_size: int = 500,
    label_after_merge: bool = False,
) -> list[Task]:
    ratings = data.ratings[data.ratings["user"] == user].set_index("item")["rating"]
    tasks = []
    for seed in seeds:
        rows = merge_equal_genres(
            ratings, data.genres, choice_list(data.genres.index, list_size, seed), like_from
        )
        tasks.append(split_rows(rows, np.random.default_rng([seed, user]), label_after_merge))
    return tasks


class AlwaysLike:
    def decision_function(self, X: Array) -> Array:
        return np.ones(len(X))


@dataclass
class Coin:
    """A control that learns nothing, and says "like" about as often as CiKL does."""

    seed: int
    share_of_yes: float = 0.95

    def decision_function(self, X: Array) -> Array:
        return self.share_of_yes - np.random.default_rng(self.seed).random(len(X))


def elkan_noto(task: Task, label_frequency: float | None) -> ElkanNoto:
    return ElkanNoto(FastLogistic(), label_frequency, random_state=0).fit(task.X, task.s)


METHODS: dict[str, Callable[[Task], Any]] = {
    "golden_standard": lambda task: SVC(kernel="rbf").fit(task.X, task.y),
    "elkan_noto": lambda task: elkan_noto(task, task.label_frequency),
    "elkan_noto_estimated": lambda task: elkan_noto(task, None),
    "pebl": lambda task: PEBL().fit(task.X, task.s),
    "cikl_single": lambda task: FastCiKL(task.X, task.s),
    "cikl_multi": lambda task: FastCiKL(task.X, task.s, ratings=task.ratings),
    "cikl_prior": lambda task: FastCiKL(task.X, task.s, negative_share(PAPER_PRIOR, task.s)),
    "cikl_auto": lambda task: FastCiKL(task.X, task.s, estimate_negative_share(task.X, task.s, 0)),
    "always_like": lambda task: AlwaysLike(),
}
# Other fair readings of what the paper leaves open. Each name starts with that of the method which it may replace.
READINGS: dict[str, Callable[[Task], Any]] = {
    "elkan_noto_all_rows": lambda task: elkan_noto(task, task.label_frequency_in_all_rows),
    "pebl_balanced": lambda task: PEBL(class_weight="balanced").fit(task.X, task.s),
    "pebl_cost_10": lambda task: PEBL(C=10).fit(task.X, task.s),
}


def quietly(fit: Callable[[Task], Any], task: Task) -> Any:
    """On genres most fits are degenerate, which is a finding here, and not thousands of warnings."""
    with warnings.catch_warnings(action="ignore", category=DegenerateFitWarning):
        return fit(task)


def measure(truth: Array, scores: Array) -> dict[str, float]:
    hits, said_like = (truth & (scores > 0)).sum(), (scores > 0).sum()
    precision, recall = hits / max(said_like, 1), hits / truth.sum()
    rounded = round_for_ties(scores)
    auc = np.sign(rounded[truth, None] - rounded[~truth]).mean() / 2 + 0.5  # a tie counts half
    return {"f1": f_measure(precision, recall), "precision": precision, "recall": recall, "auc": auc}


def run(
    data: MovieLens,
    users: Sequence[int],
    methods: Mapping[Any, Callable[[Task], Any]],
    n_seeds: int,
    **options: Any,
) -> tuple[pd.DataFrame, int]:
    """A row for each user, seed and method, and the number of (user, seed) runs that had to be skipped.

    ``methods`` maps a name, or a (name, setting) pair, to a function from a task to a fitted model.
    ``options`` are those of ``user_tasks``.
    """
    data = MovieLens(data.ratings[data.ratings["user"].isin(users)], data.titles, data.genres)

    def one_run(job: tuple[int, int]) -> Records:
        user, seed = job
        (task,) = user_tasks(data, user, [seed], **options)
        return [
            method_columns(key)
            | {"user": user, "seed": seed}
            | measure(task.y_test, quietly(fit, task).decision_function(task.X_test))
            for key, fit in methods.items()
            if task.is_usable
        ]

    results = collect(one_run, list(product(users, range(n_seeds))), "runs")
    if results.empty:
        raise ValueError("Every run was skipped, for having one class or under two labelled rows.")
    return results, len(users) * n_seeds - len(results) // len(methods)


def labelling(data: MovieLens, users: Sequence[int], n_seeds: int, like_from: float) -> pd.DataFrame:
    """For each run: how often liked rows of one movie and of several are labelled, and how far off c is estimated."""
    data = MovieLens(data.ratings[data.ratings["user"].isin(users)], data.titles, data.genres)

    def one_run(job: tuple[int, int]) -> Records:
        user, seed = job
        (task,) = user_tasks(data, user, [seed], like_from)
        if not task.is_usable:
            return []
        ratings = data.ratings[data.ratings["user"] == user].set_index("item")["rating"]
        rows = merge_equal_genres(ratings, data.genres, choice_list(data.genres.index, 500, seed), like_from)
        liked = rows[rows["like"]]
        estimate = quietly(METHODS["elkan_noto_estimated"], task).label_frequency_
        return [
            {
                "like_from": like_from,
                "user": user,
                "rate_of_one": liked.loc[liked["movies"] == 1, "labelled"].mean(),
                "rate_of_several": liked.loc[liked["movies"] > 1, "labelled"].mean(),
                "relative_error": abs(estimate / task.label_frequency - 1),
            }
        ]

    return collect(one_run, list(product(users, range(n_seeds))), "runs")
