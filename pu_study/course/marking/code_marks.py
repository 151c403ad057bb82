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
from pu_study.course.handouts.sources import Part, Source
from pu_study.course.marking.automatic import (
    LONGEST_VALUE,
    Result,
    machine_error_in,
    marks_for,
    run_patiently,
)
from pu_study.course.marking.doubts import withhold_doubtful_failures
from pu_study.course.marking.judge import AnswerKey, Run, record_cases, run_steps
from pu_study.course.marking.second_try import sections
from pu_study.course.platforms.submissions import Submission
from pu_study.course.sandbox.kernel import KernelLost, Kernels
from pu_study.parallel import MAX_WORKERS

Job = TypeVar("Job")
Done = TypeVar("Done")


class Cache:
    """Results of earlier runs, each in a file that is named after all that it depends on.

    That includes the marker's own code, so that a mended marker marks afresh.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        course_package = Path(__file__).parents[1]
        self.own_code = b"".join(path.read_bytes() for path in sorted(course_package.rglob("*.py")))

    def call(self, work: Callable[..., Done], *arguments: object, keep_if: Callable[[Done], bool]) -> Done:
        """Return ``work(*arguments)``, from its file if there is one. ``keep_if`` says whether to store it."""
        digest = hashlib.sha256(self.own_code + ascii(arguments).encode())
        path = self.folder / digest.hexdigest()
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            return pickle.loads(path.read_bytes())

        done = work(*arguments)
        if keep_if(done):
            self.folder.mkdir(exist_ok=True)
            path.write_bytes(pickle.dumps(done))
        return done


def side_by_side(work: Callable[[Job], Done], jobs: Sequence[Job], label: str) -> list[Done]:
    """Do the work for each job, several at a time and with a progress bar, and return the results in order.

    Threads are enough, since the real work is done in kernels. It must parse no code: Python 3.11 can fail when
    two threads do that at once.
    """
    n_threads = min(cpu_count(), MAX_WORKERS)
    with ThreadPoolExecutor(n_threads) as pool:
        results = pool.map(work, jobs)
        return list(progress(results, label, len(jobs)))


def empty_key(source: Source) -> AnswerKey:
    """Start the answer key of a source, with what can be known before any of it runs."""
    return AnswerKey(source.parts, split_checks(source.parts))


def failing_checks(run: Run, checks: list[Part]) -> dict[str, str]:
    """Say, for each check that does not earn all its points in a run of the source, why it does not."""
    checks_by_name = {check.name: check for check in checks}
    failing = {}
    machine_error = None
    for step, outcome in run:
        machine_error = machine_error or machine_error_in(outcome.error)
        check = checks_by_name.get(step.check)
        if check is None or marks_for(check, outcome) == check.points:
            continue
        if machine_error:  # a failed import further up, for example, says more than the check's own error
            failing[check.name] = machine_error.words
        elif outcome.error:
            failing[check.name] = outcome.error
        elif outcome.value:
            failing[check.name] = f"it gives {outcome.value[:LONGEST_VALUE]}"
        else:
            failing[check.name] = "one of its tests fails"
    return failing


def fill_key(key: AnswerKey, kernels: Kernels) -> AnswerKey:
    """Complete an answer key: record the cases, and then mark the source's own solutions as a student's would be."""
    try:
        if key.split:
            record_cases(key, kernels)
        run = run_steps(model_answer(key.parts), key, kernels)
    except KernelLost as error:
        key.failing = {check.name: str(error) for check in key.checks}
        return key
    key.failing |= failing_checks(run, key.checks)
    return key


def answer_keys(sources: list[Source], kernels: Kernels, cache: Cache) -> dict[str, AnswerKey]:
    """Make the answer key of each source, and warn of any check that a source fails itself."""

    def fill(key: AnswerKey) -> AnswerKey:
        return cache.call(fill_key, key, kernels, keep_if=lambda filled: not filled.failing)

    filled = side_by_side(fill, [empty_key(source) for source in sources], "checking")
    keys = {source.name: key for source, key in zip(sources, filled, strict=True)}
    for name, key in keys.items():
        for check, why in key.failing.items():
            warnings.warn(f"The source of {name} fails its own check. {check}: {why}", stacklevel=1)
    return keys


def run_program(program: Program, key: AnswerKey, kernels: Kernels, cache: Cache) -> Result:
    """Mark one program, or take its marks from the cache. If its kernel is lost, the result has only flags."""

    def can_be_kept(result: Result) -> bool:
        # Whatever makes the source fail here may fail a student too, so nothing is kept until it is mended.
        return result.can_be_kept and not key.failing

    try:
        result = cache.call(run_patiently, program.steps, key, kernels, keep_if=can_be_kept)
    except KernelLost as error:
        return Result(flags=[*program.flags, str(error)])
    result.flags += program.flags
    return result


def withhold_for_faults_of_the_source(result: Result, source: Source, key: AnswerKey) -> None:
    """Withhold the checks that the source's own solutions fail, and the cells that cannot be marked."""
    if key.failing:
        failing = list(key.failing)
        result.withhold(failing, f"source fails: your own solution does not pass {', '.join(failing)}")
    for name, why in source.unsupported.items():
        if name in result.earned or name in source.task_cells:
            result.withhold([name], f"unchecked: {name} {why}")


def withhold_unclear_answers(result: Result, program: Program, source: Source) -> None:
    """Withhold the checks of each task that several cells answer differently."""
    for tasks, checks in sections(source.parts):
        unclear = ", ".join(task.name for task in tasks if task.name in program.unclear)
        if unclear:
            earned = sum(result.earned[check.name] for check in checks)
            flag = f"unclear: several cells answer {unclear} differently; the last would earn {earned:g}"
            result.withhold([check.name for check in checks], flag)


def mark_all(
    submissions: list[Submission], sources: dict[str, Source], kernels: Kernels, out: Path
) -> list[Result]:
    """Return the automatic marks of each submission, in order. One with no notebook gets an empty result."""
    cache = Cache(out / ".cache")
    assignments = sorted({submission.assignment for submission in submissions if submission.notebook})
    keys = answer_keys([sources[name] for name in assignments], kernels, cache)

    # 1. Put each notebook's program together, under the number of its submission.
    programs = {}
    for number, submission in enumerate(submissions):
        if submission.notebook:
            programs[number] = assemble(submission.notebook, sources[submission.assignment])

    # 2. Run the programs, several at a time.
    def mark(number: int) -> Result:
        if number not in programs:
            return Result()
        key = keys[submissions[number].assignment]
        return run_program(programs[number], key, kernels, cache)

    results = side_by_side(mark, range(len(submissions)), "marking")

    # 3. Withhold the marks that are in doubt. This parses the students' code, so it has waited for the threads.
    for number, program in programs.items():
        result = results[number]
        source = sources[submissions[number].assignment]
        is_lost = len(result.earned) < len(source.checks)
        if not is_lost:
            withhold_for_faults_of_the_source(result, source, keys[source.name])
            withhold_doubtful_failures(result, program, source)
            withhold_unclear_answers(result, program, source)
    return results
