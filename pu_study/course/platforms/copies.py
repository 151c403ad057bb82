"""Ranking a student's copies of one assignment, to tell which of them is their answer."""

from pathlib import Path
from typing import NamedTuple

from pu_study.course.handouts.cells import Notebook, is_as_given, origins
from pu_study.course.handouts.program import attempts_at
from pu_study.course.handouts.sources import Source
from pu_study.course.platforms.names import COPY_NUMBER, NOTEBOOK, HandedIn, Student
from pu_study.course.platforms.recognition import LEAST_SHARE, share_of_cells_found


class UploadOrder(NamedTuple):
    """Where a file comes among a student's uploads. The greater is the later."""

    canvas_file_id: int  # Canvas numbers all uploads in order. It is 0 elsewhere.
    copy_number: int  # the 2 in "work (2).ipynb" or "work-2.ipynb", or 0


class CopyRank(NamedTuple):
    """How good a claim a copy has to be the student's answer. The greater rank wins.

    Ranks are compared field by field from the top, so a field matters only if all above it are equal.
    """

    # 1. The untouched handout comes last, even after a file that cannot be read. The work may be in that
    #    file, and marking the handout would then give a 0 that is wrong.
    differs_from_handout: bool
    # 2. A notebook in which some task is attempted beats one in which none is seen.
    has_answers: bool
    # 3. If no copy shows an answer, a file that cannot be read may still hold one. So it beats a notebook
    #    that was changed, but not answered.
    may_have_answers: bool
    # 4. The whole assignment beats a scrap that has under ``LEAST_SHARE`` of its answer and check cells.
    is_whole_assignment: bool
    # 5. Among copies that are alike so far, the latest upload counts.
    upload_order: UploadOrder
    # 6. If the order is unknown, the file with the handout's name beats "draft.ipynb".
    has_handouts_name: bool
    # 7. A file beats one that lies deeper, as in "backup/". This is minus the length of its path.
    nearness_to_top: int


def upload_order(file: HandedIn, student: Student) -> UploadOrder:
    """Return a file's place among its student's uploads. Only a platform's download tells it.

    The order comes from the file's name alone, and its date is not used. On Moodle, which gives no file ids,
    two files with no copy number therefore tie.
    """
    stem = Path(NOTEBOOK.sub(".ipynb", file.name)).stem
    number = COPY_NUMBER.search(stem)
    copy_number = int(number[1]) if number and student.platform else 0
    return UploadOrder(file.file_id, copy_number)


def has_answers(notebook: Notebook, source: Source) -> bool:
    """Say whether the student attempted at least one of the source's tasks or questions."""
    came_from = origins(notebook, source)
    answer_parts = [part for part in source.parts if part.is_answer]
    return any(attempts_at(part, notebook.cells, came_from) for part in answer_parts)


def is_untouched(notebook: Notebook, source: Source) -> bool:
    """Say whether the notebook is just the handout: each cell is either as it was given, or empty."""
    for cell, part in zip(notebook.cells, origins(notebook, source), strict=True):
        is_empty = not cell.text.strip() and not cell.pictures
        is_unchanged = part is not None and is_as_given(cell, part)
        if not is_empty and not is_unchanged:
            return False
    return True


def rank_copy(notebook: Notebook | None, file: HandedIn, student: Student, source: Source) -> CopyRank:
    """Return the rank of one copy. ``notebook`` is None if the file cannot be read as this assignment."""
    if notebook is None:
        differs_from_handout = True
        is_answered = False
        is_whole_assignment = False
    else:
        differs_from_handout = not is_untouched(notebook, source)
        is_answered = has_answers(notebook, source)
        is_whole_assignment = share_of_cells_found(notebook, source) >= LEAST_SHARE

    return CopyRank(
        differs_from_handout=differs_from_handout,
        has_answers=is_answered,
        may_have_answers=is_answered or notebook is None,
        is_whole_assignment=is_whole_assignment,
        upload_order=upload_order(file, student),
        has_handouts_name=NOTEBOOK.sub("", file.name) == source.name,
        nearness_to_top=-len(file.upload.path),
    )
