"""What a student types in a lesson is theirs to keep."""

import ast
import builtins
import re
import symtable

import nbformat
import pytest

import pu_lib
from pu_study.runner import notebook_files
from pu_study.runner.locations import source_notebooks

MAX_LINE = 88  # what fits on a page of the book
every_lesson = pytest.mark.parametrize("path", source_notebooks(), ids=lambda path: path.stem)


def cells(path, kind):
    return [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == kind]


def answers(path):
    return notebook_files.answers(nbformat.read(path, 4))


def all_code(path):
    return "\n".join([*cells(path, "code"), *answers(path)])


def nodes_of(code, kind):
    return [node for node in ast.walk(ast.parse(code)) if isinstance(node, kind)]


@every_lesson
def test_a_lesson_takes_only_public_names_from_the_library(path):
    code = all_code(path)
    imports = [(node.module, name.name) for node in nodes_of(code, ast.ImportFrom) for name in node.names]
    assert [
        name
        for module, name in imports
        if module.startswith("pu_lib") and (module != "pu_lib" or name not in pu_lib.__all__)
    ] == []
    whole_modules = [name.name for node in nodes_of(code, ast.Import) for name in node.names]
    assert [name for name in whole_modules if name.startswith("pu_")] == []
    attributes = [node.attr for node in nodes_of(code, ast.Attribute)]
    assert [name for name in [*attributes, *(name for _, name in imports)] if name.startswith("_")] == []


@every_lesson
def test_no_cell_asks_whether_the_data_is_simulated(path):
    assert "study.simulated" not in map(ast.unparse, nodes_of(all_code(path), ast.Attribute))


@every_lesson
def test_code_fits_the_page(path):
    assert [line for line in all_code(path).splitlines() if len(line) > MAX_LINE] == []


@every_lesson
def test_every_assertion_says_what_it_compares(path):
    assert [ast.unparse(node) for node in nodes_of(all_code(path), ast.Assert) if node.msg is None] == []


def global_names(code):
    """The names that ``code`` assigns or defines, those that it imports, and those that it only reads."""
    tables = [top := symtable.symtable(code, "cell", "exec")]
    for table in tables:
        tables += table.get_children()
    read = {name.get_name() for table in tables for name in table.get_symbols() if name.is_global()}
    assigned = {name.get_name() for name in top.get_symbols() if name.is_assigned()}
    imported = {name.get_name() for name in top.get_symbols() if name.is_imported()}
    return assigned, imported, read - assigned - imported


@every_lesson
def test_an_answer_needs_no_other_and_changes_nothing_of_the_lesson(path):
    lesson = "\n".join(cells(path, "code"))
    assigned, imported, _ = global_names(lesson)
    loops = [ast.unparse(loop.target) for loop in nodes_of(lesson, ast.For | ast.comprehension)]
    scratch = {"_", "figure", "ax", "axes", *re.findall(r"\w+", " ".join(loops))}
    for answer in answers(path):
        own, _, read = global_names(answer)
        assert read - assigned - imported - {"display", *dir(builtins)} == set(), answer
        assert own & assigned - scratch == set(), answer
        assert not re.search(r"study\.(save|table)\(", answer)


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
def test_every_question_has_a_folded_answer(path):
    text = "\n\n".join(cells(path, "markdown"))
    questions = text.partition("## Try this")[2]
    assert questions.count("### Exercise ") == questions.count("<summary>Answer</summary>")


@every_lesson
def test_a_lesson_is_called_a_lesson_and_not_a_notebook(path):
    assert re.findall(r"[Nn]otebooks? \[?\d\d", "\n\n".join(cells(path, "markdown"))) == []


def test_every_link_to_the_glossary_has_a_heading_that_gives_the_same_anchor_in_the_lab_and_the_book():
    folder = source_notebooks()[0].parent
    anchors = set()
    for heading in re.findall(r"(?m)^## (.+)$", (folder / "glossary.md").read_text("utf-8")):
        span = re.fullmatch(r'<span id="(.+)">(.+)</span>', heading)
        in_the_lab, term = span.groups() if span else (heading.replace(" ", "-"), heading)
        in_the_book = re.sub(r"[^a-z0-9 -]", "", term.lower()).replace(" ", "-")
        assert in_the_lab == in_the_book
        anchors.add(in_the_lab)
    pages = [*folder.rglob("*.ipynb"), *folder.rglob("*.md")]
    linked = {term for page in pages for term in re.findall(r"glossary\.md#([^)]+)", page.read_text("utf-8"))}
    assert "scar" in linked and linked <= anchors
