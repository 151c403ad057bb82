"""Forwards a released import."""

from pu_lib.evaluation.metrics import *  # noqa: F403
from pu_lib.evaluation.pu_metrics import lee_liu_scorer  # noqa: F401
