"""Gathering each written answer for the marker, from its own cell, from new cells and from pictures."""

import base64
import hashlib
import mimetypes
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from pu_study.course.handouts.cells import Cell, Notebook, is_from, origins, resembles
from pu_study.course.handouts.sources import Part, Source, defined_in
from pu_study.course.platforms.names import HandedIn
from pu_study.course.platforms.submissions import Submission

HANDED_IN = "handed_in"
LONGEST_ANSWER = 30_000  # a cell of Excel holds 32,767 characters
LONGEST_SUFFIX = 10
INLINE_PICTURE = re.compile(r"data:(image/[\w.+-]+);base64,([A-Za-z0-9+/=]+)")


def printable(text: str, limit: int) -> str:
    return re.sub(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]", "", text)[:limit]


@dataclass(frozen=True)
class Answer:
    """``in_its_cell`` is the part of the text that stands where it was asked for. ``notebook`` is the kept copy."""

    question: Part
    text: str
    in_its_cell: str
    notebook: str


class Folder:
    """Where the marker finds a student's files. Names that it returns lead from the folder of the marks."""

    def __init__(self, out: Path, student: str) -> None:
        self.out, self.path = out, Path(HANDED_IN, student)

    def keep(self, name: str, content: bytes) -> str:
        (self.out / self.path).mkdir(parents=True, exist_ok=True)
        (self.out / self.path / name).write_bytes(content)
        return (self.path / name).as_posix()

    def keep_as_new(self, content: bytes, suffix: str) -> str:
        """Named after its content, so that another picture makes another answer."""
        return self.keep(hashlib.sha256(content).hexdigest()[:12] + suffix, content)

    def picture(self, kind: str, content: str) -> str:
        try:
            image = content.encode() if "<svg" in content else base64.b64decode(content)
        except ValueError:
            return "a damaged picture"
        return self.keep_as_new(image, mimetypes.guess_extension(kind) or ".img")

    def save_document(self, file: HandedIn) -> str:
        name = file.name or file.upload.path[-1]
        try:
            return (
                f"{name}: {self.keep_as_new(file.upload.read(), Path(name).suffix.lower()[:LONGEST_SUFFIX])}"
            )
        except ValueError as error:
            return f"{name}: {error}"

    def shown(self, cell: Cell) -> str:
        text = INLINE_PICTURE.sub(lambda match: self.picture(match[1], match[2]), cell.text)
        return "\n".join([text, *(f"[picture: {self.picture(*one)}]" for one in cell.pictures)]).strip()


def additions(notebook: Notebook, source: Source) -> tuple[dict[str, list[Cell]], list[Cell]]:
    """What the student added beside each question, and the text that they added anywhere else."""
    beside, elsewhere = defaultdict(list), []
    following = dict(zip(map(id, source.parts), source.parts[1:], strict=False))
    tasks = {name for part in source.parts for name in part.defines}
    is_same_source = is_from(notebook, source)
    question: Part | None = None
    for cell, part in zip(notebook.cells, origins(notebook, source), strict=True):
        if part:
            after = following.get(id(part))
            question = part if part.is_question else after if after and after.is_question else None
            # From another source, a given text may differ with no help from the student.
            is_added_to = part.handed_out in cell.text or (question and not resembles(cell, part))
            if part.is_answer or part.is_code or not (is_same_source or is_added_to):
                continue
            lines = cell.text.replace(part.handed_out, "").splitlines()
            cell = replace(
                cell, text="\n".join(line for line in lines if line.strip() not in part.handed_out)
            )
        if not cell.text.strip() and not cell.pictures:
            continue
        if question and not (cell.is_code and defined_in(cell.text) & tasks):
            beside[question.name].append(cell)
        elif not cell.is_code:
            elsewhere.append(cell)
    return beside, elsewhere


def written_answers(submission: Submission, source: Source, folder: Folder) -> list[Answer]:
    notebook, file = submission.notebook, submission.file
    if notebook is None or file is None:
        return []
    copy = folder.keep(f"{source.name}.ipynb", file.upload.read())
    beside, elsewhere = additions(notebook, source)
    came_from, answers = origins(notebook, source), []
    for question in source.questions:
        own = [cell for cell, part in zip(notebook.cells, came_from, strict=True) if part is question]
        pieces = [
            text for text in map(folder.shown, own) if text.split() not in ([], question.handed_out.split())
        ]
        pieces += [f"[added nearby]\n{folder.shown(cell)}" for cell in beside[question.name]]
        # A question with no answer gets all that might be one. Otherwise stray text goes to the last question.
        is_blank = not pieces
        strays = elsewhere if is_blank or question is source.questions[-1] else []
        if is_blank:
            pieces = [question.handed_out if own else "[its cell is gone]"]
            strays = [cell for cells in beside.values() for cell in cells if not cell.is_code] + strays
        pieces += [f"[added elsewhere]\n{folder.shown(cell)}" for cell in strays]
        linked = [one for one in submission.documents if is_blank or one.name in "".join(pieces)]
        pieces += [f"[file {folder.save_document(one)}]" for one in linked]
        text = printable("\n\n".join(dict.fromkeys(pieces)), LONGEST_ANSWER)
        answers.append(Answer(question, text, printable(own[0].text if own else "", LONGEST_ANSWER), copy))
    return answers
