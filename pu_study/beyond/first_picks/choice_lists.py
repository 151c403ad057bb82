"""How long must a newcomer's choice list be, and which movies should be on it?"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from pu_lib._common import Array
from pu_lib.datasets.interactions import Interactions
from pu_study.beyond.first_picks.cold_start import Newcomers, Scorer, ndcg

POOL = 3790 // 2  # paper 2 draws its list from the 3,790 most rated movies


def most_liked_first(known: Interactions) -> Array:
    """Return the movies' columns, from the most liked to the least."""
    n_likes = known.matrix.sum(axis=0)
    return np.argsort(-n_likes, kind="stable")


def covering_list(known: Interactions, pool: Array, length: int) -> Array:
    """Build a list by adding, each time, the movie most liked by the known users who have few picks so far."""
    fans = known.matrix.T.tocsr()[pool]  # the pool's movies by users
    picks_so_far = np.zeros(len(known.users))
    chosen: list[int] = []
    for _ in range(min(length, len(pool))):
        weight_of_user = 1 / (1 + picks_so_far)
        merit = (fans @ weight_of_user).round(9)  # rounded, so that equal sums tie exactly
        merit[chosen] = -1  # no movie is taken twice
        best = int(merit.argmax())
        chosen.append(best)
        picks_so_far += fans[[best]].toarray()[0]
    return pool[chosen]


def lists_of_each_kind(group: Newcomers, pool: Array, length: int, seed: int) -> dict[str, Array]:
    """Return each kind of choice list, as a row of movies for each newcomer. A shorter list is the row's start."""
    once_for_each_user = (len(group.users), 1)
    most_liked = np.tile(pool, once_for_each_user)
    covering = covering_list(group.known, pool, length)
    return {
        "Random list": np.random.default_rng(seed).permuted(most_liked, axis=1),
        "Most liked movies": most_liked,
        "Covering list": np.tile(covering, once_for_each_user),
    }


def compare(
    scorers: Mapping[str, Scorer], group: Newcomers, lengths: Sequence[int], seed: int
) -> list[dict[str, Any]]:
    """Return nDCG@10 and the number of picks, for each kind of list, length, method and newcomer.

    Every second movie, by popularity, may be on a list. Only the others are ranked, so all lists face one test.
    """
    askable = most_liked_first(group.known)[::2]
    barred = np.isin(np.arange(len(group.known.items)), askable)
    lists = lists_of_each_kind(group, askable[:POOL], max(lengths), seed)

    records = []
    for kind, movies in lists.items():
        for length in lengths:
            # A newcomer picks every offered movie that they like.
            offered = np.zeros_like(group.likes)
            np.put_along_axis(offered, movies[:, :length], True, axis=1)
            picks = offered & group.likes
            n_picks = dict(zip(group.users, picks.sum(axis=1).tolist(), strict=True))

            for method, score in scorers.items():
                case = {"list": kind, "length": length, "method": method}
                for user, value in ndcg(score, group, picks, barred).items():
                    records.append({**case, "user": user, "picks": n_picks[user], "ndcg10": value})
    return records
