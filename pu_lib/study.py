"""Forwards the imports of released notebooks to ``pu_study``."""

from pu_study.released.modules import *  # noqa: F403

__path__: list[str] = []  # lets Python look for pu_lib.study.plots and the like
