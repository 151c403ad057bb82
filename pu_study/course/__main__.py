"""What `make assignments` and `make grade` run."""

import argparse
import sys
from pathlib import Path

from pu_study.course.grade import grade
from pu_study.course.release import release

PUBLIC = Path(__file__).resolve().parent.parent.parent / "notebooks" / "assignments"


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m course", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    releasing = commands.add_parser("release", help="write the students' notebooks")
    grading = commands.add_parser(
        "grade", help="mark SUBMISSIONS/STUDENT/*.ipynb; this runs the students' code"
    )
    grading.add_argument("submissions")
    grading.add_argument("--seconds", type=int, default=30, help="time allowed for each cell (default: 30)")
    for command in releasing, grading:
        command.add_argument("--source", type=Path, default=PUBLIC / "source")
        command.add_argument("--seed", type=int)
        command.add_argument("--out", type=Path)
    options = parser.parse_args(arguments)
    source = options.source.expanduser().resolve()
    out = options.out and options.out.expanduser()
    try:
        if options.command == "release":
            # Only the public sources with their own seed may replace the committed versions.
            is_public = source == PUBLIC / "source" and options.seed is None
            release(source, out or (PUBLIC if is_public else Path("build", "assignments")), options.seed)
        elif not options.submissions:
            raise ValueError("Name the folder: make grade SUBMISSIONS=DIR")
        else:
            grade(
                Path(options.submissions).expanduser(),
                source,
                out or Path("marks"),
                options.seed,
                options.seconds,
            )
    except (ValueError, OSError) as error:
        print(f"course: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
