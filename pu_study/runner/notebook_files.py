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
    return nbformat.read(path, as_version=4)


def tagged(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", [])


def declared_parameters(notebook: NotebookNode) -> dict[str, object]:
    """The names and defaults in the cell tagged "parameters"."""
    source = "\n".join(cell.source for cell in notebook.cells if tagged(cell, "parameters"))
    declared: dict[str, object] = {}
    exec(source, {}, declared)
    return declared


def needed_datasets(notebook: NotebookNode, parameters: dict[str, object]) -> list[str]:
    """The data sets listed in the metadata under ``pu_lib.datasets``. "$name" stands for a parameter's value."""
    needed: list[str] = []
    for entry in notebook.metadata.get("pu_lib", {}).get("datasets", []):
        if entry.startswith("$") and entry[1:] not in parameters:
            raise ValueError(
                f"A notebook's metadata names the data set {entry}, but it has no such parameter."
            )
        value = parameters[entry[1:]] if entry.startswith("$") else entry
        needed += map(str, value if isinstance(value, list | tuple) else [value])
    return needed


def parse_value(name: str, text: str, default: object) -> object:
    """Read a value from the command line as the kind of thing that its default is."""
    if isinstance(default, str):
        return text
    try:
        value = ast.literal_eval({"true": "True", "false": "False", "none": "None"}.get(text.lower(), text))
    except (ValueError, SyntaxError):
        value = text
    if default is None or type(value) is type(default) or (type(value), type(default)) == (int, float):
        return value
    raise ValueError(f"Parameter {name} needs a value like {default!r}, not {text!r}.")


def answers(notebook: NotebookNode) -> list[str]:
    """The code of each folded answer that has some."""
    text = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    return ["\n".join(blocks) for answer in ANSWER.findall(text) if (blocks := CODE_BLOCK.findall(answer))]


def with_answers(notebook: NotebookNode) -> NotebookNode:
    added = [
        nbformat.v4.new_code_cell(f"# The code of answer {number}\n{code}", id=f"answer-{number}")
        for number, code in enumerate(answers(notebook), start=1)
    ]
    return nbformat.from_dict({**notebook, "cells": [*notebook.cells, *added]})


def unmeant_warning(cell: NotebookNode) -> str | None:
    """The first warning that an executed cell shows, unless the cell is tagged "warns"."""
    outputs = [] if tagged(cell, "warns") else without_widgets(cell.get("outputs", []))
    found = WARNING.search("".join(output.text for output in outputs if output.get("name") == "stderr"))
    return found[0] if found else None


def fingerprint(notebook: NotebookNode) -> str:
    """Changes when a cell is edited, added or removed, but not when the notebook is merely run."""
    sources = [cell.source for cell in notebook.cells if cell.source.strip()]
    return hashlib.sha256(repr(sources).encode()).hexdigest()


def was_edited(copy: Path, source: NotebookNode) -> bool:
    if not copy.exists():
        return False
    try:
        notebook = read(copy)
    except (ValueError, nbformat.ValidationError):
        return True
    return fingerprint(notebook) not in (
        notebook.metadata.get("pu_lib", {}).get("as_written"),
        fingerprint(source),
    )


def without_widgets(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """A widget lives in its kernel, so a file gets its still picture, and a line on how to get it back."""
    kept = []
    for output in outputs:
        if WIDGET in output.get("data", {}):
            kept += output["data"].get(STILL, {}).get("outputs", [])
            output = nbformat.v4.new_output("display_data", {"text/plain": WIDGET_NOTE})
        kept.append(output)
    return [nbformat.from_dict(output) for output in kept]


def save_without_widgets(model: dict[str, Any], **_: object) -> None:
    """JupyterLab's ``pre_save_hook``. A saved widget would reopen as "model not found"."""
    if model["type"] == "notebook":
        for cell in model["content"]["cells"]:
            if "outputs" in cell:
                cell["outputs"] = without_widgets(cell["outputs"])


def stable_outputs(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Without progress bars and warnings (the terminal showed them) or widget ids, and with prints joined."""
    kept: list[NotebookNode] = []
    for output in without_widgets(outputs):
        if output.get("name") == "stdout" and kept and kept[-1].get("name") == "stdout":
            kept[-1].text += output.text
        elif output.get("name") != "stderr":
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
