"""``pu-lib compare``."""

import argparse
import sys
import warnings
from importlib.util import find_spec

from pu_lib import (
    ALS,
    EASE,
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

# All ours. With fewer users, the interval of a gap is wider than most gaps between methods.
BUDGET, FOR_SIDE_INFORMATION, LEAST_USERS = 16, 6, 50
HIDDEN = {
    "random": "a random fifth of their rows",
    "time": "the latest fifth of their rows",
    "date": "the latest fifth of all rows",
}


def contenders(options: argparse.Namespace, catalogue: Catalogue) -> dict[str, Recommender]:
    likes = catalogue.likes
    n_kinds = (catalogue.features is not None) + (likes.dislikes.nnz > 0) + (likes.strengths is not None)
    budget = BUDGET + FOR_SIDE_INFORMATION * n_kinds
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
    rivals: dict[str, Recommender] = {"popularity_recent": Popularity()} if options.by == "date" else {}
    rivals |= {name: WithPopularity(model) for name, model in personal.items()}
    return {"popularity": Popularity()} | {
        name: Tuned(model, budget=budget) for name, model in rivals.items()
    }


def run(options: argparse.Namespace) -> int:
    if (options.time_column or options.time_format) and options.by == "random":
        warnings.warn(
            "--time-column and --time-format have no effect without --by time or date.", stacklevel=1
        )
    catalogue = read_catalogue(options, read_likes(options, need_time=options.by != "random"))
    splits, features = repeated_hold_out(catalogue.likes, options.splits, by=options.by), catalogue.features
    if options.max_items:
        splits = [split.most_liked(options.max_items) for split in splits]

    n_users = len({user for split in splits for user in split.train.users[split.tested_rows]})
    if n_users < LEAST_USERS:
        needs = "a like on each side of the cut" if options.by == "date" else "five rows"
        raise ValueError(
            f"The data is too small to compare methods: {n_users} users have an item to test on, and "
            f"{LEAST_USERS} are needed. A user needs {needs} to be tested."
        )
    largest = splits[-1].train
    its_features = None if features is None else features.reindex(largest.items, fill_value=0)
    LSSVMRecommender(memory_limit_gb=options.memory_limit_gb).check_size(largest, its_features)
    n_new = sum(split.dropped_users for split in splits)
    print(
        f"Testing {n_users:,} users on {sum(split.hidden.nnz for split in splits):,} hidden likes, from "
        f"{HIDDEN[options.by]}{f', in {len(splits)} splits' if len(splits) > 1 else ''}. "
        f"Left out {sum(split.dropped for split in splits):,} hidden likes of items outside the catalogue"
        + (f", and {n_new:,} users who had no like before the cut." if n_new else "."),
        file=sys.stderr,
    )

    scores = scores_by_user(contenders(options, catalogue), splits, item_features=features)
    for row in scores.drop_duplicates(["method", "split"]).itertuples():
        if row.settings:
            print(f"{row.method}: chose {row.settings}", file=sys.stderr)
    print("gap is the paired difference from popularity, and the intervals are 95% ones.", file=sys.stderr)
    print_csv(summarise(scores).drop(columns="users").round(6))
    return 0


def add_commands(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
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
