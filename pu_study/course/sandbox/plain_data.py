"""Values as JSON. Reading one runs no code, so it is the only form in which anything leaves a kernel."""

import base64
import reprlib
from typing import Any

import numpy as np

from pu_study.course.comparing import NUMERIC_KINDS, Likeness, labels_of, numbers_in

Json = Any
COLLECTIONS = {kind.__name__: kind for kind in (list, tuple, set, frozenset)}


class NotPlain(TypeError):
    """A value cannot be packed so that it comes back as it was."""


def pack_numbers(value: np.ndarray | np.generic) -> Json:
    """Pack a NumPy array or number as its type, its shape and its bytes. A single number has None for a shape."""
    shape = value.shape if isinstance(value, np.ndarray) else None
    content = base64.b64encode(value.tobytes()).decode()
    return ["array", value.dtype.str, shape, content]


def pack_roughly(value: Any) -> Json:
    """Pack as much of a value that is not plain as a comparison needs."""
    if isinstance(value, tuple):  # such as a named tuple
        return pack(tuple(value))
    if isinstance(value, list):
        return pack(list(value))
    if isinstance(value, np.ndarray) and value.dtype.kind in NUMERIC_KINDS:  # such as a masked array
        return pack(np.asarray(value))
    if isinstance(value, np.ndarray) and value.dtype == object:
        return pack(value.tolist())
    return ["likeness", reprlib.repr(value), pack(numbers_in(value)), labels_of(value)]


def pack(value: Any, *, exact: bool = False) -> Json:
    """Turn a value into JSON: itself where JSON has its type, or else a list that starts with its kind.

    With ``exact``, raises ``NotPlain`` for a value that ``unpack`` would not give back as it was.
    """
    kind = type(value)
    if value is None or kind in (bool, float, str):
        return value
    if kind is int:
        return ["int", hex(value)]  # Python limits the decimal digits that it will write

    is_from_numpy = kind is np.ndarray or isinstance(value, np.generic)
    if is_from_numpy and value.dtype.kind in NUMERIC_KINDS:
        return pack_numbers(value)
    if kind in COLLECTIONS.values():
        return [kind.__name__, *(pack(entry, exact=exact) for entry in value)]
    if kind is dict:
        return ["dict", *(pack(pair, exact=exact) for pair in value.items())]

    if exact:
        raise NotPlain(f"a {kind.__name__} is not plain data")
    return pack_roughly(value)


def unpack(packed: Json) -> Any:
    """Turn what ``pack`` wrote back into a value. Raises ``ValueError`` for anything else."""
    match packed:
        case None | bool() | float() | str():
            return packed
        case ["int", str(digits)]:
            return int(digits, 16)
        case ["array", str(dtype), shape, str(content)] if np.dtype(dtype).kind in NUMERIC_KINDS:
            numbers = np.frombuffer(base64.b64decode(content), dtype).copy()
            if shape is None:
                (number,) = numbers
                return number
            return numbers.reshape(shape)
        case ["dict", *pairs]:
            return dict(map(unpack, pairs))
        case ["likeness", str(text), numbers, list(labels)]:
            return Likeness(text, unpack(numbers), labels)
        case [str(name), *entries] if name in COLLECTIONS:
            return COLLECTIONS[name](map(unpack, entries))
    raise ValueError("This is not plain data.")
