"""The ``pu-lib`` command."""

import argparse
import io
import os
import sys
import warnings
from collections.abc import Sequence
from functools import partial

from pu_study.signals import Terminated, on_signal, stop, uninterrupted

# A shell reports a command that a signal ended as 128 plus the signal's number.
STATUS_CTRL_C = 130
STATUS_BROKEN_PIPE = 141
STATUS_TERMINATED = 143


def leave_ascii_locale() -> None:
    """Start the command again in UTF-8 mode, if the locale is ASCII.

    In that locale, file names arrive escaped, and threadpoolctl fails on paths with accents.
    """
    if sys.getfilesystemencoding() == "ascii" and os.environ.get("PYTHONUTF8") != "1":
        os.execve(sys.executable, sys.orig_argv, os.environ | {"PYTHONUTF8": "1"})


def build_parser() -> argparse.ArgumentParser:
    """Return the parser of the command line, with every subcommand."""
    # These imports take a second or two, and an import that is interrupted may end in some other error.
    with uninterrupted():
        from importlib.metadata import version

        from pu_study.commands import compare, course, quiz, recommend, study

    # A flag that is added later must not change what an abbreviation means.
    new_parser = partial(argparse.ArgumentParser, allow_abbrev=False)
    parser = new_parser(prog="pu-lib", description="Positive-unlabeled learning for recommenders.")
    parser.add_argument("--version", action="version", version=version("pu-lib"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND", parser_class=new_parser)  # type: ignore[call-overload]

    for module in study, recommend, compare, course, quiz:
        module.add_commands(commands)
    return parser


def flush_output() -> None:
    """Write out what has been printed, so that a full disk or a closed pipe raises its error here."""
    try:
        print(end="", flush=True)
    except OSError:
        # Send what is left to the null device, or Python would complain again on exit.
        null_device = os.open(os.devnull, os.O_WRONLY)
        os.dup2(null_device, sys.stdout.fileno())
        raise


def report_unless_disk_error(failure: "sys.UnraisableHookArgs") -> None:
    """Report an error that Python could not raise, unless it comes from the disk.

    On a full disk, a file that a library left open fails a second time when Python closes it.
    """
    if not isinstance(failure.exc_value, OSError):
        sys.__unraisablehook__(failure)


def print_warning(message: Warning | str, *_: object, **__: object) -> None:
    """Print a warning as one plain line, without the file and the line of code that gave it."""
    print(f"Warning: {message}", file=sys.stderr)


def run(arguments: Sequence[str] | None) -> int:
    """Parse the arguments, run the subcommand that they name, and return its exit status."""
    try:
        options = build_parser().parse_args(arguments)
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        with warnings.catch_warnings():
            warnings.showwarning = print_warning
            return int(options.run(options))
    finally:
        flush_output()


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and turn an expected failure into a short message and an exit status.

    Without ``arguments``, it reads those of the process.
    """
    if arguments is None:
        leave_ascii_locale()
        sys.unraisablehook = report_unless_disk_error
    try:
        with on_signal(stop):
            return run(arguments)
    except BrokenPipeError:  # the reader of our output, such as `head`, has stopped
        return STATUS_BROKEN_PIPE
    except (ValueError, OSError, MemoryError, RuntimeError) as error:
        print(f"pu-lib: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt as interruption:
        print("\npu-lib: interrupted. Files from before are whole.", file=sys.stderr)
        return STATUS_TERMINATED if isinstance(interruption, Terminated) else STATUS_CTRL_C
