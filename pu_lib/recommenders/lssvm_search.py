"""How ``LSSVMRecommender`` chooses the settings that it was not given."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

from pu_lib._common import Array, Seed, compact_csr
from pu_lib.datasets.interactions import Interactions
from pu_lib.evaluation.hold_out import By, HoldOut, hold_out
from pu_lib.evaluation.search import Setting, search
from pu_lib.evaluation.validation import USERS_TO_CHOOSE, evaluate_rows
from pu_lib.recommenders.base import Recommender
from pu_lib.recommenders.baselines import Popularity
from pu_lib.recommenders.lssvm_design import Design
from pu_lib.recommenders.settings import COSTS, further_axes
from pu_lib.recommenders.shared_lssvm import SharedLSSVM
from pu_lib.recommenders.side_information import UNTUNED

STATED_C_NEG, STATED_RATIO = COSTS["c_neg"].start, float(COSTS["ratio"].start)
# Ours: docs/benchmarks.md compares the choices with those of a longer search.
COST_TRIALS, TRIALS_PER_FURTHER_SETTING = 9, 4
MAX_VALIDATION_USERS = 1000  # ours: more only take longer
Given = dict[str, Any]  # None where a setting was left out


def complete(given: Given, point: Setting) -> Setting:
    """Fill in what was not given from a point of the search, which varies C₋ and the ratio C₊/C₋."""
    ratio, c_pos = point.get("ratio", STATED_RATIO), given["c_pos"]
    c_neg = given["c_neg"] or (c_pos / ratio if c_pos else point.get("c_neg", STATED_C_NEG))
    further = {
        name: point.get(name, value) if given[name] is None else given[name]
        for name, value in UNTUNED.items()
    }
    return {"c_pos": float(c_pos or f"{ratio * c_neg:.6g}"), "c_neg": float(c_neg)} | further


class Trial(Recommender):
    """The LS-SVM at one setting after another. The inverse does not depend on C₊, so it is kept while it can be."""

    def __init__(self, design: Design) -> None:
        self.design, self.interactions_ = design, design.data
        self.solvers: dict[tuple[float, ...], SharedLSSVM] = {}

    def at(self, setting: Setting) -> "Trial":
        shared = tuple(value for name, value in setting.items() if name != "c_pos")
        if shared not in self.solvers:
            self.solvers.clear()  # or two inverses would be held at once
            self.design = self.design.at(setting)
            self.solvers[shared] = self.design.solver(setting["c_pos"], setting["c_neg"])
        self.solvers[shared] = replace(self.solvers[shared], c_pos=setting["c_pos"])
        return self

    def _scored_batches(self, rows: Array) -> Iterator[tuple[Array, Array]]:
        (solver,) = self.solvers.values()
        return self.design.scored_batches(solver, rows)


def validation_split(
    data: Interactions, given: Given, random_state: Seed, by: By = "random"
) -> HoldOut | None:
    """A hidden fifth, of a sample of the users if they are many. None, with a warning, if they are too few."""
    rng = np.random.default_rng(check_random_state(random_state).randint(2**31 - 1))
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


def trial_on(split: HoldOut, design: Design) -> Trial:
    features = design.features[design.data.items.get_indexer(split.train.items)]
    return Trial(replace(design, data=split.train, features=features))


def try_settings(design: Design, given: Given, split: HoldOut) -> pd.DataFrame:
    """Each setting that was tried, with its ``ndcg10``."""
    trial, present = trial_on(split, design), further_axes(design.data, design.features.nnz > 0)
    further = {name: axis for name, axis in present.items() if given[name] is None}
    axes = ({"ratio": COSTS["ratio"]} if given["c_pos"] or given["c_neg"] else COSTS) | further

    def quality(point: Setting) -> float:
        return float(evaluate_rows(trial.at(complete(given, point)), split)["ndcg10"].mean())

    trials = search(quality, axes, COST_TRIALS + TRIALS_PER_FURTHER_SETTING * len(further), in_turn=True)
    tried = pd.DataFrame(complete(given, point) | {"ndcg10": ndcg} for point, ndcg in trials)
    return tried[["c_pos", "c_neg", *further, "ndcg10"]]


def best_trial(trials: pd.DataFrame) -> Setting:
    return trials.loc[trials["ndcg10"].idxmax()].to_dict()


def warn_if_behind_popularity(ndcg: float, split: HoldOut) -> None:
    if (rival := evaluate_rows(Popularity().fit(split.train), split)["ndcg10"].mean()) > ndcg:
        warnings.warn(
            f"Popularity finds more hidden likes than the LS-SVM on this data: nDCG@10 is {rival:.3f} against "
            f"{ndcg:.3f}. Lean on it, with Tuned(WithPopularity(LSSVMRecommender())).",
            stacklevel=4,
        )
