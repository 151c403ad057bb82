"""Students, their files, and the names that Canvas and Moodle give to those files."""

import re
import unicodedata
from dataclasses import dataclass, field

from pu_study.course.platforms.uploads import Upload

NOTEBOOK = re.compile(r"\.ipynb(\.txt|\.json)?$", re.IGNORECASE)  # some browsers add an ending
OTHER_WORK = re.compile(r"\.(py|pdf|html?|zip)$", re.IGNORECASE)  # often handed in in place of a notebook
COPY_NUMBER = re.compile(
    r"(?:-| ?\(|_)(\d{1,2})\)?$"
)  # Canvas adds "-1" to a second file, and a browser " (1)"

# Moodle: "Ann Lee_12_assignsubmission_file", as a folder or followed by "_" and the student's name for the file.
# The id is a participant's or a group's. The default group has none.
MOODLE = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_(?:file|onlinetext)_?(?P<original>.*)")

# Canvas: "leeann_LATE_12_9001_work.ipynb", where 12 is the student's id and 9001 is the file's.
# A typed-in submission has no file id, and an anonymous one has no name.
AFTER_THE_NAME = (
    r"(?P<late>(?:LATE|late)_)?(?P<id>\d+|anon_[A-Za-z0-9]{5})_"
    r"(?:(?P<file_id>\d+)_(?P<original>.+)|(?:text|link)\.html)"
)
CANVAS = re.compile(rf"(?:(?P<name>.*?)_)??{AFTER_THE_NAME}")
# Canvas leaves a number at the end of a name, as in the group Team_1, where it looks like an id.
CANVAS_NUMBERED = re.compile(rf"(?P<name>(?:.*?_)??\d+)_{AFTER_THE_NAME}")

LONGEST_NAME = 60  # so that it fits in a file's name, at three bytes a letter


@dataclass(frozen=True)
class Student:
    """A student or a group. Two are the same if their id and platform are, since a name can change.

    ``label`` is what the sheets and messages call them, such as "Ann Lee (12)". A student's own folder has no
    platform, and its name is the id.
    """

    label: str = field(compare=False)
    id: str
    platform: str = ""
    name: str = field(default="", compare=False)

    @property
    def is_hidden_by_canvas(self) -> bool:
        return self.platform == "Canvas" and self.id.startswith("anon_")

    @property
    def is_default_group(self) -> bool:
        """Whether this is the folder that Moodle makes for all who are in no group. It has no id."""
        return self.platform == "Moodle" and not self.id.isdigit()


@dataclass(frozen=True)
class HandedIn:
    """A file that is known to be some student's."""

    upload: Upload
    name: str  # the student's name for the file
    file_id: int = 0  # Canvas's id for the upload
    is_late: bool = False
    given_name: str = ""  # the platform's name for the file, or for the folder or zip that holds it

    @property
    def display_name(self) -> str:
        """The student's name for the file, or the platform's if the text was typed in."""
        return self.name or self.upload.path[-1]

    @property
    def possible_labels(self) -> set[str]:
        """The labels that a run may have given its owner, depending on how it read Canvas's name."""
        return {student_on("Canvas", reading).label for reading in canvas_readings(self.given_name)}


def list_names(files: list[HandedIn]) -> str:
    return ", ".join(file.display_name for file in files)


def words(text: str) -> str:
    """Return the words of a text in lower case, with one space between them and no punctuation."""
    text = unicodedata.normalize("NFC", text).casefold()
    return " ".join(re.findall(r"[^\W_]+", text))


def has_phrase(text: str, phrase: str) -> bool:
    """Say whether a text has the whole words of a phrase in a row, as "Week 1: A neighbours" has "a_neighbours"."""
    return f" {words(phrase)} " in f" {words(text)} "


def student_on(platform: str, match: re.Match[str]) -> Student:
    """Return the student that a file's name stands for, given its match with the platform's pattern."""
    name = match["name"] or ""
    short_name = name[:LONGEST_NAME]
    if not match["id"]:
        return Student(short_name, name, platform, name)
    label = f"{short_name} ({match['id']})".strip()
    return Student(label, match["id"], platform, name)


def id_in(label: str) -> str | None:
    """Return the id in a label such as "Ann Lee (12)", or None if it has none."""
    match = re.search(r"\((\w+)\)$", label)
    return match[1] if match else None


def current_label(label: str) -> str:
    """Return a label in today's form. The first release labelled Moodle's students with their folder's whole name."""
    match = MOODLE.fullmatch(label)
    return student_on("Moodle", match).label if match else label


def canvas_readings(name: str) -> list[re.Match[str]]:
    """Return the ways to read a name as one of Canvas's: none, one, or two.

    "team_1_205_9001_work.ipynb" has two. It is from "team" with the id 1, or from "team_1" with the id 205.
    """
    plain = CANVAS.fullmatch(name)
    if not plain:
        return []
    numbered = CANVAS_NUMBERED.fullmatch(name)
    if numbered and numbered.end("name") == plain.end("id") and not plain["late"]:
        return [plain, numbered]
    return [plain]
