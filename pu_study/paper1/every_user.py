"""Paper 1's side experiments, in two stages: a pilot sample chooses the settings, and all other users test them.

Choosing the best setting and testing it on the same users would favour it. The second stage is ``make tune``'s.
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

# Ours. The grids contain the paper's settings.
PILOT_USERS = 60
COST_GRID = (0.003, 0.02, 0.1, 0.9, 5)
FEATURE_COUNTS = (5, 15, 50, 200, 1000)
NEIGHBOURHOODS = (1, 5, 10, 30, 100)
WRONG_SHARE = 0.3


def run_at_10(
    data: Interactions, users: pd.Index, methods: Mapping[Any, Any], **options: Any
) -> pd.DataFrame:
    return cross_validate(data, users, methods, use_counts=True, **options).query("n == 10")


def all_settings(
    dataset: str,
    neighbourhoods: Sequence[int] = NEIGHBOURHOODS,
    feature_counts: Sequence[int] = FEATURE_COUNTS,
) -> dict[Any, Any]:
    grids = {
        method: {k, *(neighbourhoods if method == "cf" else feature_counts)}
        for method, k in PAPER_SETTINGS[dataset].items()
    }
    return {(method, k): fast(method, k) for method, grid in grids.items() for k in sorted(grid)}


def cost_pairs(dataset: str, grid: Sequence[float] = COST_GRID) -> dict[Any, Any]:
    k = PAPER_SETTINGS[dataset]["direct_lssvm"]
    return {("direct_lssvm", pair): fast("direct_lssvm", k, *pair) for pair in product(grid, repeat=2)}


def variants(dataset: str, data: Interactions, pilot: pd.Index) -> dict[str, tuple[Any, ...]]:
    """Each role in a claim, and the method and settings that the pilot users cast in it."""
    paper = PAPER_SETTINGS[dataset]
    by_setting, by_costs = (
        run_at_10(data, pilot, methods).groupby(["method", "setting"])["precision"].mean().round(9)
        for methods in (all_settings(dataset), cost_pairs(dataset))
    )
    costs, k = by_costs["direct_lssvm"], paper["direct_lssvm"]
    roles: dict[str, tuple[Any, ...]] = {method: (method, setting) for method, setting in paper.items()}
    roles |= {
        f"{method}_rival": (method, by_setting[method].drop(paper[method]).idxmax()) for method in paper
    }
    for method in "cf", "direct_lssvm":
        roles |= {
            f"{method}_best": (method, by_setting[method].idxmax()),
            f"{method}_worst": (method, by_setting[method].idxmin()),
        }
    return roles | {
        "all_columns": ("direct_lssvm", len(data.users), *PAPER_COSTS),
        "biased_costs": ("direct_lssvm", k, *costs[[pos > neg for pos, neg in costs.index]].idxmax()),
        "equal_costs": ("direct_lssvm", k, *costs[[pos == neg for pos, neg in costs.index]].idxmax()),
    }


def confirm(
    dataset: str, data: Interactions, n_pilot: int = PILOT_USERS, n_users: int | None = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Precision@10 with a row for each user outside the pilot and a column for each role, and the roles' settings."""
    pilot = draw_users(data, n_pilot, seed=0)
    roles, users = variants(dataset, data, pilot), eligible_users(data).difference(pilot)[:n_users]
    distinct = {str(variant): fast(*variant) for variant in roles.values()} | {"popularity": Fold.popularity}
    four = the_four(dataset) | {"popularity": Fold.popularity}
    clean, noisy = (
        run_at_10(data, users, methods, wrong_positives=share).pivot(
            index="user", columns="method", values="precision"
        )
        for methods, share in [(distinct, 0), (four, WRONG_SHARE)]
    )
    scores = pd.DataFrame({role: clean[str(variant)] for role, variant in roles.items()}).join(
        clean["popularity"]
    )
    scores = scores.join(noisy.add_suffix("_wrong")).round(4).assign(echo=scores.index.isin(echo_users(data)))
    cast = pd.DataFrame(
        {"role": roles.keys(), "setting": [", ".join(f"{x:g}" for x in v[1:]) for v in roles.values()]}
    )
    return scores.reset_index().assign(dataset=dataset), cast.assign(dataset=dataset)


def few_users(datasets: Mapping[str, Interactions]) -> pd.DataFrame:
    """The table of ``confirm`` for a few users, which stands in for ``make tune``'s on simulated data."""
    return pd.concat(confirm(name, data, n_pilot=3, n_users=10)[0] for name, data in datasets.items())


def grouped(roles: pd.DataFrame) -> pd.DataFrame:
    group = np.where(roles["dataset"] != "delicious", "all", np.where(roles["echo"], "echo", "other"))
    return roles.assign(group=group).sort_values(["dataset", "group"])


def difference(roles: pd.DataFrame, better: str, worse: str) -> pd.DataFrame:
    """Both roles' mean precision@10 and the paired ``gain`` of the first, for each group of users."""
    return per_group(
        grouped(roles),
        ["dataset", "group"],
        lambda rows: (
            {"users": len(rows), better: rows[better].mean(), worse: rows[worse].mean()}
            | interval("gain", rows[better] - rows[worse])
        ),
    )


def with_and_without_selection(roles: pd.DataFrame) -> pd.DataFrame:
    """Precision@10 at each ``setting`` of feature selection, and its paired ``gain`` over "off"."""
    long = grouped(roles).rename(columns={"all_columns": "off", "direct_lssvm": "on"})
    long = long.melt(["dataset", "group", "user"], ["off", "on"], "setting", "precision")
    gains = paired(long, ["dataset", "group"], "precision", against="off", compare="setting")
    table = means(long, ["dataset", "group", "setting"], ["precision"]).merge(gains)
    return table.sort_values(["dataset", "group"], kind="stable")
