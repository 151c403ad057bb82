"""Reading what a notebook declares, and making an executed one the same on every run."""

import ast
import hashlib
import re
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from pu_study.mime_types import STILL, WIDGET

WIDGET_NOTE = "(The controls appear here when you run this cell in JupyterLab.)"
ANSWER = re.compile(r"<summary>Answer</summary>(.*?)</details>", re.DOTALL)
CODE_BLOCK = re.compile(r"^```python\n(.*?)\n```", re.DOTALL | re.MULTILINE)
WARNING = re.compile(r"\w*Warning: .*")


def read(path: Path) -> NotebookNode:
    """Read a notebook file."""
    return nbformat.read(path, as_version=4)


def tagged(cell: NotebookNode, tag: str) -> bool:
    """Return whether a cell has this tag."""
    return tag in cell.metadata.get("tags", [])


def declared_parameters(notebook: NotebookNode) -> dict[str, object]:
    """Return the names and defaults in the cell tagged "parameters"."""
    source = "\n".join(cell.source for cell in notebook.cells if tagged(cell, "parameters"))
    declared: dict[str, object] = {}
    exec(source, {}, declared)
    return declared


def needed_datasets(notebook: NotebookNode, parameters: dict[str, object]) -> list[str]:
    """Return the data sets that the metadata lists under ``pu_lib.datasets``.

    An entry "$name" stands for the value of that parameter, which may be one data set or a list of them.
    """
    needed: list[str] = []
    for entry in notebook.metadata.get("pu_lib", {}).get("datasets", []):
        if not entry.startswith("$"):
            needed.append(entry)
            continue
        name = entry.removeprefix("$")
        if name not in parameters:
            raise ValueError(
                f"A notebook's metadata names the data set {entry}, but it has no such parameter."
            )
        value = parameters[name]
        datasets = value if isinstance(value, list | tuple) else [value]
        needed.extend(str(dataset) for dataset in datasets)
    return needed


def parse_value(name: str, text: str, default: object) -> object:
    """Read a value from the command line as the kind of thing that its default is."""
    if isinstance(default, str):
        return text
    python_spelling = {"true": "True", "false": "False", "none": "None"}.get(text.lower(), text)
    try:
        value = ast.literal_eval(python_spelling)
    except (ValueError, SyntaxError):
        value = text
    is_whole_number_for_float = type(value) is int and type(default) is float
    if default is None or type(value) is type(default) or is_whole_number_for_float:
        return value
    raise ValueError(f"Parameter {name} needs a value like {default!r}, not {text!r}.")


def answers(notebook: NotebookNode) -> list[str]:
    """Return the code of each folded answer that has some."""
    text = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    blocks_by_answer = [CODE_BLOCK.findall(answer) for answer in ANSWER.findall(text)]
    return ["\n".join(blocks) for blocks in blocks_by_answer if blocks]


def with_answers(notebook: NotebookNode) -> NotebookNode:
    """Return a copy of the notebook that ends with a code cell for each folded answer."""
    added = [
        nbformat.v4.new_code_cell(f"# The code of answer {number}\n{code}", id=f"answer-{number}")
        for number, code in enumerate(answers(notebook), start=1)
    ]
    return nbformat.from_dict({**notebook, "cells": [*notebook.cells, *added]})


def unmeant_warning(cell: NotebookNode) -> str | None:
    """Return the first warning that an executed cell shows, unless the cell is tagged "warns"."""
    if tagged(cell, "warns"):
        return None
    outputs = without_widgets(cell.get("outputs", []))
    error_text = "".join(output.text for output in outputs if output.get("name") == "stderr")
    found = WARNING.search(error_text)
    return found[0] if found else None


def fingerprint(notebook: NotebookNode) -> str:
    """Return a hash that changes when a cell is edited, added or removed, but not when it is merely run."""
    sources = [cell.source for cell in notebook.cells if cell.source.strip()]
    return hashlib.sha256(repr(sources).encode()).hexdigest()


def was_edited(copy: Path, source: NotebookNode) -> bool:
    """Return whether a copy differs both from its source and from what the runner wrote there."""
    if not copy.exists():
        return False
    try:
        notebook = read(copy)
    except (ValueError, nbformat.ValidationError):
        return True  # we cannot tell, so it must not be overwritten
    as_written = notebook.metadata.get("pu_lib", {}).get("as_written")
    return fingerprint(notebook) not in (as_written, fingerprint(source))


def without_widgets(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Replace each widget by its still picture and a line on how to get it back, since it needs a kernel."""
    kept = []
    for output in outputs:
        if WIDGET in output.get("data", {}):
            kept += output["data"].get(STILL, {}).get("outputs", [])
            output = nbformat.v4.new_output("display_data", {"text/plain": WIDGET_NOTE})
        kept.append(output)
    return [nbformat.from_dict(output) for output in kept]


def save_without_widgets(model: dict[str, Any], **_: object) -> None:
    """Take the widgets out of a notebook that JupyterLab is about to save. This is its ``pre_save_hook``.

    A saved widget would reopen as "model not found".
    """
    if model["type"] == "notebook":
        for cell in model["content"]["cells"]:
            if "outputs" in cell:
                cell["outputs"] = without_widgets(cell["outputs"])


def stable_outputs(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Return a cell's outputs without what differs between runs.

    Widgets go, and so do progress bars and warnings, which the terminal showed. Printed text arrives in
    pieces that depend on timing, so those are joined.
    """
    kept: list[NotebookNode] = []
    for output in without_widgets(outputs):
        stream = output.get("name")
        previous_stream = kept[-1].get("name") if kept else None
        if stream == "stdout" and previous_stream == "stdout":
            kept[-1].text += output.text
        elif stream != "stderr":
            kept.append(output)
    return kept


def make_stable(executed: NotebookNode, source: NotebookNode) -> NotebookNode:
    """Drop what differs between runs and machines: times, versions, paths and ids."""
    executed.metadata = nbformat.from_dict(dict(source.metadata))
    for cell in executed.cells:
        for key in "papermill", "execution":
            cell.metadata.pop(key, None)
        if not cell.metadata.get("tags"):
            cell.metadata.pop("tags", None)
        if tagged(cell, "injected-parameters"):
            cell.id = "injected-parameters"
        if cell.cell_type == "code":
            cell.outputs = stable_outputs(cell.outputs)
    return executed
