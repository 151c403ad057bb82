from datetime import UTC, datetime

import pandas as pd
import pytest

from pu_lib import read_interactions

MOMENTS = [datetime(2023, 12, 31, 23, 5), datetime(2024, 1, 2, 0, 30), datetime(2024, 2, 1, 12, 0)]


@pytest.fixture
def times(tmp_path):
    def read(values, name="likes.csv"):
        frame = pd.DataFrame({"user": "u", "item": [f"i{i}" for i in range(len(values))], "when": values})
        (frame.to_excel if name.endswith("xlsx") else frame.to_csv)(tmp_path / name, index=False)
        return read_interactions(tmp_path / name, time_column="when").log["time"].tolist()

    return read


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S.000Z", "%Y/%m/%d %H:%M", "%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M %p",
        "%d.%m.%Y, %H:%M", "%m/%d/%y %H:%M", "%d/%m/%y %H:%M", "%d-%b-%y %H:%M", "%B %d, %Y at %I:%M%p",
        "%A, %dth of %B %Y %H:%M", "%a %b %d %H:%M:%S +0000 %Y", "%a, %d %b %Y %H:%M:%S GMT",
    ],
)  # fmt: skip
def test_every_spelling_gives_the_same_moments(times, form):
    assert times([moment.strftime(form) for moment in MOMENTS]) == MOMENTS


def test_spreadsheet_cells(times):
    assert times(MOMENTS, "likes.xlsx") == MOMENTS


def test_epoch_times_of_any_unit_come_out_in_seconds(times):
    seconds = [int(moment.replace(tzinfo=UTC).timestamp()) for moment in MOMENTS]
    assert times([seconds[0] * 1000, seconds[1], seconds[2] * 10**6]) == seconds
    assert times([str(seconds[0]), "2024-01-02 00:30", "1 Feb 2024 12:00"]) == MOMENTS


def test_zones_are_brought_to_utc(times):
    assert times(["2024-01-01T01:05+02:00", "2024-01-01 19:00:00-0530"]) == MOMENTS[:2]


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
