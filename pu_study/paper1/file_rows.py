"""The Delicious file has a row for each tag on a page. Lesson 06 asks whether paper 1 counted those rows."""

import pandas as pd

from pu_lib.datasets.download import fetch
from pu_lib.datasets.sources import DELICIOUS, read_table
from pu_study.lesson import Study


def rows_of_each_user(study: Study) -> pd.Series:
    """Count each user's rows in the file. The simulated stand-in has no tags, so it has a row for each page."""
    if study.simulated:
        data = study.interactions("delicious")
        return pd.Series(data.matrix.sum(axis=1), data.users)
    tags = read_table(DELICIOUS, fetch(DELICIOUS), "user_taggedbookmarks.dat")
    return tags.groupby("userID").size()
