"""Today's LS-SVM and command against the last release's, which is taken from git. Each runs in a process of its own."""

import io
import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pandas as pd
from bench_command import ndcg_of_lists, pairs
from harness import DATASETS, RESULTS
from scipy.sparse import save_npz

from pu_lib.evaluation.intervals import interval
from pu_study.beyond.contest import final_split

RELEASE, ROOT = "98d0c2e", RESULTS.parent.parent
LISTING_TURNS, COMMAND_TURNS = 5, 3
# Each program ends its standard error with the seconds that it took.
FIT_AND_LIST = """
import sys, time
from scipy.sparse import load_npz
from pu_lib import Interactions, LSSVMRecommender

matrix = load_npz(sys.argv[1])
data, start = Interactions(matrix, *map(range, matrix.shape)), time.process_time()
for _ in range(3):
    LSSVMRecommender(0.9, 0.1).fit(data).recommend(n=10)
print((time.process_time() - start) / 3, file=sys.stderr)
"""
COMMAND = """
import sys, time
from pu_study.cli import main

assert main(["recommend", sys.argv[1]]) == 0
print(time.process_time(), file=sys.stderr)
"""


def run(code: Path, program: str, file: Path) -> tuple[float, str]:
    variables = os.environ | {"OMP_NUM_THREADS": "1", "PYTHONPATH": str(code)}
    command = [sys.executable, "-c", program, str(file)]
    done = subprocess.run(command, cwd=code, env=variables, capture_output=True, text=True, check=True)
    return float(done.stderr.split()[-1]), done.stdout


def in_turns(
    versions: dict[str, Path], program: str, file: Path, n_turns: int
) -> tuple[dict[str, float], dict[str, str]]:
    """The times, and what each version printed. The machine's speed drifts, so ratios are taken within a turn."""
    turns = [
        {version: run(code, program, file) for version, code in versions.items()} for _ in range(n_turns)
    ]
    seconds = pd.DataFrame({version: time for version, (time, _) in turn.items()} for turn in turns)
    ratios = seconds["today"] / seconds["release"]
    summary = {"times_as_long": ratios.median(), "lowest": ratios.min(), "highest": ratios.max()}
    return seconds.median().to_dict() | summary, {version: out for version, (_, out) in turns[0].items()}


def against_the_release() -> pd.DataFrame:
    """``gap`` is the test nDCG@10 of today's lists, minus that of the release's."""
    folders = ["pu_lib", "pu_study"]
    archive = subprocess.run(
        ["git", "archive", "--format=zip", RELEASE, *folders], cwd=ROOT, stdout=subprocess.PIPE, check=True
    )
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        zipfile.ZipFile(io.BytesIO(archive.stdout)).extractall(scratch)
        versions = {"release": Path(scratch), "today": ROOT}
        matrix, table = Path(scratch, "likes.npz"), Path(scratch, "likes.csv")
        for name, load in DATASETS.items():
            split = final_split(load())
            save_npz(matrix, split.train.matrix)
            times, _ = in_turns(versions, FIT_AND_LIST, matrix, LISTING_TURNS)
            rows.append({"dataset": name, "work": "fit and list"} | times)

            pairs(split.train).to_csv(table, index=False)
            times, printed = in_turns(versions, COMMAND, table, COMMAND_TURNS)
            gap = ndcg_of_lists(printed["today"], split) - ndcg_of_lists(printed["release"], split)
            rows.append({"dataset": name, "work": "first call"} | times | interval("gap", gap))
    return pd.DataFrame(rows)
