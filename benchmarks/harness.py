"""What the benchmarks and the search share: the data, a stopwatch, a memory gauge and the results folder."""

import sys
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits

from pu_lib import Interactions, load_delicious, load_lastfm, load_movielens
from pu_study.beyond.contest import chosen_settings
from pu_study.movie_likes import movie_likes

RESULTS = Path(__file__).resolve().parent.parent / "data" / "results"
DATASETS: dict[str, Callable[[], Interactions]] = {
    "delicious": load_delicious,
    "lastfm": load_lastfm,
    "movielens": lambda: movie_likes(load_movielens()),
}


def tuned_settings(dataset: str, split: int = 0) -> dict[str, dict[str, float]]:
    trials = pd.read_csv(RESULTS / "tuning_trials.csv")
    return chosen_settings(trials[(trials["dataset"] == dataset) & (trials["split"] == split)])


def update_results(name: str, frame: pd.DataFrame, keys: list[str]) -> None:
    """Replace the rows of a results file that have these keys, and keep the others."""
    path = RESULTS / f"{name}.csv"
    if path.exists():
        old = pd.read_csv(path)
        frame = pd.concat([old[~old.set_index(keys).index.isin(frame.set_index(keys).index)], frame])
    frame = frame[[*keys, *frame.columns.difference(keys, sort=False)]]
    frame.sort_values(keys, kind="stable").to_csv(path, index=False, float_format="%.6g", lineterminator="\n")


def median_seconds(
    contenders: Mapping[str, Callable[[], object]], repeats: int, threads: int = 1
) -> dict[str, float]:
    """Time the contenders in turns, and by processor time, so that a busy moment slows them little and alike."""
    times: dict[str, list[float]] = {name: [] for name in contenders}
    with threadpool_limits(threads):
        for _ in range(repeats):
            for name, work in contenders.items():
                start = time.process_time()
                work()
                times[name].append(time.process_time() - start)
    return {name: median(seconds) for name, seconds in times.items()}


def _with_peak(work: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    result = work(*arguments)
    status = Path("/proc/self/status")
    if status.exists():  # on Linux, ru_maxrss would count the parent's peak too
        return result, int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6
    if sys.platform == "win32":
        import psutil

        return result, psutil.Process().memory_info().peak_wset / 1e6
    import resource  # Windows has none

    units_per_megabyte = 1e6 if sys.platform == "darwin" else 1e3
    return result, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / units_per_megabyte


def in_fresh_process(work: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    """The result of ``work(*arguments)``, and the peak megabytes of the whole process that ran it."""
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(_with_peak, work, *arguments).result()
