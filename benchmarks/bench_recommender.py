"""Fitting a recommender and listing everybody's top 10."""

import time
from functools import partial

import numpy as np
import pandas as pd
from harness import DATASETS, in_fresh_process, median_seconds, tuned_settings
from scipy.sparse import csr_array, csr_matrix
from sklearn.linear_model import Ridge
from threadpoolctl import threadpool_limits

from pu_lib import Interactions, LSSVMRecommender
from pu_lib.recommenders.als import ALS
from pu_lib.recommenders.base import Recommender
from pu_study.beyond import modern

RIDGE_USERS = 100
USERS_25M, ITEMS_25M, LIKES_25M = 162_541, 3_790, 19_000_000


def fit_and_list(model: Recommender, data: Interactions) -> None:
    model.fit(data)
    if isinstance(model, ALS):  # implicit's own top-n is faster than our interface to it
        model.model_.recommend(np.arange(len(data.users)), csr_matrix(data.matrix), N=10)
    else:
        model.recommend(n=10)


def ridge_loop(data: Interactions, users: np.ndarray, c_pos: float, c_neg: float) -> None:
    by_column = data.matrix.T.tocsc()
    for user in users:
        X, own = by_column[:, np.arange(len(data.users)) != user], data.matrix[[user]].toarray()[0] > 0
        ridge = Ridge(solver="sparse_cg", tol=1e-6).fit(X, 2.0 * own - 1, np.where(own, c_pos, c_neg))
        np.argpartition(np.where(own, np.inf, -ridge.predict(X)), 10)


def against_ridge_and_als() -> pd.DataFrame:
    """The Ridge loop runs on a seeded sample of users, and its time is scaled to all."""
    data = DATASETS["lastfm"]()
    sample = np.random.default_rng(0).choice(len(data.users), RIDGE_USERS, replace=False)
    contenders = {
        "lssvm": partial(fit_and_list, LSSVMRecommender(0.9, 0.1), data),
        "ridge_loop": partial(ridge_loop, data, sample, 0.9, 0.1),
        "ridge_loop_small_costs": partial(ridge_loop, data, sample, 0.03, 0.004),
        "als_128": partial(fit_and_list, ALS(factors=128), data),
    }
    seconds = pd.Series(median_seconds(contenders, repeats=5))
    seconds[seconds.index.str.startswith("ridge")] *= len(data.users) / RIDGE_USERS
    return pd.DataFrame(
        {
            "dataset": "lastfm",
            "method": seconds.index,
            "seconds": seconds,
            "times_lssvm": seconds / seconds["lssvm"],
        }
    )


def tuned_times() -> pd.DataFrame:
    rows = []
    for name, load in DATASETS.items():
        train, settings = modern.final_split(load()).train, tuned_settings(name)
        contenders = {
            method: partial(fit_and_list, modern.build(method, settings.get(method, {})), train)
            for method in ("popularity", "cf", "ease", "als", "lssvm")
        }
        rows += [
            {"dataset": name, "method": method, "seconds": seconds}
            for method, seconds in median_seconds(contenders, 3).items()
        ]
    return pd.DataFrame(rows)


def generated_like_25m(n_users: int) -> Interactions:
    """Long tails of both user activity and item popularity, with MovieLens 25M's likes per user."""
    rng = np.random.default_rng(0)
    activity = rng.lognormal(0, 1.05, n_users)
    sizes = np.clip(np.round(activity / activity.mean() * LIKES_25M / USERS_25M), 1, 3000).astype(int)
    appeal, starts = np.arange(20, ITEMS_25M + 20) ** -0.9, np.r_[0, sizes.cumsum()].astype(np.int32)
    items = np.empty(starts[-1], dtype=np.int32)
    for start, size in zip(starts, sizes, strict=False):
        items[start : start + size] = np.argpartition(rng.exponential(size=ITEMS_25M) / appeal, size)[:size]
    matrix = csr_array((np.ones(len(items), dtype=bool), items, starts), shape=(n_users, ITEMS_25M))
    return Interactions(matrix, pd.RangeIndex(n_users), pd.RangeIndex(ITEMS_25M))


def timed(model: Recommender, n_users: int | None) -> dict[str, float]:
    data = generated_like_25m(n_users) if n_users else DATASETS["delicious"]()
    with threadpool_limits(1):
        start = time.perf_counter()
        fit_and_list(model, data)
        return {"users": len(data.users), "likes": data.matrix.nnz, "seconds": time.perf_counter() - start}


def at_scale() -> pd.DataFrame:
    """Each case runs in a process of its own, three times in turns. Peak memory includes the data."""
    models = {"lssvm": LSSVMRecommender(0.9, 0.1), "als_128": ALS(factors=128)}
    cases = [(size, method) for size in (None, USERS_25M // 10, USERS_25M) for method in models]
    rows = []
    for size, method in cases * 3:
        result, megabytes = in_fresh_process(timed, models[method], size)
        rows.append(
            {"dataset": "generated" if size else "delicious", "method": method}
            | result
            | {"megabytes": megabytes}
        )
    return pd.DataFrame(rows).groupby(["dataset", "users", "likes", "method"], as_index=False).median()
