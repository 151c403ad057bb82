"""``pu-lib recommend``."""

import argparse
import math
import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pu_lib import LSSVMRecommender, hold_out
from pu_lib._common import check_count, check_positive, progress
from pu_lib.datasets.interactions import positions
from pu_lib.evaluation.validation import too_small_to_compare
from pu_lib.recommenders.lssvm_limits import TooLarge
from pu_study.commands.catalogue import Catalogue, add_catalogue_options, advice, print_csv, read_catalogue
from pu_study.commands.reading import add_reading_options, as_read, read_likes
from pu_study.show import spreadsheet
from pu_study.titles import closeness, matching_titles

SETTINGS = {
    "c_pos": "the cost of an error on a like; with both costs given, nothing is searched",
    "c_neg": "the cost of an error on any other item",
    "feature_weight": "how much the features of --items count",
    "dislike_weight": "how much other users' dislikes count",
    "strength_power": "how much --strength-column counts, from -1 to 1",
}
N_REASONS, N_NEAR_MATCHES = 3, 5


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def liked_item(typed: str, catalogue: Catalogue, options: argparse.Namespace) -> str:
    """An id, or else a title that only one item has."""
    if typed in catalogue.items:
        return typed
    counts = pd.Series(catalogue.likes.matrix.sum(axis=0), catalogue.likes.items).reindex(
        catalogue.items, fill_value=0
    )
    names = catalogue.names(counts.sort_values(ascending=False, kind="stable").index)
    near = names[matching_titles(typed, names, N_NEAR_MATCHES)]
    if catalogue.titles is not None:
        exact = names[names == typed]
        same = (
            exact if len(exact) else near[[closeness(typed, name) == closeness(name, name) for name in near]]
        )
        if len(same) == 1:
            return same.index[0]
        if len(same) > 1:
            raise ValueError(f"--like {typed!r} could be {listed(same)}. Give the whole title, or the id.")
    among = " among those that --max-items keeps" if options.max_items else ""
    hint = f"Did you mean {listed(near)}?" if len(near) else f"Known ones look like {listed(names[:2])}."
    raise ValueError(f"Unknown item: {typed!r}{among}. {hint}")


def listed(names: pd.Series) -> str:
    return " or ".join(
        repr(name) if name == item else f"{name!r} (id {item})" for item, name in names.items()
    )


def fit(options: argparse.Namespace, catalogue: Catalogue) -> LSSVMRecommender:
    given = {name: getattr(options, name) for name in SETTINGS}
    try:
        model = LSSVMRecommender(**given, memory_limit_gb=options.memory_limit_gb).fit(
            catalogue.likes, catalogue.features
        )
    except TooLarge as error:
        enough = math.ceil(error.gigabytes * 10) / 10
        raise MemoryError(
            f"{advice(error, options.memory_limit_gb)}, or --memory-limit-gb {enough:g} if you have that much."
        ) from None
    print(f"Costs: c_pos={model.c_pos_:g}, c_neg={model.c_neg_:g}.", file=sys.stderr)
    if len(model.validation_):
        chosen = [
            f"{flag(name)} {getattr(model, name + '_'):.12g}"
            for name in SETTINGS
            if name in model.validation_
        ]
        print(f"To skip the search next time, add: {' '.join(chosen)}", file=sys.stderr)
    elif options.strength_column and options.strength_power is None:
        warnings.warn(
            "Nothing was searched, so the strengths are not used. Set --strength-power.", stacklevel=1
        )
    return model


def reasons(
    model: LSSVMRecommender, lists: pd.DataFrame, liked: list[str], catalogue: Catalogue
) -> list[str]:
    """For each row, the likes that add most to its score."""
    data = model.interactions_
    names, because = catalogue.names(data.items).to_numpy(), []
    for _, rows in progress(lists.groupby((lists["rank"] == 1).cumsum()), "finding reasons"):
        who = model._row_of_likes(liked) if liked else data.users.get_loc(rows["user"].iloc[0])
        likes, parts = model._contributions(who, data.items.get_indexer(rows["item"]))
        for part in parts.round(12).T:
            strongest = np.argsort(-part, kind="stable")[:N_REASONS]
            because.append("; ".join(names[likes[strongest[part[strongest] > 0]]]))
    return because


def for_a_new_user(model: LSSVMRecommender, liked: list[str], options: argparse.Namespace) -> pd.DataFrame:
    weight: Any = "auto" if options.popularity_weight is None else options.popularity_weight
    if weight == "auto":
        print(
            "With few likes the list leans on popularity, which finds the most likes on average. "
            "For more of the same, add --popularity-weight 0.",
            file=sys.stderr,
        )
    return model.recommend_new(liked, options.n, weight).assign(user="new")[["user", "rank", "item", "score"]]


def recommend(options: argparse.Namespace) -> int:
    check_count("-n", options.n)
    if options.popularity_weight is not None and not options.like:
        raise ValueError("--popularity-weight applies to a new user's list, so it needs --like.")
    if options.popularity_weight:
        check_positive("--popularity-weight (unless 0)", options.popularity_weight)
    if options.output:
        spreadsheet.check_output(options.output, [options.file, options.items])

    catalogue = read_catalogue(options, read_likes(options))
    likes = catalogue.likes
    positions(likes.users, options.user or (), "user")
    users = options.user or likes.users
    liked = [liked_item(typed, catalogue, options) for typed in options.like or ()]
    if liked and catalogue.titles is not None:
        print(f"Likes: {'; '.join(catalogue.names(pd.Index(liked)))}.", file=sys.stderr)
    if options.output:
        unrated = (
            len(catalogue.items) - (likes.matrix + likes.dislikes).sum(axis=1)[likes.users.get_indexer(users)]
        )
        n_rows = min(options.n, len(catalogue.items)) if liked else int(np.minimum(unrated, options.n).sum())
        texts = [*(() if liked else users), *catalogue.items, *catalogue.names(catalogue.items)]
        spreadsheet.check_output(options.output, [], n_rows=n_rows, texts=texts)
    if caution := too_small_to_compare(hold_out(likes)):
        warnings.warn(caution, stacklevel=1)

    model = fit(options, catalogue)
    lists = for_a_new_user(model, liked, options) if liked else model.recommend(users, options.n)
    lists["score"] = lists["score"].round(8) + 0
    if options.items:
        lists["title"] = catalogue.names(lists["item"]).to_numpy()
    if options.why:
        lists["because"] = reasons(model, lists, liked, catalogue)
    if options.output:
        spreadsheet.save(lists, options.output)
        print(f"Wrote {len(lists):,} rows to {options.output}.", file=sys.stderr)
    else:
        print_csv(lists)
    return 0


def add_commands(commands: Any) -> None:
    command = commands.add_parser("recommend", help="recommend from your own table of users and items")
    command.set_defaults(run=recommend)
    for_whom = command.add_mutually_exclusive_group()
    for_whom.add_argument(
        "--user", type=as_read, action="append", metavar="ID", help="only this user (default: all)"
    )
    for_whom.add_argument(
        "--like",
        type=as_read,
        action="append",
        metavar="ITEM",
        help="a new user's like, by id or title; repeat it",
    )
    command.add_argument("-n", type=int, default=10, help="items for each user (default: 10)")
    command.add_argument("--why", action="store_true", help="name the likes that count most")
    command.add_argument(
        "--output", type=Path, metavar="FILE", help="save as CSV or .xlsx, for a spreadsheet"
    )
    add_catalogue_options(command)
    add_reading_options(command)
    # Abbreviations that released scripts may use, and that --items and the like would make ambiguous.
    command.add_argument(
        "--item", "--ite", "--it", "--i", type=str.strip, dest="item_column", help=argparse.SUPPRESS
    )
    command.add_argument("--m", type=float, dest="min_rating", help=argparse.SUPPRESS)

    model = command.add_argument_group("the model", "Settings that are left out are searched.")
    for name, meaning in SETTINGS.items():
        model.add_argument(flag(name), type=float, metavar="X", help=meaning)
    model.add_argument(
        "--popularity-weight",
        type=float,
        metavar="W",
        help="with --like: 0 gives more of the same (default: 2 over the likes)",
    )
    model.add_argument(
        "--memory-limit-gb", type=float, default=4.0, metavar="G", help="for the inverse (default: 4)"
    )
