"""Hiding some of every user's likes."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from pu_lib._common import Array, check_share
from pu_lib.datasets.interactions import Interactions, check_interactions
from pu_lib.datasets.log import pairs_matrix
from pu_lib.evaluation.splits import flag_hidden, generator, hide_share


@dataclass(frozen=True, eq=False)
class HoldOut:
    """``hidden`` has the shape of ``train.matrix``. ``dropped`` hidden likes were outside its catalogue."""

    train: Interactions
    hidden: csr_array
    dropped: int

    @property
    def tested_rows(self) -> Array:
        return np.flatnonzero(np.diff(self.hidden.indptr))


def split_log(
    log: pd.DataFrame, data: Interactions, share: float, by: str, rng: np.random.Generator
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """(kept, hidden). Dislikes are hidden too, or a model would know every future dislike in advance."""
    log = log[log["user"].isin(data.users) & (~log["like"] | log["item"].isin(data.items))]
    rows = data.users.get_indexer(log["user"])
    log = log.iloc[np.argsort(rows, kind="stable")]
    times = log["time"].rank().to_numpy() if by == "time" else None
    is_hidden = flag_hidden(np.bincount(rows), share, rng, times)
    return log[~is_hidden], log[is_hidden]


def hold_out(
    data: Interactions, random_state: Any = 0, *, share: float = 0.2, by: Literal["random", "time"] = "random"
) -> HoldOut:
    """Hide a share of each user's rows, likes and dislikes alike.

    Parameters
    ----------
    data : Interactions
        All that is known.
    random_state : int or numpy.random.Generator
        Chooses the hidden rows, or orders those of equal time.
    share : float between 0 and 1
        Rounded down for each user, so with a fifth, a user of four rows is not tested.
    by : {"random", "time"}
        "time" hides each user's latest rows, and needs data with times.

    Returns
    -------
    HoldOut
        ``.train`` is the rest, over the items that somebody still likes. ``.hidden`` holds the hidden
        likes, as a sparse matrix shaped like ``train.matrix``. ``.dropped`` counts those of other items.

    Examples
    --------
    >>> rows = {"user": list("aaaaabbbbb"), "item": list("vwxyzzyxwv"), "day": range(10)}
    >>> split = hold_out(Interactions.from_frame(pd.DataFrame(rows), time="day"), by="time")
    >>> split.train.items[split.hidden.indices].tolist()
    ['z', 'v']
    """
    check_interactions(data, "hold_out")
    check_share("share", share, allow_zero=False)
    if share == 1:
        raise ValueError("share must be under 1, or nothing is left to learn from.")
    if by not in ("random", "time"):
        raise ValueError(f'by must be "random" or "time", not {by!r}.')
    if by == "time" and (data.log is None or "time" not in data.log):
        raise ValueError(
            'by="time" needs times. Give time= to from_frame, or time_column= to read_interactions.'
        )

    if data.log is None:
        log, (kept, hidden) = None, hide_share(data.matrix, share, generator(random_state))
    else:
        log, hidden_log = split_log(data.log, data, share, by, generator(random_state))
        kept, hidden = (
            pairs_matrix(part, part["like"], data.users, data.items) for part in (log, hidden_log)
        )
    catalogue = np.flatnonzero(kept.sum(axis=0))
    train, rankable = (
        Interactions(kept[:, catalogue], data.users, data.items[catalogue], log=log),
        hidden[:, catalogue],
    )
    return HoldOut(train, rankable, hidden.nnz - rankable.nnz)
