"""``modern``, as released notebooks call it."""

from pu_study.beyond.contest import *  # noqa: F403
