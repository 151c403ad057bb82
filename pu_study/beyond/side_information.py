"""Forwards a released import."""

from pu_study.released.side_information import *  # noqa: F403
