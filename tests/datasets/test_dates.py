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


def test_spreadsheet_cells(times):
    assert times(MOMENTS, "likes.xlsx") == MOMENTS


def test_epoch_times_of_any_unit_come_out_in_seconds(times):
    seconds = [int(moment.replace(tzinfo=UTC).timestamp()) for moment in MOMENTS]
    with pytest.warns(UserWarning, match="mix units"):
        assert times([seconds[0] * 1000, seconds[1], seconds[2] * 10**6]) == seconds
    assert times([str(seconds[0]), "2024-01-02 00:30", "1 Feb 2024 12:00"]) == MOMENTS


def test_zones_are_brought_to_utc(times):
    assert times(["2024-01-01T01:05+02:00", "2024-01-01 19:00:00-0530"]) == MOMENTS[:2]
    assert times(["2024/01/01 12:05:00 AM GMT+1", "2024/01/02 6:00:00 AM GMT+5:30"]) == MOMENTS[:2]


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (["01/01/2024", "01/02/2024"], "line 3: .* ambiguous: it may be 2024-01-02 or 2024-02-01"),
        (["24/01/15", "24/02/16"], "line 2: .* ambiguous"),
        (["13/01/2024", "01/13/2024"], "line 3: .* another order"),
        (["2024-01-01", "2024-02-30"], "line 3: .* not a date"),
        (["2024-01-01", "2024-01-01 25:00"], "line 3: .* not a date"),
        (["2024-01-01", "today"], "line 3: .* not a date"),
        (["2024-01-01", "45292"], "line 3: .* not a date"),
        (["1700000000", ""], "line 3: the time is empty"),
        (["1.70407E+12"], "line 2: .* rounded"),
    ],
)
def test_a_doubtful_date_is_refused_with_its_line(times, values, cause):
    with pytest.raises(ValueError, match=cause):
        times(values)


def test_one_unit_serves_a_whole_column(times):
    assert times([9 * 10**10, 17 * 10**11]) == [9 * 10**7, 17 * 10**8]
    assert times(["1,200", "950", "1,234,567"]) == [1200, 950, 1234567]
    for numbers in [3, 10000101], [41001, 41002], [1012023120000]:
        assert times(numbers) == [number / 1000 if number > 1e12 else number for number in numbers]


@pytest.mark.parametrize("values", [["25112022", "05012023"], [25112022, 5012023], [11252022, 1052023]])
def test_dates_with_no_separator(times, values):
    assert times(values) == [datetime(2022, 11, 25), datetime(2023, 1, 5)]


@pytest.mark.parametrize(
    ("values", "kept", "form", "meant"),
    [
        (["02012023", "01022023"], 2012023, "%d%m%Y", datetime(2023, 1, 2)),
        ([251122, 50123], 251122, "%d%m%y", datetime(2022, 11, 25)),
        (["22/11/25", "23/01/05"], datetime(2025, 11, 22), "%y/%m/%d", datetime(2022, 11, 25)),
    ],
)
def test_a_format_that_no_row_settles_keeps_its_reading_with_a_warning(times, values, kept, form, meant):
    with pytest.warns(UserWarning, match="time_format="):
        assert times(values)[0] == kept
    assert times(values, time_format=form)[0] == meant


@pytest.mark.parametrize("form", ["%m/%d/%y %H:%M", "%d/%m/%y %H:%M"])
def test_a_year_of_two_digits_is_last(times, form):
    moments = [datetime(1999, 12, 31, 23, 5), *MOMENTS]
    assert times([moment.strftime(form) for moment in moments]) == moments


def test_one_mistyped_date_does_not_make_numbers_of_the_rest_in_silence(times):
    with pytest.warns(UserWarning, match="ordered as numbers, but may be dates"):
        times(["25112022", "05012023", "31022023"])


def test_a_given_format_overrules_the_guess(times):
    assert times(["01/02/2024 13h +0100"], time_format="%d/%m/%Y %Hh %z") == MOMENTS[2:]
    assert times([1122023], time_format="%d%m%Y") == [datetime(2023, 12, 1)]
    assert times([25112022], time_format="%s") == [25112022]
    for form in "%d/%m/%Y", "dd/mm/yyyy", "%d%d", "%Q", "%", "":
        with pytest.raises(ValueError, match=r"line 2: .* does not fit .* time_format="):
            times(["01/13/2024"], time_format=form)
