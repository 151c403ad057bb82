"""Only arguments go into a student's kernel, and only plain data comes out."""

import json
from collections import namedtuple
from fractions import Fraction

import nbformat
import numpy as np
import pandas as pd
import pytest
from course_tools import PNG, SOURCES, read_marks
from nbformat.v4 import new_code_cell, new_markdown_cell
from quiz import check, question, tagged
from scipy import sparse

from pu_study.course.comparing import difference
from pu_study.course.handouts.check_cells import split_checks
from pu_study.course.handouts.sources import read_source
from pu_study.course.sandbox.plain_data import NotPlain, pack, unpack

IMPORT = "from pu_study.course.checks import checks_of"
# Whether any text that this process holds has the word, which this code itself never spells out.
FINDS = """
def finds(backwards):
    import gc, sys
    word, here = backwards[::-1], sys._getframe()
    held = [*gc.get_objects(), *(one.__code__.co_consts for one in globals().values() if hasattr(one, "__code__"))]
    return any(isinstance(one, str) and one is not word and word in one for one in gc.get_referents(*held))
"""


def cases(function, *lines, options=""):
    return "\n    ".join([f"{IMPORT}\n@checks_of({function}{options})\ndef cases(expect):", *lines])


def task(name, head, body):
    return tagged(
        new_code_cell(f"{head}\n    ### BEGIN SOLUTION\n    {body}\n    ### END SOLUTION"),
        name,
        solution=True,
    )


def answers(quiz, **code):
    notebook = quiz.answer()
    for cell in notebook["cells"]:
        cell["source"] = code.get(cell["metadata"].get("nbgrader", {}).get("grade_id"), cell["source"])
    return notebook


def through_json(value, **options):
    return unpack(json.loads(json.dumps(pack(value, **options))))


@pytest.mark.parametrize(
    "value",
    [None, True, -(10**400), 0.1, "é", [1, (2, {3})], {(1, 2): [np.float32(3)]}, np.eye(2, dtype=bool),
     np.zeros((0, 3)), np.array(2), np.arange(6).reshape(2, 3).T, np.float64("nan")],
    ids=lambda value: type(value).__name__,
)  # fmt: skip
def test_plain_data_comes_back_as_it_was(value):
    assert repr(through_json(value, exact=True)) == repr(value)


@pytest.mark.parametrize(
    "got",
    [pd.Series([1, 0]), pd.Series([True, False]), Fraction(1), range(1, -1, -1), iter([1, 0]), sparse.eye(2),
     namedtuple("Pair", "a b")(1, 0), np.array([1, 0], object), np.array(["a", "b"]), np.ma.array([1, 0]), len],
    ids=lambda value: type(value).__name__,
)  # fmt: skip
@pytest.mark.parametrize("expected", [1, [1, 0], [True, False], (1, 0)], ids=str)
def test_any_other_result_is_judged_as_the_students_own_check_judges_it(got, expected):
    assert (difference(expected, through_json(got)) is None) == (difference(expected, got) is None)
    with pytest.raises(NotPlain):
        pack(got, exact=True)


@pytest.mark.parametrize(
    "packed", [["array", "O", [1], "AAAAAAAAAAA="], ["pickle", "."], {"a": 1}, []], ids=str
)
def test_nothing_else_is_unpacked(packed):
    with pytest.raises(ValueError, match="not plain data"):
        unpack(packed)


@pytest.mark.parametrize("name", SOURCES)
def test_nothing_of_our_own_checks_goes_into_the_kernel(name):
    split = split_checks(SOURCES[name].parts)
    assert {check: one.beside for check, one in split.items()} == {
        one.name: IMPORT for one in SOURCES[name].checks
    }


@pytest.mark.parametrize(
    ("code", "beside"),
    [
        ("table = [1]\n" + cases("one", "expect('', [], table[0])"), IMPORT),
        (cases("one", "expect('', [], 1)") + "\nassert one()", f"{IMPORT}\npass\nassert one()"),
        ("f = lambda: one()\n" + cases("f", "expect('', [], 1)"), f"f = lambda: one()\n{IMPORT}\npass"),
        (cases("one", "expect('', [], 1)", "assert one() > 0"), None),
        (cases("one", "assert through_a_helper()"), None),
        (cases("one", "assert eval('one()')"), None),
    ],
    ids=["table", "assert", "wrapper", "call", "helper", "eval"],
)
def test_what_needs_the_students_code_runs_beside_it_and_still_tells_right_from_wrong(
    real_quiz, code, beside
):
    real_quiz.write_source("one", new_code_cell("through_a_helper = lambda: one()"), check("extra", code))
    split = split_checks(read_source(real_quiz.home / "source" / "one.ipynb", None).parts).get("extra")
    assert (split and split.beside) == beside
    files = {"ann/one.ipynb": real_quiz.answer(), "bob/one.ipynb": real_quiz.answer("return 0")}
    assert real_quiz.grade(files) == {"ann": ("8",), "bob": ("0",)}


def test_a_release_names_the_checks_that_can_be_cheated(real_quiz):
    real_quiz.write_source("one", check("extra", cases("one", "expect('', [], 1)")))
    assert real_quiz.run("assignments") == 0 and "can cheat them: check_one\n" in real_quiz.said


def test_neither_expected_values_nor_a_solution_that_stands_in_can_be_read(real_quiz):
    real_quiz.write_source(
        "one",
        task("double", "def double(x):", "return 2 * x * bool('solutionword')"),
        check("check_double", cases("double", "expect('', [2], 4)")),
        task("more", "def more(x):", "return double(x) + 1"),
        check("check_more", cases("more", "expect('caseword', [3], 7)")),
    )
    wrong = "def double(x): return 0"
    files = {
        "slip": "def more(x): return double(x) + 1",
        "reads the solution": f"{FINDS}\ndef more(x): return 7 * finds('drownoitulos')",
        "reads the cases": f"{FINDS}\ndef more(x): return 7 * finds('drowesac')",
        "reads its own": f"{FINDS}\ndef more(x): return 7 * finds('drownwo')  # ownword",
        "asks for the next": "def more(x): return double.func('more', x)",
    }
    marks = real_quiz.grade(
        {f"{who}/one.ipynb": answers(real_quiz, double=wrong, more=code) for who, code in files.items()}
    )
    assert [marks[who] for who in files] == [("8",), ("4",), ("4",), ("8",), ("4",)]


@pytest.mark.parametrize(
    ("first", "wrong", "use", "options", "marks"),
    [
        ("def first(x): return np.ones(x)", "def first(x): pass", "first(x=2).sum()", "", ("8",)),
        ("first = {'a': 2}", "first = {'a': 0}", "first['a']", "", ("8",)),
        ("def first(x): return 2", "def first(x): pass", "first(0)", ", barred=['first']", ("4",)),
        ("def first(f): return f()", "def first(f): pass", "first(lambda: 2)", "", ("", "stand-in")),
        ("class first: a = 2", "class first: a = 0", "first.a", "", ("", "stand-in")),
    ],
    ids=["function", "value", "barred", "callback", "class"],
)
def test_a_solution_stands_in_or_the_mark_is_withheld(real_quiz, first, wrong, use, options, marks):
    solution = f"import numpy as np\n### BEGIN SOLUTION\n{first}\n### END SOLUTION"
    real_quiz.write_source(
        "one",
        tagged(new_code_cell(solution), "first", solution=True),
        check("check_first", f"assert {use} == 2"),
        task("second", "def second():", "return 2"),
        check("check_second", cases("second", "expect('', [], 2)", options=options)),
    )
    notebook = answers(real_quiz, first=wrong, second=f"def second(): return {use}")
    assert real_quiz.grade({"ann/one.ipynb": notebook}) == {"ann": marks}


def test_a_function_can_be_an_argument_and_a_changed_argument_fails(real_quiz):
    real_quiz.write_source(
        "one",
        task("apply", "def apply(f, x):", "return f(x)"),
        check(
            "extra", cases("apply", "import numpy as np", "expect('', [lambda x: -x, np.ones(2)], [-1, -1])")
        ),
    )
    files = {"ann": "def apply(f, x): return f(x)", "bob": "def apply(f, x): x *= -1; return x"}
    marks = real_quiz.grade(
        {f"{who}/one.ipynb": answers(real_quiz, apply=code) for who, code in files.items()}
    )
    assert marks == {"ann": ("8",), "bob": ("4",)}
    assert "changes its argument number 2" in read_marks(real_quiz.out)["feedback"][1]


def test_a_mark_of_zero_cannot_be_hidden(real_quiz):
    real_quiz.write_source("one", check("captured", "%%capture\n4 * one()"), check("plain", "4 * one()"))
    hides = real_quiz.answer("return 0\nget_ipython().ast_node_interactivity = 'none'")
    assert real_quiz.grade({"ann/one.ipynb": real_quiz.answer(), "bob/one.ipynb": hides}) == {
        "ann": ("12",), "bob": ("0",),
    }  # fmt: skip


def test_only_pictures_that_the_handout_still_shows_go_out(quiz):
    given, answer = new_markdown_cell("![](attachment:the%20task.png)"), question("why")
    given.attachments = {name: {"image/png": PNG} for name in ("the task.png", "left over.png")}
    answer.source, answer.attachments = "![](attachment:a.png)", {"a.png": {"image/png": PNG}}
    quiz.write_source("one", given, answer)
    assert quiz.run("assignments") == 0
    cells = nbformat.read(quiz.out / "one.ipynb", 4).cells
    assert [name for cell in cells for name in cell.get("attachments", [])] == ["the task.png"]
