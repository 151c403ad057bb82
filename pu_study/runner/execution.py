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
# A kernel does this while it waits for its turn. Pausing the collector of garbage saves a fifth of the time.
IMPORTS = "import gc; gc.disable(); import pu_study.lesson; gc.freeze(); gc.enable()"
IMPORT_AHEAD = f"--IPKernelApp.exec_lines=exec({IMPORTS!r}, dict())"
# Under a virus scanner, the first import can take minutes. A kernel that dies is still noticed at once.
START_SECONDS = 3600
ONE_START_AT_A_TIME = threading.Lock()
# We say so ourselves, and only if it was not we who ended the kernel.
logging.getLogger("papermill").addFilter(lambda record: "Kernel died" not in record.getMessage())


class NotebookFailed(RuntimeError):
    pass


@contextmanager
def environment(variables: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        os.environ.update(before)
        for name in variables.keys() - before.keys():
            del os.environ[name]


def own_kernel(scratch: Path, *, supervised: bool = False) -> dict[str, str]:
    """A kernel made from ``sys.executable``, since a user's own "python3" kernel would win over ours."""
    folder = scratch / "kernels" / KERNEL
    folder.mkdir(parents=True, exist_ok=True)
    command = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}", "--log-level=CRITICAL"]
    if supervised:
        command = [sys.executable, "-m", "pu_study.runner.lifetime", str(scratch), *command]
    (folder / "kernel.json").write_text(
        json.dumps({"argv": command, "display_name": KERNEL, "language": "python"})
    )
    return {
        "JUPYTER_PATH": str(scratch),
        "IPYTHONDIR": str(scratch / "ipython"),
        "OMP_NUM_THREADS": "1",  # notebooks spread their work over processes
        "PYDEVD_DISABLE_FILE_VALIDATION": "1",  # or an older ipykernel starts with four lines on debugging
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        # After Ctrl-C, joblib would list at length what it has cleaned up.
        "PYTHONWARNINGS": ",".join(
            filter(None, [os.environ.get("PYTHONWARNINGS"), "ignore:resource_tracker"])
        ),
    }


def failure(path: Path, number: int, source: str, error: str) -> NotebookFailed:
    cause = "\n  ".join(error.strip().splitlines()[:6])
    return NotebookFailed(
        f"{path.name} failed in cell [{number}]: {source.strip().splitlines()[0]}\n  {cause}"
    )


def execute(
    path: Path,
    parameters: Mapping[str, object],
    variables: dict[str, str],
    scratch: Path,
    await_turn: Callable[[], None] = lambda: None,
) -> NotebookNode:
    """``scratch`` comes from ``lifetime.scratch_folder``. ``await_turn`` is called before the first cell."""
    is_lesson = "pu_study.lesson" in path.read_text("utf-8")
    try:
        # The environment is the whole process's, so a notebook holds it only until its kernel has started.
        with ExitStack() as starting:
            starting.enter_context(ONE_START_AT_A_TIME)
            bars = {"PU_PROGRESS": os.environ.get("PU_PROGRESS") or str(int(sys.stderr.isatty()))}
            starting.enter_context(environment(own_kernel(scratch, supervised=True) | bars | variables))
            executed = papermill.execute_notebook(
                papermill_safe(path),
                None,
                parameters,
                kernel_name=KERNEL,
                start_timeout=START_SECONDS,
                progress_bar=False,
                stderr_file=sys.stderr,
                on_notebook_start=lambda **_: starting.close(),
                on_cell_start=lambda cell_index, **_: None if cell_index else await_turn(),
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
    for cell in executed.cells:  # papermill takes sys.exit() for success, and skips the rest
        if any(output.get("ename") == "SystemExit" for output in cell.get("outputs", [])):
            raise failure(path, cell.execution_count, cell.source, "SystemExit: the cell called sys.exit().")
    return executed


def papermill_safe(path: Path) -> str:
    """papermill reads braces in a path as a template."""
    return str(path).replace("{", "{{").replace("}", "}}")
