"""Ctrl-C and SIGTERM, which both end a command tidily. It imports little, so that it is ready at once."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NoReturn


class Terminated(KeyboardInterrupt):
    """SIGTERM, which ends a run as Ctrl-C does."""


def stop(number: int) -> NoReturn:
    raise (Terminated if number == signal.SIGTERM else KeyboardInterrupt) from None


@contextmanager
def on_signal(react: Callable[[int], object]) -> Iterator[None]:
    """A signal that is being ignored stays so, and only the main thread gets any."""
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    before = {
        number: signal.signal(number, lambda number, _: react(number))
        for number in numbers
        if signal.getsignal(number) != signal.SIG_IGN
    }
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def uninterrupted(meanwhile: Callable[[], object] = lambda: None) -> Iterator[None]:
    """A signal only calls ``meanwhile``, and is raised at the end."""
    received: list[int] = []

    def note(number: int) -> None:
        received.append(number)
        meanwhile()

    try:
        with on_signal(note):
            yield
    finally:
        if received:
            stop(received[0])
