"""The cold start as it happened: a newcomer's earliest likes, and a model that knows only what came before."""

from dataclasses import replace

import numpy as np
import pandas as pd

from pu_lib.datasets.loaders import MovieLens
from pu_lib.recommenders.half_life import DAY
from pu_study.beyond.first_picks import cold_start
from pu_study.movie_likes import LIKE_FROM

# Ours: each half-year gets one model, once the service has 50 users to learn from.
PERIOD, MIN_KNOWN_USERS = cold_start.DAYS_A_YEAR * DAY / 2, 50
METHODS = ("popularity_recent", "genres_recent", "ease_recent", "lssvm", "lssvm_recent")


def periods(ratings: pd.DataFrame, seed: int) -> list[cold_start.Newcomers]:
    """Who came in each period, with the likes from before it as all that is known."""
    likes = ratings[ratings["rating"] >= LIKE_FROM]
    arrivals = ratings.groupby("user")["timestamp"].min()[np.concatenate(cold_start.user_folds(likes, seed))]
    found = []
    for start, users in arrivals.sort_index().groupby(arrivals // PERIOD * PERIOD):
        past = likes[likes["timestamp"] < start]
        if past["user"].nunique() >= MIN_KNOWN_USERS:
            visible = pd.concat([past, likes[likes["user"].isin(users.index)]])
            found.append(cold_start.newcomers(visible, users.index.to_numpy(), seed, by_time=True))
    return found


def with_simulated_dates(movies: MovieLens) -> MovieLens:
    """Let one of the stand-in's users arrive each week from 2001 on, and rate everything at once."""
    ratings = movies.ratings
    turn = ratings.groupby("user")["timestamp"].rank(method="first").astype(int)
    return replace(movies, ratings=ratings.assign(timestamp=10**9 + 7 * DAY * ratings["user"] + turn))
