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
    """Return the results and figures that a run of the study writes, as paths within the folder."""
    paths = [*folder.glob("data/results/*"), *folder.glob("figures/**/*.*")]
    return {path.relative_to(folder) for path in paths if not path.name.startswith(FROM_MAKE_TUNE_OR_BENCH)}


def words_and_numbers(path: Path) -> tuple[list[str], list[float]]:
    """Split a CSV file into its words and its numbers. A decimal number within a text counts as a number."""
    table = pd.read_csv(path)
    text = table.select_dtypes(exclude="number").to_csv()
    text_without_numbers = NUMBER.sub("#", text)
    numbers_in_text = [float(number) for number in NUMBER.findall(text)]
    numbers_in_columns = table.select_dtypes("number").to_numpy(float).ravel()
    return [*table.columns, text_without_numbers], [*numbers_in_columns, *numbers_in_text]


def tables_agree(fresh: Path, committed: Path) -> bool:
    """Return whether two CSV files have the same words, and numbers within the tolerance."""
    fresh_words, fresh_numbers = words_and_numbers(fresh)
    committed_words, committed_numbers = words_and_numbers(committed)
    if fresh_words != committed_words:
        return False
    return np.allclose(fresh_numbers, committed_numbers, rtol=0, atol=TOLERANCE, equal_nan=True)


def differences(run: Path) -> list[str]:
    """Return a sentence for each file in which the run differs from what is committed."""
    fresh = files(run)
    committed = files(ROOT)
    found = [f"{path} is only in one of the two" for path in fresh ^ committed]
    for path in sorted(fresh & committed):
        if path.suffix == ".csv" and not tables_agree(run / path, ROOT / path):
            found.append(f"{path} differs in its text, or by more than {TOLERANCE}")
    return found


if __name__ == "__main__":
    problems = differences(Path(sys.argv[1]))
    if problems:
        sys.exit("\n".join(problems))
    print("The results match the committed ones.")
