"""Running one notebook with papermill, in this very Python."""

import json
import logging
import os
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

import papermill
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode
from traitlets.config import Config

KERNEL = "pu-lib-run"
# A kernel runs these imports while it waits for its turn. Pausing garbage collection saves a fifth of the time.
IMPORTS = "import gc; gc.disable(); import pu_study.lesson; gc.freeze(); gc.enable()"
IMPORT_AHEAD = f"--IPKernelApp.exec_lines=exec({IMPORTS!r}, dict())"
# Under a virus scanner, the first import can take minutes. A kernel that dies is still noticed at once.
START_SECONDS = 3600
ONE_START_AT_A_TIME = threading.Lock()
# Hide papermill's "Kernel died". We report that ourselves, and only if it was not we who ended the kernel.
logging.getLogger("papermill").addFilter(lambda record: "Kernel died" not in record.getMessage())


class NotebookFailed(RuntimeError):
    """A notebook did not run to its end. The message names the cell and the cause."""


@contextmanager
def environment(variables: dict[str, str]) -> Iterator[None]:
    """Set environment variables for the length of a ``with`` block, and then put back what was there."""
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        os.environ.update(before)
        for name in variables.keys() - before.keys():
            del os.environ[name]


def own_kernel(scratch: Path, *, supervised: bool = False) -> dict[str, str]:
    """Describe a kernel that runs this very Python, and return the environment variables that it needs.

    A user's own "python3" kernel may be another Python, so ours has a name of its own. A ``supervised``
    kernel is started through ``lifetime.py``, which ends it if the runner dies.
    """
    folder = scratch / "kernels" / KERNEL
    folder.mkdir(parents=True, exist_ok=True)
    command = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}", "--log-level=CRITICAL"]
    if supervised:
        command = [sys.executable, "-m", "pu_study.runner.lifetime", str(scratch), *command]
    description = {"argv": command, "display_name": KERNEL, "language": "python"}
    (folder / "kernel.json").write_text(json.dumps(description))

    # After Ctrl-C, joblib's resource tracker would list at length what it has cleaned up.
    warning_filters = "ignore:resource_tracker"
    if users_filters := os.environ.get("PYTHONWARNINGS"):
        warning_filters = f"{users_filters},{warning_filters}"
    return {
        "JUPYTER_PATH": str(scratch),
        "IPYTHONDIR": str(scratch / "ipython"),
        "OMP_NUM_THREADS": "1",  # notebooks spread their work over processes
        "PYDEVD_DISABLE_FILE_VALIDATION": "1",  # or an older ipykernel starts with four lines on debugging
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "PYTHONWARNINGS": warning_filters,
    }


def failure(path: Path, number: int, source: str, error: str) -> NotebookFailed:
    """Return the error for a failed cell, which quotes its first line and the start of the cause."""
    first_line = source.strip().splitlines()[0]
    cause_lines = error.strip().splitlines()[:6]
    cause = "\n  ".join(cause_lines)
    return NotebookFailed(f"{path.name} failed in cell [{number}]: {first_line}\n  {cause}")


def progress_setting() -> dict[str, str]:
    """Return the variable that shows progress bars in a kernel: as the user set it, or else on in a terminal."""
    default = "1" if sys.stderr.isatty() else "0"
    return {"PU_PROGRESS": os.environ.get("PU_PROGRESS") or default}


def refuse_early_exit(path: Path, executed: NotebookNode) -> None:
    """Raise if a cell called ``sys.exit()``. papermill takes that for success, and skips the other cells."""
    for cell in executed.cells:
        if any(output.get("ename") == "SystemExit" for output in cell.get("outputs", [])):
            raise failure(path, cell.execution_count, cell.source, "SystemExit: the cell called sys.exit().")


def execute(
    path: Path,
    parameters: Mapping[str, object],
    variables: dict[str, str],
    scratch: Path,
    await_turn: Callable[[], None] = lambda: None,
) -> NotebookNode:
    """Run a notebook in a kernel of its own, and return it with its outputs, or raise ``NotebookFailed``.

    ``variables`` are added to the kernel's environment, and ``scratch`` comes from ``lifetime.scratch_folder``.
    ``await_turn`` is called once the kernel is ready, and the first cell runs when it returns.
    """

    def before_cell(cell_index: int, **_: object) -> None:
        if cell_index == 0:
            await_turn()

    is_lesson = "pu_study.lesson" in path.read_text("utf-8")
    try:
        # The environment is the whole process's, so a notebook holds it only until its kernel has started.
        with ExitStack() as starting:
            starting.enter_context(ONE_START_AT_A_TIME)
            kernel_variables = own_kernel(scratch, supervised=True) | progress_setting() | variables
            starting.enter_context(environment(kernel_variables))
            executed = papermill.execute_notebook(
                papermill_safe(path),
                None,
                parameters,
                kernel_name=KERNEL,
                start_timeout=START_SECONDS,
                progress_bar=False,
                stderr_file=sys.stderr,
                on_notebook_start=lambda **_: starting.close(),
                on_cell_start=before_cell,
                # A kernel waits in vain for joblib's helper to end, until it is sent SIGTERM at half this time.
                config=Config({"KernelManager": {"shutdown_wait_time": 0.6}}),
                extra_arguments=[IMPORT_AHEAD] if is_lesson else [],
            )
    except papermill.PapermillExecutionError as error:
        raise failure(path, error.exec_count, error.source, f"{error.ename}: {error.evalue}") from None
    except DeadKernelError:
        raise NotebookFailed(
            f"{path.name} failed: its kernel died, perhaps for lack of memory, or a cell called exit()."
        ) from None
    refuse_early_exit(path, executed)
    return executed


def papermill_safe(path: Path) -> str:
    """Return the path with its braces doubled, since papermill would read them as a template."""
    return str(path).replace("{", "{{").replace("}", "}}")
