"""Tables whose true classes are known, with most labels hidden. The real ones come with scikit-learn."""

import warnings
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer, load_diabetes, load_digits
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

from pu_lib import DegenerateFitWarning, pu_precision_recall
from pu_lib._common import Array
from pu_lib.evaluation.metrics import f_measure
from pu_study import intervals

TASKS = {"malignant": "Malignant tumours", "even": "Even digits", "three": "The digit 3"}
HARD_TASKS = ("diabetes", "texture", "eight", "rare_generated")  # their classes are rare, or overlap
TITLES = TASKS | {
    "diabetes": "Diabetes",
    "texture": "Tumours by texture",
    "eight": "The blurred 8",
    "rare_generated": "Rare (generated)",
}
TEST_SHARE = 0.3  # ours


@dataclass(frozen=True)
class Task:
    """Training and test rows. ``s`` flags the labelled ones, and ``y`` is the truth, which is for judging."""

    X: Array
    s: Array
    y: Array
    X_test: Array
    s_test: Array
    y_test: Array


def hard_table(name: str) -> tuple[Array, Array]:
    """Return the rows and the true classes of one of the ``HARD_TASKS``."""
    if name == "diabetes":  # the quarter of the patients whose illness grew worst
        X, progress = load_diabetes(return_X_y=True)
        return X, progress > np.quantile(progress, 0.75)

    if name == "texture":  # the tumours, with no column about their size or outline
        X, classes = load_breast_cancer(return_X_y=True, as_frame=True)
        texture_columns = X.filter(regex="texture|smoothness|symmetry")
        is_malignant = classes.to_numpy() == 0
        return texture_columns.to_numpy(), is_malignant

    if name == "eight":  # the 8s, in pictures blurred from 8 by 8 pixels to 4 by 4
        X, digits = load_digits(return_X_y=True)
        blocks_of_2_by_2 = X.reshape(-1, 4, 2, 4, 2)
        blurred = blocks_of_2_by_2.mean(axis=(2, 4))
        return blurred.reshape(-1, 16), digits == 8

    # Two generated clouds. A shift of 1 in each of 9 columns puts them three standard deviations apart.
    y = np.arange(1500) < 75
    noise = np.random.default_rng(0).normal(size=(1500, 9))
    return noise + y[:, None], y


@cache
def table_of(name: str) -> tuple[Array, Array]:
    """Return the rows and the true classes of the task with this name."""
    if name in HARD_TASKS:
        return hard_table(name)
    if name not in TASKS:
        raise ValueError(f"There is no task {name!r}. Choose from {', '.join([*TASKS, *HARD_TASKS])}.")
    if name == "malignant":
        X, classes = load_breast_cancer(return_X_y=True)
        return X, classes == 0
    X, digits = load_digits(return_X_y=True)
    if name == "even":
        return X, digits % 2 == 0
    return X, digits == 3


def label_some(y: Array, label_frequency: float, rng: np.random.Generator) -> Array:
    """Return s, which flags that share of the positives. They are drawn at random, so SCAR holds."""
    positives = np.flatnonzero(y)
    n_labelled = round(label_frequency * y.sum())
    s = np.zeros_like(y)
    s[rng.choice(positives, n_labelled, replace=False)] = True
    return s


def hide_labels(X: Array, y: Array, label_frequency: float, seed: int, *, standardise: bool = True) -> Task:
    """Split a table into training and test rows, and label only some of the positives in each."""
    X, X_test, y, y_test = train_test_split(X, y, test_size=TEST_SHARE, stratify=y, random_state=seed)
    if standardise:
        scaler = StandardScaler().fit(X)
        X = scaler.transform(X)
        X_test = scaler.transform(X_test)
    rng = np.random.default_rng(seed)
    s = label_some(y, label_frequency, rng)
    s_test = label_some(y_test, label_frequency, rng)
    return Task(X, s, y, X_test, s_test, y_test)


def make_task(name: str, label_frequency: float, seed: int) -> Task:
    """Return the task with this name, with standardised columns and this share of its positives labelled."""
    X, y = table_of(name)
    return hide_labels(X, y, label_frequency, seed)


def outcome(model: Any, task: Task, told_the_truth: bool = False) -> dict[str, Any]:
    """Fit a model, and judge it on the test rows: by their true classes, and by their labels and a prior alone."""
    targets = task.y if told_the_truth else task.s
    with warnings.catch_warnings(record=True, action="always") as caught:
        predicted = model.fit(task.X, targets).predict(task.X_test)

    # By the true classes. scikit-learn's metrics would take longer than some fits.
    classes_of_found = task.y_test[predicted == 1]
    n_hits = classes_of_found.sum()
    precision = n_hits / max(len(classes_of_found), 1)
    recall = n_hits / task.y_test.sum()

    # By the labels alone: with the true prior, and with the model's own estimate if it has one.
    true_prior = task.y.mean()
    precision_estimate, recall_estimate = pu_precision_recall(task.s_test, predicted, true_prior)
    own_prior = getattr(model, "prior_", np.nan)
    precision_own_prior = np.nan
    if own_prior > 0:
        precision_own_prior, _ = pu_precision_recall(task.s_test, predicted, own_prior)

    return {
        "true_prior": true_prior,
        "prior": own_prior,
        "precision_own_prior": precision_own_prior,
        "warned": any(warning.category is DegenerateFitWarning for warning in caught),
        "labels": task.s_test.sum(),
        "precision": precision,
        "recall": recall,
        "f1": f_measure(precision, recall),
        "precision_estimate": precision_estimate,
        "recall_estimate": recall_estimate,
    }


def errors_of_estimates(runs: pd.DataFrame) -> pd.DataFrame:
    """Return the mean absolute errors of the estimates, with few labelled test rows and with more.

    Models that share their test rows are not independent, so the intervals count them as one.
    """
    errors = runs.sort_values("labels", kind="stable").assign(
        labelled_test_rows=lambda rows: np.where(rows["labels"] < 20, "under 20", "20 or more"),
        split=runs.groupby(["task", "label_frequency", "seed"]).ngroup(),
        precision_error=(runs["precision_estimate"] - runs["precision"]).abs(),
        recall_error=(runs["recall_estimate"] - runs["recall"]).abs(),
    )
    return intervals.means(errors, ["labelled_test_rows"], ["precision_error", "recall_error"], over="split")
