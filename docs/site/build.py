"""`make site`: gather the pages in the checkout's own layout, so that their links hold, and run Sphinx."""

import re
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
LESSONS = "notebooks/*.ipynb"
ASSIGNMENTS = "notebooks/assignments/*.ipynb"
FILES = [
    LESSONS,
    ASSIGNMENTS,
    "notebooks/*.md",
    "notebooks/*.png",
    "docs/*.md",
    "figures/*.png",
    "figures/tables/*.csv",
    "README.md",
    "CHANGELOG.md",
    "CITATION.cff",
]
BIBLIOGRAPHY = "# References\n\n```{bibliography}\n:all:\n```\n"


def first_page() -> str:
    """Return the book's own opening, and then the list of lessons with which the lab starts."""
    start = (ROOT / "notebooks" / "start_here.md").read_text("utf-8")
    lessons = start[start.index("\n## ") :].replace("](", "](notebooks/")
    return (HERE / "index.md").read_text("utf-8") + lessons + (HERE / "contents.md").read_text("utf-8")


def download_list(pattern: str) -> str:
    """Return a list of links that download the matching notebooks, each under its title."""
    links = []
    for path in sorted(ROOT.glob(pattern)):
        text = "\n".join(cell.source for cell in nbformat.read(path, 4).cells)
        title = re.findall(r"(?m)^# (.+)", text)[0]
        links.append(f"- [{title}](path:/{path.relative_to(ROOT).as_posix()})")
    return "\n".join(links)


def build_wheel(folder: Path) -> str:
    """Build the package in ``folder``, and return the name of its file."""
    (path,) = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    return Path(path).name


def downloads_page(wheel: str) -> str:
    """Return the page that offers the package and the notebooks, and says how to cite them."""
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text("utf-8"))
    template = (HERE / "downloads.md").read_text("utf-8")
    return template.format(
        wheel=f"{{download}}`{wheel} </{wheel}>`",
        wheel_name=wheel,
        lessons=download_list(LESSONS),
        assignments=download_list(ASSIGNMENTS),
        title=citation["title"],
        authors=citation["authors"][0]["name"].replace("The", "the"),
        version=citation["version"],
        year=citation["date-released"].year,
    )


def slides_page() -> str:
    """Return the manual's page on slides, with a link to each deck before its first section."""
    opening, heading, rest = (ROOT / "docs" / "slides.md").read_text("utf-8").partition("\n## ")
    links = [f'- <a href="../slides/{source.stem}.html">{title_of(source)}</a>' for source in SOURCES]
    return "\n".join([opening, *links, heading + rest])


def gather(source: Path) -> None:
    """Copy the checkout's pages into ``source``, and add those that only the book has."""
    for pattern in FILES:
        for path in ROOT.glob(pattern):
            copy = source / path.relative_to(ROOT)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)

    wheel = build_wheel(source)
    made = {
        "index.md": first_page(),
        "docs/downloads.md": downloads_page(wheel),
        "docs/slides.md": slides_page(),
        "notebooks/references.md": BIBLIOGRAPHY,
        **api_pages(),
    }
    for name, text in made.items():
        (source / name).write_text(text, encoding="utf-8")


def build(source: Path, site: Path) -> list[str]:
    """Write the book in ``site``, and return the faults that were found."""
    if names := names_in_no_group():
        return [f"Put {', '.join(names)} in a group of docs/site/api_groups.yml."]
    for folder in source, site:
        shutil.rmtree(folder, ignore_errors=True)
    gather(source)

    faults = []
    folders = ["-c", str(HERE), "-d", str(source / "_doctrees"), str(source), str(site)]
    if sphinx(["--quiet", "--fail-on-warning", *folders]) != 0:
        faults.append("Sphinx found the faults above.")
    shutil.copytree(DECKS, site / "slides")
    if PAGE.read_text("utf-8") != references_page():
        faults.append("notebooks/references.md is out of date. Run docs/site/references.py.")
    return faults + broken_links(site)


if __name__ == "__main__":
    book = ROOT / "build" / "site"
    if found := build(ROOT / "build" / "site-source", book):
        sys.exit("\n".join(found))
    print("Open", book / "index.html")
