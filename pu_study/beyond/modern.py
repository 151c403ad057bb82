"""Forwards a released import."""

from pu_study.released.modern import *  # noqa: F403
