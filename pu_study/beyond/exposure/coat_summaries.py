"""Lesson 13's tables. Every interval is over the users."""

from collections.abc import Mapping, Sequence
from functools import reduce

import numpy as np
import pandas as pd
from scipy.stats import bootstrap

from pu_lib._common import Array
from pu_lib.datasets.coat import Coat
from pu_study import intervals
from pu_study.beyond.exposure.coat_scores import front_page, own_gender, stars
from pu_study.movie_likes import LIKE_FROM

JUDGES = ("true", "hold_out")


def ratio(name: str, above: Sequence[Array], below: Sequence[Array], n_resamples: int) -> dict[str, float]:
    """A product of sums over users, divided by another. That is no mean, so its interval is a bootstrap."""

    def statistic(*counts: Array, axis: int = -1) -> Array:
        sums = [count.sum(axis=axis) for count in counts]
        return np.prod(sums[: len(above)], axis=0) / np.prod(sums[len(above) :], axis=0)

    counts = [np.asarray(count, dtype=float) for count in (*above, *below)]
    low, high = bootstrap(
        counts, statistic, paired=True, n_resamples=n_resamples, method="percentile", random_state=0
    ).confidence_interval
    return {name: float(statistic(*counts)), f"{name}_low": float(low), f"{name}_high": float(high)}


def labelling(coat: Coat, n_resamples: int) -> pd.DataFrame:
    """The prior and the label frequency, in all pairs of a user and a coat and in parts of them."""
    chosen, polled = stars(coat, coat.ratings), stars(coat, coat.random_ratings)
    front, own = front_page(coat), own_gender(coat)
    parts = {
        "All pairs": np.ones_like(own),
        "Front page": front,
        "Other pages": ~front,
        "Own gender": own,
        "Other gender": ~own,
    }

    def measure(part: Array) -> dict[str, float]:
        kinds = part, chosen >= LIKE_FROM, polled > 0, polled >= LIKE_FROM
        pairs, labelled, asked, liked = ((part & kind).sum(axis=1) for kind in kinds)
        prior = ratio("prior", [liked], [asked], n_resamples)
        return prior | ratio("label_frequency", [labelled, asked], [pairs, liked], n_resamples)

    return pd.DataFrame({"part": name} | measure(part) for name, part in parts.items())


def side_by_side(on_poll: pd.DataFrame, held_out: pd.DataFrame) -> pd.DataFrame:
    """Give a row for each method and user, with their AUC in both tests, and its gain over popularity's.

    Both tables have ``method``, ``user`` and ``auc``. A user's rows of several splits are averaged.
    """
    columns = {}
    for judge, scores in zip(JUDGES, (on_poll, held_out), strict=True):
        auc = scores.pivot_table("auc", index="user", columns="method")
        columns[f"auc_{judge}"] = auc
        columns[f"gain_{judge}"] = auc.sub(auc["popularity"], axis=0)

    tables = []
    for method in on_poll["method"].unique():
        of_method = pd.DataFrame({name: table[method] for name, table in columns.items()})
        tables.append(of_method.assign(method=method))
    return pd.concat(tables).reset_index()


def means_of_tested(users: pd.DataFrame, by: list[str], columns: Sequence[str]) -> pd.DataFrame:
    """Each column's mean over the users who have it: the two judges can test different people."""
    means = (intervals.means(users.dropna(subset=column), by, [column]) for column in columns)
    return reduce(lambda left, right: left.merge(right, on=by), means)


def summary(users: pd.DataFrame) -> pd.DataFrame:
    columns = [f"{measure}_{judge}" for measure in ("auc", "gain") for judge in JUDGES]
    return means_of_tested(users, ["method"], columns)


def by_number_of_likes(users: pd.DataFrame, n_likes: Array) -> pd.DataFrame:
    """The mean gains of the users with more likes than the median, and of the others."""
    half = np.where(n_likes > np.median(n_likes), "More likes", "Fewer likes")
    halves = users.assign(people=half[users["user"]]).sort_values("people", kind="stable")
    return means_of_tested(halves, ["people"], ["gain_hold_out", "gain_true"])


def weighted_hold_out(hidden: Mapping[str, pd.DataFrame], weights: Array, n_resamples: int) -> pd.DataFrame:
    """Each gain over popularity, plain and with ``weights`` (users by coats).

    It is pooled over a split's held-out likes, and then averaged over the splits.
    """
    baseline = hidden["popularity"]
    weightings = pd.DataFrame({"plain": 1.0, "weighted": weights[baseline["user"], baseline["item"]]})
    weightings /= weightings.groupby(baseline["split"]).transform("sum")

    def gains(own: pd.DataFrame) -> dict[str, float]:
        found: dict[str, float] = {}
        for name, weight in weightings.items():
            terms = pd.DataFrame({"gain": (own["auc"] - baseline["auc"]) * weight, "weight": weight})
            sums = terms.groupby(baseline["user"]).sum()
            found |= ratio(f"gain_{name}", [sums["gain"]], [sums["weight"]], n_resamples)
        return found

    return pd.DataFrame(
        {"method": method} | gains(own) for method, own in hidden.items() if own is not baseline
    )
