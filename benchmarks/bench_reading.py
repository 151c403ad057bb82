"""Reading large generated files, beside ``pandas.read_csv``."""

import csv
import os
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from harness import in_fresh_process

from pu_lib import load_movielens, read_interactions

FILES = [("plain", 100), ("plain", 5_000_000), ("quoted", 1_000_000), ("with times", 1_000_000)]
ROWS_25M = 25_000_095
REPEATS = 3


def write_ratings(path: Path, n_rows: int, quoted: bool = False) -> None:
    """Write random ratings in MovieLens's format, a million at a time."""
    rng = np.random.default_rng(0)
    for start in range(0, n_rows, 1_000_000):
        rows = np.arange(start, min(start + 1_000_000, n_rows))
        chunk = {
            "userId": rows // 154 + 1,
            "movieId": rng.integers(1, 62_424, len(rows)),
            "rating": rng.integers(1, 11, len(rows)) / 2,
            "timestamp": rng.integers(800_000_000, 1_600_000_000, len(rows)),
        }
        quoting = csv.QUOTE_ALL if quoted else csv.QUOTE_MINIMAL
        pd.DataFrame(chunk).to_csv(path, mode="a", header=start == 0, index=False, quoting=quoting)


def write_like_movielens_25m(home: Path) -> None:
    """Write generated files of that data set's size and form, where its loader looks for them."""
    folder = home / "ml-25m"
    folder.mkdir()
    write_ratings(folder / "ratings.csv", ROWS_25M)
    movies = pd.DataFrame({"movieId": range(1, 62_424), "title": "Generated", "genres": "Drama|War"})
    movies.to_csv(folder / "movies.csv", index=False)


def seconds_to_read(reader: str, path: Path, form: str) -> float:
    """Read one file, and give the processor time that it took."""
    start = time.process_time()
    if reader == "load_movielens":
        os.environ["PU_DATA"] = str(path)
        with warnings.catch_warnings(action="error"):
            load_movielens("ml-25m")
    elif reader == "read_csv":
        pd.read_csv(path)
    else:
        read_interactions(path, min_rating=3, need_time=form == "with times")
    return time.process_time() - start


def reading() -> pd.DataFrame:
    """Time each reader on each file, in turns, and each time in a process of its own."""
    with tempfile.TemporaryDirectory() as scratch:
        write_like_movielens_25m(Path(scratch))
        cases = [("plain", ROWS_25M, "load_movielens", Path(scratch))]
        for form, n_rows in FILES:
            path = Path(scratch, f"{form} {n_rows}.csv")
            write_ratings(path, n_rows, quoted=form == "quoted")
            cases += [(form, n_rows, reader, path) for reader in ("read_interactions", "read_csv")]

        runs = []
        for form, n_rows, reader, path in cases * REPEATS:
            seconds, megabytes = in_fresh_process(seconds_to_read, reader, path, form)
            runs.append(("generated", form, n_rows, reader, seconds, megabytes))
    keys = ["dataset", "form", "rows", "reader"]
    return pd.DataFrame(runs, columns=[*keys, "seconds", "megabytes"]).groupby(keys, as_index=False).median()
