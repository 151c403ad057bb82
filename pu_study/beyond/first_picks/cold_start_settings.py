"""The searches behind lesson 10, which ``make tune`` runs, and the models at the settings that they chose."""

import json
from collections.abc import Sequence
from itertools import product
from typing import Any

import pandas as pd

from pu_lib import Interactions, LSSVMRecommender
from pu_lib.datasets.loaders import MovieLens
from pu_lib.evaluation.search import Axis, Setting, best_setting, search
from pu_lib.recommenders.lssvm import BLEND_AT_ONE_PICK
from pu_lib.recommenders.settings import SCALING, axes_of
from pu_study.beyond import contest
from pu_study.beyond.first_picks import cold_start, cold_start_by_time
from pu_study.beyond.first_picks.cold_start import Newcomers
from pu_study.movie_likes import LIKE_FROM
from pu_study.parallel import Records, collect

# Ours. The weight is the one at a single pick, and the half-life is in years.
BUDGET, BLEND, HALF_LIFE = 16, {"blend": Axis(1, 2, 0.01, 100)}, {"half_life": Axis(1, 2, 0.05, 100)}
SEARCHED = [("random", method) for method in [*cold_start.WITH_GENRES, "lssvm_default"]]
SEARCHED += [("time", method) for method in cold_start_by_time.METHODS]


def axes(method: str, known: Interactions) -> dict[str, Axis]:
    """The model's own settings, less the scaling by popularity, whose job the blend does here."""
    model, is_blended, is_recent = cold_start.METHODS[method]
    own = {} if model == "genres" else axes_of(contest.MODELS[model], known, False, "random")
    kept = {name: axis for name, axis in own.items() if name not in SCALING}
    return kept | (BLEND if is_blended else {}) | (HALF_LIFE if is_recent else {})


def tune(
    method: str, groups: Sequence[Newcomers], ks: Sequence[int], budget: int, genres: Any, tested: Any
) -> Setting:
    """One setting for all k: the best for the newcomers who are not ``tested``."""

    def quality(setting: Setting) -> float:
        scores = cold_start.measure(method, setting, groups, genres, ks)
        return scores.loc[~scores["user"].isin(tested), "ndcg10"].mean()

    return best_setting(search(quality, axes(method, groups[0].known), budget))


def tune_all(
    movies: MovieLens, seed: int = 0, ks: Sequence[int] = cold_start.PICKS, budget: int = BUDGET
) -> pd.DataFrame:
    """``picks`` ("random" or "time"), ``method``, ``fold`` and the ``setting`` chosen without that fold's users."""
    likes = movies.ratings[movies.ratings["rating"] >= LIKE_FROM]
    folds, periods = cold_start.user_folds(likes, seed), cold_start_by_time.periods(movies.ratings, seed)

    def choose(picks: str, method: str, fold: int) -> Setting:
        if method == "lssvm_default":
            model = LSSVMRecommender(popularity_weight=0).fit(
                cold_start.newcomers(likes, folds[fold], seed).known
            )
            return {"c_neg": model.c_neg_, "ratio": model.c_pos_ / model.c_neg_}
        groups = periods if picks == "time" else [cold_start.validation_newcomers(likes, folds, fold, seed)]
        return tune(method, groups, ks, budget, movies.genres, folds[fold])

    def one_search(job: tuple[str, str, int]) -> Records:
        picks, method, fold = job
        return [{"picks": picks, "method": method, "fold": fold, "setting": json.dumps(choose(*job))}]

    return collect(one_search, [(*pair, fold) for pair in SEARCHED for fold in range(len(folds))], "searches")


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
    likes = movies.ratings[movies.ratings["rating"] >= LIKE_FROM]
    users, periods = cold_start.user_folds(likes, seed), cold_start_by_time.periods(movies.ratings, seed)

    tested: dict[tuple[str, str], list[int]] = {}  # folds that chose the same setting share their models
    for method, fold in product(["popularity", *cold_start_by_time.METHODS], folds):
        setting = of_fold(chosen, "time", fold).get(method, {})
        tested.setdefault((method, json.dumps(setting)), []).extend(users[fold])

    def one_setting(job: tuple[str, str]) -> Records:
        needed = [period.only(tested[job]) for period in periods if period.users.isin(tested[job]).any()]
        return cold_start.measure(job[0], json.loads(job[1]), needed, movies.genres, ks).to_dict("records")

    return collect(one_setting, list(tested), "settings")
