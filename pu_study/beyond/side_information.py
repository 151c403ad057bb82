"""What each kind of information is worth, to the LS-SVM and to its peers."""

import json

import pandas as pd

from pu_lib import Interactions, evaluate, hold_out
from pu_lib.datasets.loaders import MovieLens
from pu_lib.evaluation.hold_out import HoldOut
from pu_lib.evaluation.validation import of_catalogue
from pu_study.beyond import modern
from pu_study.beyond.tuned_alike import By, tune_in_steps

BUDGET = 20  # ours
CASES: list[tuple[str, By]] = [("movielens", "random"), ("movielens", "time"), ("lastfm", "random")]
METHODS = ["ease", "als", "lssvm"]
# Strengths come last, so by then everything is in.
INFORMATION = {
    "likes": "likes",
    "feature_weight": "features",
    "dislike_weight": "dislikes",
    "strength_power": "all",
}


def all_of(movielens: MovieLens) -> Interactions:
    """Likes, dislikes and times. A like's strength is its stars."""
    return Interactions.from_frame(
        movielens.ratings, rating="rating", min_rating=modern.LIKE_FROM, strength="rating", time="timestamp"
    )


def movie_features(movielens: MovieLens) -> pd.DataFrame:
    """The 19 genres, and a flag for each five years of release."""
    year = movielens.titles.str.extract(r"\((\d{4})\)\s*$")[0].astype(float)
    return movielens.genres.join(pd.get_dummies((year // 5 * 5).astype("Int64"), prefix="from", dtype=int))


def final_split(data: Interactions, by: By) -> HoldOut:
    return hold_out(data, modern.TEST_SEED, by=by)


def tune(
    method: str, split: HoldOut, features: pd.DataFrame | None, by: By, budget: int = BUDGET
) -> pd.DataFrame:
    return pd.DataFrame(
        {"method": method, "information": INFORMATION[step], "setting": json.dumps(setting)}
        for step, setting in tune_in_steps(method, split.train, features, by, budget)
    )


def ndcg(method: str, setting: str, split: HoldOut, features: pd.DataFrame | None) -> pd.DataFrame:
    features = None if features is None else of_catalogue(features, split)
    model = modern.build(method, json.loads(setting)).fit(split.train, features)
    return evaluate(model, split)[["user", "ndcg10"]]
