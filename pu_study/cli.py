"""The ``pu-lib`` command."""

import argparse
import io
import os
import sys
import warnings
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import numpy as np

from pu_lib import LSSVMRecommender
from pu_lib._common import check_count
from pu_lib.datasets.download import DataUnavailable, fetch
from pu_lib.datasets.interactions import positions
from pu_lib.datasets.sources import DELICIOUS, LASTFM, MOVIELENS, SOURCES, DamagedData, verify
from pu_lib.datasets.user_table import read_and_describe
from pu_lib.evaluation.validation import hold_out, too_small_to_compare
from pu_study.show import spreadsheet


def figures(options: argparse.Namespace) -> int:
    from pu_study.runner.run import run_study

    run_study(options.notebooks, options.out, options.quick, options.data, dict(options.parameters))
    return 0


def lab(options: argparse.Namespace) -> int:
    from pu_study.runner.lab import open_lab

    return open_lab(options.jupyter_options)


def data(options: argparse.Namespace) -> int:
    if unknown := [name for name in options.names if name not in SOURCES]:
        raise ValueError(f"There is no data set {unknown[0]!r}. Choose from {', '.join(SOURCES)}.")
    status = 0
    for name in options.names or (LASTFM, DELICIOUS, MOVIELENS):
        try:
            verify(name, place := fetch(name, retries=2))
            print(f"{name}: in place at {place}", flush=True)
        except (DataUnavailable, DamagedData) as error:
            print(f"{name}: not in place. {error}", flush=True)
            status = 1
    return status


def recommend(options: argparse.Namespace) -> int:
    check_count("-n", options.n)
    if options.output:
        check_output(options.output, options.file)
    wanted = {"user": options.user_column, "item": options.item_column, "rating": options.rating_column}
    likes, summary = read_and_describe(options.file, wanted, options.min_rating, not options.no_header)
    print(summary, file=sys.stderr)
    positions(likes.users, options.user or (), "user")
    positions(likes.items, options.like or (), "item")
    if caution := too_small_to_compare(hold_out(likes, np.random.default_rng(0))):
        warnings.warn(caution, stacklevel=1)

    model = LSSVMRecommender().fit(likes)
    print(f"Costs: c_pos={model.c_pos_:g}, c_neg={model.c_neg_:g}.", file=sys.stderr)
    if options.like:
        lists = model.recommend_new(options.like, options.n)
        lists.insert(0, "user", "new")
    else:
        lists = model.recommend(options.user, options.n)
    lists["score"] = lists["score"].round(8) + 0
    if options.output:
        spreadsheet.save(lists, options.output)
        print(f"Wrote {len(lists):,} rows to {options.output}.", file=sys.stderr)
    else:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        lists.to_csv(sys.stdout, index=False, lineterminator="\n")
        sys.stdout.flush()
    return 0


def check_output(output: Path, source: Path) -> None:
    if output.exists() and source.exists() and output.samefile(source):
        raise ValueError(f"--output would overwrite the input, {source}.")
    if not output.parent.is_dir() or (output.exists() and not output.is_file()):
        raise ValueError(f"--output must name a file in a folder that exists, not {output}.")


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

    command = commands.add_parser("figures", help="run the notebooks, and write every figure and table")
    command.set_defaults(run=figures)
    command.add_argument("notebooks", nargs="*", metavar="NOTEBOOK", help="a number or a name (default: all)")
    command.add_argument(
        "--out", type=Path, metavar="DIR", help="receives notebooks/, data/results/ and figures/"
    )
    command.add_argument("--quick", action="store_true", help="fewer users, seeds and settings")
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
        help="set a notebook parameter",
    )

    command = commands.add_parser("data", help="fetch the data sets, and say which are in place")
    command.set_defaults(run=data)
    command.add_argument(
        "names", nargs="*", metavar="NAME", help="a GroupLens folder name (default: all but ml-25m)"
    )

    command = commands.add_parser("lab", help="open copies of the notebooks in JupyterLab")
    command.set_defaults(run=lab)
    command.add_argument("jupyter_options", nargs="*", metavar="-- OPTION", help="passed on to JupyterLab")

    command = commands.add_parser("recommend", help="recommend from your own table of users and items")
    command.set_defaults(run=recommend)
    command.add_argument("file", type=Path, metavar="FILE", help="CSV or TSV, plain or compressed, or xlsx")
    for_whom = command.add_mutually_exclusive_group()
    for_whom.add_argument(
        "--user", type=str.strip, action="append", metavar="ID", help="only this user (default: all)"
    )
    for_whom.add_argument(
        "--like", type=str.strip, action="append", metavar="ITEM", help="a new user's like; repeat it"
    )
    command.add_argument("-n", type=int, default=10, help="items for each user (default: 10)")
    command.add_argument(
        "--output", type=Path, metavar="FILE", help="save as CSV or .xlsx, for a spreadsheet"
    )
    for role in "user", "item", "rating":
        command.add_argument(
            f"--{role}-column", type=str.strip, metavar="NAME", help="a name, or with --no-header a number"
        )
    command.add_argument("--min-rating", type=float, metavar="R", help="a like is a rating of R or more")
    command.add_argument(
        "--no-header", action="store_true", help="user and item are columns 1 and 2 by default"
    )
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
    except KeyboardInterrupt:
        print("\npu-lib: interrupted. Files from before are whole.", file=sys.stderr)
        return 130
