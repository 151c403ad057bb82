"""Paper 2's experiments for every user whose ratings make a usable task. ``make tune`` runs them."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from pu_lib import CiKL
from pu_lib.datasets.loaders import MovieLens
from pu_study.paper2.protocol import METHODS, READINGS, Coin, Task, labelling, run

HEAVY_FROM = 500  # ours: the paper takes its users from among the heaviest raters
THRESHOLDS = (3.0, 3.5)  # the paper's own, and the one whose share of likes matches its tables
RHOS = (0.1, 1.0)  # two values for CiKL's ρ, which the paper does not give
COMPARED = ["golden_standard", "elkan_noto", "pebl", "cikl_single", "cikl_multi", "always_like"]


def cikl(lam: float, rho: float) -> Callable[[Task], Any]:
    """Return a function that fits CiKL to a task, with this λ on both sides and this ρ."""
    return lambda task: CiKL(lam, lam, rho).fit(task.X, task.s)


def measure_everyone(movies: MovieLens, n_seeds: int = 3, n_users: int | None = None) -> pd.DataFrame:
    """Return a row for each threshold and user, with columns such as ``pebl.auc``: a mean over the usable seeds.

    With ``n_users``, only so many of the heaviest raters are measured.
    """
    n_ratings = movies.ratings.groupby("user").size()
    n_ratings = n_ratings.sort_values(ascending=False, kind="stable")[:n_users]
    users = sorted(n_ratings.index)

    methods = {name: METHODS[name] for name in COMPARED} | READINGS
    methods["cikl_true_prior"] = lambda task: CiKL(prior=task.y.mean()).fit(task.X, task.s)
    methods["coin"] = lambda task: Coin(seed=len(task.X))
    ends_of_lambda = {f"rho_{rho:g}_lambda_{lam:g}": cikl(lam, rho) for rho in RHOS for lam in (0, 1)}

    frames = []
    for stars in THRESHOLDS:
        runs, _n_skipped = run(movies, users, methods | ends_of_lambda, n_seeds, like_from=stars)
        wide = runs.pivot_table(index="user", columns="method", values=["f1", "precision", "recall", "auc"])

        # The claim about λ needs only F1.
        wanted = [(metric, method) for metric, method in wide.columns if method in methods or metric == "f1"]
        wide = wide[wanted]
        wide.columns = [f"{method}.{metric}" for metric, method in wanted]

        label_rates = labelling(movies, users, n_seeds, stars).groupby("user").mean()
        wide = wide.join(label_rates).round(4)
        frames.append(wide.assign(heavy=n_ratings >= HEAVY_FROM).reset_index())
    return pd.concat(frames, ignore_index=True)


def by_method(everyone: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Return one metric from the table of ``measure_everyone``, with a row for each threshold, user and method."""
    methods = [*COMPARED, *READINGS, "cikl_true_prior", "coin"]
    raters = everyone["heavy"].map({True: "heavy", False: "other"})
    wide = everyone.assign(raters=raters)
    wide = wide.rename(columns={f"{method}.{metric}": method for method in methods})
    return wide.melt(
        id_vars=["raters", "like_from", "user"], value_vars=methods, var_name="method", value_name=metric
    )
