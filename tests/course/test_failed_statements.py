"""A statement that fails costs only what depends on it, and a right answer never gets a 0 with no flag."""

import pytest
from course_tools import new_cell, read_marks
from nbformat.v4 import new_code_cell
from quiz import check, tagged
from test_judging import answers, cases, task

from pu_study.course.handouts.statements import split_into_statements

RIGHT = "def one():\n    return 1"
WRONG = "def one():\n    return 0"
# Each of these fails in the marker, though most of them work on the student's own computer.
FAILING_LINES = {
    "input": "name = input('Your name? ')",
    "shell": "v = !python --version\nv[0]",
    "chdir": "import os; os.chdir('/home/ann/course')",
    "read": "notes = open('data/notes.txt').read()",
    "save": "import numpy as np\nnp.save('results/mine.npy', np.ones(2))",
    "colab": "from google.colab import drive\ndrive.mount('/content/drive')",
    "timed": "%%time\ninput()",
    "exit": "import sys; sys.exit()",
}


def notebook_with(quiz, answer, *later_cells):
    """The answer stands in the task's own cell, and the later cells below its check."""
    notebook = answers(quiz, one=answer)
    notebook["cells"] += map(new_cell, later_cells)
    return notebook


def test_a_line_that_fails_above_an_answer_changes_no_mark(real_quiz):
    files, marks = {}, {}
    for name, line in FAILING_LINES.items():
        for kind, answer, mark in ("right", RIGHT, "4"), ("wrong", WRONG, "0"):
            files[f"{kind} {name}/one.ipynb"] = notebook_with(real_quiz, f"{line}\n{answer}")
            marks[f"{kind} {name}"] = (mark,)
    assert real_quiz.grade(files) == marks


def test_an_answer_that_needs_the_students_computer_is_withheld(real_quiz):
    needs = {
        "shell": "v = !python --version\ndef one(): return len(v)",
        "input": "n = 0\nn = int(input())\ndef one(): return n",
        "inside": "def one(): return int(input())",
        "file": "def one(): return int(open('one.txt').read())",
        "script": "%run helpers.py\ndef one(): return helper()",
    }
    marks = real_quiz.grade(
        {f"{who}/one.ipynb": notebook_with(real_quiz, code) for who, code in needs.items()}
    )
    assert marks == dict.fromkeys(needs, ("", "sandbox")) | {"script": ("", "failed line")}


USES = "def one(): return helper()"
HELPER = "def helper(): return 1"
# The cells of each student, and the flag that withholds their mark.
IN_DOUBT = {
    "later helper": ([USES, HELPER], "later cell"),
    "later import": (["def one(): return math.ceil(0.5)", "import math"], "later cell"),
    "later star": (["def one(): return ceil(0.5)", "from math import *"], "later cell"),
    "helper's helper": ([f"def helper(): return K\n{USES}", "K = 1"], "later cell"),
    "mended later": ([f"def helper(): return 0\n{USES}", HELPER], "later cell"),
    "filled later": (["T = []\ndef one(): return len(T)", "T.append(1)"], "later cell"),
    "never set": (["K = [][0]\ndef one(): return K"], "failed line"),
    "set from it": (["J = [][0]\nK = J + 1\ndef one(): return K"], "failed line"),
    "old value": (["K = 0\nK = gone + 1\ndef one(): return K"], "failed line"),
    "entry": (["T = {}\nT['k'] = gone\ndef one(): return len(T)"], "failed line"),
    "attribute": (["class Box: k = 0\nBox.k = gone\ndef one(): return Box.k"], "failed line"),
    "method": (["T = {}\nk = T.setdefault('k', gone)\ndef one(): return len(T)"], "failed line"),
    "global": (["def load():\n    global K\n    K = gone\nload()\ndef one(): return K"], "failed line"),
    "caught": (["K = gone\ndef one():\n    try: return K\n    except NameError: return 0"], "failed line"),
    "in a block": (["if True:\n    gone\n    def one(): return 1"], "failed line"),
    "never reached": ([f"{RIGHT}\ngone\n{WRONG}"], "failed line"),
    "own module": ([f"from my_helpers import *\n{USES}"], "no package"),
}
SURELY_WRONG = {
    "tried out": ["EPS = 0\ndef one(): return 1 / EPS\nprint(one())\none()"],
    "misspelt": ["def one(): return hepler()", HELPER],
    "same import": ["import math\ndef one(): return math.floor(0.5)", "import math  # again"],
    "local name": ["def one():\n    k = 0\n    return k", "k = 1"],
    "other line": [f"import my_plots\n{WRONG}"],
    "syntax": ["def one(): return = 1"],
}


def test_an_answer_that_needs_a_later_cell_or_a_failed_line_is_withheld(quiz):
    marks = quiz.grade(
        {f"{who}/one.ipynb": notebook_with(quiz, *cells) for who, (cells, _) in IN_DOUBT.items()}
    )
    assert marks == {who: ("", flag) for who, (_, flag) in IN_DOUBT.items()}
    assert "needs helper, which a later cell sets" in quiz.said


def test_a_wrong_answer_still_gets_a_sure_0(quiz):
    marks = quiz.grade(
        {f"{who}/one.ipynb": notebook_with(quiz, *cells) for who, cells in SURELY_WRONG.items()}
    )
    assert marks == dict.fromkeys(SURELY_WRONG, ("0",))


def test_a_failed_line_withholds_only_the_check_that_needs_it(real_quiz):
    real_quiz.write_source(
        "one",
        task("second", "def second():", "return 2"),
        check("check_second", cases("second", "expect('', [], 2)")),
        task("third", "def third():", "return 3"),
        check("check_third", cases("third", "expect('', [], 3)")),
    )
    notebook = answers(
        real_quiz,
        one=RIGHT,
        second="from mine import K\ndef second(): return K",
        third="def third(): return 0",
    )
    assert real_quiz.grade({"ann/one.ipynb": notebook}) == {"ann": ("", "no package")}
    feedback = read_marks(real_quiz.out)["feedback"][0]
    assert all(line in feedback for line in ("check_one: 4", "check_second: unmarked", "check_third: 0"))


def test_an_error_in_the_value_that_a_task_asks_for_is_a_0_unless_it_ran_for_the_student(quiz):
    value = tagged(new_code_cell("### BEGIN SOLUTION\nk = 1\n### END SOLUTION"), "k", solution=True)
    quiz.write_source("one", value, check("check_k", "assert k == 1"))
    wrong = answers(quiz, one=RIGHT, k="k = 1 / 0")
    ran_at_home = answers(quiz, one=RIGHT, k="import os\nk = int(os.environ['ONLY_AT_HOME'])")
    ran_at_home["cells"][2].update(execution_count=3, outputs=[])
    marks = quiz.grade({"ann/one.ipynb": wrong, "bob/one.ipynb": ran_at_home})
    assert marks == {"ann": ("4",), "bob": ("", "failed line")}


def test_trying_things_out_on_the_given_data_withholds_nothing(quiz):
    quiz.write_source("one", new_code_cell("toy = [1]"), check("extra", "assert one() in toy"))
    notebook = notebook_with(quiz, WRONG, "sum(toy)", "toy = [2]")
    notebook["cells"].insert(3, new_cell("one(toy)"))
    assert quiz.grade({"ann/one.ipynb": notebook}) == {"ann": ("0",)}


@pytest.mark.parametrize(
    "answer", [USES, "import math\ndef one(): return math.newer()", "def one(): return = 1"]
)
def test_an_error_that_the_saved_notebook_does_not_show_is_withheld(quiz, answer):
    passed, failed = notebook_with(quiz, answer), notebook_with(quiz, answer)
    passed["cells"][1].update(execution_count=2, outputs=[])
    failed["cells"][1].update(execution_count=2, outputs=[{"output_type": "error"}])
    marks = quiz.grade({"ann/one.ipynb": passed, "bob/one.ipynb": failed})
    assert marks == {"ann": ("", "ran for them"), "bob": ("0",)}


def test_checks_and_given_cells_run_whole(quiz):
    given = new_code_cell("is_ready = False\nassert one() == 1\nis_ready = True")
    quiz.write_source("one", given, check("ready", "is_ready"), check("last", "assert one() == 1\n4"))
    assert quiz.grade({"ann/one.ipynb": quiz.answer(), "bob/one.ipynb": quiz.answer("return 0")}) == {
        "ann": ("12",),
        "bob": ("0",),
    }


def test_a_statement_keeps_its_decorators_comments_and_strings():
    function = '# Why.\n@cache\ndef f():\n    return """é\nx = 1"""  # how'
    assert split_into_statements(f"a = 'é'; b = (\n2)\n{function}\n\nc = 3;\n# The end.") == [
        "a = 'é'",
        "b = 2",
        function,
        "c = 3;",
    ]


def test_code_that_is_nested_too_deeply_to_read_stops_nobody(quiz):
    deep = quiz.answer("return 0\nx = " + " + ".join(["1"] * 900))
    assert quiz.grade({"ann/one.ipynb": deep, "bob/one.ipynb": quiz.answer()}) == {
        "ann": ("0",),
        "bob": ("4",),
    }
