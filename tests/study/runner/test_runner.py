import json
import os
import signal
import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from pu_lib._common import CHECKOUT
from pu_study.cli import main
from pu_study.runner import notebook_files
from pu_study.runner import run as runner
from pu_study.runner.lab import copy_missing_notebooks

CELLS = [
    "action = 'nothing'\nloud = True\nsize = 1",
    "import sys, time\nimport pandas as pd\nfrom pu_study.runner.context import Study\nstudy = Study('lastfm')",
    "study.save('result', pd.DataFrame({'loud': [loud], 'size': size, 'python': sys.executable}))",
    "if action == 'fail':\n    raise KeyError('the cause')",
    "if action == 'wait':\n    print('waiting', file=sys.stderr, flush=True)\n    time.sleep(60)",
]


@pytest.fixture
def out(tmp_path, monkeypatch):
    """A study of one small notebook, and a destination with an awkward name."""
    notebook = new_notebook(cells=[new_code_cell(source) for source in CELLS])
    notebook.cells[0].metadata["tags"] = ["parameters"]
    notebook.metadata["kernelspec"] = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook.metadata["pu_lib"] = {"datasets": ["lastfm"]}
    nbformat.write(notebook, tmp_path / "00_probe.ipynb")
    monkeypatch.setattr(runner, "source_notebooks", lambda: [tmp_path / "00_probe.ipynb"])
    return tmp_path / "mes {études} 1"


def figures(out, *options):
    return main(["figures", "--out", str(out), *options])


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_without_data_a_run_is_stamped_repeatable_and_uses_this_python(out, capsys, monkeypatch, tmp_path):
    foreign = tmp_path / "jupyter" / "kernels" / "python3"
    foreign.mkdir(parents=True)
    (foreign / "kernel.json").write_text(
        json.dumps({"argv": ["false"], "display_name": "x", "language": "python"})
    )
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "jupyter"))

    assert figures(out, "-p", "loud", "false") == 0
    assert capsys.readouterr().out.count("SIMULATED") == 2
    first = contents(out)
    assert (out / "data/results/result.csv").read_text().splitlines()[
        1
    ] == f"False,1,{sys.executable},SIMULATED"
    assert "SIMULATED DATA" in (out / "notebooks/00_probe.ipynb").read_text("utf-8")
    assert figures(out, "-p", "loud", "false") == 0
    assert contents(out) == first


def test_a_failure_is_named_and_an_edit_is_kept(out, capsys):
    assert figures(out) == 0
    before = contents(out)
    capsys.readouterr()
    assert figures(out, "-p", "action", "fail", "-p", "size", "2") == 1
    message = capsys.readouterr().err
    assert "00_probe.ipynb failed in cell [5]" in message and "the cause" in message
    assert len(message.splitlines()) <= 4 and contents(out) == before

    copy = out / "notebooks" / "00_probe.ipynb"
    copy.write_text(copy.read_text("utf-8").replace("size = 1", "size = 5"), "utf-8")
    assert figures(out) == 1
    assert "has been edited" in capsys.readouterr().err and "size = 5" in copy.read_text("utf-8")


@pytest.mark.skipif(os.name != "posix", reason="it sends a POSIX signal")
def test_ctrl_c_leaves_no_file(out, tmp_path):
    code = (
        "import signal, sys; from pathlib import Path; from pu_study import cli;"
        "from pu_study.runner import run as runner;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"
        "runner.source_notebooks = lambda: [Path(sys.argv[1])]; sys.exit(cli.main(sys.argv[2:]))"
    )
    arguments = [tmp_path / "00_probe.ipynb", "figures", "--out", out, "-p", "action", "wait"]
    with subprocess.Popen([sys.executable, "-c", code, *arguments], stderr=subprocess.PIPE, text=True) as run:
        assert any("waiting" in line for line in run.stderr)
        run.send_signal(signal.SIGINT)
        message = run.stderr.read()
    assert run.returncode == 130 and "interrupted" in message and "Traceback" not in message
    assert contents(out) == {}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["-p", "sise", "2"], "parameter sise. They have: action, loud, size"),
        (["-p", "size", "many"], "size needs a value like 1"),
        (["42"], "no notebook '42'"),
        (["--data", "real"], "by hand"),
    ],
)
def test_a_mistake_stops_before_anything_runs(out, capsys, options, cause):
    assert figures(out, *options) == 1
    assert cause in capsys.readouterr().err and not out.exists()


@pytest.mark.parametrize("kind", ["simulated", "quick", "custom"])
def test_only_a_full_real_run_may_touch_the_checkout(kind):
    assert runner.destination(None, None) == CHECKOUT
    assert runner.destination(None, kind) == CHECKOUT / "build" / kind
    with pytest.raises(ValueError, match="may not replace"):
        runner.destination(CHECKOUT, kind)


def test_lab_never_overwrites_a_copy(tmp_path):
    (tmp_path / "02_cf_baseline.ipynb").write_text("mine")
    copy_missing_notebooks(tmp_path)
    assert (tmp_path / "02_cf_baseline.ipynb").read_text() == "mine"
    assert len(list(tmp_path.glob("*.ipynb"))) == 12


def test_data_sets_come_from_the_metadata_and_no_source_is_run():
    notebook = new_notebook(cells=[new_code_cell("study = Study(1 / 0)")])
    notebook.metadata["pu_lib"] = {"datasets": ["lastfm", "$one", "$several"]}
    parameters = {"one": "ml-25m", "several": ["a", "b"]}
    assert notebook_files.needed_datasets(notebook, parameters) == ["lastfm", "ml-25m", "a", "b"]
    with pytest.raises(ValueError, match="no such parameter"):
        notebook_files.needed_datasets(notebook, {})
