"""Telling whose each file is, from the names that Canvas, Moodle and nbgrader give them."""

import re
import unicodedata
import warnings
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from pu_study.course.platforms.uploads import Upload

NOTEBOOK = re.compile(r"\.ipynb(\.txt|\.json)?$", re.IGNORECASE)  # some browsers add an ending
# The id is a participant's or a group's. The default group has none.
MOODLE = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_(?:file|onlinetext)_?(?P<original>.*)")
# A typed-in submission has no file id, and an anonymous one has no name.
AFTER_THE_NAME = (
    r"(?P<late>(?:LATE|late)_)?(?P<id>\d+|anon_[A-Za-z0-9]{5})_"
    r"(?:(?P<file_id>\d+)_(?P<original>.+)|(?:text|link)\.html)"
)
CANVAS = re.compile(rf"(?:(?P<name>.*?)_)??{AFTER_THE_NAME}")
# Canvas leaves a number at the end of a name, as in the group Team_1, where it looks like an id.
CANVAS_NUMBERED = re.compile(rf"(?P<name>(?:.*?_)??\d+)_{AFTER_THE_NAME}")
MOST_DIGITS_IN_A_NAME = 2
WORK = re.compile(r"\.(py|pdf|html?|zip)$", re.IGNORECASE)  # what is often handed in for a notebook
LONGEST_NAME = 60  # so that it fits in a file's name, at three bytes a letter


@dataclass(frozen=True)
class Student:
    """``label`` stands in the marks. It holds the platform's id, which tells namesakes apart."""

    label: str = field(compare=False)
    id: str
    platform: str = ""
    name: str = field(default="", compare=False)

    @property
    def is_hidden_by_canvas(self) -> bool:
        return self.platform == "Canvas" and self.id.startswith("anon_")

    @property
    def is_default_group(self) -> bool:
        """Say whether this is the folder that Moodle makes for all who are in no group. It has no id."""
        return self.platform == "Moodle" and not self.id.isdigit()


@dataclass(frozen=True)
class HandedIn:
    """``name`` is the student's name for the file. ``given_name`` is the platform's, for it or for what holds it."""

    upload: Upload
    name: str
    file_id: int = 0
    is_late: bool = False
    given_name: str = ""

    @property
    def possible_labels(self) -> set[str]:
        """What a run may have called its owner, depending on how it read Canvas's name."""
        return {student_on("Canvas", match).label for match in canvas_readings(self.given_name)}


def words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text).casefold()))


def student_on(platform: str, match: re.Match[str]) -> Student:
    name, id_ = match["name"] or "", match["id"]
    label = f"{name[:LONGEST_NAME]} ({id_})".strip() if id_ else name[:LONGEST_NAME]
    return Student(label, id_ or name, platform, name)


def id_in(label: str) -> str | None:
    match = re.search(r"\((\w+)\)$", label)
    return match[1] if match else None


def current_label(label: str) -> str:
    """A sheet may know a student of Moodle by the whole name of their folder."""
    match = MOODLE.fullmatch(label)
    return student_on("Moodle", match).label if match else label


def from_moodle(uploads: list[Upload]) -> dict[Upload, tuple[Student, HandedIn]]:
    found = {}
    for upload in uploads:
        if match := next(filter(None, map(MOODLE.fullmatch, upload.path)), None):
            name = match["original"] if match.string == upload.path[-1] else upload.path[-1]
            found[upload] = student_on("Moodle", match), HandedIn(upload, name, given_name=match.string)
    return found


def canvas_readings(name: str) -> list[re.Match[str]]:
    plain, numbered = CANVAS.fullmatch(name), CANVAS_NUMBERED.fullmatch(name)
    if plain and numbered and numbered.end("name") == plain.end("id") and not plain["late"]:
        return [plain, numbered]
    return [plain] if plain else []


def read_canvas_name(name: str, enrolled: Mapping[str, str]) -> re.Match[str] | None:
    """``enrolled`` maps each id in Canvas's export to its name. If it cannot tell, a short number is no id."""
    readings = canvas_readings(name)
    if len(readings) < 2:
        return next(iter(readings), None)
    plain, numbered = readings
    if plain["id"] in enrolled and words(enrolled[plain["id"]]).replace(" ", "") == plain["name"]:
        return plain
    return numbered if numbered["id"] in enrolled or len(plain["id"]) <= MOST_DIGITS_IN_A_NAME else plain


def from_canvas(uploads: list[Upload], enrolled: Mapping[str, str]) -> dict[Upload, tuple[Student, HandedIn]]:
    folders: dict[tuple[str, ...], dict[Upload, tuple[Student, HandedIn]]] = defaultdict(dict)
    for upload in uploads:
        # The file itself bears the name, or else the student's own zip does.
        for depth, name in enumerate(upload.path):
            is_file = depth == len(upload.path) - 1
            if (is_file or name.lower().endswith(".zip")) and (match := read_canvas_name(name, enrolled)):
                original = (match["original"] or "") if is_file else upload.path[-1]
                file = HandedIn(upload, original, int(match["file_id"] or 0), bool(match["late"]), name)
                folders[upload.path[:depth]][upload] = student_on("Canvas", match), file
                break
    # In a folder that is one student's own, such a name is a coincidence.
    return {
        upload: owned
        for folder, files in folders.items()
        if not folder or "submissions" in folder[-1].lower() or len({one for one, _ in files.values()}) > 1
        for upload, owned in files.items()
    }


def from_folders(
    uploads: list[Upload], assignments: Collection[str], top: str
) -> dict[Upload, tuple[Student, HandedIn]]:
    """STUDENT/NOTEBOOK or STUDENT/ASSIGNMENT/NOTEBOOK, maybe under "submitted" or one other folder."""
    paths = [upload.path for upload in uploads if NOTEBOOK.search(upload.path[-1])]
    root: tuple[str, ...] = ()
    if inside := next((path for path in paths if "submitted" in path[:2] and len(path) > 2), None):
        root = inside[: inside.index("submitted") + 1]
    elif top != "submitted" and len({path[0] for path in paths}) == 1:
        is_wrapper = all(len(path) > 2 and path[1] not in assignments for path in paths)
        root = paths[0][:1] if is_wrapper else ()
    return {
        upload: (Student(name[: 4 * LONGEST_NAME], name), HandedIn(upload, upload.path[-1]))
        for upload in uploads
        if upload.path[: len(root)] == root and len(upload.path) > len(root) + 1
        for name in [upload.path[len(root)].removesuffix(".zip")]
    }


def by_student(
    uploads: list[Upload], assignments: Collection[str], top: str, enrolled: Mapping[str, str]
) -> dict[Student, list[HandedIn]]:
    """``top`` is the name of the folder or zip that holds the uploads."""
    owned = from_canvas(uploads, enrolled) | from_moodle(uploads)
    rest = [upload for upload in uploads if upload not in owned]
    if not owned:
        owned = from_folders(rest, assignments, top)
    else:
        # Work that came by another way, and was put beside the platform's in a folder of its own.
        taken = {upload.path[0] for upload in owned}
        by_hand = [one for one in rest if one.path[0] not in taken and NOTEBOOK.search(one.path[-1])]
        taken |= {upload.path[0] for upload in by_hand}
        by_hand += [one for one in rest if one.path[0] not in taken and WORK.search(one.path[-1])]
        owned |= from_folders(by_hand, assignments, "submitted")
    is_course_folder = any("submitted" in upload.path for upload in owned)
    for upload in rest:
        if upload not in owned and NOTEBOOK.search(upload.path[-1]) and not is_course_folder:
            warnings.warn(f"{'/'.join(upload.path)} names no student, and is left out.", stacklevel=1)
    files = defaultdict(list)
    for student, file in owned.values():
        files[student].append(file)
    return files
