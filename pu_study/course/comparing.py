"""Comparing what a student's function returned with the right result, and saying how they differ."""

import math
import reprlib
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

# Wide enough for float32, and for a tiny number added to a denominator.
RELATIVE_ERROR = 1e-5
ABSOLUTE_ERROR = 1e-6
MOST_ENTRIES_SHOWN = 24
# NumPy's codes for Booleans, signed and unsigned integers, floats and complex numbers.
NUMERIC_KINDS = "biufc"


def show(value: object) -> str:
    """Write a value briefly, for a message. A large array is given only by its shape."""
    if isinstance(value, tuple):
        return f"({', '.join(map(show, value))})"
    if isinstance(value, np.ndarray):
        # An array of 1,000 x 0 has no entry, and would still be written as 1,000 empty lists.
        length_as_lists = math.prod(length for length in value.shape if length > 0)
        if length_as_lists > MOST_ENTRIES_SHOWN:
            return f"<{' x '.join(map(str, value.shape))} entries>"
    if isinstance(value, np.ndarray | np.generic):
        return show(value.tolist())
    if isinstance(value, list) and len(value) <= MOST_ENTRIES_SHOWN:
        return f"[{', '.join(map(show, value))}]"
    if isinstance(value, float):
        return f"{value:.6g}"
    return reprlib.repr(value)


def numbers_in(value: object) -> np.ndarray | None:
    """Return the value as an array of numbers, or None if it holds anything else.

    NumPy's own conversion is too willing. It reads the text "1.5" and a date as numbers, and None as NaN.
    """
    try:
        if isinstance(value, list | tuple):
            entries = [numbers_in(entry) for entry in value]
            if any(entry is None for entry in entries):
                return None
            return np.array(entries)

        array = np.asarray(value)
        if array.dtype.kind in NUMERIC_KINDS:
            return array
        if array.dtype != object:
            return None
        if array.ndim > 0:
            return numbers_in(array.tolist())
        # One Python object is left, such as a Fraction or a very large integer.
        return np.array(float(array.item())) if hasattr(array.item(), "__float__") else None
    except (TypeError, ValueError, OverflowError):
        return None


def label_as_text(label: object) -> str:
    """Write a label of a table so that equal labels, such as 1, 1.0 and ``np.int64(1)``, get the same text."""
    if isinstance(label, tuple):
        return f"({', '.join(map(label_as_text, label))})"
    if isinstance(label, Real | Decimal):
        return str(label).removesuffix(".0")
    return repr(str(label))


def labels_of(value: Any) -> list[list[str]]:
    """Return the labels along each axis of a pandas Series or DataFrame. Other values have none."""
    if isinstance(value, Likeness):
        return value.labels
    axes = getattr(value, "axes", None)
    if not isinstance(axes, list):
        return []
    return [[label_as_text(label) for label in axis] for axis in axes]


class Likeness:
    """What a comparison needs of an object that cannot leave a kernel, such as a Series or a Fraction.

    That is how the object is written, its numbers (None if it has none), and its labels.
    """

    def __init__(self, text: str, numbers: object, labels: list[list[str]]) -> None:
        self.text = text
        self.numbers = numbers
        self.labels = labels

    def __repr__(self) -> str:
        return self.text

    def __array__(self, dtype: np.dtype | None = None, copy: bool | None = None) -> np.ndarray:
        if self.numbers is None:
            raise TypeError("It holds no numbers.")
        return np.asarray(self.numbers, dtype)


def difference_in_labels(expected: object, got: object) -> str | None:
    """Name the first wrong label of a table, or return None. The two values must have the same shape.

    Where only one of them has labels, the entries are compared by their places alone.
    """
    if isinstance(expected, list | tuple) and isinstance(got, list | tuple):
        differences = map(difference_in_labels, expected, got)
        return next(filter(None, differences), None)

    for right_labels, their_labels in zip(labels_of(expected), labels_of(got), strict=False):
        for place, (right, theirs) in enumerate(zip(right_labels, their_labels, strict=True)):
            if right != theirs:
                return f"The label at position {place} should be {right}, but is {theirs}."
    return None


def difference_in_one_result(expected: object, got: object) -> str | None:
    """Compare one number, array or table with the right one. See ``difference``."""
    right = numbers_in(expected)
    theirs = numbers_in(got)
    if theirs is None:
        return "That is not a number, or an array of numbers."
    if right is None:
        return "The check must expect a number, or an array of numbers."

    is_one_number = right.ndim == 0 and theirs.size == 1  # [0.5] will do for 0.5
    if theirs.shape != right.shape and not is_one_number:
        return f"The shape should be {right.shape}, but is {theirs.shape}."
    if right.dtype == bool and theirs.dtype != bool:
        return "A mask must be Boolean."
    if np.iscomplexobj(theirs) and not np.iscomplexobj(right):
        return "It should be real, but is complex."
    if wrong_label := difference_in_labels(expected, got):
        return wrong_label

    is_wrong = ~np.isclose(theirs, right, RELATIVE_ERROR, ABSOLUTE_ERROR, equal_nan=True)
    if not is_wrong.any():
        return None
    if right.ndim == 0:
        return ""
    entry = np.argwhere(is_wrong)[0].tolist()
    return f"Entry {entry} should be {show(right[*entry])}, but is {show(theirs[*entry])}."


def difference_in_several_results(expected: tuple, got: object) -> str | None:
    """Compare each of a function's results with the right one. See ``difference``."""
    if isinstance(got, np.ndarray) and got.ndim > 0:
        got = list(got)
    if not isinstance(got, tuple | list) or len(got) != len(expected):
        return f"It must return {len(expected)} results."

    for number, (right, theirs) in enumerate(zip(expected, got, strict=True), start=1):
        detail = difference(right, theirs)
        if detail is not None:
            return f"Result {number} is wrong. {detail}".strip()
    return None


def difference(expected: object, got: object) -> str | None:
    """Say in words the first way in which a result is wrong, or return None if it is right.

    The words are empty for a single wrong number, since there is nothing to add to the two values.
    A tuple in ``expected`` stands for several results.
    """
    if got is None:
        return "It returns nothing."
    if isinstance(expected, tuple):
        return difference_in_several_results(expected, got)
    return difference_in_one_result(expected, got)
