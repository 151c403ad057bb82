"""How long must a newcomer's choice list be, and which movies should be on it?"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from pu_lib._common import Array
from pu_lib.datasets.interactions import Interactions
from pu_study.beyond.first_picks.cold_start import Newcomers, Scorer, ndcg

POOL = 3790 // 2  # paper 2 draws its list from the 3,790 most rated movies


def most_liked_first(known: Interactions) -> Array:
    return np.argsort(-known.matrix.sum(axis=0), kind="stable")


def covering_list(known: Interactions, pool: Array, length: int) -> Array:
    """Keep adding the movie that is most liked by the known users who have few picks so far."""
    fans, picks_so_far = known.matrix.T.tocsr()[pool], np.zeros(len(known.users))
    chosen: list[int] = []
    for _ in range(min(length, len(pool))):
        merit = (fans @ (1 / (1 + picks_so_far))).round(9)
        merit[chosen] = -1
        chosen.append(int(merit.argmax()))
        picks_so_far += fans[[chosen[-1]]].toarray()[0]
    return pool[chosen]


def compare(
    scorers: Mapping[str, Scorer], group: Newcomers, lengths: Sequence[int], seed: int
) -> list[dict[str, Any]]:
    """Every second movie, by popularity, may be on a list. Only the others are ranked, so the test is fixed."""
    askable = most_liked_first(group.known)[::2]
    barred, pool = np.isin(np.arange(len(group.known.items)), askable), askable[:POOL]
    n_users = len(group.users)
    lists = {
        "Random list": np.random.default_rng(seed).permuted(np.tile(pool, (n_users, 1)), axis=1),
        "Most liked movies": np.tile(pool, (n_users, 1)),
        "Covering list": np.tile(covering_list(group.known, pool, max(lengths)), (n_users, 1)),
    }
    records = []
    for kind, movies in lists.items():
        for length in lengths:
            offered = np.zeros_like(group.likes)
            np.put_along_axis(offered, movies[:, :length], True, axis=1)
            picks = offered & group.likes
            n_picks = dict(zip(group.users, picks.sum(axis=1).tolist(), strict=True))
            records += [
                {
                    "list": kind,
                    "length": length,
                    "method": method,
                    "user": user,
                    "picks": n_picks[user],
                    "ndcg10": value,
                }
                for method, score in scorers.items()
                for user, value in ndcg(score, group, picks, barred).items()
            ]
    return records
