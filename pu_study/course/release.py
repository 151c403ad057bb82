"""`make assignments`: the students' versions, without solutions or hidden tests."""

import re
import tempfile
from pathlib import Path

import nbformat

from pu_study.course.nbgrader_calls import generate, read_sources

LEFT_OVER = re.compile(r"(BEGIN|END)\s+(SOLUTION|HIDDEN)|Marking guide", re.IGNORECASE)


def release(source: Path, out: Path, seed: int | None) -> None:
    versions = {}
    for name, notebook in read_sources(source, seed).items():
        target = out / f"{name}.ipynb"
        if target.exists() and "BEGIN SOLUTION" in target.read_text("utf-8"):
            raise ValueError(f"{target} holds solutions, and would be overwritten. Choose another OUT.")
        with tempfile.TemporaryDirectory() as course:
            versions[target] = (
                nbformat.writes(nbformat.read(generate(Path(course), name, notebook), 4)) + "\n"
            )
        if found := LEFT_OVER.search(versions[target]):
            raise ValueError(
                f"The student version of {name} would still say {found[0]!r}. Check that cell's type and markers."
            )
    out.mkdir(parents=True, exist_ok=True)
    for target, text in versions.items():
        target.write_text(text, encoding="utf-8", newline="\n")
        print("Wrote", target)
