"""A student's notebook, read leniently, and what each of its cells was in the source."""

import json
from dataclasses import dataclass, field
from typing import Any

from nbformat import from_dict
from nbgrader.utils import compute_checksum
from rapidfuzz import fuzz

from pu_study.course.handouts.sources import Part, Source, without_seed

# The likeness, in percent, from which a text is a given one with small changes. It matters only if ids are lost.
SAME_TEXT = 80
# The public handouts of earlier releases that today's public sources mark exactly as their own sources did.
# Each fingerprint leads to the digest of today's checks, which have the same cases, though other ones may be hidden.
# If a check gains, loses or changes a case, delete its assignment's line.
SAME_CASES_AS = {
    "d2ef15c997efc8d2": "6a52123beb3fbbf3",  # a_neighbours
    "e372be3242c0c854": "699fe0b51188ec80",  # b_reliable_negatives
    "8435c7f7e224f0ec": "467412795f42dfd8",  # c_lssvm
    "9cadbb7246983f65": "4f1310738b6f47d7",  # d_class_prior
    "b59b7660a3e9df06": "7d25a5558db5dd99",  # e_leaks
    "548083c3793e01d3": "d7c72f3403156506",  # f_propensities
    "8c41735b68b6c140": "75066d5f19148f8f",  # g_als_by_date
}


@dataclass(frozen=True)
class Cell:
    """A cell of a student's notebook.

    ``id`` is Jupyter's id for it, and ``name`` and ``points`` are from nbgrader's metadata, if it still has those.
    ``pictures`` holds the media type and the content of each attachment and output that is an image.
    ``was_edited`` is True if it has a checksum, and no longer fits it.
    """

    text: str
    is_code: bool
    id: str
    name: str
    pictures: tuple[tuple[str, str], ...]
    was_edited: bool
    points: object
    ran_without_error: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class Notebook:
    """A student's notebook, with the two digests of the source that it was released from. Either may be empty."""

    cells: list[Cell]
    fingerprint: str
    checks_digest: str


def nested(value: object, *keys: str) -> object:
    """Look up one key after another. Returns None where an editor left a null or something else on the way."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def joined(lines: str | list[str] | None) -> str:
    """Join the lines in which a notebook stores a text, with plain line ends and only valid characters."""
    text = "".join(lines or "")
    valid_text = text.encode("utf-8", "replace").decode()
    return valid_text.replace("\r\n", "\n")


def fails_its_checksum(cell: dict[str, Any]) -> bool:
    """Whether a cell has a checksum from nbgrader, and has been changed since."""
    stored = nested(cell, "metadata", "nbgrader", "checksum")
    if not stored:
        return False
    try:
        with_one_text = cell | {"source": joined(cell["source"])}
        return compute_checksum(from_dict(with_one_text)) != stored
    except (AttributeError, KeyError, TypeError, ValueError):
        return True


def pictures_in(cell: dict[str, Any]) -> tuple[tuple[str, str], ...]:
    """Return the media type and the content of each image among a cell's attachments and outputs."""
    attachments = cell.get("attachments") or {}
    outputs = cell.get("outputs") or []
    # A bundle holds one thing in several media types, such as a plot as PNG and as text.
    bundles: list[Any] = [*attachments.values(), *(nested(output, "data") for output in outputs)]

    pictures = []
    for bundle in filter(None, bundles):
        for media_type, content in bundle.items():
            if media_type.startswith("image/"):
                pictures.append((media_type, joined(content)))
    return tuple(pictures)


def read_cell(cell: dict[str, Any]) -> Cell:
    """Read a cell from its JSON."""
    outputs = cell.get("outputs") or []
    has_run = cell.get("execution_count") is not None
    has_error = any(nested(output, "output_type") == "error" for output in outputs)
    return Cell(
        text=joined(cell.get("source")),
        is_code=cell.get("cell_type") == "code",
        id=str(cell.get("id") or nested(cell, "metadata", "id") or ""),
        name=str(nested(cell, "metadata", "nbgrader", "grade_id") or ""),
        pictures=pictures_in(cell),
        was_edited=fails_its_checksum(cell),
        points=nested(cell, "metadata", "nbgrader", "points"),
        ran_without_error=has_run and not has_error,
    )


def read_notebook(content: bytes) -> Notebook:
    """Read a notebook from its file's bytes, or raise ``ValueError``.

    This does not use nbformat, which would refuse a whole notebook for a null tag, or for a copied cell's id.
    """
    try:
        notebook = json.loads(content)
        cells = [read_cell(cell) for cell in notebook["cells"]]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise ValueError("it is cut short, or is another kind of file") from None
    fingerprint = nested(notebook, "metadata", "pu_lib", "source")
    checks_digest = nested(notebook, "metadata", "pu_lib", "checks")
    return Notebook(cells, str(fingerprint or ""), str(checks_digest or ""))


def is_as_given(cell: Cell, part: Part) -> bool:
    """Whether a cell has the text that was handed out, apart from its seed and its white space."""
    return without_seed(cell.text) == without_seed(part.handed_out)


def resembles(cell: Cell, part: Part) -> bool:
    """Whether a cell has the text that was handed out, with small changes at most."""
    return fuzz.ratio(part.handed_out, cell.text) >= SAME_TEXT


def origin_of_unnamed(cell: Cell, source: Source, names_in_use: set[str]) -> Part | None:
    """Find the part that a cell with no nbgrader name came from. Returns None if the cell is new."""
    same_type = [part for part in source.parts if part.is_code == cell.is_code]

    # 1. By its id, unless another cell bears that part's name.
    for part in same_type:
        if cell.id and cell.id == part.cell_id and part.name not in names_in_use:
            return part

    # 2. By its exact text. All blanks for written answers read the same, so those cannot be told by it.
    told_by_text = [part for part in same_type if part.is_task or not part.is_answer]
    for part in told_by_text:
        if cell.text.strip() and is_as_given(cell, part):
            return part

    # 3. A cell of prose may also have been added to, or changed a little.
    prose = [part for part in told_by_text if not part.is_code and part.handed_out.strip()]
    for part in prose:
        if part.handed_out in cell.text or resembles(cell, part):
            return part
    return None


def origins(notebook: Notebook, source: Source) -> list[Part | None]:
    """Return, for each cell, the part of the source that it came from, or None if the student added it."""
    parts_by_name = {part.name: part for part in source.parts if part.name}
    names_in_use = {cell.name for cell in notebook.cells if cell.name}
    return [
        parts_by_name.get(cell.name) if cell.name else origin_of_unnamed(cell, source, names_in_use)
        for cell in notebook.cells
    ]


def holds_given_text(cell: Cell, part: Part) -> bool:
    """Whether a cell holds all the text that was handed out, whatever was added above or below it."""
    given = " ".join(without_seed(part.handed_out))
    present = " ".join(without_seed(cell.text))
    return given in present


def is_from(notebook: Notebook, source: Source) -> bool:
    """Whether a notebook was released from this source, with any seed."""
    if notebook.fingerprint:
        return notebook.fingerprint == source.fingerprint

    # With no fingerprint, the given cells must tell.
    for cell, part in zip(notebook.cells, origins(notebook, source), strict=True):
        if part is None:
            if cell.name:  # only a source names a cell, and this one has no such name
                return False
        elif not (part.is_answer or cell.was_edited or holds_given_text(cell, part)):
            return False
    return True


def shows_the_checks_of(notebook: Notebook, source: Source) -> bool:
    """Whether a notebook has this source's visible checks and written questions, with their points, and no more."""
    matching = set()
    for cell, part in zip(notebook.cells, origins(notebook, source), strict=True):
        if part is None:
            if cell.points:
                return False
        elif cell.points in (None, part.points) and (part.is_answer or is_as_given(cell, part)):
            matching.add(part.name)
    return all(part.name in matching for part in source.checks + source.questions)


def has_the_checks_of(notebook: Notebook, source: Source) -> bool:
    """Whether a notebook that was released from another source can be marked with this one's checks."""
    if SAME_CASES_AS.get(notebook.fingerprint) == source.checks_digest:
        return True
    if notebook.checks_digest:
        return notebook.checks_digest == source.checks_digest
    # With no digest, only the visible cases can tell. That is too little against a public source, which is also
    # the one that is used when --source was forgotten.
    return not source.is_public and shows_the_checks_of(notebook, source)
