"""Turning the titles that a student writes into the ids of a model's items."""

from collections.abc import Hashable, Sequence

import pandas as pd

from pu_lib import Interactions
from pu_study.titles import matching_titles

N_OTHER_MATCHES = 2


def find_picks(written: str | Sequence[object], titles: pd.Series, data: Interactions) -> list[Hashable]:
    """Return the id of the best match for each written title, and print what each was matched to.

    ``titles`` is indexed by id. Of equal matches, the most liked one wins. A title is left out, with the
    reason, if nothing matches it, if it repeats another, or if nobody in ``data`` likes it.
    """
    if isinstance(written, str):
        written = [written]
    like_counts = pd.Series(data.matrix.sum(axis=0), data.items).reindex(titles.index, fill_value=0)
    most_liked_first = titles.loc[like_counts.sort_values(ascending=False, kind="stable").index]

    picks: list[Hashable] = []
    for text in map(str, written):
        matches = matching_titles(text, most_liked_first, 1 + N_OTHER_MATCHES) if text.strip() else []
        if len(matches) == 0:
            print(f'"{text}" matches no title, so it is left out.')
            continue

        best, *others = matches
        if best in picks:
            print(f'"{text}" is {titles[best]} again, so it is left out.')
        elif like_counts[best] == 0:
            print(f'"{text}" is {titles[best]}. No known user likes it, so it is left out.')
        else:
            print(f'"{text}" is {titles[best]}.')
            picks.append(best)
        if others:
            print("    Other matches:", "; ".join(titles[others]))
    return picks
