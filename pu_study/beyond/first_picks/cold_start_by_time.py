"""The cold start as it happened: a newcomer's earliest likes, and a model that knows only what came before."""

from dataclasses import replace

import numpy as np
import pandas as pd

from pu_lib.datasets.loaders import MovieLens
from pu_lib.recommenders.half_life import DAY
from pu_study.beyond.first_picks import cold_start
from pu_study.movie_likes import LIKE_FROM

# Our choice: each half-year gets one model, once the service has 50 users to learn from.
PERIOD = cold_start.DAYS_A_YEAR * DAY / 2  # in seconds
MIN_KNOWN_USERS = 50
METHODS = ("popularity_recent", "genres_recent", "ease_recent", "lssvm", "lssvm_recent")


def periods(ratings: pd.DataFrame, seed: int) -> list[cold_start.Newcomers]:
    """Return the newcomers of each period. Only the likes from before that period are known."""
    likes = ratings[ratings["rating"] >= LIKE_FROM]
    eligible = np.concatenate(cold_start.user_folds(likes, seed))
    first_rating_time = ratings.groupby("user")["timestamp"].min()
    arrivals = first_rating_time[eligible].sort_index()
    start_of_period = arrivals // PERIOD * PERIOD

    groups = []
    for start, arrived in arrivals.groupby(start_of_period):
        past = likes[likes["timestamp"] < start]
        if past["user"].nunique() >= MIN_KNOWN_USERS:
            users = arrived.index.to_numpy()
            their_likes = likes[likes["user"].isin(users)]
            groups.append(cold_start.newcomers(pd.concat([past, their_likes]), users, seed, by_time=True))
    return groups


def with_simulated_dates(movies: MovieLens) -> MovieLens:
    """Give the simulated ratings dates: from 2001 on, one user arrives each week, and rates a movie each second."""
    ratings = movies.ratings
    september_2001 = 10**9  # in seconds since 1970
    arrival = september_2001 + 7 * DAY * ratings["user"]
    turn = ratings.groupby("user")["timestamp"].rank(method="first").astype(int)
    return replace(movies, ratings=ratings.assign(timestamp=arrival + turn))
