"""A Sphinx extension that fits pages written for JupyterLab and git hosts to the book."""

import re
from pathlib import Path

import nbformat
from docutils import nodes
from sliders import replace_widgets
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util.osutil import relative_uri

REFERENCES = "notebooks/references"


def stand_in_for_widgets(app: Sphinx, name: str, text: list[str]) -> None:
    """Replace a lesson's widgets on its page. The file, which readers download, stays as it is."""
    source = Path(app.env.doc2path(name))
    if source.suffix == ".ipynb":
        notebook = nbformat.reads(text[0], 4)
        app.env.temp_data["notebook"] = notebook  # for describe_figures
        replace_widgets(notebook, source.name, Path(app.outdir))
        text[0] = nbformat.writes(notebook)


def describe_figures(app: Sphinx, page: nodes.document) -> None:
    """Give each figure the alt text in its output's metadata, which myst-nb passes over."""
    if notebook := app.env.temp_data.get("notebook"):
        outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
        figures = [output for output in outputs if "image/png" in output.get("data", {})]
        images = [image for image in page.findall(nodes.image) if "alt" not in image]
        for image, figure in zip(images, figures, strict=True):
            image["alt"] = figure.metadata.get("image/png", {}).get("alt", "")


def enlarge_figures_on_a_tap(_: Sphinx, page: nodes.document) -> None:
    """Make each figure a link to its own file."""
    for image in page.findall(nodes.image):
        image["scale"] = 100  # Sphinx links any scaled image to its file


def unlink_metrics(_: Sphinx, page: nodes.document) -> None:
    """Turn nDCG@10 back into plain text, since docutils takes it for a mail address."""
    for link in list(page.findall(nodes.reference)):
        if link.get("refuri", "").startswith("mailto:"):
            link.replace_self(nodes.inline("", link.astext()))


def keep_equation_numbers(_: Sphinx, page: nodes.document) -> None:
    """Pass a numbered equation to MathJax as it is.

    Sphinx would put one of several lines in a split environment, where MathJax refuses a tag.
    """
    for equation in page.findall(nodes.math_block):
        if r"\tag" in equation.astext():
            equation[:] = [nodes.Text(rf"\[{equation.astext()}\]")]
            equation["nowrap"] = equation["no-wrap"] = True  # Sphinx 8.2 renamed it


def link_citations_and_assignments(app: Sphinx, page: nodes.document) -> None:
    """Redirect the links to pages that the book has in another form."""
    for link in list(page.findall(addnodes.pending_xref)):
        target = link["reftarget"]
        key = link.get("reftargetid")
        if target == REFERENCES and key:
            address = relative_uri(f"{app.env.docname}.html", f"{REFERENCES}.html") + f"#{key}"
            link.replace_self(nodes.reference("", "", *link.children, refuri=address, internal=True))
        elif target == "notebooks/start_here":  # the book's first page holds its lists
            link["reftarget"] = "index"
        elif target.startswith("notebooks/assignments/"):
            download = addnodes.download_reference("", "", *link.children, reftarget=f"/{target}.ipynb")
            link.replace_self(download)


def keep_initials(
    _app: Sphinx, _kind: str, _name: str, _thing: object, _options: object, lines: list[str]
) -> None:
    """Escape the "C." of "C. Elkan" in a docstring, which docutils takes for the letter of a list item."""
    lines[:] = [re.sub(r"^(\s*)(?=[A-Z]\. )", r"\1\\", line) for line in lines]


def setup(app: Sphinx) -> None:
    """Tell Sphinx when to call each fix."""
    app.connect("source-read", stand_in_for_widgets)
    app.connect("autodoc-process-docstring", keep_initials)
    fixes = [
        describe_figures,
        enlarge_figures_on_a_tap,
        unlink_metrics,
        keep_equation_numbers,
        link_citations_and_assignments,
    ]
    for fix in fixes:
        app.connect("doctree-read", fix, priority=400)  # before Sphinx collects images and downloads
