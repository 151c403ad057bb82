"""Paper 2's protocol: from one user's ratings to a PU problem on genres, and its test scores.

1. ``choice_list`` draws the movies that a new user is offered. The user picks those that they like.
2. ``merge_equal_genres`` makes one row of all the user's movies that have the same genres.
3. ``split_rows`` divides those rows into a training set and a test set, which together are a ``Task``.
4. ``run`` fits each method to each task, and ``measure`` scores it.
"""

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

# The paper's text misprints 143049 as 143409.
PAPER_USERS = [20055, 33844, 80974, 107650, 109731, 143049, 162516]
PAPER_PRIOR = 0.38  # section 5.2
LIST_SIZE = 500  # the number of movies from which a new user picks their likes


def drop_rare_movies(data: MovieLens, min_ratings: int) -> MovieLens:
    """Keep the movies that have a genre and enough ratings."""
    movies = data.genres.index
    n_ratings = data.ratings["item"].value_counts().reindex(movies, fill_value=0)
    has_genre = data.genres.any(axis=1)
    kept = movies[(n_ratings >= min_ratings) & has_genre]
    if kept.empty:
        raise ValueError(f"No movie has a genre and {min_ratings:,} ratings.")
    ratings = data.ratings[data.ratings["item"].isin(kept)]
    return MovieLens(ratings, data.titles[kept], data.genres.loc[kept])


def as_in_the_paper(data: MovieLens, name: str) -> tuple[MovieLens, list[int]]:
    """Return the data without its rare movies, and seven users.

    On MovieLens 25M they are the paper's users. On other data they are the heaviest raters.
    """
    is_papers_data = name == "ml-25m"
    data = drop_rare_movies(data, min_ratings=1000 if is_papers_data else 5)
    n_ratings = data.ratings.groupby("user").size()
    if not is_papers_data:
        heaviest = n_ratings.nlargest(7).index.tolist()
        return data, sorted(heaviest)

    missing = [user for user in PAPER_USERS if user not in n_ratings.index]
    if missing:
        raise ValueError(f"This ml-25m has no ratings by the paper's users {missing}.")
    return data, PAPER_USERS


def choice_list(movies: pd.Index, size: int, seed: int) -> pd.Index:
    """Draw the movies that a new user is offered."""
    order = np.random.default_rng(seed).permutation(len(movies))
    return movies[order[:size]]


def merge_equal_genres(
    ratings: pd.Series, genres: pd.DataFrame, offered: pd.Index, like_from: float
) -> pd.DataFrame:
    """Return one row for each set of genres among a user's movies.

    Beside its genres, a row has its number of ``movies``, whether it is a ``like``, whether it is ``labelled``,
    and the ``rating`` of a labelled row.
    """
    # Read each movie's genre flags as a binary number. Movies with the same number share a row.
    flags = genres.loc[ratings.index].to_numpy()
    place_values = 2 ** np.arange(flags.shape[1], dtype=np.int64)[::-1]
    as_numbers = flags @ place_values
    _, first_movie, row_of_movie = np.unique(as_numbers, return_index=True, return_inverse=True)

    # The user picks the movies that they like, of those that are offered.
    stars = ratings.to_numpy()
    liked = stars >= like_from
    picked = liked & ratings.index.isin(offered)

    # A row is a like if most of its movies are. It is labelled if it is a like, and one of them was picked.
    n_movies = np.bincount(row_of_movie)
    n_liked = np.bincount(row_of_movie, weights=liked)
    n_picked = np.bincount(row_of_movie, weights=picked)
    like = 2 * n_liked > n_movies
    labelled = like & (n_picked > 0)

    # A labelled row's rating is the mean of its picked movies, to the nearest half star.
    sum_of_picked = np.bincount(row_of_movie, weights=picked * stars)
    mean_of_picked = sum_of_picked / np.maximum(n_picked, 1)
    in_half_stars = np.floor(2 * mean_of_picked + 0.5) / 2
    rating = np.where(labelled, in_half_stars, np.nan)

    rows = pd.DataFrame(flags[first_movie], columns=genres.columns)
    return rows.assign(movies=n_movies, like=like, labelled=labelled, rating=rating)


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
        """c: the share of the training positives that are labelled."""
        return float(self.s.sum() / self.y.sum())

    @property
    def label_frequency_in_all_rows(self) -> float:
        """The share that is labelled, if the positives of the test set are counted too."""
        return float(self.s.sum() / (self.y.sum() + self.y_test.sum()))

    @property
    def is_usable(self) -> bool:
        """Whether every method can be fitted to this task, and every metric measured."""
        if self.s.sum() < 2 or (~self.s).sum() < 2:
            return False  # too few labelled rows, or too few unlabeled ones
        if self.y.all():
            return False  # no dislike to train the golden standard on
        return bool(0 < self.y_test.mean() < 1)  # the test set has both classes


def split_rows(rows: pd.DataFrame, rng: np.random.Generator, label_after_merge: bool = False) -> Task:
    """Make a task: half of the unlabeled rows are the test set, and all other rows are the training set.

    ``label_after_merge`` first shuffles the labels among the liked rows, so that SCAR holds.
    """
    X = rows.drop(columns=["movies", "like", "labelled", "rating"]).to_numpy(float)
    y = rows["like"].to_numpy(copy=True)
    s = rows["labelled"].to_numpy(copy=True)
    ratings = rows["rating"].to_numpy(copy=True)
    if label_after_merge:
        shuffled_likes = rng.permutation(np.flatnonzero(y))
        s[y] = s[shuffled_likes]
        ratings[y] = ratings[shuffled_likes]

    labelled = np.flatnonzero(s)
    unlabeled = rng.permutation(np.flatnonzero(~s))
    n_test = len(unlabeled) // 2
    test = unlabeled[:n_test]
    train = rng.permutation(np.r_[labelled, unlabeled[n_test:]])
    return Task(X=X[train], s=s[train], y=y[train], ratings=ratings[train], X_test=X[test], y_test=y[test])


def ratings_of(data: MovieLens, user: int) -> pd.Series:
    """Return one user's ratings, indexed by movie."""
    own = data.ratings[data.ratings["user"] == user]
    return own.set_index("item")["rating"]


def only_users(data: MovieLens, users: Sequence[int]) -> MovieLens:
    """Keep the ratings of these users, so that each run has fewer to search."""
    ratings = data.ratings[data.ratings["user"].isin(users)]
    return MovieLens(ratings, data.titles, data.genres)


def user_tasks(
    data: MovieLens,
    user: int,
    seeds: Sequence[int],
    like_from: float = 3,
    list_size: int = LIST_SIZE,
    label_after_merge: bool = False,
) -> list[Task]:
    """Return one task of this user for each seed. The seed draws both the choice list and the split."""
    ratings = ratings_of(data, user)
    tasks = []
    for seed in seeds:
        offered = choice_list(data.genres.index, list_size, seed)
        rows = merge_equal_genres(ratings, data.genres, offered, like_from)
        rng = np.random.default_rng([seed, user])
        tasks.append(split_rows(rows, rng, label_after_merge))
    return tasks


class AlwaysLike:
    """A control that learns nothing, and says "like" to every row."""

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
    """Fit Elkan and Noto's method to a task. With a label frequency of None, it estimates one."""
    return ElkanNoto(FastLogistic(), label_frequency, random_state=0).fit(task.X, task.s)


# Each method is a function from a task to a fitted model.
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
    """Fit a method to a task, without the warning of a degenerate fit.

    On genres most fits are degenerate. The lessons report that once, and not in thousands of warnings.
    """
    with warnings.catch_warnings(action="ignore", category=DegenerateFitWarning):
        return fit(task)


def measure(truth: Array, scores: Array) -> dict[str, float]:
    """Return F1, precision, recall and AUC on a test set. A score above 0 says "like"."""
    says_like = scores > 0
    n_hits = (truth & says_like).sum()
    precision = n_hits / max(says_like.sum(), 1)
    recall = n_hits / truth.sum()

    # AUC is the share of pairs of a like and a dislike in which the like scores higher. A tie counts half.
    rounded = round_for_ties(scores)
    like_minus_dislike = rounded[truth, None] - rounded[~truth]
    wins = np.sign(like_minus_dislike)  # +1, 0 or -1 for each pair
    auc = wins.mean() / 2 + 0.5
    return {"f1": f_measure(precision, recall), "precision": precision, "recall": recall, "auc": auc}


def run(
    data: MovieLens,
    users: Sequence[int],
    methods: Mapping[Any, Callable[[Task], Any]],
    n_seeds: int,
    **options: Any,
) -> tuple[pd.DataFrame, int]:
    """Return the scores of each user, seed and method, and the number of (user, seed) runs that were skipped.

    ``methods`` maps a name, or a (name, setting) pair, to a function from a task to a fitted model.
    ``options`` are those of ``user_tasks``.
    """
    data = only_users(data, users)

    def one_run(job: tuple[int, int]) -> Records:
        user, seed = job
        (task,) = user_tasks(data, user, [seed], **options)
        if not task.is_usable:
            return []
        records = []
        for key, fit in methods.items():
            model = quietly(fit, task)
            metrics = measure(task.y_test, model.decision_function(task.X_test))
            records.append({**method_columns(key), "user": user, "seed": seed, **metrics})
        return records

    jobs = list(product(users, range(n_seeds)))
    results = collect(one_run, jobs, "runs")
    if results.empty:
        raise ValueError("Every run was skipped, for having one class or under two labelled rows.")
    n_done = len(results) // len(methods)
    return results, len(jobs) - n_done


def labelling(data: MovieLens, users: Sequence[int], n_seeds: int, like_from: float) -> pd.DataFrame:
    """Measure how the labels fall, with a row for each usable run.

    ``rate_of_one`` and ``rate_of_several`` are the shares that are labelled, among the liked rows of one movie and
    of several. Under SCAR they are equal. ``relative_error`` is that of Elkan and Noto's estimate of c.
    """
    data = only_users(data, users)

    def one_run(job: tuple[int, int]) -> Records:
        user, seed = job
        (task,) = user_tasks(data, user, [seed], like_from)
        if not task.is_usable:
            return []
        offered = choice_list(data.genres.index, LIST_SIZE, seed)
        rows = merge_equal_genres(ratings_of(data, user), data.genres, offered, like_from)
        liked = rows[rows["like"]]
        estimate = quietly(METHODS["elkan_noto_estimated"], task).label_frequency_
        record = {
            "like_from": like_from,
            "user": user,
            "rate_of_one": liked.loc[liked["movies"] == 1, "labelled"].mean(),
            "rate_of_several": liked.loc[liked["movies"] > 1, "labelled"].mean(),
            "relative_error": abs(estimate / task.label_frequency - 1),
        }
        return [record]

    jobs = list(product(users, range(n_seeds)))
    return collect(one_run, jobs, "runs")
