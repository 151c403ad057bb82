"""The automatic marks of a whole class. A rerun, to take in written marks, runs only the code that changed."""

import hashlib
import pickle
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from joblib import cpu_count

from pu_lib._common import progress
from pu_study.course.handouts.check_cells import split_checks
from pu_study.course.handouts.program import Program, assemble, model_answer
from pu_study.course.handouts.sources import Source
from pu_study.course.marking.automatic import (
    NOT_THEIR_FAULT,
    Result,
    checks_after,
    marks_for,
    run_patiently,
    sections,
)
from pu_study.course.marking.doubts import withhold_doubtful_failures
from pu_study.course.marking.judge import AnswerKey, record_cases, run_steps
from pu_study.course.platforms.submissions import Submission
from pu_study.course.sandbox.kernel import KernelLost, Kernels
from pu_study.parallel import MAX_WORKERS

Job = TypeVar("Job")
Done = TypeVar("Done")


class Cache:
    """Our own code is in each key, so that a mended marker marks afresh."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.marker = b"".join(path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))

    def call(self, work: Callable[..., Done], *arguments: object, keep_if: Callable[[Done], bool]) -> Done:
        path = self.folder / hashlib.sha256(self.marker + ascii(arguments).encode()).hexdigest()
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            return pickle.loads(path.read_bytes())
        if keep_if(done := work(*arguments)):
            self.folder.mkdir(exist_ok=True)
            path.write_bytes(pickle.dumps(done))
        return done


def side_by_side(work: Callable[[Job], Done], jobs: Sequence[Job], label: str) -> list[Done]:
    """Threads are enough, since the work is done in kernels. It must parse no code: Python 3.11 can fail at that."""
    with ThreadPoolExecutor(min(cpu_count(), MAX_WORKERS)) as pool:
        return list(progress(pool.map(work, jobs), label, len(jobs)))


def empty_key(source: Source) -> AnswerKey:
    return AnswerKey(source.parts, split_checks(source.parts))


def fill_key(key: AnswerKey, kernels: Kernels) -> AnswerKey:
    """Record the cases, and then mark the source's own solutions as a student's would be."""
    checks = {part.name: part for part in key.parts if part.is_check}
    try:
        if key.split:
            record_cases(key, kernels)
        ran = run_steps(model_answer(key.parts), key, kernels)
    except KernelLost as error:
        key.failing = dict.fromkeys(checks, str(error))
        return key
    causes = {
        check: error
        for error, later in (checks_after(pattern, ran) for pattern in NOT_THEIR_FAULT.values())
        for check in later
    }
    for step, outcome in ran:
        if step.check and marks_for(checks[step.check], outcome) != checks[step.check].points:
            key.failing[step.check] = (
                causes.get(step.check) or outcome.error or f"it gives {outcome.value[:40] or 'a failed test'}"
            )
    return key


def withhold_doubts(result: Result, program: Program, source: Source, key: AnswerKey) -> None:
    withhold_doubtful_failures(result, program, source)
    if key.failing:
        failing = list(key.failing)
        result.withhold(failing, f"source fails: your own solution does not pass {', '.join(failing)}")
    for name, why in source.unsupported.items():
        if name in result.earned or name in source.task_cells:
            result.withhold([name], f"unchecked: {name} {why}")
    for tasks, checks in sections(source.parts):
        if unclear := [task.name for task in tasks if task.name in program.unclear]:
            earned = sum(result.earned[check.name] for check in checks)
            result.withhold(
                [check.name for check in checks],
                f"unclear: several cells answer {', '.join(unclear)} differently; the last would earn {earned:g}",
            )


def mark_all(
    submissions: list[Submission], sources: dict[str, Source], kernels: Kernels, out: Path
) -> list[Result]:
    cache = Cache(out / ".cache")
    due = sorted({one.assignment for one in submissions if one.notebook})
    filled = side_by_side(
        lambda key: cache.call(fill_key, key, kernels, keep_if=lambda key: not key.failing),
        [empty_key(sources[name]) for name in due],
        "checking",
    )
    keys = dict(zip(due, filled, strict=True))
    for name, key in keys.items():
        for check, why in key.failing.items():
            warnings.warn(f"The source of {name} fails its own check. {check}: {why}", stacklevel=1)

    def mark(job: tuple[str, Program | None]) -> Result:
        name, program = job
        if not program:
            return Result()
        key = keys[name]
        try:
            # Whatever makes the source fail here may fail a student too, so nothing is kept until it is mended.
            result = cache.call(
                run_patiently,
                program.steps,
                key,
                kernels,
                keep_if=lambda done: done.is_lasting and not key.failing,
            )
        except KernelLost as error:
            return Result(flags=[*program.flags, str(error)])
        result.flags += program.flags
        return result

    jobs = [
        (one.assignment, assemble(one.notebook, sources[one.assignment]) if one.notebook else None)
        for one in submissions
    ]
    results = side_by_side(mark, jobs, "marking")
    # This reads the students' code, so it must wait for the main thread.
    for (name, program), result in zip(jobs, results, strict=True):
        if program and result.earned:
            withhold_doubts(result, program, sources[name], keys[name])
    return results
