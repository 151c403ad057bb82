"""A Sphinx extension that fits the glossary to the book, and lets it guide the search."""

import re
from pathlib import Path

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

GLOSSARY = "notebooks/glossary"
# A heading with capitals is wrapped in a span, which gives JupyterLab an anchor in lower case.
ANCHORED_HEADING = re.compile(r'^## <span id="[^"]+">(.+)</span>$', re.MULTILINE)
ENTRY = re.compile(r"^## (.+)\n\n(.+)", re.MULTILINE)


def with_plain_headings(glossary: str) -> str:
    """Take the spans out of the headings. The book makes the same anchors by itself."""
    return ANCHORED_HEADING.sub(r"## \1", glossary)


def terms_taught_in(lesson: str, glossary: str) -> list[str]:
    """Return the terms whose entries link to a lesson. ``lesson`` is its file's name."""
    entries = ENTRY.findall(with_plain_headings(glossary))
    return [term for term, explanation in entries if f"]({lesson})" in explanation]


def drop_anchors(_: Sphinx, name: str, text: list[str]) -> None:
    """Give the book's glossary plain headings, so that no anchor is there twice."""
    if name == GLOSSARY:
        text[0] = with_plain_headings(text[0])


def index_terms(app: Sphinx, page: nodes.document) -> None:
    """Enter a lesson in the index under each term that it teaches. The search puts such pages first."""
    glossary = Path(app.env.doc2path(GLOSSARY)).read_text("utf-8")
    lesson = Path(app.env.doc2path(app.env.docname)).name
    place = ""  # the top of the page
    entries = [("single", term, place, "main", None) for term in terms_taught_in(lesson, glossary)]
    if entries:
        page.append(addnodes.index(entries=entries))


def setup(app: Sphinx) -> None:
    """Tell Sphinx when to call each function."""
    app.connect("source-read", drop_anchors)
    app.connect("doctree-read", index_terms, priority=400)  # before Sphinx collects the index
