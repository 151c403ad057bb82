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


def is_importing(frame: FrameType) -> bool:
    """Whether a call is made while a module is imported. To import a barred package is not yet to use it."""
    callers = (caller for caller, _ in traceback.walk_stack(frame))
    return any("<frozen importlib" in caller.f_code.co_filename for caller in callers)


def barred_name_of(frame: FrameType, barred: Sequence[str]) -> str:
    """Return the barred module or function that a call goes into, or "" if the call is allowed."""
    module = f"{frame.f_globals.get('__name__')}."
    if module.startswith(f"{__package__}."):  # the checks themselves are in pu_study, which is barred
        return ""
    for name in barred:
        if module.startswith(f"{name}.") or frame.f_code.co_name == name:
            return name
    return ""


@contextmanager
def watching_for_calls(barred: Sequence[str]) -> Iterator[list[str]]:
    """Give a list that receives the first barred module or function that is called, under whatever name."""
    first_call: list[str] = []

    def on_each_call(frame: FrameType, *_: object) -> None:
        if first_call:
            return
        name = barred_name_of(frame, barred)
        if name and not is_importing(frame):
            first_call.append(name)

    debugger = sys.gettrace()
    sys.settrace(on_each_call)
    try:
        yield first_call
    finally:
        sys.settrace(debugger)


def students_lines(error: BaseException | None, notebook_names: dict[str, object]) -> list[str]:
    """Return the lines of the student's notebook that led to an error. Those of a recursion are listed once."""
    if error is None:
        return []
    lines = []
    for frame, number in traceback.walk_tb(error.__traceback__):
        if frame.f_globals is notebook_names:
            code = linecache.getline(frame.f_code.co_filename, number).strip()
            lines.append(f"  in {frame.f_code.co_name}, line {number} of its cell: {code}")
    return list(dict.fromkeys(lines))


@dataclass
class Attempt:
    """What a student's function did with one case.

    ``got`` is its result, ``raised`` its error, and ``barred_call`` what it should not have called.
    ``changed`` is the number of the first argument that it changed, counted from 1, or else 0.
    """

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


def first_changed_argument(arguments: Sequence[object], copies: Sequence[object]) -> int:
    """Return the number of the first array whose copy was changed, counted from 1, or 0 if there is none."""
    for number, (before, after) in enumerate(zip(arguments, copies, strict=True), start=1):
        if isinstance(before, np.ndarray) and has_changed(np.asarray(before), np.asarray(after)):
            return number
    return 0


def attempt(
    function: Callable, arguments: Sequence[object], barred: Sequence[str]
) -> tuple[Attempt, Exception | None]:
    """Call a student's function on copies of the arguments. Returns what it did, and its error if it had one."""
    copies = copy.deepcopy(arguments)
    try:
        with watching_for_calls([*BARRED, *barred]) as barred_calls:
            got = function(*copies)
    except Exception as error:
        # The repr of NumPy's errors lacks their words.
        return Attempt(raised=f"{type(error).__name__}({str(error)!r})"), error
    changed = first_changed_argument(arguments, copies)
    return Attempt(got, barred_call="".join(barred_calls), changed=changed), None


def fault_in(tried: Attempt, name: str, call: str, expected: object) -> Exception | None:
    """Return the error that tells the student what is wrong with an attempt, or None if it is right.

    ``name`` is the function's, and ``call`` is the case as ``describe_call`` words it.
    """
    if tried.raised.startswith("NotImplementedError("):
        return NotImplementedError(f"{name}, or a function that it calls, is not written yet.")
    if tried.raised:
        return AssertionError(f"{call}. Expected {show(expected)}, got {tried.raised}.")
    if tried.barred_call:
        return AssertionError(f"{name} calls {tried.barred_call}, which this task does not allow.")

    detail = difference(expected, tried.got)
    if detail is not None:
        return AssertionError(f"{call}. Expected {show(expected)}, got {show(tried.got)}. {detail}".strip())
    if tried.changed:
        return AssertionError(f"{call} changes its argument number {tried.changed}. Work on a copy.")
    return None


def name_of(function: Callable) -> str:
    """Return what the messages call a student's function."""
    return getattr(function, "__name__", "your function")


def describe_call(case: str, function: Callable, arguments: Sequence[object]) -> str:
    """Word a case for a message, such as ``A tie: rank([1, 1], 0)``."""
    listed = ", ".join(map(show, arguments))
    return f"{case}: {name_of(function)}({listed})"


def replace_traceback(error: BaseException, lines: list[str]) -> None:
    """Have Jupyter show these lines in the place of an error's traceback."""
    vars(error)["_render_traceback_"] = lambda: lines


def shorten_errors_of_unwritten_functions() -> None:
    """Make any cell that calls an unwritten function end in one line, and not in a traceback."""

    def report(shell: Any, kind: type, error: Exception, frames: Any, tb_offset: object = None) -> None:
        if not str(error):  # a handout's blank raises its error with no message
            unwritten = traceback.extract_tb(frames)[-1].name
            replace_traceback(error, [f"This cell needs {unwritten}, which is not written yet."])
        shell.showtraceback((kind, error, frames))

    ipython = sys.modules.get("IPython")
    shell = ipython.get_ipython() if ipython else None
    if shell:
        shell.set_custom_exc((NotImplementedError,), report)


def checks_of(function: Callable, *, barred: Sequence[str] = ()) -> Callable[[Callable], None]:
    """Decorate a function of cases, to try them at once on a student's function.

    It receives ``expect(case, arguments, expected)``. The first case that fails raises an ``AssertionError``.
    ``barred`` names more modules or functions that the student's may not call.
    """
    name = name_of(function)
    passed_cases = []
    shorten_errors_of_unwritten_functions()

    def expect(case: str, arguments: Sequence[object], expected: object) -> None:
        tried, error = attempt(function, arguments, barred)
        call = describe_call(case, function, arguments)
        fault = fault_in(tried, name, call, expected)
        if fault:
            raise fault from error
        passed_cases.append(case)

    def run(cases: Callable) -> None:
        try:
            cases(expect)
        except (AssertionError, NotImplementedError) as failure:
            if str(failure):
                notebook_names = getattr(cases, "__globals__", {})
                lines = students_lines(failure.__cause__, notebook_names)
                replace_traceback(failure, [f"Failed: {failure}", *lines])
            raise  # it is the error that costs the marks
        print(f"Passed: {name} is right in {len(passed_cases)} of {len(passed_cases)} cases.")

    return run
