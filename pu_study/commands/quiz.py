"""``pu-lib quiz``: a quiz or an exam in which each student has their own numbers."""

import argparse
import secrets
import warnings
from pathlib import Path
from typing import Any

MOST_VARIANTS = 500
USUAL_VARIANTS = {"moodle": 30, "canvas": 30, "paper": 4}
MOST_KEPT_APART = 12  # variants on paper; few questions have more different answers than this


def write_files(files: dict[str, bytes], out: Path) -> None:
    """Write the files, unless one exists. An earlier key may be the only one for an exam that was sat."""
    for name in files:
        if (out / name).exists():
            raise ValueError(f"{out / name} exists. Delete it, or name another folder with --out.")
    out.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (out / name).write_bytes(content)


def quiz(options: argparse.Namespace) -> int:
    """Draw the variants, and write them in the chosen format."""
    from pu_study.course.quizzes import bank, formats

    n_variants = USUAL_VARIANTS[options.format] if options.variants is None else options.variants
    if not 1 <= n_variants <= MOST_VARIANTS:
        raise ValueError(f"--variants must be from 1 to {MOST_VARIANTS}, not {n_variants}.")
    seed = secrets.randbits(96) if options.seed is None else options.seed
    if seed < 0:
        raise ValueError(f"--seed must be 0 or more, not {seed}.")

    folder = options.source.expanduser() if options.source else bank.BANK
    for lesson in bank.without_questions(options.lessons, folder):
        print(f"Lesson {lesson} has no questions, so it is left out.")
    makers = bank.makers(options.lessons, folder)
    # In an exam, neighbours get different variants so that copying does not pay.
    on_paper = options.format == "paper"
    drawn = bank.draw(makers, seed, n_variants, apart_from=MOST_KEPT_APART if on_paper else 0)
    if on_paper and (shared := bank.with_shared_answers(drawn)):
        warnings.warn(
            f"These questions have too few different answers for {n_variants} variants, so some variants "
            f"share one: {', '.join(shared)}.",
            stacklevel=1,
        )

    out = options.out.expanduser()
    write_files(formats.FORMATS[options.format](drawn), out)
    print(f"Wrote {len(drawn)} questions in {n_variants} variants to {out}.")
    print(f"--seed {seed} gives the same again. Keep it from students: it gives the answers too.")
    return 0


def add_commands(commands: Any) -> None:
    """Add the command and its options to the parser."""
    parser = commands.add_parser("quiz", help="write a quiz or an exam, with each student's own numbers")
    parser.add_argument("lessons", nargs="*", metavar="LESSON", help="such as 02 (default: all)")
    parser.add_argument("--format", choices=["moodle", "canvas", "paper"], required=True)
    parser.add_argument("--seed", type=int, metavar="N", help="default: a long one that nobody can guess")
    parser.add_argument("--variants", type=int, metavar="K", help="default: 30, or 4 on paper")
    parser.add_argument("--source", type=Path, metavar="DIR", help="your own folder of questions")
    parser.add_argument(
        "--out", type=Path, default=Path("build/quiz"), metavar="DIR", help="default: build/quiz"
    )
    parser.set_defaults(run=quiz)
