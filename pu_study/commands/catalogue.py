"""The options that shape a command's catalogue: a table of items, and a limit on their number."""

import argparse
import io
import math
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
import pandas as pd

from pu_lib import Interactions, read_items
from pu_study.commands.reading import printing_summaries

ADVISED_SHARE_OF_MEMORY = 0.2  # leaves room for the data, and keeps a search to minutes
ITEM_OPTIONS = {
    "id_column": ("NAME", "its ids (default: found)"),
    "title_column": ("NAME", "its titles (default: found)"),
    "keep": ("NAME", "a column to keep, though it seems to count or average the ratings; repeat it"),
    "separator": ("S", "its separator (default: found)"),
    "encoding": ("E", "its encoding (default: that of --encoding, or else found)"),
}


class SizeRefusal(Protocol):
    cause: str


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
    for name, (metavar, meaning) in ITEM_OPTIONS.items():
        action = "append" if name == "keep" else "store"
        parser.add_argument(f"--items-{name.replace('_', '-')}", action=action, metavar=metavar, help=meaning)
    parser.add_argument("--max-items", type=int, metavar="N", help="keep only the N most liked items")


def most_liked(likes: Interactions, n: int) -> Interactions:
    """In order of popularity, which is then the list of a user who has no like left."""
    kept = np.argsort(-likes.matrix.sum(axis=0), kind="stable")[:n]
    return Interactions(likes.matrix[:, kept], likes.users, likes.items[kept], log=likes.log)


def read_catalogue(options: argparse.Namespace, likes: Interactions) -> Catalogue:
    features = titles = None
    given = {name: value for name in ITEM_OPTIONS if (value := getattr(options, f"items_{name}")) is not None}
    if options.items:
        with printing_summaries():
            table = read_items(
                options.items, known_items=likes.items, **{"encoding": options.encoding} | given
            )
        # With no features, an item that nobody likes has nothing to be recommended for.
        features, titles = table.features if table.features.shape[1] else None, table.titles
    elif given:
        raise ValueError(f"--items-{min(given).replace('_', '-')} needs --items, the table of items.")
    if options.max_items is None:
        return Catalogue(likes, features, titles)

    if options.max_items < 1:
        raise ValueError(f"--max-items must be a whole number of 1 or more, not {options.max_items}.")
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


def advice(error: SizeRefusal, limit_gb: float) -> str:
    n = max(math.isqrt(round(ADVISED_SHARE_OF_MEMORY * limit_gb * 1e9 / 8)), 1)
    return f"{error.cause} Add --max-items {round(n, 2 - len(str(n)))} to keep only the most liked items"


def print_csv(table: pd.DataFrame) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    table.to_csv(sys.stdout, index=False, lineterminator="\n")
    sys.stdout.flush()
