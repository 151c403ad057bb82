"""Running cells of code in a fresh Jupyter kernel, each within a time limit."""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from queue import Empty

from jupyter_client import BlockingKernelClient, KernelManager
from jupyter_client.kernelspec import KernelSpecManager

from pu_study.runner.execution import KERNEL, own_kernel

SECONDS_TO_START = 120
SECONDS_TO_STOP = 15


class KernelLost(RuntimeError):
    """Its message is a flag for marks.csv."""


@dataclass
class Outcome:
    """What a cell raised, and the value of its last line. What it prints, warnings included, is of no account."""

    error: str = ""
    value: str = ""
    was_stopped: bool = False


def run_cell(kernel: KernelManager, client: BlockingKernelClient, code: str, seconds: int) -> Outcome:
    request = client.execute(code, allow_stdin=False, stop_on_error=False)
    outcome, deadline = Outcome(), time.monotonic() + seconds
    while True:
        if time.monotonic() > deadline:
            if outcome.was_stopped:
                raise KernelLost("endless: it could not be stopped, and was killed")
            kernel.interrupt_kernel()
            outcome.was_stopped, deadline = True, time.monotonic() + SECONDS_TO_STOP
        try:
            message = client.get_iopub_msg(timeout=0.2)
        except Empty:
            if not kernel.is_alive():
                raise KernelLost("broken: it killed its kernel") from None
            continue
        if message["parent_header"].get("msg_id") != request:
            continue
        kind, content = message["msg_type"], message["content"]
        if kind == "error":
            outcome.error = f"{content['ename']}: {content['evalue']}"
        elif kind == "execute_result":
            outcome.value = content["data"].get("text/plain", "")
        elif content.get("execution_state") == "idle":
            break
    if outcome.was_stopped:
        outcome.error = f"It was stopped after {seconds} s."
    elif not outcome.error and not reports_success(client, request):
        outcome.error = "It failed, and tracebacks were turned off."
    return outcome


def reports_success(client: BlockingKernelClient, request: str) -> bool:
    try:
        while (reply := client.get_shell_msg(timeout=SECONDS_TO_STOP))["parent_header"].get(
            "msg_id"
        ) != request:
            continue
    except Empty:
        raise KernelLost("broken: its kernel stopped answering") from None
    return reply["content"]["status"] == "ok"


def run_cells(cells: Sequence[str], seconds: int) -> Iterator[Outcome]:
    """An error in one cell does not stop the next. The working folder is a throwaway one."""
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        variables = os.environ | own_kernel(scratch) | {"PYTHONUTF8": "1"}
        specs = KernelSpecManager(kernel_dirs=[str(scratch / "kernels")])
        kernel = KernelManager(kernel_name=KERNEL, kernel_spec_manager=specs)
        (work := scratch / "work").mkdir()
        kernel.start_kernel(
            cwd=str(work), env=variables, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        stack.callback(kernel.shutdown_kernel, now=True)
        client = kernel.client()
        client.start_channels(hb=False, stdin=False, control=False)
        stack.callback(client.stop_channels)
        client.wait_for_ready(SECONDS_TO_START)
        for code in cells:
            yield run_cell(kernel, client, code, seconds)
