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
    """``pictures`` holds the media type and the content of each attachment and output that is an image."""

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
    cells: list[Cell]
    fingerprint: str
    checks_digest: str


def nested(value: object, *keys: str) -> object:
    """A nested value, or None where an editor left a null or something else on the way."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def joined(lines: str | list[str] | None) -> str:
    return "".join(lines or "").encode("utf-8", "replace").decode().replace("\r\n", "\n")


def fails_its_checksum(cell: dict[str, Any]) -> bool:
    try:
        return compute_checksum(from_dict(cell | {"source": joined(cell["source"])})) != nested(
            cell, "metadata", "nbgrader", "checksum"
        )
    except (AttributeError, KeyError, TypeError, ValueError):
        return True


def read_cell(cell: dict[str, Any]) -> Cell:
    bundles: list[Any] = [
        *(cell.get("attachments") or {}).values(),
        *(nested(one, "data") for one in cell.get("outputs") or []),
    ]
    has_run = cell.get("execution_count") is not None
    has_error = any(nested(output, "output_type") == "error" for output in cell.get("outputs") or [])
    return Cell(
        text=joined(cell.get("source")),
        is_code=cell.get("cell_type") == "code",
        id=str(cell.get("id") or nested(cell, "metadata", "id") or ""),
        name=str(nested(cell, "metadata", "nbgrader", "grade_id") or ""),
        pictures=tuple(
            (kind, joined(content))
            for bundle in bundles
            for kind, content in (bundle or {}).items()
            if kind.startswith("image/")
        ),
        was_edited=bool(nested(cell, "metadata", "nbgrader", "checksum")) and fails_its_checksum(cell),
        points=nested(cell, "metadata", "nbgrader", "points"),
        ran_without_error=has_run and not has_error,
    )


def read_notebook(content: bytes) -> Notebook:
    """nbformat would refuse a whole notebook for a null tag, or for a copied cell's id."""
    try:
        notebook = json.loads(content)
        cells = [read_cell(cell) for cell in notebook["cells"]]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise ValueError("it is cut short, or is another kind of file") from None
    return Notebook(
        cells, *(str(nested(notebook, "metadata", "pu_lib", key) or "") for key in ("source", "checks"))
    )


def is_as_given(cell: Cell, part: Part) -> bool:
    return without_seed(cell.text) == without_seed(part.handed_out)


def resembles(cell: Cell, part: Part) -> bool:
    return fuzz.ratio(part.handed_out, cell.text) >= SAME_TEXT


def origins(notebook: Notebook, source: Source) -> list[Part | None]:
    """For each cell, the part that it was: by its tag, or else its id, or else its text. None if it is new."""
    named = {part.name: part for part in source.parts if part.name}
    tags = {cell.name for cell in notebook.cells if cell.name}

    def origin(cell: Cell) -> Part | None:
        if cell.name:
            return named.get(cell.name)
        alike = [part for part in source.parts if part.is_code == cell.is_code]
        by_id = (part for part in alike if cell.id and cell.id == part.cell_id and part.name not in tags)
        given = [part for part in alike if part.is_task or not part.is_answer]
        by_text = (part for part in given if cell.text.strip() and is_as_given(cell, part))
        by_likeness = (
            part
            for part in given
            if not part.is_code and part.handed_out.strip()
            if part.handed_out in cell.text or resembles(cell, part)
        )
        return next(by_id, None) or next(by_text, None) or next(by_likeness, None)

    return [origin(cell) for cell in notebook.cells]


def is_from(notebook: Notebook, source: Source) -> bool:
    """Whether it was released from this source, with any seed. With no fingerprint, the given cells must tell."""
    if notebook.fingerprint:
        return notebook.fingerprint == source.fingerprint
    for cell, part in zip(notebook.cells, origins(notebook, source), strict=True):
        if part is None and cell.name:
            return False
        is_given = part is not None and not part.is_answer and not cell.was_edited
        if (
            part
            and is_given
            and " ".join(without_seed(part.handed_out)) not in " ".join(without_seed(cell.text))
        ):
            return False
    return True


def has_the_checks_of(notebook: Notebook, source: Source) -> bool:
    """For a notebook from another source. With no digest of its checks, only their visible parts can tell.

    That is too little against a public source, which is the one that is used when --source was forgotten.
    """
    if SAME_CASES_AS.get(notebook.fingerprint) == source.checks_digest:
        return True
    if notebook.checks_digest:
        return notebook.checks_digest == source.checks_digest
    placed = list(zip(notebook.cells, origins(notebook, source), strict=True))
    same = {
        part.name
        for cell, part in placed
        if part and cell.points in (None, part.points) and (part.is_answer or is_as_given(cell, part))
    }
    has_more = any(cell.points and not part for cell, part in placed)
    return not (source.is_public or has_more) and same >= {
        one.name for one in source.checks + source.questions
    }
