"""Spreading users over cores. Each job seeds itself, so the number of workers changes no result."""

import os
from collections.abc import Callable, Sequence
from typing import TypeVar

import pandas as pd
from joblib import Parallel, cpu_count, delayed

from pu_lib._common import one_thread, progress

MAX_WORKERS = 8  # each takes about 300 MB
MAX_CHUNKS = 48
Records = list[dict[str, object]]
Job = TypeVar("Job")


def run_chunk(work: Callable[[Job], Records], jobs: Sequence[Job]) -> pd.DataFrame:
    # One thread each: sums then come out the same however many workers there are.
    with one_thread():
        return pd.DataFrame([record for job in jobs for record in work(job)])


def collect(work: Callable[[Job], Records], jobs: Sequence[Job], label: str = "users") -> pd.DataFrame:
    """The records of every job, in the jobs' order. ``PU_WORKERS`` sets the number of processes."""
    if len(jobs) == 0:
        raise ValueError(f"There are no {label} to run.")
    workers = int(os.environ.get("PU_WORKERS") or min(cpu_count(), MAX_WORKERS))
    size = -(-len(jobs) // MAX_CHUNKS)
    chunks = [jobs[start : start + size] for start in range(0, len(jobs), size)]
    frames = Parallel(workers, return_as="generator", max_nbytes=None)(
        delayed(run_chunk)(work, chunk) for chunk in chunks
    )
    return pd.concat(progress(frames, label, total=len(chunks)), ignore_index=True)


def method_columns(key: str | tuple[str, object]) -> dict[str, object]:
    """The start of a record, from a method's name or a (name, setting) pair."""
    return {"method": key[0], "setting": key[1]} if isinstance(key, tuple) else {"method": key}
