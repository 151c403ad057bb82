"""The three data sets of the study. A loader returns the real data or raises: it never substitutes."""

from dataclasses import dataclass

import pandas as pd

from pu_lib.datasets.download import fetch
from pu_lib.datasets.interactions import Interactions
from pu_lib.datasets.sources import DELICIOUS, LASTFM, MOVIELENS, read_table

MOVIELENS_NAMES = (MOVIELENS, "ml-25m")
GENRES = [
    "Action", "Adventure", "Animation", "Children", "Comedy", "Crime", "Documentary", "Drama", "Fantasy",
    "Film-Noir", "Horror", "IMAX", "Musical", "Mystery", "Romance", "Sci-Fi", "Thriller", "War", "Western",
]  # fmt: skip


@dataclass(frozen=True, eq=False)
class MovieLens:
    """``ratings`` has user, item, rating and timestamp. ``titles`` and ``genres`` are indexed by item."""

    ratings: pd.DataFrame
    titles: pd.Series
    genres: pd.DataFrame


def load_lastfm() -> Interactions:
    """Last.fm listeners and the artists that they played more than once (HetRec 2011).

    The files are looked for in ``PU_DATA``, and downloaded there if they are missing.
    """
    plays = read_table(LASTFM, fetch(LASTFM), "user_artists.dat")
    return Interactions.from_frame(plays[plays["weight"] > 1], user="userID", item="artistID")


def load_artist_names() -> pd.Series:
    return read_table(LASTFM, fetch(LASTFM), "artists.dat").set_index("id")["name"]


def load_delicious() -> Interactions:
    """Delicious users and the pages that they bookmarked (HetRec 2011).

    The files are looked for in ``PU_DATA``, and downloaded there if they are missing.
    """
    tags = read_table(DELICIOUS, fetch(DELICIOUS), "user_taggedbookmarks.dat")
    return Interactions.from_frame(tags, user="userID", item="bookmarkID")


def load_movielens(name: str = MOVIELENS) -> MovieLens:
    """MovieLens ratings, titles and genres, from ``PU_DATA`` or by download.

    Parameters
    ----------
    name : {"ml-latest-small", "ml-25m"}

    Returns
    -------
    MovieLens
        ``.ratings`` is a table of ``user``, ``item``, ``rating`` and ``timestamp``. ``.titles`` is a
        Series and ``.genres`` a table of 19 flags, both indexed by item.
    """
    if name not in MOVIELENS_NAMES:
        raise ValueError(f"name must be one of {MOVIELENS_NAMES}, not {name!r}.")
    place = fetch(name)
    movies = read_table(name, place, "movies.csv").set_index("movieId").rename_axis("item")
    ratings = read_table(name, place, "ratings.csv")
    ratings.columns = ratings.columns.map(
        lambda column: {"userId": "user", "movieId": "item"}.get(column, column)
    )
    genres = movies["genres"].str.get_dummies("|").reindex(columns=GENRES, fill_value=0)
    return MovieLens(ratings, movies["title"], genres)
