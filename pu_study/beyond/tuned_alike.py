"""Forwards a released import."""

from pu_study.released.tuned_alike import *  # noqa: F403
