"""Where the study's own files are, in a checkout and in an installed package."""

from pathlib import Path

from pu_lib._common import CHECKOUT

# Holds notebooks/, data/published/, data/results/ and data/example/.
SOURCE = CHECKOUT or Path(__file__).resolve().parent.parent / "bundled"
WORKED_PROJECT = SOURCE / "notebooks" / "worked_project.ipynb"  # it has no stand-in for its data


def home() -> Path:
    """Return the folder that holds ``build/`` and ``work/``: the checkout, or else the current folder."""
    return CHECKOUT or Path.cwd()


def source_notebooks() -> list[Path]:
    """Return the files of the numbered lessons and their appendices, in order."""
    return sorted((SOURCE / "notebooks").glob("[0-9][0-9]_*.ipynb"))
