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
from PIL import Image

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
    "The sliders are missing here, because this copy of the book was built without the lesson's data set."
)
NO_PICKER = "The movie picker needs Python, so it does not work in this book."
RUN_IT = " To try it, [download the lessons](../docs/downloads.md) and run this one."


def library_code() -> list[bytes]:
    return [path.read_bytes() for path in sorted(CHECKOUT.glob("pu_*/**/*.py"))]


@joblib.Memory(CACHE, verbose=0).cache
def draw_frames(lesson: str, code: str, most: int, library: list[bytes]) -> dict[str, Any]:
    """``Knobs.frames`` of the sliders in which ``code`` ends. ``library`` only keeps the cache fresh."""
    cells = [code, f"display({{'application/json': Out[1].frames({most})}}, raw=True)"]
    notebook = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_code_cell(cell) for cell in cells],
        metadata={"language_info": {"name": "python"}},
    )
    with scratch_folder(CACHE) as scratch:
        nbformat.write(notebook, scratch / lesson)
        run = json.dumps({"stage": str(scratch), "out": str(scratch), "simulated": False})
        executed = execute(scratch / lesson, {}, {"PU_STUDY_RUN": run, "PU_DATA": str(data_home())}, scratch)
    return executed.cells[-1].outputs[-1].data["application/json"]


def as_html(output: dict[str, Any], site: Path) -> str:
    """A picture is saved under ``site``, and linked from a page in ``notebooks``."""
    data = output.get("data", {})
    if "image/png" in data:
        picture = base64.b64decode(data["image/png"])
        path = site / PICTURES / f"{hashlib.sha256(picture).hexdigest()[:16]}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(picture)
        with Image.open(path) as image:
            size = f'width="{image.width}" height="{image.height}"'
        address, alt = f"../{PICTURES}/{path.name}", output["metadata"].get("image/png", {}).get("alt", "")
        return f'<a class="image-reference" href="{address}"><img src="{address}" alt="{escape(alt)}" {size}></a>'
    if "text/markdown" in data:
        return MarkdownIt().render(data["text/markdown"])
    return data.get("text/html") or f"<pre>{escape(output.get('text') or data['text/plain'])}</pre>"


def sliders_html(drawn: dict[str, Any], site: Path) -> str:
    frames = {
        key: "".join(as_html(output, site) for output in outputs) for key, outputs in drawn["frames"].items()
    }
    template = jinja2.Template((HERE / "sliders.html").read_text("utf-8"), autoescape=True)
    return template.render(drawn | {"frames": frames})


def shown(kind: str, text: str) -> nbformat.NotebookNode:
    return nbformat.v4.new_output("display_data", {kind: text})


def replace_widgets(notebook: nbformat.NotebookNode, lesson: str, site: Path) -> None:
    """Change the outputs of ``notebook``, and put its frames' pictures in ``site``."""
    code = ""
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        code += cell.source + "\n"
        if not cell.outputs or cell.outputs[-1].get("data") != {"text/plain": WIDGET_NOTE}:
            continue
        if "Picker(" in cell.source:
            cell.outputs[-1] = shown("text/markdown", NO_PICKER + RUN_IT)
            continue
        try:
            drawn = draw_frames(lesson, needed_code(code), MOST_FRAMES, library_code())
        except NotebookFailed as error:
            if "DataUnavailable" not in str(error):
                raise
            print(f"{lesson} has a still picture for its sliders: its data is missing.", file=sys.stderr)
            cell.outputs[-1] = shown("text/markdown", NO_DATA + RUN_IT.replace("try it", "try them"))
        else:
            still_and_note = len(drawn["frames"]["-".join(map(str, drawn["start"]))]) + 1
            cell.outputs[-still_and_note:] = [shown("text/html", sliders_html(drawn, site))]
