"""Each student's feedback, as text files and as the zip that a platform takes back. It holds no flag."""

import io
import textwrap
from collections import defaultdict
from collections.abc import Collection, Sequence
from math import isnan
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import nbformat

from pu_study.course.platforms.names import MOODLE, NOTEBOOK, HandedIn, Student
from pu_study.course.platforms.submissions import Marked
from pu_study.course.platforms.uploads import safe_name

FILE_NAME = "feedback.txt"
READABLE_BY_ALL = 0o644 << 16  # a zip keeps a file's permissions in the upper half of its attributes

NamedFile = tuple[str, bytes]


def heading(assignment: str) -> str:
    return f"Feedback on {assignment}"


def texts_by_student(reports: Sequence[Marked]) -> dict[Student, str]:
    """Return each student's feedback on all their assignments, which is empty if nothing was marked."""
    parts: dict[Student, list[str]] = {}
    for report in reports:
        students_parts = parts.setdefault(report.submission.student, [])
        if report.for_student:
            students_parts.append(f"{report.for_student}\n")
    return {student: "\n".join(texts) for student, texts in parts.items()}


def write_texts(reports: Sequence[Marked], folder: Path) -> None:
    """Write each student's feedback so far, for the instructor to read."""
    folder.mkdir(exist_ok=True)
    for student, text in texts_by_student(reports).items():
        path = folder / f"{safe_name(student.label)}.txt"
        path.write_text(text or "Nothing was marked.\n", encoding="utf-8")


def zipped(files: dict[str, bytes]) -> bytes:
    """Return a zip of these files, given by their names."""
    content = io.BytesIO()
    with ZipFile(content, "w") as archive:
        for name, file in files.items():
            member = ZipInfo(name)  # with no date, so that a rerun gives the same bytes
            member.external_attr = READABLE_BY_ALL
            archive.writestr(member, file, ZIP_DEFLATED)
    return content.getvalue()


def file_for_canvas(uploads: list[HandedIn], text: str) -> NamedFile | None:
    """Return the feedback as a file of the kind that the student uploaded, or None if we can write no such file.

    Canvas shows the feedback under the name of the student's upload, so it must open as that kind of file.
    """
    for upload in uploads:
        name = upload.given_name
        if NOTEBOOK.search(name):
            cell = nbformat.v4.new_markdown_cell(textwrap.indent(text, "    "), id="feedback")
            notebook = nbformat.v4.new_notebook(cells=[cell])
            return name, nbformat.writes(notebook).encode()
        if name.lower().endswith(".zip"):
            return name, zipped({FILE_NAME: text.encode()})
        if name.lower().endswith(".py"):
            return name, textwrap.indent(text, "# ").encode()
    return None


def file_for_moodle(student: Student, uploads: list[HandedIn], text: str) -> NamedFile | None:
    """Return the feedback under a name that holds the student's id, or None for the default group, which has none."""
    if student.is_default_group:
        return None
    # The name for a student who uploaded nothing. Moodle splits it at each underscore.
    name = safe_name(student.name).replace("_", " ")
    prefix = f"{name}_{student.id}_assignsubmission_file/"
    match = MOODLE.fullmatch(uploads[0].given_name) if uploads else None
    if match and match["original"]:  # a download with no folders
        prefix = match.string.removesuffix(match["original"])
    elif match:
        prefix = f"{match.string}/"
    return prefix + FILE_NAME, text.encode()


def write_zip(reports: Sequence[Marked], path: Path, held_back: Collection[tuple[Student, str]]) -> None:
    """Write the zip of feedback for the platform. A student gets feedback only together with a mark.

    ``held_back`` has each student and assignment whose total is sure, but does not go into the gradebook.
    """
    ready, waiting = [], []
    uploads: dict[Student, list[HandedIn]] = defaultdict(list)
    for report in reports:
        submission = report.submission
        if not isnan(report.total) and (submission.student, submission.assignment) not in held_back:
            ready.append(report)
            uploads[submission.student] += submission.files
        elif report.for_student:
            waiting.append(submission.student.label)

    is_for_a_platform = any(report.submission.student.platform for report in reports)
    files, left_out = {}, []
    for student, text in texts_by_student(ready).items():
        file: NamedFile | None = None
        if student.platform == "Canvas":
            file = file_for_canvas(uploads[student], text)
        elif student.platform == "Moodle":
            file = file_for_moodle(student, uploads[student], text)
        elif not is_for_a_platform:
            file = f"{safe_name(student.label)}/{FILE_NAME}", text.encode()

        if file:
            name, content = file
            files[name] = content
        else:
            left_out.append(student.label)

    path.write_bytes(zipped(files))
    print(f"Wrote {path}, with {len(files)} files of feedback.")
    for label in dict.fromkeys(waiting):
        print(f"  Held back with the mark: {label}")
    for label in left_out:
        print(
            f"  The platform cannot take a file for {label}. See {path.with_suffix('') / safe_name(label)}.txt."
        )
