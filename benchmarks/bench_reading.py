"""Reading large generated files."""

import os
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from harness import in_fresh_process

from pu_lib import load_movielens, read_interactions

ROWS_25M = 25_000_095


def write_ratings(path: Path, n_rows: int) -> None:
    rng = np.random.default_rng(0)
    for start in range(0, n_rows, 1_000_000):
        rows = np.arange(start, min(start + 1_000_000, n_rows))
        chunk = {
            "userId": rows // 154 + 1,
            "movieId": rng.integers(1, 62_424, len(rows)),
            "rating": rng.integers(1, 11, len(rows)) / 2,
            "timestamp": rng.integers(800_000_000, 1_600_000_000, len(rows)),
        }
        pd.DataFrame(chunk).to_csv(path, mode="a", header=start == 0, index=False)


def seconds_to_read(path: Path) -> float:
    start = time.perf_counter()
    if path.is_dir():
        os.environ["PU_DATA"] = str(path)
        with warnings.catch_warnings(action="error"):
            load_movielens("ml-25m")
    else:
        read_interactions(path, min_rating=3)
    return time.perf_counter() - start


def reading() -> pd.DataFrame:
    """Three runs in turns, each in a process of its own. The file of 100 rows shows what Python itself takes."""
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, "ml-25m")).mkdir()
        write_ratings(folder / "ratings.csv", ROWS_25M)
        movies = pd.DataFrame({"movieId": range(1, 62_424), "title": "Generated", "genres": "Drama|War"})
        movies.to_csv(folder / "movies.csv", index=False)
        cases = [("load_movielens", ROWS_25M, Path(scratch))]
        for n_rows in 100, 500_000, 5_000_000:
            write_ratings(path := Path(scratch, f"{n_rows}.csv"), n_rows)
            cases.append(("read_interactions", n_rows, path))
        rows = [
            ("generated", reader, n_rows, *in_fresh_process(seconds_to_read, path))
            for reader, n_rows, path in cases * 3
        ]
    results = pd.DataFrame(rows, columns=["dataset", "reader", "rows", "seconds", "megabytes"])
    return results.groupby(["dataset", "reader", "rows"], as_index=False).median()
