"""``pu-lib recommend``: lists for the users of a user's own table, or for somebody new."""

import argparse
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from pu_lib import LSSVMRecommender
from pu_study import spreadsheet
from pu_study.commands.arguments import count
from pu_study.commands.catalogue import Catalogue, add_catalogue_options, print_csv, read_catalogue
from pu_study.commands.reading import add_reading_options, read_likes, typed_id
from pu_study.titles import closeness, matching_titles

SETTINGS = {
    "c_pos": "the cost of an error on a like; with both costs given, nothing is searched",
    "c_neg": "the cost of an error on any other item",
    "feature_weight": "how much the features of --items count",
    "dislike_weight": "how much other users' dislikes count",
    "strength_power": "how much --strength-column counts, from -1 to 1",
    "popularity_weight": "how far lists lean on popularity; 0 gives more of the same (with --like: 2 over the likes)",
    "half_life": "in days: popularity counts a like of that age half",
}
N_NEAR_MATCHES = 5


def flag(name: str) -> str:
    """Give the command's option for a keyword: ``--c-pos`` for ``c_pos``."""
    return "--" + name.replace("_", "-")


def liked_item(typed: str, catalogue: Catalogue, options: argparse.Namespace) -> str:
    """Find the item that ``--like`` means: an id, or else a title that only one item has."""
    if typed in catalogue.items:
        return typed
    names = catalogue.names(catalogue.most_liked_first())
    near = names[matching_titles(typed, names, N_NEAR_MATCHES)]
    if catalogue.titles is not None:
        same = names[names == typed]
        if same.empty:
            # "the matrix" is as close to "Matrix, The (1999)" as that title is to itself.
            same = near[[closeness(typed, name) == closeness(name, name) for name in near]]
        if len(same) == 1:
            return same.index[0]
        if len(same) > 1:
            raise ValueError(f"--like {typed!r} could be {listed(same)}. Give the whole title, or the id.")
    among = " among those that --max-items keeps" if options.max_items else ""
    hint = f"Did you mean {listed(near)}?" if len(near) else f"Known ones look like {listed(names[:2])}."
    raise ValueError(f"Unknown item: {typed!r}{among}. {hint}")


def listed(names: pd.Series) -> str:
    """Write items for a message, each by its title and its id."""
    labels = [repr(name) if name == item else f"{name!r} (id {item})" for item, name in names.items()]
    return " or ".join(labels)


def uses_time(options: argparse.Namespace) -> bool:
    return options.by in ("time", "date") or options.half_life is not None


def searches_costs(options: argparse.Namespace) -> bool:
    return options.c_pos is None or options.c_neg is None


def warn_of_idle_flags(options: argparse.Namespace) -> None:
    """Warn of each option that the others leave with no effect. The model does so for its own weights."""

    def warn_if_given(name: str, needs: str) -> None:
        if getattr(options, name) is not None:
            warnings.warn(f"{flag(name)} has no effect without {needs}.", stacklevel=1)

    if not searches_costs(options) and options.strength_power is None:
        warn_if_given("strength_column", "a search or --strength-power")
    if not uses_time(options):
        warn_if_given("time_column", "--by date, --by time or --half-life")
        warn_if_given("time_format", "--by date, --by time or --half-life")
    # The flags that a search prints are added to the same command, and that should not warn.
    may_lean = searches_costs(options) or options.popularity_weight is not None or options.like
    if not may_lean:
        warn_if_given("half_life", "--popularity-weight")
        warn_if_given("by", "a search, which giving both costs skips")


def with_most_liked(catalogue: Catalogue, n: int) -> Catalogue:
    """Keep the n most liked items, and say how much of the data that is."""
    likes = catalogue.likes
    kept = likes.most_liked(n)
    share_kept = kept.matrix.nnz / likes.matrix.nnz
    message = f"Kept the {len(kept.items):,} most liked of {len(likes.items):,} items, "
    message += f"which hold {share_kept:.1%} of the likes."
    n_emptied = np.count_nonzero(kept.matrix.sum(axis=1) == 0)
    if n_emptied:
        message += f" The {n_emptied:,} users who like none of them get the most liked."
    print(message, file=sys.stderr)

    features = catalogue.features
    if features is not None:
        features = features.reindex(kept.items, fill_value=0)
    return Catalogue(kept, features, catalogue.titles)


def check_request(options: argparse.Namespace, catalogue: Catalogue) -> None:
    """Check, before the long work, that the users are known and that their lists will fit the output."""
    likes = catalogue.likes
    rows = likes.rows_of(options.user)
    n_without = 0 if likes.log is None else likes.log["user"].nunique() - len(likes.users)
    if n_without and not (options.user or options.like):
        print(f"{n_without:,} of the users have no like, and get no list.", file=sys.stderr)
    if not options.output:
        return

    if options.like:
        users = []
        n_rated = np.zeros(1)
    else:
        users = list(likes.users[rows])
        n_rated = (likes.matrix + likes.dislikes).sum(axis=1)[rows]
    list_lengths = np.minimum(len(catalogue.items) - n_rated, options.n)
    texts = [*users, *catalogue.items, *catalogue.names(catalogue.items)]
    spreadsheet.check_output(options.output, [], n_rows=int(list_lengths.sum()), texts=texts)


def fit(options: argparse.Namespace, catalogue: Catalogue) -> LSSVMRecommender:
    """Fit the model, and print the options that would skip its search."""
    settings = {name: getattr(options, name) for name in [*SETTINGS, "by", "memory_limit_gb"]}
    if options.like:  # the fitted users' weight need not be searched
        settings["popularity_weight"] = options.popularity_weight or 0
    model = LSSVMRecommender(**settings).fit(catalogue.likes, catalogue.features)

    print(f"Costs: c_pos={model.c_pos_:g}, c_neg={model.c_neg_:g}.", file=sys.stderr)
    if model.best_params_:
        flags = " ".join(f"{flag(name)} {value:.12g}" for name, value in model.best_params_.items())
        print(f"To skip the search next time, add: {flags}", file=sys.stderr)
    elif searches_costs(options) and options.strength_column and options.strength_power is None:
        warnings.warn(
            "Nothing was searched, so the strengths are not used. Set --strength-power.", stacklevel=1
        )
    return model


def list_for_newcomer(model: LSSVMRecommender, liked: list[str], options: argparse.Namespace) -> pd.DataFrame:
    """Make the list for somebody who is not in the table, and who likes these items."""
    weight = options.popularity_weight
    if weight is None:
        weight = "auto"
        print(
            "With few likes the list leans on popularity, which finds the most likes on average. "
            "For more of the same, add --popularity-weight 0.",
            file=sys.stderr,
        )
    found = model.recommend_new(liked, options.n, weight, why=options.why)
    found.insert(0, "user", "new")
    return found


def reasons_in_words(lists: pd.DataFrame, catalogue: Catalogue, popularity: str) -> list[str]:
    """Write each row's reasons as one text: the titles of the likes, after popularity if that counts for more."""
    names = catalogue.names(catalogue.items).to_dict()
    texts = []
    for likes, is_mostly_popular in zip(lists["because"], lists["mostly_popular"], strict=True):
        reasons = [popularity] if is_mostly_popular else []
        reasons += [names[item] for item in likes]
        texts.append("; ".join(reasons))
    return texts


def recommend(options: argparse.Namespace) -> int:
    """Read the table, fit the model, and print or save the lists."""
    if options.output:
        spreadsheet.check_output(options.output, [options.file, options.items])
    catalogue = read_catalogue(options, read_likes(options, need_time=uses_time(options)))
    if options.max_items:
        catalogue = with_most_liked(catalogue, options.max_items)
    warn_of_idle_flags(options)
    check_request(options, catalogue)
    liked = [liked_item(typed, catalogue, options) for typed in options.like or ()]
    if liked and catalogue.titles is not None:
        print(f"Likes: {'; '.join(catalogue.names(pd.Index(liked)))}.", file=sys.stderr)

    model = fit(options, catalogue)
    if liked:
        found = list_for_newcomer(model, liked, options)
    else:
        found = model.recommend(options.user, options.n, why=options.why)

    scores = found["score"].round(8) + 0  # adding 0 turns -0.0 into 0.0
    lists = found[["user", "rank", "item"]].assign(score=scores)
    if options.items:
        lists["title"] = catalogue.names(lists["item"]).to_numpy()
    if options.why:
        popularity = "recent popularity" if model.half_life_ else "popularity"
        lists["because"] = reasons_in_words(found, catalogue, popularity)
    if options.output:
        spreadsheet.save(lists, options.output)
        print(f"Wrote {len(lists):,} rows to {options.output}.", file=sys.stderr)
    else:
        print_csv(lists)
    return 0


def add_commands(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    """Add the command and its options to the parser."""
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
    command.add_argument("-n", type=count, default=10, help="items for each user (default: 10)")
    command.add_argument("--why", action="store_true", help="name the likes that count most, or popularity")
    command.add_argument(
        "--output", type=Path, metavar="FILE", help="save as CSV or .xlsx, for a spreadsheet"
    )
    add_catalogue_options(command)
    add_reading_options(command)

    model = command.add_argument_group("the model", "Settings that are left out are searched.")
    for name, meaning in SETTINGS.items():
        model.add_argument(flag(name), type=float, metavar="X", help=meaning)
    model.add_argument(
        "--by",
        choices=["random", "time", "date"],
        help="how the search hides likes (default: random); date searches --half-life too",
    )
