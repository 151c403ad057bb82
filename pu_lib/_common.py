"""Conventions that every layer shares: types, argument checks, ties, threads and progress bars."""

import inspect
import math
import warnings
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from numbers import Integral, Real
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from threadpoolctl import ThreadpoolController

from pu_lib._progress import progress as progress

Array: TypeAlias = NDArray[Any]
Matrix: TypeAlias = Array | csr_array
Ids: TypeAlias = Hashable | Iterable[Hashable]  # one id, or several
Seed: TypeAlias = int | np.random.RandomState | None  # as scikit-learn takes it
Randomness: TypeAlias = int | Sequence[int] | np.random.Generator  # as NumPy does

TIE_DECIMALS = 12

_PARENT = Path(__file__).resolve().parent.parent
_IS_CHECKOUT = (_PARENT / "notebooks").is_dir() and (_PARENT / "requirements.lock").is_file()
CHECKOUT = _PARENT if _IS_CHECKOUT else None  # the project's folder, or None if the package came from a wheel


def round_for_ties(values: Array) -> Array:
    """Round away floating-point noise, so that equal numbers compare equal."""
    return np.round(values, TIE_DECIMALS)


def to_significant_digits(value: float, digits: int) -> float:
    """Round a number to this many significant digits: with 2, both 0.0123 and 123 lose their last digit."""
    if value == 0:
        return 0.0
    exponent = math.floor(math.log10(abs(value)))
    return round(float(value), digits - 1 - exponent)


def best_columns(merit: Array, k: int) -> Array:
    """Give the k columns of most merit, in column order. Later ones win ties, as in ``SelectKBest``."""
    merit = round_for_ties(merit)
    k = min(k, len(merit))
    kth_best = np.partition(merit, -k)[-k]
    better = np.flatnonzero(merit > kth_best)
    tied = np.flatnonzero(merit == kth_best)
    n_places_left = k - len(better)
    return np.sort(np.concatenate([better, tied[-n_places_left:]]))


def compact_csr(X: Matrix) -> csr_array:
    """Copy a matrix as CSR, with no repeated entry, no stored zero, and the 32-bit indices that SVMs insist on."""
    X = csr_array(X, dtype=float, copy=True)
    X.sum_duplicates()
    X.eliminate_zeros()
    if max(X.nnz, *X.shape) < 2**31:
        X.indices = X.indices.astype(np.int32)
        X.indptr = X.indptr.astype(np.int32)
    return X


def option(keyword: str, flag_prefix: str = "") -> str:
    """Name a setting in a message, as both Python and the command write it: ``min_rating= (--min-rating)``."""
    return f"{keyword}= (--{flag_prefix}{keyword.replace('_', '-')})"


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Give a warning that points at the caller's own line, however deep in this package we are."""
    frame = inspect.currentframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").startswith("pu_lib."):
        frame = frame.f_back
        level += 1
    warnings.warn(message, category, stacklevel=level)


@contextmanager
def unchanged_on_failure(model: object) -> Iterator[None]:
    """Put a model's old attributes back if its fit fails. Half a new model would give wrong answers."""
    before = vars(model).copy()
    try:
        yield
    except BaseException:
        model.__dict__ = before
        raise


def check_positive(name: str, value: object) -> None:
    """Refuse anything but a finite number above 0."""
    if not isinstance(value, Real) or not 0 < float(value) < np.inf:
        raise ValueError(f"{name} must be a finite number above 0, not {value!r}.")


def check_share(name: str, value: object, *, allow_zero: bool = True) -> None:
    """Refuse anything but a number from 0 to 1."""
    if not isinstance(value, Real) or not 0 <= float(value) <= 1 or (value == 0 and not allow_zero):
        allowed = "from 0 to 1" if allow_zero else "above 0 and at most 1"
        raise ValueError(f"{name} must be a number {allowed}, not {value!r}.")


def check_count(name: str, value: object) -> None:
    """Refuse anything but a whole number of 1 or more."""
    if not isinstance(value, Integral) or int(value) < 1:
        raise ValueError(f"{name} must be a whole number of 1 or more, not {value!r}.")


@cache
def _thread_pools() -> ThreadpoolController:
    """Find the numerical libraries' pools of threads. That takes milliseconds, so it is done once."""
    return ThreadpoolController()


def one_thread() -> AbstractContextManager[Any]:
    """Keep the numerical libraries to one thread, inside a ``with`` block."""
    return _thread_pools().limit(limits=1)


def floor_share(share: float | Array, count: int | Array) -> Array:
    """Give ⌊share * count⌋, guarded against rounding: 0.29 * 100 is 28.999... in floating point."""
    return np.floor(share * np.asarray(count) + 1e-9).astype(int)


def whole_seed(random_state: Randomness) -> int:
    """Give one whole number, from which several seeds can be derived."""
    if isinstance(random_state, int | np.integer):
        return int(random_state)
    return int(generator(random_state).integers(2**31))


def generator(random_state: Randomness) -> np.random.Generator:
    """Make NumPy's random generator from a seed, or refuse the seed by name."""
    try:
        return np.random.default_rng(random_state)
    except (TypeError, ValueError):
        raise ValueError(f"random_state must be a whole number of 0 or more, not {random_state!r}.") from None


def dense(X: Matrix) -> Array:
    """Give a matrix as a NumPy array, whether it is sparse or not."""
    return X if isinstance(X, np.ndarray) else X.toarray()
