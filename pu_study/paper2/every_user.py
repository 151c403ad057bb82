"""Paper 2's experiments for every user whose ratings make a usable task. It is ``make tune``'s to run."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from pu_lib import CiKL
from pu_lib.datasets.loaders import MovieLens
from pu_study.paper2.protocol import METHODS, READINGS, Coin, Task, labelling, run

HEAVY_FROM = 500  # ours: the paper takes its users from among the heaviest raters
THRESHOLDS = (3.0, 3.5)  # the paper's own, and the one whose share of likes matches its tables
RHOS = (0.1, 1.0)
COMPARED = ["golden_standard", "elkan_noto", "pebl", "cikl_single", "cikl_multi", "always_like"]


def cikl(lam: float, rho: float) -> Callable[[Task], Any]:
    return lambda task: CiKL(lam, lam, rho).fit(task.X, task.s)


def measure_everyone(movies: MovieLens, n_seeds: int = 3, n_users: int | None = None) -> pd.DataFrame:
    """A row for each threshold and user, with columns such as ``pebl.auc``: the mean over the usable seeds."""
    counts = movies.ratings.groupby("user").size().sort_values(ascending=False, kind="stable")[:n_users]
    users = sorted(counts.index)
    methods = (
        {name: METHODS[name] for name in COMPARED}
        | READINGS
        | {
            "cikl_true_prior": lambda task: CiKL(prior=task.y.mean()).fit(task.X, task.s),
            "coin": lambda task: Coin(len(task.X)),
        }
    )
    ends = {f"rho_{rho:g}_lambda_{lam:g}": cikl(lam, rho) for rho in RHOS for lam in (0, 1)}
    frames = []
    for stars in THRESHOLDS:
        runs = run(movies, users, methods | ends, n_seeds, like_from=stars)[0]
        wide = runs.pivot_table(index="user", columns="method", values=["f1", "precision", "recall", "auc"])
        wide = wide[[(metric, method) for metric, method in wide if method in methods or metric == "f1"]]
        wide.columns = [f"{method}.{metric}" for metric, method in wide]
        wide = wide.join(labelling(movies, users, n_seeds, stars).groupby("user").mean()).round(4)
        frames.append(wide.assign(heavy=counts >= HEAVY_FROM).reset_index())
    return pd.concat(frames, ignore_index=True)


def by_method(everyone: pd.DataFrame, metric: str) -> pd.DataFrame:
    """One metric of that table, with a row for each threshold, user and method."""
    wide = everyone.assign(raters=everyone["heavy"].map({True: "heavy", False: "other"}))
    columns = {f"{method}.{metric}": method for method in [*COMPARED, *READINGS, "cikl_true_prior", "coin"]}
    return wide.rename(columns=columns).melt(
        ["raters", "like_from", "user"], list(columns.values()), "method", metric
    )
