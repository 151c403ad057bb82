"""Runs of paper 1's protocol on several data sets at once, for lessons 06 and 07."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pu_lib import Interactions
from pu_lib.evaluation.per_user import item_folds
from pu_study.paper1.fast_folds import FastFold, MergedCatalogue
from pu_study.paper1.methods import PAPER_SETTINGS
from pu_study.paper1.protocol import cross_validate, draw_users, echo_users, fast


def the_four(dataset: str) -> dict[Any, Any]:
    """Return the paper's four methods, at the settings of its table for this data set."""
    return {method: fast(method, k) for method, k in PAPER_SETTINGS[dataset].items()}


def leaky_order(dataset: str) -> dict[Any, Any]:
    """Return the two-step LS-SVM with its steps in the paper's printed order, which leaks the test labels."""
    k = PAPER_SETTINGS[dataset]["two_step_lssvm"]
    return {"leaky_two_step_lssvm": fast("leaky_two_step_lssvm", k)}


@dataclass(frozen=True)
class Experiments:
    """Some data sets by name, and the seed that draws their users and folds.

    In both runs, ``methods_for`` gives the methods for a data set's name, as ``the_four`` does. ``also`` holds
    further methods, which are the same for every data set.
    """

    data: Mapping[str, Interactions]
    seed: int

    def run(
        self, methods_for: Callable[[str], dict], n_users: int, also: Mapping | None = None, **options: Any
    ) -> pd.DataFrame:
        """Return each drawn user's scores, with their ``dataset`` and ``group``.

        The ``options`` are the switches of ``cross_validate`` for the leaks.
        """
        frames = []
        for name, data in self.data.items():
            users = draw_users(data, n_users, self.seed)
            methods = methods_for(name) | dict(also or {})
            scores = cross_validate(data, users, methods, seed=self.seed, use_counts=True, **options)
            frames.append(scores.assign(dataset=name, group=groups_of(data, scores["user"])))
        return pd.concat(frames, ignore_index=True)

    def run_cured(
        self, uncured: pd.DataFrame, methods_for: Callable[[str], dict], also: Mapping
    ) -> pd.DataFrame:
        """Return what ``run(..., cure_catalogue=True)`` gives for the users of ``uncured``, in less time.

        The cure takes no item from an echo user's test, so their scores in ``uncured`` stand.
        """
        frames = []
        for name, data in self.data.items():
            methods = methods_for(name) | dict(also)
            before = uncured[uncured["dataset"] == name]
            is_echo = before["group"] == "echo"
            kept = before[is_echo & before["method"].isin(list(methods))]

            # Echo users need only the methods that they lack. The other users need all of them again.
            already_run = set(kept["method"])
            missing = {key: method for key, method in methods.items() if key not in already_run}
            parts = [kept]
            for group, to_run in [("echo", missing), ("other", methods)]:
                users = before.loc[before["group"] == group, "user"].unique()
                if to_run and len(users):
                    cured = cross_validate(
                        data, users, to_run, seed=self.seed, use_counts=True, cure_catalogue=True
                    )
                    parts.append(cured)

            # Put the users back in the order of the data set.
            scores = pd.concat(parts).sort_values("user", kind="stable", key=data.users.get_indexer)
            groups = groups_of(data, scores["user"]).to_numpy()
            frames.append(scores.assign(dataset=name, group=groups))
        return pd.concat(frames, ignore_index=True)


def groups_of(data: Interactions, users: pd.Series) -> pd.Series:
    """Return "echo" for each user who shares all their items with somebody, and "other" for the rest."""
    is_echo = users.isin(echo_users(data))
    return is_echo.map({True: "echo", False: "other"})


def top10(scores: pd.DataFrame) -> pd.DataFrame:
    """Keep the scores for lists of ten."""
    return scores[scores["n"] == 10]


def by_user(scores: pd.DataFrame, columns: str = "method") -> pd.DataFrame:
    """Return precision@10, with a row for each data set and user, a column for each method, and ``echo``."""
    wide = top10(scores).pivot(index=["dataset", "group", "user"], columns=columns, values="precision")
    wide = wide.reset_index("group")
    group = wide.pop("group")
    return wide.assign(echo=group == "echo").reset_index()


def example_fold(data: Interactions, seed: int) -> FastFold:
    """Return the first fold of one drawn user."""
    catalogue = MergedCatalogue(data)
    user = draw_users(data, 1, seed)[0]
    column = data.users.get_loc(user)
    s = catalogue.labels(column)
    all_items = np.arange(len(s))
    train, test = next(item_folds(s, all_items, np.random.default_rng(seed)))
    return FastFold(catalogue, column, s, train, test)
