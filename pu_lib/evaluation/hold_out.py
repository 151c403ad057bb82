"""Hiding some likes, to test on: a share of each user's, or all after one moment."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self, TypeAlias

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from pu_lib._common import (
    Array,
    Randomness,
    check_count,
    check_share,
    compact_csr,
    floor_share,
    generator,
    warn,
)
from pu_lib.datasets.interactions import (
    PAIR,
    By,
    Interactions,
    check_interactions,
    check_times,
    first_rows,
    pairs_matrix,
)

Moment: TypeAlias = float | pd.Timestamp


@dataclass(frozen=True, eq=False, repr=False)
class HoldOut:
    """The data to learn from, and the hidden likes to test on. ``hidden`` has the shape of ``train.matrix``.

    ``dropped`` counts the hidden likes that no list could hold, which are left out of ``hidden``. Of those,
    ``dropped_rated`` are of an item that the user had rated low before the cut. The rest are of unknown items.
    """

    train: Interactions
    hidden: csr_array
    dropped: int
    dropped_users: int = 0
    cut: Moment | None = None  # the moment of a split by date
    all_ids: tuple[pd.Index, pd.Index] | None = None  # the users and the items before the cut
    dropped_rated: int = 0

    @property
    def tested_rows(self) -> Array:
        return np.flatnonzero(np.diff(self.hidden.indptr))

    def most_liked(self, n: int) -> Self:
        """The same test, over the n items that the training rows like most."""
        train = self.train.most_liked(n)
        hidden = self.hidden[:, self.train.items.get_indexer(train.items)]
        return replace(self, train=train, hidden=hidden, dropped=self.dropped + self.hidden.nnz - hidden.nnz)

    def __repr__(self) -> str:
        dropped = f"{self.dropped - self.dropped_rated:,} likes of unknown items"
        if self.dropped_rated:
            dropped += f", {self.dropped_rated:,} of items that the user had rated low,"
        return (
            f"HoldOut({len(self.tested_rows):,} of {len(self.train.users):,} users tested on {self.hidden.nnz:,} "
            f"likes; dropped {dropped} and {self.dropped_users:,} new users)"
        )


def hold_out(
    data: Interactions, random_state: Randomness = 0, *, share: float = 0.2, by: By = "random"
) -> HoldOut:
    """Hide a share of the rows, likes and dislikes alike.

    Parameters
    ----------
    data : Interactions
        All that is known.
    random_state : int or numpy.random.Generator
        Chooses the hidden rows, or orders those of equal time.
    share : float between 0 and 1
        Rounded down for each user, so with a fifth, a user of four rows is not tested.
    by : {"random", "time", "date"}
        "time" hides each user's own latest rows. "date" hides everybody's rows from one moment on, as a
        real service meets them: the latest ``share`` of all rows. Both need data with times.

    Returns
    -------
    HoldOut
        ``.train`` is the rest, over the items that somebody still likes. ``.hidden`` holds the hidden
        likes, as a sparse matrix shaped like ``train.matrix``. ``.dropped`` counts those that no list could
        hold: likes of other items, and ``.dropped_rated`` likes of items that the user had rated low before.
        By date, ``.cut`` is the moment, and ``.dropped_users`` counts the users with no like before it.
        ``.most_liked(n)`` keeps n items, by their training likes. Print it to see how many users can be tested.

    Examples
    --------
    >>> import pandas as pd
    >>> from pu_lib import Interactions, hold_out
    >>> rows = {"user": list("aaaaabbbbb"), "item": list("vwxyzzyxwv"), "day": range(10)}
    >>> split = hold_out(Interactions.from_frame(pd.DataFrame(rows), time="day"), by="time")
    >>> split.train.items[split.hidden.indices].tolist()
    ['z', 'v']
    """
    return repeated_hold_out(data, 1, by=by, share=share, random_state=random_state)[0]


def repeated_hold_out(
    data: Interactions,
    n_splits: int = 5,
    *,
    by: By = "random",
    share: float = 0.2,
    random_state: Randomness = 0,
) -> list[HoldOut]:
    """Make several splits, for ``compare``, so that a finding does not rest on a lucky one.

    Parameters
    ----------
    data : Interactions
        All that is known.
    n_splits : int
        How many.
    by : {"random", "time", "date"}
        As for ``hold_out``. By date, the splits test consecutive windows, and each learns from all rows before
        its window. By time they differ only where times are equal, so it warns.
    share : float between 0 and 1
        What each split hides. By date, it is what the windows hold together.
    random_state : int or numpy.random.Generator
        The first split is ``hold_out``'s with the same seed.

    Returns
    -------
    list of HoldOut
        By date, the earliest comes first.

    Examples
    --------
    >>> import numpy as np
    >>> from pu_lib import Interactions, repeated_hold_out
    >>> repeated_hold_out(Interactions(np.ones((30, 5)), range(30), range(5)), 2)[1]
    HoldOut(30 of 30 users tested on 30 likes; dropped 0 likes of unknown items and 0 new users)
    """
    check_count("n_splits", n_splits)
    if by == "time" and n_splits > 1:
        warn(
            "By time, every split hides the same latest rows, except where times are equal. "
            "For splits that differ, split by date or at random."
        )
    splits = split_up(data, n_splits, by, share, random_state)
    return [replace(split, all_ids=(data.users, data.items)) for split in splits]


def split_up(
    data: Interactions, n_splits: int, by: By, share: float, random_state: Randomness
) -> list[HoldOut]:
    check_interactions(data, "hold_out")
    check_share("share", share, allow_zero=False)
    if share == 1:
        raise ValueError("share must be under 1, or nothing is left to learn from.")
    if by not in ("random", "time", "date"):
        raise ValueError(f'by must be "random", "time" or "date", not {by!r}.')
    if by != "random":
        check_times(data, f'by="{by}"')

    rng, log = generator(random_state), data.log
    if log is None:
        return [in_catalogue(data, *hide_share(data.matrix, share, rng), None, by) for _ in range(n_splits)]
    # Dislikes are hidden too, or a model would know every future dislike in advance.
    is_known = log["user"].isin(data.users) & (~log["like"] | log["item"].isin(data.items))
    log = log[is_known].reset_index(drop=True)
    pairs = first_rows(log)
    if by == "date":
        starts = cuts(pairs["time"], share, n_splits)
        return [window(data, log, start, end) for start, end in pairwise([*starts, None])]
    if by == "time":
        check_ordered(pairs)
    return [of_each_user(data, log, pairs, share, by, rng) for _ in range(n_splits)]


def in_catalogue(
    data: Interactions, kept: csr_array, hidden: csr_array, log: pd.DataFrame | None, by: By
) -> HoldOut:
    catalogue = np.flatnonzero(kept.sum(axis=0))
    train = Interactions(kept[:, catalogue], data.users, data.items[catalogue], log=log, cut_by=by)
    rankable = hidden[:, catalogue]
    # A low rating from before the cut, such as a view before a purchase, keeps the item off that user's list.
    rated_low = compact_csr(rankable * train.dislikes)
    if rated_low.nnz:
        rankable = compact_csr(rankable - rated_low)
    return HoldOut(train, rankable, dropped=hidden.nnz - rankable.nnz, dropped_rated=rated_low.nnz)


def likes_in(log: pd.DataFrame, data: Interactions) -> csr_array:
    return pairs_matrix(log, log["like"], data.users, data.items).sign()


def of_each_user(
    data: Interactions, log: pd.DataFrame, pairs: pd.DataFrame, share: float, by: By, rng: np.random.Generator
) -> HoldOut:
    rows = data.users.get_indexer(pairs["user"])
    pairs = pairs.iloc[np.argsort(rows, kind="stable")]
    times = pairs["time"].rank().to_numpy() if by == "time" else None
    is_hidden = pd.Series(flag_hidden(np.bincount(rows), share, rng, times), pairs.index)
    is_hidden_row = is_hidden.reindex(log.index, fill_value=False)
    if by == "time":  # of a pair's further rows, those from the user's cut onwards are the future
        cut = log["time"].where(is_hidden_row).groupby(log["user"], observed=True).transform("min")
        is_hidden_row |= (log["time"] >= cut) & ~log.index.isin(pairs.index)
    else:
        is_hidden_row = is_hidden_row.groupby([log[name] for name in PAIR], observed=True).transform("max")
    past = log[~is_hidden_row]
    return in_catalogue(data, likes_in(past, data), likes_in(pairs[is_hidden], data), past, by)


def check_ordered(pairs: pd.DataFrame) -> None:
    times = pairs.groupby("user", observed=True)["time"].agg(["size", "nunique"]).query("size > 1")
    if (n_unordered := (times["nunique"] == 1).sum()) > len(times) / 2:
        raise ValueError(
            f"For {n_unordered:,} of {len(times):,} users all rows have the same time, so they have no latest "
            "ones to hide. Split by date, or at random."
        )


def cuts(times: pd.Series, share: float, n_windows: int) -> list[Moment]:
    """The moment at which each window starts. Rows of equal time fall on the same side."""
    ordered = times.sort_values()
    later = ordered[ordered > ordered.iloc[0]]
    if later.empty:
        raise ValueError(f"All rows have the same time, {ordered.iloc[0]}, so no date can cut them in two.")
    shares = share * np.arange(n_windows, 0, -1) / n_windows
    return later.iloc[-np.clip(floor_share(shares, len(times)), 1, len(later))].tolist()


def window(data: Interactions, log: pd.DataFrame, start: Moment, end: Moment | None) -> HoldOut:
    """Learn from the rows before ``start``, and test on those from it up to ``end``."""
    log = log if end is None else log[log["time"] < end]
    past = log[log["time"] < start]
    kept = likes_in(past, data)
    hidden = likes_in(log, data) - kept
    known = np.flatnonzero(kept.sum(axis=1))
    n_new = np.setdiff1d(hidden.nonzero()[0], known).size
    then = Interactions(kept[known], data.users[known], data.items)
    split = replace(
        in_catalogue(then, then.matrix, hidden[known], past, "date"), dropped_users=n_new, cut=start
    )
    if split.hidden.nnz == 0:
        rated_low = f", {split.dropped_rated:,} are of items that the user had rated low," * bool(
            split.dropped_rated
        )
        raise ValueError(
            f"The cut at {start} leaves no user to test. A user needs a like before it, and then one of an item "
            f"that was known by then. Of the {hidden.nnz:,} likes in this window, {hidden.nnz - split.dropped:,} "
            f"are by new users{rated_low} and {split.dropped - split.dropped_rated:,} are of new items. "
            "Use fewer splits, or split by time."
        )
    return split


def flag_hidden(sizes: Array, share: float, rng: np.random.Generator, times: Array | None = None) -> Array:
    """Flag a share of each user's rows, rounded down: the latest if there are times, and else at random.

    The rows stand user by user, and ``sizes`` counts them. Rows of equal time are in a random order.
    """
    is_hidden = np.zeros(sizes.sum(), dtype=bool)
    for start, size, count in zip(sizes.cumsum() - sizes, sizes, floor_share(share, sizes), strict=True):
        rows = start + rng.permutation(size)
        if times is not None:
            rows = rows[np.argsort(-times[rows], kind="stable")]
        is_hidden[rows[:count]] = True
    return is_hidden


def hide_share(matrix: csr_array, share: float, rng: np.random.Generator) -> tuple[csr_array, csr_array]:
    """Split a users x items matrix into (kept, hidden), with the same share of each user's items hidden."""
    is_hidden = flag_hidden(np.diff(matrix.indptr), share, rng)

    def part(mask: Array) -> csr_array:
        return compact_csr(csr_array((mask, matrix.indices, matrix.indptr), shape=matrix.shape))

    return part(~is_hidden), part(is_hidden)
