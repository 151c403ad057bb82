"""What a study of a few users would have concluded. Each table has a row for each user."""

import numpy as np
import pandas as pd

from pu_lib._common import Array

N_DRAWS = 2000


def draws(n_users: int, size: int, seed: int) -> Array:
    """Return a row of flags for each of the N_DRAWS draws. Each row flags ``size`` different users."""
    first_users = np.arange(n_users) < size
    copies = np.tile(first_users, (N_DRAWS, 1))
    return np.random.default_rng(seed).permuted(copies, axis=1)  # each row is shuffled on its own


def means_of_draws(table: pd.DataFrame, size: int, seed: int) -> pd.DataFrame:
    """Return a row for each draw of ``size`` users, with their mean of each column."""
    drawn = draws(len(table), size, seed)
    n_drawn = drawn[0].sum()  # less than ``size`` if the table is shorter
    sums = drawn @ table.to_numpy()
    return pd.DataFrame(sums / n_drawn, columns=table.columns)


def optimism(table: pd.DataFrame, size: int, seed: int) -> dict[str, float]:
    """Choose the best column on ``size`` users, many times. Return its mean score on them, and on the others."""
    if size >= len(table):
        raise ValueError(f"Choosing on {size} users leaves none of the {len(table)} to test on.")
    drawn = draws(len(table), size, seed)
    values = table.to_numpy()
    n_others = len(table) - size

    # Each has a row for each draw, with the mean of each column.
    on_drawn = drawn @ values / size
    on_others = ~drawn @ values / n_others

    each_draw = np.arange(N_DRAWS)
    best_column = on_drawn.round(12).argmax(axis=1)  # rounded, so that equal means tie exactly
    best_on_drawn = on_drawn[each_draw, best_column]
    best_on_others = on_others[each_draw, best_column]

    # A lucky draw lifts every column alike, so take that out before comparing.
    luck = on_drawn.mean() - on_others.mean()
    reported = float(best_on_drawn.mean() - luck)
    fresh = float(best_on_others.mean())
    return {"reported": reported, "on other users": fresh, "optimism": reported - fresh}
