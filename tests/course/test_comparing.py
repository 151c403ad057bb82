"""What ``checks_of`` takes for a right result, in the student's notebook and in the marker alike."""

import json
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from quiz import check
from test_judging import answers, cases, task

from pu_study.course.checks import checks_of
from pu_study.course.comparing import difference
from pu_study.course.sandbox.plain_data import pack, unpack

SERIES = pd.Series({"a": 1.0, "b": 2.0})
FRAME = pd.DataFrame([[1, 2], [3, 4]], columns=["a", "b"])
WRONG = {
    "swapped labels": (SERIES, pd.Series({"b": 1.0, "a": 2.0})),
    "lost labels": (SERIES, SERIES.reset_index(drop=True)),
    "swapped columns": (FRAME, FRAME.set_axis(["b", "a"], axis=1)),
    "swapped rows": (FRAME, FRAME.set_axis([1, 0])),
    "labels of a second result": ((1, SERIES), (1, SERIES.set_axis(["b", "a"]))),
    "labels in a list": ([SERIES], [SERIES.set_axis(["b", "a"])]),
    "complex": (1.5, 1.5 + 2j),
    "complex of NumPy": (1.5, np.complex128(1.5 + 2j)),
    "complex array": ([1, 2], np.array([1 + 1j, 2])),
    "complex Series": (SERIES, SERIES + 1j),
    "lost imaginary part": (1 + 1j, 1.0),
    "text": (1.5, "1.5"),
    "bytes": (1.5, b"1.5"),
    "text of NumPy": (1.5, np.str_("1.5")),
    "text in a list": ([1, 2], [1, "2"]),
    "array of text": ([1, 2], np.array(["1", "2"])),
    "text among objects": ([1, 2], np.array([1, "2"], object)),
    "Series of text": (SERIES, SERIES.astype(str)),
    "dates": ([1, 2], np.array([1, 2], "datetime64[ns]")),
    "None for NaN": ([1, np.nan], [1, None]),
    "NaN for a number": ([1, 2], [1, np.nan]),
    "a number for NaN": (np.nan, 0),
}
RIGHT = {
    "same labels": (SERIES, SERIES.copy()),
    "labels of another type": (FRAME, FRAME.set_axis([0.0, 1.0])),
    "array for a Series": (SERIES, np.array([1, 2])),
    "Series for an array": ([1, 2], SERIES),
    "fractions": ([0.5, 2], [Fraction(1, 2), 2]),
    "large integer": (1e30, 10**30),
    "complex": (1 + 1j, np.complex64(1 + 1j)),
    "NaN": (np.nan, float("nan")),
    "NaN in an array": ([1, np.nan], np.array([1, np.nan])),
    "NaN in a Series": (SERIES.shift(), SERIES.shift()),
    "infinity": ([np.inf], [np.inf]),
}


def as_the_marker_gets(value):
    return unpack(json.loads(json.dumps(pack(value))))


@pytest.mark.parametrize(("expected", "got"), WRONG.values(), ids=WRONG)
def test_a_wrong_result_fails(expected, got):
    assert difference(expected, got) is not None
    assert difference(as_the_marker_gets(expected), as_the_marker_gets(got)) is not None


@pytest.mark.parametrize(("expected", "got"), RIGHT.values(), ids=RIGHT)
def test_a_right_result_passes(expected, got):
    assert difference(expected, got) is None
    assert difference(as_the_marker_gets(expected), as_the_marker_gets(got)) is None


@pytest.mark.parametrize("kind", [float, object])
def test_nan_in_an_argument_is_no_change_but_filling_it_in_is(kind):
    def one_case(expect):
        expect("A gap", [np.array([1, np.nan], kind)], 2)

    checks_of(len)(one_case)
    with pytest.raises(AssertionError, match="changes its argument"):
        checks_of(lambda x: x.fill(1) or 2)(one_case)


def test_a_class_is_marked_on_labels_kinds_of_number_and_nan(real_quiz):
    case = "expect('', [np.array([1.5, np.nan])], pd.Series([1.5, np.nan], ['a', 'b']))"
    real_quiz.write_source(
        "one",
        task("named", "import pandas as pd\ndef named(x):", "return pd.Series(x, ['a', 'b'])"),
        check("check_named", cases("named", "import numpy as np", case)),
    )
    results = {
        "right": "pd.Series(x, ['a', 'b'])",
        "swapped": "pd.Series(x, ['b', 'a'])",
        "complex": "x + 1j",
        "text": "x.astype(str)",
    }
    files = {
        f"{who}/one.ipynb": answers(real_quiz, named=f"import pandas as pd\ndef named(x): return {result}")
        for who, result in results.items()
    }
    assert real_quiz.grade(files) == {"right": ("8",), "swapped": ("4",), "complex": ("4",), "text": ("4",)}
