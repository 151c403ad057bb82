"""Adding up a submission's marks. A mark that is not sure is NaN, and is shown as empty. It is never 0."""

from dataclasses import dataclass
from math import isnan, nan

from pu_study.course.handouts.sources import Source, points_of
from pu_study.course.marking.automatic import Result
from pu_study.course.marking.sheets import Row, Sheet
from pu_study.course.marking.versions import NO_WORK, version_of
from pu_study.course.marking.written import printable
from pu_study.course.platforms.feedback import heading
from pu_study.course.platforms.gradebook import scaled
from pu_study.course.platforms.submissions import TOTAL, Marked, Submission

LONGEST_MESSAGE = 600


@dataclass(kw_only=True)
class Report(Marked):
    """A marked submission with its ``row`` of marks.csv, which is the only part that shows the flags."""

    row: dict[str, str]


def as_text(mark: float, if_unsure: str = "") -> str:
    return if_unsure if isnan(mark) else f"{mark:g}"


class Tally:
    """Decides each mark of one submission, and collects the flags and the lines of feedback on the way."""

    def __init__(self, submission: Submission, result: Result, overrides: Sheet) -> None:
        self.submission = submission
        self.result = result
        self.overrides = overrides
        self.work = version_of(submission)
        self.flags = submission.flags + [printable(flag, LONGEST_MESSAGE) for flag in result.flags]
        self.feedback: list[str] = []
        self.overrides_used: dict[str, float] = {}

    def add_feedback(self, part: str, mark: float, out_of: float, remarks: list[str]) -> None:
        """Add a line such as "check_one: 3 of 4", followed by the remarks."""
        score = "unmarked" if isnan(mark) else f"{mark:g} of {out_of:g}"
        pieces = [f"{part}: {score}", *remarks]
        self.feedback.append(" ".join(piece for piece in pieces if piece))

    def override_row(self, part: str, earned: float, out_of: float) -> Row:
        """Return a part's row in overrides.xlsx, brought up to date with what the part earned."""
        row = self.overrides.row(self.submission, part)
        is_added_by_hand = not row.work
        is_on_another_scale = is_added_by_hand and not isnan(row.out_of) and row.out_of != out_of
        if row.is_marked and (row.mark > out_of or is_on_another_scale):
            raise ValueError(
                f"{self.overrides.path}, row {row.number}: {part} is out of {out_of:g}. "
                "Enter a mark out of that, and empty the cell under 'out_of'."
            )
        row.earned = earned
        row.out_of = out_of
        # An override remembers the work that it was entered for. An empty cell confirms it for the present work.
        if not row.is_marked or not row.work:
            row.work = self.work
        return row

    def decide(self, row: Row, *, is_sure: bool, message: str = "") -> tuple[float, list[str]]:
        """Return the mark that counts for a row of overrides.xlsx, and the remarks on it for the student."""
        if not row.is_marked:
            if not is_sure:
                return nan, [row.comment]
            remark = f"({printable(message, LONGEST_MESSAGE)})" if message else ""
            return row.earned, [remark, row.comment]

        if self.work not in (row.work, NO_WORK):
            self.flags.append(
                f"new work: it has changed since you set {row.part} to {row.mark:g}. "
                "Empty that mark, or confirm it by emptying the cell under 'work'"
            )
            return nan, []

        self.flags.append(f"overridden: {row.part} is {row.mark:g}, and was {as_text(row.earned, 'empty')}")
        self.overrides_used[row.part] = row.mark
        return row.mark, ["(set by the instructor)", row.comment]

    def mark_for_part(self, part: str, earned: float, out_of: float, message: str = "") -> float:
        """Return the mark for a check or a task, which is what it earned unless the instructor overrode that."""
        row = self.override_row(part, earned, out_of)
        mark, remarks = self.decide(row, is_sure=not self.submission.is_in_doubt, message=message)
        if self.submission.notebook or not isnan(mark) or any(remarks):
            self.add_feedback(part, mark, out_of, remarks)
        return mark

    def automatic_marks(self, source: Source) -> float:
        """Return the sum of the marks for the checks. Feedback gives a check's message, and never its code."""
        total = 0.0
        for check in source.checks:
            earned = self.result.earned.get(check.name, nan)
            message = self.result.messages.get(check.name, "")
            total += self.mark_for_part(check.name, earned, check.points or 0, message)
        return total

    def written_marks(self, source: Source, written: Sheet) -> float:
        """Return the sum of the marks that the instructor gives: for written answers, and for task cells."""
        total = nan
        if self.submission.notebook:
            total = 0.0
            for question in source.questions:
                row = written.row(self.submission, question.name)
                self.add_feedback(question.name, row.mark, row.out_of, [row.comment])
                total += row.mark
        for name, points in source.task_cells.items():
            total += self.mark_for_part(name, nan, points)
        return total

    def total_mark(self, source: Source, earned: float, maximum: float) -> float:
        """Return the total that counts. ``maximum`` is the gradebook's, or 0."""
        row = self.override_row(TOTAL, earned, source.out_of)
        # A doubt about the submission empties the marks for its checks, and is settled by entering those.
        # Only an assignment with no checks needs the total to be withheld itself.
        is_sure = bool(source.checks) or not self.submission.is_in_doubt
        total, remarks = self.decide(row, is_sure=is_sure)
        if self.submission.is_outdated:
            return nan  # even an override is about the older work

        if maximum and maximum != source.out_of and not isnan(total):
            in_gradebook = scaled(total, source.out_of, maximum)
            remarks.insert(0, f"({in_gradebook:.15g} of {maximum:.15g} in the gradebook)")
        if not isnan(total) or any(remarks):
            self.add_feedback(TOTAL, total, source.out_of, remarks)
        return total


def make_report(
    submission: Submission,
    result: Result,
    source: Source | None,
    written: Sheet,
    overrides: Sheet,
    maximum: float,
) -> Report:
    """Add up a submission's marks from its checks and the two sheets.

    ``source`` is None for a file that fits no assignment. ``maximum`` is the gradebook's, or 0.
    """
    tally = Tally(submission, result, overrides)
    automatic = by_hand = total = nan
    automatic_out_of = written_out_of = 0.0
    if source:
        automatic = tally.automatic_marks(source)
        by_hand = tally.written_marks(source, written)
        total = tally.total_mark(source, automatic + by_hand, maximum)
        automatic_out_of = points_of(source.checks)
        written_out_of = points_of(source.questions) + sum(source.task_cells.values())

    feedback = "\n".join(tally.feedback)
    row = {
        "student": submission.student.label,
        "assignment": submission.assignment,
        "automatic": as_text(automatic),
        "automatic_out_of": as_text(automatic_out_of),
        "written": as_text(by_hand, "unmarked"),
        "written_out_of": as_text(written_out_of),
        "total": as_text(total),
        "flags": "; ".join(tally.flags),
        "feedback": feedback,
    }
    for_student = f"{heading(submission.assignment)}\n{feedback}" if feedback else ""
    return Report(submission, total, for_student, tally.overrides_used, row=row)
