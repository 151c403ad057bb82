"""Each student's feedback, as text files and as the zip that a platform takes back. It holds no flag."""

import io
import textwrap
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import nbformat

from pu_study.course.platforms.names import MOODLE, NOTEBOOK, HandedIn, Student
from pu_study.course.platforms.submissions import Marked

FILE_NAME = "feedback.txt"


def heading(assignment: str) -> str:
    return f"Feedback on {assignment}"


def texts_of(reports: Sequence[Marked]) -> dict[Student, str]:
    parts: dict[Student, list[str]] = defaultdict(list)
    for report in reports:
        parts[report.submission.student] += [f"{report.for_student}\n"] * bool(report.for_student)
    return {student: "\n".join(texts) for student, texts in parts.items()}


def write_texts(reports: Sequence[Marked], folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for student, text in texts_of(reports).items():
        (folder / f"{student.label}.txt").write_text(text or "Nothing was marked.\n", encoding="utf-8")


def zipped(files: dict[str, bytes]) -> bytes:
    with ZipFile(content := io.BytesIO(), "w") as archive:
        for name, file in files.items():
            member = ZipInfo(name)  # with no date, so that a rerun gives the same bytes
            member.external_attr = 0o644 << 16
            archive.writestr(member, file, ZIP_DEFLATED)
    return content.getvalue()


def for_canvas(file: HandedIn, text: str) -> tuple[str, bytes] | None:
    """Canvas shows the feedback under the name of the student's upload, so it must be a file of that kind."""
    name = file.given_name
    if NOTEBOOK.search(name):
        cell = nbformat.v4.new_markdown_cell(textwrap.indent(text, "    "), id="feedback")
        return name, nbformat.writes(nbformat.v4.new_notebook(cells=[cell])).encode()
    if name.lower().endswith(".zip"):
        return name, zipped({FILE_NAME: text.encode()})
    if name.lower().endswith(".py"):
        return name, textwrap.indent(text, "# ").encode()
    return None


def for_moodle(file: HandedIn, text: str) -> tuple[str, bytes] | None:
    """Moodle reads the id in the name, so it takes nothing back for the default group."""
    match = MOODLE.fullmatch(file.given_name)
    if not match or not match["id"]:
        return None
    start = file.given_name.removesuffix(match["original"]) if match["original"] else f"{file.given_name}/"
    return start + FILE_NAME, text.encode()


def write_zip(reports: Sequence[Marked], path: Path) -> None:
    uploads: dict[Student, list[HandedIn]] = defaultdict(list)
    for one in (report.submission for report in reports):
        uploads[one.student] += one.files
    is_for_a_platform = any(student.platform for student in uploads)
    files, left_out = {}, []
    for student, text in texts_of(reports).items():
        pack = {"Canvas": for_canvas, "Moodle": for_moodle}.get(student.platform)
        packed = next(filter(None, (pack(file, text) for file in uploads[student])), None) if pack else None
        if not is_for_a_platform:
            packed = f"{student.label}/{FILE_NAME}", text.encode()
        if text and packed:
            files[packed[0]] = packed[1]
        elif text:
            left_out.append(student.label)
    path.write_bytes(zipped(files))
    print(f"Wrote {path}, with {len(files)} files of feedback.")
    for label in left_out:
        print(f"  The platform cannot take a file for {label}. See {path.with_suffix('') / label}.txt.")
