"""The marks that the checks give. Each check stands alone: a slip in one task costs nothing in the next."""

import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from fractions import Fraction
from math import isnan, nan
from typing import TypeVar

from joblib import cpu_count

from pu_lib._common import progress
from pu_study.course.handouts.program import Step, model_answer
from pu_study.course.handouts.sources import Part
from pu_study.course.marking.kernel import KernelLost, Outcome, run_cells
from pu_study.runner.parallel import MAX_WORKERS

Job = TypeVar("Job")
Done = TypeVar("Done")
# What stands around a value when it is shown as np.int64(0), array([0.], dtype=float32) or np.False_.
WRAPPING = re.compile(r"\b(np\.\w+|array|tensor)\(|Decimal\('|'\)|\bnp\.|,\s*dtype=[\w.]+|_\b|[()\[\]\s]")
FAILED_IMPORT = re.compile(r"\b(ModuleNotFoundError|ImportError)\b.*")


@dataclass
class Result:
    """What each check earned, and what it said. A mark that is in doubt is NaN, or is not there."""

    earned: dict[str, float] = field(default_factory=dict)
    messages: dict[str, str] = field(default_factory=dict)
    flags: list[str] = field(default_factory=list)
    lacked_a_package: bool = False

    def withhold(self, checks: list[str], flag: str) -> None:
        self.earned |= dict.fromkeys(checks, nan)
        self.messages |= dict.fromkeys(checks, "")
        self.flags.append(flag)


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
    """A last line that is a number is the mark, and False is 0. NaN if it looks like a mark, but cannot be one."""
    if outcome.error:
        return 0
    points, shown = check.points or 0, WRAPPING.sub("", outcome.value)
    if set(truths := shown.split(",")) <= {"True", "False"}:
        return points if "False" not in truths else nan if "True" in truths else 0
    try:
        ratio = re.fullmatch(r"Fraction(-?\d+),(\d+)", shown)
        mark = float(Fraction(int(ratio[1]), int(ratio[2])) if ratio else shown)
    except ValueError:
        return points
    mark = round(mark, 9)  # 0.1 + 0.2 is not over a maximum of 0.3
    return mark if 0 <= mark <= points else nan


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


def after_failed_import(ran: list[tuple[Step, Outcome]]) -> tuple[str, list[str]]:
    """The first error of an import, and the checks from there on. This machine may be to blame for them."""
    for at, (_, outcome) in enumerate(ran):
        if error := FAILED_IMPORT.search(outcome.error):
            return error[0], [step.check for step, _ in ran[at:] if step.check]
    return "", []


def run_checks(steps: list[Step], parts: list[Part], seconds: int) -> Result:
    """Raises ``KernelLost`` if the checks could not all be run."""
    checks, result = {part.name: part for part in parts if part.is_check}, Result()

    last_lines: dict[str, str] = {}

    def record(step: Step, outcome: Outcome) -> None:
        if not step.check:
            return
        earned, before = marks_for(checks[step.check], outcome), result.earned.get(step.check, nan)
        if isnan(before) or earned >= before:
            result.earned[step.check], last_lines[step.check] = earned, outcome.value
            result.messages[step.check] = outcome.error.removeprefix("AssertionError: ")

    def has_failed(name: str) -> bool:
        return result.earned[name] != checks[name].points

    ran = list(zip(steps, run_steps(steps, seconds, result), strict=False))
    cause = ""
    for step, outcome in ran:
        if step.check and cause and outcome.error.startswith("NameError"):
            outcome.error += f", after {cause}"
        cause = "" if step.check else outcome.error or cause
        record(step, outcome)
    if any(outcome.was_stopped for _, outcome in ran):
        result.flags.append(f"endless: a cell was stopped after {seconds} s")

    finite = [step for step, outcome in ran if step.check or not outcome.was_stopped]
    retried = []
    if again := second_try(finite, parts, set(filter(has_failed, checks))):
        retried = list(zip(again, run_steps(again, seconds, result), strict=True))
    for step, outcome in retried:
        record(step, outcome)

    for name in checks:
        if isnan(result.earned[name]):
            result.withhold([name], f"out of range: {name} gave {last_lines[name][:40]}, which is no mark")
    for attempt in ran, retried:
        error, later = after_failed_import(attempt)
        if doubtful := [name for name in later if has_failed(name) and not isnan(result.earned[name])]:
            result.withhold(doubtful, f"no package: {', '.join(doubtful)} failed after {error[:100]}")
        result.lacked_a_package |= any(map(has_failed, later))
    return result


def own_failures(parts: list[Part], seconds: int) -> dict[str, str]:
    """The checks that a source's own solutions fail, and why."""
    steps = model_answer(parts)
    checks = {part.name: part for part in parts if part.is_check}
    try:
        ran = list(zip(steps, run_steps(steps, seconds, Result()), strict=False))
    except KernelLost as error:
        return dict.fromkeys(checks, str(error))
    lacking, later = after_failed_import(ran)
    return {
        step.check: (lacking if step.check in later else outcome.error) or f"it gives {outcome.value[:40]}"
        for step, outcome in ran
        if step.check and marks_for(checks[step.check], outcome) != checks[step.check].points
    }


def side_by_side(work: Callable[[Job], Done], jobs: Sequence[Job], label: str) -> list[Done]:
    """Threads are enough, since the work is done in kernels."""
    with ThreadPoolExecutor(min(cpu_count(), MAX_WORKERS)) as pool:
        return list(progress(pool.map(work, jobs), label, len(jobs)))
