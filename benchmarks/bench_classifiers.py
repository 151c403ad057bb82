"""Our classifiers beside pulearn, on awkward tables, and at scale. pulearn is the ``bench`` extra."""

import time
import warnings
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from harness import in_fresh_process
from scipy.sparse import csr_array, issparse
from sklearn.base import clone
from sklearn.datasets import load_diabetes, load_iris, load_wine, make_classification, make_moons
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from pu_lib import BaggingPU, RankAndRelabel
from pu_lib._common import Array, Matrix
from pu_study import intervals
from pu_study.beyond.known_classes import TASKS, Task, hide_labels, make_task

LABEL_FREQUENCIES, SEEDS = (0.15, 0.4), range(5)
# Seeds 0 to 3 of tables like these were looked at while the default classifiers were designed.
FRESH_SEEDS = range(10, 15)


def contenders(task: Task, seed: int) -> Iterator[dict[str, Any]]:
    """pulearn's methods get standardised columns, and its nnPU the true prior. Ours get neither."""
    from pulearn import BaggingPuClassifier, ElkanotoPuClassifier, NNPUClassifier

    def judged(method: str, model: Any, labels: Array) -> dict[str, Any]:
        X, X_test = (
            csr_array(rows).toarray() if issparse(rows) and method in theirs else rows
            for rows in (task.X, task.X_test)
        )
        with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
            predicted = model.fit(X, labels.astype(int)).predict(X_test) == 1
        return {"method": method, "seed": seed, "f1": f1_score(task.y_test, predicted)}

    theirs = {
        "pulearn_bagging": BaggingPuClassifier(
            SVC(), n_estimators=30, max_samples=int(task.s.sum()), oob_score=False, random_state=seed
        ),
        "pulearn_elkan_noto": ElkanotoPuClassifier(SVC(probability=True, random_state=seed), 0.3, seed),
        "pulearn_nnpu": NNPUClassifier(task.y.mean(), random_state=seed),
    }
    ours = RankAndRelabel(random_state=seed)
    yield judged("rank_and_relabel", ours, task.s)
    # The yardstick is the pipeline that ours chose, so that the two differ only in their labels.
    yield judged("supervised", clone(ours.estimator_), task.y)
    yield judged("bagging", BaggingPU(random_state=seed), task.s)
    for method, model in theirs.items():
        yield judged(method, make_pipeline(StandardScaler(), model), task.s)


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    """Each table's mean F1 and that of all, with ``gain`` over ours. Intervals are over the seeds."""
    runs = pd.concat([runs, runs.assign(dataset="all")])
    f1 = intervals.means(runs, ["dataset", "method"], ["f1"], over="seed")
    return f1.merge(
        intervals.paired(runs.rename(columns={"seed": "user"}), ["dataset"], "f1", "rank_and_relabel")
    )


def against_pulearn() -> pd.DataFrame:
    """Lesson 12's tasks whose classes barely overlap."""
    runs = [
        {"dataset": name} | run
        for name, c, seed in product(TASKS, LABEL_FREQUENCIES, SEEDS)
        for run in contenders(make_task(name, c, seed), seed)
    ]
    return summary(pd.DataFrame(runs))


def awkward_tables(seed: int) -> Iterator[tuple[str, Matrix, Array, float]]:
    """Name, rows, true classes and label frequency. No column is rescaled."""
    rng = np.random.default_rng(seed)
    X, y = load_wine(return_X_y=True)
    yield "wine", X, y == 1, 0.4
    X, y = load_iris(return_X_y=True)
    yield "iris", X, y == 1, 0.4
    X, y = load_diabetes(return_X_y=True, scaled=False)
    yield "diabetes", X, y > np.median(y), 0.3
    X, y = make_moons(800, noise=0.2, random_state=seed)
    yield "generated, curved", X * [1, 1000], y == 1, 0.2
    X, y = make_classification(1200, 20, n_informative=6, class_sep=1.5, random_state=seed)
    yield "generated, heavy tails", np.exp(X), y == 1, 0.3
    X, y = make_classification(
        2000, 12, n_informative=6, class_sep=2, weights=[0.96], flip_y=0, random_state=seed
    )
    yield "generated, 4% positive", X, y == 1, 0.35
    y = rng.random(800) < 0.4
    yield "generated, 11 labels", rng.normal(size=(800, 8)) + 1.2 * y[:, None], y, 0.05
    yield "generated, 600 columns", rng.normal(size=(800, 600)) + np.outer(y, np.arange(600) < 20), y, 0.3
    common, *topics = (rng.permutation(1 / np.arange(1, 801)) for _ in range(5))
    rates = 8 * common + 2 * np.array(topics)[np.where(y, 0, rng.integers(1, 4, 800))]
    yield "generated, word counts", csr_array(rng.poisson(rates * rng.uniform(0.3, 2, (800, 1)))), y, 0.3


def on_other_tables() -> pd.DataFrame:
    runs = [
        {"dataset": name} | run
        for seed in FRESH_SEEDS
        for name, X, y, c in awkward_tables(seed)
        for run in contenders(hide_labels(X, y, c, seed, standardise=False), seed)
    ]
    return summary(pd.DataFrame(runs))


def fit_generated(n_rows: int) -> dict[str, Any]:
    X, y = make_classification(round(n_rows / 0.7), 50, n_informative=15, weights=[0.7], random_state=0)
    task = hide_labels(X, y == 1, 0.3, seed=0, standardise=False)
    with threadpool_limits(1):
        start = time.process_time()
        model = RankAndRelabel(random_state=0).fit(task.X, task.s)
        seconds = time.process_time() - start
    return {
        "dataset": "generated",
        "rows": n_rows,
        "classifier": " + ".join(type(step).__name__ for step in model.estimator_[1:]),
        "f1": f1_score(task.y_test, model.predict(task.X_test)),
        "prior": task.y.mean(),
        "estimated_prior": model.prior_,
        "seconds": seconds,
    }


def at_scale() -> pd.DataFrame:
    """One fit on 50 columns, in a process of its own: CPU seconds on one thread, and the peak memory."""
    runs = (in_fresh_process(fit_generated, n_rows) for n_rows in (4_999, 10_000, 100_000))
    return pd.DataFrame(result | {"megabytes": megabytes} for result, megabytes in runs)
