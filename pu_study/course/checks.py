"""What the assignments' check cells call. Released notebooks import ``checks_of``, so its use stays as it is."""

import copy
import linecache
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from types import FrameType
from typing import Any

import numpy as np

from pu_study.course.comparing import difference, show

# These hold finished versions of the tasks.
BARRED = ("sklearn", "pu_lib", "pu_study", "pulearn")


@contextmanager
def calls_into(barred: Sequence[str]) -> Iterator[list[str]]:
    """Collect those of the modules and functions that get called, under whatever name they were imported."""
    called: list[str] = []

    def is_importing(frame: FrameType) -> bool:
        return any("<frozen importlib" in one.f_code.co_filename for one, _ in traceback.walk_stack(frame))

    def note(frame: FrameType, *_: object) -> None:
        module = f"{frame.f_globals.get('__name__')}."
        for name in barred:
            is_barred = module.startswith(f"{name}.") or frame.f_code.co_name == name
            if (
                is_barred
                and not module.startswith(f"{__package__}.")
                and not called
                and not is_importing(frame)
            ):
                called.append(name)

    debugger = sys.gettrace()
    sys.settrace(note)
    try:
        yield called
    finally:
        sys.settrace(debugger)


def own_lines(error: BaseException | None, notebook: dict[str, object]) -> list[str]:
    """The lines of the student's notebook that led to an error. A recursion's are listed once."""
    lines = (
        f"  in {frame.f_code.co_name}, line {number} of its cell: "
        + linecache.getline(frame.f_code.co_filename, number).strip()
        for frame, number in traceback.walk_tb(error.__traceback__ if error else None)
        if frame.f_globals is notebook
    )
    return list(dict.fromkeys(lines))


@dataclass
class Attempt:
    """What a student's function did with one case. ``changed`` is the number of an argument, or 0."""

    got: object = None
    raised: str = ""
    barred_call: str = ""
    changed: int = 0


def has_changed(before: np.ndarray, after: np.ndarray) -> bool:
    """Whether an array differs from its copy. A NaN that is still a NaN is no change."""
    if before.shape != after.shape:
        return True
    # NaN is the only value that differs from itself. np.isnan would refuse an array of text or of objects.
    is_still_nan = (before != before) & (after != after)
    return not np.all((before == after) | is_still_nan)


def attempt(
    function: Callable, arguments: Sequence[object], barred: Sequence[str]
) -> tuple[Attempt, Exception | None]:
    copies = copy.deepcopy(arguments)
    try:
        with calls_into([*BARRED, *barred]) as called:
            got = function(*copies)
    except Exception as error:
        # The repr of NumPy's errors lacks their words.
        return Attempt(raised=f"{type(error).__name__}({str(error)!r})"), error
    changed = (
        place
        for place, (before, after) in enumerate(zip(arguments, copies, strict=True), 1)
        if isinstance(before, np.ndarray) and has_changed(np.asarray(before), np.asarray(after))
    )
    return Attempt(got, barred_call="".join(called), changed=next(changed, 0)), None


def fault_in(tried: Attempt, name: str, call: str, expected: object) -> Exception | None:
    if tried.raised.startswith("NotImplementedError("):
        return NotImplementedError(f"{name}, or a function that it calls, is not written yet.")
    if tried.raised:
        return AssertionError(f"{call}. Expected {show(expected)}, got {tried.raised}.")
    if tried.barred_call:
        return AssertionError(f"{name} calls {tried.barred_call}, which this task does not allow.")
    if (detail := difference(expected, tried.got)) is not None:
        return AssertionError(f"{call}. Expected {show(expected)}, got {show(tried.got)}. {detail}".strip())
    if tried.changed:
        return AssertionError(f"{call} changes its argument number {tried.changed}. Work on a copy.")
    return None


def name_of(function: Callable) -> str:
    return getattr(function, "__name__", "your function")


def describe_call(case: str, function: Callable, arguments: Sequence[object]) -> str:
    return f"{case}: {name_of(function)}({', '.join(map(show, arguments))})"


def shorten_errors_of_unwritten_functions() -> None:
    """An experiment that calls one then ends in a line, and not in a traceback."""

    def report(shell: Any, kind: type, error: Exception, frames: Any, tb_offset: object = None) -> None:
        if not str(error):
            line = f"This cell needs {traceback.extract_tb(frames)[-1].name}, which is not written yet."
            vars(error)["_render_traceback_"] = lambda: [line]
        shell.showtraceback((kind, error, frames))

    if "IPython" in sys.modules and (shell := sys.modules["IPython"].get_ipython()):
        shell.set_custom_exc((NotImplementedError,), report)


def checks_of(function: Callable, *, barred: Sequence[str] = ()) -> Callable[[Callable], None]:
    """Decorate a function of cases, to try them at once on a student's function.

    It receives ``expect(case, arguments, expected)``. The first case that fails raises an ``AssertionError``.
    ``barred`` names more modules or functions that the student's may not call.
    """
    name, passed = name_of(function), []
    shorten_errors_of_unwritten_functions()

    def expect(case: str, arguments: Sequence[object], expected: object) -> None:
        tried, error = attempt(function, arguments, barred)
        if fault := fault_in(tried, name, describe_call(case, function, arguments), expected):
            raise fault from error
        passed.append(case)

    def run(cases: Callable) -> None:
        try:
            cases(expect)
        except (AssertionError, NotImplementedError) as failure:
            # Jupyter shows these lines in place of a traceback. The error is still raised: that is what costs marks.
            if str(failure):
                notebook = getattr(cases, "__globals__", {})
                lines = [f"Failed: {failure}", *own_lines(failure.__cause__, notebook)]
                vars(failure)["_render_traceback_"] = lambda: lines
            raise
        print(f"Passed: {name} is right in {len(passed)} of {len(passed)} cases.")

    return run
