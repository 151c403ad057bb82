"""Paper 1's whole direct method, feature selection included, as a recommender for the hold-out."""

import numpy as np

from pu_lib import Interactions, Recommender
from pu_lib._common import Array
from pu_study.paper1.fast_folds import FastFold, MergedCatalogue

# The first two are the paper's. It does not use MovieLens, which gets Last.fm's number, untuned.
N_FEATURES = {"delicious": 1000, "lastfm": 15, "movielens": 15}


class DirectMethod(Recommender):
    """Each user keeps their own columns, so no inverse is shared, and it is slow."""

    def __init__(self, n_features: int) -> None:
        self.n_features = n_features

    def learn(self, data: Interactions) -> None:
        self.catalogue_ = MergedCatalogue(data)

    def score_known(self, rows: Array) -> Array:
        items = np.arange(self.catalogue_.X.shape[0])
        folds = (FastFold(self.catalogue_, row, self.catalogue_.labels(row), items, items) for row in rows)
        return np.array([fold.direct_lssvm(self.n_features) for fold in folds])
