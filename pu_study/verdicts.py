"""The rule that turns results into a verdict on a claim. Lesson 07's appendix explains it."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any, Protocol

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pu_lib.evaluation.intervals import interval

PASS, FAIL, OPEN = "pass", "fail", "inconclusive"
HOLDS, PARTLY, DOES_NOT_HOLD, UNTESTABLE = "holds", "partly", "does not hold", "cannot be tested here"


class Evidence(Protocol):
    def outcome(self) -> tuple[str, str]: ...


@dataclass(frozen=True)
class Check:
    """A mean over users. It passes if its interval is wholly within the margins, and fails if wholly outside."""

    label: str
    values: ArrayLike
    above: float = -np.inf
    below: float = np.inf

    def outcome(self) -> tuple[str, str]:
        values = np.asarray(self.values, dtype=float)
        mean, low, high = (round(x, 9) for x in interval("mean", values[~np.isnan(values)]).values())
        inside, outside = self.above < low and high < self.below, high <= self.above or self.below <= low
        result = PASS if inside else FAIL if outside else OPEN
        mean, low, high = (round(value, 3) + 0 for value in (mean, low, high))
        return result, f"{self.label} {mean:.3f} [{low:.3f}, {high:.3f}]"


@dataclass(frozen=True)
class Fact:
    """Something that is computed exactly, with no sampling."""

    text: str
    is_true: bool

    def outcome(self) -> tuple[str, str]:
        return PASS if self.is_true else FAIL, self.text


@dataclass(frozen=True)
class AllOf:
    """One check with several conditions. It fails if any of them does."""

    label: str
    conditions: Sequence[Evidence]

    def outcome(self) -> tuple[str, str]:
        results, texts = zip(*(condition.outcome() for condition in self.conditions), strict=True)
        return (
            FAIL if FAIL in results else OPEN if OPEN in results else PASS,
            f"{self.label}: {', '.join(texts)}",
        )


@dataclass(frozen=True)
class Matched:
    """A check at a setting that was chosen to match the paper. Its passing is no evidence."""

    check: Evidence

    def outcome(self) -> tuple[str, str]:
        result, text = self.check.outcome()
        return (OPEN, f"{text}, at a setting chosen to match") if result == PASS else (result, text)


def verdict_of(checks: Sequence[Evidence]) -> str:
    results = {check.outcome()[0] for check in checks}
    if {PASS, FAIL} <= results:
        return PARTLY
    return HOLDS if results == {PASS} else DOES_NOT_HOLD if results == {FAIL} else OPEN


def judge(
    claim: str, test: str, checks: Sequence[Evidence] = (), control: str = "not a comparison"
) -> dict[str, Any]:
    """A row of the claims table. ``test`` says what is measured, or why nothing can be."""
    results = [check.outcome() for check in checks]
    outcomes = [f"{text} ({result})" for result, text in results]
    tally = Counter(result for result, _ in results)
    return {
        "claim": claim,
        "evidence": f"{test}. {'; '.join(outcomes)}." if checks else f"{test}.",
        "verdict": verdict_of(checks) if checks else UNTESTABLE,
        "control": control,
        "checks": ", ".join(f"{tally[kind]} {kind}" for kind in (PASS, FAIL, OPEN) if tally[kind]),
        "rule": test,
        "outcomes": outcomes,
    }


def judge_beside_controls(
    claim: str,
    test: str,
    rule: Callable[[Any], Sequence[Evidence]],
    subject: Any,
    controls: Mapping[str, Any],
    golden_standard: Any = None,
) -> dict[str, Any]:
    """Put the subject, and methods that learn nothing, through one rule.

    The rule shows nothing if a control passes any of its checks, or if the golden standard fails them all.
    """
    passing = [
        name
        for name, control in controls.items()
        if any(check.outcome()[0] == PASS for check in rule(control))
    ]
    control = f"{' and '.join(controls)}: no check passed"
    golden = None if golden_standard is None else verdict_of(rule(golden_standard))
    if passing:
        control = f"{' and '.join(passing)}: passes, so the rule shows nothing"
    elif golden:
        control += f"; golden standard: {golden}" + ", so the rule cannot be met" * (golden == DOES_NOT_HOLD)
    row = judge(claim, test, rule(subject), control)
    return row | {"verdict": OPEN} if passing or golden == DOES_NOT_HOLD else row


def folded_claims(claims: pd.DataFrame) -> str:
    """HTML with a line for each claim and its verdict, which opens to show the rule, the checks and the control."""

    def folded(claim: dict[str, str]) -> str:
        checks = "".join(f"<li>{escape(check)}</li>" for check in claim["outcomes"])
        tally = f" <small>({claim['checks']})</small>" if claim["checks"] else ""
        return (
            f"<details><summary><b>{claim['verdict'].capitalize()}:</b> {escape(claim['claim'])}"
            f"{tally}</summary>"
            f"<p>{escape(claim['rule'])}.</p><ul>{checks}</ul><p>Control: {escape(claim['control'])}.</p></details>"
        )

    return "\n".join(map(folded, claims.to_dict("records")))
