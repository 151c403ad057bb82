"""Which rows of a gradebook belong to each student or group that handed something in."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass, field

from pu_study.course.platforms.exports import Export
from pu_study.course.platforms.names import Student, words

# A student's own folder may be named after any of these.
OTHER_IDS = ["SIS User ID", "SIS Login ID", "ID number", "Username", "Email address"]
# What a name may lose or gain on its way into the name of Moodle's folder.
NOT_IN_A_FOLDER = re.compile(r"""amp;|[&<>"`|':\\/*?_\s]""")


@dataclass
class Roster:
    """``under_other_name`` holds those whose id is in the gradebook with another name, and that row."""

    rows: dict[Student, list[int]] = field(default_factory=dict)
    under_other_name: dict[Student, int] = field(default_factory=dict)


def as_in_a_folder(name: str) -> str:
    # Bytes that are no UTF-8 come from a worksheet that Excel has saved.
    if re.search("[\udc80-\udcff]", name):
        name = name.encode("utf-8", "surrogateescape").decode("cp1252", "replace")
    return NOT_IN_A_FOLDER.sub("", unicodedata.normalize("NFC", name)).casefold()


def have_same_words(one: str, other: str) -> bool:
    return sorted(words(one).split()) == sorted(words(other).split()) != []


def groups_in(export: Export, students: Collection[Student]) -> dict[int, str]:
    """Each row's group on Moodle. In any language, it is one of the two columns before the grade."""
    table, grade = export.table, min(export.marks)
    folders = [as_in_a_folder(student.name) for student in students]

    def names_a_folder(column: int) -> bool:
        groups = {as_in_a_folder(table.get(row, column)) for row in export.students} - {""}
        return any(f"{folder}-".startswith(f"{group}-") for folder in folders for group in groups)

    candidates = [column for column in (grade - 1, grade - 2) if column > export.name_column]
    column = table.column("Group") or next(filter(names_a_folder, candidates), None)
    return {row: table.get(row, column) for row in export.students if table.get(row, column)}


def bears_the_name(student: Student, export: Export, row: int, group: str) -> bool:
    """A folder may also be called Participant, in blind marking, or Group-Name, by an older Moodle."""
    name = export.table.get(row, export.name_column)
    anonymous = export.table.get(row, export.table.column("Identifier") or 0).removesuffix(student.id)
    return have_same_words(student.name, name) or as_in_a_folder(student.name) in map(
        as_in_a_folder, [name, anonymous, f"{group}-{name}"]
    )


def rows_for_a_folder(folder: str, export: Export) -> list[int]:
    """Its name must fit one row only."""
    table, columns = export.table, [export.table.column(name) for name in OTHER_IDS]
    by_id = [
        row
        for row, id_ in export.students.items()
        for known in [[id_, *(table.get(row, column).casefold() for column in columns)]]
        if folder.casefold() in [*known, *(one.partition("@")[0] for one in known)]
    ]
    rows = by_id or [
        row for row in export.students if have_same_words(folder, table.get(row, export.name_column))
    ]
    return rows if len(rows) == 1 else []


def find_rows(students: Collection[Student], export: Export) -> Roster:
    """A platform's student is found by id, and never by name alone. Moodle's group is found by its name."""
    is_moodle, roster, agreeing = export.platform == "Moodle", Roster(), 0
    groups = groups_in(export, students) if is_moodle else {}
    in_folders = {row: as_in_a_folder(group) for row, group in groups.items()}
    for student in students:
        rows = [row for row, id_ in export.students.items() if id_ == student.id][:1]
        name = as_in_a_folder(student.name)
        if student.platform != export.platform:
            rows = [] if student.platform else rows_for_a_folder(student.id, export)
        elif members := [row for row in groups if in_folders[row] == name]:
            rows = members if len({groups[row] for row in members}) == 1 else []
        elif is_moodle and rows and not bears_the_name(student, export, rows[0], groups.get(rows[0], "")):
            roster.under_other_name[student] = rows.pop()
        roster.rows[student] = rows
        agreeing += bool(student.platform and rows)
    if len(roster.under_other_name) > agreeing:
        student, row = next(iter(roster.under_other_name.items()))
        raise ValueError(
            f"The worksheet seems to be of another assignment, since most names differ: {student.label} "
            f"is {export.who(row)} there. Download both from the same one, and give them as they are."
        )
    return roster
