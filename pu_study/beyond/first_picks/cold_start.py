"""The cold-start protocol: a newcomer reveals a few likes to a model that knows only other users."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize

from pu_lib._common import Array
from pu_lib.datasets.interactions import Interactions
from pu_lib.evaluation.ranking import best_of_each_row, list_quality
from pu_lib.evaluation.search import Setting
from pu_lib.recommenders.base import Recommender
from pu_lib.recommenders.baselines import popularity
from pu_lib.recommenders.with_popularity import blend
from pu_study.beyond import contest

# These numbers are our choices. With 25 likes, some are left to find after 20 picks.
MIN_LIKES = 25
N_FOLDS = 4
PICKS = (1, 3, 5, 10, 20)
WITH_GENRES = ("cf", "cf_blend", "ease", "ease_blend", "lssvm_alone", "lssvm", "genres_blend")
DAYS_A_YEAR = 365.25

# A function from the newcomers' picks to their scores. Both are matrices of newcomers by movies.
Scorer = Callable[[csr_array], Array]


class Method(NamedTuple):
    """The parts from which ``scorer`` builds a method."""

    model: str  # one of ``contest.MODELS``, or "genres"
    is_blended: bool = False  # with popularity
    is_recent: bool = False  # popularity fades with age


METHODS = {
    **{model: Method(model) for model in ("popularity", "genres", "cf", "ease")},
    **{f"{model}_blend": Method(model, is_blended=True) for model in ("genres", "cf", "ease")},
    **{
        f"{model}_recent": Method(model, is_blended=True, is_recent=True)
        for model in ("genres", "ease", "lssvm")
    },
    "popularity_recent": Method("popularity", is_recent=True),
    "lssvm": Method("lssvm", is_blended=True),
    "lssvm_default": Method("lssvm", is_blended=True),
    "lssvm_alone": Method("lssvm"),
}


@dataclass(frozen=True, eq=False)
class Newcomers:
    """Some new ``users``, and the likes of the ``known`` users, from which models may learn.

    ``turns`` is a matrix of newcomers by ``known.items``. It holds 1 at a newcomer's first like, 2 at the next, and
    so on, and 0 where there is no like.
    """

    known: Interactions
    users: pd.Index
    turns: Array

    @property
    def likes(self) -> Array:
        """Flags for all the newcomers' likes."""
        return self.turns > 0

    def only(self, users: Sequence[int]) -> "Newcomers":
        """Keep only these newcomers."""
        is_kept = self.users.isin(users)
        return Newcomers(self.known, self.users[is_kept], self.turns[is_kept])

    def first(self, k: int) -> Array:
        """Return flags for each newcomer's first k likes, which are their picks."""
        return self.likes & (self.turns <= k)


def user_folds(likes: pd.DataFrame, seed: int) -> list[Array]:
    """Deal the users who have enough likes into folds. Each fold takes a turn as the newcomers."""
    counts = likes.groupby("user").size()
    eligible = counts.index[counts >= MIN_LIKES]
    shuffled = np.random.default_rng(seed).permutation(eligible)
    return [np.sort(shuffled[fold::N_FOLDS]) for fold in range(N_FOLDS)]


def newcomers(likes: pd.DataFrame, users: Array, seed: int, by_time: bool = False) -> Newcomers:
    """Make these users newcomers, and everyone else known. Their likes come in random order, or ``by_time``."""
    is_new = likes["user"].isin(users)
    known = Interactions.from_frame(likes[~is_new], time="timestamp" if by_time else None)

    # A like of a movie that no known user likes cannot be used.
    theirs = likes[is_new & likes["item"].isin(known.items)]
    random_order = np.random.default_rng(seed).permutation(len(theirs))
    theirs = theirs.iloc[random_order]
    if by_time:  # likes with the same time stay in random order
        theirs = theirs.sort_values("timestamp", kind="stable")

    rows = pd.Index(users).get_indexer(theirs["user"])
    columns = known.items.get_indexer(theirs["item"])
    turns = np.zeros((len(users), len(known.items)), dtype=np.int32)
    turns[rows, columns] = theirs.groupby("user").cumcount() + 1
    return Newcomers(known, pd.Index(users), turns)


def validation_newcomers(likes: pd.DataFrame, folds: Sequence[Array], tested: int, seed: int) -> Newcomers:
    """Return the next fold's users as newcomers, in a world from which the tested fold's users are absent."""
    is_tested = likes["user"].isin(folds[tested])
    next_fold = folds[(tested + 1) % len(folds)]
    return newcomers(likes[~is_tested], next_fold, seed)


def weights_of_popularity(weight_at_one_pick: float, picks: Array | csr_array) -> Array:
    """Return a column with each newcomer's weight of popularity, which falls as 1 / k with their k picks."""
    n_picks = np.maximum(picks.sum(axis=1), 1)
    return weight_at_one_pick / n_picks[:, None]


def scorer(method: str, setting: Setting, known: Interactions, genres: pd.DataFrame | None = None) -> Scorer:
    """Fit a method to the known users, and return its function from picks to scores.

    The setting's ``blend`` is the weight of popularity at one pick, and its ``half_life`` is in years.
    The rest of the setting goes to the model.
    """
    model = METHODS[method].model
    options = dict(setting)
    weight = options.pop("blend", 0)
    years = options.pop("half_life", None)
    days = None if years is None else years * DAYS_A_YEAR
    counts = popularity(known, days)

    if model == "popularity":
        return lambda picks: np.tile(counts, (picks.shape[0], 1))
    if model == "genres":
        personal = genre_scorer(genres, known)
    else:
        fitted = contest.build(model, options).fit(known)
        personal = fitted.score_new

    def score(picks: csr_array) -> Array:
        scores = personal(picks)
        if weight:  # CF leaves out what no neighbour has, and its sum of similarities there is 0
            scores = np.where(scores == -np.inf, 0, scores)
        return blend(scores, counts, weights_of_popularity(weight, picks))

    return score


def genre_scorer(genres: pd.DataFrame, known: Interactions) -> Scorer:
    """Return a scorer that sums a movie's cosine similarities with the picks, over the 19 genre flags."""
    flags = normalize(genres.loc[known.items].to_numpy(float))  # at length 1, a dot product is a cosine
    return lambda picks: picks @ flags @ flags.T


def as_matrix(picks: Array) -> csr_array:
    """Turn flags into the sparse matrix of 0 and 1 that a scorer takes."""
    return csr_array(picks).astype(float)


def fixed_scorer(scores: Array) -> Scorer:
    """Return a scorer that gives these scores, whatever the picks."""
    return lambda _picks: scores


def ndcg(score: Scorer, group: Newcomers, picks: Array, barred: Array | bool = False) -> pd.Series:
    """Return each newcomer's nDCG@10 for their other likes. Picks and ``barred`` movies are not listed or wanted."""
    out_of_play = picks | barred
    wanted = group.likes & ~out_of_play
    is_tested = wanted.any(axis=1)  # a newcomer with nothing left to find has no score
    scores = np.where(out_of_play, -np.inf, score(as_matrix(picks)))
    quality = list_quality(scores[is_tested], csr_array(wanted[is_tested]))
    ndcg10 = quality[:, 0]
    return pd.Series(ndcg10, group.users[is_tested])


def top_ten(score: Scorer, picks: Array) -> Array:
    """Return a row for each newcomer, with the columns of their ten best movies beside the picks."""
    scores = np.where(picks, -np.inf, score(as_matrix(picks)))
    _rows, _ranks, columns = best_of_each_row(scores, 10)
    return columns.reshape(len(picks), 10)


def compare(
    scorers: Mapping[str, Scorer], group: Newcomers, ks: Sequence[int], barred: Array | bool = False
) -> list[dict[str, Any]]:
    """Return nDCG@10 for each number of picks k, method and newcomer."""
    records = []
    for k in ks:
        picks = group.first(k)
        for method, score in scorers.items():
            for user, value in ndcg(score, group, picks, barred).items():
                records.append({"k": k, "method": method, "user": user, "ndcg10": value})
    return records


def measure(
    method: str, setting: Setting, groups: Sequence[Newcomers], genres: pd.DataFrame | None, ks: Sequence[int]
) -> pd.DataFrame:
    """Return the rows of ``compare`` for one method, which is fitted anew for each group."""
    records = []
    for group in groups:
        score = scorer(method, setting, group.known, genres)
        records += compare({method: score}, group, ks)
    return pd.DataFrame(records)


def share_in_common(lists: Array, other_lists: Array) -> Array:
    """Return the share of each newcomer's list that is also in their other list."""
    is_same_movie = lists[:, :, None] == other_lists[:, None, :]  # every place against every place
    is_in_other_list = is_same_movie.any(axis=2)
    return is_in_other_list.mean(axis=1)


def try_blends(
    model: Recommender, group: Newcomers, weights: Sequence[float], ks: Sequence[int]
) -> list[dict[str, Any]]:
    """Blend a fitted model with popularity, and return a record for each k, weight ``a`` and newcomer.

    A record has the list's ``ndcg10``, and as ``popular`` the share of it that popularity would list too.
    """
    counts = group.known.matrix.sum(axis=0)
    by_popularity = fixed_scorer(np.tile(counts, (len(group.users), 1)))
    records = []
    for k in ks:
        picks = group.first(k)
        personal = model.score_new(as_matrix(picks))
        popular_lists = top_ten(by_popularity, picks)
        for weight in weights:
            blended = fixed_scorer(blend(personal, counts, weights_of_popularity(weight, picks)))
            shared = share_in_common(top_ten(blended, picks), popular_lists)
            table = pd.DataFrame(
                {"ndcg10": ndcg(blended, group, picks), "popular": pd.Series(shared, group.users)}
            )
            table = table.assign(a=weight, k=k, user=table.index)
            records += table.dropna().to_dict("records")
    return records
