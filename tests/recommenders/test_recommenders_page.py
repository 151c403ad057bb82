"""The examples in the recommenders' page, and in the docstrings of what it describes."""

import code
import inspect
import re

import pytest

import pu_lib
from pu_lib._common import CHECKOUT

PAGE = (CHECKOUT / "docs" / "recommenders.md").read_text("utf-8")
MODULES = ("pu_lib.recommenders", "pu_lib.evaluation", "pu_lib.datasets.interactions")
NAMES = [name for name in pu_lib.__all__ if getattr(pu_lib, name).__module__.startswith(MODULES)]


@pytest.mark.filterwarnings("error::UserWarning")
def test_each_example_of_the_page_prints_what_the_page_shows(capsys):
    examples = re.findall(r"```python\n(.*?)```\n\n```text\n(.*?)```", PAGE, re.DOTALL)
    assert len(examples) == PAGE.count("```python") > 10
    names = {}
    for source, shown in examples:
        assert "pu_study" not in source and "pu_lib." not in source
        exec(source, names)
        assert capsys.readouterr().out.split() == shown.split(), source


@pytest.mark.parametrize("name", NAMES)
def test_a_docstrings_example_runs_when_pasted_at_the_plain_prompt(name, capsys):
    if name in ("ALS", "BPR"):
        pytest.importorskip("implicit")
    lines = re.findall(r"^(?:>>>|\.\.\.) ?(.*)$", inspect.getdoc(getattr(pu_lib, name)), re.MULTILINE)
    prompt = code.InteractiveConsole()
    wants_more = [prompt.push(line) for line in lines]
    printed = capsys.readouterr()
    assert printed.out and "Error" not in printed.err and not wants_more[-1]
