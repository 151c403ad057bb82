"""``pu-lib lab``: JupyterLab on copies of the notebooks, so that its autosave never blocks a ``git pull``."""

import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from subprocess import Popen

import nbformat

from pu_lib.datasets.sources import data_home
from pu_study.runner.locations import SOURCE, WORKED_PROJECT, home, source_notebooks
from pu_study.signals import Terminated

START_PAGE = SOURCE / "notebooks" / "start_here.md"
# JupyterLab would open a Markdown file in its editor, where links do not work.
START_NOTEBOOK = "start_here.ipynb"


def write_as_notebook(page: Path, target: Path) -> None:
    """Write a Markdown page as a notebook of one cell."""
    cell = nbformat.v4.new_markdown_cell(page.read_text("utf-8"), id="start")
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = nbformat.v4.new_notebook(cells=[cell], metadata={"kernelspec": kernel})
    nbformat.write(notebook, target)


def copy_missing_notebooks(work: Path) -> None:
    """Copy the lessons, pages, pictures and assignments into ``work``. A copy that is already there is left alone."""
    folder = SOURCE / "notebooks"
    originals = [*source_notebooks(), WORKED_PROJECT]
    for pattern in "*.md", "*.png", "assignments/*.ipynb", "assignments/*.md":
        originals.extend(folder.glob(pattern))
    for path in originals:
        copy = work / (START_NOTEBOOK if path == START_PAGE else path.relative_to(folder))
        if copy.exists():
            continue
        copy.parent.mkdir(parents=True, exist_ok=True)
        if path == START_PAGE:
            write_as_notebook(path, copy)
        else:
            shutil.copyfile(path, copy)


def open_lab(jupyter_options: Sequence[str]) -> int:
    """Run JupyterLab on the user's copies until it is closed, and return its exit status."""
    work = home() / "work"
    copy_missing_notebooks(work)
    print(f"Your copies are in {work}. Delete one to get it afresh.", flush=True)
    variables = {"JUPYTER_PREFER_ENV_PATH": "1", "PU_DATA": str(data_home())}
    settings = {
        "LabApp.default_url": f"/lab/tree/{START_NOTEBOOK}",
        "ContentsManager.pre_save_hook": "pu_study.runner.notebook_files.save_without_widgets",
    }
    # Jupyter refuses a setting that is given twice.
    users_options = " ".join(jupyter_options)
    our_options = [f"--{name}={value}" for name, value in settings.items() if name not in users_options]
    command = [sys.executable, "-m", "jupyterlab", *our_options, *jupyter_options]
    with Popen(command, cwd=work, env=os.environ | variables) as lab:
        while True:
            try:
                return lab.wait()
            except Terminated:
                lab.terminate()
                lab.wait()
                raise
            except KeyboardInterrupt:
                continue  # JupyterLab gets Ctrl-C too, and asks before it stops
