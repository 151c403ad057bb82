"""Forwards a released import."""

from pu_lib.evaluation.metrics import *  # noqa: F403
