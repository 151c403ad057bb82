"""Paper 1's side experiments, in two stages: a pilot sample chooses the settings, and all other users test them.

Choosing the best setting and testing it on the same users would favour it. ``make tune`` runs the second stage.

A claim speaks of *roles*, such as "CF at its best setting" (``cf_best``). The pilot fills each role with a
*variant*, which is a method's name followed by its settings, such as ``("cf", 30)``.
"""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from pu_lib import Interactions
from pu_lib.evaluation.intervals import interval
from pu_study.intervals import means, paired, per_group
from pu_study.paper1.experiments import the_four
from pu_study.paper1.folds import Fold
from pu_study.paper1.methods import PAPER_COSTS, PAPER_SETTINGS
from pu_study.paper1.protocol import cross_validate, draw_users, echo_users, eligible_users, fast

# These numbers are our choices. The grids contain the paper's settings.
PILOT_USERS = 60
COST_GRID = (0.003, 0.02, 0.1, 0.9, 5)
FEATURE_COUNTS = (5, 15, 50, 200, 1000)
NEIGHBOURHOODS = (1, 5, 10, 30, 100)
WRONG_SHARE = 0.3  # the share of training labels that are moved to wrong items, to test one claim


def run_at_10(
    data: Interactions, users: pd.Index, methods: Mapping[Any, Any], **options: Any
) -> pd.DataFrame:
    """Run the paper's protocol by the fast path, and keep the scores for lists of ten."""
    scores = cross_validate(data, users, methods, use_counts=True, **options)
    return scores.query("n == 10")


def all_settings(
    dataset: str,
    neighbourhoods: Sequence[int] = NEIGHBOURHOODS,
    feature_counts: Sequence[int] = FEATURE_COUNTS,
) -> dict[Any, Any]:
    """Return each of the four methods at the paper's setting, and at every setting of its grid."""
    methods = {}
    for method, paper_setting in PAPER_SETTINGS[dataset].items():
        grid = neighbourhoods if method == "cf" else feature_counts
        for k in sorted({paper_setting, *grid}):
            methods[method, k] = fast(method, k)
    return methods


def cost_pairs(dataset: str, grid: Sequence[float] = COST_GRID) -> dict[Any, Any]:
    """Return the direct method at every pair of costs (C₊, C₋), with the paper's number of features."""
    k = PAPER_SETTINGS[dataset]["direct_lssvm"]
    return {("direct_lssvm", pair): fast("direct_lssvm", k, *pair) for pair in product(grid, repeat=2)}


def mean_precision(data: Interactions, users: pd.Index, methods: Mapping[Any, Any]) -> pd.Series:
    """Return the mean precision@10 of each method and setting, rounded so that equal means tie exactly."""
    scores = run_at_10(data, users, methods)
    return scores.groupby(["method", "setting"])["precision"].mean().round(9)


def variants(dataset: str, data: Interactions, pilot: pd.Index) -> dict[str, tuple[Any, ...]]:
    """Return the variant that the pilot users choose for each role."""
    paper = PAPER_SETTINGS[dataset]
    by_setting = mean_precision(data, pilot, all_settings(dataset))
    by_costs = mean_precision(data, pilot, cost_pairs(dataset))["direct_lssvm"]

    # Each method at the paper's setting, and its rival: the same method at the best other setting.
    roles: dict[str, tuple[Any, ...]] = {method: (method, setting) for method, setting in paper.items()}
    for method, setting in paper.items():
        other_settings = by_setting[method].drop(setting)
        roles[f"{method}_rival"] = (method, other_settings.idxmax())

    for method in ("cf", "direct_lssvm"):
        roles[f"{method}_best"] = (method, by_setting[method].idxmax())
        roles[f"{method}_worst"] = (method, by_setting[method].idxmin())

    # The direct method without feature selection. There is a column for each user.
    roles["all_columns"] = ("direct_lssvm", len(data.users), *PAPER_COSTS)

    # The direct method at its best costs with C₊ > C₋, and at its best with C₊ = C₋.
    is_biased = [c_pos > c_neg for c_pos, c_neg in by_costs.index]
    is_equal = [c_pos == c_neg for c_pos, c_neg in by_costs.index]
    k = paper["direct_lssvm"]
    roles["biased_costs"] = ("direct_lssvm", k, *by_costs[is_biased].idxmax())
    roles["equal_costs"] = ("direct_lssvm", k, *by_costs[is_equal].idxmax())
    return roles


def precision_by_user(
    data: Interactions, users: pd.Index, methods: Mapping[Any, Any], wrong_share: float
) -> pd.DataFrame:
    """Return precision@10, with a row for each user and a column for each method and for popularity."""
    with_popularity = {**methods, "popularity": Fold.popularity}
    scores = run_at_10(data, users, with_popularity, wrong_positives=wrong_share)
    return scores.pivot(index="user", columns="method", values="precision")


def settings_of_roles(roles: Mapping[str, tuple[Any, ...]]) -> pd.DataFrame:
    """Return a row for each role, with its settings as text."""
    rows = []
    for role, (_method, *settings) in roles.items():
        text = ", ".join(f"{setting:g}" for setting in settings)
        rows.append({"role": role, "setting": text})
    return pd.DataFrame(rows)


def confirm(
    dataset: str, data: Interactions, n_pilot: int = PILOT_USERS, n_users: int | None = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Let a pilot fill the roles, and test them on the other users. Return the scores and the roles' settings.

    The scores are precision@10, with a row for each user and a column for each role. The columns that end in
    ``_wrong`` come from training with some wrong positives.
    """
    pilot = draw_users(data, n_pilot, seed=0)
    roles = variants(dataset, data, pilot)
    users = eligible_users(data).difference(pilot)[:n_users]

    # Several roles may have the same variant, which is then run only once.
    distinct = {str(variant): fast(*variant) for variant in roles.values()}
    clean = precision_by_user(data, users, distinct, wrong_share=0)
    noisy = precision_by_user(data, users, the_four(dataset), wrong_share=WRONG_SHARE)

    scores = pd.DataFrame({role: clean[str(variant)] for role, variant in roles.items()})
    scores = scores.join(clean["popularity"])
    scores = scores.join(noisy.add_suffix("_wrong")).round(4)
    scores["echo"] = scores.index.isin(echo_users(data))
    return scores.reset_index().assign(dataset=dataset), settings_of_roles(roles).assign(dataset=dataset)


def few_users(datasets: Mapping[str, Interactions]) -> pd.DataFrame:
    """Return the table of ``confirm`` for a few users. On simulated data, it stands in for ``make tune``'s."""
    return pd.concat(confirm(name, data, n_pilot=3, n_users=10)[0] for name, data in datasets.items())


def grouped(roles: pd.DataFrame) -> pd.DataFrame:
    """Add each user's ``group``, which is "echo" or "other" on Delicious, and "all" elsewhere."""
    group_on_delicious = np.where(roles["echo"], "echo", "other")
    group = np.where(roles["dataset"] == "delicious", group_on_delicious, "all")
    return roles.assign(group=group).sort_values(["dataset", "group"])


def difference(roles: pd.DataFrame, better: str, worse: str) -> pd.DataFrame:
    """Return two roles' mean precision@10 and the paired ``gain`` of the first, for each group of users."""

    def describe(users: pd.DataFrame) -> dict[str, float]:
        gain = interval("gain", users[better] - users[worse])
        return {"users": len(users), better: users[better].mean(), worse: users[worse].mean(), **gain}

    return per_group(grouped(roles), ["dataset", "group"], describe)


def with_and_without_selection(roles: pd.DataFrame) -> pd.DataFrame:
    """Return precision@10 with feature selection "on" and "off", and the paired ``gain`` over "off"."""
    wide = grouped(roles).rename(columns={"all_columns": "off", "direct_lssvm": "on"})
    long = wide.melt(
        id_vars=["dataset", "group", "user"],
        value_vars=["off", "on"],
        var_name="setting",
        value_name="precision",
    )
    precision = means(long, ["dataset", "group", "setting"], ["precision"])
    gains = paired(long, ["dataset", "group"], "precision", against="off", compare="setting")
    return precision.merge(gains).sort_values(["dataset", "group"], kind="stable")
