"""What the benchmarks and the search share: the data, a stopwatch, a memory gauge and the results folder."""

import json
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
    """Return the setting that ``make tune`` chose for each method, on one data set and split."""
    trials = pd.read_csv(RESULTS / "tuning_trials.csv")
    is_wanted = (trials["dataset"] == dataset) & (trials["split"] == split)
    return chosen_settings(trials[is_wanted])


def cheapest_als_setting(dataset: str) -> dict[str, float]:
    """Return the setting of the cheapest ALS that ``make tune`` found to be level with the tuned one."""
    table = pd.read_csv(RESULTS / "tuned_cheapest_als.csv", index_col="dataset")
    return json.loads(table["setting"][dataset])


def update_results(name: str, frame: pd.DataFrame, keys: list[str]) -> None:
    """Replace the rows of a results file that have these keys, and keep the others."""
    path = RESULTS / f"{name}.csv"
    if path.exists():
        old = pd.read_csv(path)
        new_keys = frame.set_index(keys).index
        is_replaced = old.set_index(keys).index.isin(new_keys)
        frame = pd.concat([old[~is_replaced], frame])

    other_columns = frame.columns.difference(keys, sort=False)
    in_order = frame[[*keys, *other_columns]].sort_values(keys, kind="stable")
    in_order.to_csv(path, index=False, float_format="%.6g", lineterminator="\n")


def median_seconds(
    contenders: Mapping[str, Callable[[], object]], repeats: int, threads: int = 1
) -> dict[str, float]:
    """Return each contender's median processor time.

    The contenders run in turns, so that a busy moment slows them all alike.
    """
    times: dict[str, list[float]] = {name: [] for name in contenders}
    with threadpool_limits(threads):
        for _ in range(repeats):
            for name, work in contenders.items():
                start = time.process_time()
                work()
                times[name].append(time.process_time() - start)
    return {name: median(seconds) for name, seconds in times.items()}


def peak_megabytes() -> float:
    """Return the most memory that this process has used so far."""
    status = Path("/proc/self/status")
    if status.exists():  # on Linux, ru_maxrss would count the parent's peak too
        after_label = status.read_text().split("VmHWM:")[1]  # the line reads "VmHWM:  1234 kB"
        kibibytes = int(after_label.split()[0])
        return kibibytes * 1024 / 1e6
    if sys.platform == "win32":
        import psutil

        return psutil.Process().memory_info().peak_wset / 1e6
    import resource  # Windows has none

    units_per_megabyte = 1e6 if sys.platform == "darwin" else 1e3
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / units_per_megabyte


def _with_peak(work: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    """Do the work. Return its result, and this process's peak megabytes."""
    result = work(*arguments)
    return result, peak_megabytes()


def in_fresh_process(work: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    """Run ``work(*arguments)`` in a new process. Return its result, and that process's peak megabytes."""
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(_with_peak, work, *arguments).result()
