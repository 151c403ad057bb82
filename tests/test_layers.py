import ast
import subprocess
import sys
from pathlib import Path

import pytest

import pu_lib

ROOT = Path(pu_lib.__file__).parent
FORWARDERS = {
    ROOT / name
    for name in ("__main__.py", "cli.py", "study.py", "metrics.py", "splits.py", "recommenders/validation.py")
}


def imported(path):
    nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [
        f"{node.module}.{alias.name}"
        for node in nodes
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
    ]
    return [name for name in names if name.startswith("pu_")]


def test_importing_the_package_loads_no_plotting_or_jupyter():
    code = "import sys, pu_lib; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"matplotlib", "IPython", "papermill", "ipywidgets", "implicit", "pu_study"} & set(loaded)


@pytest.mark.parametrize(
    ("folder", "allowed"),
    [
        ("datasets", ["datasets"]),
        ("evaluation", ["datasets", "evaluation"]),
        ("learners", ["evaluation", "learners"]),
        ("recommenders", ["datasets", "evaluation", "learners", "recommenders"]),
        (".", ["datasets", "evaluation", "learners", "recommenders"]),
    ],
)
def test_data_flows_one_way_and_never_from_the_study(folder, allowed):
    prefixes = ("pu_lib._", *(f"pu_lib.{name}." for name in allowed))
    names = [name for path in set((ROOT / folder).glob("*.py")) - FORWARDERS for name in imported(path)]
    assert names and [name for name in names if not name.startswith(prefixes)] == []


@pytest.mark.parametrize("path", sorted(FORWARDERS), ids=lambda path: path.name)
def test_a_forwarder_holds_no_logic(path):
    nodes = ast.walk(ast.parse(path.read_text("utf-8")))
    assert not any(isinstance(node, ast.FunctionDef | ast.ClassDef | ast.For | ast.Lambda) for node in nodes)


def test_the_study_does_not_lean_on_what_is_kept_for_released_notebooks():
    study = ROOT.parent / "pu_study"
    paths = [path for path in study.rglob("*.py") if path.parent != study / "released"]
    old = (
        "pu_study.released",
        "pu_lib.study",
        "pu_lib.metrics",
        "pu_lib.splits",
        "pu_lib.recommenders.validation",
    )
    assert paths and [name for path in paths for name in imported(path) if name.startswith(old)] == []
