"""Coat: the one data set here that also says what people think of items that they did not choose."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pu_lib.datasets.download import fetch
from pu_lib.datasets.sources import COAT, read_table


@dataclass(frozen=True, eq=False)
class Coat:
    """What ``load_coat`` returns. Users and coats are numbered from 0.

    Parameters
    ----------
    ratings : DataFrame
        ``user``, ``item`` and ``rating`` (1 to 5), for coats of the user's own choice.
    random_ratings : DataFrame
        The same, for coats that were drawn at random. A pair can be in both tables.
    item_features : DataFrame
        0/1 flags indexed by item, such as ``color:black`` and ``onfrontpage:yes``.
    user_features : DataFrame
        0/1 flags indexed by user, such as ``gender:women``.
    """

    ratings: pd.DataFrame
    random_ratings: pd.DataFrame
    item_features: pd.DataFrame
    user_features: pd.DataFrame


def rating_rows(matrix: ArrayLike) -> pd.DataFrame:
    """Return a row for each rating in a matrix of users by items, where 0 stands for no rating."""
    stars = np.asarray(matrix, dtype=int)
    users, items = stars.nonzero()
    return pd.DataFrame({"user": users, "item": items, "rating": stars[users, items]})


def read_features(place: Path, kind: str) -> pd.DataFrame:
    """Read the flags of each "item" or "user". One file has the flags, and another the names of their columns."""
    names = read_table(COAT, place, f"{kind}_features_map.txt")["name"].tolist()
    flags = read_table(COAT, place, f"{kind}_features.ascii")
    return flags.set_axis(names, axis=1).rename_axis(kind)


def load_coat() -> Coat:
    """Load the ratings that 290 people gave to 24 coats of their choice, and to 16 drawn at random.

    The files are looked for in ``PU_DATA``, and downloaded there if they are missing. Their licence
    is CC BY-NC 4.0: credit the paper below, and make no commercial use of them.

    Returns
    -------
    Coat
        ``.ratings`` (self-selected) and ``.random_ratings`` are tables of ``user``, ``item`` and
        ``rating``. ``.item_features`` and ``.user_features`` are 0/1 flags, indexed by item and by user.

    References
    ----------
    T. Schnabel, A. Swaminathan, A. Singh, N. Chandak and T. Joachims, "Recommendations as treatments:
    debiasing learning and evaluation", ICML 2016.

    Examples
    --------
    >>> from pu_lib import load_coat
    >>> coat = load_coat()  # doctest: +SKIP
    >>> len(coat.ratings), len(coat.random_ratings), coat.item_features.shape  # doctest: +SKIP
    (6960, 4640, (300, 33))
    """
    place = fetch(COAT)
    chosen = rating_rows(read_table(COAT, place, "train.ascii"))
    random = rating_rows(read_table(COAT, place, "test.ascii"))
    return Coat(chosen, random, read_features(place, "item"), read_features(place, "user"))
