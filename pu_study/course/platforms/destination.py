"""The gradebook that a run's marks go to: its columns, its rows, and when it was downloaded."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from pu_study.course.platforms.exports import Export
from pu_study.course.platforms.history import Download, History, digest, time_saved
from pu_study.course.platforms.resubmissions import read_time, rows_newer_than_zip
from pu_study.course.platforms.roster import Roster, find_rows
from pu_study.course.platforms.submissions import Submission


@dataclass
class Destination:
    """A platform's gradebook, matched with the submissions.

    ``columns`` has the column of each assignment. ``is_seen_before`` says that the file is dated later than
    its download, since an earlier run saw the same content. ``newer_rows`` are the students who handed in
    after the zip was downloaded.
    """

    export: Export
    columns: dict[str, int]
    roster: Roster
    history: History
    download: Download
    is_seen_before: bool = False
    newer_rows: set[int] = field(default_factory=set)

    def maximum_for(self, assignment: str) -> float:
        """Return the gradebook's maximum for an assignment, or 0 if it has none."""
        if assignment not in self.columns:
            return 0
        return self.export.maximum(self.columns[assignment])


def match_with_gradebook(
    submissions: list[Submission],
    export: Export,
    path: Path,
    columns: dict[str, int],
    history: History,
    *,
    is_new_download: bool,
) -> Destination:
    """Find each submission's rows in the export at ``path``, and flag those whose rows are in doubt."""
    for column in columns.values():
        export.maximum(column)  # refuses an unclear one, before any code runs

    students = dict.fromkeys(submission.student for submission in submissions)
    roster = find_rows(students, export)
    for submission in submissions:
        flag_unclear_rows(submission, roster, export)

    saved = time_saved(path)
    download = history.add_download(digest(export.table.cells()), saved, is_new=is_new_download)
    is_seen_before = download.timestamp < saved.timestamp()
    return Destination(export, columns, roster, history, download, is_seen_before)


def flag_unclear_rows(submission: Submission, roster: Roster, export: Export) -> None:
    """Flag a submission whose row has another name, or that may be the work of any of several students."""
    student = submission.student
    if student in roster.under_other_name:
        other = export.who(roster.under_other_name[student])
        submission.flags.append(f"other name: the worksheet has {other}, so that row is left as it was")
    if student in roster.possible_uploaders:
        members = ", ".join(export.who(row) for row in roster.possible_uploaders[student])
        submission.flags.append(
            f"default group: the worksheet does not say which of {members} uploaded this. "
            "Enter its total in that student's own row of overrides.xlsx"
        )


def find_newer_hand_ins(
    destination: Destination, submissions: list[Submission], place: Path, *, is_new_download: bool
) -> None:
    """Fill in ``destination.newer_rows``, with the rows of Moodle's worksheet that the zip is too old for.

    A hand-in can be later than its files with no new work, as when a student presses "Submit assignment" on
    the next day. So those files are accepted for good if the instructor says that the zip at ``place`` is a new
    download, and it was saved after the worksheet.
    """
    export = destination.export
    uploaded: dict[int, datetime] = {}
    for submission in submissions:
        if submission.student.platform == "Moodle" and submission.uploaded:
            for row in destination.roster.rows[submission.student]:
                uploaded[row] = submission.uploaded
    if not uploaded:
        return

    handed_in: dict[int, datetime] = {}
    newest_upload = max(uploaded.values())
    for row in export.students:
        time = read_time(export.hand_in_date(row), uploaded.get(row, newest_upload))
        if time and export.has_handed_in(row):
            handed_in[row] = time
    if not handed_in:
        print(
            "The worksheet has no readable dates of hand-ins, so make sure yourself that the zip is up to date."
        )

    is_zip_new = is_new_download and time_saved(place) >= destination.download.time
    confirmed = destination.history.confirmed_hand_ins
    for row in sorted(rows_newer_than_zip(handed_in, uploaded, is_unpacked=place.is_dir())):
        hand_in = f"student {export.students[row]}, handed in {handed_in[row]}, uploaded {uploaded.get(row)}"
        if hand_in in confirmed:
            continue
        if is_zip_new:
            confirmed.append(hand_in)
        else:
            destination.newer_rows.add(row)


def flag_if_outdated(submission: Submission, destination: Destination) -> None:
    """Withhold the total of a submission for which Moodle has newer work than the zip."""
    rows = destination.roster.rows[submission.student]
    newer_rows = [row for row in rows if row in destination.newer_rows]
    if not newer_rows:
        return
    date = destination.export.hand_in_date(newer_rows[0])
    submission.is_outdated = True
    submission.flags = [flag for flag in submission.flags if flag != "missing"]
    submission.flags.append(
        f"old zip: Moodle has a later hand-in, of {date}. Download the zip again. "
        "If this flag stays with the new zip, add --new-download"
    )
