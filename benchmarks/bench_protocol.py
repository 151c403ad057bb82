"""Paper 1's protocol: the fast path against a plain loop over scikit-learn estimators."""

import os
from functools import partial
from typing import Any

import pandas as pd
from harness import DATASETS, median_seconds

from pu_study import intervals
from pu_study.paper1 import protocol as paper1
from pu_study.paper1.methods import PAPER_SETTINGS, plain_estimator

N_USERS = {"delicious": 50, "lastfm": 200}  # about half a minute of the plain loop each


def fully_grown_cart(dataset: str) -> Any:
    """Return the two-step method with scikit-learn's default tree, which has no stopping rule."""
    estimator = plain_estimator("two_step_cart", PAPER_SETTINGS[dataset]["two_step_cart"])
    return estimator.set_params(estimator__decisiontreeregressor__min_impurity_decrease=0)


def fast_against_plain() -> pd.DataFrame:
    """Time paper 1's four methods on the same users, by the fast path and by the plain loop."""
    os.environ["PU_WORKERS"] = "1"
    rows = []
    for name, settings in PAPER_SETTINGS.items():
        data = DATASETS[name]()
        users = paper1.draw_users(data, N_USERS[name], seed=0)
        run = partial(paper1.cross_validate, data, users)
        plain = {method: plain_estimator(method, k) for method, k in settings.items()}
        fast = {method: paper1.fast(method, k) for method, k in settings.items()}
        contenders = {
            "fast": partial(run, fast, use_counts=True),
            "plain": partial(run, plain),
            "plain, default tree": partial(run, plain | {"two_step_cart": fully_grown_cart(name)}),
        }
        seconds = median_seconds(contenders, repeats=3)
        rows += [
            {"dataset": name, "method": method, "seconds": time, "times_fast": time / seconds["fast"]}
            for method, time in seconds.items()
        ]
    del os.environ["PU_WORKERS"]
    return pd.DataFrame(rows)


def tree_rule() -> pd.DataFrame:
    """Measure what our tree's stopping rule does to precision@10, on 100 users."""
    frames = []
    for name, settings in PAPER_SETTINGS.items():
        data = DATASETS[name]()
        users = paper1.draw_users(data, 100, seed=0)
        trees = {
            "default": fully_grown_cart(name),
            "ours": plain_estimator("two_step_cart", settings["two_step_cart"]),
        }
        frames.append(paper1.cross_validate(data, users, trees).assign(dataset=name))

    at_10 = pd.concat(frames).query("n == 10")
    gains = intervals.paired(at_10, ["dataset"], "precision", against="default")
    return gains.query("method == 'ours'")
