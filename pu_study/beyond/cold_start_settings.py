"""The searches behind notebook 10, as one table. It is ``make tune``'s to run."""

import json
from collections.abc import Sequence

import pandas as pd

from pu_lib import LSSVMRecommender
from pu_lib.datasets.loaders import MovieLens
from pu_lib.evaluation.search import Setting
from pu_study.beyond import cold_start, cold_start_by_time, modern
from pu_study.runner.parallel import Records, collect


def tune_all(
    movies: MovieLens, seed: int = 0, ks: Sequence[int] = cold_start.PICKS, budget: int = cold_start.BUDGET
) -> pd.DataFrame:
    """``picks`` ("random" or "time"), ``method``, ``fold`` and the ``setting`` chosen without that fold's users."""
    likes = movies.ratings[movies.ratings["rating"] >= modern.LIKE_FROM]
    folds = cold_start.user_folds(likes, seed)

    def library_default(fold: int) -> Setting:
        model = LSSVMRecommender().fit(cold_start.newcomers(likes, folds[fold], seed).known)
        return {"c_neg": model.c_neg_, "ratio": model.c_pos_ / model.c_neg_}

    def tune(job: tuple[str, str]) -> Records:
        picks, method = job
        if picks == "time":
            periods = cold_start_by_time.periods(movies.ratings, seed)
            settings = cold_start_by_time.tune(method, periods, movies.genres, folds, ks, budget)
        elif method == "lssvm_default":
            settings = [library_default(fold) for fold in range(len(folds))]
        else:
            groups = (cold_start.validation_newcomers(likes, folds, fold, seed) for fold in range(len(folds)))
            settings = [cold_start.tune(method, group, ks, budget, movies.genres) for group in groups]
        return [
            {"picks": picks, "method": method, "fold": fold, "setting": json.dumps(x)}
            for fold, x in enumerate(settings)
        ]

    at_random = [("random", method) for method in [*cold_start.WITH_GENRES, "lssvm_default"]]
    return collect(tune, at_random + [("time", method) for method in cold_start_by_time.AXES], "searches")


def of_fold(chosen: pd.DataFrame, picks: str, fold: int) -> dict[str, Setting]:
    rows = chosen[(chosen["picks"] == picks) & (chosen["fold"] == fold)]
    return dict(zip(rows["method"], map(json.loads, rows["setting"]), strict=True))
