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
    if name == "diabetes":  # the quarter of the patients whose illness grew worst
        X, progress = load_diabetes(return_X_y=True)
        return X, progress > np.quantile(progress, 0.75)
    if name == "texture":  # the tumours, with no column about their size or outline
        X, classes = load_breast_cancer(return_X_y=True, as_frame=True)
        return X.filter(regex="texture|smoothness|symmetry").to_numpy(), classes.to_numpy() == 0
    if name == "eight":  # the 8s, in pictures blurred to 4 by 4 pixels
        X, classes = load_digits(return_X_y=True)
        return X.reshape(-1, 4, 2, 4, 2).mean(axis=(2, 4)).reshape(-1, 16), classes == 8
    y = np.arange(1500) < 75  # two generated clouds, three standard deviations apart
    return np.random.default_rng(0).normal(size=(1500, 9)) + y[:, None], y


@cache
def table_of(name: str) -> tuple[Array, Array]:
    if name in HARD_TASKS:
        return hard_table(name)
    if name not in TASKS:
        raise ValueError(f"There is no task {name!r}. Choose from {', '.join([*TASKS, *HARD_TASKS])}.")
    X, classes = (load_breast_cancer if name == "malignant" else load_digits)(return_X_y=True)
    return X, {"malignant": classes == 0, "even": classes % 2 == 0, "three": classes == 3}[name]


def label_some(y: Array, label_frequency: float, rng: np.random.Generator) -> Array:
    """Flag that share of the positives, drawn at random."""
    s = np.zeros_like(y)
    s[rng.choice(np.flatnonzero(y), round(label_frequency * y.sum()), replace=False)] = True
    return s


def hide_labels(X: Array, y: Array, label_frequency: float, seed: int, *, standardise: bool = True) -> Task:
    X, X_test, y, y_test = train_test_split(X, y, test_size=TEST_SHARE, stratify=y, random_state=seed)
    if standardise:
        scaler = StandardScaler().fit(X)
        X, X_test = scaler.transform(X), scaler.transform(X_test)
    rng = np.random.default_rng(seed)
    return Task(
        X, label_some(y, label_frequency, rng), y, X_test, label_some(y_test, label_frequency, rng), y_test
    )


def make_task(name: str, label_frequency: float, seed: int) -> Task:
    return hide_labels(*table_of(name), label_frequency, seed)


def outcome(model: Any, task: Task, told_the_truth: bool = False) -> dict[str, Any]:
    """Fit, and judge on the test rows: by their classes, and by their labels and a prior alone."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        says = model.fit(task.X, task.y if told_the_truth else task.s).predict(task.X_test)
    found = task.y_test[says == 1]  # scikit-learn's metrics would take longer than some fits
    precision, recall = found.sum() / max(len(found), 1), found.sum() / task.y_test.sum()
    precision_estimate, recall_estimate = pu_precision_recall(task.s_test, says, task.y.mean())
    own_prior = getattr(model, "prior_", np.nan)
    return {
        "true_prior": task.y.mean(),
        "prior": own_prior,
        "precision_own_prior": pu_precision_recall(task.s_test, says, own_prior)[0]
        if own_prior > 0
        else np.nan,
        "warned": any(warning.category is DegenerateFitWarning for warning in caught),
        "labels": task.s_test.sum(),
        "precision": precision,
        "recall": recall,
        "f1": f_measure(precision, recall),
        "precision_estimate": precision_estimate,
        "recall_estimate": recall_estimate,
    }


def errors_of_estimates(runs: pd.DataFrame) -> pd.DataFrame:
    """The mean absolute errors, with few labels and with more. Models that share test rows count as one."""
    errors = runs.sort_values("labels", kind="stable").assign(
        labelled_test_rows=lambda rows: np.where(rows["labels"] < 20, "under 20", "20 or more"),
        split=runs.groupby(["task", "label_frequency", "seed"]).ngroup(),
        precision_error=(runs["precision_estimate"] - runs["precision"]).abs(),
        recall_error=(runs["recall_estimate"] - runs["recall"]).abs(),
    )
    return intervals.means(errors, ["labelled_test_rows"], ["precision_error", "recall_error"], over="split")
