"""The cold start as it happened: a newcomer's earliest likes, and a model that knows only what came before."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd

from pu_lib._common import Array
from pu_lib.datasets.loaders import MovieLens
from pu_lib.evaluation.search import Axis, Setting, best_setting, search
from pu_study.beyond import cold_start, modern
from pu_study.beyond.cold_start import Newcomers, Scorer

YEAR = 365.25 * 24 * 3600
# Ours: each half-year gets one model, once the service has 50 users to learn from.
PERIOD, MIN_KNOWN_USERS = YEAR / 2, 50
HALF_LIFE = {"half_life": Axis(1, 2, 0.05, 100)}
AXES = {
    "popularity_recent": HALF_LIFE,
    "genres_recent": cold_start.BLEND | HALF_LIFE,
    "ease_recent": cold_start.AXES["ease_blend"] | HALF_LIFE,
    "lssvm": cold_start.AXES["lssvm"],
    "lssvm_recent": cold_start.AXES["lssvm"] | HALF_LIFE,
}


@dataclass(frozen=True, eq=False)
class Period:
    """Who came in one period. ``ages`` holds the age in years, at its start, of each known like of ``items``."""

    group: Newcomers
    items: Array
    ages: Array

    def recent_counts(self, half_life: float) -> Array:
        counts = np.bincount(self.items, 0.5 ** (self.ages / half_life))
        return counts / counts.max()


def periods(ratings: pd.DataFrame, seed: int) -> list[Period]:
    likes = ratings[ratings["rating"] >= modern.LIKE_FROM]
    arrivals = ratings.groupby("user")["timestamp"].min()[np.concatenate(cold_start.user_folds(likes, seed))]
    found = []
    for start, users in arrivals.sort_index().groupby(arrivals // PERIOD * PERIOD):
        past = likes[likes["timestamp"] < start]
        if past["user"].nunique() >= MIN_KNOWN_USERS:
            visible = pd.concat([past, likes[likes["user"].isin(users.index)]])
            group = cold_start.newcomers(visible, users.index.to_numpy(), seed, by_time=True)
            ages = (start - past["timestamp"].to_numpy()) / YEAR
            found.append(Period(group, group.known.items.get_indexer(past["item"]), ages))
    return found


def scorer(method: str, setting: Setting, period: Period, genres: pd.DataFrame) -> Scorer:
    known, options = period.group.known, dict(setting)
    counts = (
        period.recent_counts(options.pop("half_life")) if "half_life" in options else known.matrix.sum(axis=0)
    )
    if method.startswith("popularity"):
        return lambda picks: np.tile(counts, (picks.shape[0], 1))
    return cold_start.scorer(method.removesuffix("_recent"), options, known, genres, counts)


def measure(
    method: str, setting: Setting, all_periods: Sequence[Period], genres: pd.DataFrame, ks: Sequence[int]
) -> pd.DataFrame:
    """``k``, ``method``, ``user`` and ``ndcg10`` for the newcomers of every period."""
    return pd.DataFrame(
        record
        for period in all_periods
        for record in cold_start.compare({method: scorer(method, setting, period, genres)}, period.group, ks)
    )


def tune(
    method: str,
    all_periods: Sequence[Period],
    genres: pd.DataFrame,
    folds: Sequence[Array],
    ks: Sequence[int],
    budget: int,
) -> list[Setting]:
    """For each fold of users, the setting that is best for the newcomers of the other folds."""

    @cache
    def by_user(setting: tuple[tuple[str, float], ...]) -> pd.Series:
        return measure(method, dict(setting), all_periods, genres, ks).groupby("user")["ndcg10"].mean()

    def best_without(users: Array) -> Setting:
        def quality(setting: Setting) -> float:
            return by_user(tuple(setting.items())).drop(users, errors="ignore").mean()

        return best_setting(search(quality, AXES[method], budget, in_turn=True))

    return [best_without(users) for users in folds]


def with_simulated_dates(movies: MovieLens) -> MovieLens:
    """The stand-in has no calendar, so let one of its users arrive each week."""
    ratings = movies.ratings
    return replace(
        movies, ratings=ratings.assign(timestamp=ratings["timestamp"] + ratings["user"] * int(YEAR / 52))
    )
