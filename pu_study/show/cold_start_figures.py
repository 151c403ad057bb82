"""Forwards a released import."""

from pu_study.released.cold_start_figures import *  # noqa: F403
