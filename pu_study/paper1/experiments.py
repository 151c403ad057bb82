"""The appendix's runs of paper 1's protocol, on several data sets at once."""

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
    return {method: fast(method, k) for method, k in PAPER_SETTINGS[dataset].items()}


def leaky_order(dataset: str) -> dict[Any, Any]:
    return {"leaky_two_step_lssvm": fast("leaky_two_step_lssvm", PAPER_SETTINGS[dataset]["two_step_lssvm"])}


@dataclass(frozen=True)
class Experiments:
    data: Mapping[str, Interactions]
    seed: int

    def run(
        self, methods_for: Callable[[str], dict], n_users: int, also: Mapping | None = None, **options: Any
    ) -> pd.DataFrame:
        """Each drawn user's scores, with their ``dataset`` and ``group``. The options are the leaks' switches."""
        frames = []
        for name, data in self.data.items():
            users, methods = draw_users(data, n_users, self.seed), methods_for(name) | dict(also or {})
            scores = cross_validate(data, users, methods, seed=self.seed, use_counts=True, **options)
            frames.append(scores.assign(dataset=name, group=groups_of(data, scores["user"])))
        return pd.concat(frames, ignore_index=True)

    def run_cured(
        self, uncured: pd.DataFrame, methods_for: Callable[[str], dict], also: Mapping
    ) -> pd.DataFrame:
        """What ``run(..., cure_catalogue=True)`` gives for the users of ``uncured``, in less time.

        The cure takes no item from an echo user's test, so their scores in ``uncured`` stand.
        """
        frames = []
        for name, data in self.data.items():
            methods, before = methods_for(name) | dict(also), uncured[uncured["dataset"] == name]
            kept = before[(before["group"] == "echo") & before["method"].isin(list(methods))]
            new = {key: method for key, method in methods.items() if key not in set(kept["method"])}
            parts = [
                cross_validate(data, users, to_run, seed=self.seed, use_counts=True, cure_catalogue=True)
                for group, to_run in [("echo", new), ("other", methods)]
                if to_run and len(users := before.loc[before["group"] == group, "user"].unique())
            ]
            scores = pd.concat([kept, *parts]).sort_values("user", kind="stable", key=data.users.get_indexer)
            frames.append(scores.assign(dataset=name, group=groups_of(data, scores["user"]).to_numpy()))
        return pd.concat(frames, ignore_index=True)


def groups_of(data: Interactions, users: pd.Series) -> pd.Series:
    return users.isin(echo_users(data)).map({True: "echo", False: "other"})


def top10(scores: pd.DataFrame) -> pd.DataFrame:
    return scores[scores["n"] == 10]


def by_user(scores: pd.DataFrame, columns: str = "method") -> pd.DataFrame:
    """Precision@10, with a row for each data set and user, and a column for each method."""
    wide = top10(scores).pivot(index=["dataset", "group", "user"], columns=columns, values="precision")
    return wide.reset_index("group").assign(echo=lambda rows: rows.pop("group") == "echo").reset_index()


def example_fold(data: Interactions, seed: int) -> FastFold:
    """The first fold of one drawn user."""
    catalogue, column = MergedCatalogue(data), data.users.get_loc(draw_users(data, 1, seed)[0])
    s = catalogue.labels(column)
    return FastFold(
        catalogue, column, s, *next(item_folds(s, np.arange(len(s)), np.random.default_rng(seed)))
    )
