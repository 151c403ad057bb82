"""Reading a student's own file in lesson 11, where every mistake gets one sentence and no traceback."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pu_lib import Interactions, read_interactions
from pu_study.lesson.study import Study
from pu_study.reading_log import printing_summaries

EXAMPLE_MIN_RATING = 3.5
# The lesson's settings in which "" means "not given".
TEXT_SETTINGS = (
    "user_column",
    "item_column",
    "rating_column",
    "strength_column",
    "time_column",
    "time_format",
    "separator",
    "decimal",
    "encoding",
)


class LessonStopped(ValueError):
    """The lesson cannot go on until the student changes something, which the message names."""

    def _render_traceback_(self) -> list[str]:
        """Give IPython the message to show in place of a traceback."""
        return [str(self)]


def stop_if_missing(*results: object) -> None:
    """Stop a cell if an earlier cell has not made one of its inputs.

    After a failure, Run All may still run later cells. The lesson sets its results to None before it reads a
    file, so that those cells stop here and cannot show what an earlier file gave.
    """
    if any(result is None for result in results):
        raise LessonStopped(
            "A cell above did not finish: mend what its message says, and run all cells again."
        )


def read_own_file(settings: Mapping[str, Any]) -> Interactions:
    """Call ``read_interactions`` with the lesson's settings. An empty ``path`` stands for the example."""
    path = settings["path"]
    stop_if_missing(path)
    if not isinstance(path, str | Path):
        raise LessonStopped(f'path must be a name in quotes, such as "ratings.csv", not {path!r}.')

    options: dict[str, Any] = {name: settings[name] or None for name in TEXT_SETTINGS}
    options |= {name: settings[name] for name in ("min_rating", "all_likes", "header")}
    if not path:
        path = Study.example_file
        if options["min_rating"] is None and not options["all_likes"]:
            options["min_rating"] = EXAMPLE_MIN_RATING

    full_path = Path(path).expanduser().absolute()
    if not full_path.is_file():
        raise LessonStopped(
            f"There is no file {full_path}: check the spelling of path, or put the file beside this lesson."
        )
    try:
        with printing_summaries(sys.stdout):
            return read_interactions(path, **options)
    except PermissionError:
        raise LessonStopped(
            f"{full_path} cannot be opened: close it in other programs, or copy it."
        ) from None
    except ValueError as error:
        raise LessonStopped(str(error)) from None
