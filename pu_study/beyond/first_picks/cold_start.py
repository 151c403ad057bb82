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

# All ours. With 25 likes, some are left to find after 20 picks.
MIN_LIKES = 25
N_FOLDS = 4
PICKS = (1, 3, 5, 10, 20)
WITH_GENRES = ("cf", "cf_blend", "ease", "ease_blend", "lssvm_alone", "lssvm", "genres_blend")
DAYS_A_YEAR = 365.25
Scorer = Callable[[csr_array], Array]


class Method(NamedTuple):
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
    """``turns`` has a row for each newcomer over ``known.items``: 1 on their first like, 2 on the next, ..."""

    known: Interactions
    users: pd.Index
    turns: Array

    @property
    def likes(self) -> Array:
        return self.turns > 0

    def only(self, users: Sequence[int]) -> "Newcomers":
        is_kept = self.users.isin(users)
        return Newcomers(self.known, self.users[is_kept], self.turns[is_kept])

    def first(self, k: int) -> Array:
        return self.likes & (self.turns <= k)


def user_folds(likes: pd.DataFrame, seed: int) -> list[Array]:
    counts = likes.groupby("user").size()
    users = np.random.default_rng(seed).permutation(counts.index[counts >= MIN_LIKES])
    return [np.sort(users[fold::N_FOLDS]) for fold in range(N_FOLDS)]


def newcomers(likes: pd.DataFrame, users: Array, seed: int, by_time: bool = False) -> Newcomers:
    """Everyone else in ``likes`` is known. A like of a movie that no known user likes cannot be used."""
    is_new = likes["user"].isin(users)
    known = Interactions.from_frame(likes[~is_new], time="timestamp" if by_time else None)
    theirs = likes[is_new & likes["item"].isin(known.items)]
    theirs = theirs.iloc[np.random.default_rng(seed).permutation(len(theirs))]
    if by_time:
        theirs = theirs.sort_values("timestamp", kind="stable")
    turns = np.zeros((len(users), len(known.items)), dtype=np.int32)
    cells = pd.Index(users).get_indexer(theirs["user"]), known.items.get_indexer(theirs["item"])
    turns[cells] = theirs.groupby("user").cumcount() + 1
    return Newcomers(known, pd.Index(users), turns)


def validation_newcomers(likes: pd.DataFrame, folds: Sequence[Array], tested: int, seed: int) -> Newcomers:
    """The next fold's users, in a world from which the tested users are absent."""
    return newcomers(likes[~likes["user"].isin(folds[tested])], folds[(tested + 1) % len(folds)], seed)


def scorer(method: str, setting: Setting, known: Interactions, genres: pd.DataFrame | None = None) -> Scorer:
    """With k picks, popularity weighs the setting's ``blend`` / k. Its ``half_life`` is in years."""
    model, options = METHODS[method].model, dict(setting)
    weight, years = options.pop("blend", 0), options.pop("half_life", None)
    counts = popularity(known, years and years * DAYS_A_YEAR)
    if model == "popularity":
        return lambda picks: np.tile(counts, (picks.shape[0], 1))
    personal = (
        genre_scorer(genres, known)
        if model == "genres"
        else contest.build(model, options).fit(known).score_new
    )

    def score(picks: csr_array) -> Array:
        scores = personal(picks)
        if weight:  # CF leaves out what no neighbour has, and its sum of similarities there is 0
            scores = np.where(scores == -np.inf, 0, scores)
        return blend(scores, counts, weight / np.maximum(picks.sum(axis=1), 1)[:, None])

    return score


def genre_scorer(genres: pd.DataFrame, known: Interactions) -> Scorer:
    """A movie's summed cosine similarity with the picks, over the 19 genre flags."""
    flags = normalize(genres.loc[known.items].to_numpy(float))
    return lambda picks: picks @ flags @ flags.T


def ndcg(score: Scorer, group: Newcomers, picks: Array, barred: Array | bool = False) -> pd.Series:
    """Each newcomer's nDCG@10 for their other likes. Picks and ``barred`` movies are neither listed nor wanted."""
    out_of_play = picks | barred
    wanted = group.likes & ~out_of_play
    tested = wanted.any(axis=1)
    scores = np.where(out_of_play, -np.inf, score(csr_array(picks).astype(float)))
    return pd.Series(list_quality(scores[tested], csr_array(wanted[tested]))[:, 0], group.users[tested])


def top_ten(score: Scorer, picks: Array) -> Array:
    """The columns of each newcomer's ten best movies."""
    scores = np.where(picks, -np.inf, score(csr_array(picks).astype(float)))
    return best_of_each_row(scores, 10)[2].reshape(len(picks), 10)


def compare(
    scorers: Mapping[str, Scorer], group: Newcomers, ks: Sequence[int], barred: Array | bool = False
) -> list[dict[str, Any]]:
    return [
        {"k": k, "method": method, "user": user, "ndcg10": value}
        for k in ks
        for method, score in scorers.items()
        for user, value in ndcg(score, group, group.first(k), barred).items()
    ]


def measure(
    method: str, setting: Setting, groups: Sequence[Newcomers], genres: pd.DataFrame | None, ks: Sequence[int]
) -> pd.DataFrame:
    """``compare``'s rows for one method, which is fitted anew for each group."""
    return pd.DataFrame(
        record
        for group in groups
        for record in compare({method: scorer(method, setting, group.known, genres)}, group, ks)
    )


def try_blends(
    model: Recommender, group: Newcomers, weights: Sequence[float], ks: Sequence[int]
) -> list[dict[str, Any]]:
    """For each weight ``a``: the quality of each list, and the share of it that popularity would list too."""
    personal, counts = model.score_new, group.known.matrix.sum(axis=0)
    records = []
    for k in ks:
        picks = group.first(k)
        alone = personal(csr_array(picks).astype(float))
        hits = top_ten(lambda rows: np.tile(counts, (rows.shape[0], 1)), picks)
        for a in weights:
            scores = blend(alone, counts, a / np.maximum(picks.sum(axis=1), 1)[:, None])
            score = lambda _: scores  # noqa: B023, E731
            shared = (top_ten(score, picks)[:, :, None] == hits[:, None, :]).any(axis=2).mean(axis=1)
            table = pd.DataFrame(
                {"ndcg10": ndcg(score, group, picks), "popular": pd.Series(shared, group.users)}
            )
            records += table.assign(a=a, k=k, user=table.index).dropna().to_dict("records")
    return records
