"""``pu-lib recommend``."""

import argparse
import math
import sys
import warnings
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd

from pu_lib import LSSVMRecommender, WithPopularity, hold_out
from pu_lib._common import check_count, check_positive, progress
from pu_lib.datasets.interactions import positions
from pu_lib.evaluation.validation import too_small_to_compare
from pu_lib.recommenders.lssvm import BLEND_AT_ONE_PICK
from pu_lib.recommenders.lssvm_limits import TooLarge
from pu_lib.recommenders.lssvm_search import complete
from pu_lib.recommenders.side_information import with_features
from pu_lib.recommenders.with_popularity import standardise
from pu_study.commands.catalogue import Catalogue, add_catalogue_options, advice, print_csv, read_catalogue
from pu_study.commands.reading import add_reading_options, read_likes, typed_id
from pu_study.commands.recommend_search import search
from pu_study.show import spreadsheet
from pu_study.titles import closeness, matching_titles

SETTINGS = {
    "c_pos": "the cost of an error on a like; with both costs given, nothing is searched",
    "c_neg": "the cost of an error on any other item",
    "feature_weight": "how much the features of --items count",
    "dislike_weight": "how much other users' dislikes count",
    "strength_power": "how much --strength-column counts, from -1 to 1",
}
LEAN = {
    "popularity_weight": "how far lists lean on popularity; 0 gives more of the same (with --like: 2 over the likes)",
    "half_life": "in days: popularity counts a like of that age half",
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


def warn_of_idle_flags(options: argparse.Namespace, catalogue: Catalogue) -> None:
    is_searched, weight = options.c_pos is None or options.c_neg is None, options.popularity_weight
    may_lean = weight != 0 and (weight is not None or is_searched or options.like)
    has_effect = {
        "feature_weight": (catalogue.features is not None, "features from --items"),
        "dislike_weight": (catalogue.likes.dislikes.nnz > 0, "rows under --min-rating"),
        "strength_power": (catalogue.likes.strengths is not None, "--strength-column"),
        "strength_column": (
            is_searched or options.strength_power is not None,
            "a search or --strength-power",
        ),
        "half_life": (may_lean, "a --popularity-weight above 0"),
        "time_column": (timed := (uses_time(options), "--by date, --by time or --half-life")),
        "time_format": timed,
        # The flags that a search prints are added to the same command, and that should not warn.
        "by": (is_searched or weight is not None or options.like, "a search, which giving both costs skips"),
    }
    for name, (has_one, needs) in has_effect.items():
        if getattr(options, name) is not None and not has_one:
            warnings.warn(f"{flag(name)} has no effect without {needs}.", stacklevel=1)


def uses_time(options: argparse.Namespace) -> bool:
    return options.by in ("time", "date") or options.half_life is not None


def choose_settings(options: argparse.Namespace, catalogue: Catalogue) -> dict[str, Any]:
    """The flags' values, with what was left out searched unless both costs are given."""
    given = {name: getattr(options, name) for name in [*SETTINGS, *LEAN]}
    model = LSSVMRecommender(
        **{name: given[name] for name in SETTINGS}, memory_limit_gb=options.memory_limit_gb
    )
    try:
        design = model._checked_design(*with_features(catalogue.likes, catalogue.features))
    except TooLarge as error:
        enough = math.ceil(error.gigabytes * 10) / 10
        raise MemoryError(
            f"{advice(error, options.memory_limit_gb)}, or --memory-limit-gb {enough:g} if you have that much."
        ) from None
    chosen = search(design, given, options.by or "random", not options.like) if model._is_searched() else {}
    settings = given | chosen | complete(given | chosen, {})
    print(f"Costs: c_pos={settings['c_pos']:g}, c_neg={settings['c_neg']:g}.", file=sys.stderr)
    if chosen:
        flags = " ".join(f"{flag(name)} {value:.12g}" for name, value in chosen.items())
        print(f"To skip the search next time, add: {flags}", file=sys.stderr)
    elif model._is_searched() and options.strength_column and options.strength_power is None:
        warnings.warn(
            "Nothing was searched, so the strengths are not used. Set --strength-power.", stacklevel=1
        )
    return settings


def fit(options: argparse.Namespace, catalogue: Catalogue, n_liked: int) -> WithPopularity:
    settings = choose_settings(options, catalogue)
    weight = settings["popularity_weight"]
    if weight is None and n_liked:
        weight = BLEND_AT_ONE_PICK / n_liked
        print(
            "With few likes the list leans on popularity, which finds the most likes on average. "
            "For more of the same, add --popularity-weight 0.",
            file=sys.stderr,
        )
    lssvm = LSSVMRecommender(
        **{name: settings[name] for name in SETTINGS}, memory_limit_gb=options.memory_limit_gb
    )
    model = WithPopularity(lssvm, weight=weight or 0, half_life=settings["half_life"])
    return model.fit(catalogue.likes, catalogue.features)


def reasons(model: WithPopularity, lists: pd.DataFrame, liked: list[str], catalogue: Catalogue) -> list[str]:
    """For each row, the likes that add most to its score, after popularity if that adds more than all of them."""
    data, lssvm = model.interactions_, cast(LSSVMRecommender, model.model_)
    names, because = catalogue.names(data.items).to_numpy(), []
    lean, label = (
        model.weight * standardise(model.like_counts_),
        "recent popularity" if model.half_life else "popularity",
    )
    for _, rows in progress(lists.groupby((lists["rank"] == 1).cumsum()), "finding reasons"):
        who = lssvm._row_of_likes(liked) if liked else data.users.get_loc(rows["user"].iloc[0])
        likes, parts = lssvm._contributions(who, columns := data.items.get_indexer(rows["item"]))
        is_popular = (lean[columns] > np.maximum(rows["score"] - lean[columns], 0)) | (len(likes) == 0)
        for part, popular in zip(parts.round(12).T, is_popular, strict=True):
            strongest = np.argsort(-part, kind="stable")[:N_REASONS]
            because.append("; ".join([label] * popular + [*names[likes[strongest[part[strongest] > 0]]]]))
    return because


def recommend(options: argparse.Namespace) -> int:
    check_count("-n", options.n)
    if options.half_life is not None:
        check_positive("--half-life", options.half_life)
    if options.popularity_weight:
        check_positive("--popularity-weight (unless 0)", options.popularity_weight)
    if options.output:
        spreadsheet.check_output(options.output, [options.file, options.items])

    catalogue = read_catalogue(options, read_likes(options, need_time=uses_time(options)))
    warn_of_idle_flags(options, catalogue)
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

    model = fit(options, catalogue, len(set(liked)))
    if liked:
        lists = model.recommend_new(liked, options.n).assign(user="new")[["user", "rank", "item", "score"]]
    else:
        lists = model.recommend(users, options.n)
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
        "--user", type=typed_id, action="append", metavar="ID", help="only this user (default: all)"
    )
    for_whom.add_argument(
        "--like",
        type=typed_id,
        action="append",
        metavar="ITEM",
        help="a new user's like, by id or title; repeat it",
    )
    command.add_argument("-n", type=int, default=10, help="items for each user (default: 10)")
    command.add_argument("--why", action="store_true", help="name the likes that count most, or popularity")
    command.add_argument(
        "--output", type=Path, metavar="FILE", help="save as CSV or .xlsx, for a spreadsheet"
    )
    add_catalogue_options(command)
    add_reading_options(command)

    model = command.add_argument_group("the model", "Settings that are left out are searched.")
    for name, meaning in (SETTINGS | LEAN).items():
        model.add_argument(flag(name), type=float, metavar="X", help=meaning)
    model.add_argument(
        "--by",
        choices=["random", "time", "date"],
        help="how the search hides likes (default: random); date searches --half-life too",
    )
    model.add_argument(
        "--memory-limit-gb", type=float, default=4.0, metavar="G", help="for the inverse (default: 4)"
    )
