"""Hiding some likes, to test on: a share of each user's, or all after one moment."""

from dataclasses import dataclass, replace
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
        """Give the rows of the users who have a hidden like."""
        n_hidden = np.diff(self.hidden.indptr)
        return np.flatnonzero(n_hidden)

    def most_liked(self, n: int) -> Self:
        """Give the same test, over the n items that the training rows like most."""
        train = self.train.most_liked(n)
        hidden = self.hidden[:, self.train.items.get_indexer(train.items)]
        n_lost = self.hidden.nnz - hidden.nnz
        return replace(self, train=train, hidden=hidden, dropped=self.dropped + n_lost)

    def __repr__(self) -> str:
        dropped = f"{self.dropped - self.dropped_rated:,} likes of unknown items"
        if self.dropped_rated:
            dropped += f", {self.dropped_rated:,} of items that the user had rated low,"
        users = f"{len(self.tested_rows):,} of {len(self.train.users):,} users"
        tested = f"{users} tested on {self.hidden.nnz:,} likes"
        return f"HoldOut({tested}; dropped {dropped} and {self.dropped_users:,} new users)"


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
    check_request(data, by, share)
    splits = make_splits(data, n_splits, by, share, generator(random_state))
    return [replace(split, all_ids=(data.users, data.items)) for split in splits]


def check_request(data: Interactions, by: By, share: float) -> None:
    """Refuse a kind of split or a share that is not allowed, or that this data cannot serve."""
    check_interactions(data, "hold_out")
    check_share("share", share, allow_zero=False)
    if share == 1:
        raise ValueError("share must be under 1, or nothing is left to learn from.")
    if by not in ("random", "time", "date"):
        raise ValueError(f'by must be "random", "time" or "date", not {by!r}.')
    if by != "random":
        check_times(data, f'by="{by}"')


def make_splits(
    data: Interactions, n_splits: int, by: By, share: float, rng: np.random.Generator
) -> list[HoldOut]:
    """Make the splits, in the way that suits the kind of split and the data."""
    if data.log is None:
        return [split_of_plain_likes(data, share, rng) for _ in range(n_splits)]

    # We split the log, so that dislikes are hidden too. Otherwise a model would know every future dislike.
    # The log may still hold users and liked items that were cut from the data, and those are left out.
    is_of_known_user = data.log["user"].isin(data.users)
    is_like_of_cut_item = data.log["like"] & ~data.log["item"].isin(data.items)
    log = data.log[is_of_known_user & ~is_like_of_cut_item].reset_index(drop=True)
    pairs = first_rows(log)

    if by == "date":
        starts = window_starts(pairs["time"], share, n_splits)
        ends = [*starts[1:], None]
        return [split_by_date(data, log, start, end) for start, end in zip(starts, ends, strict=True)]
    if by == "time":
        check_users_have_an_order(pairs)
    return [split_of_each_user(data, log, pairs, share, by, rng) for _ in range(n_splits)]


def split_of_plain_likes(data: Interactions, share: float, rng: np.random.Generator) -> HoldOut:
    """Hide a random share of each user's likes, in data that has nothing but likes."""
    kept, hidden = hide_share(data.matrix, share, rng)
    return assemble(data, kept=kept, hidden=hidden, log=None, by="random")


def split_of_each_user(
    data: Interactions, log: pd.DataFrame, pairs: pd.DataFrame, share: float, by: By, rng: np.random.Generator
) -> HoldOut:
    """Hide a share of each user's pairs: at random, or their latest. ``pairs`` has the log's row for each pair."""
    # Choose the pairs to hide.
    user_rows = data.users.get_indexer(pairs["user"])
    pairs = pairs.iloc[np.argsort(user_rows, kind="stable")]
    pairs_per_user = np.bincount(user_rows)
    times = pairs["time"].rank().to_numpy() if by == "time" else None
    is_hidden_pair = pd.Series(flag_hidden(pairs_per_user, share, rng, times), index=pairs.index)

    # A pair may have further rows in the log. Decide which of those training may know.
    is_hidden_row = is_hidden_pair.reindex(log.index, fill_value=False)
    if by == "time":
        # A user's cut is the time of their earliest hidden pair. Further rows from then on are the future.
        hidden_times = log["time"].where(is_hidden_row)
        cut = hidden_times.groupby(log["user"], observed=True).transform("min")
        is_further_row = ~log.index.isin(pairs.index)
        is_hidden_row |= (log["time"] >= cut) & is_further_row
    else:
        # All the rows of a hidden pair are hidden.
        is_hidden_row = is_hidden_row.groupby([log["user"], log["item"]], observed=True).transform("max")

    known = log[~is_hidden_row]
    kept = likes_in(known, data)
    hidden = likes_in(pairs[is_hidden_pair], data)
    return assemble(data, kept=kept, hidden=hidden, log=known, by=by)


def split_by_date(data: Interactions, log: pd.DataFrame, start: Moment, end: Moment | None) -> HoldOut:
    """Learn from the rows before ``start``, and test on those from it up to ``end``."""
    if end is not None:
        log = log[log["time"] < end]
    past = log[log["time"] < start]
    kept = likes_in(past, data)
    hidden = likes_in(log, data) - kept

    # A user with no like before the cut is new. Such users are counted, and left out.
    old_users = np.flatnonzero(kept.sum(axis=1))
    users_with_hidden_likes, _ = hidden.nonzero()
    n_new_users = np.setdiff1d(users_with_hidden_likes, old_users).size

    before_the_cut = Interactions(kept[old_users], data.users[old_users], data.items)
    split = assemble(
        before_the_cut, kept=before_the_cut.matrix, hidden=hidden[old_users], log=past, by="date"
    )
    split = replace(split, dropped_users=n_new_users, cut=start)
    if split.hidden.nnz == 0:
        raise ValueError(why_nobody_is_tested(split, n_likes=hidden.nnz))
    return split


def why_nobody_is_tested(split: HoldOut, n_likes: int) -> str:
    """Say what became of the likes in a window that has none left to test."""
    causes = f"{n_likes - split.dropped:,} are by new users"
    if split.dropped_rated:
        causes += f", {split.dropped_rated:,} are of items that the user had rated low,"
    causes += f" and {split.dropped - split.dropped_rated:,} are of new items"
    return (
        f"The cut at {split.cut} leaves no user to test. A user needs a like before it, and then one of an item "
        f"that was known by then. Of the {n_likes:,} likes in this window, {causes}. "
        "Use fewer splits, or split by time."
    )


def assemble(
    data: Interactions, *, kept: csr_array, hidden: csr_array, log: pd.DataFrame | None, by: By
) -> HoldOut:
    """Make a split from the kept and the hidden likes. Hidden likes that no list could hold are dropped."""
    # Only an item that somebody still likes is in the catalogue.
    catalogue = np.flatnonzero(kept.sum(axis=0))
    train = Interactions(kept[:, catalogue], data.users, data.items[catalogue], log=log, cut_by=by)
    rankable = hidden[:, catalogue]

    # A low rating from before the cut, such as a view before a purchase, keeps the item off that user's list.
    rated_low = compact_csr(rankable * train.dislikes)
    if rated_low.nnz:
        rankable = compact_csr(rankable - rated_low)
    return HoldOut(train, rankable, dropped=hidden.nnz - rankable.nnz, dropped_rated=rated_low.nnz)


def likes_in(log: pd.DataFrame, data: Interactions) -> csr_array:
    """Give the likes among these rows of a log, as a 0/1 matrix of ``data``'s users and items."""
    n_liking_rows = pairs_matrix(log, log["like"], data.users, data.items)
    return n_liking_rows.sign()


def check_users_have_an_order(pairs: pd.DataFrame) -> None:
    """Refuse a split by time if most users have one time on all their rows."""
    times_by_user = pairs.groupby("user", observed=True)["time"]
    has_several_rows = times_by_user.size() > 1
    has_one_time = times_by_user.nunique() == 1
    n_users = has_several_rows.sum()
    n_unordered = (has_several_rows & has_one_time).sum()
    if n_unordered > n_users / 2:
        raise ValueError(
            f"For {n_unordered:,} of {n_users:,} users all rows have the same time, so they have no latest "
            "ones to hide. Split by date, or at random."
        )


def window_starts(times: pd.Series, share: float, n_windows: int) -> list[Moment]:
    """Give the moment at which each window starts. Together the windows hold the latest ``share`` of the rows."""
    # No window can start at the earliest time, since nothing would be left to learn from.
    ordered = times.sort_values()
    possible_starts = ordered[ordered > ordered.iloc[0]]
    if possible_starts.empty:
        raise ValueError(f"All rows have the same time, {ordered.iloc[0]}, so no date can cut them in two.")

    # Count the rows from each window's start to the end of the data.
    windows_left = np.arange(n_windows, 0, -1)
    rows_left = floor_share(share * windows_left / n_windows, len(times))
    rows_left = np.clip(rows_left, 1, len(possible_starts))
    return possible_starts.iloc[-rows_left].tolist()


def flag_hidden(sizes: Array, share: float, rng: np.random.Generator, times: Array | None = None) -> Array:
    """Flag a share of each user's rows, rounded down: the latest if there are times, and else at random.

    The rows stand user by user, and ``sizes`` counts each user's. Rows of equal time are in a random order.
    """
    starts = sizes.cumsum() - sizes
    numbers_to_hide = floor_share(share, sizes)
    is_hidden = np.zeros(sizes.sum(), dtype=bool)
    for start, size, n_hidden in zip(starts, sizes, numbers_to_hide, strict=True):
        rows = start + rng.permutation(size)
        if times is not None:
            latest_first = np.argsort(-times[rows], kind="stable")
            rows = rows[latest_first]
        is_hidden[rows[:n_hidden]] = True
    return is_hidden


def hide_share(matrix: csr_array, share: float, rng: np.random.Generator) -> tuple[csr_array, csr_array]:
    """Split a users x items matrix into (kept, hidden), with the same share of each user's items hidden."""
    likes_per_user = np.diff(matrix.indptr)
    is_hidden = flag_hidden(likes_per_user, share, rng)

    def only(is_chosen: Array) -> csr_array:
        return compact_csr(csr_array((is_chosen, matrix.indices, matrix.indptr), shape=matrix.shape))

    return only(~is_hidden), only(is_hidden)
