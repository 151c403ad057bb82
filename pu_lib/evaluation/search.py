"""A search for settings on a grid that has no edge."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pu_lib._common import Array, progress

Setting = dict[str, Any]
Quality = Callable[[Setting], float]
Trials = list[tuple[Setting, float]]
FINEST_STEP = 1 / 64  # ours: finer steps change the third digit of a setting at most
TRIALS_FOR_AN_AXIS = 7  # ours: a search with fewer takes the axes in turn, or it might never reach the last


@dataclass(frozen=True)
class Axis:
    """Values ``start * step**i``, or ``start + step * i`` if linear, between what the model allows."""

    start: float
    step: float
    low: float = -np.inf
    high: float = np.inf
    linear: bool = False
    whole: bool = False
    zero_under: float = -np.inf  # lets a setting that steps by a factor be switched off

    def __call__(self, i: float) -> float:
        value = self.start + self.step * i if self.linear else self.start * self.step**i
        value = 0 if value < self.zero_under else min(max(value, self.low), self.high)
        return round(value) if self.whole else float(f"{round(value, 9) + 0:.3g}")


def along(values: Sequence[Any]) -> Callable[[float], Any]:
    """A list as an axis: it starts in the middle, and its first steps are a quarter of the list."""
    end = len(values) - 1
    return lambda i: values[round(np.clip(end // 2 + i * max(end // 4, 1), 0, end))]


def moves(n_axes: int) -> list[Array]:
    """A step each way along each axis, then the diagonals of the first two, which often trade off."""
    unit = np.eye(n_axes)
    diagonals = [unit[0] + unit[1], unit[0] - unit[1]] if n_axes > 1 else []
    return [sign * move for move in [*unit, *diagonals] for sign in (1, -1)]


def search(quality: Quality, axes: Mapping[str, Callable[[float], Any]], budget: int) -> Trials:
    """Try up to ``budget`` settings, and return them with their quality, in the order tried.

    Each trial is an untried neighbour of the best setting so far, so the grid widens wherever the
    best lies on its edge. A move that helped is tried again first. When none helps, the step is halved.
    """
    trials: Trials = []
    centre, best, step = np.zeros(len(axes)), -np.inf, 1.0
    last_move, to_try = centre, moves(len(axes))
    in_turn = budget < TRIALS_FOR_AN_AXIS * len(axes)

    def setting(move: Array) -> Setting:
        return {name: axes[name](i) for name, i in zip(axes, centre + step * move, strict=True)}

    for _ in progress(range(budget), "trying settings"):
        tried = {repr(earlier) for earlier, _ in trials}
        while not (untried := [move for move in [last_move, *to_try] if repr(setting(move)) not in tried]):
            if (step := step / 2) < FINEST_STEP:
                return trials
        move, candidate = untried[0], setting(untried[0])
        trials.append((candidate, ndcg := quality(candidate)))
        if ndcg > best:
            centre, best, last_move = centre + step * move, ndcg, move
            while in_turn and move.any() and (to_try[0] != move).any():
                to_try.append(to_try.pop(0))
    return trials


def best_setting(trials: Trials) -> Setting:
    return max(trials, key=lambda trial: trial[1])[0]
