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
UNDECODED_BYTE = re.compile("[\udc80-\udcff]")


@dataclass
class Roster:
    """The gradebook's rows for each student or group. The list is empty if they are not clear.

    ``under_other_name`` has the row of a student whose id is in the gradebook with another name.
    ``possible_uploaders`` has the members of Moodle's default group, if any of several may have uploaded.
    ``groups`` has the name of each row's group, if students hand in as groups on Moodle.
    """

    rows: dict[Student, list[int]] = field(default_factory=dict)
    under_other_name: dict[Student, int] = field(default_factory=dict)
    possible_uploaders: dict[Student, list[int]] = field(default_factory=dict)
    groups: dict[int, str] = field(default_factory=dict)


def decoded(name: str) -> str:
    """Return a name with its accents restored, if Excel saved the export in the encoding of Windows."""
    if UNDECODED_BYTE.search(name):
        return name.encode("utf-8", "surrogateescape").decode("cp1252", "replace")
    return name


def comparable(name: str) -> str:
    """Return a name without all that may differ between Moodle's worksheet and its folders."""
    name = unicodedata.normalize("NFC", decoded(name))
    return NOT_IN_A_FOLDER.sub("", name).casefold()


def have_same_words(one: str, other: str) -> bool:
    """Say whether two names are the same but for their order, as "Lee, Ann" and "ann_lee" are."""
    words_of_one = sorted(words(one).split())
    words_of_other = sorted(words(other).split())
    return bool(words_of_one) and words_of_one == words_of_other


def find_group_column(export: Export, students: Collection[Student]) -> int | None:
    """Return Moodle's column "Group". In any language, it is one of the two columns before the grade."""
    if titled := export.table.column("Group"):
        return titled
    folders = [comparable(student.name) for student in students]
    (grade_column,) = export.mark_columns
    for column in grade_column - 1, grade_column - 2:
        if column <= export.name_column:
            continue
        groups = {comparable(export.table.get(row, column)) for row in export.students} - {""}
        # A folder is named after its group, or is "Group-Name" in an older Moodle.
        if any(f"{folder}-".startswith(f"{group}-") for folder in folders for group in groups):
            return column
    return None


def find_groups(export: Export, students: Collection[Student]) -> dict[int, str]:
    """Return the name of the group for each row that has one."""
    if export.platform != "Moodle":
        return {}
    column = find_group_column(export, students)
    groups = {row: export.table.get(row, column) for row in export.students}
    return {row: group for row, group in groups.items() if group}


def has_name_of_row(student: Student, export: Export, row: int, group: str) -> bool:
    """Say whether the name on a student's folder is one that Moodle would give to this row."""
    name = export.table.get(row, export.name_column)
    identifier = export.table.get(row, export.table.column("Identifier") or 0)
    anonymous_name = identifier.removesuffix(student.id)  # "Participant"
    name_in_older_moodle = f"{group}-{name}"
    possible_names = [comparable(one) for one in (name, anonymous_name, name_in_older_moodle)]
    return have_same_words(student.name, name) or comparable(student.name) in possible_names


def rows_for_name(name: str, export: Export) -> list[int]:
    """Return the one row that a folder's name fits, or no row if it fits none or several.

    It may be an id, a login, an e-mail address or the part before its @, or else the student's name.
    """
    id_columns = [export.table.column(title) for title in OTHER_IDS]
    rows = []
    for row, platform_id in export.students.items():
        ids = [platform_id, *(export.table.get(row, column).casefold() for column in id_columns)]
        ids += [id_.partition("@")[0] for id_ in ids]
        if name.casefold() in ids:
            rows.append(row)
    if not rows:
        names = {row: export.table.get(row, export.name_column) for row in export.students}
        rows = [row for row in names if have_same_words(name, names[row])]
    return rows if len(rows) == 1 else []


def add_group(roster: Roster, group: Student, members: list[int], export: Export) -> None:
    """Give a group on Moodle the rows of its members."""
    spellings = {roster.groups[row] for row in members}
    if len(spellings) > 1:  # such as "Team 1" and "Team_1", whose folders have the same name
        members = []
    elif group.is_default_group:
        # These students are in no group, and did not work together. Only the uploader has earned the mark.
        members = [row for row in members if export.has_handed_in(row)]
        if len(members) > 1:
            roster.possible_uploaders[group] = members
            members = []
    roster.rows[group] = members


def add_student(roster: Roster, student: Student, export: Export) -> None:
    """Give a platform's student the row with their id. On Moodle the name must agree too."""
    roster.rows[student] = []
    for row, id_ in export.students.items():
        if id_ != student.id:
            continue
        group = roster.groups.get(row, "")
        if export.platform == "Moodle" and not has_name_of_row(student, export, row, group):
            roster.under_other_name[student] = row
        else:
            roster.rows[student] = [row]
        return


def find_rows(students: Collection[Student], export: Export) -> Roster:
    """Match students with rows. A platform's student is found by id, and never by name alone."""
    roster = Roster(groups=find_groups(export, students))
    group_names = {row: comparable(group) for row, group in roster.groups.items()}
    for student in students:
        name = comparable(student.name)
        members = [row for row, group in group_names.items() if group == name]
        if not student.platform:
            roster.rows[student] = rows_for_name(student.id, export)
        elif student.platform != export.platform:
            roster.rows[student] = []
        elif members:
            add_group(roster, student, members, export)
        else:
            add_student(roster, student, export)

    n_found = sum(1 for student in students if student.platform and roster.rows[student])
    if len(roster.under_other_name) > n_found:
        student, row = next(iter(roster.under_other_name.items()))
        raise ValueError(
            f"The worksheet seems to be of another assignment, since most names differ: {student.label} "
            f"is {export.who(row)} there. Download both from the same one, and give them as they are."
        )
    return roster
