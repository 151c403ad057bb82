"""Deciding, before anything runs, whether the real data is there."""

from collections.abc import Iterable

from pu_lib.datasets.download import fetch_all
from pu_lib.datasets.sources import COAT, DELICIOUS, LASTFM, MOVIELENS, SOURCES, locate, verify

TAGS = "lastfm_tags"  # Last.fm with its two files of tags, which only lesson 16 reads
FOLDERS = {"lastfm": LASTFM, TAGS: LASTFM, "delicious": DELICIOUS, "movielens": MOVIELENS, "coat": COAT} | {
    name: name for name in SOURCES if name.startswith("ml-")
}
# A failure to fetch one of these says nothing of the other data sets, and must not make the run simulated.
FROM_ANOTHER_SITE = {"coat"}


def folder_name(dataset: str) -> str:
    """Return the folder that holds a data set, given the name by which a notebook asks for it."""
    if dataset not in FOLDERS:
        raise ValueError(f"There is no data set {dataset!r}. Choose from {', '.join(FOLDERS)}.")
    return FOLDERS[dataset]


def require_real(datasets: Iterable[str]) -> None:
    """Raise ``DataUnavailable`` unless all the data sets are in place, or can be downloaded.

    Files in place are checked first, so that a damaged one is named even when another is missing.
    """
    folders = sorted({folder_name(dataset) for dataset in datasets})
    places = {name: locate(name) for name in folders}
    for name, place in places.items():
        if place:
            verify(name, place)
    fetch_all(places)
