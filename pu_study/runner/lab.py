"""``pu-lib lab``: JupyterLab on copies of the notebooks, so that its autosave never blocks a ``git pull``."""

import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from subprocess import Popen

from pu_lib.datasets.sources import data_home
from pu_study.runner.locations import SOURCE, home, source_notebooks


def copy_missing_notebooks(work: Path) -> None:
    for path in [*source_notebooks(), *(SOURCE / "notebooks" / "assignments").glob("*.ipynb")]:
        copy = work / path.relative_to(SOURCE / "notebooks")
        if not copy.exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)


def open_lab(jupyter_options: Sequence[str]) -> int:
    work = home() / "work"
    copy_missing_notebooks(work)
    print(f"Your copies are in {work}. Delete one to get it afresh.", flush=True)
    variables = {"JUPYTER_PREFER_ENV_PATH": "1", "PU_DATA": str(data_home())}
    command = [sys.executable, "-m", "jupyterlab", *jupyter_options]
    with Popen(command, cwd=work, env=os.environ | variables) as lab:
        while True:
            try:
                return lab.wait()
            except KeyboardInterrupt:
                continue  # JupyterLab gets Ctrl-C too, and asks before it stops
