"""One progress bar at a time, and only where somebody is watching."""

import os
import sys
from collections.abc import Iterable, Iterator
from threading import Lock
from typing import Any, TypeVar

from tqdm import tqdm

T = TypeVar("T")
DELAY_SECONDS = 3
showing = Lock()


class CellLine:
    """A file that shows its latest line in a notebook's cell. All bars of one cell share the line."""

    def __init__(self) -> None:
        self.cell = -1
        self.handle: Any = None

    def write(self, text: str) -> None:
        from IPython import get_ipython
        from IPython.display import display

        shown = {"text/plain": text.strip()}
        if self.cell == (cell := get_ipython().execution_count):
            self.handle.update(shown, raw=True)
        elif text.strip():
            self.cell, self.handle = cell, display(shown, raw=True, display_id=True)

    def flush(self) -> None:
        pass


cell_line = CellLine()


def bar_file() -> Any:
    """PU_PROGRESS=1 asks for bars on standard error even if it is no terminal, and 0 for none."""
    if choice := os.environ.get("PU_PROGRESS"):
        return None if choice == "0" else sys.stderr
    if "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel"):
        return cell_line
    return sys.stderr if sys.stderr and sys.stderr.isatty() else None


def progress(steps: Iterable[T], label: str, total: int | None = None) -> Iterator[T]:
    """Show a bar once the work has lasted a few seconds, unless it is a step of work that has one."""
    if (file := bar_file()) is None or not showing.acquire(blocking=False):
        yield from steps
        return
    try:
        yield from tqdm(
            steps,
            label,
            total,
            leave=False,
            file=file,
            ncols=80,
            mininterval=1,
            ascii=True,
            delay=DELAY_SECONDS,
        )
    finally:
        showing.release()
