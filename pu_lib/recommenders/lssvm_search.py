"""How ``LSSVMRecommender`` chooses the settings that it was not given. ``choose_settings`` has the steps."""

from collections.abc import Iterator
from dataclasses import replace
from math import ceil

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

from pu_lib._common import Array, Seed, compact_csr, progress, warn
from pu_lib.datasets.interactions import By, Interactions
from pu_lib.evaluation.hold_out import HoldOut, hold_out, repeated_hold_out
from pu_lib.evaluation.ranking import TopLists
from pu_lib.evaluation.search import Setting, Trials, best_setting, search
from pu_lib.evaluation.validation import USERS_TO_CHOOSE, quality_by_user
from pu_lib.recommenders.baselines import Popularity, popularity
from pu_lib.recommenders.lssvm_design import Design
from pu_lib.recommenders.settings import COSTS, SIDE_DEFAULTS, c_pos_at, can_choose_half_life, side_axes
from pu_lib.recommenders.shared_lssvm import SharedLSSVM
from pu_lib.recommenders.tuned import Tuned
from pu_lib.recommenders.with_popularity import standardise

# All ours. Lesson 08 sets this search's choices beside a longer one's.
COST_TRIALS = 9
TRIALS_PER_SIDE_SETTING = 4
MAX_VALIDATION_USERS = 1000  # more only take longer
POPULARITY_WEIGHTS = (0, 0.25, 1, 4, 16)
MOST_SPLITS = 5  # for choosing among those weights


def needs_search(given: Setting) -> bool:
    """Say whether there is a search. With both costs given there is none."""
    return "c_pos" not in given or "c_neg" not in given


def choose_settings(design: Design, given: Setting, by: By, seed: Seed) -> tuple[Setting, pd.DataFrame]:
    """Choose what is missing from ``given``, by nDCG@10 on likes that are hidden for the purpose.

    It gives the chosen settings, and a table of the trials of step 1. Both are empty if there is no search.
    """
    split = validation_split(design.data, given, by, seed) if needs_search(given) else None
    if split is None:
        return {}, pd.DataFrame(columns=["c_pos", "c_neg", "ndcg10"])

    # 1. The costs, and the weights of features, dislikes and strengths.
    trials = try_settings(design, given, split)
    table_of_trials = pd.DataFrame(setting | {"ndcg10": ndcg} for setting, ndcg in trials)
    chosen = best_setting(trials)

    # 2. The half-life at which popularity alone does best.
    if "half_life" not in given and can_choose_half_life(design.data, by):
        recent_popularity = Tuned(Popularity(), by="date").fit(design.data)
        chosen |= recent_popularity.best_params_

    # 3. How far to lean on popularity.
    if "popularity_weight" not in given:
        chosen["popularity_weight"] = best_popularity_weight(design, given | chosen, split)
    return chosen, table_of_trials


def complete(given: Setting, point: Setting | None = None) -> Setting:
    """Give both costs and all three side settings: as given, or else as at a point of the search, or by default.

    The search varies C₋ and the ratio C₊/C₋, so a missing cost follows from the other cost and the ratio.
    """
    defaults = {name: axis.start for name, axis in COSTS.items()} | SIDE_DEFAULTS
    known = defaults | (point or {}) | given
    if "c_pos" in given and "c_neg" not in given:
        known["c_neg"] = given["c_pos"] / known["ratio"]
    if "c_pos" not in given:
        known["c_pos"] = c_pos_at(known["ratio"], known["c_neg"])
    costs = {"c_pos": float(known["c_pos"]), "c_neg": float(known["c_neg"])}
    return costs | {name: known[name] for name in SIDE_DEFAULTS}


def validation_split(data: Interactions, given: Setting, by: By, seed: Seed) -> HoldOut | None:
    """Hide a fifth of the rows, and test a sample of the users if they are many.

    If they are too few, it warns and gives None.
    """
    rng = np.random.default_rng(check_random_state(seed).randint(2**31 - 1))
    split = hold_out(data, rng, by=by)
    sampled_rows = rng.permutation(split.tested_rows)[:MAX_VALIDATION_USERS]
    if len(sampled_rows) < USERS_TO_CHOOSE:
        costs = complete(given)
        warn(
            f"The data is too small to choose settings: {len(sampled_rows)} users have an item to validate on, "
            f"and {USERS_TO_CHOOSE} are needed. Using c_pos={costs['c_pos']:g} and c_neg={costs['c_neg']:g}."
        )
        return None
    is_sampled = np.isin(np.arange(len(split.train.users)), sampled_rows)
    return replace(split, hidden=compact_csr(split.hidden * is_sampled[:, None]))


class Validation:
    """Measures settings on one split. The inverse does not depend on C₊, so the last one is kept for reuse."""

    def __init__(self, design: Design, split: HoldOut) -> None:
        self.split = split
        self.training = design.for_part(split.train)
        self.setting_of_inverse: Setting = {}
        self.solver: SharedLSSVM | None = None

    def ndcg(self, setting: Setting) -> float:
        """Give the mean nDCG@10 of a complete setting."""
        without_c_pos = setting | {"c_pos": None}
        if self.solver is None or without_c_pos != self.setting_of_inverse:
            self.solver = None  # frees the old inverse before the new one is made
            self.training = self.training.with_side_settings(setting)
            self.solver = self.training.solver(setting["c_pos"], setting["c_neg"])
            self.setting_of_inverse = without_c_pos
        solver = replace(self.solver, c_pos=setting["c_pos"])
        batches = self.training.scored_batches(solver, self.split.tested_rows)
        return float(quality_by_user(batches, self.split)["ndcg10"].mean())


def try_settings(design: Design, given: Setting, split: HoldOut) -> Trials:
    """Search the costs and the side settings that were not given. Give each trial's setting and nDCG@10."""
    has_one_cost = "c_pos" in given or "c_neg" in given
    cost_axes = {"ratio": COSTS["ratio"]} if has_one_cost else COSTS
    usable = side_axes(design.data, has_features=design.features.nnz > 0)
    other_axes = {name: axis for name, axis in usable.items() if name not in given}
    axes = {**cost_axes, **other_axes}
    budget = COST_TRIALS + TRIALS_PER_SIDE_SETTING * len(other_axes)

    validation = Validation(design, split)
    points = search(lambda point: validation.ndcg(complete(given, point)), axes, budget)

    # Report each point of the search as arguments that the model takes.
    reported = ["c_pos", "c_neg", *other_axes]
    trials = []
    for point, ndcg in points:
        setting = complete(given, point)
        trials.append(({name: setting[name] for name in reported}, ndcg))
    return trials


def best_popularity_weight(design: Design, known: Setting, first_split: HoldOut) -> float:
    """Choose the weight of popularity, for the settings that are ``known`` by now.

    With few users the weight matters most and is hardest to choose, so they get further random splits.
    """
    n_splits = min(MOST_SPLITS, ceil(MAX_VALIDATION_USERS / len(first_split.tested_rows)))
    splits = [first_split]
    if first_split.train.cut_by == "random" and n_splits > 1:
        splits += repeated_hold_out(design.data, n_splits - 1, random_state=1)

    batches: list[Array] = []
    for split in progress(splits, "weighing popularity"):
        batches.extend(ndcg_by_weight(design, known, split))
    mean_ndcg = np.vstack(batches).mean(axis=0)
    return POPULARITY_WEIGHTS[mean_ndcg.argmax()]


def ndcg_by_weight(design: Design, known: Setting, split: HoldOut) -> Iterator[Array]:
    """Give nDCG@10 as users x weights, a batch of users at a time. All the weights share one fit."""
    setting = complete(known)
    training = design.for_part(split.train).with_side_settings(setting)
    solver = training.solver(setting["c_pos"], setting["c_neg"])
    z_popularity = standardise(popularity(split.train, known.get("half_life")))
    rated = split.train.matrix + split.train.dislikes

    for rows, scores in training.scored_batches(solver, split.tested_rows):
        z_lssvm = standardise(np.ascontiguousarray(scores))
        z_lssvm[rated[rows].nonzero()] = -np.inf
        hidden = split.hidden[rows]
        columns = []
        for weight in POPULARITY_WEIGHTS:
            ndcg, _ = TopLists(z_lssvm + weight * z_popularity).quality(hidden)
            columns.append(ndcg)
        yield np.column_stack(columns)
