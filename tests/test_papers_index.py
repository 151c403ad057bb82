"""The index of the papers leads from every numbered figure and table to ours."""

import re

import nbformat
import pytest

from pu_lib._common import CHECKOUT

DOCS = CHECKOUT / "docs"
_, PAPER_1, PAPER_2 = re.split(r"(?m)^## Paper \d$", (DOCS / "papers.md").read_text("utf-8"))
# What each paper numbers, and the name of our file for it.
NUMBERED = {
    "thakkar": {f"Figure {n}": f"thakkar_fig{n}" for n in range(1, 10)}
    | {"Table I": "thakkar_table1", "Table II": "thakkar_table2"},
    "herrebout": {"Figure 1": "herrebout_fig1"} | {f"Table {n}": f"herrebout_table{n}" for n in (1, 2, 3)},
}
each_paper = pytest.mark.parametrize(
    ("paper", "section"), [("thakkar", PAPER_1), ("herrebout", PAPER_2)], ids=["paper 1", "paper 2"]
)


def entries(section):
    """For each figure or table of the paper, the lesson and the file that its row links to."""
    rows = re.findall(r"(?m)^\| ((?:Figure|Table) \w+) \|(.*)$", section)
    return {name: [DOCS / link for link in re.findall(r"\]\((.*?)\)", rest)] for name, rest in rows}


@each_paper
def test_every_numbered_figure_and_table_leads_to_our_file_of_that_number(paper, section):
    found = entries(section)
    assert {name: file.stem for name, (_, file) in found.items()} == NUMBERED[paper]
    assert all(file.is_file() for _, file in found.values())


@each_paper
def test_the_lesson_that_is_named_makes_the_file(paper, section):
    for name, (lesson, file) in entries(section).items():
        cells = nbformat.read(lesson, 4).cells
        code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
        in_a_loop = f'f"{file.stem[:-1]}{{number}}"'
        assert f'"{file.stem}"' in code or in_a_loop in code, name


@each_paper
def test_no_numbered_file_is_left_out(paper, section):
    figures = CHECKOUT / "figures"
    files = [*figures.glob(f"{paper}_fig*.png"), *figures.glob(f"tables/{paper}_table*.csv")]
    assert {file.stem for file in files} == {file.stem for _, file in entries(section).values()}


def test_the_readme_links_the_index():
    assert "](docs/papers.md)" in (CHECKOUT / "README.md").read_text("utf-8")
