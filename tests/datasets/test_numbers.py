import pandas as pd
import pytest

from pu_lib import read_interactions, read_items

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.fixture
def plays(tmp_path):
    def read(values, separator="\t", name="plays", **options):
        frame = pd.DataFrame({"user": "u", "item": list("abcd")[: len(values)], name: values})
        path = tmp_path / ("plays.csv" if separator else "plays.xlsx")
        frame.to_csv(path, sep=separator, index=False) if separator else frame.to_excel(path, index=False)
        return read_interactions(path, strength_column=name, **options).strengths.data.tolist()

    return read


@pytest.mark.parametrize("separator", [",", ";", "\t", None])
@pytest.mark.parametrize(
    ("values", "numbers"),
    [
        (["1.200", "950", "1.234.567"], [1200, 950, 1234567]),
        (["1,200", "1,234,567"], [1200, 1234567]),
        (["1,200", "4,5"], [1.2, 4.5]),
        (["1.200", "0.125", "2,500"], [1.2, 0.125, 2500]),
        (["1.200", "1 234,5"], [1200, 1234.5]),
    ],
)
def test_one_row_settles_the_whole_column(plays, values, numbers, separator):
    assert plays(values, separator) == numbers


@pytest.mark.parametrize("separator", [",", ";", "\t", None])
@pytest.mark.parametrize("value", ["1.200", "1,200", "1 200", "1'200"])
def test_counts_are_whole_numbers(plays, value, separator):
    assert plays([value, "950"], separator) == [1200, 950]


@pytest.mark.parametrize(
    ("name", "values"),
    [("hours", ["1.200", "950"]), ("hours", ["1,200", "3"]), ("plays", ["3.000", "12.000"])],
)
def test_what_no_row_settles_needs_the_decimal_mark(plays, name, values):
    with pytest.raises(ValueError, match=r"line 2: .* is ambiguous.* decimal= \(--decimal\)"):
        plays(values, name=name)
    mark = values[0][1]
    as_decimal, as_grouped = (plays(values, name=name, decimal=each)[0] for each in (mark, ".,".strip(mark)))
    assert (as_decimal, as_grouped) == ((3, 3000) if name == "plays" else (1.2, 1200))


def test_a_column_with_both_decimal_marks_is_refused(plays):
    with pytest.raises(ValueError, match="line 3: '3,5' .* unlike the other numbers"):
        plays(["4.5", "3,5"])


def test_a_workbook_s_numbers_follow_the_same_rule(plays):
    assert plays([1.234, 950.5], None, "hours") == [1.234, 950.5]
    with pytest.raises(ValueError, match="is ambiguous"):
        plays([1.234, 950], None, "hours")


def test_numbers_among_features_follow_the_same_rule(tmp_path):
    (path := tmp_path / "items.csv").write_text('id\ttime\tcopies\n1\t1,200\t1,200\n2\t950\t"2,000,000"\n')
    items = read_items(path)
    assert items.features.loc["1"].to_dict() == {"copies: 1200": 1, "copies: 2e+06": 0}
    assert "Left out 'time' (numbers such as 1,200" in items.description
