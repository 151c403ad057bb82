"""How ``pu-lib recommend`` chooses what it was not given: the LS-SVM's settings, and then the lean on popularity."""

import sys
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pu_lib import Popularity, evaluate, repeated_hold_out
from pu_lib._common import Array, progress
from pu_lib.evaluation.hold_out import By, HoldOut
from pu_lib.evaluation.ranking import list_quality
from pu_lib.evaluation.search import Setting
from pu_lib.recommenders.baselines import popularity
from pu_lib.recommenders.lssvm_design import Design
from pu_lib.recommenders.lssvm_search import best_trial, complete, trial_on, try_settings, validation_split
from pu_lib.recommenders.with_popularity import standardise

# All ours. With few users the weight matters most and is hardest to choose, so they get further random splits.
WEIGHTS, HALF_LIVES = (0, 0.25, 1, 4, 16), (None, 365, 90, 30, 7, 2)
ENOUGH_USERS, MOST_SPLITS = 1000, 5


def popularitys_ndcg(split: HoldOut, half_life: float | None) -> pd.Series:
    return evaluate(Popularity(half_life=half_life).fit(split.train), split)["ndcg10"]


def ndcg_at_weights(
    model: Any, split: HoldOut, weights: Sequence[float], half_life: float | None
) -> Iterator[Array]:
    """Batches of users x weights. The weights share one fit and its scores, where ``Tuned`` would refit."""
    lean, rated = standardise(popularity(split.train, half_life)), split.train.matrix + split.train.dislikes
    for rows, scores in model._scored_batches(split.tested_rows):
        own, hidden = standardise(np.ascontiguousarray(scores)), split.hidden[rows]
        own[rated[rows].nonzero()] = -np.inf
        yield np.column_stack([list_quality(own + weight * lean, hidden)[:, 0] for weight in weights])


def weigh(
    design: Design, setting: Setting, split: HoldOut, by: By, weight: float | None, half_life: Any
) -> float:
    """The best weight of popularity. One that was given stays, with a warning if popularity alone does better."""
    n_more = min(MOST_SPLITS, -(-ENOUGH_USERS // len(split.tested_rows))) - 1 if by == "random" else 0
    splits = [split, *(repeated_hold_out(design.data, n_more, random_state=1) if n_more else [])]
    weights = WEIGHTS if weight is None else [weight]
    batches = [
        batch
        for each in progress(splits, "weighing popularity")
        for batch in ndcg_at_weights(trial_on(each, design).at(setting), each, weights, half_life)
    ]
    ndcg = pd.Series(np.vstack(batches).mean(axis=0), weights)
    if weight is None:
        print(
            f"Chose a popularity weight of {ndcg.idxmax():g}. On hidden likes its nDCG@10 is {ndcg.max():.3f}"
            + (
                f", against {ndcg[0]:.3f} for the LS-SVM alone."
                if ndcg.idxmax()
                else ", and leaning adds nothing."
            ),
            file=sys.stderr,
        )
    elif (rival := pd.concat(popularitys_ndcg(each, half_life) for each in splits).mean()) > ndcg[weight]:
        warnings.warn(
            f"Popularity finds more hidden likes than these lists: nDCG@10 is {rival:.3f} against "
            f"{ndcg[weight]:.3f}. Leave out --popularity-weight, and it is searched.",
            stacklevel=1,
        )
    return float(ndcg.idxmax())


def search(design: Design, given: dict[str, Any], by: By, for_fitted_users: bool) -> Setting:
    """What was chosen, by the names of the flags. It is empty if the data is too small."""
    if (split := validation_split(design.data, given, 0, by)) is None:
        return {}
    chosen = best_trial(try_settings(design, given, split))
    del chosen["ndcg10"]
    weight, half_life = given["popularity_weight"], given["half_life"]
    if by == "date" and half_life is None:
        half_life = max(HALF_LIVES, key=lambda days: popularitys_ndcg(split, days).mean())
        print(
            f"Chose a half-life of {half_life} days." if half_life else "Chose no half-life.", file=sys.stderr
        )
    if for_fitted_users:
        setting = complete(given | chosen, {})
        weight = chosen["popularity_weight"] = weigh(design, setting, split, by, weight, half_life)
    return chosen | ({"half_life": half_life} if half_life and weight != 0 else {})
