"""How ``LSSVMRecommender`` chooses the settings that it was not given."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pu_lib._common import Array
from pu_lib.evaluation.hold_out import hold_out
from pu_lib.evaluation.search import Axis, Setting, search
from pu_lib.evaluation.validation import evaluate_rows
from pu_lib.recommenders.base import Recommender
from pu_lib.recommenders.lssvm_design import Design
from pu_lib.recommenders.shared_lssvm import SharedLSSVM
from pu_lib.recommenders.side_information import UNTUNED, side_axes

# Ours: round figures within a step or two of what notebook 08's search finds on its three data sets.
STATED_C_NEG, STATED_RATIO = 0.01, 3.0
COST_AXES = {"c_neg": Axis(STATED_C_NEG, 3, 1e-6, 100), "ratio": Axis(STATED_RATIO, 3, 0.1, 1000)}
# Ours: docs/benchmarks.md compares the choices with those of a longer search.
COST_TRIALS, TRIALS_PER_FURTHER_SETTING = 9, 4
# Ours: fewer users choose by noise, and more only take longer.
MIN_VALIDATION_USERS, MAX_VALIDATION_USERS = 20, 1000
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


def try_settings(design: Design, given: Given, rng: np.random.Generator) -> pd.DataFrame:
    """Each setting that was tried, with its ``ndcg10`` on a hidden fifth. Empty if the data is too small."""
    split = hold_out(design.data, rng)
    rows = np.sort(rng.permutation(split.tested_rows)[:MAX_VALIDATION_USERS])
    if len(rows) < MIN_VALIDATION_USERS:
        stated = complete(given, {})
        warnings.warn(
            f"The data is too small to choose costs: {len(rows)} users have an item to validate on, and "
            f"{MIN_VALIDATION_USERS} are needed. Using c_pos={stated['c_pos']:g} and c_neg={stated['c_neg']:g}.",
            stacklevel=5,
        )
        return pd.DataFrame(columns=["c_pos", "c_neg", "ndcg10"])

    features = design.features[design.data.items.get_indexer(split.train.items)]
    trial = Trial(replace(design, data=split.train, features=features))
    further = {
        name: axis for name, axis in side_axes(design.data, features.nnz > 0).items() if given[name] is None
    }
    axes = ({"ratio": COST_AXES["ratio"]} if given["c_pos"] or given["c_neg"] else COST_AXES) | further

    def quality(point: Setting) -> float:
        return float(evaluate_rows(trial.at(complete(given, point)), split, rows)["ndcg10"].mean())

    trials = search(quality, axes, COST_TRIALS + TRIALS_PER_FURTHER_SETTING * len(further), in_turn=True)
    tried = pd.DataFrame(complete(given, point) | {"ndcg10": ndcg} for point, ndcg in trials)
    return tried[["c_pos", "c_neg", *further, "ndcg10"]]
