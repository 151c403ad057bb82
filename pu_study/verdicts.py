"""The rule that turns results into a verdict on a claim.

A check is a mean over users, and passes if its whole 95% interval lies where the claim says it should.
A claim holds if all of its checks pass, holds partly if some do, and does not hold if none does.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from pu_study.intervals import interval


@dataclass(frozen=True)
class Check:
    label: str
    values: ArrayLike
    above: float = -np.inf
    below: float = np.inf

    def outcome(self) -> tuple[bool, str]:
        mean, low, high = interval("mean", self.values).values()
        passed = self.above < low and high < self.below
        mean, low, high = (round(value, 3) + 0 for value in (mean, low, high))
        return passed, f"{self.label} {mean:.3f} [{low:.3f}, {high:.3f}] ({'pass' if passed else 'fail'})"


def judge(claim: str, test: str, checks: Sequence[Check] = ()) -> dict[str, str]:
    """A row of the claims table. ``test`` says what is measured, or why nothing can be."""
    if not checks:
        return {"claim": claim, "evidence": f"{test}.", "verdict": "cannot be tested here"}
    passed, texts = zip(*(check.outcome() for check in checks), strict=True)
    verdict = "holds" if all(passed) else "partly" if any(passed) else "does not hold"
    return {"claim": claim, "evidence": f"{test}: {'; '.join(texts)}.", "verdict": verdict}
