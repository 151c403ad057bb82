"""The options by which a command reads a user's table of likes."""

import argparse
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pu_lib.datasets.interactions import Interactions
from pu_lib.datasets.tables.user_table import read_and_describe
from pu_lib.datasets.tables.values import as_read

__all__ = ["FLAGS", "add_reading_options", "as_read", "naming_flags", "read_likes", "with_flags"]

COLUMNS = {
    "user": "the users' ids",
    "item": "the items' ids",
    "rating": "ratings, for --min-rating",
    "strength": "how strong each like is, such as a play count",
    "time": "dates or epoch times",
}
KEYWORDS = [*(f"{role}_column" for role in COLUMNS), "min_rating", "time_format", "separator", "encoding"]
FLAGS = {f"{name}=": "--" + name.replace("_", "-") for name in KEYWORDS} | {"header=False": "--no-header"}


def with_flags(message: object, flags: dict[str, str] = FLAGS) -> str:
    """The library's messages name its keywords, and a command's name its flags."""
    return re.sub(rf"(?<= )({'|'.join(flags)})", lambda keyword: flags[keyword[0]], str(message))


@contextmanager
def naming_flags(flags: dict[str, str] = FLAGS) -> Iterator[None]:
    try:
        with warnings.catch_warnings(record=True) as caught:
            yield
    except ValueError as error:
        raise ValueError(with_flags(error, flags)) from None
    for warning in caught:
        warnings.warn(with_flags(warning.message, flags), warning.category, stacklevel=1)


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="CSV or TSV, plain or compressed, or xlsx")
    group = parser.add_argument_group(
        "reading FILE", "A column is a name, or with --no-header a number from 1."
    )
    group.add_argument("--min-rating", type=float, metavar="R", help="a like is a rating of R or more")
    for role, content in COLUMNS.items():
        group.add_argument(f"--{role}-column", type=str.strip, metavar="NAME", help=content)
    group.add_argument("--time-format", metavar="F", help="such as %%d/%%m/%%Y (default: found)")
    # Abbreviations that released scripts may use, and that --time-format would make ambiguous.
    short = "--t", "--ti", "--tim", "--time", "--time-"
    group.add_argument(*short, type=str.strip, dest="time_column", help=argparse.SUPPRESS)
    group.add_argument(
        "--no-header", action="store_true", help="user and item are columns 1 and 2 by default"
    )
    group.add_argument("--separator", metavar="S", help="such as ';', tab or space (default: found)")
    group.add_argument(
        "--encoding", metavar="E", help="such as cp1251 (default: UTF-8, UTF-16 or Windows-1252)"
    )


def read_likes(options: argparse.Namespace, *, need_time: bool = False) -> Interactions:
    """Read ``options.file``, and say on standard error what was kept. ``need_time`` looks for a date column."""
    with naming_flags():
        # read_catalogue looks for the same name in the table of items.
        likes, account, options.found_item_column = read_and_describe(
            options.file,
            {role: getattr(options, f"{role}_column") for role in COLUMNS},
            options.min_rating,
            not options.no_header,
            need_time=need_time,
            time_format=options.time_format,
            separator=options.separator,
            encoding=options.encoding,
        )
    print(with_flags(account), file=sys.stderr)
    return likes
