"""Positive-unlabeled learning for recommenders. The names in ``__all__`` are the public interface."""

from pu_lib.datasets.interactions import Interactions
from pu_lib.datasets.loaders import load_delicious, load_lastfm, load_movielens
from pu_lib.datasets.user_table import read_interactions
from pu_lib.evaluation.metrics import precision_recall_at
from pu_lib.evaluation.pu_metrics import lee_liu_scorer
from pu_lib.learners.cikl import CiKL
from pu_lib.learners.elkan_noto import ElkanNoto
from pu_lib.learners.information_gain import information_gain
from pu_lib.learners.lssvm import BiasedLSSVM
from pu_lib.learners.neighbour_cf import NeighbourCF
from pu_lib.learners.pebl import PEBL
from pu_lib.learners.prior import estimate_prior
from pu_lib.learners.two_step import TwoStep
from pu_lib.recommenders.lssvm import LSSVMRecommender

__all__ = [
    "PEBL",
    "BiasedLSSVM",
    "CiKL",
    "ElkanNoto",
    "Interactions",
    "LSSVMRecommender",
    "NeighbourCF",
    "TwoStep",
    "estimate_prior",
    "information_gain",
    "lee_liu_scorer",
    "load_delicious",
    "load_lastfm",
    "load_movielens",
    "precision_recall_at",
    "read_interactions",
]
