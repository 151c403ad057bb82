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


def copy_missing_notebooks(work: Path) -> None:
    folder = SOURCE / "notebooks"
    others = (
        path
        for pattern in ("*.md", "assignments/*.ipynb", "assignments/*.md")
        for path in folder.glob(pattern)
    )
    for path in [*source_notebooks(), WORKED_PROJECT, *others]:
        copy = work / (START_NOTEBOOK if path == START_PAGE else path.relative_to(folder))
        if copy.exists():
            continue
        copy.parent.mkdir(parents=True, exist_ok=True)
        if path == START_PAGE:
            page = nbformat.v4.new_markdown_cell(path.read_text("utf-8"), id="start")
            kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
            nbformat.write(nbformat.v4.new_notebook(cells=[page], metadata={"kernelspec": kernel}), copy)
        else:
            shutil.copyfile(path, copy)


def open_lab(jupyter_options: Sequence[str]) -> int:
    work = home() / "work"
    copy_missing_notebooks(work)
    print(f"Your copies are in {work}. Delete one to get it afresh.", flush=True)
    variables = {"JUPYTER_PREFER_ENV_PATH": "1", "PU_DATA": str(data_home())}
    settings = {
        "LabApp.default_url": f"/lab/tree/{START_NOTEBOOK}",
        "ContentsManager.pre_save_hook": "pu_study.runner.notebook_files.save_without_widgets",
    }
    # Jupyter refuses a setting that is given twice.
    ours = [f"--{name}={value}" for name, value in settings.items() if name not in " ".join(jupyter_options)]
    command = [sys.executable, "-m", "jupyterlab", *ours, *jupyter_options]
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
