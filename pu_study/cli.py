"""The ``pu-lib`` command."""

import argparse
import io
import os
import sys
import warnings
from collections.abc import Sequence
from importlib.metadata import version

from pu_study.commands import compare, course, recommend, study
from pu_study.runner.lifetime import Terminated


def leave_ascii_locale() -> None:
    """Start again in UTF-8 mode. In ASCII, names arrive escaped and threadpoolctl fails on accented paths."""
    if sys.getfilesystemencoding() == "ascii" and os.environ.get("PYTHONUTF8") != "1":
        os.execve(sys.executable, sys.orig_argv, os.environ | {"PYTHONUTF8": "1"})


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="pu-lib", description="Positive-unlabeled learning for recommenders."
    )
    parser.add_argument("--version", action="version", version=version("pu-lib"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    for module in study, recommend, compare, course:
        module.add_commands(commands)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:
        leave_ascii_locale()
    options = build_parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: print(f"Warning: {message}", file=sys.stderr)
            return int(options.run(options))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains again on exit
        return 141
    except (ValueError, OSError, MemoryError, RuntimeError) as error:
        print(f"pu-lib: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt as stop:
        print("\npu-lib: interrupted. Files from before are whole.", file=sys.stderr)
        return 143 if isinstance(stop, Terminated) else 130
