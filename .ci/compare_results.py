"""Check that a fresh run gave the committed results: python .ci/compare_results.py RUN_FOLDER"""

import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd

ROOT = Path(__file__).resolve().parent.parent
# Another CPU rounds differently, which can swap two nearly tied items for a few users.
TOLERANCE = 0.005
FROM_MAKE_TUNE_OR_BENCH = ("tuning_", "tuned_", "bench_")
NUMBER = re.compile(r"-?\d+\.\d+")


def files(folder: Path) -> set[Path]:
    paths = [*folder.glob("data/results/*"), *folder.glob("figures/**/*.*")]
    return {path.relative_to(folder) for path in paths if not path.name.startswith(FROM_MAKE_TUNE_OR_BENCH)}


def words_and_numbers(path: Path) -> tuple[list[str], list[float]]:
    table = pd.read_csv(path)
    text = table.select_dtypes(exclude="number").to_csv()
    numbers = [*table.select_dtypes("number").to_numpy(float).ravel(), *map(float, NUMBER.findall(text))]
    return [*table.columns, NUMBER.sub("#", text)], numbers


def differences(run: Path) -> list[str]:
    found = [f"{path} is only in one of the two" for path in files(run) ^ files(ROOT)]
    for path in sorted(path for path in files(run) & files(ROOT) if path.suffix == ".csv"):
        (words, numbers), (committed_words, committed) = (
            words_and_numbers(folder / path) for folder in (run, ROOT)
        )
        if words != committed_words or not np.allclose(
            numbers, committed, rtol=0, atol=TOLERANCE, equal_nan=True
        ):
            found.append(f"{path} differs in its text, or by more than {TOLERANCE}")
    return found


if __name__ == "__main__":
    sys.exit("\n".join(differences(Path(sys.argv[1]))) or print("The results match the committed ones."))
