"""Positive-unlabeled learning for recommenders. The names in ``__all__`` are the public interface."""

from pu_lib.datasets.coat import load_coat
from pu_lib.datasets.interactions import Interactions
from pu_lib.datasets.loaders import (
    load_artist_names,
    load_delicious,
    load_lastfm,
    load_lastfm_tags,
    load_movielens,
)
from pu_lib.datasets.tables.item_table import read_items
from pu_lib.datasets.tables.user_table import read_interactions
from pu_lib.evaluation.comparison import compare, scores_by_user, summarise
from pu_lib.evaluation.hold_out import hold_out, repeated_hold_out
from pu_lib.evaluation.metrics import ndcg_at, precision_recall_at
from pu_lib.evaluation.per_user import cross_validate_users
from pu_lib.evaluation.pu_metrics import lee_liu_scorer, pu_precision_recall
from pu_lib.evaluation.ratings import scores_on_ratings
from pu_lib.evaluation.validation import evaluate
from pu_lib.learners.bagging import BaggingPU
from pu_lib.learners.base import PUClassifier
from pu_lib.learners.cikl import CiKL
from pu_lib.learners.elkan_noto import ElkanNoto
from pu_lib.learners.information_gain import information_gain
from pu_lib.learners.lssvm import BiasedLSSVM
from pu_lib.learners.neighbour_cf import NeighbourCF
from pu_lib.learners.nnpu import NNPU
from pu_lib.learners.pebl import PEBL
from pu_lib.learners.prior import estimate_prior
from pu_lib.learners.rank_and_relabel import RankAndRelabel
from pu_lib.learners.sar_em import SAREM
from pu_lib.learners.support.degenerate import DegenerateFitWarning
from pu_lib.learners.two_step import TwoStep
from pu_lib.recommenders.als import ALS, BPR
from pu_lib.recommenders.base import Recommender
from pu_lib.recommenders.baselines import Neighbours, Popularity
from pu_lib.recommenders.ease import EASE
from pu_lib.recommenders.lssvm import LSSVMRecommender
from pu_lib.recommenders.per_user import PerUser
from pu_lib.recommenders.tuned import Tuned
from pu_lib.recommenders.with_popularity import WithPopularity

__all__ = [
    "ALS",
    "BPR",
    "EASE",
    "NNPU",
    "PEBL",
    "SAREM",
    "BaggingPU",
    "BiasedLSSVM",
    "CiKL",
    "DegenerateFitWarning",
    "ElkanNoto",
    "Interactions",
    "LSSVMRecommender",
    "NeighbourCF",
    "Neighbours",
    "PUClassifier",
    "PerUser",
    "Popularity",
    "RankAndRelabel",
    "Recommender",
    "Tuned",
    "TwoStep",
    "WithPopularity",
    "compare",
    "cross_validate_users",
    "estimate_prior",
    "evaluate",
    "hold_out",
    "information_gain",
    "lee_liu_scorer",
    "load_artist_names",
    "load_coat",
    "load_delicious",
    "load_lastfm",
    "load_lastfm_tags",
    "load_movielens",
    "ndcg_at",
    "precision_recall_at",
    "pu_precision_recall",
    "read_interactions",
    "read_items",
    "repeated_hold_out",
    "scores_by_user",
    "scores_on_ratings",
    "summarise",
]
