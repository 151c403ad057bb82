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
from pu_study.beyond.contest import final_split

RELEASE, ROOT = "a78b13c", RESULTS.parent.parent
LISTING_TURNS, SEARCH_TURNS = 9, 3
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


def in_turns(
    versions: dict[str, Path], matrix: Path, costs: list[float], n_turns: int
) -> tuple[dict[str, float], dict[str, list[float]]]:
    """The times, and each version's costs. The machine's speed drifts, so ratios are taken within a turn."""
    turns = [
        {version: run(code, matrix, costs) for version, code in versions.items()} for _ in range(n_turns)
    ]
    seconds = pd.DataFrame(
        {version: np.median(times) for version, (times, _) in turn.items()} for turn in turns
    )
    ratios = seconds["release"] / seconds["today"]
    summary = {"times_as_fast": ratios.median(), "lowest": ratios.min(), "highest": ratios.max()}
    return seconds.median().to_dict() | summary, {version: used for version, (_, used) in turns[0].items()}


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
        rows.append(
            {"dataset": "lastfm", "work": "fit and list"}
            | in_turns(versions, matrix, [0.9, 0.1], LISTING_TURNS)[0]
        )

        for name, load in DATASETS.items():
            split = final_split(load())
            save_npz(matrix, split.train.matrix)
            times, chosen = in_turns(versions, matrix, [], SEARCH_TURNS)
            quality = compare(
                {version: LSSVMRecommender(costs[0], costs[1]) for version, costs in chosen.items()}, split
            )
            rows.append(
                {"dataset": name, "work": "choose costs"}
                | times
                | quality.filter(like="gap").iloc[1].to_dict()
            )
    return pd.DataFrame(rows)
