"""Forwards a released import."""

from pu_study.lesson.study import *  # noqa: F403
