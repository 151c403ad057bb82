"""Running one notebook with papermill, in this very Python."""

import json
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import papermill
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

KERNEL = "pu-lib-run"


class NotebookFailed(RuntimeError):
    pass


@contextmanager
def environment(variables: dict[str, str]) -> Iterator[None]:
    before = os.environ.copy()
    os.environ.update(variables)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


def own_kernel(scratch: Path) -> dict[str, str]:
    """A kernel made from ``sys.executable``, since a user's own "python3" kernel would win over ours."""
    folder = scratch / "kernels" / KERNEL
    folder.mkdir(parents=True)
    command = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}", "--log-level=CRITICAL"]
    (folder / "kernel.json").write_text(
        json.dumps({"argv": command, "display_name": KERNEL, "language": "python"})
    )
    return {
        "JUPYTER_PATH": str(scratch),
        "IPYTHONDIR": str(scratch / "ipython"),
        "OMP_NUM_THREADS": "1",  # notebooks spread their work over processes
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    }


def let_ctrl_c_through(**_: Any) -> None:
    # nbclient takes over Ctrl-C, and would report it as a dead kernel.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def execute(path: Path, parameters: dict[str, Any], variables: dict[str, str], scratch: Path) -> NotebookNode:
    try:
        with environment(variables | own_kernel(scratch)):
            return papermill.execute_notebook(
                papermill_safe(path),
                None,
                parameters,
                kernel_name=KERNEL,
                progress_bar=False,
                stderr_file=sys.stderr,
                on_notebook_start=let_ctrl_c_through,
            )
    except papermill.PapermillExecutionError as error:
        first_line = error.source.strip().splitlines()[0]
        cause = "\n  ".join(f"{error.ename}: {error.evalue}".strip().splitlines()[:6])
        raise NotebookFailed(
            f"{path.name} failed in cell [{error.exec_count}]: {first_line}\n  {cause}"
        ) from None
    except DeadKernelError:
        raise NotebookFailed(f"{path.name} failed: its kernel died, perhaps for lack of memory.") from None


def papermill_safe(path: Path) -> str:
    """papermill reads braces in a path as a template."""
    return str(path).replace("{", "{{").replace("}", "}}")
