"""What a study of a few users would have concluded. Each table has a row for each user."""

import numpy as np
import pandas as pd

from pu_lib._common import Array

N_DRAWS = 2000


def draws(n_users: int, size: int, seed: int) -> Array:
    """2,000 rows of flags, each marking ``size`` different users."""
    return np.random.default_rng(seed).permuted(np.tile(np.arange(n_users) < size, (N_DRAWS, 1)), axis=1)


def means_of_draws(table: pd.DataFrame, size: int, seed: int) -> pd.DataFrame:
    drawn = draws(len(table), size, seed)
    return pd.DataFrame(drawn @ table.to_numpy() / drawn[0].sum(), columns=table.columns)


def optimism(table: pd.DataFrame, size: int, seed: int) -> dict[str, float]:
    """Choose the best column on some users. How does it score on them, and on the others?"""
    if size >= len(table):
        raise ValueError(f"Choosing on {size} users leaves none of the {len(table)} to test on.")
    drawn, values = draws(len(table), size, seed), table.to_numpy()
    on_drawn, on_others = drawn @ values / size, ~drawn @ values / (len(table) - size)
    chosen = np.arange(N_DRAWS), on_drawn.round(12).argmax(axis=1)
    # A lucky draw lifts every column alike, so take that out before comparing.
    luck = on_drawn.mean() - on_others.mean()
    reported, fresh = float(on_drawn[chosen].mean() - luck), float(on_others[chosen].mean())
    return {"reported": reported, "on other users": fresh, "optimism": reported - fresh}
