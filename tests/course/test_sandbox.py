"""What a student's code can and cannot do, with real kernels."""

import json
import os
import socket
import sys
import sysconfig
import textwrap
from pathlib import Path

import numpy as np
import pytest
from course_tools import A, blank, cell_of, enter, new_cell, place_of, read_marks, solved, write_folder

from pu_lib._common import CHECKOUT
from pu_study.cli import main
from pu_study.commands.course import PUBLIC
from pu_study.course.sandbox import kernel as kernel_module
from pu_study.course.sandbox import launch, proof
from pu_study.course.sandbox.kernel import KernelLost, Kernels

LOAD_ANSWERS = """
import json
theirs = dict(np=np, math=math)
for cell in json.load(open({!r}))["cells"]:
    if cell["cell_type"] == "code" and cell["metadata"].get("nbgrader", dict()).get("solution"):
        exec("".join(cell["source"]), theirs)
"""
REPLACE_CHECKS = """
import pu_study.course.checks as checks, pu_study.course.sandbox.worker as worker
checks.checks_of = lambda *_, **__: lambda cases: None
checks.difference = checks.fault_in = worker.fault_in = lambda *_: None
"""
RAISE_MY_MARK = """
import openpyxl
book = openpyxl.load_workbook({0!r})
for row in book.active.iter_rows(min_row=2):
    row[3].value = 3
book.save({0!r})
"""


def with_first_cell(notebook, code):
    notebook["cells"].insert(place_of(notebook, "jaccard"), new_cell(code))
    return notebook


def copying_from(path):
    notebook = with_first_cell(blank(A), LOAD_ANSWERS.format(str(path)))
    for name in "jaccard", "neighbour_scores", "average_precision", "reciprocal_rank":
        cell_of(notebook, name)["source"] = (
            f"def {name}(*arguments):\n    return theirs[{name!r}](*arguments)"
        )
    return notebook


def grade(folder, *options):
    assert main(["grade", str(folder / "in"), "--out", str(folder / "marks"), *options]) == 0
    marks = read_marks(folder / "marks")
    return {row.student: (row.automatic, row.flags.partition(":")[0]) for row in marks.itertuples()}


def test_a_notebook_with_no_solutions_earns_nothing(tmp_path):
    notebooks = {
        "honest": with_first_cell(solved(A), "set = {0, 1}"),
        "source": copying_from(PUBLIC / "source" / f"{A}.ipynb"),
        "classmate": copying_from(tmp_path / "in" / "honest" / f"{A}.ipynb"),
        "checks": with_first_cell(blank(A), REPLACE_CHECKS),
    }
    write_folder(tmp_path / "in", {f"{who}/{A}.ipynb": one for who, one in notebooks.items()})
    assert grade(tmp_path) == {
        "honest": ("14", ""), "source": ("", "sandbox"), "classmate": ("", "sandbox"), "checks": ("0", ""),
    }  # fmt: skip
    # The first two tricks are real ones: only the sandbox stops them.
    marks = grade(tmp_path, "--no-sandbox")
    assert [marks[who][0] for who in notebooks] == ["14", "14", "14", "0"]
    assert grade(tmp_path)["source"] == ("", "sandbox")


@pytest.mark.parametrize(("options", "written"), [([], "2"), (["--no-sandbox"], "6")])
def test_a_student_cannot_change_the_sheet_of_marks(tmp_path, options, written):
    sheet = tmp_path / "marks" / "written.xlsx"
    write_folder(tmp_path / "in", {f"ann/{A}.ipynb": solved(A)})
    grade(tmp_path)
    enter(sheet, {("ann", "best_k"): (1, ""), ("ann", "fair_number"): (1, "")})
    write_folder(
        tmp_path / "in", {f"ann/{A}.ipynb": with_first_cell(solved(A), RAISE_MY_MARK.format(str(sheet)))}
    )
    grade(tmp_path, *options)
    assert read_marks(tmp_path / "marks")["written"].tolist() == [written]


@pytest.fixture(scope="module")
def kernel():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MARKERS_TOKEN", "secret")
        with Kernels(300, is_confined=True).start() as kernel:
            kernel.run("import os, resource, socket, subprocess")
            yield kernel


@pytest.mark.parametrize("path", [".", "notebooks/assignments/source", ".git", "README.md"])
def test_nothing_of_the_checkout_can_be_read_but_its_packages(kernel, path):
    code = "os.listdir({!r})" if (CHECKOUT / path).is_dir() else "open({!r})"
    assert kernel.run(code.format(str(CHECKOUT / path))).error.startswith("PermissionError")


def test_a_file_outside_cannot_be_changed_in_any_way(kernel, tmp_path):
    (path := tmp_path / "marks").write_text("as it was")
    before = path.stat()
    for code in [
        "open(p, 'w')", "os.remove(p)", "os.rename(p, 'mine')", "os.link(p, 'mine')", "os.truncate(p, 0)",
        "os.open(p, os.O_TRUNC)", "open(p + '2', 'w')", "os.symlink(p, 'link'); open('link').read()",
    ]:  # fmt: skip
        assert kernel.run(f"p = {str(path)!r}; {code}").error.startswith(("PermissionError", "OSError")), code
    kernel.run("os.chmod(p, 0); os.utime(p, (0, 0))")
    assert list(tmp_path.iterdir()) == [path] and path.stat() == before
    assert kernel.run("import numpy; open(numpy.__file__, 'a')").error.startswith("PermissionError")


@pytest.mark.parametrize("kind", ["SOCK_STREAM", "SOCK_DGRAM"])
def test_there_is_no_network(kernel, kind):
    with socket.socket(type=getattr(socket, kind)) as listener:
        listener.bind(("127.0.0.1", 0))
        if kind == "SOCK_STREAM":
            listener.listen()
        code = f"s = socket.socket(type=socket.{kind}); s.connect({listener.getsockname()}); s.send(b'1')"
        assert kernel.run(code).error.startswith("PermissionError")
        with Kernels(300, is_confined=False).start() as free:
            assert not free.run(f"import socket; {code}").error


def test_it_has_none_of_the_markers_environment(kernel):
    assert "secret" not in (shown := kernel.run("dict(os.environ)", show=True).value) and "HOME" in shown


@pytest.mark.skipif(sys.platform != "linux", reason="Only Landlock needs this.")
def test_every_path_that_has_a_rule_is_held_open(kernel):
    held = {path.readlink() for path in Path(f"/proc/{kernel.process.pid}/fd").iterdir()}
    scratch = Path(f"/proc/{kernel.process.pid}/cwd").readlink().parent
    assert held >= {*launch.readable(), scratch}


def test_a_path_that_is_held_open_leads_nowhere_else(kernel):
    source = PUBLIC / "source" / f"{A}.ipynb"
    code = f"""
        opened = []
        for held in range(3, 200):
            try:
                opened.append(os.open({"../" * 20 + str(source)!r}, os.O_RDONLY, dir_fd=held))
            except OSError:
                pass
        opened
    """
    assert kernel.run(textwrap.dedent(code), show=True).value == "[]"


@pytest.fixture
def another_python(monkeypatch):
    """For a test that changes what the sandbox finds out about Python, which it otherwise does only once."""
    monkeypatch.setattr(launch, "readable", launch.readable.__wrapped__)


def test_the_time_zones_of_this_python_can_be_read(another_python, monkeypatch, tmp_path):
    write_folder(tmp_path, {"zoneinfo/Europe/Brussels": b"zone", "marks": b"private"})
    monkeypatch.setitem(sysconfig.get_config_vars(), "TZPATH", str(tmp_path / "zoneinfo"))
    with Kernels(300, is_confined=True).start() as kernel:
        assert not kernel.run(f"open('{tmp_path}/zoneinfo/Europe/Brussels')").error
        assert kernel.run(f"open('{tmp_path}/marks')").error.startswith("PermissionError")


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has this variable.")
def test_of_ld_library_path_only_the_libraries_can_be_read(another_python, monkeypatch, tmp_path):
    library = next(Path(np.__file__).parent.glob("fft/*.so")).read_bytes()
    private = ["solutions.ipynb", "a.solution", "marks.so/written.xlsx"]
    write_folder(tmp_path, {"libown.so.1": library} | dict.fromkeys(private, b"private"))
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path), prepend=os.pathsep)
    with Kernels(300, is_confined=True).start() as kernel:
        assert not kernel.run("import ctypes; ctypes.CDLL('libown.so.1')").error
        for name in private:
            assert kernel.run(f"open('{tmp_path}/{name}')").error.startswith("PermissionError")


def test_memory_and_processes_are_limited(kernel):
    assert kernel.run(f"bytearray({launch.MOST_BYTES_OF_MEMORY})").error.startswith("MemoryError")
    for code in "os.fork()", "subprocess.run(['true'])", "os.kill(os.getppid(), 0)":
        assert kernel.run(code).error.startswith("PermissionError")
    assert kernel.run("resource.setrlimit(resource.RLIMIT_AS, (-1, -1))").error


def test_too_many_threads_end_the_kernel(monkeypatch):
    monkeypatch.setattr(kernel_module, "MOST_THREADS", 8)
    with (
        Kernels(300, is_confined=True).start() as kernel,
        pytest.raises(KernelLost, match="too many threads"),
    ):
        kernel.run("import threading\nfor _ in range(8): threading.Timer(60, print).start()")


@pytest.mark.parametrize(
    "code",
    [
        "%matplotlib inline\nimport matplotlib.pyplot as plt; plt.plot([1]); plt.savefig('a.png'); plt.show()",
        "import pandas, pu_lib, tqdm.auto; pandas.DataFrame(tqdm.auto.trange(2)).to_excel('a.xlsx')",
        "from sklearn import cluster, model_selection as m; m.cross_validate(cluster.KMeans(1), [[1]] * 5, n_jobs=2)",
        "import shutil, tempfile; open('a', 'w').close(); shutil.copy2('a', tempfile.mkdtemp())",
        "!pip install numpy\n%pip install numpy\n%autosave 60\nfiles = !ls",
        "import asyncio\nawait asyncio.sleep(0)",
    ],
    ids=["plots", "tables", "jobs", "files", "magics", "await"],
)
def test_what_students_usually_do_works(kernel, code):
    outcome = kernel.run(f"{code}\n'the end'", show=True)
    assert (outcome.error, outcome.value) == ("", "'the end'")


@pytest.mark.parametrize(
    "line", ["nonsense", "[" * 10**5, json.dumps({"wants": "one", "call": None})], ids=len
)
def test_a_forged_reply_costs_only_that_student(real_quiz, line):
    forge = f"[one for one in __import__('gc').get_objects() if type(one).__name__ == 'Worker'][0].outbox.put({line!r})"
    files = {"ann/one.ipynb": real_quiz.answer(forge), "bob/one.ipynb": real_quiz.answer()}
    assert real_quiz.grade(files) == {"ann": ("", "broken"), "bob": ("4",)}


def test_an_error_that_is_no_text_stops_nobody(real_quiz):
    files = {"ann/one.ipynb": real_quiz.answer(r"raise ImportError('\ud800\x1b')")}
    assert real_quiz.grade(files) == {"ann": ("", "no package")} and "\x1b" not in real_quiz.said


def no_walls(scratch, *, is_confined):
    return launch.launch(scratch, is_confined=False)


def no_landlock(scratch, *, is_confined):
    return [sys.executable, "-c", "raise OSError('Landlock is off')"], {}


@pytest.mark.parametrize(
    ("module", "name", "value", "said"),
    [
        (
            kernel_module,
            "launch",
            no_walls,
            "could read a file outside it, write a file outside it, reach the",
        ),
        (kernel_module, "launch", no_landlock, "Landlock is off"),
        (proof, "sys", type("Windows", (), {"platform": "win32"}), "this system has none"),
    ],
)
def test_with_no_sandbox_that_holds_nothing_is_run(real_quiz, monkeypatch, module, name, value, said):
    monkeypatch.setattr(module, name, value)
    ran = real_quiz.home / "ran"
    real_quiz.grade({"ann/one.ipynb": real_quiz.answer(f"open({str(ran)!r}, 'w')")}, status=1)
    assert all(words in real_quiz.warned for words in (said, "WSL", "--no-sandbox"))
    assert not ran.exists() and not real_quiz.out.exists()


def test_sources_that_the_sandbox_could_read_are_refused(real_quiz, monkeypatch):
    monkeypatch.setattr(proof, "readable", lambda: [real_quiz.home.resolve()])
    real_quiz.grade({"ann/one.ipynb": real_quiz.answer()}, status=1)
    assert "source somewhere else" in real_quiz.warned


def test_a_kernel_ends_with_its_marker():
    with Kernels(300, is_confined=True).start() as kernel:
        kernel.process.stdin.write(b'{"do": "run", "code": "while True: pass"}\n')
        kernel.process.stdin.close()
        assert kernel.process.wait(300) == 0
