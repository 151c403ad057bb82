"""Reading the verdict of a plain check from the value of its last line, however that value would be printed.

A verdict is one of these:

- True or False, for a check that passed or failed;
- a number, which is the mark;
- NaN, for a value that looks like a verdict and is no clear one, such as ``[True, False]``;
- None, for any other value, such as a text or a plot.
"""

import doctest
import re
import unittest
from collections import deque
from collections.abc import Callable, Iterator, Mapping, ValuesView
from contextlib import contextmanager
from enum import Enum
from math import nan
from types import GeneratorType
from typing import Any

import numpy as np

from pu_study.course.comparing import NUMERIC_KINDS

Verdict = bool | float | None
SEQUENCES = (list, tuple, set, frozenset, deque, ValuesView, GeneratorType, map)
# A check with one of these words judges its tests' results itself. It may want some of them to fail.
READS_TEST_RESULTS = re.compile(r"\.(wasSuccessful|failures|errors|failed)\b")


def verdict_of_tests(value: object) -> Verdict:
    """Return whether a run of unittest, doctest or pytest passed, or None if the value is no such run."""
    if isinstance(value, unittest.TestProgram):
        value = value.result
    if isinstance(value, unittest.TestResult):
        if not value.wasSuccessful():
            return False
        return True if value.testsRun else nan
    if isinstance(value, doctest.TestResults):
        return value.failed == 0 if value.attempted else nan
    if isinstance(value, Enum) and type(value).__name__ == "ExitCode":  # what pytest.main returns
        return value.value == 0
    return None


def entries_of(value: Any) -> Iterator[object]:
    """Yield the single values in a collection, an array or a table, however they are nested.

    Of a long array of numbers, only as many are given as its verdict needs.
    """
    if hasattr(value, "toarray"):  # a sparse matrix
        value = value.toarray()

    if isinstance(value, Mapping):
        yield from entries_of(value.values())
    elif isinstance(value, SEQUENCES) and not isinstance(value, doctest.TestResults):
        for entry in value:
            yield from entries_of(entry)
    elif hasattr(value, "__array__") and not isinstance(value, type):
        array = np.asarray(value).ravel()
        if array.dtype == bool:
            yield from np.unique(array)
        elif array.dtype.kind in NUMERIC_KINDS:
            yield from array[:2]
        else:
            yield from array
    else:
        yield value


def verdict_of_entry(entry: Any) -> Verdict:
    """Return the verdict of a single value."""
    tests = verdict_of_tests(entry)
    if tests is not None:
        return tests
    if isinstance(entry, bool | np.bool_):
        return bool(entry)
    if isinstance(entry, complex | np.complexfloating) or type(entry).__name__ == "NAType":  # pandas.NA
        return nan
    if isinstance(entry, np.floating):
        return float(np.format_float_scientific(entry))  # float() would turn a float32 of 0.3 into 0.30000001
    if isinstance(entry, str | bytes) or not hasattr(entry, "__float__"):
        return None
    try:
        return float(entry)
    except ArithmeticError:
        return nan
    except (TypeError, ValueError):
        return None


def verdict_of(value: object) -> Verdict:
    """Return the verdict of a check whose last line gave this value."""
    verdicts = [verdict_of_entry(entry) for entry in entries_of(value)]
    if not verdicts:
        return None
    if all(verdict is False for verdict in verdicts):
        return False
    if any(verdict is False for verdict in verdicts):
        return nan
    if any(verdict is True for verdict in verdicts):
        has_gap = any(verdict != verdict for verdict in verdicts)  # only NaN differs from itself
        return nan if has_gap else True
    return verdicts[0] if len(verdicts) == 1 else None


@contextmanager
def collecting_test_results() -> Iterator[list[object]]:
    """Collect the result of each run of unittest or doctest.

    Neither raises an error when a test fails, so a run that is not on a check's last line would go unnoticed.
    """
    results: list[object] = []

    def collecting(run: Callable) -> Callable:
        def run_and_collect(*arguments: object, **keywords: object) -> object:
            result = run(*arguments, **keywords)
            results.append(result)
            return result

        return run_and_collect

    runners: list[Any] = [unittest.TextTestRunner, doctest.DocTestRunner]
    originals = {runner: runner.run for runner in runners}
    for runner, run in originals.items():
        runner.run = collecting(run)
    try:
        yield results
    finally:
        for runner, run in originals.items():
            runner.run = run


def verdict_of_check(code: str, last_value: object, test_results: list[object]) -> Verdict:
    """Return the verdict of a check's last line. If that gives none, a test that failed on the way is one."""
    verdict = verdict_of(last_value)
    if verdict is not None or READS_TEST_RESULTS.search(code):
        return verdict
    has_failed = any(verdict_of_tests(result) is False for result in test_results)
    return False if has_failed else None
