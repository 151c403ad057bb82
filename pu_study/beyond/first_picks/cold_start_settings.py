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

# These numbers are our choices.
BUDGET = 16  # the number of trials in one search
BLEND = {"blend": Axis(1, 2, 0.01, 100)}  # the weight of popularity at a single pick
HALF_LIFE = {"half_life": Axis(1, 2, 0.05, 100)}  # in years

# Each search is for one order of the picks, and one method.
SEARCHED = [("random", method) for method in [*cold_start.WITH_GENRES, "lssvm_default"]]
SEARCHED += [("time", method) for method in cold_start_by_time.METHODS]


def axes(method: str, known: Interactions) -> dict[str, Axis]:
    """Return the settings that a method's search may move. The blend takes the place of scaling by popularity."""
    model, is_blended, is_recent = cold_start.METHODS[method]
    own = {} if model == "genres" else axes_of(contest.MODELS[model], known, False, "random")
    searched = {name: axis for name, axis in own.items() if name not in SCALING}
    if is_blended:
        searched |= BLEND
    if is_recent:
        searched |= HALF_LIFE
    return searched


def tune(
    method: str, groups: Sequence[Newcomers], ks: Sequence[int], budget: int, genres: Any, tested: Any
) -> Setting:
    """Return the one setting, for all k, that is best for the newcomers who are not ``tested``."""

    def quality(setting: Setting) -> float:
        scores = cold_start.measure(method, setting, groups, genres, ks)
        return scores.loc[~scores["user"].isin(tested), "ndcg10"].mean()

    return best_setting(search(quality, axes(method, groups[0].known), budget))


def tune_all(
    movies: MovieLens, seed: int = 0, ks: Sequence[int] = cold_start.PICKS, budget: int = BUDGET
) -> pd.DataFrame:
    """Run every search, and return a row for each.

    A row has ``picks`` ("random" or "time"), ``method``, ``fold``, and the ``setting`` that was chosen without that
    fold's users.
    """
    likes = movies.ratings[movies.ratings["rating"] >= LIKE_FROM]
    folds = cold_start.user_folds(likes, seed)
    periods = cold_start_by_time.periods(movies.ratings, seed)

    def choose(picks: str, method: str, fold: int) -> Setting:
        if method == "lssvm_default":  # it chooses its own costs, from the known users alone
            known = cold_start.newcomers(likes, folds[fold], seed).known
            model = LSSVMRecommender(popularity_weight=0).fit(known)
            return {"c_neg": model.c_neg_, "ratio": model.c_pos_ / model.c_neg_}
        groups = periods if picks == "time" else [cold_start.validation_newcomers(likes, folds, fold, seed)]
        return tune(method, groups, ks, budget, movies.genres, tested=folds[fold])

    def one_search(job: tuple[str, str, int]) -> Records:
        picks, method, fold = job
        setting = choose(picks, method, fold)
        return [{"picks": picks, "method": method, "fold": fold, "setting": json.dumps(setting)}]

    jobs = [(picks, method, fold) for picks, method in SEARCHED for fold in range(len(folds))]
    return collect(one_search, jobs, "searches")


def of_fold(chosen: pd.DataFrame, picks: str, fold: int) -> dict[str, Setting]:
    """Return each method's setting for one order of the picks and one fold, from the table of ``tune_all``."""
    rows = chosen[(chosen["picks"] == picks) & (chosen["fold"] == fold)]
    settings = [json.loads(text) for text in rows["setting"]]
    return dict(zip(rows["method"], settings, strict=True))


def scorers(
    chosen: pd.DataFrame, fold: int, methods: Sequence[str], known: Interactions, genres: pd.DataFrame
) -> dict[str, cold_start.Scorer]:
    """Return each method's scorer, fitted to ``known`` at this fold's settings for random picks."""
    settings = of_fold(chosen, "random", fold)
    settings["lssvm_default"] |= {"blend": BLEND_AT_ONE_PICK}
    return {method: cold_start.scorer(method, settings.get(method, {}), known, genres) for method in methods}


def by_time(
    movies: MovieLens, chosen: pd.DataFrame, seed: int, ks: Sequence[int], folds: Sequence[int]
) -> pd.DataFrame:
    """Return every method's nDCG@10 by time, for the newcomers of these folds at their own fold's settings."""
    likes = movies.ratings[movies.ratings["rating"] >= LIKE_FROM]
    users_of_fold = cold_start.user_folds(likes, seed)
    periods = cold_start_by_time.periods(movies.ratings, seed)

    # A job is a method and a setting, as JSON. Folds that chose the same setting share a job, and so its models.
    users_of_job: dict[tuple[str, str], list[int]] = {}
    for method, fold in product(["popularity", *cold_start_by_time.METHODS], folds):
        setting = of_fold(chosen, "time", fold).get(method, {})
        job = (method, json.dumps(setting))
        users_of_job.setdefault(job, []).extend(users_of_fold[fold])

    def one_setting(job: tuple[str, str]) -> Records:
        method, setting_as_json = job
        users = users_of_job[job]
        groups = [period.only(users) for period in periods if period.users.isin(users).any()]
        scores = cold_start.measure(method, json.loads(setting_as_json), groups, movies.genres, ks)
        return scores.to_dict("records")

    return collect(one_setting, list(users_of_job), "settings")
