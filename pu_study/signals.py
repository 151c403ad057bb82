"""Ctrl-C and SIGTERM, which both end a command tidily. It imports little, so that it is ready at once."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NoReturn


class Terminated(KeyboardInterrupt):
    """SIGTERM, which ends a run as Ctrl-C does."""


def stop(number: int) -> NoReturn:
    """Raise the exception that stands for this signal."""
    if number == signal.SIGTERM:
        raise Terminated from None
    raise KeyboardInterrupt from None


@contextmanager
def on_signal(react: Callable[[int], object]) -> Iterator[None]:
    """Within the block, answer Ctrl-C and SIGTERM by calling ``react`` with the signal's number.

    A signal that is being ignored stays ignored. Outside the main thread, which alone gets signals, nothing changes.
    """

    def handler(number: int, _frame: object) -> None:
        react(number)

    earlier_handlers = {}
    if threading.current_thread() is threading.main_thread():
        for number in (signal.SIGINT, signal.SIGTERM):
            if signal.getsignal(number) != signal.SIG_IGN:
                earlier_handlers[number] = signal.signal(number, handler)
    try:
        yield
    finally:
        for number, earlier_handler in earlier_handlers.items():
            signal.signal(number, earlier_handler)


@contextmanager
def uninterrupted(meanwhile: Callable[[], object] = lambda: None) -> Iterator[None]:
    """Let the block finish before a signal stops the command. Each signal calls ``meanwhile`` as it arrives."""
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
