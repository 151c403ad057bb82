"""What each kind of information is worth, to the LS-SVM and to its peers."""

import json
from collections.abc import Mapping
from typing import Any

import pandas as pd

from pu_lib import Interactions, evaluate, hold_out
from pu_lib.datasets.loaders import MovieLens
from pu_lib.evaluation.hold_out import HoldOut
from pu_lib.evaluation.validation import of_catalogue
from pu_study import intervals
from pu_study.beyond import contest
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
        movielens.ratings, rating="rating", min_rating=contest.LIKE_FROM, strength="rating", time="timestamp"
    )


def movie_features(movielens: MovieLens) -> pd.DataFrame:
    """The 19 genres, and a flag for each five years of release."""
    year = movielens.titles.str.extract(r"\((\d{4})\)\s*$")[0].astype(float)
    return movielens.genres.join(pd.get_dummies((year // 5 * 5).astype("Int64"), prefix="from", dtype=int))


def final_split(data: Interactions, by: By) -> HoldOut:
    return hold_out(data, contest.TEST_SEED, by=by)


def tune(
    method: str, split: HoldOut, features: pd.DataFrame | None, by: By, budget: int = BUDGET
) -> pd.DataFrame:
    return pd.DataFrame(
        {"method": method, "information": INFORMATION[step], "setting": json.dumps(setting)}
        for step, setting in tune_in_steps(method, split.train, features, by, budget)
    )


def ndcg(method: str, setting: str, split: HoldOut, features: pd.DataFrame | None) -> pd.DataFrame:
    features = None if features is None else of_catalogue(features, split)
    model = contest.build(method, json.loads(setting)).fit(split.train, features)
    return evaluate(model, split)[["user", "ndcg10"]]


def arguments(setting: str) -> dict[str, Any]:
    return contest.arguments(json.loads(setting))


def short_search(cases: Mapping[tuple[str, By], HoldOut], features: pd.DataFrame) -> pd.DataFrame:
    """A few trials for the stand-ins, which the committed settings do not suit."""
    return pd.concat(
        tune(method, split, features if name == "movielens" else None, by, budget=2).assign(
            dataset=name, split=by
        )
        for (name, by), split in cases.items()
        for method in ("ease", "lssvm")
    )


def summarise(per_user: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each method beside the LS-SVM with the same information, and its ``gain`` over the LS-SVM on likes alone."""
    per_user = per_user.sort_values(
        "information", key=lambda kinds: kinds.map([*INFORMATION.values()].index), kind="stable"
    )
    per_user = per_user.sort_values(["dataset", "split"], ascending=[False, True], kind="stable")
    keys = ["dataset", "split", "user"]
    start = (
        per_user.query("method == 'lssvm' and information == 'likes'")
        .set_index(keys)["ndcg10"]
        .rename("start")
    )
    gains = per_user.join(start, on=keys).eval("gain = ndcg10 - start")
    by = ["dataset", "split", "information"]
    return intervals.with_gaps(per_user, by, "ndcg10", "lssvm", "minus_lssvm"), intervals.means(
        gains, [*by, "method"], ["gain"]
    )


def by_activity(per_user: pd.DataFrame, cases: Mapping[tuple[str, By], HoldOut]) -> pd.DataFrame:
    """The rivals' gaps to the LS-SVM on MovieLens, for the lighter and the heavier half of its users."""
    frames = []
    for (name, by), split in cases.items():
        if name == "movielens":  # on Last.fm nearly everybody has 50 likes
            rows = per_user[(per_user["dataset"] == name) & (per_user["split"] == by)]
            likes = rows["user"].map(pd.Series(split.train.matrix.sum(axis=1), split.train.users))
            frames.append(
                rows.assign(users=(likes > likes.median()).map({False: "few likes", True: "many likes"}))
            )
    gaps = intervals.with_gaps(pd.concat(frames), ["split", "users"], "ndcg10", "lssvm", "minus_lssvm")
    return gaps[gaps["method"] != "lssvm"].sort_values(["split", "users"], kind="stable")
