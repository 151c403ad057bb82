"""``pu-lib compare``."""

import argparse
import sys
from typing import Any

from pu_lib import LSSVMRecommender, compare, hold_out
from pu_lib.evaluation.validation import of_catalogue, too_small_to_compare
from pu_lib.recommenders.lssvm_design import Design
from pu_lib.recommenders.lssvm_limits import TooLarge, check_memory
from pu_lib.recommenders.side_information import with_features
from pu_study.beyond.tuned_alike import tuned_models
from pu_study.commands.catalogue import add_catalogue_options, advice, print_csv, read_catalogue
from pu_study.commands.reading import add_reading_options, read_likes


def run(options: argparse.Namespace) -> int:
    catalogue = read_catalogue(options, read_likes(options, need_time=options.by == "time"))
    split, limit = hold_out(catalogue.likes, by=options.by), LSSVMRecommender().memory_limit_gb
    if caution := too_small_to_compare(split):
        raise ValueError(f"{caution} A user needs five rows to be tested.")
    features = None if catalogue.features is None else of_catalogue(catalogue.features, split)
    try:
        check_memory(Design(*with_features(split.train, features), 0, 0), with_dislikes=True, limit_gb=limit)
    except TooLarge as error:
        raise MemoryError(f"{advice(error, limit)}.") from None
    print(
        f"Testing {len(split.tested_rows):,} users on {split.hidden.nnz:,} hidden likes, from "
        f"{'the latest' if options.by == 'time' else 'a random'} fifth of their rows. "
        f"Left out {split.dropped:,} hidden likes of items that nobody else likes.",
        file=sys.stderr,
    )

    models = tuned_models(split.train, features, options.by)
    for name, model in models.items():
        print(f"{name}: {' '.join(repr(model).split())}", file=sys.stderr)
    if "als" not in models:
        print("ALS is left out, since the package implicit is not installed.", file=sys.stderr)
    print("gap is the paired difference from popularity, and the intervals are 95% ones.", file=sys.stderr)
    print_csv(compare(models, split, item_features=features).round(6))
    return 0


def add_commands(commands: Any) -> None:
    command = commands.add_parser("compare", help="tune every recommender on your table, and compare them")
    command.set_defaults(run=run)
    command.add_argument(
        "--by",
        choices=["random", "time"],
        default="random",
        help="hide a random fifth of each user's rows, or the latest",
    )
    add_catalogue_options(command)
    add_reading_options(command)
