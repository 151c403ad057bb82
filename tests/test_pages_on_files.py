"""The manual's pages on users' files show what the commands really print."""

import doctest
import io
import re
import shlex
import shutil
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import pytest

from pu_lib._common import CHECKOUT
from pu_study.cli import main

pytestmark = pytest.mark.filterwarnings("ignore:.*too small to choose")
NUMBER = re.compile(r"-?\d+\.\d{4,}(?=[,\n])")  # a score, whose last digits differ between machines


def output_of(command):
    with redirect_stdout(output := io.StringIO()), redirect_stderr(output):
        main(shlex.split(command)[1:])
    return output.getvalue()


def check_sessions(page):
    """``cat`` makes the file that it shows. Every other command must print what stands under it."""
    blocks = "".join(re.findall(r"```console\n(.*?)```", page, re.DOTALL))
    steps = [step.split("\n", 1) for step in re.split(r"(?m)^\$ ", blocks)[1:]]
    assert len(steps) > 2
    for command, shown in steps:
        if command.startswith("cat "):
            Path(command.split()[-1]).write_text(shown, encoding="utf-8")
        elif command.startswith("head "):
            assert Path(command.split()[-1]).read_text("utf-8").startswith(shown)
        else:
            printed = output_of(command)
            wanted, got = NUMBER.sub("#", shown), NUMBER.sub("#", printed)
            assert doctest.OutputChecker().check_output(wanted, got, doctest.ELLIPSIS), printed
            scores = [float(text) for text in NUMBER.findall(shown)]
            true_scores = [float(text) for text in NUMBER.findall(printed)]
            assert scores == pytest.approx(true_scores[len(true_scores) - len(scores) :], abs=0.05)


def test_the_page_on_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = CHECKOUT / "docs" / "files.md"
    check_sessions(path.read_text("utf-8"))
    results = doctest.testfile(str(path), module_relative=False, encoding="utf-8")
    assert results.attempted and not results.failed


def test_the_page_on_your_own_data(tmp_path, monkeypatch):
    pytest.importorskip("implicit")
    monkeypatch.chdir(tmp_path)
    shutil.copy(CHECKOUT / "data" / "example" / "simulated_ratings.csv", tmp_path)
    check_sessions((CHECKOUT / "docs" / "own-data.md").read_text("utf-8"))
