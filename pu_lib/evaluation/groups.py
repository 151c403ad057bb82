"""Labels that put users or items into groups, so that a comparison can report each group apart."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from pu_lib._common import compact_csr, warn
from pu_lib.evaluation.hold_out import HoldOut

OPTION_FOR = {"user": "groups", "item": "item_groups"}
OTHER_KIND = {"user": "item", "item": "user"}
KnownIds: TypeAlias = Mapping[Hashable, str]  # for "user" and "item", all the ids of the data, one to a line


def known_ids(splits: Sequence[HoldOut]) -> dict[Hashable, str]:
    """Write down all the ids of the data, for the ``attrs`` of a table of scores.

    Each kind is one text, because pandas copies ``attrs`` at every step, and a text is quick to copy.
    """
    first = splits[0]
    users, items = first.all_ids or (first.train.users, first.train.items)
    return {"user": "\n".join(map(str, users)), "item": "\n".join(map(str, items))}


def check_labels(groups: pd.Series, tested: pd.Index, kind: str, known: KnownIds) -> None:
    """Refuse labels that are not those of the tested ids. ``kind`` is "user" or "item"."""
    option, other = OPTION_FOR[kind], OTHER_KIND[kind]
    if not isinstance(groups, pd.Series) or not groups.index.is_unique:
        raise TypeError(f"{option} must be a Series of labels, with each {kind}'s id once in its index.")
    if is_indexed_by_the_other_kind(groups, kind, known):
        raise ValueError(
            f"{option} seems to be indexed by {other}, and not by {kind}. Pass it as {OPTION_FOR[other]}=. "
            f'If it does label {kind}s, say so with .rename_axis("{kind}").'
        )
    missing = tested.difference(groups.index, sort=False).tolist()
    if not missing:
        return
    problem = f"{option} lacks {len(missing):,} tested {kind}s, such as {missing[0]!r}."
    raise ValueError(f"{problem} {advice_on_missing_ids(groups.index, tested, kind)}")


def is_indexed_by_the_other_kind(groups: pd.Series, kind: str, known: KnownIds) -> bool:
    """Say whether labels that were given for users are those of items, or the other way round.

    Users and items are often both numbered from 1, so ids that merely overlap prove nothing.
    """
    other = OTHER_KIND[kind]
    if groups.index.name in (kind, other):
        return bool(groups.index.name == other)
    labelled = set(map(str, groups.index))
    own_ids = set(known.get(kind, "").split("\n"))
    other_ids = set(known.get(other, "").split("\n"))
    return labelled == other_ids and labelled != own_ids


def advice_on_missing_ids(labelled: pd.Index, tested: pd.Index, kind: str) -> str:
    """Say how to mend labels that lack some of the tested ids."""
    labelled_are_text = labelled.inferred_type == "string"
    tested_are_text = tested.inferred_type == "string"
    if tested_are_text and not labelled_are_text:
        return (
            "The data's ids are text, and those of the labels are not. Read the labels' ids as text, as "
            "pandas.read_csv(path, dtype=str) does, or convert them with .rename(index=str)."
        )
    if labelled_are_text and tested.inferred_type == "integer":
        return "The data's ids are numbers, and those of the labels are text. Convert them with .rename(index=int)."
    other = OTHER_KIND[kind]
    return (
        f"Its ids look like {labelled[:2].tolist()}. To leave some {kind}s out, give them NaN, as reindex does. "
        f"Labels of {other}s go in {OPTION_FOR[other]}=."
    )


def labels_of_users(groups: pd.Series, tested: pd.Index, known: KnownIds) -> pd.Series:
    """Give the label of each tested user, or NaN for one who is left out."""
    check_labels(groups, tested, "user", known)
    labels = groups.reindex(tested)
    if labels.isna().all():
        raise ValueError("groups labels none of the tested users.")
    return labels


def untested_groups(groups: pd.Series, tested: pd.Index) -> list[Hashable]:
    """List the labels that none of the tested ids has."""
    labels = groups.dropna()
    is_of_a_tested_group = labels.isin(labels[labels.index.isin(tested)])
    return labels[~is_of_a_tested_group].unique().tolist()


def warn_of_untested_users(groups: pd.Series, tested: pd.Index) -> None:
    """Name the groups of users that a summary will lack."""
    untested = untested_groups(groups, tested)
    if untested:
        warn(
            f"The table has no row for {named(untested)} of groups, where no user was tested. A user needs "
            "a hidden like to be tested, and in a split by date also a like before the cut."
        )


def check_item_groups(item_groups: pd.Series, splits: Sequence[HoldOut], known: KnownIds) -> None:
    """Refuse wrong labels of items, and say which groups have no like to test, and why."""
    tested = joined([split.train.items[np.unique(split.hidden.indices)] for split in splits])
    check_labels(item_groups, tested, "item", known)

    ranked = joined([split.train.items for split in splits])
    untested = untested_groups(item_groups, tested)
    unranked = untested_groups(item_groups, ranked)
    without_hidden_likes = [label for label in untested if label not in unranked]
    reasons = []
    if unranked:
        reasons.append(
            f"There is no like to test in {named(unranked)} of item_groups. No item there has a training like, "
            "so none is ranked. To judge new items by their features, use scores_on_ratings."
        )
    if without_hidden_likes:
        reasons.append(
            f"There is no like to test in {named(without_hidden_likes)} of item_groups. Some items there are "
            "ranked, but no tested user has a hidden like of one."
        )

    if item_groups.reindex(tested).isna().all():
        raise ValueError(" ".join(["item_groups labels none of the tested items.", *reasons]))
    for reason in reasons:
        warn(reason)


def by_item_group(split: HoldOut, item_groups: pd.Series) -> Iterator[tuple[Hashable, HoldOut]]:
    """Give the label of each group that has a hidden like, and the split with only that group's hidden likes."""
    labels = item_groups.reindex(split.train.items)
    tested_columns = np.unique(split.hidden.indices)
    for label in labels.iloc[tested_columns].dropna().unique():
        is_in_group = labels.isin([label]).to_numpy()
        yield label, replace(split, hidden=compact_csr(split.hidden * is_in_group))


def joined(indexes: Sequence[pd.Index]) -> pd.Index:
    """Give the ids that are in any of the indexes, each once."""
    return indexes[0].append(list(indexes[1:])).unique()


def named(labels: Sequence[Hashable], most: int = 10) -> str:
    """Name some groups in a message."""
    names = ", ".join(map(repr, labels[:most]))
    if len(labels) > most:
        names += f" and {len(labels) - most:,} more"
    return f"the group {names}" if len(labels) == 1 else f"the groups {names}"
