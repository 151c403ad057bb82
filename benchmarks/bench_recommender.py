"""Fitting a recommender and listing everybody's top 10."""

import io
import re
import tempfile
import time
from contextlib import redirect_stderr
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from harness import DATASETS, cheapest_als_setting, in_fresh_process, median_seconds, tuned_settings
from scipy.sparse import csr_array, csr_matrix
from sklearn.linear_model import Ridge
from threadpoolctl import threadpool_limits

from pu_lib import Interactions, LSSVMRecommender
from pu_lib.recommenders.als import ALS
from pu_lib.recommenders.base import Recommender
from pu_study.beyond import contest
from pu_study.cli import main

RIDGE_USERS = 100
# The size of MovieLens 25M, which the generated data copies.
USERS_25M = 162_541
ITEMS_25M = 3_790
LIKES_25M = 19_000_000


def fit_and_list(model: Recommender, data: Interactions) -> None:
    """Fit a model, and list the top 10 of every user. This is the work that is timed."""
    model.fit(data)
    if isinstance(model, ALS):  # implicit's own top-n is faster than our interface to it
        model.model_.recommend(np.arange(len(data.users)), csr_matrix(data.matrix), N=10)
    else:
        model.recommend(n=10)


def ridge_loop(data: Interactions, users: np.ndarray, c_pos: float, c_neg: float) -> None:
    """List these users' top 10 in the plain way, with one weighted Ridge regression for each."""
    items_by_users = data.matrix.T.tocsc()
    for user in users:
        is_other_user = np.arange(len(data.users)) != user
        X = items_by_users[:, is_other_user]
        liked = data.matrix[[user]].toarray()[0] > 0
        targets = 2.0 * liked - 1  # +1 for a like, and -1 for the rest
        costs = np.where(liked, c_pos, c_neg)
        ridge = Ridge(solver="sparse_cg", tol=1e-6).fit(X, targets, costs)

        best_first = np.where(liked, np.inf, -ridge.predict(X))
        np.argpartition(best_first, 10)  # only the time matters, so the list is not kept


def against_ridge_and_als() -> pd.DataFrame:
    """Time the shared LS-SVM beside a loop of Ridge regressions, and beside ALS.

    The loop runs on a seeded sample of users, and its time is scaled to all.
    """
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
    """Time each recommender of lesson 08 at its tuned setting, on the first split of each data set."""
    rows = []
    for name, load in DATASETS.items():
        train = contest.splits_of(load(), 1)[0].train
        settings = tuned_settings(name)
        models = {}
        for method in ("popularity", "cf", "ease", "als", "lssvm"):
            models[method] = contest.build(method, settings.get(method, {}))
        models["als_cheapest"] = contest.build("als", cheapest_als_setting(name))

        contenders = {method: partial(fit_and_list, model, train) for method, model in models.items()}
        slowest = {"als": contenders.pop("als")}
        seconds = median_seconds(contenders, repeats=3) | median_seconds(slowest, repeats=1)
        rows += [{"dataset": name, "method": method, "seconds": time} for method, time in seconds.items()]
    return pd.DataFrame(rows)


def long_tail(n_items: int) -> np.ndarray:
    """Return a weight for each item's popularity, which falls as a power of its rank."""
    return np.arange(20, n_items + 20) ** -0.9


def generated_like_25m(n_users: int) -> Interactions:
    """Generate likes with long tails of user activity and item popularity, and MovieLens 25M's likes per user."""
    rng = np.random.default_rng(0)
    activity = rng.lognormal(0, 1.05, n_users)
    expected_likes = activity / activity.mean() * LIKES_25M / USERS_25M
    n_likes = np.clip(np.round(expected_likes), 1, 3000).astype(int)

    # All users' items stand in one array, as a CSR matrix keeps them. ``starts`` says where each user's begin.
    starts = np.r_[0, n_likes.cumsum()].astype(np.int32)
    items = np.empty(starts[-1], dtype=np.int32)
    popularity = long_tail(ITEMS_25M)
    for start, size in zip(starts[:-1], n_likes, strict=True):
        # A weighted draw without replacement: each item waits for a random time, and the first to arrive are taken.
        waits = rng.exponential(size=ITEMS_25M) / popularity
        items[start : start + size] = np.argpartition(waits, size)[:size]

    likes = np.ones(len(items), dtype=bool)
    matrix = csr_array((likes, items, starts), shape=(n_users, ITEMS_25M))
    return Interactions(matrix, pd.RangeIndex(n_users), pd.RangeIndex(ITEMS_25M))


def timed(model: Recommender, n_users: int | None) -> dict[str, float]:
    """Time a model on this many generated users, or on Delicious if ``n_users`` is None."""
    data = generated_like_25m(n_users) if n_users else DATASETS["delicious"]()
    with threadpool_limits(1):
        start = time.process_time()
        fit_and_list(model, data)
        seconds = time.process_time() - start
    return {"users": len(data.users), "likes": data.matrix.nnz, "seconds": seconds}


def at_scale() -> pd.DataFrame:
    """Measure time and memory on large data. Each case runs once, in a process that also holds its data."""
    models = {"lssvm": LSSVMRecommender(0.9, 0.1), "als_128": ALS(factors=128)}
    rows = []
    for n_users in (None, USERS_25M // 10, USERS_25M):
        dataset = "generated" if n_users else "delicious"
        for method, model in models.items():
            result, megabytes = in_fresh_process(timed, model, n_users)
            rows.append({"dataset": dataset, "method": method, **result, "megabytes": megabytes})
    return pd.DataFrame(rows)


def run_command(path: Path, *options: str) -> tuple[int, str]:
    """Run ``pu-lib recommend`` into lists.csv, beside the file. Return its exit status and its messages."""
    with redirect_stderr(io.StringIO()) as messages:
        status = main(["recommend", str(path), "--output", str(path.with_name("lists.csv")), *options])
    return status, messages.getvalue()


def large_table() -> pd.DataFrame:
    """Generate a million likes, with more users and items than the command takes."""
    n_users, n_items, n_rows = 50_000, 30_000, 1_000_000
    rng = np.random.default_rng(0)
    popularity = long_tail(n_items)
    each_item_once = np.arange(n_items)
    drawn_items = rng.choice(n_items, n_rows - n_items, p=popularity / popularity.sum())
    users = np.arange(n_rows) % n_users
    return pd.DataFrame({"user": users, "item": np.r_[each_item_once, drawn_items]})


def large_file() -> pd.DataFrame:
    """Run the command on a file that is past its limit, and time it with the flag that its refusal names."""
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "likes.csv")
        large_table().to_csv(path, index=False)
        _, refusal = run_command(path)
        (advice,) = re.findall(r"--max-items \d+", refusal)

        start = time.perf_counter()
        (status, messages), megabytes = in_fresh_process(run_command, path, *advice.split())
        seconds = time.perf_counter() - start
        if status != 0:
            raise RuntimeError(messages)
        lists = pd.read_csv(path.with_name("lists.csv"))

    row = {
        "dataset": "generated",
        "users_listed": lists["user"].nunique(),
        "seconds": seconds,
        "megabytes": megabytes,
        "advice": advice,
    }
    return pd.DataFrame([row])
