"""The options that shape a command's catalogue: a table of items, and a limit on their number."""

import argparse
import io
import math
import sys
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from pu_lib import Interactions, read_items
from pu_lib._common import check_count
from pu_lib.recommenders.lssvm_limits import TooLarge
from pu_study.commands.reading import FLAGS, naming_flags, with_flags

ADVISED_SHARE_OF_MEMORY = 0.2  # leaves room for the data, and keeps a search to minutes
ITEM_FLAGS = FLAGS | {
    "id_column=": "--items-id-column",
    "title_column=": "--items-title-column",
    "separator=": "a header row, and commas between the fields",  # --separator is for the likes alone
}


@dataclass(frozen=True, eq=False)
class Catalogue:
    likes: Interactions
    features: pd.DataFrame | None
    titles: pd.Series | None

    @property
    def items(self) -> pd.Index:
        return (
            self.likes.items
            if self.features is None
            else self.likes.items.union(self.features.index, sort=False)
        )

    def names(self, items: pd.Index | pd.Series) -> pd.Series:
        """Each item's title, or its id if it has none."""
        ids = pd.Series(np.asarray(items), np.asarray(items), dtype=object)
        return ids if self.titles is None else ids.map(self.titles).replace("", None).fillna(ids)


def add_catalogue_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--items", type=Path, metavar="FILE", help="a table of titles and features, such as genres"
    )
    for content in "id", "title":
        parser.add_argument(
            f"--items-{content}-column",
            type=str.strip,
            metavar="NAME",
            help=f"its {content}s (default: found)",
        )
    parser.add_argument("--max-items", type=int, metavar="N", help="keep only the N most liked items")


def most_liked(likes: Interactions, n: int) -> Interactions:
    """In order of popularity, which is then the list of a user who has no like left."""
    kept = np.argsort(-likes.matrix.sum(axis=0), kind="stable")[:n]
    return Interactions(likes.matrix[:, kept], likes.users, likes.items[kept], log=likes.log)


def read_catalogue(options: argparse.Namespace, likes: Interactions) -> Catalogue:
    features = titles = None
    if options.items:
        with naming_flags(ITEM_FLAGS):
            table = read_items(
                options.items,
                known_items=likes.items.rename(getattr(options, "found_item_column", None)),
                id_column=options.items_id_column,
                title_column=options.items_title_column,
                encoding=options.encoding,
            )
        print(with_flags(table.description), file=sys.stderr)
        # With no features, an item that nobody likes has nothing to be recommended for.
        features, titles = table.features if table.features.shape[1] else None, table.titles
    elif options.items_id_column or options.items_title_column:
        warnings.warn(
            "--items-id-column and --items-title-column have no effect without --items.", stacklevel=1
        )
    if options.max_items is None:
        return Catalogue(likes, features, titles)

    check_count("--max-items", options.max_items)
    kept = most_liked(likes, options.max_items)
    n_emptied = np.count_nonzero(np.diff(kept.matrix.indptr) == 0)
    print(
        f"Kept the {len(kept.items):,} most liked of {len(likes.items):,} items, which hold "
        f"{kept.matrix.nnz / likes.matrix.nnz:.1%} of the likes."
        + (f" The {n_emptied:,} users who like none of them get the most liked." if n_emptied else ""),
        file=sys.stderr,
    )
    if features is not None and (features := features[features.index.isin(kept.items)]).empty:
        features = None
    return Catalogue(kept, features, titles)


def advice(error: TooLarge, limit_gb: float) -> str:
    n = max(math.isqrt(round(ADVISED_SHARE_OF_MEMORY * limit_gb * 1e9 / 8)), 1)
    return f"{error.cause} Add --max-items {round(n, 2 - len(str(n)))} to keep only the most liked items"


def print_csv(table: pd.DataFrame) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    table.to_csv(sys.stdout, index=False, lineterminator="\n")
    sys.stdout.flush()
