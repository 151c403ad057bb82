"""Values as JSON. Reading one runs no code, so it is the only form in which anything leaves a kernel."""

import base64
import reprlib
from typing import Any

import numpy as np

from pu_study.course.comparing import NUMERIC_KINDS, Likeness, labels_of, numbers_in

Json = Any
COLLECTIONS = {kind.__name__: kind for kind in (list, tuple, set, frozenset)}


class NotPlain(TypeError):
    pass


def pack(value: Any, *, exact: bool = False) -> Json:
    """With ``exact``, raises ``NotPlain`` for a value that ``unpack`` would not give back as it was."""
    kind = type(value)
    if value is None or kind in (bool, float, str):
        return value
    if kind is int:
        return ["int", hex(value)]  # Python limits the decimal digits that it will write
    if (kind is np.ndarray or isinstance(value, np.generic)) and value.dtype.kind in NUMERIC_KINDS:
        content = base64.b64encode(value.tobytes()).decode()
        return ["array", value.dtype.str, value.shape if kind is np.ndarray else None, content]
    if kind in COLLECTIONS.values():
        return [kind.__name__, *(pack(one, exact=exact) for one in value)]
    if kind is dict:
        return ["dict", *(pack(pair, exact=exact) for pair in value.items())]
    if exact:
        raise NotPlain(f"a {kind.__name__} is not plain data")
    if isinstance(value, tuple | list):
        return pack(tuple(value) if isinstance(value, tuple) else list(value))
    if isinstance(value, np.ndarray) and value.dtype.kind in NUMERIC_KINDS:
        return pack(np.asarray(value))
    if isinstance(value, np.ndarray) and value.dtype == object:
        return pack(value.tolist())
    return ["likeness", reprlib.repr(value), pack(numbers_in(value)), labels_of(value)]


def unpack(packed: Json) -> Any:
    match packed:
        case None | bool() | float() | str():
            return packed
        case ["int", str(digits)]:
            return int(digits, 16)
        case ["array", str(dtype), shape, str(content)] if np.dtype(dtype).kind in NUMERIC_KINDS:
            numbers = np.frombuffer(base64.b64decode(content), dtype).copy()
            return numbers.reshape(())[()] if shape is None else numbers.reshape(shape)
        case ["dict", *pairs]:
            return dict(map(unpack, pairs))
        case ["likeness", str(text), numbers, list(labels)]:
            return Likeness(text, unpack(numbers), labels)
        case [str(name), *entries] if name in COLLECTIONS:
            return COLLECTIONS[name](map(unpack, entries))
    raise ValueError("This is not plain data.")
