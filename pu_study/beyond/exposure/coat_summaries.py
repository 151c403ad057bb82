"""Lesson 13's tables. Every interval is over the users."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.stats import bootstrap

from pu_lib._common import Array
from pu_lib.datasets.coat import Coat
from pu_study import intervals
from pu_study.beyond.exposure.coat_scores import front_page, own_gender, stars
from pu_study.movie_likes import LIKE_FROM

# The two tests, as the columns name them: on the random ratings, and on held-out likes.
TESTS = ("true", "hold_out")


def ratio(name: str, above: Sequence[Array], below: Sequence[Array], n_resamples: int) -> dict[str, float]:
    """Return a ratio and its interval, as ``name``, ``name_low`` and ``name_high``.

    Each array has a count for each user. The ratio is the product of the sums of those ``above``, divided by the
    product of the sums of those ``below``. That is not a mean, so its interval comes from a bootstrap of the users.
    """

    def statistic(*counts: Array, axis: int = -1) -> Array:
        sums = [count.sum(axis=axis) for count in counts]
        numerator = np.prod(sums[: len(above)], axis=0)
        denominator = np.prod(sums[len(above) :], axis=0)
        return numerator / denominator

    counts = [np.asarray(count, dtype=float) for count in (*above, *below)]
    resampled = bootstrap(
        counts, statistic, paired=True, n_resamples=n_resamples, method="percentile", random_state=0
    )
    low, high = resampled.confidence_interval
    return {name: float(statistic(*counts)), f"{name}_low": float(low), f"{name}_high": float(high)}


def labelling(coat: Coat, n_resamples: int) -> pd.DataFrame:
    """Return the prior and the label frequency, in all pairs of a user and a coat and in parts of them."""
    chosen = stars(coat, coat.ratings)
    polled = stars(coat, coat.random_ratings)
    front = front_page(coat)
    own = own_gender(coat)
    parts = {
        "All pairs": np.ones_like(own),
        "Front page": front,
        "Other pages": ~front,
        "Own gender": own,
        "Other gender": ~own,
    }

    rows = []
    for name, in_part in parts.items():
        # Four counts for each user.
        n_pairs = in_part.sum(axis=1)
        n_labelled = (in_part & (chosen >= LIKE_FROM)).sum(axis=1)
        n_asked = (in_part & (polled > 0)).sum(axis=1)
        n_liked = (in_part & (polled >= LIKE_FROM)).sum(axis=1)

        # P(y = 1) = liked / asked, since the coats that were asked about are a random sample.
        prior = ratio("prior", [n_liked], [n_asked], n_resamples)
        # c = P(s = 1) / P(y = 1) = (labelled / pairs) / (liked / asked)
        label_frequency = ratio("label_frequency", [n_labelled, n_asked], [n_pairs, n_liked], n_resamples)
        rows.append({"part": name, **prior, **label_frequency})
    return pd.DataFrame(rows)


def side_by_side(on_poll: pd.DataFrame, held_out: pd.DataFrame) -> pd.DataFrame:
    """Give a row for each method and user, with their AUC in both tests, and its gain over popularity's.

    Both tables have ``method``, ``user`` and ``auc``. A user's rows of several splits are averaged.
    """
    columns = {}
    for test, scores in zip(TESTS, (on_poll, held_out), strict=True):
        auc = scores.pivot_table("auc", index="user", columns="method")
        columns[f"auc_{test}"] = auc
        columns[f"gain_{test}"] = auc.sub(auc["popularity"], axis=0)

    tables = []
    for method in on_poll["method"].unique():
        of_method = pd.DataFrame({name: table[method] for name, table in columns.items()})
        tables.append(of_method.assign(method=method))
    return pd.concat(tables).reset_index()


def means_of_tested(users: pd.DataFrame, by: list[str], columns: Sequence[str]) -> pd.DataFrame:
    """Return each column's mean over the users who have a value in it. The two tests cover different people."""
    means = [intervals.means(users.dropna(subset=column), by, [column]) for column in columns]
    table = means[0]
    for of_column in means[1:]:
        table = table.merge(of_column, on=by)
    return table


def summary(users: pd.DataFrame) -> pd.DataFrame:
    """Return each method's mean AUC in both tests, and its mean gain over popularity."""
    columns = [f"{measure}_{test}" for measure in ("auc", "gain") for test in TESTS]
    return means_of_tested(users, ["method"], columns)


def by_number_of_likes(users: pd.DataFrame, n_likes: Array) -> pd.DataFrame:
    """Return the mean gains of the users with more likes than the median, and of the others."""
    half = np.where(n_likes > np.median(n_likes), "More likes", "Fewer likes")
    halves = users.assign(people=half[users["user"]]).sort_values("people", kind="stable")
    return means_of_tested(halves, ["people"], ["gain_hold_out", "gain_true"])


def weighted_hold_out(hidden: Mapping[str, pd.DataFrame], weights: Array, n_resamples: int) -> pd.DataFrame:
    """Return each method's gain in AUC over popularity, plain and with ``weights`` (users by coats).

    The gain is pooled over a split's held-out likes, and then averaged over the splits.
    """
    baseline = hidden["popularity"]
    weight_of_like = weights[baseline["user"], baseline["item"]]
    weightings = pd.DataFrame({"plain": 1.0, "weighted": weight_of_like})
    weightings /= weightings.groupby(baseline["split"]).transform(
        "sum"
    )  # so that every split counts the same

    def gains(own: pd.DataFrame) -> dict[str, float]:
        gain_of_like = own["auc"] - baseline["auc"]
        found: dict[str, float] = {}
        for name, weight in weightings.items():
            # Σ weight·gain / Σ weight. The sums are taken for each user first, since the bootstrap draws users.
            terms = pd.DataFrame({"gain": gain_of_like * weight, "weight": weight})
            sums = terms.groupby(baseline["user"]).sum()
            found |= ratio(f"gain_{name}", [sums["gain"]], [sums["weight"]], n_resamples)
        return found

    rows = [{"method": method, **gains(own)} for method, own in hidden.items() if method != "popularity"]
    return pd.DataFrame(rows)
