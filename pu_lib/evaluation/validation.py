"""Measuring a recommender on items that were hidden from it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from pu_lib._common import Array
from pu_lib.datasets.interactions import Interactions
from pu_lib.evaluation.metrics import expected_hits, expected_ndcg, places
from pu_lib.evaluation.splits import hide_share
from pu_lib.recommenders.base import Recommender

HIDDEN_SHARE = 0.2
LONGEST_LIST = 20
USERS_TO_COMPARE = 50


@dataclass(frozen=True, eq=False)
class HoldOut:
    """``hidden`` has the shape of ``train.matrix``. ``dropped`` hidden pairs were outside its catalogue."""

    train: Interactions
    hidden: csr_array
    dropped: int

    @property
    def tested_rows(self) -> Array:
        return np.flatnonzero(np.diff(self.hidden.indptr))


def hold_out(data: Interactions, rng: np.random.Generator) -> HoldOut:
    """Hide a fifth of each user's items. The catalogue is what somebody still has."""
    kept, hidden = hide_share(data.matrix, HIDDEN_SHARE, rng)
    catalogue = np.flatnonzero(kept.sum(axis=0))
    rankable = hidden[:, catalogue]
    return HoldOut(
        Interactions(kept[:, catalogue], data.users, data.items[catalogue]),
        rankable,
        hidden.nnz - rankable.nnz,
    )


def list_quality(scores: Array, hidden: csr_array) -> Array:
    """nDCG@10 and recall@20 for each row of scores. A row with nothing listed earns 0."""
    cut = max(scores.shape[1] - LONGEST_LIST, 0)
    # Only the top of a list can earn anything, so the rest of it need not be sorted.
    in_reach = scores >= np.partition(scores, cut, axis=1)[:, [cut]] - 1e-9
    relevant = hidden.toarray() > 0
    quality = np.empty((len(scores), 2))
    for row, counts in enumerate(in_reach | relevant):
        ahead, tied = places(relevant[row, counts], scores[row, counts])
        quality[row] = expected_ndcg(ahead, tied, 10), expected_hits(ahead, tied, LONGEST_LIST) / len(ahead)
    return quality


def evaluate(model: Recommender, split: HoldOut, rows: Array | None = None) -> pd.DataFrame:
    """``user``, ``ndcg10`` and ``recall20`` of a model fitted on ``split.train``, for users with hidden items."""
    rows = split.tested_rows if rows is None else rows
    quality = np.vstack(
        [list_quality(scores, split.hidden[batch]) for batch, scores in model._unseen_scores(rows)]
    )
    return pd.DataFrame({"user": split.train.users[rows], "ndcg10": quality[:, 0], "recall20": quality[:, 1]})


def too_small_to_compare(split: HoldOut) -> str | None:
    """A warning, if so few users have a hidden item that differences between methods would be noise."""
    if (n_users := len(split.tested_rows)) >= USERS_TO_COMPARE:
        return None
    return (
        f"The data is too small to compare methods: {n_users} users have an item to test on, "
        f"and {USERS_TO_COMPARE} are needed."
    )
