"""Tuning every method alike, as one kind of information after another is added."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

import pandas as pd

from pu_lib import Interactions, Recommender
from pu_lib._common import progress
from pu_lib.evaluation.search import Setting, best_setting, search
from pu_lib.evaluation.validation import too_small_to_compare as too_small_to_compare
from pu_lib.recommenders.als import has_implicit
from pu_lib.recommenders.settings import FURTHER as SIDE_AXES
from pu_lib.recommenders.settings import further_axes as side_axes
from pu_study.beyond import contest

AXES = {
    "cf": contest.AXES["cf"],
    "ease": contest.AXES["ease"],
    # Notebook 08's search found no use for popularity_weighting.
    "lssvm": {name: axis for name, axis in contest.AXES["lssvm"].items() if name != "popularity_weighting"},
    "als": {name: axis for name, axis in contest.AXES["als"].items() if name != "factors"},
}
# Ours. ALS is searched at the first size, for speed, and is then given the others as extra trials.
FACTORS = (128, 32, 256, 512)
By = Literal["random", "time"]


def installed_methods() -> list[str]:
    return [method for method in AXES if method != "als" or has_implicit()]


def tune_in_steps(
    method: str,
    train: Interactions,
    features: pd.DataFrame | None,
    by: By,
    budget: int,
    in_a_hurry: bool = False,
) -> Iterator[tuple[str, Setting]]:
    """("likes", the best setting), and then the same as each further setting is freed.

    Likes get ``budget`` trials. Each further step gets half as many, and starts from the step before.
    In a hurry there is one validation split, and only the last step is finished and reported.
    """
    splits, axes = contest.validation_splits(train, by, 1 if in_a_hurry else None), AXES[method]
    further = {} if method == "cf" else side_axes(train, features is not None and features.shape[1] > 0)
    fixed: Setting = dict.fromkeys(further, 0) | ({"factors": FACTORS[0]} if method == "als" else {})
    measured: dict[frozenset, float] = {}

    def quality(point: Setting) -> float:
        if (key := frozenset((fixed | point).items())) not in measured:
            measured[key] = contest.validation_ndcg(method, fixed | point, splits, features).mean()
        return measured[key]

    best: Setting = {}
    steps = ["likes", *further]
    sizes = [{"factors": n} for n in FACTORS if method == "als" and n <= 2 * min(train.matrix.shape)]
    for step in steps:
        if step != "likes":
            axes = {step: SIDE_AXES[step]} | {
                name: replace(axis, start=best[name]) for name, axis in axes.items()
            }
        best = best_setting(
            search(quality, axes, budget if step == "likes" else budget // 2 + 1, in_turn=True)
        )
        if step == steps[-1] or not in_a_hurry:
            yield step, fixed | max((best | size for size in sizes), key=quality, default=best)


def tuned_models(
    train: Interactions, features: pd.DataFrame | None = None, by: By = "random", budget: int = 12
) -> dict[str, Recommender]:
    """Popularity and every installed method, unfitted, with all the information that there is."""
    settings: dict[str, Setting] = {
        method: next(tune_in_steps(method, train, features, by, budget, in_a_hurry=True))[1]
        for method in progress(installed_methods(), "tuning methods")
    }
    return {
        method: contest.build(method, setting) for method, setting in {"popularity": {}, **settings}.items()
    }
