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

LABEL_FREQUENCIES = (0.15, 0.4)
SEEDS = range(5)
# Seeds 0 to 3 of tables like these were looked at while the default classifiers were designed.
FRESH_SEEDS = range(10, 15)


def dense(rows: Matrix) -> Array:
    """Return the rows as a dense array, which pulearn needs."""
    return csr_array(rows).toarray() if issparse(rows) else rows


def f1_on_test(model: Any, X: Matrix, labels: Array, X_test: Matrix, y_test: Array) -> float:
    """Fit a model to the labels, and return its F1 against the true classes of the test rows."""
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        model.fit(X, labels.astype(int))
        predicted = model.predict(X_test) == 1
    return f1_score(y_test, predicted)


def pulearn_models(task: Task, seed: int) -> dict[str, Any]:
    """Return pulearn's methods, unfitted. They standardise the columns, and its nnPU is told the true prior."""
    from pulearn import BaggingPuClassifier, ElkanotoPuClassifier, NNPUClassifier

    n_labelled = int(task.s.sum())
    true_prior = task.y.mean()
    models = {
        "pulearn_bagging": BaggingPuClassifier(
            SVC(), n_estimators=30, max_samples=n_labelled, oob_score=False, random_state=seed
        ),
        "pulearn_elkan_noto": ElkanotoPuClassifier(SVC(probability=True, random_state=seed), 0.3, seed),
        "pulearn_nnpu": NNPUClassifier(true_prior, random_state=seed),
    }
    return {method: make_pipeline(StandardScaler(), model) for method, model in models.items()}


def f1_of_each_method(dataset: str, task: Task, seed: int) -> list[dict[str, Any]]:
    """Return a row for each method, with its F1 on one task. Ours get the raw columns, and no prior."""
    f1 = {}
    ours = RankAndRelabel(random_state=seed)
    f1["rank_and_relabel"] = f1_on_test(ours, task.X, task.s, task.X_test, task.y_test)

    # The yardstick is the pipeline that ours chose, so that the two differ only in their labels.
    supervised = clone(ours.estimator_)
    f1["supervised"] = f1_on_test(supervised, task.X, task.y, task.X_test, task.y_test)

    bagging = BaggingPU(random_state=seed)
    f1["bagging"] = f1_on_test(bagging, task.X, task.s, task.X_test, task.y_test)

    for method, model in pulearn_models(task, seed).items():
        f1[method] = f1_on_test(model, dense(task.X), task.s, dense(task.X_test), task.y_test)
    return [{"dataset": dataset, "method": method, "seed": seed, "f1": score} for method, score in f1.items()]


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    """Return the mean F1 on each table and on all, with the ``gain`` over ours. Intervals are over the seeds."""
    runs = pd.concat([runs, runs.assign(dataset="all")])
    f1 = intervals.means(runs, ["dataset", "method"], ["f1"], over="seed")

    seeds_as_users = runs.rename(columns={"seed": "user"})  # because ``paired`` pairs the rows by user
    gains = intervals.paired(seeds_as_users, ["dataset"], "f1", against="rank_and_relabel")
    return f1.merge(gains)


def against_pulearn() -> pd.DataFrame:
    """Compare the methods on those of lesson 12's tasks whose classes barely overlap."""
    runs = []
    for name, label_frequency, seed in product(TASKS, LABEL_FREQUENCIES, SEEDS):
        task = make_task(name, label_frequency, seed)
        runs += f1_of_each_method(name, task, seed)
    return summary(pd.DataFrame(runs))


def word_counts(y: Array, rng: np.random.Generator) -> csr_array:
    """Generate a document for each row. Positives are on one topic, and negatives on one of three others."""
    n_documents = len(y)
    n_words = 800
    frequency_by_rank = 1 / np.arange(1, n_words + 1)  # Zipf's law
    common_words = rng.permutation(frequency_by_rank)
    topic_words = np.array([rng.permutation(frequency_by_rank) for _ in range(4)])

    topic = np.where(y, 0, rng.integers(1, 4, n_documents))
    rates = 8 * common_words + 2 * topic_words[topic]
    lengths = rng.uniform(0.3, 2, (n_documents, 1))
    return csr_array(rng.poisson(rates * lengths))


def awkward_tables(seed: int) -> Iterator[tuple[str, Matrix, Array, float]]:
    """Yield each table's name, rows, true classes and label frequency. No column is rescaled."""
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

    # The last three tables have the same true classes.
    rng = np.random.default_rng(seed)
    y = rng.random(800) < 0.4
    noise = rng.normal(size=(800, 8))
    yield "generated, 11 labels", noise + 1.2 * y[:, None], y, 0.05

    noise = rng.normal(size=(800, 600))
    is_informative = np.arange(600) < 20
    yield "generated, 600 columns", noise + np.outer(y, is_informative), y, 0.3

    yield "generated, word counts", word_counts(y, rng), y, 0.3


def on_other_tables() -> pd.DataFrame:
    """Compare the methods on the awkward tables."""
    runs = []
    for seed in FRESH_SEEDS:
        for name, X, y, label_frequency in awkward_tables(seed):
            task = hide_labels(X, y, label_frequency, seed, standardise=False)
            runs += f1_of_each_method(name, task, seed)
    return summary(pd.DataFrame(runs))


def fit_generated(n_rows: int) -> dict[str, Any]:
    """Time ``RankAndRelabel`` on a generated table with 50 columns and this many training rows."""
    n_with_test_rows = round(n_rows / 0.7)
    X, y = make_classification(n_with_test_rows, 50, n_informative=15, weights=[0.7], random_state=0)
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
    """Measure one fit at each size, in a process of its own: CPU seconds on one thread, and the peak memory."""
    rows = []
    for n_rows in (4_999, 10_000, 100_000):
        result, megabytes = in_fresh_process(fit_generated, n_rows)
        rows.append(result | {"megabytes": megabytes})
    return pd.DataFrame(rows)
