"""The options by which a command reads a user's table of likes."""

import argparse
import sys
import unicodedata
from pathlib import Path

from pu_lib import Interactions, read_interactions
from pu_study.reading_log import printing_summaries

COLUMNS = {
    "user": "the users' ids",
    "item": "the items' ids",
    "rating": "ratings, counts, or yes and no",
    "strength": "how strong each like is, such as a play count",
    "time": "dates or epoch times",
}


def typed_id(text: str) -> str:
    """Spell an id as the readers keep it: with no spaces around it, and each accent spelled one way."""
    return unicodedata.normalize("NFC", text.strip())


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="CSV or TSV, plain or compressed, or xlsx")
    group = parser.add_argument_group("reading FILE", "A column is a name, or a number from 1.")
    group.add_argument("--min-rating", type=float, metavar="R", help="a like is a rating of R or more")
    group.add_argument(
        "--all-likes", action="store_true", help="every row is a like, whatever its other columns"
    )
    for role, content in COLUMNS.items():
        group.add_argument(f"--{role}-column", type=str.strip, metavar="NAME", help=content)
    group.add_argument("--time-format", metavar="F", help="such as %%d/%%m/%%Y (default: found)")
    group.add_argument(
        "--no-header", action="store_true", help="user and item are columns 1 and 2 by default"
    )
    group.add_argument("--separator", metavar="S", help="such as ';', tab or space (default: found)")
    group.add_argument("--decimal", metavar="SIGN", help="'.' or ',' (default: found)")
    group.add_argument("--encoding", metavar="E", help="such as cp1252 (default: UTF-8)")


def read_likes(options: argparse.Namespace, *, need_time: bool = False) -> Interactions:
    """Read ``options.file``, and say on standard error what was kept. ``need_time`` looks for a date column."""
    with printing_summaries(sys.stderr):
        return read_interactions(
            options.file,
            **{f"{role}_column": getattr(options, f"{role}_column") for role in COLUMNS},
            need_time=need_time,
            time_format=options.time_format,
            min_rating=options.min_rating,
            all_likes=options.all_likes,
            header=not options.no_header,
            separator=options.separator,
            decimal=options.decimal,
            encoding=options.encoding,
        )
