"""The three GroupLens data sets. A loader returns the real data or raises: it never substitutes."""

from dataclasses import dataclass

import pandas as pd

from pu_lib.datasets.download import fetch
from pu_lib.datasets.interactions import Interactions
from pu_lib.datasets.sources import DELICIOUS, LASTFM, MOVIELENS, DamagedData, advice_on, read_table

MOVIELENS_NAMES = (MOVIELENS, "ml-25m")
GENRES = [
    "Action", "Adventure", "Animation", "Children", "Comedy", "Crime", "Documentary", "Drama", "Fantasy",
    "Film-Noir", "Horror", "IMAX", "Musical", "Mystery", "Romance", "Sci-Fi", "Thriller", "War", "Western",
]  # fmt: skip


@dataclass(frozen=True, eq=False)
class MovieLens:
    """What ``load_movielens`` returns.

    Parameters
    ----------
    ratings : DataFrame
        ``user``, ``item``, ``rating`` and ``timestamp``.
    titles : Series
        Indexed by item.
    genres : DataFrame
        19 flags, indexed by item.
    """

    ratings: pd.DataFrame
    titles: pd.Series
    genres: pd.DataFrame


def load_lastfm(*, plays: bool = False) -> Interactions:
    """Load Last.fm's listeners and the artists that they played more than once (HetRec 2011).

    The files are looked for in ``PU_DATA``, and downloaded there if they are missing.

    Parameters
    ----------
    plays : bool
        Also keep each like's play count, as its strength. The likes are the same either way.

    Returns
    -------
    Interactions
        A play count above 1 is a like, as in paper 1.

    References
    ----------
    I. Cantador, P. Brusilovsky and T. Kuflik, HetRec 2011, with data from www.last.fm.

    Examples
    --------
    >>> from pu_lib import load_lastfm
    >>> load_lastfm()  # doctest: +SKIP
    Interactions(1,889 users, 17,503 items, 92,198 pairs)
    """
    counts = read_table(LASTFM, fetch(LASTFM), "user_artists.dat")
    likes = counts[counts["weight"] > 1]
    return Interactions.from_frame(likes, "userID", "artistID", strength="weight" if plays else None)


def load_artist_names() -> pd.Series:
    """Load Last.fm's names for its artists.

    Returns
    -------
    Series
        Indexed by the item ids of ``load_lastfm``.

    Examples
    --------
    >>> from pu_lib import load_artist_names
    >>> load_artist_names()[227]  # doctest: +SKIP
    'The Beatles'
    """
    artists = read_table(LASTFM, fetch(LASTFM), "artists.dat")
    return artists.set_index("id")["name"]


def load_lastfm_tags() -> pd.DataFrame:
    """Load the tags, such as "metal", that Last.fm's listeners gave to artists (HetRec 2011).

    They are in the same archive as the plays of ``load_lastfm``, and use the same ids.

    Returns
    -------
    DataFrame
        A row for each time that a ``user`` gave an ``item`` a ``tag``, with the date as ``time``. Some tagged
        artists have no listener and no name. Five rows are dated before Last.fm existed, as in the archive.

    References
    ----------
    I. Cantador, P. Brusilovsky and T. Kuflik, HetRec 2011, with data from www.last.fm.

    Examples
    --------
    >>> from pu_lib import load_lastfm_tags
    >>> load_lastfm_tags()["tag"].value_counts().index[0]  # doctest: +SKIP
    'rock'
    """
    place = fetch(LASTFM)
    given = read_table(LASTFM, place, "user_taggedartists.dat")
    words = read_table(LASTFM, place, "tags.dat")
    listed_once = words.drop_duplicates("tagID", keep=False)
    word_of_id = listed_once.set_index("tagID")["tagValue"]
    tags = pd.DataFrame(
        {
            "user": given["userID"],
            "item": given["artistID"],
            "tag": given["tagID"].map(word_of_id),
            "time": pd.to_datetime(given[["year", "month", "day"]], errors="coerce"),
        }
    )
    is_bad = tags.isna().any(axis=1) | (given["year"] < 1000)  # a file may be cut off within its last year
    if is_bad.any():
        raise DamagedData(
            f"Row {is_bad.argmax() + 1:,} of {place / 'user_taggedartists.dat'} has an impossible date, or a tag "
            f"that tags.dat does not list once. One of the two files is damaged. {advice_on(place)}"
        )
    return tags


def load_delicious() -> Interactions:
    """Load the users of Delicious and the pages that they bookmarked (HetRec 2011).

    The files are looked for in ``PU_DATA``, and downloaded there if they are missing.

    Returns
    -------
    Interactions
        A bookmark is a like, however many tags it has.

    References
    ----------
    I. Cantador, P. Brusilovsky and T. Kuflik, HetRec 2011, with data from www.delicious.com.

    Examples
    --------
    >>> from pu_lib import load_delicious
    >>> load_delicious()  # doctest: +SKIP
    Interactions(1,867 users, 69,223 items, 104,799 pairs)
    """
    tags = read_table(DELICIOUS, fetch(DELICIOUS), "user_taggedbookmarks.dat")
    return Interactions.from_frame(tags, user="userID", item="bookmarkID")


def load_movielens(name: str = MOVIELENS) -> MovieLens:
    """Load MovieLens's ratings, titles and genres, from ``PU_DATA`` or by download.

    Parameters
    ----------
    name : {"ml-latest-small", "ml-25m"}
        The set of 100,000 ratings, or that of 25 million, which paper 2 uses.

    Returns
    -------
    MovieLens
        ``.ratings`` is a table of ``user``, ``item``, ``rating`` and ``timestamp``. ``.titles`` is a
        Series and ``.genres`` a table of 19 flags, both indexed by item.

    References
    ----------
    F. M. Harper and J. A. Konstan, "The MovieLens datasets: history and context", 2015.

    Examples
    --------
    >>> from pu_lib import load_movielens
    >>> load_movielens().titles[1]  # doctest: +SKIP
    'Toy Story (1995)'
    """
    if name not in MOVIELENS_NAMES:
        raise ValueError(f"name must be one of {MOVIELENS_NAMES}, not {name!r}.")
    place = fetch(name)
    movies = read_table(name, place, "movies.csv").set_index("movieId").rename_axis("item")
    ratings = read_table(name, place, "ratings.csv")
    our_names = {"userId": "user", "movieId": "item"}
    ratings.columns = [
        our_names.get(column, column) for column in ratings.columns
    ]  # rename() may copy the rows
    flags = movies["genres"].str.get_dummies("|")  # the file has texts such as "Comedy|Drama"
    genres = flags.reindex(columns=GENRES, fill_value=0)
    return MovieLens(ratings, movies["title"], genres)
