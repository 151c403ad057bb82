"""Running a program's steps in a kernel. A case's expected value, and the comparison, stay on this side."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field

from pu_study.course.checks import Attempt, fault_in
from pu_study.course.handouts.check_cells import RECORDER, SplitCheck
from pu_study.course.handouts.program import Step, model_answer
from pu_study.course.handouts.sources import Part
from pu_study.course.sandbox.kernel import UNREADABLE, Kernel, KernelLost, Kernels, Outcome
from pu_study.course.sandbox.plain_data import Json, unpack

CANNOT_STAND_IN = "the solution could not stand in"
# Each step of a program, with what came of it.
Run = list[tuple[Step, Outcome]]


@dataclass(frozen=True)
class Case:
    """One call of ``expect`` in a check.

    ``call`` words it for a message. ``arguments`` is a pickle that the source made, which only a kernel opens.
    ``expected`` is the right result, as plain data.
    """

    call: str
    arguments: str
    expected: Json


@dataclass(frozen=True)
class CaseGroup:
    """The cases under one ``@checks_of``. ``function`` is the code of what they check, and ``name`` its name."""

    function: str
    name: str
    barred: list[str]
    cases: list[Case]


@dataclass
class AnswerKey:
    """All that is needed of a source to mark with it. The three mappings go by the name of the check.

    ``split`` holds the checks whose cases are judged outside the kernel, and ``cases`` holds those cases.
    ``failing`` holds the checks that the source's own solutions fail, and why.
    """

    parts: list[Part]
    split: Mapping[str, SplitCheck]
    cases: dict[str, list[CaseGroup]] = field(default_factory=dict)
    failing: dict[str, str] = field(default_factory=dict)

    @property
    def checks(self) -> list[Part]:
        return [part for part in self.parts if part.is_check]

    def for_kernel(self, step: Step) -> str:
        """Return the code that a student's kernel may see of a step."""
        if step.check in self.split:
            return self.split[step.check].beside
        return step.code


def up_to_last_check(steps: list[Step]) -> list[Step]:
    """Leave out the steps after the last check, which can change no mark."""
    places_of_checks = [place for place, step in enumerate(steps) if step.check]
    if not places_of_checks:
        return []
    return steps[: places_of_checks[-1] + 1]


def record_cases(key: AnswerKey, kernels: Kernels) -> None:
    """Run the source, and put the cases of each check that is judged outside into the key."""
    with kernels.start() as kernel:
        for step in up_to_last_check(model_answer(key.parts)):
            if step.check not in key.split:
                kernel.run(step.code)
                continue

            kernel.start_clock()
            outcome = kernel.ask("record", code=key.split[step.check].recording, recorder=RECORDER)
            if outcome.error:
                key.failing[step.check] = outcome.error
            key.cases[step.check] = [
                CaseGroup(function, name, barred, [Case(*case) for case in cases])
                for function, name, barred, cases in outcome.value or []
            ]


def judge_reply(reply: Json, case: Case, group: CaseGroup) -> Exception | None:
    """Compare what a kernel reports of one case with the right result. Returns the fault, or None."""
    try:
        tried = Attempt(**reply)
        tried.got = unpack(reply["got"])
        return fault_in(tried, group.name, case.call, unpack(case.expected))
    except Exception:  # the reply may be anything, and should cost no one else their mark
        raise KernelLost(UNREADABLE) from None


def first_failure(kernel: Kernel, group: CaseGroup) -> Outcome | None:
    """Try each case on the student's function. Returns the outcome of the first that fails, or None."""
    outcome = kernel.ask("choose_function", code=group.function)
    if outcome.error:
        return outcome
    for case in group.cases:
        outcome = kernel.ask("try_case", arguments=case.arguments, barred=group.barred)
        if outcome.error:
            return outcome
        fault = judge_reply(outcome.value, case, group)
        if fault:
            return Outcome(f"{type(fault).__name__}: {fault}")
    return None


class StandIns:
    """The source's solutions, in a kernel of their own.

    A student's code can call those in ``offered``, unless the check that is running has them in ``barred``.
    """

    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel
        self.offered: set[str] = set()
        self.barred: set[str] = set()

    def __call__(self, name: str, call: Json) -> Outcome:
        """Answer a student's kernel that wants a solution's value, or its result for a call."""
        if name not in self.offered or name in self.barred:
            return Outcome(f"This task may not call {name}")
        self.kernel.start_clock()
        outcome = self.kernel.ask("use_solution", name=name, call=call)
        if outcome.error.startswith("NotPlain") or outcome.was_stopped:
            why = outcome.error.removeprefix("NotPlain: ")
            return Outcome(f"{CANNOT_STAND_IN} for {name}: {why}")
        return outcome


def run_step(step: Step, key: AnswerKey, kernel: Kernel) -> Outcome:
    """Run one step in a student's kernel. For a check, that includes the cases that are judged outside it."""
    groups = key.cases.get(step.check, [])
    if isinstance(kernel.stand_ins, StandIns):
        kernel.stand_ins.offered |= set(step.stands_in)
        kernel.stand_ins.barred = {name for group in groups for name in group.barred}

    if step.stands_in:
        is_function = {name: f"def {name}(" in step.code for name in step.stands_in}
        kernel.start_clock()
        return kernel.ask("define_stand_ins", is_function=is_function)

    outcome = kernel.run(key.for_kernel(step), show=bool(step.check))
    if outcome.error:
        return outcome
    for group in groups:
        if failure := first_failure(kernel, group):
            return failure
    return outcome


def run_source_up_to(solution: str, key: AnswerKey, kernel: Kernel) -> None:
    """Run the source's cells, up to and including the one that has this code."""
    steps = model_answer(key.parts)
    last_place = steps.index(Step(solution))
    for step in steps[: last_place + 1]:
        kernel.run(key.for_kernel(step))


def run_steps(steps: list[Step], key: AnswerKey, kernels: Kernels) -> Run:
    """Run a program in a fresh kernel. An error in one step does not stop the next.

    Raises ``KernelLost`` if the checks could not all be run.
    """
    steps = up_to_last_check(steps)
    solutions = [step.code for step in steps if step.stands_in]
    with ExitStack() as stack:
        kernel = stack.enter_context(kernels.start())
        if solutions:
            source_kernel = stack.enter_context(kernels.start())
            run_source_up_to(solutions[-1], key, source_kernel)
            kernel.stand_ins = StandIns(source_kernel)
        return [(step, run_step(step, key, kernel)) for step in steps]
