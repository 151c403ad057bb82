"""Subclasses written for release a78b13c give a recommender's three hooks other names."""

from typing import Any

RELEASED_NAMES = {"learn": "_fit", "score_new": "_score_new", "score_known": "_score_known"}


class ReleasedHooks:
    """A hook that a class defines under either name gets the other too, so either can be called or overridden."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        for name, released in RELEASED_NAMES.items():
            nearest = next(vars(base) for base in cls.__mro__ if {name, released} & vars(base).keys())
            if name not in nearest:
                setattr(cls, name, nearest[released])
            elif released not in nearest:
                setattr(cls, released, nearest[name])
