"""Adding up a submission's marks. What could not be marked is left empty, and is never 0."""

import warnings
from dataclasses import dataclass
from math import isnan, nan
from typing import Any

from pu_study.course.handouts.sources import Source, points_of
from pu_study.course.marking.automatic import Result
from pu_study.course.marking.sheets import UNMARKED, Rows
from pu_study.course.marking.versions import NO_WORK, version_of
from pu_study.course.marking.written import plain
from pu_study.course.platforms.submissions import Submission

LONGEST_MESSAGE = 600


@dataclass
class Report:
    """``row`` is for marks.csv, and ``parts`` are for the sheet of overrides. ``for_student`` has no flag."""

    submission: Submission
    row: dict[str, Any]
    parts: list[dict[str, Any]]
    total: float
    for_student: str


def number(value: float, otherwise: str = "") -> str:
    return otherwise if isnan(value) else f"{value:g}"


def line(name: str, mark: float, out_of: float | None, *remarks: str) -> str:
    score = "unmarked" if isnan(mark) else f"{mark:g} of {out_of:g}"
    return " ".join(filter(None, [f"{name}: {score}", *remarks]))


def heading(assignment: str) -> str:
    return f"Feedback on {assignment}"


def report(
    submission: Submission, result: Result, source: Source | None, written: Rows, overrides: Rows
) -> Report:
    """Feedback gives a check's message, and never its code."""
    who = {"student": submission.student.label, "assignment": submission.assignment}
    checks, questions = (source.checks, source.questions) if source else ([], [])
    flags, feedback, parts = submission.flags + result.flags, [], []
    work, outdated = version_of(submission), []

    def settle(part: str, earned: float, out_of: float | None, message: str = "") -> float:
        entry = overrides.get((who["student"], who["assignment"], part), UNMARKED)
        judged = work if isnan(entry["mark"]) else entry.get("work") or work
        parts.append(who | {"part": part, "out_of": out_of, "earned": earned, "work": judged})
        if work not in (judged, NO_WORK):
            outdated.append(part)
        if not isnan(entry["mark"]):
            flags.append(f"overridden: {part} is {entry['mark']:g}, and was {number(earned, 'empty')}")
            feedback.append(line(part, entry["mark"], out_of, "(set by the instructor)", entry["comment"]))
            return entry["mark"]
        if entry["comment"] or part in result.earned or (part == "total" and not isnan(earned)):
            remark = message and f"({plain(message, LONGEST_MESSAGE)})"
            feedback.append(line(part, earned, out_of, remark, entry["comment"]))
        return earned

    automatic = sum(
        settle(one.name, result.earned.get(one.name, nan), one.points, result.messages.get(one.name, ""))
        for one in checks
    )
    by_hand = 0.0 if submission.notebook else nan
    for question in questions if submission.notebook else []:
        entry = written[who["student"], who["assignment"], question.name]
        feedback.append(line(question.name, entry["mark"], question.points, entry["comment"]))
        by_hand += entry["mark"]
    task_cells = source.task_cells if source else {}
    by_hand += sum(settle(name, nan, points) for name, points in task_cells.items())
    total = settle("total", automatic + by_hand, source.out_of) if source else nan
    if outdated:
        change = f"the work has changed since you overrode {', '.join(outdated)}"
        flags.append(f"new work: {change}")
        warnings.warn(
            f"{who['student']}, {who['assignment']}: {change}. Your mark still holds. "
            "Empty it, or confirm it by emptying the cell under 'work'.",
            stacklevel=1,
        )
    row = who | {
        "automatic": number(automatic) if source else "",
        "automatic_out_of": number(points_of(checks)),
        "written": number(by_hand, "unmarked"),
        "written_out_of": number(points_of(questions) + sum(task_cells.values())),
        "total": number(total),
        "flags": "; ".join(flags),
        "feedback": "\n".join(feedback),
    }
    for_student = "\n".join([heading(submission.assignment), *feedback]) if feedback else ""
    return Report(submission, row, parts, total, for_student)
