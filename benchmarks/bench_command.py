"""The quality of ``pu-lib recommend``'s lists on small files, beside popularity's."""

import io
import tempfile
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import numpy as np
import pandas as pd
from harness import DATASETS
from scipy.sparse import csr_array

from pu_lib import Interactions, Popularity, evaluate, hold_out
from pu_lib.evaluation.hold_out import HoldOut
from pu_lib.evaluation.ranking import list_quality
from pu_study import intervals
from pu_study.cli import main

# A small file has N_USERS users with N_LIKES likes each. N_DRAWS such files are drawn from each data set.
N_USERS = 200
N_LIKES = 10
N_DRAWS = 5


def pairs(data: Interactions) -> pd.DataFrame:
    """Return the likes as a table of ``user`` and ``item``."""
    rows, columns = data.matrix.nonzero()
    return pd.DataFrame({"user": data.users[rows], "item": data.items[columns]})


def printed_lists(path: Path, flags: list[str]) -> pd.DataFrame:
    """Run ``pu-lib recommend`` on a file, and return the table that it prints."""
    with redirect_stdout(io.StringIO()) as printed, redirect_stderr(io.StringIO()) as messages:
        status = main(["recommend", str(path), *flags])
    if status != 0:
        raise RuntimeError(messages.getvalue())
    return pd.read_csv(io.StringIO(printed.getvalue()))


def ndcg_of_lists(lists: pd.DataFrame, split: HoldOut) -> pd.Series:
    """Return each tested user's nDCG@10, for lists with the columns ``user``, ``item`` and ``rank``."""
    train = split.train
    tested = split.tested_rows

    # Turn the ranks back into scores. An item that is not listed scores minus infinity.
    rows = train.users.get_indexer(lists["user"])
    columns = train.items.get_indexer(lists["item"])
    listed = csr_array((1 / lists["rank"], (rows, columns)), shape=train.matrix.shape)
    scores = listed[tested].toarray()
    scores[scores == 0] = -np.inf

    quality = list_quality(scores, split.hidden[tested])
    ndcg = quality[:, 0]
    return pd.Series(ndcg, train.users[tested])


def draw_small_table(likes: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Draw N_USERS users, and N_LIKES of the likes of each."""
    counts = likes["user"].value_counts().sort_index()
    with_enough_likes = counts.index[counts >= N_LIKES]
    users = rng.choice(with_enough_likes, N_USERS, replace=False)
    their_likes = likes[likes["user"].isin(users)]
    return their_likes.groupby("user").sample(N_LIKES, random_state=rng)


def one_draw(likes: pd.DataFrame, seed: int, path: Path) -> pd.DataFrame:
    """Write a small file to ``path``, and return each method's nDCG@10 for each of its users."""
    rng = np.random.default_rng(seed)
    small = draw_small_table(likes, rng)
    split = hold_out(Interactions.from_frame(small), rng)
    pairs(split.train).to_csv(path, index=False)

    popularity = evaluate(Popularity().fit(split.train), split)
    ndcg = {"popularity": popularity.set_index("user")["ndcg10"]}
    for method, flags in {"lssvm": ["--popularity-weight", "0"], "command": []}.items():
        ndcg[method] = ndcg_of_lists(printed_lists(path, flags), split)
    return pd.concat(ndcg, names=["method", "user"]).rename("ndcg10").reset_index()


def small_files() -> pd.DataFrame:
    """Return each method's mean nDCG@10 on small files, and its ``gap`` to popularity."""
    draws = []
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "likes.csv")
        for name in ("movielens", "lastfm"):
            likes = pairs(DATASETS[name]())
            for seed in range(N_DRAWS):
                draws.append(one_draw(likes, seed, path).assign(dataset=name))
    return intervals.with_gaps(pd.concat(draws), ["dataset"], "ndcg10", "popularity", "gap")
