"""Adding up a submission's marks. What could not be marked is left empty, and is never 0."""

from dataclasses import dataclass
from math import isnan, nan
from pathlib import Path
from typing import Any

import pandas as pd

from pu_study.course.automatic import Result
from pu_study.course.sheets import UNMARKED, Rows
from pu_study.course.sources import Source, points_of
from pu_study.course.submissions import Submission
from pu_study.course.written import plain

LONGEST_MESSAGE = 600


@dataclass
class Report:
    """``row`` is for marks.csv, and ``parts`` are for the sheet of overrides."""

    row: dict[str, Any]
    parts: list[dict[str, Any]]
    total: float


def number(value: float, otherwise: str = "") -> str:
    return otherwise if isnan(value) else f"{value:g}"


def line(name: str, mark: float, out_of: float | None, *remarks: str) -> str:
    score = "unmarked" if isnan(mark) else f"{mark:g} of {out_of:g}"
    return " ".join(filter(None, [f"{name}: {score}", *remarks]))


def report(
    submission: Submission, result: Result, source: Source | None, written: Rows, overrides: Rows
) -> Report:
    """Feedback gives a check's message, and never its code."""
    who = {"student": submission.student.label, "assignment": submission.assignment}
    checks, questions = (source.checks, source.questions) if source else ([], [])
    flags, feedback, parts = submission.flags + result.flags, [], []

    def settle(part: str, earned: float, out_of: float | None, message: str = "") -> float:
        parts.append(who | {"part": part, "out_of": out_of, "earned": earned})
        entry = overrides.get((who["student"], who["assignment"], part), UNMARKED)
        if not isnan(entry["mark"]):
            flags.append(f"overridden: {part} is {entry['mark']:g}, and was {number(earned, 'empty')}")
            feedback.append(line(part, entry["mark"], out_of, "(set by the instructor)", entry["comment"]))
            return entry["mark"]
        if entry["comment"] or part in result.earned:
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
    total = settle("total", automatic + by_hand, points_of(checks + questions)) if source else nan
    row = who | {
        "automatic": number(automatic) if source else "",
        "automatic_out_of": number(points_of(checks)),
        "written": number(by_hand, "unmarked"),
        "written_out_of": number(points_of(questions)),
        "total": number(total),
        "flags": "; ".join(flags),
        "feedback": "\n".join(feedback),
    }
    return Report(row, parts, total)


def write_feedback(marks: pd.DataFrame, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for student, rows in marks.groupby("student"):
        parts = (
            "\n".join(filter(None, [row.assignment, row.flags, row.feedback])) for row in rows.itertuples()
        )
        (folder / f"{student}.txt").write_text("\n\n".join(parts) + "\n", encoding="utf-8")
