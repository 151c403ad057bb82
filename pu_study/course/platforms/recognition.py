"""Telling which assignment a file is for: a notebook by its cells, and any other file by its name."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from pu_study.course.handouts.cells import Notebook
from pu_study.course.handouts.sources import Source, defined_in
from pu_study.course.platforms.names import COPY_NUMBER, NOTEBOOK, HandedIn, has_phrase

# The share of an assignment's cells that a notebook needs, to be taken for it under another name. A lesson or
# a scrap may define one of its functions. An assignment that has lost all its tags still shows a third.
LEAST_SHARE = 0.25


class Fit(NamedTuple):
    """How well a notebook fits an assignment. Fits are compared field by field, and the greater is better."""

    share_of_cells: float
    is_released_from_it: bool
    has_its_name: bool


def share_of_cells_found(notebook: Notebook, source: Source) -> float:
    """Return the share of a source's answer and check cells that the notebook has.

    A cell is found by its tag, or by a function or variable that it defines.
    """
    tags = {cell.name for cell in notebook.cells}
    defined = {name for cell in notebook.cells if cell.is_code for name in defined_in(cell.text)}
    wanted = [part for part in source.parts if part.is_answer or part.is_check]
    found = [part for part in wanted if part.name in tags or part.defines & defined]
    return len(found) / len(wanted) if wanted else 0.0


def assignment_by_name(file: HandedIn, assignments: Collection[str]) -> str:
    """Return the assignment that a notebook is named after, or else the notebook's name without its ending."""
    stem = NOTEBOOK.sub("", file.name)
    without_number = COPY_NUMBER.sub("", stem)
    if stem not in assignments and without_number in assignments:
        return without_number
    return stem


def assignment_by_cells(notebook: Notebook, named: str, sources: Mapping[str, Source]) -> str:
    """Return the assignment that a notebook fits best. ``named`` is what its file is called.

    If it fits none, or several equally, raise a ValueError whose message is the flag for that.
    """
    fits = {}
    for name, source in sources.items():
        fits[name] = Fit(
            share_of_cells=share_of_cells_found(notebook, source),
            is_released_from_it=notebook.fingerprint == source.fingerprint,
            has_its_name=name == named,
        )
    best = max(fits, key=lambda name: fits[name])
    has_few_cells = fits[best].share_of_cells < LEAST_SHARE
    is_tie = list(fits.values()).count(fits[best]) > 1

    if has_few_cells and named in sources and fits[named].share_of_cells == 0:
        raise ValueError("broken: it has none of this assignment's cells")
    if is_tie or (has_few_cells and best != named):
        raise ValueError("renamed: it fits no one assignment")
    return best


def assignments_in_path(file: HandedIn, assignments: Collection[str]) -> set[str]:
    """Return the assignments whose name stands in the name of the file, or of a folder that holds it."""
    path = " ".join(file.upload.path)
    return {name for name in assignments if has_phrase(path, name)}
