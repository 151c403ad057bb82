"""Forwards a released import."""

from pu_lib.evaluation.validation import *  # noqa: F403
