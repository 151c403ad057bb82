"""Forwards a released import."""

from pu_lib.evaluation.splits import *  # noqa: F403
