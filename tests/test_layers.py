import re
import subprocess
import sys
from pathlib import Path

import pytest

import pu_lib

ROOT = Path(pu_lib.__file__).parent


def test_importing_the_package_loads_no_plotting_or_jupyter():
    code = "import sys, pu_lib; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"matplotlib", "IPython", "papermill", "ipywidgets", "implicit", "pu_lib.study"} & set(loaded)


@pytest.mark.parametrize(
    ("files", "forbidden"),
    [
        ("metrics.py", "datasets|learners|recommenders|study"),
        ("splits.py", "datasets|learners|recommenders|study"),
        ("datasets/*.py", "learners|recommenders|study"),
        ("learners/*.py", "datasets|recommenders|study"),
        ("recommenders/*.py", "study"),
    ],
)
def test_data_flows_one_way(files, forbidden):
    sources = [path.read_text("utf-8") for path in ROOT.glob(files)]
    assert sources and not re.findall(rf"from pu_lib\.({forbidden})", "".join(sources))
