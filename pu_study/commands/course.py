"""``pu-lib assignments`` and ``grade``."""

import argparse
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pu_lib._common import CHECKOUT
from pu_study.commands.arguments import count

# The public assignments, which only a checkout of the repository has.
PUBLIC = CHECKOUT / "notebooks" / "assignments" if CHECKOUT else None


def require_teach_extra() -> None:
    """Refuse to go on if a package that only instructors need is not installed."""
    for name in "nbgrader", "cloudpickle", "psutil":
        if find_spec(name) is None:
            raise RuntimeError(f"This command needs {name}. Install pu-lib with its `teach` extra.")


def source_folder(options: argparse.Namespace) -> Path:
    """Return the folder of the notebooks with solutions: --source, or else the public ones."""
    if options.source:
        return options.source.expanduser().resolve()
    if PUBLIC is None:
        raise ValueError(
            "Name the folder of your source notebooks with --source. The installed package holds no solution: "
            "copy notebooks/assignments/source from the repository."
        )
    return PUBLIC / "source"


def assignments(options: argparse.Namespace) -> int:
    """Run ``pu-lib assignments``, which writes the students' version of each source."""
    require_teach_extra()
    from pu_study.course.release import release

    source = source_folder(options)
    # Only the public sources with their own seed may replace the committed versions.
    is_public = source.parent == PUBLIC and source.name == "source" and options.seed is None
    default = source.parent if is_public else Path("build", "assignments")
    out = options.out or default
    release(source, out.expanduser(), options.seed, options.seconds)
    return 0


def grade(options: argparse.Namespace) -> int:
    """Run ``pu-lib grade``, which marks a class."""
    require_teach_extra()
    from pu_study.course.grade import grade
    from pu_study.course.sandbox.kernel import Kernels

    if not options.submissions:
        raise ValueError("Name the folder or the zip of submissions. With make, that is SUBMISSIONS=PATH.")
    if options.column and not options.gradebook:
        raise ValueError("--column names a column of the gradebook, so it needs --gradebook.")
    if options.new_download and not options.gradebook:
        raise ValueError("--new-download is about the gradebook's download, so it needs --gradebook.")
    out = options.out or Path("marks")
    export_file = options.gradebook.expanduser() if options.gradebook else None
    grade(
        Path(options.submissions).expanduser(),
        source_folder(options),
        out.expanduser(),
        options.seed,
        Kernels(options.seconds, is_confined=not options.no_sandbox),
        export_file=export_file,
        column=options.column,
        with_feedback=options.feedback,
        is_new_download=options.new_download,
    )
    return 0


def add_shared_options(command: argparse.ArgumentParser, default_out: str) -> None:
    """Add the options that releasing and marking both take."""
    command.add_argument("--source", type=Path, metavar="DIR", help="the notebooks with solutions")
    command.add_argument("--seed", type=int, metavar="N", help="replaces the SEED of each source")
    command.add_argument("--out", type=Path, metavar="DIR", help=f"where to write (default: {default_out})")
    command.add_argument(
        "--seconds",
        type=count,
        default=30,
        metavar="N",
        help="time allowed for each statement or check (default: 30)",
    )


def add_commands(commands: Any) -> None:
    releasing = commands.add_parser("assignments", help="write the students' versions of the assignments")
    releasing.set_defaults(run=assignments)
    add_shared_options(releasing, default_out="build/assignments")

    grading = commands.add_parser("grade", help="mark submissions, with the students' code in a sandbox")
    grading.set_defaults(run=grade)
    grading.add_argument(
        "submissions",
        metavar="SUBMISSIONS",
        help="the zip from Canvas or Moodle, or a folder for each student",
    )
    add_shared_options(grading, default_out="marks")
    grading.add_argument(
        "--gradebook",
        type=Path,
        metavar="FILE",
        help="Canvas's or Moodle's export; a file to import is written",
    )
    grading.add_argument("--column", metavar="TITLE", help="its column to fill, if the titles do not tell")
    grading.add_argument(
        "--feedback",
        action="store_true",
        help="also write feedback.zip, and Moodle's comments, for the platform",
    )
    grading.add_argument(
        "--new-download",
        action="store_true",
        help="the worksheet or the zip is a new download and not a copy, though its content is as before",
    )
    grading.add_argument(
        "--no-sandbox",
        action="store_true",
        help="run the students' code with your own rights, so that it can read solutions and change marks",
    )
