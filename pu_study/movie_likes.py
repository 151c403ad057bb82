"""What counts as a like on MovieLens, outside paper 2."""

from pu_lib import Interactions
from pu_lib.datasets.loaders import MovieLens

LIKE_FROM = 4.0


def movie_likes(movielens: MovieLens) -> Interactions:
    """Return the ratings of four stars or more, as likes."""
    ratings = movielens.ratings
    is_like = ratings["rating"] >= LIKE_FROM
    return Interactions.from_frame(ratings[is_like])
