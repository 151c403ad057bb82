"""``pu-lib figures``, ``data`` and ``lab``."""

import argparse
import re
from pathlib import Path

from pu_lib.datasets.download import DataUnavailable, fetch_all
from pu_lib.datasets.sources import COAT, DELICIOUS, LASTFM, MOVIELENS, SOURCES, DamagedData, locate, verify


def figures(options: argparse.Namespace) -> int:
    """Run ``pu-lib figures``: execute the lessons, and write their figures and tables."""
    from pu_study.runner.run import run_study

    run_study(
        options.notebooks,
        options.out,
        options.quick,
        options.data,
        dict(options.parameters),
        strict=options.strict,
        answers=options.answers,
    )
    return 0


def lab(options: argparse.Namespace) -> int:
    """Run ``pu-lib lab``: open copies of the lessons in JupyterLab."""
    from pu_study.runner.lab import open_lab

    return open_lab(options.jupyter_options)


def report(name: str) -> bool:
    """Print whether a data set is in place and whole, and return True if it is."""
    place = locate(name)
    if not place:
        print(f"{name}: not in place.", flush=True)
        return False
    try:
        verify(name, place)
    except DamagedData as error:
        print(f"{name}: not in place. {error}", flush=True)
        return False
    print(f"{name}: in place at {place}", flush=True)
    return True


def data(options: argparse.Namespace) -> int:
    """Run ``pu-lib data``: fetch the data sets, and fail unless all of them are then in place."""
    unknown = [name for name in options.names if name not in SOURCES]
    if unknown:
        raise ValueError(f"There is no data set {unknown[0]!r}. Choose from {', '.join(SOURCES)}.")
    wanted = options.names or (LASTFM, DELICIOUS, MOVIELENS, COAT)
    names = dict.fromkeys(wanted)  # each name once, in the order given
    try:
        fetch_all(names, retries=2)
    except DataUnavailable as error:
        print(error, flush=True)
    whole = [report(name) for name in names]
    return 0 if all(whole) else 1


def add_figures_options(command: argparse.ArgumentParser) -> None:
    """Declare the arguments of ``pu-lib figures``."""
    # argparse has no public way to say that -1e-3 is a value, and before Python 3.14 takes it for an option.
    command._negative_number_matcher = re.compile(r"-\.?\d")
    command.add_argument("notebooks", nargs="*", metavar="NOTEBOOK", help="a number or a name (default: all)")
    command.add_argument(
        "--out", type=Path, metavar="DIR", help="receives notebooks/, data/results/ and figures/"
    )
    command.add_argument("--quick", action="store_true", help="fewer users, seeds and settings")
    command.add_argument("--answers", action="store_true", help="also run the code of the folded answers")
    command.add_argument("--strict", action="store_true", help="fail if a lesson shows a warning")
    command.add_argument(
        "--data",
        choices=["auto", "real", "simulated"],
        default="auto",
        help="auto simulates if a download fails",
    )
    command.add_argument(
        "-p",
        nargs=2,
        action="append",
        default=[],
        dest="parameters",
        metavar=("NAME", "VALUE"),
        help="set a lesson's parameter",
    )


def add_commands(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    """Add the three subcommands to the parser."""
    command = commands.add_parser("figures", help="run the lessons, and write every figure and table")
    command.set_defaults(run=figures)
    add_figures_options(command)

    command = commands.add_parser("data", help="fetch the data sets, and say which are in place")
    command.set_defaults(run=data)
    command.add_argument(
        "names", nargs="*", metavar="NAME", help=f"of {', '.join(SOURCES)} (default: all but ml-25m)"
    )

    command = commands.add_parser("lab", help="open copies of the lessons in JupyterLab")
    command.set_defaults(run=lab)
    command.add_argument("jupyter_options", nargs="*", metavar="-- OPTION", help="passed on to JupyterLab")
