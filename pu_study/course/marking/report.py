"""Adding up a submission's marks. What is not sure is left empty, and is never 0."""

from dataclasses import dataclass
from math import isnan, nan

from pu_study.course.handouts.sources import Source, points_of
from pu_study.course.marking.automatic import Result
from pu_study.course.marking.sheets import Sheet
from pu_study.course.marking.versions import NO_WORK, version_of
from pu_study.course.marking.written import plain
from pu_study.course.platforms.feedback import heading
from pu_study.course.platforms.gradebook import scaled
from pu_study.course.platforms.submissions import Marked, Submission

LONGEST_MESSAGE = 600


@dataclass
class Report(Marked):
    """``row`` is for marks.csv, and is the only part with flags."""

    row: dict[str, str]


def number(value: float, otherwise: str = "") -> str:
    return otherwise if isnan(value) else f"{value:g}"


class Tally:
    """Settles each of a submission's marks with its row in the sheet of overrides, and words the feedback."""

    def __init__(self, submission: Submission, result: Result, overrides: Sheet) -> None:
        self.submission, self.overrides, self.work = submission, overrides, version_of(submission)
        self.flags = submission.flags + [plain(flag, LONGEST_MESSAGE) for flag in result.flags]
        self.feedback: list[str] = []

    def say(self, part: str, mark: float, out_of: float, *remarks: str) -> None:
        score = "unmarked" if isnan(mark) else f"{mark:g} of {out_of:g}"
        self.feedback.append(" ".join(filter(None, [f"{part}: {score}", *remarks])))

    def settle(
        self,
        part: str,
        earned: float,
        out_of: float,
        message: str = "",
        *,
        is_sure: bool = True,
        maximum: float = 0,
    ) -> float:
        """``maximum`` is the gradebook's, for a mark that goes there."""
        row = self.overrides.row(self.submission, part)
        row.earned, row.out_of = earned, out_of
        row.work = row.work if row.is_marked and row.work else self.work
        if not row.is_marked:
            mark = earned if is_sure else nan
            remarks = [f"({plain(message, LONGEST_MESSAGE)})" if message and is_sure else "", row.comment]
        elif self.work in (row.work, NO_WORK):
            mark, remarks = row.mark, ["(set by the instructor)", row.comment]
            self.flags.append(f"overridden: {part} is {row.mark:g}, and was {number(earned, 'empty')}")
        else:
            mark, remarks = nan, []
            self.flags.append(
                f"new work: it has changed since you set {part} to {row.mark:g}. "
                "Empty that mark, or confirm it by emptying the cell under 'work'"
            )
        if maximum and maximum != out_of and not isnan(mark):
            remarks.insert(0, f"({scaled(mark, out_of, maximum):.15g} of {maximum:.15g} in the gradebook)")
        if not isnan(mark) or any(remarks) or (self.submission.notebook and part != "total"):
            self.say(part, mark, out_of, *remarks)
        return mark


def report(
    submission: Submission,
    result: Result,
    source: Source | None,
    written: Sheet,
    overrides: Sheet,
    maximum: float,
) -> Report:
    """Feedback gives a check's message, and never its code. ``maximum`` is the gradebook's, or 0."""
    checks, questions, task_cells = (
        (source.checks, source.questions, source.task_cells) if source else ([], [], {})
    )
    tally, is_sure = Tally(submission, result, overrides), not submission.is_in_doubt
    automatic = 0.0
    for check in checks:
        earned, message = result.earned.get(check.name, nan), result.messages.get(check.name, "")
        automatic += tally.settle(check.name, earned, check.points or 0, message, is_sure=is_sure)
    by_hand = 0.0 if submission.notebook else nan
    for question in questions if submission.notebook else []:
        entry = written.row(submission, question.name)
        tally.say(question.name, entry.mark, entry.out_of, entry.comment)
        by_hand += entry.mark
    by_hand += sum(tally.settle(name, nan, points) for name, points in task_cells.items())
    total = nan
    if source:
        is_sure = is_sure or bool(checks)  # the checks' marks carry the doubt
        total = tally.settle("total", automatic + by_hand, source.out_of, is_sure=is_sure, maximum=maximum)
    row = {
        "student": submission.student.label,
        "assignment": submission.assignment,
        "automatic": number(automatic) if source else "",
        "automatic_out_of": number(points_of(checks)),
        "written": number(by_hand, "unmarked"),
        "written_out_of": number(points_of(questions) + sum(task_cells.values())),
        "total": number(total),
        "flags": "; ".join(tally.flags),
        "feedback": "\n".join(tally.feedback),
    }
    for_student = "\n".join([heading(submission.assignment), *tally.feedback]) if tally.feedback else ""
    return Report(submission, total, for_student, row)
