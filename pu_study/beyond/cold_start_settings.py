"""The searches behind notebook 10, which ``make tune`` runs, and the models at the settings that they chose."""

import json
from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd

from pu_lib import Interactions, LSSVMRecommender
from pu_lib._common import Array
from pu_lib.datasets.loaders import MovieLens
from pu_lib.evaluation.search import Axis, Setting, best_setting, search
from pu_lib.recommenders.lssvm import BLEND_AT_ONE_PICK
from pu_lib.recommenders.settings import SCALING, axes_of
from pu_study.beyond import cold_start, cold_start_by_time, contest
from pu_study.beyond.cold_start import Newcomers
from pu_study.runner.parallel import Records, collect

# Ours. The weight is the one at a single pick, and the half-life is in years.
BUDGET, BLEND, HALF_LIFE = 16, Axis(1, 2, 0.01, 100), Axis(1, 2, 0.05, 100)


def axes(method: str, known: Interactions) -> dict[str, Axis]:
    """The model's own settings, less the scaling by popularity, whose job the blend does here."""
    model, _, variant = method.partition("_")
    own = {} if model == "genres" else axes_of(contest.build(model, {}), known, False, "random")
    blends = method == "lssvm" or (variant in ("blend", "recent") and model != "popularity")
    return (
        {name: axis for name, axis in own.items() if name not in SCALING}
        | ({"blend": BLEND} if blends else {})
        | ({"half_life": HALF_LIFE} if variant == "recent" else {})
    )


def tune(
    method: str, group: Newcomers, ks: Sequence[int], budget: int, genres: pd.DataFrame | None = None
) -> Setting:
    """One setting for all k."""

    def quality(setting: Setting) -> float:
        return cold_start.measure(method, setting, [group], genres, ks).groupby("k")["ndcg10"].mean().mean()

    return best_setting(search(quality, axes(method, group.known), budget))


def tune_by_time(
    method: str,
    periods: Sequence[Newcomers],
    genres: pd.DataFrame,
    folds: Sequence[Array],
    ks: Sequence[int],
    budget: int,
) -> list[Setting]:
    """For each fold of users, the setting that is best for the newcomers of the other folds."""

    @cache
    def by_user(*setting: tuple[str, float]) -> pd.Series:
        return cold_start.measure(method, dict(setting), periods, genres, ks).groupby("user")["ndcg10"].mean()

    def best_without(users: Array) -> Setting:
        def quality(setting: Setting) -> float:
            return by_user(*setting.items()).drop(users, errors="ignore").mean()

        return best_setting(search(quality, axes(method, periods[0].known), budget, in_turn=True))

    return [best_without(users) for users in folds]


def tune_all(
    movies: MovieLens, seed: int = 0, ks: Sequence[int] = cold_start.PICKS, budget: int = BUDGET
) -> pd.DataFrame:
    """``picks`` ("random" or "time"), ``method``, ``fold`` and the ``setting`` chosen without that fold's users."""
    likes = movies.ratings[movies.ratings["rating"] >= contest.LIKE_FROM]
    folds = cold_start.user_folds(likes, seed)

    def library_default(fold: int) -> Setting:
        model = LSSVMRecommender().fit(cold_start.newcomers(likes, folds[fold], seed).known)
        return {"c_neg": model.c_neg_, "ratio": model.c_pos_ / model.c_neg_}

    def one_search(job: tuple[str, str]) -> Records:
        picks, method = job
        if picks == "time":
            periods = cold_start_by_time.periods(movies.ratings, seed)
            settings = tune_by_time(method, periods, movies.genres, folds, ks, budget)
        elif method == "lssvm_default":
            settings = [library_default(fold) for fold in range(len(folds))]
        else:
            groups = (cold_start.validation_newcomers(likes, folds, fold, seed) for fold in range(len(folds)))
            settings = [tune(method, group, ks, budget, movies.genres) for group in groups]
        return [
            {"picks": picks, "method": method, "fold": fold, "setting": json.dumps(x)}
            for fold, x in enumerate(settings)
        ]

    jobs = [("random", method) for method in [*cold_start.WITH_GENRES, "lssvm_default"]]
    return collect(one_search, jobs + [("time", method) for method in cold_start_by_time.METHODS], "searches")


def of_fold(chosen: pd.DataFrame, picks: str, fold: int) -> dict[str, Setting]:
    rows = chosen[(chosen["picks"] == picks) & (chosen["fold"] == fold)]
    return dict(zip(rows["method"], map(json.loads, rows["setting"]), strict=True))


def scorers(
    chosen: pd.DataFrame, fold: int, methods: Sequence[str], known: Interactions, genres: pd.DataFrame
) -> dict[str, cold_start.Scorer]:
    """Each method, fitted on ``known`` at this fold's settings for random picks."""
    settings = of_fold(chosen, "random", fold)
    settings["lssvm_default"] |= {"blend": BLEND_AT_ONE_PICK}
    return {method: cold_start.scorer(method, settings.get(method, {}), known, genres) for method in methods}


def by_time(
    movies: MovieLens, chosen: pd.DataFrame, seed: int, ks: Sequence[int], folds: Sequence[int]
) -> pd.DataFrame:
    """Every method's nDCG@10 by time, for the newcomers of these folds at their own fold's settings."""
    likes = movies.ratings[movies.ratings["rating"] >= contest.LIKE_FROM]
    users, periods = cold_start.user_folds(likes, seed), cold_start_by_time.periods(movies.ratings, seed)

    def one_method(method: str) -> Records:
        settings = {fold: of_fold(chosen, "time", fold).get(method, {}) for fold in folds}
        frames = []
        for key in sorted(set(map(json.dumps, settings.values()))):
            own = np.concatenate([users[fold] for fold in folds if json.dumps(settings[fold]) == key])
            needed = [period for period in periods if period.users.isin(own).any()]
            scores = cold_start.measure(method, json.loads(key), needed, movies.genres, ks)
            frames.append(scores[scores["user"].isin(own)])
        return pd.concat(frames).to_dict("records")

    return collect(one_method, ["popularity", *cold_start_by_time.METHODS], "methods")
