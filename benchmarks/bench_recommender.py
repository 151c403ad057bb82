"""Fitting a recommender and listing everybody's top 10."""

import io
import json
import re
import tempfile
import time
from contextlib import redirect_stderr
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from harness import DATASETS, RESULTS, in_fresh_process, median_seconds, tuned_settings
from scipy.sparse import csr_array, csr_matrix
from sklearn.linear_model import Ridge
from threadpoolctl import threadpool_limits

from pu_lib import Interactions, LSSVMRecommender
from pu_lib.recommenders.als import ALS
from pu_lib.recommenders.base import Recommender
from pu_study.beyond import contest
from pu_study.cli import main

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
    cheapest = pd.read_csv(RESULTS / "tuned_cheapest_als.csv", index_col="dataset")["setting"]
    rows = []
    for name, load in DATASETS.items():
        train, settings = contest.splits_of(load(), 1)[0].train, tuned_settings(name)
        contenders = {
            method: partial(fit_and_list, contest.build(method, settings.get(method, {})), train)
            for method in ("popularity", "cf", "ease", "als", "lssvm")
        } | {"als_cheapest": partial(fit_and_list, contest.build("als", json.loads(cheapest[name])), train)}
        slowest = {"als": contenders.pop("als")}
        seconds = median_seconds(contenders, 3) | median_seconds(slowest, 1)
        rows += [{"dataset": name, "method": method, "seconds": time} for method, time in seconds.items()]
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
        start = time.process_time()
        fit_and_list(model, data)
        return {"users": len(data.users), "likes": data.matrix.nnz, "seconds": time.process_time() - start}


def at_scale() -> pd.DataFrame:
    """Each case runs once, in a process of its own. Peak memory includes the data."""
    models = {"lssvm": LSSVMRecommender(0.9, 0.1), "als_128": ALS(factors=128)}
    cases = [(size, method) for size in (None, USERS_25M // 10, USERS_25M) for method in models]
    rows = []
    for size, method in cases:
        result, megabytes = in_fresh_process(timed, models[method], size)
        rows.append(
            {"dataset": "generated" if size else "delicious", "method": method}
            | result
            | {"megabytes": megabytes}
        )
    return pd.DataFrame(rows)


def run_command(path: Path, *options: str) -> tuple[int, str]:
    with redirect_stderr(io.StringIO()) as messages:
        status = main(["recommend", str(path), "--output", str(path.with_name("lists.csv")), *options])
    return status, messages.getvalue()


def large_file() -> pd.DataFrame:
    """The command on a generated file that is past its limit, and then with the flag that its refusal names."""
    rng, (n_users, n_items, n_rows) = np.random.default_rng(0), (50_000, 30_000, 1_000_000)
    appeal = np.arange(20, n_items + 20) ** -0.9
    items = np.r_[np.arange(n_items), rng.choice(n_items, n_rows - n_items, p=appeal / appeal.sum())]
    with tempfile.TemporaryDirectory() as scratch:
        pd.DataFrame({"user": np.arange(n_rows) % n_users, "item": items}).to_csv(
            path := Path(scratch, "likes.csv"), index=False
        )
        (advice,) = re.findall(r"--max-items \d+", run_command(path)[1])
        start = time.perf_counter()
        (status, messages), megabytes = in_fresh_process(run_command, path, *advice.split())
        if status:
            raise RuntimeError(messages)
        row = {"seconds": time.perf_counter() - start, "megabytes": megabytes, "advice": advice}
        return pd.DataFrame(
            [
                {
                    "dataset": "generated",
                    "users_listed": pd.read_csv(path.with_name("lists.csv"))["user"].nunique(),
                }
                | row
            ]
        )
