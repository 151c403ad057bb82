"""Making sure that a slip in one task costs nothing in the next.

If a check fails after an earlier task has failed, the notebook is run a second time. In that run the source's
solution stands in for the earlier task, so a later answer that calls it can show that it is right itself.
"""

import re
from collections.abc import Iterator

from pu_study.course.handouts.program import Step, step_of
from pu_study.course.handouts.sources import Part
from pu_study.course.marking.judge import AnswerKey

# A word that does not follow a quotation sign, as the name in barred=["jaccard"] does.
UNQUOTED_WORD = re.compile(r"""(?<!["'\w])\w+""")


def sections(parts: list[Part]) -> Iterator[tuple[list[Part], list[Part]]]:
    """Yield each run of tasks, with the checks that follow it."""
    tasks: list[Part] = []
    checks: list[Part] = []
    for part in parts:
        if part.is_task:
            if checks:  # this task starts the next section
                yield tasks, checks
                tasks, checks = [], []
            tasks.append(part)
        elif part.is_check:
            checks.append(part)
    if checks:
        yield tasks, checks


def checks_to_retry(steps: list[Step], key: AnswerKey, failed: set[str]) -> set[str]:
    """Name the failed checks that an earlier task's solution might help.

    A check that itself names such a solution is left out: it would give the student marks for our code.
    """
    retried = set()
    replaced_names: set[str] = set()
    for tasks, checks in sections(key.parts):
        task_names = {name for task in tasks for name in task.defines}
        failed_checks = [check for check in checks if check.name in failed]
        is_left_blank = all(Step(task.handed_out) in steps for task in tasks)

        if replaced_names and not is_left_blank:
            for check in failed_checks:
                words = set(UNQUOTED_WORD.findall(check.text))
                if words & task_names and not words & replaced_names:
                    retried.add(check.name)
        if failed_checks:
            replaced_names |= task_names
    return retried


def solution_steps(tasks: list[Part], checks: list[Part], key: AnswerKey, *, is_secret: bool) -> list[Step]:
    """Return the steps that put a section's solutions in the place of the student's answers.

    A secret solution runs in a kernel of its own, where the student's code can call it but not read it.
    """
    if is_secret:
        return [Step(task.text, stands_in=tuple(sorted(task.defines))) for task in tasks if task.defines]
    return [Step(key.for_kernel(step_of(part))) for part in tasks + checks]


def steps_of_second_try(steps: list[Step], key: AnswerKey, failed: set[str]) -> list[Step]:
    """Return the steps of the second run, or none if it could not raise a mark."""
    retried = checks_to_retry(steps, key, failed)
    if not retried:
        return []

    # A plain check can be cheated anyway. For any other, the solution's text must stay out of the kernel.
    is_secret = any(name in key.split for name in retried)
    solutions_after = {}
    for tasks, checks in sections(key.parts):
        if any(check.name in failed for check in checks):
            last_check = checks[-1].name
            solutions_after[last_check] = solution_steps(tasks, checks, key, is_secret=is_secret)

    second_steps = []
    for step in steps:
        if not step.check or step.check in retried:
            second_steps.append(step)
        second_steps += solutions_after.get(step.check, [])
    return second_steps
