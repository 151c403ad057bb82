"""The ``pu-lib`` command."""

import argparse
import io
import os
import sys
import warnings
from collections.abc import Sequence
from functools import partial

from pu_study.signals import Terminated, on_signal, stop, uninterrupted


def leave_ascii_locale() -> None:
    """Start again in UTF-8 mode. In ASCII, names arrive escaped and threadpoolctl fails on accented paths."""
    if sys.getfilesystemencoding() == "ascii" and os.environ.get("PYTHONUTF8") != "1":
        os.execve(sys.executable, sys.orig_argv, os.environ | {"PYTHONUTF8": "1"})


def build_parser() -> argparse.ArgumentParser:
    # These take a second or two, and an import that is interrupted may end in some other error.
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
    try:
        print(end="", flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains again on exit
        raise


def report_unless_disk_error(failure: "sys.UnraisableHookArgs") -> None:
    """On a full disk, a file that a library left open fails a second time when Python closes it."""
    if not isinstance(failure.exc_value, OSError):
        sys.__unraisablehook__(failure)


def run(arguments: Sequence[str] | None) -> int:
    try:
        options = build_parser().parse_args(arguments)
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: print(f"Warning: {message}", file=sys.stderr)
            return int(options.run(options))
    finally:
        flush_output()


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:
        leave_ascii_locale()
        sys.unraisablehook = report_unless_disk_error
    try:
        with on_signal(stop):
            return run(arguments)
    except BrokenPipeError:
        return 141
    except (ValueError, OSError, MemoryError, RuntimeError) as error:
        print(f"pu-lib: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt as interruption:
        print("\npu-lib: interrupted. Files from before are whole.", file=sys.stderr)
        return 143 if isinstance(interruption, Terminated) else 130
