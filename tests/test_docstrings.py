"""Every public name, and every public method that we wrote, has a valid numpydoc."""

import doctest
import inspect
import pydoc

import pytest
from numpydoc.validate import validate

import pu_lib

# Sections that we do not ask for, and layout that the formatter decides.
OPTIONAL = {
    "ES01",
    "SA01",
    "GL01",
    "GL02",
    "SS03",
    "SS05",
    "SS06",
    "RT02",
    "RT04",
    "RT05",
    "PR06",
    "PR08",
    "PR09",
}


def documented_at(cls, method):
    """An override with no docstring shows its base's, in ``help`` and in the manual."""
    owners = [base for base in cls.__mro__ if method in vars(base)]
    owner = next((base for base in owners if getattr(base, method).__doc__), owners[0])
    return f"{owner.__module__}.{owner.__name__}.{method}"


METHODS = {
    documented_at(cls, method)
    for cls in filter(inspect.isclass, (getattr(pu_lib, name) for name in pu_lib.__all__))
    for method, function in inspect.getmembers(cls, inspect.isroutine)
    if not method.startswith("_") and getattr(function, "__module__", "").startswith("pu_lib")
}


@pytest.mark.parametrize("name", [*(f"pu_lib.{name}" for name in pu_lib.__all__), *sorted(METHODS)])
def test_numpydoc(name):
    allowed = OPTIONAL | ({"EX01"} if name in METHODS else set())
    allowed |= {"PR01"} if name.endswith("_scorer") else set()  # its parameters are scikit-learn's
    assert [error for error in validate(name)["errors"] if error[0] not in allowed] == []


@pytest.mark.parametrize("name", [*(f"pu_lib.{name}" for name in pu_lib.__all__), *sorted(METHODS)])
def test_an_example_runs_with_nothing_imported_and_prints_what_it_shows(name, request, tmp_path, monkeypatch):
    if name.startswith("pu_lib.load_"):
        request.getfixturevalue("real_data")
    if name in ("pu_lib.ALS", "pu_lib.BPR"):
        pytest.importorskip("implicit")
    monkeypatch.chdir(tmp_path)
    text = inspect.getdoc(pydoc.locate(name)).replace("# doctest: +SKIP", "")
    example = doctest.DocTestParser().get_doctest(text, {"__name__": "example"}, name, None, 0)
    assert doctest.DocTestRunner().run(example).failed == 0
