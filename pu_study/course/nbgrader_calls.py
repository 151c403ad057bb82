"""nbgrader, run on throwaway course folders, with a process for each notebook."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path

import nbformat
import psutil
from nbformat import NotebookNode

from pu_study.runner.execution import KERNEL, own_kernel

SEED_LINE = re.compile(r"^SEED = (\d+)$", re.MULTILINE)


def nbgrader(course: Path, *arguments: str, seconds: float = 300) -> None:
    """Raise ``TimeoutError`` after so many seconds, and ``RuntimeError`` if nbgrader fails."""
    command = [sys.executable, "-m", "nbgrader", *arguments, "--log-level=ERROR"]
    variables = os.environ | {
        "JUPYTER_PATH": str(course),
        "JUPYTER_CONFIG_DIR": str(course),
        "PYTHONUTF8": "1",
        # nbgrader calls `alembic` by name, and make does not activate the environment.
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()]),
    }
    log = course / "nbgrader.log"
    with log.open("w") as file:
        process = psutil.Popen(
            command, cwd=course, env=variables, stdin=subprocess.DEVNULL, stdout=file, stderr=file
        )
    try:
        failed = process.wait(seconds)
    except psutil.TimeoutExpired:
        for stuck in [*process.children(recursive=True), process]:
            with suppress(psutil.NoSuchProcess):
                stuck.kill()
        raise TimeoutError from None
    if failed:
        lines = [line.strip() for line in log.read_text("utf-8", "replace").splitlines()]
        raise RuntimeError(
            next((line for line in lines if re.match(r"[\w.]+Error", line)), " ".join(lines[-2:]))
        )


def read_sources(folder: Path, seed: int | None) -> dict[str, NotebookNode]:
    sources = {path.stem: nbformat.read(path, 4) for path in sorted(folder.glob("*.ipynb"))}
    if not sources:
        raise ValueError(f"There is no notebook in {folder}.")
    if seed is not None:
        for name, notebook in sources.items():
            if seed < 0 or seed_of(notebook) is None:
                raise ValueError(
                    f"A seed must be 0 or more, and {name} needs a line like SEED = 0 to take it."
                )
            for cell in notebook.cells:
                cell.source = SEED_LINE.sub(f"SEED = {seed}", cell.source)
    return sources


def seed_of(notebook: NotebookNode) -> int | None:
    match = SEED_LINE.search("\n".join(cell.source for cell in notebook.cells))
    return int(match[1]) if match else None


def generate(course: Path, name: str, source: NotebookNode) -> Path:
    """Set up a course of one assignment, whose database holds the hidden tests. Return the student version."""
    (course / "source" / name).mkdir(parents=True)
    nbformat.write(source, course / "source" / name / f"{name}.ipynb")
    own_kernel(course)
    try:
        nbgrader(course, "generate_assignment", name)
    except RuntimeError as error:
        raise ValueError(f"nbgrader cannot use the source {name}: {error}") from None
    shutil.rmtree(course / "source")
    return course / "release" / name / f"{name}.ipynb"


def autograde(course: Path, name: str, submission: NotebookNode, cell_seconds: int) -> NotebookNode:
    """Run a submission with the original checks put back, hidden ones included."""
    handed_in = Path("student", name, f"{name}.ipynb")
    (course / "submitted" / handed_in).parent.mkdir(parents=True)
    nbformat.write(submission, course / "submitted" / handed_in)
    options = [f"--Execute.kernel_name={KERNEL}", f"--Execute.timeout={cell_seconds}"]
    nbgrader(course, "autograde", name, *options, seconds=60 + 6 * cell_seconds)
    return nbformat.read(course / "autograded" / handed_in, 4)
