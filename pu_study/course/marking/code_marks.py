"""The automatic marks of a whole class. A rerun, to take in written marks, runs only the code that changed."""

import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from joblib import Memory

from pu_study.course.handouts.program import Program, assemble
from pu_study.course.handouts.sources import Source
from pu_study.course.marking.automatic import Result, own_failures, run_checks, sections, side_by_side
from pu_study.course.marking.kernel import KernelLost
from pu_study.course.platforms.submissions import Submission


class NotToBeKept(Exception):
    """Carries past the cache a result that a change to this machine could mend."""


def if_lasting(work: Callable, arguments: tuple, marker: list[bytes]) -> Any:
    """``marker`` is our own code. It is in the cache's key, so that a mended marker marks afresh."""
    result = work(*arguments)
    if result.lacked_a_package if isinstance(result, Result) else result:
        raise NotToBeKept(result)
    return result


def remembering(folder: Path) -> Callable[..., Any]:
    cached = Memory(folder, verbose=0).cache(if_lasting)
    marker = [path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py"))]

    def call(work: Callable, *arguments: Any) -> Any:
        try:
            return cached(work, arguments, marker)
        except NotToBeKept as passing:
            return passing.args[0]

    return call


def mark_code(
    program: Program, source: Source, failing: dict[str, str], run: Callable[..., Result]
) -> Result:
    """``failing`` holds the checks that the source itself fails."""
    try:
        result = run()
    except KernelLost as error:
        return Result(flags=[*program.flags, str(error)])
    result.flags += program.flags
    if failing:
        result.withhold(list(failing), f"source fails: your own solution does not pass {', '.join(failing)}")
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
    return result


def mark_all(
    submissions: list[Submission], sources: dict[str, Source], seconds: int, out: Path
) -> list[Result]:
    remembered = remembering(out / ".cache")
    due = sorted({one.assignment for one in submissions if one.notebook})
    found = side_by_side(lambda name: remembered(own_failures, sources[name].parts, seconds), due, "checking")
    failures = dict(zip(due, found, strict=True))
    for name in due:
        for check, why in failures[name].items():
            warnings.warn(f"The source of {name} fails its own check. {check}: {why}", stacklevel=1)

    def job_for(submission: Submission) -> Callable[[], Result]:
        if not submission.notebook:
            return Result
        source, failing = sources[submission.assignment], failures[submission.assignment]
        program = assemble(submission.notebook, source)
        # Whatever makes the source fail here may fail a student too, so nothing is kept until it is mended.
        run = run_checks if failing else partial(remembered, run_checks)
        return partial(
            mark_code, program, source, failing, partial(run, program.steps, source.parts, seconds)
        )

    # Assembled before the threads start, since Python 3.11 can fail if two of them parse code at once.
    return side_by_side(lambda job: job(), list(map(job_for, submissions)), "marking")
