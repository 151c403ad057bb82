"""``pu-lib recommend``."""

import argparse
import io
import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from pu_lib import LSSVMRecommender
from pu_lib._common import check_count
from pu_lib.datasets.interactions import positions
from pu_lib.datasets.user_table import read_and_describe
from pu_lib.evaluation.hold_out import hold_out
from pu_lib.evaluation.validation import too_small_to_compare
from pu_study.show import spreadsheet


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


def add_commands(commands: Any) -> None:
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
