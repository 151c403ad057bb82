"""Spreading users over cores. Each job seeds itself, so the number of workers changes no result."""

import gc
import math
import os
import pickle
from collections.abc import Callable, Sequence
from functools import cache
from typing import TypeVar

import pandas as pd
from joblib import cpu_count, wrap_non_picklable_objects
from joblib.externals.loky import Future, ProcessPoolExecutor

from pu_lib._common import one_thread, progress

MAX_WORKERS = 8  # each takes about 300 MB
MAX_CHUNKS = 48
IDLE_SECONDS = 300  # after which a helper ends
Records = list[dict[str, object]]
Job = TypeVar("Job")


def run_chunk(work: Callable[[Job], Records], jobs: Sequence[Job]) -> pd.DataFrame:
    """Do some jobs in this process, and return their records as a table."""
    # One thread each: sums then come out the same however many workers there are.
    with one_thread():
        return pd.DataFrame([record for job in jobs for record in work(job)])


def run_pickled(work: bytes, jobs: Sequence[Job]) -> pd.DataFrame:
    """Do some jobs in a helper process, to which the function was sent as bytes."""
    return run_chunk(pickle.loads(work), jobs)


@cache
def helpers(number: int) -> ProcessPoolExecutor:
    """Return a pool of this many helper processes. Later calls get the same pool."""
    # Collecting garbage less often saves a fifth of the time that a helper spends on imports.
    return ProcessPoolExecutor(number, timeout=IDLE_SECONDS, initializer=gc.set_threshold, initargs=(50_000,))


def n_workers() -> int:
    """Return the number of processes to use, including this one."""
    return int(os.environ.get("PU_WORKERS") or min(cpu_count(), MAX_WORKERS))


def in_chunks(jobs: Sequence[Job]) -> list[Sequence[Job]]:
    """Cut the jobs into at most ``MAX_CHUNKS`` parts, in order."""
    size = math.ceil(len(jobs) / MAX_CHUNKS)
    return [jobs[start : start + size] for start in range(0, len(jobs), size)]


def collect(work: Callable[[Job], Records], jobs: Sequence[Job], label: str = "users") -> pd.DataFrame:
    """Call ``work`` on every job, and return all the records as one table, in the jobs' order.

    ``PU_WORKERS`` sets the number of processes. This process is one of them, and does a chunk itself whenever
    the helpers are busy. Under ``joblib.Parallel`` it would wait for seconds while the others start.
    """
    if len(jobs) == 0:
        raise ValueError(f"There are no {label} to run.")
    n_helpers = n_workers() - 1
    chunks = in_chunks(jobs)
    pickled = b""
    if n_helpers > 0:  # the wrapper can pickle a function that was defined in a notebook
        pickled = pickle.dumps(wrap_non_picklable_objects(work, keep_wrapper=False))

    frames: dict[int, pd.DataFrame] = {}
    sent: dict[int, Future] = {}
    try:
        for number, chunk in enumerate(progress(chunks, label)):
            # Each helper has one chunk in hand and one waiting, except near the end.
            n_later_chunks = len(chunks) - 1 - number
            most_pending = n_helpers * min(2, n_later_chunks)
            n_pending = sum(not future.done() for future in sent.values())
            if n_pending < most_pending:
                sent[number] = helpers(n_helpers).submit(run_pickled, pickled, chunk)
            else:
                frames[number] = run_chunk(work, chunk)
        frames |= {number: future.result() for number, future in sent.items()}
    except BaseException:
        if n_helpers > 0:  # one of them may have died, or be stuck
            helpers(n_helpers).shutdown(kill_workers=True)
            helpers.cache_clear()
        raise
    return pd.concat([frames[number] for number in sorted(frames)], ignore_index=True)


def method_columns(key: str | tuple[str, object]) -> dict[str, object]:
    """Return the first columns of a record, from a method's name or a (name, setting) pair."""
    if isinstance(key, tuple):
        return {"method": key[0], "setting": key[1]}
    return {"method": key}
