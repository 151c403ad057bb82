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
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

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
    """Its message is a flag for marks.csv."""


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
    raise KernelLost(UNREADABLE)


class Kernel:
    """``stand_ins`` answers the kernel when it wants a solution's value, or its result for a call."""

    def __init__(self, process: subprocess.Popen[bytes], pipes: ThreadPoolExecutor, seconds: int) -> None:
        self.process, self.pipes, self.seconds = process, pipes, seconds
        self.stand_ins: Callable[[str, Json], Outcome] = no_stand_in
        self.deadline = time.monotonic() + SECONDS_TO_START

    def start_clock(self) -> None:
        self.deadline = time.monotonic() + self.seconds

    def exchange(self, message: Json) -> Outcome:
        assert self.process.stdin and self.process.stdout
        while True:
            with suppress(OSError):  # the missing reply tells of it
                self.process.stdin.write(json.dumps(message).encode() + b"\n")
                self.process.stdin.flush()
            if not (line := self.process.stdout.readline(MOST_BYTES_IN_A_REPLY)):
                raise KernelLost("broken: it killed its kernel")
            try:
                reply = json.loads(line)
            except ValueError:
                reply = None
            match reply:
                case {"error": str(error), "value": value}:
                    return Outcome(error, value)
                case {"wants": str(name), "call": call}:
                    message = vars(self.stand_ins(name, call))
                case _:
                    raise KernelLost(UNREADABLE)

    def check_size(self) -> None:
        with suppress(psutil.Error):
            process = psutil.Process(self.process.pid)
            if process.num_threads() > MOST_THREADS or process.memory_info().rss > MOST_BYTES_OF_MEMORY:
                raise KernelLost("broken: it took too many threads or too much memory, and was killed")

    def ask(self, do: str, **arguments: Json) -> Outcome:
        """``do`` names a method of the worker. The clock runs on from the last ``start_clock``."""
        reply, was_stopped = self.pipes.submit(self.exchange, {"do": do, **arguments}), False
        while not wait([reply], timeout=0.1).done:
            self.check_size()
            if time.monotonic() > self.deadline + SECONDS_TO_STOP * was_stopped:
                if was_stopped:
                    raise KernelLost("endless: it could not be stopped, and was killed")
                self.process.send_signal(getattr(signal, "CTRL_BREAK_EVENT", signal.SIGINT))
                was_stopped, self.deadline = True, time.monotonic()
        self.check_size()
        if isinstance(reply.exception(), RecursionError):
            raise KernelLost(UNREADABLE)
        outcome = reply.result()
        return (
            Outcome(f"It was stopped after {self.seconds} s.", was_stopped=True) if was_stopped else outcome
        )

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


def end(process: subprocess.Popen[bytes], pipes: ThreadPoolExecutor) -> None:
    with suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
    pipes.shutdown()
    with suppress(OSError), process:  # which closes its pipes
        process.wait()


def remove(scratch: Path) -> None:
    with suppress(RecursionError):  # from folders that a student's code nested without end
        shutil.rmtree(scratch, ignore_errors=True)


@dataclass(frozen=True)
class Kernels:
    """How the kernels of a run are started. ``seconds`` is the time allowed for each cell."""

    seconds: int
    is_confined: bool

    @contextmanager
    def start(self) -> Iterator[Kernel]:
        with ExitStack() as stack:
            stack.callback(remove, scratch := Path(tempfile.mkdtemp()))
            (work := scratch / "work").mkdir()
            command, variables = launch(scratch.resolve(), is_confined=self.is_confined)
            process = subprocess.Popen(
                command,
                cwd=work,
                env=variables,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stack.enter_context(said := (scratch / "errors").open("w+", errors="replace")),
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
            stack.callback(end, process, pipes := ThreadPoolExecutor(1))
            kernel = Kernel(process, pipes, self.seconds)
            try:
                kernel.ask("run", code="")
            except KernelLost:
                said.seek(0)
                cause = " ".join(said.read().strip().splitlines()[-2:])
                raise KernelLost(f"broken: its kernel did not start ({cause.strip()})") from None
            yield kernel
