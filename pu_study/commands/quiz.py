"""``pu-lib quiz``."""

import argparse
import secrets
from pathlib import Path
from typing import Any

MOST_VARIANTS = 500


def quiz(options: argparse.Namespace) -> int:
    from pu_study.course.quizzes import bank, formats

    n_variants = (4 if options.format == "paper" else 30) if options.variants is None else options.variants
    if not 1 <= n_variants <= MOST_VARIANTS:
        raise ValueError(f"--variants must be from 1 to {MOST_VARIANTS}, not {n_variants}.")
    seed = secrets.randbits(96) if options.seed is None else options.seed
    if seed < 0:
        raise ValueError(f"--seed must be 0 or more, not {seed}.")
    questions = bank.makers(options.lessons, options.source.expanduser() if options.source else bank.BANK)
    files = formats.FORMATS[options.format](bank.draw(questions, seed, n_variants))
    out = options.out.expanduser()
    # An earlier key may be the only one for an exam that was already sat.
    if taken := [name for name in files if (out / name).exists()]:
        raise ValueError(f"{out / taken[0]} exists. Delete it, or name another folder with --out.")
    out.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (out / name).write_bytes(content)
    print(f"Wrote {len(questions)} questions in {n_variants} variants to {out}.")
    print(f"--seed {seed} gives the same again. Keep it from students: it gives the answers too.")
    return 0


def add_commands(commands: Any) -> None:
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
