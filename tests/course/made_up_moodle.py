"""A made-up Moodle assignment, which imports by the rules of mod/assign/feedback/offline. It has its own clock."""

import csv
import html
import io
import os
import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from zipfile import ZipFile, ZipInfo

from course_tools import as_bytes, enter, unzipped
from quiz import folder_of

COLUMNS = {
    "en": ["Identifier", "Full name", "Status", "Grade", "Maximum grade", "Grade can be changed",
           "Last modified (submission)", "Last modified (grade)", "Feedback comments"],
    "de": ["ID", "Vollständiger Name", "Status", "Bewertung", "Bestwertung", "Bewertung kann geändert werden",
           "Zuletzt geändert (Abgabe)", "Zuletzt geändert (Bewertung)", "Feedback als Kommentar"],
}  # fmt: skip
DATES = {"en": "%A, %d %B %Y, %I:%M %p", "de": "Montag, %d. Monatsname %Y, %H:%M"}


@dataclass
class Record:
    id: int
    work: dict | None = None
    uploaded: datetime | None = None
    handed_in: datetime | None = None
    grade: float | None = None
    comment: str = ""
    modified: datetime | None = None
    feedback_file: str = ""


class Moodle:
    """Marks are out of 100. ``zone`` is how far the teacher's time is ahead of the server's."""

    def __init__(self, quiz, *names, language="en", zone=timedelta(0)):
        self.quiz, self.language, self.zone = quiz, language, zone
        self.now = datetime.now().replace(second=0, microsecond=0) - timedelta(days=25)
        self.records = {name: Record(id_) for id_, name in enumerate(names, 1)}
        self.zip, self.worksheet = quiz.home / "class.zip", quiz.home / "worksheet.csv"

    def __getitem__(self, name):
        return self.records[name]

    def wait(self, minutes=2):
        self.now += timedelta(minutes=minutes)
        return self.now

    def hand_in(self, name, body="return 1"):
        self[name].work = self.quiz.answer(body)
        self[name].uploaded = self[name].handed_in = self.wait()

    def teacher_enters(self, name, grade=None, comment=None):
        record = self[name]
        record.grade = record.grade if grade is None else grade
        record.comment = record.comment if comment is None else comment
        record.modified = self.wait()

    def save(self, path, content):
        path.write_bytes(content)
        saved = self.wait().timestamp()
        os.utime(path, (saved, saved))

    def download_zip(self, is_dated_by_upload=True):
        with ZipFile(content := io.BytesIO(), "w") as archive:
            for name, record in self.records.items():
                if record.work:
                    date = record.uploaded if is_dated_by_upload else self.now
                    member = ZipInfo(f"{folder_of(name, record.id)}/one.ipynb", date.timetuple()[:6])
                    archive.writestr(member, as_bytes(record.work))
        self.save(self.zip, content.getvalue())

    def date(self, time):
        return (time + self.zone).strftime(DATES[self.language]) if time else "-"

    def download_worksheet(self):
        writer = csv.writer(text := io.StringIO())
        writer.writerow(COLUMNS[self.language])
        for name, record in self.records.items():
            grade = "" if record.grade is None else f"{record.grade:.2f}"
            comment = html.unescape(re.sub("<[^>]*>?", "", record.comment))
            status = "Abgabe" if self.language == "de" else "Submitted" if record.work else "No submission"
            dates = self.date(record.handed_in), self.date(record.modified)
            writer.writerow(
                [f"Participant {record.id}", name, status, grade, "100.00", "Yes", *dates, comment]
            )
        self.save(self.worksheet, text.getvalue().encode())

    def mark(self, *options):
        status = self.quiz.run("grade", self.zip, "--gradebook", self.worksheet, "--feedback", *options)
        assert status == 0, self.quiz.warned
        return self.quiz.said

    def override(self, label, mark, part="total"):
        enter(self.quiz.out / "overrides.xlsx", {(label, part): (mark, "")})

    def import_marks(self):
        identifier, _, _, grade, _, _, _, modified, comment = COLUMNS[self.language]
        by_identifier = {f"Participant {record.id}": record for record in self.records.values()}
        for path in sorted(self.quiz.out.glob("import_*.csv")):
            self.wait()
            for row in csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))):
                record = by_identifier[row[identifier]]
                dated = datetime.fromisoformat(row[modified]).timestamp()
                if record.modified and record.modified.timestamp() > dated + 60:
                    continue  # the grade record is newer than the row
                if not record.modified or float(row[grade]) != (record.grade or 0):
                    record.grade, record.modified = round(float(row[grade]), 5), self.now
                if row.get(comment, record.comment) != record.comment:
                    record.comment, record.modified = row[comment], self.now

    def upload_feedback(self):
        by_id = {record.id: record for record in self.records.values()}
        for name, text in unzipped(self.quiz.out / "feedback.zip").items():
            record = by_id[int(name.split("_")[1])]
            record.feedback_file, record.modified = text, self.wait()

    def round(self, *options):
        """The manual's order: download the worksheet, run, import, and upload the feedback."""
        self.download_worksheet()
        said = self.mark(*options)
        self.import_marks()
        self.upload_feedback()
        return said

    @property
    def grades(self):
        return [record.grade for record in self.records.values()]


def class_of_three(quiz, **settings):
    """Ann is right, Bob is wrong, and Cem hands in nothing. The zip is downloaded."""
    moodle = Moodle(quiz, "Ann", "Bob", "Cem", **settings)
    moodle.hand_in("Ann")
    moodle.hand_in("Bob", "return 0")
    moodle.download_zip()
    return moodle
