"""A search for settings, which walks from a starting point towards better ones.

Each setting has an axis, which turns a position into a value. Position 0 is where the search starts. A point
has a position on every axis, and a move adds -1, 0 or 1 steps to each. Unlike a fixed grid, the walk can go
on in any direction for as long as that helps.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pu_lib._common import Array, progress, to_significant_digits

Setting = dict[str, Any]  # a value for each name
Quality = Callable[[Setting], float]  # higher is better
Trials = list[tuple[Setting, float]]  # each setting that was tried, with its quality
FINEST_STEP = 1 / 64  # ours: finer steps change the third digit of a setting at most
TRIALS_FOR_AN_AXIS = 7  # ours: a search with fewer takes the axes in turn, or it might never reach the last


@dataclass(frozen=True)
class Axis:
    """The values of one setting. Position i has ``start * step**i``, or ``start + step * i`` if it is linear."""

    start: float
    step: float
    low: float = -np.inf  # the least that the model allows
    high: float = np.inf  # and the most
    linear: bool = False
    whole: bool = False  # whether values are whole numbers
    zero_under: float = (
        -np.inf
    )  # lower values become 0, so a setting that steps by a factor can be switched off

    def __call__(self, position: float) -> float:
        """Give the value at a position. It has three digits, so that it is easy to read and to type."""
        value = self.start + self.step * position if self.linear else self.start * self.step**position
        value = 0 if value < self.zero_under else min(max(value, self.low), self.high)
        if self.whole:
            return round(value)
        without_noise = round(value, 9)  # a linear axis may miss 0 by a rounding error
        return to_significant_digits(without_noise, 3)


def along(values: Sequence[Any]) -> Callable[[float], Any]:
    """Make an axis of a list. It starts in the middle, and a whole step is a quarter of the list."""
    last = len(values) - 1
    middle = last // 2
    step = max(last // 4, 1)

    def value_at(position: float) -> Any:
        index = np.clip(middle + position * step, 0, last)
        return values[round(index)]

    return value_at


def all_moves(n_axes: int) -> list[Array]:
    """List a step each way along each axis, and then the diagonals of the first two, which often trade off."""
    directions = list(np.eye(n_axes))
    if n_axes > 1:
        first, second = directions[:2]
        directions += [first + second, first - second]
    return [sign * direction for direction in directions for sign in (1, -1)]


def starting_from(move: Array, moves: list[Array]) -> list[Array]:
    """Turn the list of moves round, like a wheel, until this move comes first."""
    place = [np.array_equal(each, move) for each in moves].index(True)
    return moves[place:] + moves[:place]


def search(quality: Quality, axes: Mapping[str, Callable[[float], Any]], budget: int) -> Trials:
    """Try up to ``budget`` settings, and return them with their quality, in the order tried.

    Each trial is an untried neighbour of the best point so far. A move that helped is tried again first.
    When no neighbour is left to try, the step is halved.
    """
    trials: Trials = []
    best_point = np.zeros(len(axes))
    best_quality = -np.inf
    step = 1.0
    moves = all_moves(len(axes))
    last_good_move = np.zeros(len(axes))  # no move at all, so the first trial is the starting point
    takes_axes_in_turn = budget < TRIALS_FOR_AN_AXIS * len(axes)

    def setting_after(move: Array) -> Setting:
        point = best_point + step * move
        return {name: axes[name](position) for name, position in zip(axes, point, strict=True)}

    def first_untried_move() -> Array | None:
        tried = {repr(setting) for setting, _ in trials}  # as text, since a value may be any object
        for move in [last_good_move, *moves]:
            if repr(setting_after(move)) not in tried:
                return move
        return None

    for _ in progress(range(budget), "trying settings"):
        move = first_untried_move()
        while move is None:
            step /= 2
            if step < FINEST_STEP:
                return trials
            move = first_untried_move()

        setting = setting_after(move)
        its_quality = quality(setting)
        trials.append((setting, its_quality))

        if its_quality > best_quality:
            best_point = best_point + step * move
            best_quality = its_quality
            last_good_move = move
            if takes_axes_in_turn and move.any():
                moves = starting_from(move, moves)
    return trials


def best_setting(trials: Trials) -> Setting:
    """Give the setting of the highest quality. The earliest wins a tie."""
    setting, _ = max(trials, key=lambda trial: trial[1])
    return setting
