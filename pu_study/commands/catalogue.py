"""The options that shape a command's catalogue: a table of items, and a limit on their number."""

import argparse
import io
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from pu_lib import Interactions, read_items
from pu_study.commands.arguments import count
from pu_study.reading_log import printing_summaries

ITEM_OPTIONS = {
    "id_column": ("NAME", "its ids (default: found)"),
    "title_column": ("NAME", "its titles (default: found)"),
    "keep": ("NAME", "a column to keep, though it seems to count or average the ratings; repeat it"),
    "separator": ("S", "its separator (default: found)"),
    "encoding": ("E", "its encoding, such as cp1252 (default: UTF-8)"),
}


@dataclass(frozen=True, eq=False)
class Catalogue:
    """The likes, with whatever a table of items added to them."""

    likes: Interactions
    features: pd.DataFrame | None
    titles: pd.Series | None

    @property
    def items(self) -> pd.Index:
        """Every item that can be listed: those that somebody likes, and those that have features."""
        if self.features is None:
            return self.likes.items
        return self.likes.items.union(self.features.index, sort=False)

    def most_liked_first(self) -> pd.Index:
        """Give the items in order of their number of likes."""
        n_likes = pd.Series(self.likes.matrix.sum(axis=0), self.likes.items)
        n_likes = n_likes.reindex(self.items, fill_value=0)
        return n_likes.sort_values(ascending=False, kind="stable").index

    def names(self, items: pd.Index | pd.Series) -> pd.Series:
        """Give each item's title, or its id if it has none."""
        ids = pd.Series(np.asarray(items), np.asarray(items), dtype=object)
        if self.titles is None:
            return ids
        titles = ids.map(self.titles).replace("", None)
        return titles.fillna(ids)


def add_catalogue_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--items", type=Path, metavar="FILE", help="a table of titles and features, such as genres"
    )
    for name, (metavar, meaning) in ITEM_OPTIONS.items():
        action = "append" if name == "keep" else "store"
        parser.add_argument(f"--items-{name.replace('_', '-')}", action=action, metavar=metavar, help=meaning)
    parser.add_argument("--max-items", type=count, metavar="N", help="keep only the N most liked items")
    parser.add_argument(
        "--memory-limit-gb",
        type=float,
        default=4.0,
        metavar="G",
        help="for the LS-SVM's inverse (default: 4)",
    )


def read_catalogue(options: argparse.Namespace, likes: Interactions) -> Catalogue:
    """Read the table of items, if there is one, and join it to the likes."""
    settings = {name: getattr(options, f"items_{name}") for name in ITEM_OPTIONS}
    given = {name: value for name, value in settings.items() if value is not None}
    if not options.items:
        if given:
            raise ValueError(f"--items-{min(given).replace('_', '-')} needs --items, the table of items.")
        return Catalogue(likes, features=None, titles=None)

    with printing_summaries(sys.stderr):
        table = read_items(options.items, known_items=likes.items, **given)
    # With no features, an item that nobody likes has nothing to be recommended for.
    has_features = table.features.shape[1] > 0
    return Catalogue(likes, table.features if has_features else None, table.titles)


def print_csv(table: pd.DataFrame) -> None:
    """Print a table as CSV in UTF-8, whatever the terminal's encoding."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    table.to_csv(sys.stdout, index=False, lineterminator="\n")
    sys.stdout.flush()
