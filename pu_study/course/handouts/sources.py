"""The instructor's notebooks, in nbgrader's format, and the students' versions that nbgrader makes of them."""

import copy
import hashlib
import logging
import re
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote

import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors
from nbgrader.utils import is_grade, is_solution, is_task

from pu_lib._common import CHECKOUT

SEED_LINE = re.compile(r"^SEED = (\d+)$", re.MULTILINE)
BLANK = re.compile("YOUR (CODE|ANSWER) HERE")
# At the start of a line: "def name", "class name" or "name =".
DEFINITION = re.compile(r"^(?:(?:def|class) +|(?=\w+ *=[^=]))(\w+)", re.MULTILINE)
AUTOTEST = re.compile(r"^\s*#+\s*(HASHED\s+)?AUTOTEST\b", re.MULTILINE)
# A cell magic can hide the value of a check's last line, which is its mark. These two can simply be left out.
HARMLESS_MAGICS = re.compile(r"\A(\s*%%(capture|time)\b.*)+")
# The steps of `nbgrader generate_assignment`, less those that need a course folder and its database.
RELEASE_STEPS = [
    preprocessors.LockCells,
    preprocessors.ClearSolutions,
    preprocessors.ClearOutput,
    preprocessors.CheckCellMetadata,
    preprocessors.ClearHiddenTests,
    preprocessors.ClearMarkScheme,
    preprocessors.ComputeChecksums,
]


@dataclass(frozen=True)
class Part:
    """A cell of a source. ``text`` has the solution or the hidden tests, and ``handed_out`` has not.

    ``name`` is nbgrader's id for it, and ``points`` is None for a cell that earns none. ``is_answer`` is True for
    any cell that the student fills in.
    """

    name: str
    cell_id: str
    text: str
    handed_out: str
    is_code: bool
    is_answer: bool
    is_locked: bool
    points: float | None

    @property
    def is_task(self) -> bool:
        """Whether the student writes code in it."""
        return self.is_answer and self.is_code

    @property
    def is_check(self) -> bool:
        """Whether it tests the student's code, for points."""
        return self.points is not None and not self.is_answer

    @property
    def is_question(self) -> bool:
        """Whether it holds an answer that the instructor marks by hand."""
        return self.points is not None and self.is_answer

    @property
    def code(self) -> str:
        """What the marker runs of it."""
        return HARMLESS_MAGICS.sub("", self.text) if self.is_check else self.text

    @property
    def defines(self) -> set[str]:
        """The names that a task asks for."""
        if not self.is_task:
            return set()
        return defined_in(self.handed_out) or defined_in(self.text)


@dataclass(frozen=True)
class Source:
    """An assignment as the instructor wrote it, and the handout that is made from it.

    ``fingerprint`` is a digest of every cell, and ``checks_digest`` of the checks and of all points.
    ``task_cells`` holds the points of what nbgrader calls a task: work for which no cell holds the answer.
    ``is_public`` is True for the sources in this repository.
    """

    name: str
    parts: list[Part]
    handout: NotebookNode
    fingerprint: str
    checks_digest: str
    task_cells: dict[str, float]
    is_public: bool

    @property
    def checks(self) -> list[Part]:
        return [part for part in self.parts if part.is_check]

    @property
    def questions(self) -> list[Part]:
        return [part for part in self.parts if part.is_question]

    @property
    def out_of(self) -> float:
        """The highest possible total."""
        return points_of(self.checks + self.questions) + sum(self.task_cells.values())

    @property
    def unsupported(self) -> dict[str, str]:
        """The cells that cannot be marked, and why."""
        cells = dict.fromkeys(self.task_cells, "is a task cell")
        for number, part in enumerate(self.parts, 1):
            if part.is_code and AUTOTEST.search(part.text):
                cells[part.name or f"cell {number}"] = "has AUTOTEST lines"
            elif part.is_check and part.code.lstrip().startswith("%%"):
                cells[part.name] = f"is under {part.code.split()[0]}, which can hide its result"
        return cells


def points_of(parts: list[Part]) -> float:
    """Add up the points of some cells."""
    return sum(part.points or 0 for part in parts)


def defined_in(code: str) -> set[str]:
    """Return the names that code defines or assigns at the start of a line. It need not be valid Python."""
    return set(DEFINITION.findall(code))


def seed_in(texts: list[str]) -> int | None:
    """Return the number in the first line like ``SEED = 0``, or None if there is no such line."""
    match = SEED_LINE.search("\n".join(texts))
    return int(match[1]) if match else None


def without_seed(text: str) -> list[str]:
    """Return the words of a cell, for comparing it with another whatever their seeds and white space."""
    return SEED_LINE.sub("", text).split()


def digest_of(parts: list[Part]) -> str:
    """Return a digest of some cells' names, points and words. Handouts store it, so the recipe cannot change."""
    content = [(part.name, part.points, without_seed(part.text)) for part in parts if part.text.strip()]
    return hashlib.sha256(ascii(content).encode()).hexdigest()[:16]


def digest_of_checks(parts: list[Part]) -> str:
    """Return a digest of the checks, and of the written questions' points but not of their model answers."""
    with_points = [part for part in parts if part.points is not None]
    return digest_of([part if part.is_check else replace(part, text="answer") for part in with_points])


def drop_unused_attachments(cell: NotebookNode) -> None:
    """Remove the pictures that a cell's text does not show. nbgrader leaves those of a model answer behind."""
    attachments = cell.pop("attachments", {})
    text = unquote(cell.source)
    in_use = {}
    for name, content in attachments.items():
        link = rf"attachment:{re.escape(unquote(name))}(?![\w.-])"
        if re.search(link, text):
            in_use[name] = content
    if in_use:
        cell.attachments = in_use


def student_version(notebook: NotebookNode) -> NotebookNode:
    """Return a copy of a source with no solutions, hidden tests, marking guides or outputs."""
    handout = copy.deepcopy(notebook)
    resources: dict[str, object] = {}
    quiet = logging.Logger("nbgrader", logging.CRITICAL)  # it would log each error, and then raise it
    for step in RELEASE_STEPS:
        handout, resources = step(log=quiet).preprocess(handout, resources)

    handout.metadata.pop("widgets", None)  # their saved state holds what the solutions showed
    for cell in handout.cells:
        drop_unused_attachments(cell)
        if cell.cell_type == "code" and (is_grade(cell) or is_solution(cell)):
            # Jupyter's Run All goes on after an error in a cell with this tag, so that every check is seen.
            tags = [*cell.metadata.get("tags", []), "raises-exception"]
            cell.metadata.tags = list(dict.fromkeys(tags))
    return handout


def set_seed(notebook: NotebookNode, seed: int) -> None:
    """Put a seed into the notebook's line like ``SEED = 0``."""
    if seed < 0 or seed_in([cell.source for cell in notebook.cells]) is None:
        raise ValueError("a seed must be 0 or more, and needs a line like SEED = 0 to take it")
    for cell in notebook.cells:
        cell.source = SEED_LINE.sub(f"SEED = {seed}", cell.source)


def read_part(cell: NotebookNode, handed_out: NotebookNode) -> Part:
    """Describe a cell of a source, given what it became in the handout."""
    return Part(
        name=cell.metadata.get("nbgrader", {}).get("grade_id", ""),
        cell_id=cell.get("id", ""),
        text=cell.source,
        handed_out=handed_out.source,
        is_code=cell.cell_type == "code",
        is_answer=is_solution(cell),
        is_locked=handed_out.metadata.get("editable") is False,
        points=float(cell.metadata.nbgrader.points) if is_grade(cell) else None,
    )


def points_of_task_cells(notebook: NotebookNode) -> dict[str, float]:
    """Return the points of each cell that nbgrader calls a task, by its name."""
    points = {}
    for cell in notebook.cells:
        if is_task(cell) and not is_grade(cell):
            metadata = cell.metadata.nbgrader
            points[metadata.grade_id] = float(metadata.get("points", 0))
    return points


def read_source(path: Path, seed: int | None) -> Source:
    """Read a source and make its handout. With no seed, the source keeps its own."""
    try:
        notebook = nbformat.read(path, 4)
        if seed is not None:
            set_seed(notebook, seed)
        handout = student_version(notebook)
    except (ValueError, RuntimeError, AttributeError, KeyError, nbformat.ValidationError) as error:
        cause = str(error).splitlines()[0]
        raise ValueError(f"The source {path} cannot be used: {cause}") from None

    parts = [
        read_part(cell, handed_out) for cell, handed_out in zip(notebook.cells, handout.cells, strict=True)
    ]
    fingerprint = digest_of(parts)
    checks_digest = digest_of_checks(parts)
    handout.metadata["pu_lib"] = {"source": fingerprint, "checks": checks_digest}
    is_public = CHECKOUT is not None and path.resolve().is_relative_to(CHECKOUT / "notebooks" / "assignments")
    return Source(
        path.stem, parts, handout, fingerprint, checks_digest, points_of_task_cells(notebook), is_public
    )


def read_sources(folder: Path, seed: int | None) -> dict[str, Source]:
    """Read every notebook in a folder as a source, under its name. A handout among them is refused."""
    paths = sorted(folder.glob("[!.]*.ipynb"))
    if not paths:
        raise ValueError(f"There is no notebook in {folder}.")

    sources = {path.stem: read_source(path, seed) for path in paths}
    for source in sources.values():
        answers = [part for part in source.parts if part.is_answer]
        if answers and all(BLANK.search(part.text) for part in answers):
            raise ValueError(f"{folder / source.name}.ipynb holds no solution. Is it a student's version?")
    return sources
