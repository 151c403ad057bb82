"""Telling whose each file is, in a download from Canvas or Moodle, or in a folder for each student."""

import re
import warnings
from collections import defaultdict
from collections.abc import Collection, Mapping

from pu_study.course.platforms.names import (
    LONGEST_NAME,
    MOODLE,
    NOTEBOOK,
    OTHER_WORK,
    HandedIn,
    Student,
    canvas_readings,
    student_on,
    words,
)
from pu_study.course.platforms.uploads import Upload

MOST_DIGITS_IN_A_NAME = 2
LONGEST_FOLDER_NAME = 4 * LONGEST_NAME
NBGRADER_FOLDER = "submitted"

Folder = tuple[str, ...]
Owners = dict[Upload, tuple[Student, HandedIn]]


def owners_on_moodle(uploads: list[Upload]) -> Owners:
    """Return the owner of each upload that has one of Moodle's names, or lies in a folder or zip that has."""
    owners = {}
    for upload in uploads:
        file_name = upload.path[-1]
        for name in upload.path:
            if match := MOODLE.fullmatch(name):
                students_name = match["original"] if name == file_name else file_name
                owners[upload] = student_on("Moodle", match), HandedIn(upload, students_name, given_name=name)
                break
    return owners


def read_canvas_name(name: str, enrolled: Mapping[str, str]) -> re.Match[str] | None:
    """Return the right reading of one of Canvas's names, or None if it is not one.

    ``enrolled`` maps each id in Canvas's export to its student's name.
    """
    readings = canvas_readings(name)
    if not readings:
        return None
    if len(readings) == 1:
        return readings[0]

    plain, numbered = readings
    if plain["id"] in enrolled:
        name_in_files = words(enrolled[plain["id"]]).replace(" ", "")
        if name_in_files == plain["name"]:
            return plain
    if numbered["id"] in enrolled:
        return numbered
    # The export cannot tell. A short number is more likely a part of the name than an id.
    return numbered if len(plain["id"]) <= MOST_DIGITS_IN_A_NAME else plain


def owners_on_canvas(uploads: list[Upload], enrolled: Mapping[str, str]) -> Owners:
    """Return the owner of each upload that has one of Canvas's names, or lies in a zip that has."""
    by_folder: dict[Folder, Owners] = defaultdict(dict)
    for upload in uploads:
        for depth, name in enumerate(upload.path):
            is_the_file = depth == len(upload.path) - 1
            if not is_the_file and not name.lower().endswith(".zip"):
                continue
            if match := read_canvas_name(name, enrolled):
                students_name = match["original"] if is_the_file else upload.path[-1]
                file = HandedIn(
                    upload,
                    students_name or "",
                    file_id=int(match["file_id"] or 0),
                    is_late=bool(match["late"]),
                    given_name=name,
                )
                folder = upload.path[:depth]
                by_folder[folder][upload] = student_on("Canvas", match), file
                break

    # In one student's own folder, a name such as "hw_1_2_final.ipynb" looks like Canvas's only by chance.
    owners: Owners = {}
    for folder, found in by_folder.items():
        students = {student for student, _ in found.values()}
        is_at_the_top = not folder
        if is_at_the_top or "submissions" in folder[-1].lower() or len(students) > 1:
            owners |= found
    return owners


def find_class_folder(uploads: list[Upload], assignments: Collection[str], top: str) -> Folder:
    """Return the folder that holds a folder for each student. It is empty if they lie at the top.

    It may be nbgrader's "submitted", or a single folder that is wrapped around all the others.
    """
    paths = [upload.path for upload in uploads if NOTEBOOK.search(upload.path[-1])]
    for path in paths:
        if NBGRADER_FOLDER in path[:2] and len(path) > 2:
            return path[: path.index(NBGRADER_FOLDER) + 1]

    first_folders = {path[0] for path in paths}
    if top == NBGRADER_FOLDER or len(first_folders) != 1:
        return ()
    # The single folder is one student's own if it holds a notebook, or a folder named after an assignment.
    is_wrapper = all(len(path) > 2 and path[1] not in assignments for path in paths)
    return tuple(first_folders) if is_wrapper else ()


def owners_by_folder(uploads: list[Upload], assignments: Collection[str], top: str) -> Owners:
    """Return the owner of each upload in a layout of STUDENT/NOTEBOOK or STUDENT/ASSIGNMENT/NOTEBOOK."""
    class_folder = find_class_folder(uploads, assignments, top)
    depth = len(class_folder)
    owners = {}
    for upload in uploads:
        is_in_a_students_folder = upload.path[:depth] == class_folder and len(upload.path) > depth + 1
        if is_in_a_students_folder:
            name = upload.path[depth].removesuffix(".zip")
            owners[upload] = Student(name[:LONGEST_FOLDER_NAME], name), HandedIn(upload, upload.path[-1])
    return owners


def added_by_hand(uploads: list[Upload], from_platform: Owners) -> list[Upload]:
    """Return the work that came by another way, and was put beside the platform's files in a folder of its own.

    A folder's notebooks are taken. Only if it has none are its other kinds of work.
    """
    platforms_folders = {upload.path[0] for upload in from_platform}
    beside = [upload for upload in uploads if upload.path[0] not in platforms_folders]
    notebooks = [upload for upload in beside if NOTEBOOK.search(upload.path[-1])]
    folders_with_notebook = {upload.path[0] for upload in notebooks}
    without_notebook = [upload for upload in beside if upload.path[0] not in folders_with_notebook]
    return notebooks + [upload for upload in without_notebook if OTHER_WORK.search(upload.path[-1])]


def files_by_student(
    uploads: list[Upload], assignments: Collection[str], top: str, enrolled: Mapping[str, str]
) -> dict[Student, list[HandedIn]]:
    """Return each student's files. ``top`` is the name of the folder or zip that holds the uploads."""
    owners = owners_on_canvas(uploads, enrolled) | owners_on_moodle(uploads)
    if owners:
        owners |= owners_by_folder(added_by_hand(uploads, owners), assignments, NBGRADER_FOLDER)
    else:
        owners = owners_by_folder(uploads, assignments, top)

    # The other notebooks in nbgrader's course folder are the instructor's own, and need no warning.
    is_course_folder = any(NBGRADER_FOLDER in upload.path for upload in owners)
    for upload in uploads:
        if upload not in owners and NOTEBOOK.search(upload.path[-1]) and not is_course_folder:
            warnings.warn(f"{'/'.join(upload.path)} names no student, and is left out.", stacklevel=1)

    files = defaultdict(list)
    for student, file in owners.values():
        files[student].append(file)
    return files
