"""`make slides`: a deck for each week of the syllabus, from the cells of its lessons that have the tag `slide`."""

import base64
import hashlib
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import nbformat
from sphinx.cmd.build import main as sphinx

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
DECKS = ROOT / "build" / "slides"
INTRODUCED = re.compile(r"\$\$|- |1\. |\||\*\*Predict")  # an equation, a list, a table or a prediction


def weeks() -> dict[str, tuple[str, list[str]]]:
    """Each deck's title and lessons, by its file name."""
    rows = re.findall(
        r"(?m)^\| (\d+) \| ([\d, ]+) \| ([^|]+) \|", (HERE.parent / "teaching.md").read_text("utf-8")
    )
    return {f"week_{int(n):02}": (f"Week {n}: {topic}", lessons.split(", ")) for n, lessons, topic in rows}


def lesson(number: str) -> nbformat.NotebookNode:
    notebooks = (nbformat.read(path, 4) for path in ROOT.glob(f"notebooks/{number}_*.ipynb"))
    return next(notebook for notebook in notebooks if notebook.cells[0].source.startswith(f"# {number}."))


def results(cell: nbformat.NotebookNode, source: Path) -> Iterator[str]:
    """A code cell's figures, and under them its sentences. With no figure, its printed text and tables too."""
    has_figure = any("image/png" in output.get("data", {}) for output in cell.outputs)
    for output in sorted(cell.outputs, key=lambda output: "image/png" not in output.get("data", {})):
        data = output.get("data", {})
        if picture := base64.b64decode(data.get("image/png", "")):
            name = hashlib.sha256(picture).hexdigest()[:16] + ".png"
            (source / name).write_bytes(picture)
            yield f"![{output.metadata.get('image/png', {}).get('alt', '')}]({name})"
        elif "text/markdown" in data:
            yield data["text/markdown"]
        elif not has_figure and "text/html" in data:
            yield f"```{{raw}} html\n{data['text/html']}\n```"
        elif not has_figure:
            yield f"```text\n{output.get('text') or data['text/plain']}\n```"


def slides(notebook: nbformat.NotebookNode, source: Path) -> Iterator[str]:
    """Markdown, in which all prose that no slide shows is the speaker's notes of the slide before it."""
    title = ""
    for cell in notebook.cells:
        is_tagged = "slide" in cell.metadata.get("tags", [])
        if cell.cell_type == "code":
            if is_tagged:
                yield "\n\n".join([f"## {title}", *results(cell, source)])
            continue
        blocks = re.sub(r"\[([^\]]+)\]\([^)]+\)", r"\1", cell.source).split("\n\n")
        lead = ""  # the paragraph that introduces an equation or a list
        for block, following in zip(blocks, [*blocks[1:], ""], strict=True):
            if block.startswith("#"):
                title = block.lstrip("# ")
                if title in ("Check yourself", "Try this"):
                    return
            elif is_tagged and INTRODUCED.match(following) and not INTRODUCED.match(block):
                lead = block
            elif is_tagged and (INTRODUCED.match(block) or "**" in block) and "**Read first" not in block:
                yield f"## {title}\n\n{lead}\n\n{block}"
                lead = ""
            else:
                yield f"````{{revealjs-notes}}\n{block}\n````"


def build() -> int:
    source = ROOT / "build" / "slides-source"
    for folder in source, DECKS:
        shutil.rmtree(folder, ignore_errors=True)
    source.mkdir(parents=True)
    for name, (title, numbers) in weeks().items():
        parts = [part for number in numbers for part in slides(lesson(number), source)]
        text = "\n\n".join([f"# {title}", "Press S for the speaker's notes.", *parts])
        (source / f"{name}.md").write_text(text, encoding="utf-8")
    options = ["--quiet", "--fail-on-warning", "-b", "revealjs", "-d", str(source / "_doctrees")]
    return sphinx([*options, "-c", str(HERE / "deck"), str(source), str(DECKS)])


if __name__ == "__main__":
    sys.exit(build() or print("Open", DECKS / "week_01.html"))
