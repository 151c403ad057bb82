"""Gathering each written answer for the marker, from its own cell, from new cells and from pictures."""

import base64
import hashlib
import mimetypes
import re
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path

from pu_study.course.handouts.cells import Cell, Notebook, is_from, origins, resembles
from pu_study.course.handouts.sources import Part, Source, defined_in
from pu_study.course.platforms.names import HandedIn
from pu_study.course.platforms.submissions import Submission

HANDED_IN = "handed_in"
LONGEST_ANSWER = 30_000  # a cell of Excel holds 32,767 characters
LONGEST_SUFFIX = 10
INLINE_PICTURE = re.compile(r"data:(image/[\w.+-]+);base64,([A-Za-z0-9+/=]+)")
UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


def printable(text: str, limit: int) -> str:
    """Return a text without the characters that a spreadsheet refuses, and cut to ``limit`` characters."""
    return UNPRINTABLE.sub("", text)[:limit]


@dataclass(frozen=True)
class Answer:
    """A student's answer to a written question."""

    question: Part
    text: str  # all that the instructor should read
    in_its_cell: str  # the part that stands in the cell where it was asked for
    notebook: str  # the path of our copy of the student's notebook


class Folder:
    """The folder in which the instructor finds one student's files. Its paths lead from the folder of the marks."""

    def __init__(self, out: Path, student: str) -> None:
        self.out = out
        self.path = Path(HANDED_IN, student)

    def save(self, name: str, content: bytes) -> str:
        """Save a file, and return its path."""
        (self.out / self.path).mkdir(parents=True, exist_ok=True)
        (self.out / self.path / name).write_bytes(content)
        return (self.path / name).as_posix()

    def save_by_content(self, content: bytes, suffix: str) -> str:
        """Save a file under a digest of its content, so that an answer with another picture has another text."""
        digest = hashlib.sha256(content).hexdigest()[:12]
        return self.save(digest + suffix, content)

    def save_picture(self, media_type: str, content: str) -> str:
        """Save a picture from a notebook, and return its path. It is in base64, unless it is SVG."""
        try:
            image = content.encode() if "<svg" in content else base64.b64decode(content)
        except ValueError:
            return "a damaged picture"
        return self.save_by_content(image, mimetypes.guess_extension(media_type) or ".img")

    def save_document(self, file: HandedIn) -> str:
        """Save an uploaded file. Return its name with its path, or with the reason why it cannot be read."""
        name = file.display_name
        suffix = Path(name).suffix.lower()[:LONGEST_SUFFIX]
        try:
            path = self.save_by_content(file.upload.read(), suffix)
        except ValueError as error:
            return f"{name}: {error}"
        return f"{name}: {path}"

    def text_with_pictures(self, cell: Cell) -> str:
        """Save a cell's pictures, and return its text with their paths."""
        text = INLINE_PICTURE.sub(lambda match: self.save_picture(match[1], match[2]), cell.text)
        lines = [text]
        for media_type, content in cell.pictures:
            lines.append(f"[picture: {self.save_picture(media_type, content)}]")
        return "\n".join(lines).strip()


@dataclass
class Additions:
    """The cells that a student added: those beside each question, and the text cells anywhere else."""

    beside: dict[str, list[Cell]] = field(default_factory=dict)
    elsewhere: list[Cell] = field(default_factory=list)

    def text_cells_beside_any_question(self) -> list[Cell]:
        return [cell for cells in self.beside.values() for cell in cells if not cell.is_code]


def question_beside(part: Part, source: Source) -> Part | None:
    """Return the question that a cell added after this part would answer: the part itself, or the next one."""
    if part.is_question:
        return part
    for earlier, later in pairwise(source.parts):
        if earlier is part and later.is_question:
            return later
    return None


def without_given_text(cell: Cell, part: Part) -> Cell:
    """Return a given text cell with only the lines that the student typed into it."""
    lines = cell.text.replace(part.handed_out, "").splitlines()
    added_lines = [line for line in lines if line.strip() not in part.handed_out]
    return replace(cell, text="\n".join(added_lines))


def find_additions(notebook: Notebook, source: Source) -> Additions:
    """Return what the student wrote outside the cells for answers, in new cells or in given text."""
    names_of_tasks = {name for part in source.parts for name in part.defines}
    is_same_source = is_from(notebook, source)
    additions = Additions()
    question = None  # the one that the present cell stands beside
    for cell, part in zip(notebook.cells, origins(notebook, source), strict=True):
        if part:  # the cell was in the handout
            question = question_beside(part, source)
            if part.is_answer or part.is_code:
                continue
            # In a handout from another source, a given text may differ though the student typed nothing.
            # So it counts only if ours is whole in it, or if it stands beside a question and is quite unlike ours.
            has_given_text = part.handed_out in cell.text
            is_typed_over = question is not None and not resembles(cell, part)
            if not (is_same_source or has_given_text or is_typed_over):
                continue
            cell = without_given_text(cell, part)

        if not cell.text.strip() and not cell.pictures:
            continue
        answers_a_task = cell.is_code and bool(defined_in(cell.text) & names_of_tasks)
        if question and not answers_a_task:
            additions.beside.setdefault(question.name, []).append(cell)
        elif not cell.is_code:
            additions.elsewhere.append(cell)
    return additions


def answer_text(
    question: Part,
    own_cells: list[Cell],
    additions: Additions,
    documents: list[HandedIn],
    folder: Folder,
    *,
    is_last_question: bool,
) -> str:
    """Return all that may be the student's answer to a question, with a note on where each piece was found."""
    pieces = []
    for cell in own_cells:
        text = folder.text_with_pictures(cell)
        is_as_handed_out = text.split() == question.handed_out.split()
        if text and not is_as_handed_out:
            pieces.append(text)
    for cell in additions.beside.get(question.name, []):
        pieces.append(f"[added nearby]\n{folder.text_with_pictures(cell)}")

    # A question with no answer gets all that might be one. Otherwise stray text goes to the last question.
    is_blank = not pieces
    stray_cells = []
    if is_blank:
        pieces.append(question.handed_out if own_cells else "[its cell is gone]")
        stray_cells = additions.text_cells_beside_any_question() + additions.elsewhere
    elif is_last_question:
        stray_cells = additions.elsewhere
    for cell in stray_cells:
        pieces.append(f"[added elsewhere]\n{folder.text_with_pictures(cell)}")

    text_so_far = "".join(pieces)
    for document in documents:
        if is_blank or document.name in text_so_far:
            pieces.append(f"[file {folder.save_document(document)}]")

    distinct_pieces = dict.fromkeys(pieces)
    return printable("\n\n".join(distinct_pieces), LONGEST_ANSWER)


def written_answers(submission: Submission, source: Source, folder: Folder) -> list[Answer]:
    """Return the answer to each of the source's questions. The notebook and its pictures are saved in the folder."""
    notebook, file = submission.notebook, submission.file
    if notebook is None or file is None:
        return []
    saved_notebook = folder.save(f"{source.name}.ipynb", file.upload.read())
    additions = find_additions(notebook, source)
    came_from = origins(notebook, source)

    answers = []
    for question in source.questions:
        own_cells = [cell for cell, part in zip(notebook.cells, came_from, strict=True) if part is question]
        is_last = question is source.questions[-1]
        text = answer_text(
            question, own_cells, additions, submission.documents, folder, is_last_question=is_last
        )
        in_its_cell = printable(own_cells[0].text, LONGEST_ANSWER) if own_cells else ""
        answers.append(Answer(question, text, in_its_cell, saved_notebook))
    return answers
