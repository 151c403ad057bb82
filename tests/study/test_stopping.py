"""However a command ends, it says one line, gives the usual exit code, and leaves nothing over."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="signals, limits and /dev/full")

START = """
import os, resource, signal, sys
from pu_study.cli import main
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it

def send_at(number, event, part):
    def hook(name, arguments):
        if name == event and part in str(arguments[0]) and not sent:
            sent.append(number)
            os.kill(os.getpid(), number)
    sent = []
    sys.addaudithook(hook)
"""
INTERRUPTED = "pu-lib: interrupted. Files from before are whole."


@pytest.fixture
def recommend(tmp_path):
    """Run the command after some code, and give its exit code and all that it says after fitting."""
    (tmp_path / "likes.csv").write_text("user,item\n" + "".join(f"u{i % 99},i{i % 31}\n" for i in range(600)))
    (tmp_path / "old.xlsx").write_text("old")

    def run(code, *options, stdout=None):
        arguments = ["recommend", "likes.csv", "--c-pos", "1", "--c-neg", "1", *options]
        done = subprocess.run(
            [sys.executable, "-B", "-c", f"{START}\n{code}\nsys.exit(main())", *arguments],
            cwd=tmp_path,
            env=os.environ | {"TMPDIR": str(tmp_path), "PYTHONUNBUFFERED": ""},
            stdout=stdout,
            stderr=subprocess.PIPE,
            text=True,
        )
        assert {path.name for path in tmp_path.iterdir()} == {"likes.csv", "old.xlsx"}
        assert (tmp_path / "old.xlsx").read_text() == "old"
        return done.returncode, done.stderr.rpartition("c_neg=1.")[2].strip()

    return run


def test_ctrl_c_during_the_imports(recommend):
    code = "assert 'numpy' not in sys.modules; send_at(signal.SIGINT, 'import', 'numpy')"
    assert recommend(code) == (130, INTERRUPTED)


def test_sigterm_while_saving(recommend):
    code = "send_at(signal.SIGTERM, 'tempfile.mkstemp', 'openpyxl')"
    assert recommend(code, "--output", "old.xlsx") == (143, INTERRUPTED)


def test_no_room_for_a_workbook(recommend):
    code = "resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))"
    assert recommend(code, "--output", "old.xlsx") == (1, "pu-lib: [Errno 27] File too large")


@pytest.mark.parametrize("options", [["--user", "u1"], ["--help"]])
def test_no_room_for_standard_output(recommend, options):
    with open("/dev/full", "w") as full:
        assert recommend("", *options, stdout=full) == (1, "pu-lib: [Errno 28] No space left on device")
