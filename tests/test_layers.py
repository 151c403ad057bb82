import ast
import subprocess
import sys
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import pu_lib

ROOT = Path(pu_lib.__file__).parent
STUDY = ROOT.parent / "pu_study"


def module(path):
    return ".".join(path.relative_to(ROOT.parent).with_suffix("").parts)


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


def test_neither_the_package_nor_the_command_loads_plotting_or_jupyter():
    code = (
        "import sys, pu_lib; print(*sys.modules)\n"
        "import pu_study.cli; pu_study.cli.build_parser(); print(*sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    package, command = (set(line.split()) for line in done.stdout.splitlines())
    assert not {"matplotlib", "IPython", "papermill", "ipywidgets", "implicit"} & command
    assert "pu_study" not in package and package < command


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
    paths = set((ROOT / folder).glob("*.py" if folder == "." else "**/*.py")) - {ROOT / "__main__.py"}
    names = [name for path in paths for name in imported(path)]
    assert names and [name for name in names if not name.startswith(prefixes)] == []


def test_no_part_of_the_study_imports_one_that_imports_it():
    needs = defaultdict(set)
    for path in STUDY.rglob("*.py"):
        part = module(path).split(".")[1]
        needs[part] |= {name.split(".")[1] for name in imported(path) if name.startswith("pu_study.")} - {
            part
        }
    TopologicalSorter(needs).prepare()  # raises on a cycle
    assert needs["lesson"] and "beyond" not in needs["lesson"] | needs["commands"]


def test_no_file_imports_one_that_imports_it():
    files = {
        module(path).removesuffix(".__init__"): path for path in [*ROOT.rglob("*.py"), *STUDY.rglob("*.py")]
    }
    needs = {
        name: {each if each in files else each.rpartition(".")[0] for each in imported(path)}
        for name, path in files.items()
    }
    assert all(set(files) >= needed for needed in needs.values())
    TopologicalSorter(needs).prepare()


@pytest.mark.parametrize("name", ["recommend", "compare", "catalogue", "reading"])
def test_a_command_on_a_users_file_takes_only_public_names(name):
    used = {each for each in imported(STUDY / "commands" / f"{name}.py") if each.startswith("pu_lib")}
    assert used and used <= {f"pu_lib.{public}" for public in pu_lib.__all__}
