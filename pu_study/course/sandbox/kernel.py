"""A fresh process that runs cells, each within a time limit. Its working folder is a throwaway one."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

import psutil

from pu_study.course.sandbox.launch import MOST_BYTES_OF_MEMORY, launch
from pu_study.course.sandbox.plain_data import Json
from pu_study.course.sandbox.verdicts import Verdict

SECONDS_TO_START = 120
SECONDS_TO_STOP = 15
MOST_BYTES_IN_A_REPLY = 50_000_000
MOST_THREADS = 64
UNREADABLE = "broken: its kernel gave an answer that cannot be read"


class KernelLost(RuntimeError):
    """A kernel can no longer be used. The message is a flag for marks.csv."""


@dataclass
class Outcome:
    """What a request raised, or else gave. What it prints, warnings included, is of no account.

    Only a check has a ``verdict``, which ``verdicts.py`` explains.
    """

    error: str = ""
    value: Json = ""
    was_stopped: bool = False
    verdict: Verdict = None


def no_stand_in(name: str, call: Json) -> Outcome:
    """Refuse a kernel's wish for a solution where none was offered. Only forged code can have one."""
    raise KernelLost(UNREADABLE)


class Kernel:
    """The marker's side of a running kernel. ``worker.py`` is the other side.

    ``stand_ins`` answers the kernel when it wants a solution's value, or its result for a call.
    """

    def __init__(
        self, process: subprocess.Popen[bytes], pipe_thread: ThreadPoolExecutor, seconds: int
    ) -> None:
        self.process = process
        self.pipe_thread = pipe_thread
        self.seconds = seconds
        self.stand_ins: Callable[[str, Json], Outcome] = no_stand_in
        self.deadline = time.monotonic() + SECONDS_TO_START

    def start_clock(self) -> None:
        """Allow the requests from now on ``seconds`` in all."""
        self.deadline = time.monotonic() + self.seconds

    def send(self, message: Json) -> None:
        """Write a message to the kernel. If it has died, its missing reply will tell."""
        assert self.process.stdin
        with suppress(OSError):
            self.process.stdin.write(json.dumps(message).encode() + b"\n")
            self.process.stdin.flush()

    def receive(self) -> Json:
        """Wait for the kernel's next message."""
        assert self.process.stdout
        line = self.process.stdout.readline(MOST_BYTES_IN_A_REPLY)
        if not line:
            raise KernelLost("broken: it killed its kernel")
        try:
            return json.loads(line)
        except ValueError:
            raise KernelLost(UNREADABLE) from None

    def exchange(self, request: Json) -> Outcome:
        """Send a request and wait for its reply. Until then, answer the kernel's wishes for solutions."""
        self.send(request)
        while True:
            match self.receive():
                case {"error": str(error), "value": value}:
                    return Outcome(error, value)
                case {"wants": str(name), "call": call}:
                    answer = self.stand_ins(name, call)
                    self.send({"error": answer.error, "value": answer.value})
                case _:
                    raise KernelLost(UNREADABLE)

    def check_size(self) -> None:
        """Raise ``KernelLost`` if the kernel has taken too many threads or too much memory."""
        with suppress(psutil.Error):
            process = psutil.Process(self.process.pid)
            if process.num_threads() > MOST_THREADS or process.memory_info().rss > MOST_BYTES_OF_MEMORY:
                raise KernelLost("broken: it took too many threads or too much memory, and was killed")

    def wait_for(self, reply: Future[Outcome]) -> bool:
        """Wait for a reply while watching the kernel's size. Returns whether it came before the deadline."""
        while not wait([reply], timeout=0.1).done:
            self.check_size()
            if time.monotonic() > self.deadline:
                return False
        self.check_size()
        return True

    def stop(self, reply: Future[Outcome]) -> None:
        """Interrupt the request that is running, and wait for it to end."""
        time_is_up = getattr(signal, "CTRL_BREAK_EVENT", signal.SIGINT)  # only Windows has the first
        self.process.send_signal(time_is_up)
        self.deadline = time.monotonic() + SECONDS_TO_STOP
        if not self.wait_for(reply):
            raise KernelLost("endless: it could not be stopped, and was killed")

    def ask(self, method: str, **arguments: Json) -> Outcome:
        """Have the kernel call a method of its ``Worker``. The clock runs on from the last ``start_clock``."""
        reply = self.pipe_thread.submit(self.exchange, {"do": method, **arguments})
        is_in_time = self.wait_for(reply)
        if not is_in_time:
            self.stop(reply)

        try:
            outcome = reply.result()
        except RecursionError:  # from a reply that is nested without end
            raise KernelLost(UNREADABLE) from None
        if is_in_time:
            return outcome
        return Outcome(f"It was stopped after {self.seconds} s.", was_stopped=True)

    def run(self, code: str, *, show: bool = False) -> Outcome:
        """Run a cell. With ``show`` it is a check, and the outcome has its last line's text and its verdict."""
        self.start_clock()
        outcome = self.ask("run_check" if show else "run", code=code)
        if outcome.error or not show:
            return Outcome(outcome.error, was_stopped=outcome.was_stopped)
        match outcome.value:
            case [str(text), None | bool() | float() as verdict]:
                return Outcome(value=text, verdict=verdict)
        raise KernelLost(UNREADABLE)


def kill(process: subprocess.Popen[bytes], pipe_thread: ThreadPoolExecutor) -> None:
    """End a kernel's process, and the thread that talks to it."""
    with suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
    pipe_thread.shutdown()
    with suppress(OSError), process:  # leaving this block closes its pipes
        process.wait()


def remove_folder(scratch: Path) -> None:
    """Delete as much as can be deleted of a kernel's scratch folder."""
    with suppress(RecursionError):  # from folders that a student's code nested without end
        shutil.rmtree(scratch, ignore_errors=True)


def wait_until_ready(kernel: Kernel, error_log: TextIO) -> None:
    """Wait for a new kernel's first reply. If it dies instead, raise with the last lines that it wrote."""
    try:
        kernel.ask("run", code="")
    except KernelLost:
        error_log.seek(0)
        last_lines = error_log.read().strip().splitlines()[-2:]
        cause = " ".join(last_lines).strip()
        raise KernelLost(f"broken: its kernel did not start ({cause})") from None


@dataclass(frozen=True)
class Kernels:
    """How the kernels of a run are started. ``seconds`` is the time allowed for each step."""

    seconds: int
    is_confined: bool

    @contextmanager
    def start(self) -> Iterator[Kernel]:
        """Give a fresh kernel. When the block ends, it is killed, and its scratch folder is deleted."""
        with ExitStack() as stack:
            scratch = Path(tempfile.mkdtemp())
            stack.callback(remove_folder, scratch)
            working_folder = scratch / "work"
            working_folder.mkdir()
            error_log = stack.enter_context((scratch / "errors").open("w+", errors="replace"))

            command, variables = launch(scratch.resolve(), is_confined=self.is_confined)
            process = subprocess.Popen(
                command,
                cwd=working_folder,
                env=variables,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=error_log,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
            # A thread of its own waits on the pipes, so that this one can watch the clock.
            pipe_thread = ThreadPoolExecutor(1)
            stack.callback(kill, process, pipe_thread)

            kernel = Kernel(process, pipe_thread, self.seconds)
            wait_until_ready(kernel, error_log)
            yield kernel
