"""The rule that turns results into a verdict on a claim. Lesson 07's appendix explains it.

A claim has several checks, often one for each group of users. Each check passes, fails or is inconclusive, and
``verdict_of`` sums them up. A control is a method that learns nothing, and a rule that it passes shows nothing.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any, Protocol

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pu_lib.evaluation.intervals import interval

# The results of a check.
PASS = "pass"
FAIL = "fail"
INCONCLUSIVE = "inconclusive"

# The verdicts on a claim, which can also be INCONCLUSIVE.
HOLDS = "holds"
PARTLY = "partly"
DOES_NOT_HOLD = "does not hold"
UNTESTABLE = "cannot be tested here"


class Evidence(Protocol):
    """Any kind of check."""

    def outcome(self) -> tuple[str, str]:
        """Return the result (PASS, FAIL or INCONCLUSIVE), and a text that gives the figures behind it."""


@dataclass(frozen=True)
class Check:
    """A check that a mean over users is ``above`` one margin and ``below`` another.

    It passes if the mean's interval is wholly within the margins, and fails if it is wholly outside.
    """

    label: str
    values: ArrayLike
    above: float = -np.inf
    below: float = np.inf

    def outcome(self) -> tuple[str, str]:
        values = np.asarray(self.values, dtype=float)
        found = interval("mean", values[~np.isnan(values)])
        # Rounded, so that an error in the last digit cannot carry an end across a margin.
        mean = round(found["mean"], 9)
        low = round(found["mean_low"], 9)
        high = round(found["mean_high"], 9)

        if self.above < low and high < self.below:
            result = PASS
        elif high <= self.above or self.below <= low:
            result = FAIL
        else:
            result = INCONCLUSIVE
        return result, f"{self.label} {three_decimals(mean)} [{three_decimals(low)}, {three_decimals(high)}]"


@dataclass(frozen=True)
class Fact:
    """Something that is computed exactly, with no sampling."""

    text: str
    is_true: bool

    def outcome(self) -> tuple[str, str]:
        return PASS if self.is_true else FAIL, self.text


@dataclass(frozen=True)
class AllOf:
    """One check with several conditions. It fails if any of them fails, and passes if all of them pass."""

    label: str
    conditions: Sequence[Evidence]

    def outcome(self) -> tuple[str, str]:
        outcomes = [condition.outcome() for condition in self.conditions]
        results, texts = zip(*outcomes, strict=True)
        text = f"{self.label}: {', '.join(texts)}"
        if FAIL in results:
            return FAIL, text
        if INCONCLUSIVE in results:
            return INCONCLUSIVE, text
        return PASS, text


@dataclass(frozen=True)
class Matched:
    """A check at a setting that was chosen to match the paper. It can fail, but its passing is no evidence."""

    check: Evidence

    def outcome(self) -> tuple[str, str]:
        result, text = self.check.outcome()
        if result == PASS:
            return INCONCLUSIVE, f"{text}, at a setting chosen to match"
        return result, text


def three_decimals(value: float) -> str:
    """Write a number with three decimals, and never as -0.000."""
    rounded = round(value, 3) + 0  # adding 0 turns -0.0 into 0.0
    return f"{rounded:.3f}"


def results_of(checks: Sequence[Evidence]) -> set[str]:
    """Return the results that occur among the checks."""
    outcomes = [check.outcome() for check in checks]
    return {result for result, _text in outcomes}


def verdict_of(checks: Sequence[Evidence]) -> str:
    """Return the verdict on a claim that has these checks."""
    results = results_of(checks)
    if PASS in results and FAIL in results:
        return PARTLY
    if results == {PASS}:
        return HOLDS
    if results == {FAIL}:
        return DOES_NOT_HOLD
    return INCONCLUSIVE


def judge(
    claim: str, test: str, checks: Sequence[Evidence] = (), control: str = "not a comparison"
) -> dict[str, Any]:
    """Return a claim's row of the claims table. ``test`` says what is measured, or why nothing can be."""
    outcomes = [check.outcome() for check in checks]
    descriptions = [f"{text} ({result})" for result, text in outcomes]
    counts = Counter(result for result, _text in outcomes)
    tally = [f"{counts[result]} {result}" for result in (PASS, FAIL, INCONCLUSIVE) if counts[result]]
    if checks:
        evidence = f"{test}. {'; '.join(descriptions)}."
        verdict = verdict_of(checks)
    else:
        evidence = f"{test}."
        verdict = UNTESTABLE
    return {
        "claim": claim,
        "evidence": evidence,
        "verdict": verdict,
        "control": control,
        "checks": ", ".join(tally),
        "rule": test,
        "outcomes": descriptions,
    }


def judge_beside_controls(
    claim: str,
    test: str,
    rule: Callable[[Any], Sequence[Evidence]],
    subject: Any,
    controls: Mapping[str, Any],
    golden_standard: Any = None,
) -> dict[str, Any]:
    """Return a claim's row of the claims table, after putting its subject and the controls through one rule.

    ``rule`` returns the checks for a method. The verdict is inconclusive if the rule is too easy, because a control
    passes one of its checks, or too hard, because the golden standard fails them all.
    """
    passing = [name for name, control in controls.items() if PASS in results_of(rule(control))]
    golden_verdict = None if golden_standard is None else verdict_of(rule(golden_standard))
    is_too_easy = bool(passing)
    is_too_hard = golden_verdict == DOES_NOT_HOLD

    if is_too_easy:
        note = f"{' and '.join(passing)}: passes, so the rule shows nothing"
    else:
        note = f"{' and '.join(controls)}: no check passed"
        if golden_verdict:
            note += f"; golden standard: {golden_verdict}"
        if is_too_hard:
            note += ", so the rule cannot be met"

    row = judge(claim, test, rule(subject), control=note)
    if is_too_easy or is_too_hard:
        row["verdict"] = INCONCLUSIVE
    return row


def folded_claims(claims: pd.DataFrame) -> str:
    """Return HTML with a line for each claim and its verdict, which opens to show the rule, checks and control."""

    def folded(claim: dict[str, str]) -> str:
        checks = "".join(f"<li>{escape(check)}</li>" for check in claim["outcomes"])
        tally = f" <small>({claim['checks']})</small>" if claim["checks"] else ""
        return (
            f"<details><summary><b>{claim['verdict'].capitalize()}:</b> {escape(claim['claim'])}"
            f"{tally}</summary>"
            f"<p>{escape(claim['rule'])}.</p><ul>{checks}</ul><p>Control: {escape(claim['control'])}.</p></details>"
        )

    return "\n".join(map(folded, claims.to_dict("records")))
