"""Reading large generated files, beside the reader of an earlier release, which is taken from git."""

import csv
import importlib
import io
import os
import subprocess
import sys
import tempfile
import time
import warnings
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness import in_fresh_process

RELEASE, ROOT = "126117c", Path(__file__).resolve().parent.parent
FILES = [("plain", 100), ("plain", 5_000_000), ("quoted", 1_000_000), ("with times", 1_000_000)]
ROWS_25M = 25_000_095


def write_ratings(path: Path, n_rows: int, quoted: bool = False) -> None:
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


def seconds_to_read(code: Path, path: Path, form: str) -> float:
    """Processor time, with the ``pu_lib`` that is in the folder ``code``."""
    for name in [name for name in sys.modules if name.partition(".")[0] == "pu_lib"]:
        del sys.modules[name]  # the harness has imported today's
    sys.path.insert(0, str(code))
    library = importlib.import_module("pu_lib")
    assert Path(str(library.__file__)).is_relative_to(code)
    start = time.process_time()
    if form == "load_movielens":
        os.environ["PU_DATA"] = str(path)
        with warnings.catch_warnings(action="error"):
            library.load_movielens("ml-25m")
    else:
        library.read_interactions(path, min_rating=3, time_column="timestamp" if "times" in form else None)
    return time.process_time() - start


def reading() -> pd.DataFrame:
    """Three runs in turns, each in a process of its own. The file of 100 rows shows what Python itself takes."""
    with tempfile.TemporaryDirectory() as scratch:
        versions = {"now": ROOT, RELEASE: Path(scratch, RELEASE)}
        archive = subprocess.check_output(["git", "archive", "--format=zip", RELEASE, "pu_lib"], cwd=ROOT)
        zipfile.ZipFile(io.BytesIO(archive)).extractall(versions[RELEASE])
        (folder := Path(scratch, "ml-25m")).mkdir()
        write_ratings(folder / "ratings.csv", ROWS_25M)
        movies = pd.DataFrame({"movieId": range(1, 62_424), "title": "Generated", "genres": "Drama|War"})
        movies.to_csv(folder / "movies.csv", index=False)
        cases = [("load_movielens", ROWS_25M, "now", Path(scratch))]
        for form, n_rows in FILES:
            write_ratings(path := Path(scratch, f"{form} {n_rows}.csv"), n_rows, quoted=form == "quoted")
            cases += [(form, n_rows, version, path) for version in versions]
        rows = [
            (
                "generated",
                form,
                n_rows,
                version,
                *in_fresh_process(seconds_to_read, versions[version], path, form),
            )
            for form, n_rows, version, path in cases * 3
        ]
    keys = ["dataset", "form", "rows", "version"]
    return pd.DataFrame(rows, columns=[*keys, "seconds", "megabytes"]).groupby(keys, as_index=False).median()
