"""``pu-lib compare``: which recommender is best on a user's own table."""

import argparse
import sys
import warnings
from importlib.util import find_spec
from typing import Any

import pandas as pd
from pandas.api.types import is_datetime64_any_dtype

from pu_lib import (
    ALS,
    EASE,
    Interactions,
    LSSVMRecommender,
    Neighbours,
    Popularity,
    Recommender,
    Tuned,
    WithPopularity,
    repeated_hold_out,
    scores_by_user,
    summarise,
)
from pu_study.commands.arguments import count
from pu_study.commands.catalogue import Catalogue, add_catalogue_options, print_csv, read_catalogue
from pu_study.commands.reading import add_reading_options, read_likes

BUDGET = 16  # trials for each method
FOR_SIDE_INFORMATION = 6  # more trials for each of features, dislikes and strengths
LEAST_USERS = 50  # with fewer, the interval of a gap is wider than most gaps between methods
HIDDEN = {
    "random": "a random fifth of their rows",
    "time": "the latest fifth of their rows",
    "date": "the latest fifth of all rows",
}


def has_dates(likes: Interactions) -> bool:
    """Tell whether the times are dates. Plain steps, such as weeks' numbers, can have no half-life in days."""
    return likes.log is not None and "time" in likes.log and is_datetime64_any_dtype(likes.log["time"])


def contenders(options: argparse.Namespace, catalogue: Catalogue) -> dict[str, Recommender]:
    """Make the methods to compare. All but plain popularity are tuned, with the same number of trials."""
    likes = catalogue.likes
    side_information = [catalogue.features is not None, likes.dislikes.nnz > 0, likes.strengths is not None]
    budget = BUDGET + FOR_SIDE_INFORMATION * sum(side_information)
    print(f"Each method gets up to {budget} trials in each split.", file=sys.stderr)
    personal = {
        "cf": Neighbours(),
        "ease": EASE(),
        "lssvm": LSSVMRecommender(memory_limit_gb=options.memory_limit_gb),
    }
    if find_spec("implicit"):
        personal["als"] = ALS()
    else:
        print("ALS is left out, since the package implicit is not installed.", file=sys.stderr)

    methods: dict[str, Recommender] = {"popularity": Popularity()}
    if options.by == "date" and has_dates(likes):
        methods["popularity_recent"] = Tuned(Popularity(), budget=budget)
    elif options.by == "date":
        print("The times are not dates, so no half-life is tried.", file=sys.stderr)
    for name, model in personal.items():
        methods[name] = Tuned(WithPopularity(model), budget=budget)
    return methods


def check_enough_users(n_users: int, by: str) -> None:
    """Refuse a table on which the methods could not be told apart."""
    if n_users < LEAST_USERS:
        needs = "a like on each side of the cut" if by == "date" else "five rows"
        raise ValueError(
            f"The data is too small to compare methods: {n_users} users have an item to test on, and "
            f"{LEAST_USERS} are needed. A user needs {needs} to be tested."
        )


def check_memory(largest: Interactions, features: pd.DataFrame | None, limit_gb: float) -> None:
    """Refuse a table that is too large for the LS-SVM now, and not after the other methods' long searches."""
    if features is not None:
        features = features.reindex(largest.items, fill_value=0)
    LSSVMRecommender(memory_limit_gb=limit_gb).check_size(largest, features)


def describe_test(splits: list[Any], n_users: int, by: str) -> str:
    """Say how many users and likes are tested, and which could not be."""
    n_hidden = sum(split.hidden.nnz for split in splits)
    n_rated_before = sum(split.dropped_rated for split in splits)
    n_outside = sum(split.dropped for split in splits) - n_rated_before
    n_new_users = sum(split.dropped_users for split in splits)

    in_splits = f", in {len(splits)} splits" if len(splits) > 1 else ""
    left_out = [f"{n_outside:,} hidden likes of items outside the catalogue"]
    if n_rated_before:
        left_out.append(f"{n_rated_before:,} of items that the user had rated low before")
    if n_new_users:
        left_out.append(f"{n_new_users:,} users who had no like before the cut")
    return (
        f"Testing {n_users:,} users on {n_hidden:,} hidden likes, from {HIDDEN[by]}{in_splits}. "
        f"Left out {', and '.join(left_out)}."
    )


def run(options: argparse.Namespace) -> int:
    """Read the table, hide some likes, tune and test each method, and print a row for each."""
    if (options.time_column or options.time_format) and options.by == "random":
        warnings.warn(
            "--time-column and --time-format have no effect without --by time or date.", stacklevel=1
        )
    likes = read_likes(options, need_time=options.by != "random")
    catalogue = read_catalogue(options, likes)
    splits = repeated_hold_out(likes, options.splits, by=options.by)
    if options.max_items:
        splits = [split.most_liked(options.max_items) for split in splits]

    tested_users = {user for split in splits for user in split.train.users[split.tested_rows]}
    check_enough_users(len(tested_users), options.by)
    check_memory(splits[-1].train, catalogue.features, options.memory_limit_gb)
    print(describe_test(splits, len(tested_users), options.by), file=sys.stderr)

    scores = scores_by_user(contenders(options, catalogue), splits, item_features=catalogue.features)
    for row in scores.drop_duplicates(["method", "split"]).itertuples():
        if row.settings:
            print(f"{row.method}: chose {row.settings}", file=sys.stderr)
    print("gap is the paired difference from popularity, and the intervals are 95% ones.", file=sys.stderr)
    print_csv(summarise(scores).drop(columns="users").round(6))
    return 0


def add_commands(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    """Add the command and its options to the parser."""
    command = commands.add_parser("compare", help="tune every recommender on your table, and compare them")
    command.set_defaults(run=run)
    command.add_argument(
        "--by",
        choices=list(HIDDEN),
        default="random",
        help="hide a random fifth of each user's rows, their own latest, or everybody's after one date",
    )
    command.add_argument(
        "--splits",
        type=count,
        default=1,
        metavar="N",
        help="test on N splits; by date, N windows (default: 1)",
    )
    add_catalogue_options(command)
    add_reading_options(command)
