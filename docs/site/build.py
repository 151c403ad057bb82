"""`make site`: gather the pages in the checkout's own layout, so that their links hold, and run Sphinx."""

import shutil
import sys
from pathlib import Path

import nbformat
import yaml
from api import api_pages, names_in_no_group
from hatchling.builders.wheel import WheelBuilder
from links import broken_links
from references import PAGE, references_page
from slides import DECKS, SOURCES, title_of
from sphinx.cmd.build import main as sphinx

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
LESSONS, ASSIGNMENTS = "notebooks/*.ipynb", "notebooks/assignments/*.ipynb"
FILES = [
    LESSONS,
    ASSIGNMENTS,
    "notebooks/*.md",
    "notebooks/*.png",
    "docs/*.md",
    "figures/*.png",
    "README.md",
    "CHANGELOG.md",
    "CITATION.cff",
]
BIBLIOGRAPHY = "# References\n\n```{bibliography}\n:all:\n```\n"


def first_page() -> str:
    """Its own opening, and then the list of lessons with which the lab starts."""
    start = (ROOT / "notebooks" / "start_here.md").read_text("utf-8")
    lessons = start[start.index("\n## ") :].replace("](", "](notebooks/")
    return (HERE / "index.md").read_text("utf-8") + lessons + (HERE / "contents.md").read_text("utf-8")


def download_list(pattern: str) -> str:
    entries = []
    for path in sorted(ROOT.glob(pattern)):
        lines = (line for cell in nbformat.read(path, 4).cells for line in cell.source.splitlines())
        title = next(line[2:] for line in lines if line.startswith("# "))
        entries.append(f"- [{title}](path:/{path.relative_to(ROOT).as_posix()})")
    return "\n".join(entries)


def downloads_page(source: Path) -> str:
    (wheel,) = (
        Path(path).name
        for path in WheelBuilder(str(ROOT)).build(directory=str(source), versions=["standard"])
    )
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text("utf-8"))
    return (
        (HERE / "downloads.md")
        .read_text("utf-8")
        .format(
            wheel=f"{{download}}`{wheel} </{wheel}>`",
            wheel_name=wheel,
            lessons=download_list(LESSONS),
            assignments=download_list(ASSIGNMENTS),
            title=citation["title"],
            authors=citation["authors"][0]["name"].replace("The", "the"),
            version=citation["version"],
            year=citation["date-released"].year,
        )
    )


def slides_page() -> str:
    """Return the manual's page on slides, with a link to each deck before its first section."""
    opening, heading, rest = (ROOT / "docs" / "slides.md").read_text("utf-8").partition("\n## ")
    links = [f'- <a href="../slides/{source.stem}.html">{title_of(source)}</a>' for source in SOURCES]
    return "\n".join([opening, *links, heading + rest])


def gather(source: Path) -> None:
    for path in (path for pattern in FILES for path in ROOT.glob(pattern)):
        copy = source / path.relative_to(ROOT)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    made = {
        "index.md": first_page(),
        "docs/downloads.md": downloads_page(source),
        "docs/slides.md": slides_page(),
        "notebooks/references.md": BIBLIOGRAPHY,
    }
    for name, text in (made | api_pages()).items():
        (source / name).write_text(text, encoding="utf-8")


def build(source: Path, site: Path) -> list[str]:
    """The faults that were found."""
    if names := names_in_no_group():
        return [f"Put {', '.join(names)} in a group of docs/site/api_groups.yml."]
    for folder in source, site:
        shutil.rmtree(folder, ignore_errors=True)
    gather(source)
    caches = str(source / "_doctrees")
    failed = sphinx(["--quiet", "--fail-on-warning", "-c", str(HERE), "-d", caches, str(source), str(site)])
    shutil.copytree(DECKS, site / "slides")
    faults = ["Sphinx found the faults above."] if failed else []
    if PAGE.read_text("utf-8") != references_page():
        faults.append("notebooks/references.md is out of date. Run docs/site/references.py.")
    return faults + broken_links(site)


if __name__ == "__main__":
    book = ROOT / "build" / "site"
    sys.exit("\n".join(build(ROOT / "build" / "site-source", book)) or print("Open", book / "index.html"))
