"""How ``LSSVMRecommender`` chooses what it was not given: its own settings, and then its lean on popularity."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
from sklearn.utils import check_random_state

from pu_lib._common import Array, Seed, compact_csr, progress, warn
from pu_lib.datasets.interactions import By, Interactions
from pu_lib.evaluation.hold_out import HoldOut, hold_out, repeated_hold_out
from pu_lib.evaluation.ranking import list_quality
from pu_lib.evaluation.search import Setting, Trials, search
from pu_lib.evaluation.validation import USERS_TO_CHOOSE, quality_by_user
from pu_lib.recommenders.baselines import popularity
from pu_lib.recommenders.lssvm_design import Design
from pu_lib.recommenders.settings import COSTS, SIDE_DEFAULTS, side_axes
from pu_lib.recommenders.shared_lssvm import SharedLSSVM
from pu_lib.recommenders.with_popularity import standardise

# All ours. Notebook 08 sets this search's choices beside a longer one's.
COST_TRIALS, TRIALS_PER_SIDE_SETTING = 9, 4
MAX_VALIDATION_USERS = 1000  # more only take longer
# With few users the weight matters most and is hardest to choose, so they get further random splits.
POPULARITY_WEIGHTS, MOST_SPLITS = (0, 0.25, 1, 4, 16), 5


def complete(given: Mapping[str, float], point: Setting) -> Setting:
    """Fill in what was not given from a point of the search, which varies C₋ and the ratio C₊/C₋."""
    known = {name: axis.start for name, axis in COSTS.items()} | SIDE_DEFAULTS | point | dict(given)
    c_neg = given.get("c_neg") or (given["c_pos"] / known["ratio"] if "c_pos" in given else known["c_neg"])
    c_pos = given.get("c_pos") or f"{known['ratio'] * c_neg:.6g}"
    return {"c_pos": float(c_pos), "c_neg": float(c_neg)} | {name: known[name] for name in SIDE_DEFAULTS}


def validation_split(data: Interactions, given: Mapping[str, float], seed: Seed, by: By) -> HoldOut | None:
    """A hidden fifth, of a sample of the users if they are many. None, with a warning, if they are too few."""
    rng = np.random.default_rng(check_random_state(seed).randint(2**31 - 1))
    split = hold_out(data, rng, by=by)
    rows = rng.permutation(split.tested_rows)[:MAX_VALIDATION_USERS]
    if len(rows) < USERS_TO_CHOOSE:
        costs = complete(given, {})
        warn(
            f"The data is too small to choose settings: {len(rows)} users have an item to validate on, and "
            f"{USERS_TO_CHOOSE} are needed. Using c_pos={costs['c_pos']:g} and c_neg={costs['c_neg']:g}."
        )
        return None
    is_sampled = np.isin(np.arange(len(split.train.users)), rows)
    return replace(split, hidden=compact_csr(split.hidden * is_sampled[:, None]))


def try_settings(design: Design, given: Mapping[str, float], split: HoldOut) -> Trials:
    """The costs and the searched side settings of each trial, with its nDCG@10."""
    present = side_axes(design.data, design.features.nnz > 0)
    side = {name: axis for name, axis in present.items() if name not in given}
    axes = ({"ratio": COSTS["ratio"]} if given.keys() & {"c_pos", "c_neg"} else COSTS) | side
    training = design.on(split.train)
    last: dict[
        str, tuple[Design, SharedLSSVM]
    ] = {}  # the inverse does not depend on C₊, so it may serve again

    def quality(point: Setting) -> float:
        setting = complete(given, point)
        if (key := repr(setting | {"c_pos": None})) not in last:
            last.clear()  # or two inverses would be held at once
            weighted = training.weighted(setting)
            last[key] = weighted, weighted.solver(setting["c_pos"], setting["c_neg"])
        weighted, solver = last[key]
        batches = weighted.scored_batches(replace(solver, c_pos=setting["c_pos"]), split.tested_rows)
        return float(quality_by_user(batches, split)["ndcg10"].mean())

    trials = search(quality, axes, COST_TRIALS + TRIALS_PER_SIDE_SETTING * len(side))
    completed = ((complete(given, point), ndcg) for point, ndcg in trials)
    return [({name: full[name] for name in ["c_pos", "c_neg", *side]}, ndcg) for full, ndcg in completed]


def best_popularity_weight(
    design: Design, setting: Setting, half_life: float | None, first: HoldOut
) -> float:
    """The weights share each split's one fit, where ``Tuned`` would fit again for each."""
    n_splits = min(MOST_SPLITS, -(-MAX_VALIDATION_USERS // len(first.tested_rows)))
    splits = [first]
    if first.train.cut_by == "random" and n_splits > 1:
        splits += repeated_hold_out(design.data, n_splits - 1, random_state=1)

    def ndcg_by_weight(split: HoldOut) -> Iterator[Array]:
        training = design.on(split.train).weighted(setting)
        solver = training.solver(setting["c_pos"], setting["c_neg"])
        lean = standardise(popularity(split.train, half_life))
        rated = split.train.matrix + split.train.dislikes
        for rows, scores in training.scored_batches(solver, split.tested_rows):
            own, hidden = standardise(np.ascontiguousarray(scores)), split.hidden[rows]
            own[rated[rows].nonzero()] = -np.inf
            yield np.column_stack(
                [list_quality(own + weight * lean, hidden)[:, 0] for weight in POPULARITY_WEIGHTS]
            )

    ndcg = np.vstack(
        [batch for split in progress(splits, "weighing popularity") for batch in ndcg_by_weight(split)]
    )
    return POPULARITY_WEIGHTS[ndcg.mean(axis=0).argmax()]
