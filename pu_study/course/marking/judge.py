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


@dataclass(frozen=True)
class Case:
    """``arguments`` is a pickle that the source made, which only a kernel opens. ``expected`` is packed."""

    call: str
    arguments: str
    expected: Json


@dataclass(frozen=True)
class Cases:
    """One use of ``checks_of``. ``function`` is the code of its argument."""

    function: str
    name: str
    barred: list[str]
    cases: list[Case]


@dataclass
class AnswerKey:
    """``failing`` holds the checks that the source's own solutions fail, and why."""

    parts: list[Part]
    split: Mapping[str, SplitCheck]
    cases: dict[str, list[Cases]] = field(default_factory=dict)
    failing: dict[str, str] = field(default_factory=dict)

    def for_kernel(self, step: Step) -> str:
        return self.split[step.check].beside if step.check in self.split else step.code


def up_to_last_check(steps: list[Step]) -> list[Step]:
    return steps[: max((place for place, step in enumerate(steps, 1) if step.check), default=0)]


def record_cases(key: AnswerKey, kernels: Kernels) -> None:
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
                Cases(function, name, barred, [Case(*one) for one in cases])
                for function, name, barred, cases in outcome.value or []
            ]


def failure_in(kernel: Kernel, group: Cases) -> Outcome | None:
    if (chosen := kernel.ask("choose", function=group.function)).error:
        return chosen
    for case in group.cases:
        if (outcome := kernel.ask("try_case", arguments=case.arguments, barred=group.barred)).error:
            return outcome
        try:
            tried = Attempt(**outcome.value | {"got": unpack(outcome.value["got"])})
            fault = fault_in(tried, group.name, case.call, unpack(case.expected))
        except Exception:  # the reply may be anything, and should cost no one else their mark
            raise KernelLost(UNREADABLE) from None
        if fault:
            return Outcome(f"{type(fault).__name__}: {fault}")
    return None


class StandIns:
    """The source's solutions, in a kernel of their own. A student's code can call those in ``offered``."""

    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel
        self.offered: set[str] = set()
        self.barred: set[str] = set()

    def __call__(self, name: str, call: Json) -> Outcome:
        if name not in self.offered - self.barred:
            return Outcome(f"This task may not call {name}")
        self.kernel.start_clock()
        outcome = self.kernel.ask("give", name=name, call=call)
        if outcome.error.startswith("NotPlain") or outcome.was_stopped:
            return Outcome(f"{CANNOT_STAND_IN} for {name}: {outcome.error.removeprefix('NotPlain: ')}")
        return outcome


def run_step(step: Step, key: AnswerKey, kernel: Kernel) -> Outcome:
    groups = key.cases.get(step.check, [])
    if isinstance(kernel.stand_ins, StandIns):
        kernel.stand_ins.offered |= set(step.stands_in)
        kernel.stand_ins.barred = {name for group in groups for name in group.barred}
    if step.stands_in:
        kernel.start_clock()
        return kernel.ask("stand_in", names={name: f"def {name}(" in step.code for name in step.stands_in})
    outcome = kernel.run(key.for_kernel(step), show=bool(step.check))
    failures = (failure_in(kernel, group) for group in groups)
    return outcome if outcome.error else next(filter(None, failures), outcome)


def run_steps(steps: list[Step], key: AnswerKey, kernels: Kernels) -> list[tuple[Step, Outcome]]:
    """An error in one step does not stop the next. Raises ``KernelLost`` if the checks could not all be run."""
    steps = up_to_last_check(steps)
    with ExitStack() as stack:
        kernel = stack.enter_context(kernels.start())
        if solutions := [Step(step.code) for step in steps if step.stands_in]:
            kernel.stand_ins = StandIns(ours := stack.enter_context(kernels.start()))
            model = model_answer(key.parts)
            for step in model[: model.index(solutions[-1]) + 1]:
                ours.run(key.for_kernel(step))
        return [(step, run_step(step, key, kernel)) for step in steps]
