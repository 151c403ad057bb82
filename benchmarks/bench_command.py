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

N_USERS, N_LIKES, N_DRAWS = 200, 10, 5


def pairs(data: Interactions) -> pd.DataFrame:
    rows, columns = data.matrix.nonzero()
    return pd.DataFrame({"user": data.users[rows], "item": data.items[columns]})


def ndcg_of_lists(printed: str, split: HoldOut) -> pd.Series:
    lists, train, rows = pd.read_csv(io.StringIO(printed)), split.train, split.tested_rows
    cells = train.users.get_indexer(lists["user"]), train.items.get_indexer(lists["item"])
    scores = csr_array((1 / lists["rank"], cells), shape=train.matrix.shape)[rows].toarray()
    return pd.Series(
        list_quality(np.where(scores > 0, scores, -np.inf), split.hidden[rows])[:, 0], train.users[rows]
    )


def one_draw(likes: pd.DataFrame, seed: int, path: Path) -> pd.DataFrame:
    rng, counts = np.random.default_rng(seed), likes["user"].value_counts().sort_index()
    users = rng.choice(counts.index[counts >= N_LIKES], N_USERS, replace=False)
    small = likes[likes["user"].isin(users)].groupby("user").sample(N_LIKES, random_state=rng)
    split = hold_out(Interactions.from_frame(small), rng)
    pairs(split.train).to_csv(path, index=False)

    ndcg = {"popularity": evaluate(Popularity().fit(split.train), split).set_index("user")["ndcg10"]}
    for method, flags in {"lssvm": ["--popularity-weight", "0"], "command": []}.items():
        with redirect_stdout(io.StringIO()) as printed, redirect_stderr(io.StringIO()) as messages:
            if main(["recommend", str(path), *flags]):
                raise RuntimeError(messages.getvalue())
        ndcg[method] = ndcg_of_lists(printed.getvalue(), split)
    return pd.concat(ndcg, names=["method", "user"]).rename("ndcg10").reset_index()


def small_files() -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as scratch:
        scores = pd.concat(
            one_draw(likes, seed, Path(scratch, "likes.csv")).assign(dataset=name)
            for name, likes in ((name, pairs(DATASETS[name]())) for name in ("movielens", "lastfm"))
            for seed in range(N_DRAWS)
        )
    return intervals.with_gaps(scores, ["dataset"], "ndcg10", "popularity", "gap")
