"""``pu-lib assignments``: the students' versions, without solutions or hidden tests."""

import re
from pathlib import Path

import nbformat

from pu_study.course.handouts.sources import read_sources
from pu_study.course.marking.code_marks import empty_key, fill_key, side_by_side
from pu_study.course.sandbox.kernel import Kernels

SECRET = re.compile(r"(begin|end)\s+(solution|hidden)|marking\s+guide", re.IGNORECASE)
SOLUTION = re.compile(r"BEGIN\s+SOLUTION")


def release(folder: Path, out: Path, seed: int | None, seconds: int) -> None:
    """Nothing is written unless every source is sound."""
    sources = list(read_sources(folder, seed).values())
    if cells := [f"{one.name}, {name} {why}" for one in sources for name, why in one.unsupported.items()]:
        advice = (
            "Write out each test, with no cell magic, and turn a task cell into a manually graded answer."
        )
        raise ValueError("\n  ".join(["Nothing was released, since these cannot be marked:", *cells, advice]))
    versions = {out / f"{source.name}.ipynb": nbformat.writes(source.handout) + "\n" for source in sources}
    for target, text in versions.items():
        if target.exists() and (out.samefile(folder) or SOLUTION.search(target.read_text("utf-8"))):
            raise ValueError(f"{target} holds solutions, and would be overwritten. Choose another --out.")
        if found := SECRET.search(text):
            raise ValueError(
                f"The student version of {target.stem} would still say {found[0]!r}. "
                "Check that cell's type and markers."
            )
    kernels = Kernels(seconds, is_confined=False)  # this is the instructor's own code
    keys = side_by_side(lambda key: fill_key(key, kernels), list(map(empty_key, sources)), "checking")
    lines = [
        f"{one.name}, {check}: {why}"
        for one, key in zip(sources, keys, strict=True)
        for check, why in key.failing.items()
    ]
    if lines:
        raise ValueError("\n  ".join(["Nothing was released, since a source fails its own checks:", *lines]))
    out.mkdir(parents=True, exist_ok=True)
    for target, text in versions.items():
        target.write_text(text, encoding="utf-8", newline="\n")
        print("Wrote", target)
    for source, key in zip(sources, keys, strict=True):
        if plain := [check.name for check in source.checks if check.name not in key.split]:
            print(
                f"{source.name}: these run beside the student's code, which can cheat them: {', '.join(plain)}"
            )
