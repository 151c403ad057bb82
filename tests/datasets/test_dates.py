from datetime import UTC, datetime

import pandas as pd
import pytest

from pu_lib import read_interactions

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
MOMENTS = [datetime(2023, 12, 31, 23, 5), datetime(2024, 1, 2, 0, 30), datetime(2024, 2, 1, 12, 0)]


@pytest.fixture
def times(tmp_path):
    def read(values, name="likes.csv", **options):
        frame = pd.DataFrame({"user": "u", "item": [f"i{i}" for i in range(len(values))], "when": values})
        (frame.to_excel if name.endswith("xlsx") else frame.to_csv)(tmp_path / name, index=False)
        return read_interactions(tmp_path / name, time_column="when", **options).log["time"].tolist()

    return read


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S.000Z", "%Y/%m/%d %H:%M", "%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M %p",
        "%d.%m.%Y, %H:%M", "%Y/%m/%d %I:%M:%S %p GMT+0", "%d%m%Y%H%M", "%Y%m%d%H%M%S",
        "%d-%b-%y %H:%M", "%B %d, %Y at %I:%M%p",
        "%A, %dth of %B %Y %H:%M", "%a %b %d %H:%M:%S +0000 %Y", "%a, %d %b %Y %H:%M:%S GMT",
    ],
)  # fmt: skip
def test_every_spelling_gives_the_same_moments(times, form):
    assert times([moment.strftime(form) for moment in MOMENTS]) == MOMENTS


@pytest.mark.parametrize("nothing", ["", "NULL", "NA", "NaT", "0000-00-00 00:00:00"])
def test_a_row_with_no_time_is_left_out_and_counted(times, nothing):
    with pytest.warns(UserWarning, match=r"1 row with no time \(line 2\)"):
        assert times([nothing, "2024-03-01"]) == [datetime(2024, 3, 1)]


def test_spreadsheet_cells(times):
    assert times(MOMENTS, "likes.xlsx") == MOMENTS


@pytest.mark.parametrize("units", [[1] * 3, [10**3] * 3, [10**6] * 3, [10**9] * 3, [10**3, 1, 10**6]])
@pytest.mark.parametrize("form", [None, "%s"])
def test_epoch_times_of_any_unit_are_moments(times, units, form):
    seconds = [int(moment.replace(tzinfo=UTC).timestamp()) for moment in MOMENTS]
    assert (
        times([value * unit for value, unit in zip(seconds, units, strict=True)], time_format=form) == MOMENTS
    )


def test_a_spreadsheet_s_days_are_moments(times):
    assert times([45000, 45300.75]) == [datetime(2023, 3, 15), datetime(2024, 1, 9, 18)]
    assert times([25569, 41001], time_format="spreadsheet") == [datetime(1970, 1, 1), datetime(2012, 4, 2)]


def test_zones_are_brought_to_utc(times):
    assert times(["2024-01-01T01:05+02:00", "2024-01-01 19:00:00-0530"]) == MOMENTS[:2]
    assert times(["2024/01/01 12:05:00 AM GMT+1", "2024/01/02 6:00:00 AM GMT+5:30"]) == MOMENTS[:2]


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (["01/01/2024", "01/02/2024"], "line 3: .* ambiguous: it may be 2024-01-02 or 2024-02-01"),
        (["24/01/15", "24/02/16"], "line 2: .* ambiguous"),
        (["13/01/2024", "01/13/2024"], "line 3: .* unlike the other dates"),
        (["2024-01-01", "2024-02-30"], "line 3: .* not a date"),
        (["2024-01-01", "2024-01-01 25:00"], "line 3: .* not a date"),
        (["2024-01-01", "2024-01-01 13:05 AM"], "line 3: .* not a date"),
        (["2024-01-01", "today"], "line 3: .* not a date"),
        (["2024-01-01", "45292"], "line 3: .* not a date"),
        (["1.70407E+12"], "line 2: .* rounded"),
        (["1700000000", "0"], "line 3: .* not a date"),
        (["25112022", "05012023", "31022023"], "line 4: .* not a date"),
        (["251122", "150123", "310223", "999999"], "line 5: .* not a date"),
        (["28.12", "3.01"], "line 2: .* not a date"),
        (["2023.12", "2024.1"], "line 2: .* not a date"),
        (["2812", "301"], "line 2: .* not a date"),
    ],
)
def test_a_doubtful_date_is_refused_with_its_line(times, values, cause):
    with pytest.raises(ValueError, match=cause):
        times(values)


@pytest.mark.parametrize("steps", [[1, 2, 3], [1999, 2005, 2012], [7, 950, 1234567]])
def test_numbers_that_only_count_steps_stay_numbers(times, steps):
    assert times(steps) == steps


@pytest.mark.parametrize("values", [["31/12/23", "15/01/24"], ["311223", "150124"], ["231231", "240115"]])
def test_no_like_is_put_in_the_future_if_another_order_avoids_it(times, values, monkeypatch):
    monkeypatch.setattr("pu_lib.datasets.tables.dates.time", lambda: datetime(2025, 1, 1).timestamp())
    assert times(values) == [datetime(2023, 12, 31), datetime(2024, 1, 15)]


@pytest.mark.parametrize("values", [["25112022", "05012023"], [25112022, 5012023], [11252022, 1052023]])
def test_dates_with_no_separator(times, values):
    assert times(values) == [datetime(2022, 11, 25), datetime(2023, 1, 5)]


@pytest.mark.parametrize(
    ("values", "form", "meant"),
    [
        (["02012023", "01022023"], "%d%m%Y", datetime(2023, 1, 2)),
        ([251122, 50123], "%d%m%y", datetime(2022, 11, 25)),
        (["22/11/25", "23/01/05"], "%y/%m/%d", datetime(2022, 11, 25)),
    ],
)
def test_a_format_that_no_row_settles_must_be_given(times, values, form, meant):
    with pytest.raises(ValueError, match=r"ambiguous.* time_format= \(--time-format\)"):
        times(values)
    assert times(values, time_format=form)[0] == meant


@pytest.mark.parametrize("form", ["%m/%d/%y %H:%M", "%d/%m/%y %H:%M"])
def test_a_year_of_two_digits_is_last(times, form):
    moments = [datetime(1999, 12, 31, 23, 5), *MOMENTS]
    assert times([moment.strftime(form) for moment in moments]) == moments


def test_a_given_format_overrules_the_guess(times):
    assert times(["01/02/2024 13h +0100"], time_format="%d/%m/%Y %Hh %z") == MOMENTS[2:]
    assert times([1122023], time_format="%d%m%Y") == [datetime(2023, 12, 1)]
    assert times([25112022, 0.5], time_format="%s") == [25112022, 0.5]
    for form in "%d/%m/%Y", "dd/mm/yyyy", "%d%d", "%Q", "%", "", "mixed":
        with pytest.raises(ValueError, match=r"line 2: .* is not a date in the format .* time_format="):
            times(["01/13/2024"], time_format=form)
