"""What stands in for a widget in the book: sliders over pictures that are drawn now, or else a note."""

import base64
import hashlib
import json
import sys
from html import escape
from pathlib import Path
from typing import Any

import jinja2
import joblib
import nbformat
from markdown_it import MarkdownIt
from needed_code import needed_code

from pu_lib.datasets.sources import data_home
from pu_study.runner.execution import NotebookFailed, execute
from pu_study.runner.lifetime import scratch_folder
from pu_study.runner.notebook_files import WIDGET_NOTE

HERE = Path(__file__).resolve().parent
CHECKOUT = HERE.parent.parent
CACHE = CHECKOUT / "build" / "site-frames"
PICTURES = "_frames"
MOST_FRAMES = 25  # for one cell's sliders, since each takes most of a second to draw
NO_DATA = (
    "The sliders are missing here, because this copy of the book was built without the lesson's data set. "
    "To try them, [download the lessons](../docs/downloads.md) and run this one."
)


def library_code() -> list[bytes]:
    """Return the contents of all our source files. Frames are drawn again when one changes."""
    return [path.read_bytes() for path in sorted(CHECKOUT.glob("pu_*/**/*.py"))]


@joblib.Memory(CACHE, verbose=0).cache
def draw_frames(lesson: str, code: str, most: int, library: list[bytes]) -> dict[str, Any]:
    """Run ``code``, which ends in sliders, and return their ``Knobs.frames``.

    ``library`` is not used. It is an argument so that a change in it renews the cache.
    """
    cells = [code, f"display({{'application/json': Out[1].frames({most})}}, raw=True)"]
    notebook = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_code_cell(cell) for cell in cells],
        metadata={"language_info": {"name": "python"}},
    )
    with scratch_folder(CACHE) as scratch:
        nbformat.write(notebook, scratch / lesson)
        run = json.dumps({"stage": str(scratch), "out": str(scratch), "simulated": False})
        environment = {"PU_STUDY_RUN": run, "PU_DATA": str(data_home())}
        executed = execute(scratch / lesson, {}, environment, scratch)
    return executed.cells[-1].outputs[-1].data["application/json"]


def picture_html(output: dict[str, Any], site: Path) -> str:
    """Save an output's picture under ``site``, and return the HTML that shows it on a lesson's page."""
    picture = base64.b64decode(output["data"]["image/png"])
    name = hashlib.sha256(picture).hexdigest()[:16] + ".png"
    (site / PICTURES).mkdir(parents=True, exist_ok=True)
    (site / PICTURES / name).write_bytes(picture)

    about = output["metadata"]["image/png"]
    address = f"../{PICTURES}/{name}"
    size = f'width="{about["width"]}" height="{about["height"]}"'
    image = f'<img src="{address}" alt="{escape(about.get("alt", ""))}" {size}>'
    return f'<a class="image-reference" href="{address}">{image}</a>'


def as_html(output: dict[str, Any], site: Path) -> str:
    """Return the HTML for one output: a picture, a sentence, a table or printed text."""
    data = output.get("data", {})
    if "image/png" in data:
        return picture_html(output, site)
    if "text/markdown" in data:
        return MarkdownIt().render(data["text/markdown"])
    if "text/html" in data:
        return data["text/html"]
    text = output.get("text") or data["text/plain"]
    return f"<pre>{escape(text)}</pre>"


def sliders_html(drawn: dict[str, Any], site: Path) -> str:
    """Return the form with the sliders, which holds a frame for each of their positions."""
    frames = {}
    for position, outputs in drawn["frames"].items():
        frames[position] = "".join(as_html(output, site) for output in outputs)
    template = jinja2.Template((HERE / "sliders.html").read_text("utf-8"), autoescape=True)
    return template.render(drawn | {"frames": frames})


def new_output(kind: str, text: str) -> nbformat.NotebookNode:
    """Make a cell's output of one kind, such as "text/html"."""
    return nbformat.v4.new_output("display_data", {kind: text})


def ends_in_a_widget(cell: nbformat.NotebookNode) -> bool:
    """Tell whether a cell's last output is the note that the runner leaves in place of a widget."""
    return bool(cell.outputs) and cell.outputs[-1].get("data") == {"text/plain": WIDGET_NOTE}


def replace_widgets(notebook: nbformat.NotebookNode, lesson: str, site: Path) -> None:
    """Change the outputs of ``notebook``, and put its frames' pictures in ``site``."""
    code_cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    code_so_far = ""
    for cell in code_cells:
        code_so_far += cell.source + "\n"
        if not ends_in_a_widget(cell):
            continue
        try:
            drawn = draw_frames(lesson, needed_code(code_so_far), MOST_FRAMES, library_code())
        except NotebookFailed as error:
            if "DataUnavailable" not in str(error):
                raise
            print(f"{lesson} has a still picture for its sliders: its data is missing.", file=sys.stderr)
            cell.outputs[-1] = new_output("text/markdown", NO_DATA)
            continue
        # The cell ends with the outputs of the sliders' first position, and then the note.
        start = "-".join(str(step) for step in drawn["start"])
        replaced = len(drawn["frames"][start]) + 1
        cell.outputs[-replaced:] = [new_output("text/html", sliders_html(drawn, site))]
