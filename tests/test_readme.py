import os
import re
import runpy
import shlex

from pu_lib._common import CHECKOUT
from pu_study.cli import main

README = (CHECKOUT / "README.md").read_text("utf-8")


def test_the_findings_and_the_benchmarks_page_hold_the_committed_results():
    render = runpy.run_path(CHECKOUT / "docs" / "templates" / "render.py")
    assert "±" in render["FINDINGS"].search(README)[0]
    for path, text in render["pages"]().items():
        assert path.read_text("utf-8") == text, "run docs/templates/render.py"


def test_the_command_in_the_readme_prints_what_it_shows(real_data, monkeypatch, capsys):
    command, shown = re.search(r"```console\n\$ pu-lib (.*?[^\\])\n(.*?)```", README, re.DOTALL).groups()
    monkeypatch.chdir(os.environ["PU_DATA"] + "/ml-latest-small")
    assert main(shlex.split(command.replace("\\\n", ""))) == 0
    assert capsys.readouterr().out == shown
