"""``pu-lib compare``."""

import argparse
import sys
import warnings
from typing import Any

import pandas as pd

from pu_lib import (
    LSSVMRecommender,
    Popularity,
    Recommender,
    Tuned,
    WithPopularity,
    evaluate,
    repeated_hold_out,
)
from pu_lib._common import check_count, progress
from pu_lib.evaluation.hold_out import By, HoldOut
from pu_lib.evaluation.validation import (
    fitted_copy,
    of_catalogue,
    summary,
    too_small_to_compare,
    users_tested,
)
from pu_lib.recommenders.als import has_implicit
from pu_lib.recommenders.lssvm_design import Design
from pu_lib.recommenders.lssvm_limits import TooLarge, check_memory
from pu_lib.recommenders.settings import further_axes
from pu_lib.recommenders.side_information import with_features
from pu_study.beyond.contest import MODELS
from pu_study.commands.catalogue import add_catalogue_options, advice, print_csv, read_catalogue
from pu_study.commands.reading import add_reading_options, read_likes

BUDGET, FOR_A_FURTHER_SETTING = 16, 6  # ours
HIDDEN = {
    "random": "a random fifth of their rows",
    "time": "the latest fifth of their rows",
    "date": "the latest fifth of all rows",
}


def account(splits: list[HoldOut], by: str) -> str:
    n_new = sum(split.dropped_users for split in splits)
    return (
        f"Testing {len(users_tested(splits)):,} users on {sum(split.hidden.nnz for split in splits):,} hidden "
        f"likes, from {HIDDEN[by]}{f', in {len(splits)} splits' if len(splits) > 1 else ''}. "
        f"Left out {sum(split.dropped for split in splits):,} hidden likes of items that nobody else likes"
        + (f", and {n_new:,} users who had no like before the cut." if n_new else ".")
    )


def check_size(split: HoldOut, features: pd.DataFrame | None) -> None:
    limit = LSSVMRecommender().memory_limit_gb
    design = Design(
        *with_features(split.train, None if features is None else of_catalogue(features, split)), 0, 0
    )
    try:
        check_memory(design, with_dislikes=True, limit_gb=limit)
    except TooLarge as error:
        raise MemoryError(f"{advice(error, limit)}.") from None


def tuned_rivals(by: By, budget: int) -> dict[str, Recommender]:
    methods = ["cf", "ease", "lssvm", "als"] if has_implicit() else ["cf", "ease", "lssvm"]
    rivals: dict[str, Recommender] = {"popularity_recent": Popularity()} if by == "date" else {}
    rivals |= {method: WithPopularity(MODELS[method]) for method in methods}
    return {name: Tuned(model, budget=budget, by=by) for name, model in rivals.items()}


def test(name: str, model: Any, splits: list[HoldOut], features: pd.DataFrame | None) -> pd.Series:
    """Each user's mean nDCG@10, as in ``compare``. This also says what was chosen."""
    scores = []
    for split in splits:
        fitted = fitted_copy(model, split, features)
        print(f"{name}: {' '.join(repr(getattr(fitted, 'best_model_', fitted)).split())}", file=sys.stderr)
        scores.append(evaluate(fitted, split))
    return pd.concat(scores).groupby("user")["ndcg10"].mean()


def run(options: argparse.Namespace) -> int:
    check_count("--splits", options.splits)
    for flag, value in {"--time-column": options.time_column, "--time-format": options.time_format}.items():
        if value and options.by == "random":
            warnings.warn(f"{flag} has no effect without --by time or --by date.", stacklevel=1)
    catalogue = read_catalogue(options, read_likes(options, need_time=options.by != "random"))
    splits, features = repeated_hold_out(catalogue.likes, options.splits, by=options.by), catalogue.features
    if caution := too_small_to_compare(*splits):
        needs = "a like on each side of the cut" if options.by == "date" else "five rows"
        raise ValueError(f"{caution} A user needs {needs} to be tested.")
    check_size(splits[-1], features)
    print(account(splits, options.by), file=sys.stderr)

    budget = BUDGET + FOR_A_FURTHER_SETTING * len(further_axes(catalogue.likes, features is not None))
    models = {"popularity": Popularity()} | tuned_rivals(options.by, budget)
    print(f"Each method gets up to {budget} trials in each split.", file=sys.stderr)
    ndcg = {name: test(name, models[name], splits, features) for name in progress(models, "tuning methods")}
    if "als" not in models:
        print("ALS is left out, since the package implicit is not installed.", file=sys.stderr)
    print("gap is the paired difference from popularity, and the intervals are 95% ones.", file=sys.stderr)
    print_csv(summary(ndcg).drop(columns="users").round(6))
    return 0


def add_commands(commands: Any) -> None:
    command = commands.add_parser("compare", help="tune every recommender on your table, and compare them")
    command.set_defaults(run=run)
    command.add_argument(
        "--by",
        choices=list(HIDDEN),
        default="random",
        help="hide a random fifth of each user's rows, their own latest, or everybody's after one date",
    )
    command.add_argument(
        "--splits", type=int, default=1, metavar="N", help="test on N splits; by date, N windows (default: 1)"
    )
    add_catalogue_options(command)
    add_reading_options(command)
