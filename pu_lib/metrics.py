"""A search that release a78b13c pickled names its scorer in this module."""

from pu_lib.evaluation.pu_metrics import lee_liu_scorer as lee_liu_scorer
