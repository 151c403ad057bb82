"""The marks that the checks give. Each check stands alone: a slip in one task costs nothing in the next."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import isnan, nan

from pu_study.course.handouts.program import Step, step_of
from pu_study.course.handouts.sources import Part
from pu_study.course.marking.judge import CANNOT_STAND_IN, AnswerKey, run_steps
from pu_study.course.sandbox.kernel import Kernels, Outcome

Ran = list[tuple[Step, Outcome]]
# Errors for which the marker's machine may be to blame, by their flag.
NOT_THEIR_FAULT = {
    "no package": re.compile(r"\b(ModuleNotFoundError|ImportError)\b.*"),
    "sandbox": re.compile(
        r"(\bPermissionError|MemoryError|Operation not permitted|File too large|Errno -\d"
        r"|FileNotFoundError|non-existent directory"  # the student's own files and folders are not here
        r"|EOFError|BdbQuit).*"  # and nobody types an answer to input() or breakpoint()
    ),
    "stand-in": re.compile(f"{CANNOT_STAND_IN}.*"),
}


def machine_cause(error: str) -> tuple[str, str]:
    """If the marker's machine may have caused an error, return its flag and its words. Else both are empty."""
    for flag, pattern in NOT_THEIR_FAULT.items():
        if found := pattern.search(error):
            return flag, found[0]
    return "", ""


@dataclass(frozen=True)
class Failure:
    """A step that raised an error."""

    step: Step
    error: str


@dataclass
class Result:
    """What each check earned, and what it said. A mark that is in doubt is NaN, or is not there.

    ``stopped`` holds the steps that ran out of time. A result is not lasting if another run could change it.
    """

    earned: dict[str, float] = field(default_factory=dict)
    messages: dict[str, str] = field(default_factory=dict)
    flags: list[str] = field(default_factory=list)
    failures: dict[str, list[Failure]] = field(default_factory=dict)
    stopped: set[Step] = field(default_factory=set)
    is_lasting: bool = True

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
    """Return the mark that a check earned, or NaN if its last line looks like a mark and cannot be one."""
    points = check.points or 0
    if outcome.error or outcome.verdict is False:
        return 0
    if outcome.verdict is None or outcome.verdict is True:
        return points

    # The last line is a number. It is rounded so that 0.1 + 0.2 is not over a maximum of 0.3.
    mark = round(outcome.verdict, 9)
    return mark if 0 <= mark <= points else nan


def second_try(steps: list[Step], key: AnswerKey, failed: set[str]) -> list[Step]:
    """The steps again, with the source's solution put in after each task that failed.

    Only a failed check of a later task counts in it, and never one that names a solution which was put in.
    """

    def names_any(check: Part, names: set[str]) -> bool:
        return not names.isdisjoint(re.findall(r"""(?<!["'\w])\w+""", check.text))

    retried, repairs = set(), {}
    replaced: set[str] = set()
    for tasks, checks in sections(key.parts):
        own = {name for task in tasks for name in task.defines}
        wrong = [check for check in checks if check.name in failed]
        if replaced and not all(Step(task.handed_out) in steps for task in tasks):
            retried |= {one.name for one in wrong if names_any(one, own) and not names_any(one, replaced)}
        if wrong:
            replaced |= own
            repairs[checks[-1].name] = tasks, checks

    def repair(tasks: list[Part], checks: list[Part]) -> list[Step]:
        # A plain check can be cheated anyway. For any other, the solution's text must stay out of the kernel.
        if retried & key.split.keys():
            return [Step(task.text, stands_in=tuple(sorted(task.defines))) for task in tasks if task.defines]
        return [Step(key.for_kernel(step_of(part))) for part in tasks + checks]

    again: list[Step] = []
    for step in steps if retried else []:
        if not step.check or step.check in retried:
            again.append(step)
        if step.check in repairs:
            again += repair(*repairs[step.check])
    return again


def checks_after(error: re.Pattern[str], ran: Ran) -> tuple[str, list[str]]:
    """The first such error, and the checks from there on."""
    for place, (_, outcome) in enumerate(ran):
        if found := error.search(outcome.error):
            return found[0], [step.check for step, _ in ran[place:] if step.check]
    return "", []


def name_causes(ran: Ran) -> None:
    """A check that finds no function should say why the cell that defines it failed."""
    cause = ""
    for step, outcome in ran:
        if step.check and cause and outcome.error.startswith("NameError"):
            outcome.error += f", after {cause}"
        cause = "" if step.check else outcome.error or cause


def run_checks(steps: list[Step], key: AnswerKey, kernels: Kernels) -> Result:
    """Raises ``KernelLost`` if the checks could not all be run."""
    checks, result = {part.name: part for part in key.parts if part.is_check}, Result()
    last_lines: dict[str, str] = {}

    def record(ran: Ran) -> None:
        name_causes(ran)
        result.stopped |= {step for step, outcome in ran if outcome.was_stopped}
        failures = []
        for step, outcome in ran:
            if outcome.error:
                failures.append(Failure(step, outcome.error))
            if not step.check:
                continue
            result.failures.setdefault(step.check, []).extend(failures)
            earned, before = marks_for(checks[step.check], outcome), result.earned.get(step.check, nan)
            if isnan(before) or earned >= before:
                result.earned[step.check], last_lines[step.check] = earned, outcome.value
                result.messages[step.check] = outcome.error.removeprefix("AssertionError: ")

    def has_failed(name: str) -> bool:
        return result.earned[name] != checks[name].points

    record(run_steps(steps, key, kernels))
    finite = [step for step in steps if step.check or step not in result.stopped]
    again = second_try(finite, key, set(filter(has_failed, checks)))
    record(run_steps(again, key, kernels) if again else [])

    for name in checks:
        if isnan(result.earned[name]):
            result.withhold([name], f"out of range: {name} gave {last_lines[name][:40]}, which is no mark")
    errors = [failure.error for name in filter(has_failed, checks) for failure in result.failures[name]]
    result.is_lasting = not any(machine_cause(error)[0] for error in errors)
    return result


def run_patiently(steps: list[Step], key: AnswerKey, kernels: Kernels) -> Result:
    """A busy machine can make any cell slow, so only a time-out that is repeated costs marks."""
    first = run_checks(steps, key, kernels)
    if not first.stopped:
        return first
    result = run_checks(steps, key, kernels)
    result.is_lasting &= not result.stopped
    failed = [one.name for one in key.parts if one.is_check and result.earned[one.name] < (one.points or 0)]
    if failed and result.stopped - first.stopped:
        result.withhold(
            failed, f"endless: other cells ran over {kernels.seconds} s each time, so run this again"
        )
    elif result.stopped:
        result.flags.append(f"endless: a cell was stopped after {kernels.seconds} s")
    return result
