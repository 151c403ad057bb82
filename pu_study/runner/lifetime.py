"""Making sure that no process or folder outlives a run, however it ends.

The runner holds a lock on its scratch folder, which the system frees even after SIGKILL. Run as a
program, this file stands between the runner and a kernel, and ends the kernel and its child
processes once the lock is free.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from pu_study.signals import uninterrupted

PREFIX = ".running-"
POLL_SECONDS = 0.2


def is_abandoned(scratch: Path) -> bool:
    """Return whether the run that made a scratch folder has ended, which frees the folder's lock."""
    try:
        with FileLock(scratch / "lock", timeout=0):
            return True
    except Timeout:
        return False


def remove_dead_runs(parent: Path) -> None:
    """Delete the scratch folders that killed runs have left behind."""
    for scratch in parent.glob(f"{PREFIX}*"):
        if not (scratch / "lock").exists():
            time.sleep(POLL_SECONDS)  # another run may have made it this instant
        with suppress(OSError):  # it is another user's
            if is_abandoned(scratch):
                shutil.rmtree(scratch)


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """Make a locked folder for one run's temporary files, and delete it at the end of the ``with`` block.

    Inside the block, Ctrl-C and SIGTERM only free the lock, which ends the kernels. They are raised when
    the block ends, because asyncio cannot take them in the middle of a step.
    """
    parent.mkdir(parents=True, exist_ok=True)
    remove_dead_runs(parent)
    with tempfile.TemporaryDirectory(prefix=PREFIX, dir=parent, ignore_cleanup_errors=True) as scratch:
        lock = FileLock(Path(scratch, "lock"))
        with lock, uninterrupted(meanwhile=lock.release):
            yield Path(scratch)


def supervise(scratch: Path, command: Sequence[str]) -> None:
    """Start a kernel, wait until it or the runner ends, and then end every process that the kernel started."""
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, lambda *_: None)  # they are meant for the kernel, which shares our group
    # On POSIX a kernel watches the process that is named here, and only if that is its parent.
    parent = {} if sys.platform == "win32" else {"JPY_PARENT_PID": str(os.getpid())}
    kernel = subprocess.Popen(command, env=os.environ | parent, close_fds=False)

    while kernel.poll() is None and not is_abandoned(scratch):
        with suppress(subprocess.TimeoutExpired):
            kernel.wait(POLL_SECONDS)

    if sys.platform == "win32":
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(kernel.pid)], capture_output=True)
    elif os.getpgrp() == os.getpid():  # Jupyter starts each kernel in a group of its own
        os.killpg(0, signal.SIGTERM)
    kernel.kill()
    kernel.wait()
    if is_abandoned(scratch):
        shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    supervise(Path(sys.argv[1]), sys.argv[2:])
