"""The examples of docs/classifiers.md run, and print what the page shows."""

import re

import pytest

import pu_lib
from pu_lib._common import CHECKOUT

PAGE = CHECKOUT / "docs" / "classifiers.md"
EXAMPLE = re.compile(r"```python\n(.*?)```\n\n```text\n(.*?)```", re.DOTALL)
DECIMAL = re.compile(r"\d+\.\d+")


@pytest.mark.filterwarnings("error::UserWarning")
def test_each_example_prints_what_the_page_shows(capsys):
    page = PAGE.read_text("utf-8")
    examples = EXAMPLE.findall(page)
    assert len(examples) == page.count("```python") > 0
    names = {}
    for code, shown in examples:
        exec(code, names)
        printed = capsys.readouterr().out
        assert DECIMAL.sub("#", printed).split() == DECIMAL.sub("#", shown).split()
        # Another version of scikit-learn may move the last digit.
        expected = pytest.approx([float(number) for number in DECIMAL.findall(shown)], abs=0.011)
        assert [float(number) for number in DECIMAL.findall(printed)] == expected


def test_the_table_of_learners_says_which_give_chances():
    table = PAGE.read_text("utf-8").split("| Gives chances | Lesson |")[1].split("\n\n")[0]
    rows = [line.split("|") for line in table.strip().splitlines()[1:]]
    assert len(rows) == 9
    for _, learners, _, _, gives_chances, *_ in rows:
        for name in re.findall(r"`(\w+)`", learners):
            assert hasattr(getattr(pu_lib, name)(), "predict_proba") == (gives_chances.strip() != "no")
