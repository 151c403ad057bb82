"""Filling in one column of a platform's gradebook: which marks go in, and which stay as they are."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import isnan

from pu_study.course.handouts.sources import Source
from pu_study.course.platforms import moodle
from pu_study.course.platforms.destination import Destination
from pu_study.course.platforms.exports import as_number
from pu_study.course.platforms.history import CellHistory
from pu_study.course.platforms.names import Student
from pu_study.course.platforms.submissions import TOTAL, Marked

EXCUSED = ("ex", "excused")
NO_MARK = ("", "-")


@dataclass
class FilledColumn:
    """What came of filling in a column.

    ``rows`` go into the import file. ``rows_without_comment`` go into a second one, since a teacher's comment
    stands there. ``held_back`` are the students whose mark is not given, and so neither is their feedback.
    """

    rows: list[int] = field(default_factory=list)
    rows_without_comment: list[int] = field(default_factory=list)
    n_unchanged: int = 0
    held_back: set[Student] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)


def scaled(total: float, out_of: float, maximum: float) -> float:
    """Return a total as a mark out of the gradebook's maximum, to the two decimals that platforms show."""
    if maximum and out_of:
        total = total * maximum / out_of
    return round(total, 2)


def is_replaced_by_override(cell: CellHistory, teachers_mark: str, overrides: dict[str, float]) -> bool:
    """Say whether an override was entered after a run named the teacher's mark. Record the mark if it is new.

    An override that was there before is no decision about this mark, since the instructor had not seen it.
    """
    if cell.teachers_mark != teachers_mark:
        cell.teachers_mark = teachers_mark
        cell.earlier_overrides = dict(overrides)
        cell.exported = []
        return False
    return overrides != cell.earlier_overrides


def advice_on_replacing(overrides: dict[str, float]) -> str:
    """Return the steps by which the instructor replaces somebody else's mark."""
    if TOTAL in overrides:
        return "To replace it, empty your total in overrides.xlsx, rerun, and enter it again."
    return "To replace it, enter a total in overrides.xlsx now."


class ColumnFiller:
    """Writes one assignment's marks into the export's table, and into the history."""

    def __init__(self, destination: Destination, source: Source, *, with_comments: bool) -> None:
        self.destination = destination
        self.export = destination.export
        self.source = source
        self.column = destination.columns[source.name]
        self.maximum = self.export.maximum(self.column)
        self.comments_column = self.export.comments_column if with_comments else None
        self.filled = FilledColumn()

    def history_of(self, row: int) -> CellHistory:
        column = f"{self.source.name} on {self.export.column_id(self.column)}"
        return self.destination.history.cell(column, self.export.students[row])

    def as_text(self, mark: float) -> str:
        """Return a mark as the gradebook writes numbers."""
        return f"{mark:.15g}".replace(".", self.export.decimal_sign(self.column))

    def mark_in(self, row: int) -> str:
        """Return the mark that the gradebook has in a row, as it is written there."""
        text = self.export.table.get(row, self.column)
        return "" if text in NO_MARK else text

    def check_arrivals(self) -> list[str]:
        """Return lines that say which marks of earlier runs are in the gradebook. Call this before ``fill``."""
        n_arrived = 0
        not_arrived = []
        for row in self.export.students:
            cell = self.history_of(row)
            if not cell.can_be_checked_in(self.destination.download):
                continue
            ours = cell.exported[-1]
            present = self.mark_in(row)
            if as_number(present) == ours:
                n_arrived += 1
            else:
                not_arrived.append(
                    f"Not arrived: {self.export.who(row)} has {present or 'no mark'}, "
                    f"and we exported {self.as_text(ours)}"
                )
        n_exported = n_arrived + len(not_arrived)
        if not n_exported:
            return []
        summary = f"{n_arrived} of {n_exported} exported marks have arrived in {self.export.platform}."
        return [f"{self.source.name}: {summary}", *not_arrived]

    def fill(self, reports: Sequence[Marked]) -> FilledColumn:
        """Fill in the column. ``reports`` are those of the students who handed in, or who have a total."""
        roster = self.destination.roster
        n_claims = Counter(row for report in reports for row in roster.rows[report.submission.student])
        for report in reports:
            self.fill_rows_of(report, n_claims)

        accounted_for = {*n_claims, *roster.under_other_name.values()}
        absent = [row for row in self.export.students if row not in accounted_for]
        for row in absent:
            self.filled.notes.append(f"No submission: {self.export.who(row)}")
            self.history_of(row).forget_override(TOTAL)  # a student with a total is not absent

        self.filled.notes = [*self.summary(), *sorted(self.filled.notes)]
        if absent and any(report.submission.student.platform == "Canvas" for report in reports):
            self.filled.notes.append(
                "If they worked in groups, anybody with no submission may be a member with no file: "
                "Canvas puts one member's id on a group's file."
            )
        return self.filled

    def fill_rows_of(self, report: Marked, n_claims: Counter[int]) -> None:
        """Give a submission's mark to its student, or to each member of its group."""
        student, roster = report.submission.student, self.destination.roster
        if student in roster.under_other_name:
            other = self.export.who(roster.under_other_name[student])
            self.hold_back(student, f"Not given to {other}, another name: {student.label}")
        elif not roster.rows[student]:
            self.filled.notes.append(f"Not in the gradebook, or not clearly: {student.label}")
            if roster.groups:  # Moodle knows the group by its id, and would deliver its feedback
                self.filled.held_back.add(student)

        mark = scaled(report.total, self.source.out_of, self.maximum)
        for row in roster.rows[student]:
            who = self.export.who(row)
            present = self.mark_in(row)
            cell = self.history_of(row)
            for emptied in cell.earlier_overrides.keys() - report.overrides.keys():
                cell.forget_override(emptied)

            if n_claims[row] > 1:
                self.hold_back(
                    student, f"Left as it was, since several submissions fit {who}: {student.label}"
                )
            elif isnan(mark):
                state = f"at {present}" if present else "empty"
                self.hold_back(student, f"Not fully marked, so left {state}: {who}")
            elif row in self.export.locked:
                self.hold_back(student, f"Locked, so not given {self.as_text(mark)}: {who}")
            elif present.casefold() in EXCUSED:
                self.hold_back(student, f"Excused, so not given {self.as_text(mark)}: {who}")
            elif self.must_keep_present_mark(row, mark, report.overrides):
                self.hold_back(
                    student,
                    f"Somebody else's mark of {present} stays, and ours is {self.as_text(mark)}: {who}. "
                    + advice_on_replacing(report.overrides),
                )
            else:
                self.give(row, mark, report.for_student)

    def hold_back(self, student: Student, note: str) -> None:
        """Note why a student's mark is not given, and keep their feedback back with it."""
        self.filled.held_back.add(student)
        self.filled.notes.append(note)

    def must_keep_present_mark(self, row: int, mark: float, overrides: dict[str, float]) -> bool:
        """Say whether the row holds a teacher's different mark, which no later override replaces."""
        cell = self.history_of(row)
        present = self.mark_in(row)
        value = as_number(present)
        if value is not None and value in cell.exported:
            # This mark of ours has arrived. If one that we exported before it returns, a teacher typed it.
            cell.exported = cell.exported[cell.exported.index(value) :]
        elif present and value != mark:
            return not is_replaced_by_override(cell, present, overrides)
        cell.teachers_mark = ""
        cell.earlier_overrides = {}
        return False

    def give(self, row: int, mark: float, feedback: str) -> None:
        """Write a mark and its feedback into a row, and choose the import file that the row goes in."""
        cell = self.history_of(row)
        present = self.mark_in(row)
        who = self.export.who(row)
        is_present = as_number(present) == mark
        if not is_present:
            self.export.table.put(row, self.column, self.as_text(mark))
            if present:
                self.filled.notes.append(f"{present} was replaced by {self.as_text(mark)}: {who}")
        # An import of another mark may have been made since the download. Then this one must be sent again.
        is_mark_new = not is_present or any(earlier != mark for earlier in cell.exported)
        cell.add_export(mark, self.destination.download)

        keeps_comment = self.has_teachers_comment(row, feedback)
        is_comment_new = not keeps_comment and self.write_comment(row, feedback)
        if keeps_comment:
            self.filled.notes.append(f"The comment in Moodle stays, so our feedback is only in a file: {who}")

        if not is_mark_new and not is_comment_new:
            self.filled.n_unchanged += 1
        elif keeps_comment:
            self.filled.rows_without_comment.append(row)
        else:
            self.filled.rows.append(row)

    def has_teachers_comment(self, row: int, feedback: str) -> bool:
        """Say whether the row has a comment that is not just feedback of ours.

        Moodle exports a comment as plain text, so any such comment may hold a link or a list that we cannot see.
        """
        if self.comments_column is None or self.export.table.is_empty(row, self.comments_column):
            return False
        comment = self.export.table.get(row, self.comments_column)
        ours = [moodle.comment_digest(feedback), *self.history_of(row).comments]
        return moodle.comment_digest(comment) not in ours

    def write_comment(self, row: int, feedback: str) -> bool:
        """Write the feedback as the row's comment, if comments are wanted. Return whether Moodle needs it."""
        if self.comments_column is None:
            return False
        present = self.export.table.get(row, self.comments_column)
        self.export.table.put(row, self.comments_column, moodle.as_html(feedback))

        cell = self.history_of(row)
        new = moodle.comment_digest(feedback)
        is_present = moodle.comment_digest(present) == new
        if present and not is_present:
            self.filled.notes.append(f"Earlier feedback was replaced: {self.export.who(row)}")
        is_latest_export = cell.comments[-1:] in ([], [new])
        cell.comments = [earlier for earlier in cell.comments if earlier != new] + [new]
        return not (is_present and is_latest_export)

    def summary(self) -> list[str]:
        """Return the first lines of the notes: how many marks were given, and out of what."""
        filled, out_of = self.filled, self.source.out_of
        n_marks = len(filled.rows) + len(filled.rows_without_comment) + filled.n_unchanged
        title = self.export.table.get(0, self.column)
        lines = [f"{self.source.name}: {n_marks} marks are in the column {title!r}."]
        if filled.n_unchanged:
            lines.append(f"{self.export.platform} has {filled.n_unchanged} of them already.")
        if not self.maximum:
            lines.append(f"The column has no maximum, so the marks are out of {out_of:g}.")
        elif out_of and self.maximum != out_of:
            maximum = self.export.mark_columns[self.column].maximum
            lines.append(f"Scaled from {out_of:g} marks to the gradebook's {maximum}.")
        return lines
