import json
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pytest
from jupyter_client import client as kernel_client
from nbformat.v4 import new_code_cell, new_notebook

from pu_lib._common import CHECKOUT
from pu_lib.datasets.download import DataUnavailable
from pu_study.cli import main
from pu_study.runner import notebook_files
from pu_study.runner import run as runner
from pu_study.runner.execution import NotebookFailed
from pu_study.runner.lab import copy_missing_notebooks
from pu_study.runner.lifetime import scratch_folder

# These import little, since a kernel spends most of its time on imports.
CELLS = [
    "action = 'nothing'\nloud = True\nsize = 1",
    "import json, os, pathlib, sys, time\nstage = json.loads(os.environ['PU_STUDY_RUN'])['stage']",
    "pathlib.Path(stage, 'size.txt').write_text(str(size))",
    "if action == 'fail':\n    raise KeyError('the cause')",
    "if action == 'exit':\n    sys.exit()",
    "if action == 'wait':\n    from joblib import Parallel, delayed\n"
    "    Parallel(2)(delayed(os.getpid)() for _ in range(4))\n"
    "    print('waiting', os.getpgrp(), file=sys.stderr, flush=True)\n"
    "    Parallel(2)(delayed(time.sleep)(60) for _ in range(2))",
]
AS_A_LESSON = [
    "import pandas as pd\nfrom pu_study.lesson import Study\nstudy = Study('lastfm')",
    "study.save('result', pd.DataFrame({'loud': [loud], 'size': size, 'python': sys.executable}))",
    "import pu_lib._progress as bars\nbars.DELAY_SECONDS = 0\nsum(bars.progress(range(3), 'a bar'))",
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


def add_cells(tmp_path, *cells):
    notebook = nbformat.read(tmp_path / "00_probe.ipynb", 4)
    notebook.cells += cells
    nbformat.write(notebook, tmp_path / "00_probe.ipynb")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_without_data_a_run_is_stamped_repeatable_and_uses_this_python(out, capsys, monkeypatch, tmp_path):
    foreign = tmp_path / "jupyter" / "kernels" / "python3"
    foreign.mkdir(parents=True)
    (foreign / "kernel.json").write_text(
        json.dumps({"argv": ["false"], "display_name": "x", "language": "python"})
    )
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "jupyter"))
    add_cells(tmp_path, *map(new_code_cell, AS_A_LESSON))

    assert figures(out, "-p", "loud", "false") == 0
    printed = capsys.readouterr()
    assert printed.out.count("SIMULATED") == 2 and "a bar" not in printed.err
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
    assert before[out / "size.txt"] == b"1"
    capsys.readouterr()
    assert figures(out, "-p", "action", "fail", "-p", "size", "2") == 1
    message = capsys.readouterr().err
    assert "00_probe.ipynb failed in cell [5]" in message and "the cause" in message
    assert len(message.splitlines()) <= 4 and contents(out) == before

    copy = out / "notebooks" / "00_probe.ipynb"
    copy.write_text(copy.read_text("utf-8").replace("size = 1", "size = 5"), "utf-8")
    assert figures(out) == 1
    assert "has been edited" in capsys.readouterr().err and "size = 5" in copy.read_text("utf-8")


def is_running(group):
    listing = subprocess.run(["ps", "-A", "-o", "pgid=,stat="], capture_output=True, text=True, check=True)
    return any(line.split()[0] == group and "Z" not in line for line in listing.stdout.splitlines())


@pytest.mark.skipif(not shutil.which("ps"), reason="it sends POSIX signals, and lists processes")
@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGKILL", -9)])
def test_a_stopped_run_leaves_no_file_process_or_traceback(out, tmp_path, name, status):
    code = (
        "import signal, sys; from pathlib import Path; from pu_study import cli;"
        "from pu_study.runner import run as runner;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"  # a background job ignores it
        "runner.source_notebooks = lambda: [Path(sys.argv[1])]; sys.exit(cli.main(sys.argv[2:]))"
    )
    arguments = [tmp_path / "00_probe.ipynb", "figures", "--out", out, "-p", "action", "wait"]
    with subprocess.Popen([sys.executable, "-c", code, *arguments], stderr=subprocess.PIPE, text=True) as run:
        group = next(line for line in run.stderr if "waiting" in line).split()[-1]
        assert is_running(group)
        run.send_signal(getattr(signal, name))
        message = run.stderr.read()
    assert run.returncode == status
    assert message.strip() == (
        "" if name == "SIGKILL" else "pu-lib: interrupted. Files from before are whole."
    )
    for _ in range(100):
        time.sleep(0.2 * is_running(group))
    assert not is_running(group) and not list(out.iterdir())


def test_a_dead_run_s_folder_is_removed_and_a_live_one_s_is_not(tmp_path):
    (tmp_path / ".running-dead" / "stage").mkdir(parents=True)
    with scratch_folder(tmp_path) as first, scratch_folder(tmp_path) as second:
        assert set(tmp_path.iterdir()) == {first, second}


def test_the_runner_waits_for_a_slow_first_import(out, tmp_path, monkeypatch):
    """The import takes two seconds more, and each counts as forty seconds on the clock that Jupyter reads."""
    add_cells(tmp_path, new_code_cell("# A notebook that names pu_study.lesson imports it as it starts."))
    slow_import = "--IPKernelApp.exec_lines=__import__('time').sleep(2)"
    monkeypatch.setattr("pu_study.runner.execution.IMPORT_AHEAD", slow_import)
    fast_clock = SimpleNamespace(time=lambda: 40 * time.monotonic(), monotonic=time.monotonic)
    monkeypatch.setattr(kernel_client, "time", fast_clock)
    assert figures(out, "--data", "simulated") == 0


def test_sys_exit_is_a_failure(out, capsys):
    assert figures(out, "-p", "action", "exit") == 1
    assert "called sys.exit()" in capsys.readouterr().err and contents(out) == {}


@pytest.mark.parametrize(
    ("missing", "data", "expected"),
    [({"coat"}, "auto", (["a"], False)), ({"lastfm"}, "auto", (["a", "b"], True)), (set(), "auto", (["a", "b"], False)),
     ({"coat"}, "simulated", (["a", "b"], True)), ({"coat"}, "real", None)],
)  # fmt: skip
def test_without_coat_only_its_lesson_is_skipped(monkeypatch, capsys, missing, data, expected):
    def require_real(datasets):
        if missing.intersection(datasets):
            raise DataUnavailable("It could not be downloaded.")

    monkeypatch.setattr(runner, "require_real", require_real)
    monkeypatch.setattr(runner, "locate", lambda folder: not any(name in folder for name in missing))
    jobs = [
        runner.Job(Path(name), new_notebook(), {}, [dataset])
        for name, dataset in [("a", "lastfm"), ("b", "coat")]
    ]
    if expected is None:
        with pytest.raises(DataUnavailable):
            runner.choose_data(jobs, data)
    else:
        kept, simulated = runner.choose_data(jobs, data)
        assert ([job.path.name for job in kept], simulated) == expected
        assert ("Skipping b" in capsys.readouterr().out) == (len(kept) == 1)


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


@pytest.mark.parametrize(
    ("text", "value"), [("-1e-3", -0.001), ("-.5E2", -50), ("-1.", -1), ("-1_000", -1000)]
)
def test_a_negative_value_arrives(monkeypatch, text, value):
    jobs = []
    monkeypatch.setattr(runner, "choose_data", lambda planned, _: (jobs.extend(planned), False))
    monkeypatch.setattr(notebook_files, "declared_parameters", lambda _: {"prior": 0.5})
    assert main(["figures", "00", "-p", "prior", text, "--strict"]) == 0
    assert jobs[0].parameters == {"prior": value} and jobs[0].strict


@pytest.mark.parametrize("installed", [True, False])
def test_a_run_without_implicit_never_touches_the_committed_files(out, monkeypatch, capsys, installed):
    (checkout := out.parent / "checkout").mkdir()
    monkeypatch.setattr(runner, "CHECKOUT", checkout)
    monkeypatch.setattr(runner, "home", lambda: checkout)
    monkeypatch.setattr(runner, "choose_data", lambda jobs, _: (jobs, False))
    monkeypatch.setattr(runner, "has_implicit", lambda: installed)
    assert main(["figures"]) == 0
    written = checkout if installed else checkout / "build" / "without-als"
    assert set(contents(checkout)) == {written / "size.txt", written / "notebooks" / "00_probe.ipynb"}
    assert ("implicit" in capsys.readouterr().out.splitlines()[0].split()) != installed
    assert installed or figures(checkout) == 1


def test_lab_never_overwrites_a_copy(tmp_path):
    (tmp_path / "02_cf_baseline.ipynb").write_text("mine")
    copy_missing_notebooks(tmp_path)
    assert (tmp_path / "02_cf_baseline.ipynb").read_text() == "mine"
    assert len(list(tmp_path.glob("[0-9][0-9]_*.ipynb"))) == len(runner.source_notebooks())


def test_data_sets_come_from_the_metadata_and_no_source_is_run():
    notebook = new_notebook(cells=[new_code_cell("study = Study(1 / 0)")])
    notebook.metadata["pu_lib"] = {"datasets": ["lastfm", "$one", "$several"]}
    parameters = {"one": "ml-25m", "several": ["a", "b"]}
    assert notebook_files.needed_datasets(notebook, parameters) == ["lastfm", "ml-25m", "a", "b"]
    with pytest.raises(ValueError, match="no such parameter"):
        notebook_files.needed_datasets(notebook, {})


@pytest.mark.parametrize("quick", [True, False])
def test_a_notebook_waits_for_its_turn_and_a_failure_stops_the_rest(tmp_path, monkeypatch, capsys, quick):
    """In a quick run only a reader of results waits."""
    start = "import json, os, time\nfrom pathlib import Path\nrun = json.loads(os.environ['PU_STUDY_RUN'])"
    sources = {
        "00_writes": "time.sleep(2)\nPath(run['stage'], 'probe.csv').write_text('7')",
        "01_reads": "raise KeyError('read ' + Path(run['out'], 'probe.csv').read_text())",
        "02_waits_too": "Path(run['stage'], 'late.csv').write_text('1')",
    }
    for name, source in sources.items():
        notebook = new_notebook(cells=[new_code_cell(start), new_code_cell(source)])
        notebook.metadata["kernelspec"] = {
            "name": "python3",
            "display_name": "Python 3",
            "language": "python",
        }
        notebook.metadata["pu_lib"] = {"reads_results": quick and name != "00_writes"}
        nbformat.write(notebook, tmp_path / f"{name}.ipynb")
    monkeypatch.setattr(runner, "source_notebooks", lambda: sorted(tmp_path.glob("*.ipynb")))
    monkeypatch.delenv("PU_WORKERS")
    assert figures(tmp_path / "out", *["--quick"] * quick) == 1
    assert "read 7" in capsys.readouterr().err
    assert {path.name for path in contents(tmp_path / "out")} == {"probe.csv", "00_writes.ipynb"}


def test_a_strict_run_fails_on_a_warning_even_in_an_answer(out, tmp_path, capsys):
    answer = "<details><summary>Answer</summary>\n\n```python\nwarnings.warn(f'size {size}')\n```\n</details>"
    add_cells(
        tmp_path,
        new_code_cell("import warnings\nwarnings.warn('meant')", metadata={"tags": ["warns"]}),
        new_code_cell("print('Downloading: 50%', file=sys.stderr)"),
        nbformat.v4.new_markdown_cell(f"```python\n1 / 0\n```\n{answer}"),
    )
    assert figures(out, "--answers", "--strict") == 1
    assert "The code of answer 1\n  UserWarning: size 1" in capsys.readouterr().err and contents(out) == {}
    assert figures(out, "--answers") == 0


def test_a_warning_under_a_slider_is_seen():
    warned = nbformat.v4.new_output("stream", name="stderr", text="a.py:1: OddWarning: why\n  warn()\n")
    widget = {notebook_files.WIDGET: {}, notebook_files.STILL: {"outputs": [warned]}}
    cell = new_code_cell(outputs=[nbformat.v4.new_output("display_data", widget)])
    assert notebook_files.unmeant_warning(cell) == "OddWarning: why"


def test_a_split_notebook_is_one_number_and_keeps_its_parameters(tmp_path, monkeypatch):
    paths = [tmp_path / f"{name}.ipynb" for name in ("07_lesson", "07_more", "08_other")]
    for path, source in zip(paths, ["seed = 0", "seed = moved = 0", "moved = 0"], strict=True):
        nbformat.write(new_notebook(cells=[new_code_cell(source, metadata={"tags": ["parameters"]})]), path)
    monkeypatch.setattr(runner, "source_notebooks", lambda: paths)
    assert runner.select(["7"]) == paths[:2]


def test_a_failure_is_named_though_it_stops_an_earlier_notebook(tmp_path, monkeypatch):
    def run_in(scratch, job, out, simulated, quick, await_turn):
        if job.path.name == "later":
            raise NotebookFailed("the cause")
        while True:
            await_turn()
            time.sleep(0.05)

    monkeypatch.setattr(runner, "run_in", run_in)
    jobs = [runner.Job(Path(name), new_notebook(), {}, []) for name in ("earlier", "later")]
    with pytest.raises(NotebookFailed, match="the cause"):
        runner.run_in_order(jobs, tmp_path, simulated=False, quick=False)
