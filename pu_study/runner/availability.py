"""Deciding, before anything runs, whether the real data is there."""

from collections.abc import Iterable

from pu_lib.datasets.download import fetch_all
from pu_lib.datasets.sources import COAT, DELICIOUS, LASTFM, MOVIELENS, SOURCES, locate, verify

TAGS = "lastfm_tags"  # Last.fm with its two files of tags, which only lesson 16 reads
FOLDERS = {"lastfm": LASTFM, TAGS: LASTFM, "delicious": DELICIOUS, "movielens": MOVIELENS, "coat": COAT} | {
    name: name for name in SOURCES if name.startswith("ml-")
}
FROM_ANOTHER_SITE = {"coat"}  # so its failure says nothing of the others, and must not make them simulated


def folder_name(dataset: str) -> str:
    if dataset not in FOLDERS:
        raise ValueError(f"There is no data set {dataset!r}. Choose from {', '.join(FOLDERS)}.")
    return FOLDERS[dataset]


def require_real(datasets: Iterable[str]) -> None:
    """Raise ``DataUnavailable`` unless all can be had.

    Files in place are checked first, so that a damaged one is named even when another is missing.
    """
    places = {name: locate(name) for name in sorted(set(map(folder_name, datasets)))}
    for name, place in places.items():
        if place:
            verify(name, place)
    fetch_all(places)
