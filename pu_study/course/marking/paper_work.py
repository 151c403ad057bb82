"""Students who uploaded nothing. Each gets a row in overrides.xlsx, for the total of work on paper."""

import re
from collections.abc import Mapping

from pu_study.course.handouts.sources import Source
from pu_study.course.marking.sheets import Sheet
from pu_study.course.marking.versions import NO_WORK
from pu_study.course.platforms.destination import Destination
from pu_study.course.platforms.names import LONGEST_NAME, Student, id_in
from pu_study.course.platforms.roster import decoded, rows_for_name
from pu_study.course.platforms.submissions import TOTAL, Submission
from pu_study.course.platforms.uploads import safe_name

GROUP_MEMBER_LABEL = re.compile(r".* \(participant (\d+)\)")


def student_in_row(destination: Destination, row: int) -> Student:
    """Return the student in a row of the gradebook, labelled as an upload of theirs would be."""
    export = destination.export
    id_ = export.students[row]
    name = safe_name(decoded(export.name(row)))[:LONGEST_NAME]
    if destination.roster.groups:
        # Here a label such as "Larks (6)" holds a group's id, and some student may have the same number.
        label = f"{name} (participant {id_})"
        return Student(label, id=label)
    return Student(f"{name} ({id_})", id_, export.platform, name)


def list_absent(destination: Destination) -> list[Submission]:
    """Return an empty submission for each student of the gradebook who has none, and add them to the roster."""
    roster = destination.roster
    taken = set(roster.under_other_name.values())
    for rows in roster.rows.values():
        taken.update(rows)

    absent = []
    for row in destination.export.students:
        student = student_in_row(destination, row)
        if row in taken or student in roster.rows:
            continue
        roster.rows[student] = [row]
        absent += [Submission(student, assignment, flags=["missing"]) for assignment in destination.columns]
    return absent


def relabel_group_members(overrides: Sheet, destination: Destination) -> None:
    """Turn a typed "Fay (6)" into "Fay (participant 6)", so that it is not taken for the group with the id 6."""
    if not destination.roster.groups:
        return
    export = destination.export
    labels = {export.who(row): student_in_row(destination, row).label for row in export.students}
    for student in destination.roster.rows:
        labels.pop(student.label, None)

    for row in list(overrides.rows.values()):
        if row.student not in labels:
            continue
        label = labels[row.student]
        our_row = overrides.rows.get((label, row.assignment, row.part))
        if our_row and our_row.is_filled_in:
            raise ValueError(f"{overrides.path}, row {row.number}: {label} has another row for {row.part}.")
        if our_row:
            overrides.remove(our_row)
        overrides.rename(row, label)


def rows_for_label(label: str, destination: Destination) -> list[int]:
    """Return the gradebook's row for a student as overrides.xlsx names them, or no row if that is not clear."""
    export = destination.export
    if member := GROUP_MEMBER_LABEL.fullmatch(label):
        return [row for row, id_ in export.students.items() if id_ == member[1]]
    rows = [row for row in export.students if export.who(row) == label]
    return rows or rows_for_name(label, export)


def list_added_by_hand(overrides: Sheet, known: list[Submission], due: set[str]) -> list[Submission]:
    """Return an empty submission for each total in the sheet whose student is not one of the ``known``."""
    labels = {(submission.student.label, submission.assignment) for submission in known}
    platform_ids = {submission.student.id for submission in known if submission.student.platform}
    added = []
    for row in overrides.rows.values():
        is_a_total = row.part == TOTAL and row.is_marked and row.assignment in due
        is_known = (row.student, row.assignment) in labels or id_in(row.student) in platform_ids
        if is_a_total and row.student and not is_known:
            student = Student(row.student, id=row.student)
            added.append(Submission(student, row.assignment, flags=["missing"]))
    return added


def add_students_without_upload(
    submissions: list[Submission],
    absent: list[Submission],
    overrides: Sheet,
    destination: Destination | None,
    sources: Mapping[str, Source],
) -> list[Submission]:
    """Give each ``absent`` student a row for a total, and return submissions for those whom the run must report.

    They are the ones with a total, and the ones whose upload is too new to be in the zip.
    """
    due = {submission.assignment for submission in submissions} & sources.keys()
    to_report = list_added_by_hand(overrides, submissions + absent, due)
    if not destination:
        return to_report

    roster = destination.roster
    for submission in to_report:
        roster.rows[submission.student] = rows_for_label(submission.student.label, destination)
    for submission in absent:
        row = overrides.row(submission, TOTAL, is_read=False)
        if not row.is_marked:
            row.out_of = sources[submission.assignment].out_of
            row.work = NO_WORK
        (gradebook_row,) = roster.rows[submission.student]
        if row.is_marked or gradebook_row in destination.newer_rows:
            to_report.append(submission)
    return to_report
