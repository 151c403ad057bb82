"""Showing what the library logs as it reads a user's file."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO


@contextmanager
def printing_summaries(stream: TextIO) -> Iterator[None]:
    """Print to this stream what the library says that it read, within the block."""
    logger = logging.getLogger("pu_lib")
    handler = logging.StreamHandler(stream)
    usual_level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(usual_level)
