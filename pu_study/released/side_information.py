"""``side_information``, as the released notebook 14 calls it."""

import json
from collections.abc import Mapping
from typing import Any

import pandas as pd

from pu_lib.evaluation.hold_out import By, HoldOut
from pu_lib.recommenders import settings
from pu_study import intervals
from pu_study.beyond.more_than_likes import CASES as CASES
from pu_study.beyond.more_than_likes import movie_features as movie_features
from pu_study.beyond.more_than_likes import summarise as summarise
from pu_study.beyond.more_than_likes import tune


def arguments(setting: str) -> dict[str, Any]:
    return settings.arguments(json.loads(setting))


def short_search(cases: Mapping[tuple[str, By], HoldOut], features: pd.DataFrame) -> pd.DataFrame:
    return pd.concat(
        tune(method, split.train, features if name == "movielens" else None, by, budget=2).assign(
            dataset=name
        )
        for (name, by), split in cases.items()
        for method in ("ease", "lssvm")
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
