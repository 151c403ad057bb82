"""Today's LS-SVM against that of release a78b13c, which is taken from git. Each runs in a process of its own."""

import io
import json
import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness import DATASETS, RESULTS
from scipy.sparse import save_npz

from pu_lib import LSSVMRecommender, compare
from pu_study.beyond.modern import final_split

RELEASE, ROOT = "a78b13c", RESULTS.parent.parent
WORK = """
import json, sys, time
from scipy.sparse import load_npz
from pu_lib import Interactions, LSSVMRecommender

matrix, costs = load_npz(sys.argv[1]), json.loads(sys.argv[2])
data, seconds = Interactions(matrix, *map(range, matrix.shape)), []
for _ in range(3 if costs else 1):
    start = time.process_time()
    model = LSSVMRecommender(*costs).fit(data)
    if costs:
        model.recommend(n=10)
    seconds.append(time.process_time() - start)
print(json.dumps([seconds, [model.c_pos_, model.c_neg_]]))
"""


def run(code: Path, matrix: Path, costs: list[float]) -> tuple[list[float], list[float]]:
    variables = os.environ | {"OMP_NUM_THREADS": "1", "PYTHONPATH": str(code)}
    command = [sys.executable, "-c", WORK, str(matrix), json.dumps(costs)]
    return json.loads(
        subprocess.run(command, cwd=code, env=variables, stdout=subprocess.PIPE, check=True).stdout
    )


def against_the_release() -> pd.DataFrame:
    """``gap`` is the test nDCG@10 at the costs that today's search chose, minus that at the release's."""
    archive = subprocess.run(
        ["git", "archive", "--format=zip", RELEASE, "pu_lib"], cwd=ROOT, stdout=subprocess.PIPE, check=True
    )
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        zipfile.ZipFile(io.BytesIO(archive.stdout)).extractall(scratch)
        versions, matrix = {"release": Path(scratch), "today": ROOT}, Path(scratch, "likes.npz")

        save_npz(matrix, DATASETS["lastfm"]().matrix)
        turns = [[run(code, matrix, [0.9, 0.1])[0] for code in versions.values()] for _ in range(3)]
        rows.append(
            {"dataset": "lastfm", "work": "fit and list"}
            | dict(zip(versions, np.median(turns, axis=(0, 2)), strict=True))
        )

        for name, load in DATASETS.items():
            split = final_split(load())
            save_npz(matrix, split.train.matrix)
            searches = {version: run(code, matrix, []) for version, code in versions.items()}
            quality = compare(
                {version: LSSVMRecommender(costs[0], costs[1]) for version, (_, costs) in searches.items()},
                split,
            )
            seconds = {version: times[0] for version, (times, _) in searches.items()}
            rows.append(
                {"dataset": name, "work": "choose costs"}
                | seconds
                | quality.filter(like="gap").iloc[1].to_dict()
            )
    return pd.DataFrame(rows).eval("times_as_fast = release / today")
