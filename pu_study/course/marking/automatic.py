"""Running one notebook's program, and turning what each check did into a mark."""

import re
from dataclasses import dataclass, field
from math import isnan, nan

from pu_study.course.handouts.program import Step
from pu_study.course.handouts.sources import Part
from pu_study.course.marking.judge import CANNOT_STAND_IN, AnswerKey, Run, run_steps
from pu_study.course.marking.second_try import steps_of_second_try
from pu_study.course.sandbox.kernel import Kernels, Outcome

LONGEST_VALUE = 40
# Errors that the marker's machine may have caused, by the flag that they get.
MACHINE_ERRORS = {
    "no package": re.compile(r"\b(ModuleNotFoundError|ImportError)\b.*"),
    "sandbox": re.compile(
        r"(\bPermissionError|MemoryError|Operation not permitted|File too large|Errno -\d"
        r"|FileNotFoundError|non-existent directory"  # the student's own files and folders are not here
        r"|EOFError|BdbQuit).*"  # and nobody types an answer to input() or breakpoint()
    ),
    "stand-in": re.compile(f"{CANNOT_STAND_IN}.*"),
}


@dataclass(frozen=True)
class MachineError:
    """An error that the marker's machine may have caused: its flag, and the part of its message that shows it."""

    flag: str
    words: str


def machine_error_in(error: str) -> MachineError | None:
    """Find the sign, in an error's message, that the marker's machine may have caused it."""
    for flag, pattern in MACHINE_ERRORS.items():
        if found := pattern.search(error):
            return MachineError(flag, found[0])
    return None


@dataclass(frozen=True)
class Failure:
    """A step that raised an error."""

    step: Step
    error: str


@dataclass
class Result:
    """The automatic marks of one notebook. The three dicts go by the name of the check.

    ``earned`` holds the marks. One that is in doubt is NaN, or is not there. ``messages`` is for the student.
    ``failures`` holds the steps that failed up to each check, the check included.
    ``stopped`` holds the steps that ran out of time. ``can_be_kept`` is False if another run could give other marks.
    """

    earned: dict[str, float] = field(default_factory=dict)
    messages: dict[str, str] = field(default_factory=dict)
    failures: dict[str, list[Failure]] = field(default_factory=dict)
    flags: list[str] = field(default_factory=list)
    stopped: set[Step] = field(default_factory=set)
    can_be_kept: bool = True

    def withhold(self, checks: list[str], flag: str) -> None:
        """Leave the marks of these checks to the instructor, with a flag that says why."""
        for name in checks:
            self.earned[name] = nan
            self.messages[name] = ""
        self.flags.append(flag)

    def lost_points(self, check: Part) -> bool:
        """Whether a check has a mark under its maximum. A withheld one has no mark."""
        return self.earned[check.name] < (check.points or 0)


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


def explain_missing_names(run: Run) -> None:
    """Add to a check's ``NameError`` the last error since the check before, which is its likely cause."""
    last_error = ""
    for step, outcome in run:
        if step.check:
            if last_error and outcome.error.startswith("NameError"):
                outcome.error += f", after {last_error}"
            last_error = ""
        elif outcome.error:
            last_error = outcome.error


class BestMarks:
    """Collects the runs of one notebook into a result, in which each check has the best mark that it earned."""

    def __init__(self, checks: list[Part]) -> None:
        self.checks = {check.name: check for check in checks}
        self.result = Result(failures={name: [] for name in self.checks})
        self.last_values: dict[str, str] = {}

    def add(self, run: Run) -> None:
        """Take in the outcome of each step of a run."""
        explain_missing_names(run)
        failures = []
        for step, outcome in run:
            if outcome.was_stopped:
                self.result.stopped.add(step)
            if outcome.error:
                failures.append(Failure(step, outcome.error))
            if step.check:
                self.result.failures[step.check] += failures
                self.keep_if_better(step.check, outcome)

    def keep_if_better(self, name: str, outcome: Outcome) -> None:
        """Keep the mark and the message of a check, unless an earlier run earned more."""
        mark = marks_for(self.checks[name], outcome)
        best_so_far = self.result.earned.get(name, nan)
        if isnan(best_so_far) or mark >= best_so_far:
            self.result.earned[name] = mark
            self.result.messages[name] = outcome.error.removeprefix("AssertionError: ")
            self.last_values[name] = outcome.value

    def failed(self) -> set[str]:
        """Name the checks that have not earned all their points."""
        return {name for name, check in self.checks.items() if self.result.earned[name] != check.points}

    def finish(self) -> Result:
        """Flag the checks that gave no possible mark, and return the result."""
        for name, value in self.last_values.items():
            if isnan(self.result.earned[name]):
                flag = f"out of range: {name} gave {value[:LONGEST_VALUE]}, which is no mark"
                self.result.withhold([name], flag)

        # The instructor may install a missing package, for example, and then expects a fresh run.
        errors = [failure.error for name in self.failed() for failure in self.result.failures[name]]
        self.result.can_be_kept = not any(map(machine_error_in, errors))
        return self.result


def run_checks(steps: list[Step], key: AnswerKey, kernels: Kernels) -> Result:
    """Mark a program, with a second try where that could help. Raises ``KernelLost`` if a kernel is lost."""
    marks = BestMarks(key.checks)
    marks.add(run_steps(steps, key, kernels))

    # A step that ran out of time would only do so again.
    steps_that_end = [step for step in steps if step.check or step not in marks.result.stopped]
    second_steps = steps_of_second_try(steps_that_end, key, marks.failed())
    if second_steps:
        marks.add(run_steps(second_steps, key, kernels))
    return marks.finish()


def run_patiently(steps: list[Step], key: AnswerKey, kernels: Kernels) -> Result:
    """Mark a program, and do it all again if a step ran out of time.

    A busy machine can make any step slow, so only a time-out that is repeated costs marks.
    """
    first = run_checks(steps, key, kernels)
    if not first.stopped:
        return first
    second = run_checks(steps, key, kernels)
    if not second.stopped:
        return second

    second.can_be_kept = False
    failed = [check.name for check in key.checks if second.lost_points(check)]
    stopped_only_once = second.stopped - first.stopped
    if failed and stopped_only_once:
        second.withhold(
            failed, f"endless: other cells ran over {kernels.seconds} s each time, so run this again"
        )
    else:
        second.flags.append(f"endless: a cell was stopped after {kernels.seconds} s")
    return second
