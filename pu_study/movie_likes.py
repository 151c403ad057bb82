"""What counts as a like on MovieLens, outside paper 2."""

from pu_lib import Interactions
from pu_lib.datasets.loaders import MovieLens

LIKE_FROM = 4.0


def movie_likes(movielens: MovieLens) -> Interactions:
    return Interactions.from_frame(movielens.ratings[movielens.ratings["rating"] >= LIKE_FROM])
