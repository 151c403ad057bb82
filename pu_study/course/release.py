"""``pu-lib assignments``: the students' versions, without solutions or hidden tests."""

import re
from pathlib import Path

import nbformat

from pu_study.course.handouts.sources import Source, read_sources
from pu_study.course.marking.code_marks import empty_key, fill_key, side_by_side
from pu_study.course.marking.judge import AnswerKey
from pu_study.course.sandbox.kernel import Kernels

SECRET = re.compile(r"(begin|end)\s+(solution|hidden)|marking\s+guide", re.IGNORECASE)
SOLUTION = re.compile(r"BEGIN\s+SOLUTION")


def refuse_unsupported_cells(sources: list[Source]) -> None:
    """Raise if any source has a cell that cannot be marked."""
    cells = []
    for source in sources:
        cells += [f"{source.name}, {name} {why}" for name, why in source.unsupported.items()]
    if cells:
        heading = "Nothing was released, since these cannot be marked:"
        advice = (
            "Write out each test, with no cell magic, and turn a task cell into a manually graded answer."
        )
        raise ValueError("\n  ".join([heading, *cells, advice]))


def refuse_to_overwrite_solutions(target: Path, source_folder: Path) -> None:
    """Raise if the file that a handout would replace is a source."""
    if not target.exists():
        return
    if target.parent.samefile(source_folder) or SOLUTION.search(target.read_text("utf-8")):
        raise ValueError(f"{target} holds solutions, and would be overwritten. Choose another --out.")


def refuse_secrets(name: str, handout: str) -> None:
    """Raise if a handout still has the marker of a solution or of hidden tests, or a marking guide."""
    if found := SECRET.search(handout):
        raise ValueError(
            f"The student version of {name} would still say {found[0]!r}. Check that cell's type and markers."
        )


def refuse_failing_sources(sources: list[Source], keys: list[AnswerKey]) -> None:
    """Raise if the solutions of any source do not earn all the points of its own checks."""
    failures = []
    for source, key in zip(sources, keys, strict=True):
        failures += [f"{source.name}, {check}: {why}" for check, why in key.failing.items()]
    if failures:
        raise ValueError(
            "\n  ".join(["Nothing was released, since a source fails its own checks:", *failures])
        )


def name_plain_checks(source: Source, key: AnswerKey) -> None:
    """Tell the instructor which checks a student could cheat."""
    plain = ", ".join(check.name for check in source.checks if check.name not in key.split)
    if plain:
        print(f"{source.name}: these run beside the student's code, which can cheat them: {plain}")


def release(folder: Path, out: Path, seed: int | None, seconds: int) -> None:
    """Write the handout of each source in a folder. Nothing is written unless every source is sound."""
    sources = list(read_sources(folder, seed).values())
    refuse_unsupported_cells(sources)

    handouts = {out / f"{source.name}.ipynb": nbformat.writes(source.handout) + "\n" for source in sources}
    for target, handout in handouts.items():
        refuse_to_overwrite_solutions(target, folder)
        refuse_secrets(target.stem, handout)

    kernels = Kernels(seconds, is_confined=False)  # this is the instructor's own code
    empty_keys = [empty_key(source) for source in sources]
    keys = side_by_side(lambda key: fill_key(key, kernels), empty_keys, "checking")
    refuse_failing_sources(sources, keys)

    out.mkdir(parents=True, exist_ok=True)
    for target, handout in handouts.items():
        target.write_text(handout, encoding="utf-8", newline="\n")
        print("Wrote", target)
    for source, key in zip(sources, keys, strict=True):
        name_plain_checks(source, key)
