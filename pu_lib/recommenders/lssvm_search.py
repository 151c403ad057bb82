"""How ``LSSVMRecommender`` chooses the settings that it was not given."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from pu_lib._common import Array, Seed, compact_csr
from pu_lib.datasets.interactions import Interactions
from pu_lib.evaluation.hold_out import By, HoldOut, hold_out
from pu_lib.evaluation.search import Setting, Trials, search
from pu_lib.evaluation.validation import USERS_TO_CHOOSE, evaluate_rows
from pu_lib.recommenders.base import Recommender
from pu_lib.recommenders.baselines import Popularity
from pu_lib.recommenders.lssvm_design import Design
from pu_lib.recommenders.settings import COSTS, further_axes
from pu_lib.recommenders.side_information import UNTUNED

STATED = {name: axis.start for name, axis in COSTS.items()} | UNTUNED
COST_TRIALS, TRIALS_PER_FURTHER_SETTING = 9, 4  # ours: notebook 08 sets its choices beside a longer search's
MAX_VALIDATION_USERS = 1000  # ours: more only take longer
Given = dict[str, Any]  # None where a setting was left out


def complete(given: Given, point: Setting) -> Setting:
    """Fill in what was not given from a point of the search, which varies C₋ and the ratio C₊/C₋."""
    known = STATED | point | {name: value for name, value in given.items() if value is not None}
    c_neg = given["c_neg"] or (given["c_pos"] / known["ratio"] if given["c_pos"] else known["c_neg"])
    c_pos = given["c_pos"] or f"{known['ratio'] * c_neg:.6g}"
    return {"c_pos": float(c_pos), "c_neg": float(c_neg)} | {name: known[name] for name in UNTUNED}


class Trial(Recommender):
    """The LS-SVM at one setting after another. The inverse does not depend on C₊, so it is kept while it can be."""

    def __init__(self, design: Design, split: HoldOut) -> None:
        features = design.features[design.data.items.get_indexer(split.train.items)]
        self.design, self.interactions_ = replace(design, data=split.train, features=features), split.train
        self.shared: Setting = {}

    def at(self, setting: Setting) -> "Trial":
        if (shared := setting | {"c_pos": None}) != self.shared:
            self.solver: Any = None  # or two inverses would be held at once
            self.shared, self.design = shared, self.design.at(setting)
            self.solver = self.design.solver(setting["c_pos"], setting["c_neg"])
        self.solver = replace(self.solver, c_pos=setting["c_pos"])
        return self

    def _scored_batches(self, rows: Array) -> Iterator[tuple[Array, Array]]:
        return self.design.scored_batches(self.solver, rows)


def validation_split(data: Interactions, given: Given, seed: Seed, by: By = "random") -> HoldOut | None:
    """A hidden fifth, of a sample of the users if they are many. None, with a warning, if they are too few."""
    rng = np.random.default_rng(check_random_state(seed).randint(2**31 - 1))
    split = hold_out(data, rng, by=by)
    rows = rng.permutation(split.tested_rows)[:MAX_VALIDATION_USERS]
    if len(rows) < USERS_TO_CHOOSE:
        stated = complete(given, {})
        warnings.warn(
            f"The data is too small to choose costs: {len(rows)} users have an item to validate on, and "
            f"{USERS_TO_CHOOSE} are needed. Using c_pos={stated['c_pos']:g} and c_neg={stated['c_neg']:g}.",
            stacklevel=4,
        )
        return None
    is_sampled = np.isin(np.arange(len(split.train.users)), rows)
    return replace(split, hidden=compact_csr(split.hidden * is_sampled[:, None]))


def try_settings(design: Design, given: Given, split: HoldOut) -> Trials:
    """The costs and the searched further settings of each trial, with its nDCG@10."""
    trial, present = Trial(design, split), further_axes(design.data, design.features.nnz > 0)
    further = {name: axis for name, axis in present.items() if given[name] is None}
    axes = ({"ratio": COSTS["ratio"]} if given["c_pos"] or given["c_neg"] else COSTS) | further

    def quality(point: Setting) -> float:
        return float(evaluate_rows(trial.at(complete(given, point)), split)["ndcg10"].mean())

    trials = search(quality, axes, COST_TRIALS + TRIALS_PER_FURTHER_SETTING * len(further))
    completed = ((complete(given, point), ndcg) for point, ndcg in trials)
    return [({name: full[name] for name in ["c_pos", "c_neg", *further]}, ndcg) for full, ndcg in completed]


def warn_if_behind_popularity(ndcg: float, split: HoldOut) -> None:
    if (rival := evaluate_rows(Popularity().fit(split.train), split)["ndcg10"].mean()) > ndcg:
        warnings.warn(
            f"Popularity finds more hidden likes than the LS-SVM on this data: nDCG@10 is {rival:.3f} against "
            f"{ndcg:.3f}. Lean on it, with Tuned(WithPopularity(LSSVMRecommender())).",
            stacklevel=4,
        )
