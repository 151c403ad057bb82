"""The marks that the checks give. Each check stands alone: a slip in one task costs nothing in the next."""

import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import TypeVar

from joblib import cpu_count
from nbgrader.utils import get_partial_grade

from pu_lib._common import progress
from pu_study.course.kernel import KernelLost, Outcome, run_cells
from pu_study.course.program import Step, model_answer
from pu_study.course.sources import Part
from pu_study.runner.parallel import MAX_WORKERS

Job = TypeVar("Job")
Done = TypeVar("Done")


@dataclass
class Result:
    """What each check earned, and what it said. Both lack a check that could not be run."""

    earned: dict[str, float] = field(default_factory=dict)
    messages: dict[str, str] = field(default_factory=dict)
    flags: list[str] = field(default_factory=list)


def sections(parts: list[Part]) -> Iterator[tuple[list[Part], list[Part]]]:
    """Each run of tasks, with the checks that follow it."""
    tasks: list[Part] = []
    checks: list[Part] = []
    for part in parts:
        if part.is_task and checks:
            yield tasks, checks
            tasks, checks = [], []
        if part.is_task or part.is_check:
            (tasks if part.is_task else checks).append(part)
    if checks:
        yield tasks, checks


def marks_for(check: Part, outcome: Outcome) -> float:
    """As in nbgrader, a check whose last line is a number gives that many marks."""
    if outcome.error:
        return 0
    try:
        return get_partial_grade({"data": {"text/plain": outcome.value}}, check.points)
    except (KeyError, ValueError):
        return check.points or 0


def run_steps(steps: list[Step], seconds: int, result: Result) -> list[Outcome]:
    outcomes: list[Outcome] = []
    try:
        for outcome in run_cells([step.code for step in steps], seconds):
            outcomes.append(outcome)
    except KernelLost as error:
        if any(step.check for step in steps[len(outcomes) :]):
            raise
        result.flags.append(f"{error}, after the last check")
    return outcomes


def second_try(steps: list[Step], parts: list[Part], failed: set[str]) -> list[Step]:
    """The steps again, with the source's solution put in after each task that failed.

    Only a failed check of a later task counts in it, and never one that names a solution which was put in.
    """

    def names_any(check: Part, names: set[str]) -> bool:
        return not names.isdisjoint(re.findall(r"""(?<!["'\w])\w+""", check.text))

    retried, repairs = set(), {}
    replaced: set[str] = set()
    for tasks, checks in sections(parts):
        own = {name for task in tasks for name in task.defines}
        wrong = [check for check in checks if check.name in failed]
        if replaced and not all(Step(task.handed_out) in steps for task in tasks):
            retried |= {one.name for one in wrong if names_any(one, own) and not names_any(one, replaced)}
        if wrong:
            replaced |= own
            repairs[checks[-1].name] = [Step(part.text) for part in tasks + checks]
    again: list[Step] = []
    for step in steps:
        if not retried:
            break
        again += [step] * (not step.check or step.check in retried)
        retried.discard(step.check)
        again += repairs.get(step.check, []) if retried else []
    return again


def run_checks(steps: list[Step], parts: list[Part], seconds: int) -> Result:
    """Raises ``KernelLost`` if the checks could not all be run."""
    checks, result = {part.name: part for part in parts if part.is_check}, Result()

    def record(step: Step, outcome: Outcome) -> None:
        if step.check and (earned := marks_for(checks[step.check], outcome)) >= result.earned.get(
            step.check, 0
        ):
            result.earned[step.check] = earned
            result.messages[step.check] = outcome.error.removeprefix("AssertionError: ")

    ran = list(zip(steps, run_steps(steps, seconds, result), strict=False))
    cause = ""
    for step, outcome in ran:
        if step.check and cause and outcome.error.startswith("NameError"):
            outcome.error += f", after {cause}"
        cause = "" if step.check else outcome.error or cause
        record(step, outcome)
    if any(outcome.was_stopped for _, outcome in ran):
        result.flags.append(f"endless: a cell was stopped after {seconds} s")

    failed = {name for name, check in checks.items() if result.earned[name] < (check.points or 0)}
    finite = [step for step, outcome in ran if step.check or not outcome.was_stopped]
    if again := second_try(finite, parts, failed):
        for step, outcome in zip(again, run_steps(again, seconds, result), strict=True):
            record(step, outcome)
    return result


def own_failures(parts: list[Part], seconds: int) -> list[str]:
    """What goes wrong when a source's checks are run on its own solutions."""
    steps = model_answer(parts)
    checks, result = {part.name: part for part in parts if part.is_check}, Result()
    try:
        ran = zip(steps, run_steps(steps, seconds, result), strict=False)
    except KernelLost as error:
        return [str(error)]
    return [
        f"{step.check}: {outcome.error or 'it gives less than full marks'}"
        for step, outcome in ran
        if step.check and marks_for(checks[step.check], outcome) != checks[step.check].points
    ]


def side_by_side(work: Callable[[Job], Done], jobs: Sequence[Job], label: str) -> list[Done]:
    """Threads are enough, since the work is done in kernels."""
    with ThreadPoolExecutor(min(cpu_count(), MAX_WORKERS)) as pool:
        return list(progress(pool.map(work, jobs), label, len(jobs)))
