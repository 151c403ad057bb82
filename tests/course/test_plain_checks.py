"""The mark that a plain check gives by the value of its last line, with real kernels."""

import pytest
from course_tools import read_marks
from nbformat.v4 import new_code_cell
from quiz import check

IMPORTS = "import doctest, unittest\nimport numpy as np, pandas as pd\nfrom scipy import sparse"
TEST_CASE = "class Test(unittest.TestCase):\n    def test(self): self.assertEqual(one(), 1)\n"
EXAMPLE = 'def example():\n    """\n    >>> one()\n    1\n    """\n'
UNITTEST = "unittest.main(argv=[''], exit=False)"
ALL_OR_NOTHING = {
    "series": "pd.Series([one()] * 3) == 1",
    "frame": "pd.DataFrame({'a': [one()] * 100, 'b': one()}) == 1",
    "nullable": "pd.Series([one()] * 3, dtype='Int64') == 1",
    "long_array": "np.full(5000, one()) == 1",
    "sparse": "sparse.csr_array([[one()]]) == 1",
    "dict": "{'first': one() == 1, 'second': [one() == 1]}",
    "generator": "(one() == 1 for _ in range(3))",
    "series_of_one_mark": "pd.Series([4 * one()])",
    "unittest": TEST_CASE + UNITTEST,
    "unittest_under_if": f"if __name__ == '__main__':\n    {UNITTEST}",
    "unittest_runner": "unittest.TextTestRunner().run(Test('test'))",
    "unittest_then_text": f"{UNITTEST}\n'Done'",
    "doctest": EXAMPLE + "doctest.testmod()",
    "doctest_of_one_function": "doctest.run_docstring_examples(example, globals())",
}


def marks_by_check(quiz):
    """Each student's lines of feedback, as a dict from a check to its mark."""
    feedback = read_marks(quiz.out).set_index("student")["feedback"]
    return {
        student: {line.partition(":")[0]: line.split()[1] for line in text.splitlines()[1:] if ": " in line}
        for student, text in feedback.items()
    }


def test_a_wrong_answer_gets_0_whatever_holds_the_result(real_quiz):
    checks = [check(name, code) for name, code in ALL_OR_NOTHING.items()]
    real_quiz.write_source("one", new_code_cell(IMPORTS), *checks)
    marks = real_quiz.grade(
        {"ann/one.ipynb": real_quiz.answer(), "bob/one.ipynb": real_quiz.answer("return 0")}
    )
    assert marks_by_check(real_quiz)["bob"] == dict.fromkeys([*ALL_OR_NOTHING, "total"], "0")
    assert marks == {"ann": (str(4 + 4 * len(checks)),), "bob": ("0",)}


def test_the_way_numbers_are_printed_changes_no_mark(real_quiz):
    real_quiz.write_source("one", new_code_cell(IMPORTS), check("extra", "np.array([4 * one()])"))
    rounds = real_quiz.answer("return 0.1875\nimport numpy; numpy.set_printoptions(precision=0)")
    assert real_quiz.grade({"ann/one.ipynb": rounds}) == {"ann": ("0.75",)}


def test_one_false_in_the_middle_of_a_long_array_is_withheld(real_quiz):
    real_quiz.write_source(
        "one", new_code_cell(IMPORTS), check("extra", "np.arange(5000) != 2500 - 9999 * one()")
    )
    assert real_quiz.grade({"ann/one.ipynb": real_quiz.answer("return 0")}) == {"ann": ("", "out of range")}


def test_a_check_may_want_a_test_to_fail(real_quiz):
    code = TEST_CASE.replace("1)", "2)") + f"assert not {UNITTEST}.result.wasSuccessful()"
    real_quiz.write_source("one", new_code_cell(IMPORTS), check("extra", code))
    assert real_quiz.grade({"ann/one.ipynb": real_quiz.answer()}) == {"ann": ("8",)}


@pytest.mark.parametrize(("end", "status"), [("", 1), (";", 0)])
def test_a_table_with_a_false_is_refused_at_release_unless_a_semicolon_hides_it(real_quiz, end, status):
    table = "pd.DataFrame({'size': [1, 2], 'is_large': [False, True]})"
    real_quiz.write_source("one", new_code_cell(IMPORTS), check("extra", table + end))
    assert real_quiz.run("assignments") == status
