"""`make slides`: fill each deck of docs/slides with its pictures and numbers, and run Sphinx."""

import shutil
import sys
from pathlib import Path

import deck_results
import jinja2
from deck_pictures import Pictures
from deck_results import ROOT, DeckError
from deck_text import Slide, faults_of_deck, for_sphinx, slides_in
from sphinx.cmd.build import main as sphinx

SETTINGS = Path(__file__).resolve().parent / "deck"
SOURCES = sorted((ROOT / "docs" / "slides").glob("week_*.md"))
DECKS = ROOT / "build" / "slides"


def title_of(source: Path) -> str:
    """Return a deck's title, which is its first heading."""
    return slides_in(source.read_text("utf-8"))[0].title


def fill(text: str, folder: Path) -> list[Slide]:
    """Put the pictures and numbers in place of a deck's ``{{ ... }}``. Pictures are saved in ``folder``."""
    pictures = Pictures(folder)
    templates = jinja2.Environment(undefined=jinja2.StrictUndefined, keep_trailing_newline=True)
    templates.globals.update(
        picture=pictures.picture,
        course_map=pictures.course_map,
        drawn=pictures.drawn,
        results=deck_results.results,
        row=deck_results.row,
        said=deck_results.said,
        lesson_table=deck_results.lesson_table,
        table=deck_results.table,
    )
    templates.filters.update(decimals=deck_results.decimals, percent=deck_results.percent)
    return slides_in(templates.from_string(text).render())


def build(sources: list[Path], decks: Path) -> list[str]:
    """Write a page in ``decks`` for each source, and return the faults that were found."""
    filled = decks.with_name(f"{decks.name}-source")
    for folder in filled, decks:
        shutil.rmtree(folder, ignore_errors=True)
    filled.mkdir(parents=True)

    faults = []
    for source in sources:
        try:
            slides = fill(source.read_text("utf-8"), filled)
        except (DeckError, jinja2.TemplateError) as error:
            return [f"{source.name}: {error}"]
        faults += [f"{source.name}: {fault}" for fault in faults_of_deck(slides)]
        (filled / source.name).write_text(for_sphinx(slides), encoding="utf-8")

    options = ["--quiet", "--fail-on-warning", "-b", "revealjs", "-D", f"root_doc={sources[0].stem}"]
    folders = ["-c", str(SETTINGS), "-d", str(filled / "_doctrees"), str(filled), str(decks)]
    if sphinx(options + folders) != 0:
        faults.append("Sphinx found the faults above.")
    return faults


if __name__ == "__main__":
    if found := build(SOURCES, DECKS):
        sys.exit("\n".join(found))
    print("Open", DECKS / "week_01.html")
