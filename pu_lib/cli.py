"""Forwards a released import."""

from pu_study.cli import *  # noqa: F403
