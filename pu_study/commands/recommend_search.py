"""How ``pu-lib recommend`` chooses what it was not given: the LS-SVM's settings, and then the lean on popularity."""

import sys
import warnings
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from pu_lib import Popularity, Tuned, repeated_hold_out
from pu_lib._common import Array, progress
from pu_lib.evaluation.hold_out import By, HoldOut
from pu_lib.evaluation.ranking import list_quality
from pu_lib.evaluation.search import Setting, best_setting
from pu_lib.recommenders.baselines import popularity
from pu_lib.recommenders.lssvm_design import Design
from pu_lib.recommenders.lssvm_search import Given, Trial, complete, try_settings, validation_split
from pu_lib.recommenders.with_popularity import standardise

# All ours. With few users the weight matters most and is hardest to choose, so they get further random splits.
WEIGHTS, ENOUGH_USERS, MOST_SPLITS = (0, 0.25, 1, 4, 16), 1000, 5


def ndcg_at(weights: Sequence[float], design: Design, given: Given, split: HoldOut) -> Iterator[Array]:
    """Batches of users x weights. The weights share one fit and its scores, where ``Tuned`` would refit."""
    lean = standardise(popularity(split.train, given["half_life"]))
    for rows, scores in Trial(design, split).at(complete(given, {}))._scored_batches(split.tested_rows):
        own, hidden = standardise(np.ascontiguousarray(scores)), split.hidden[rows]
        own[(split.train.matrix[rows] + split.train.dislikes[rows]).nonzero()] = -np.inf
        yield np.column_stack([list_quality(own + weight * lean, hidden)[:, 0] for weight in weights])


def weigh(design: Design, given: Given, split: HoldOut, by: By) -> float:
    """The best weight. One that was given stays, with a warning if the greatest, nearly popularity, does better."""
    n_more = min(MOST_SPLITS, -(-ENOUGH_USERS // len(split.tested_rows))) - 1 if by == "random" else 0
    splits = [split, *(repeated_hold_out(design.data, n_more, random_state=1) if n_more else [])]
    weights = WEIGHTS if (weight := given["popularity_weight"]) is None else (weight, max(weight, *WEIGHTS))
    batches = (ndcg_at(weights, design, given, each) for each in progress(splits, "weighing popularity"))
    ndcg = np.vstack([*chain.from_iterable(batches)]).mean(axis=0)
    scores = ", ".join(f"{quality:.3f} at {each:g}" for each, quality in zip(weights, ndcg, strict=True))
    if weight is None:
        weight = weights[ndcg.argmax()]
        print(f"Chose a popularity weight of {weight:g}. Hidden likes' nDCG@10: {scores}.", file=sys.stderr)
    elif ndcg[1] > ndcg[0]:
        warnings.warn(f"Popularity finds more (nDCG@10: {scores}). Omit --popularity-weight.", stacklevel=1)
    return weight


def search(design: Design, given: Given, by: By, for_fitted_users: bool) -> Setting:
    """What was chosen, by the names of the flags. It is empty if the data is too small."""
    if (split := validation_split(design.data, given, 0, by)) is None:
        return {}
    chosen = best_setting(try_settings(design, given, split))
    if by == "date" and given["half_life"] is None:
        chosen |= Tuned(Popularity(), by=by).fit(design.data).best_params_
        print(f"Chose a half-life of {chosen['half_life']:g} days.", file=sys.stderr)
    if for_fitted_users:
        chosen["popularity_weight"] = weigh(design, given | chosen, split, by)
    if chosen.get("popularity_weight") == 0:
        chosen.pop("half_life", None)  # its flag would have no effect
    return chosen
