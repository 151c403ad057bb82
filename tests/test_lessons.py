"""What a student types in a lesson is theirs to keep."""

import ast
import re

import nbformat
import pytest

import pu_lib
from pu_study.runner.locations import source_notebooks

every_lesson = pytest.mark.parametrize("path", source_notebooks(), ids=lambda path: path.stem)


def cells(path, kind):
    return [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == kind]


@every_lesson
def test_a_lesson_uses_public_names_or_the_studys(path):
    nodes = list(ast.walk(ast.parse("\n".join(cells(path, "code")))))
    imports = [
        (node.module, name.name) for node in nodes if isinstance(node, ast.ImportFrom) for name in node.names
    ]
    assert [
        name
        for module, name in imports
        if module.startswith("pu_lib") and (module != "pu_lib" or name not in pu_lib.__all__)
    ] == []
    assert not any(module.startswith("pu_study.released") for module, _ in imports)
    attributes = [node.attr for node in nodes if isinstance(node, ast.Attribute)]
    assert [name for name in [*attributes, *(name for _, name in imports)] if name.startswith("_")] == []


@every_lesson
def test_the_metadata_lists_the_data_sets_that_the_study_is_opened_with(path):
    (arguments,) = re.findall(r"= Study\((.*)\)", "\n".join(cells(path, "code")))
    named = [
        name.strip('"') if '"' in name else "$" + name.strip("*") for name in arguments.split(", ") if name
    ]
    assert named == nbformat.read(path, 4).metadata["pu_lib"]["datasets"]


@every_lesson
def test_every_figure_says_what_it_shows(path):
    nodes = ast.walk(ast.parse("\n".join(cells(path, "code"))))
    figures = [
        node for node in nodes if isinstance(node, ast.Call) and ast.unparse(node.func) == "study.figure"
    ]
    assert figures and all("alt" in [keyword.arg for keyword in call.keywords] for call in figures)


@every_lesson
def test_every_question_has_a_folded_answer_and_every_other_lesson_is_a_link(path):
    text = "\n\n".join(cells(path, "markdown"))
    questions = text.split("## Try this")[1]
    assert (
        len(re.findall(r"(?m)^\W{0,2}\d\.\W", questions)) == questions.count("<summary>Answer</summary>") > 0
    )
    assert re.findall(r"(?<!\[)[Nn]otebooks? \d\d", text) == []
