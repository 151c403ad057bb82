"""A table that is saved in any ordinary form reads back as the same table."""

import csv
import gzip
import io
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from pu_lib import read_interactions

pytestmark = pytest.mark.filterwarnings("ignore:likes.* left out")
NAMES = [
    ["user", "item", "rating", "plays", "date"],
    ["User ID", "MOVIE_ID", "Stars", "Play Count", "Timestamp"],
    ["customer", "Title", "my_rating", "quantity", "rated_at"],
]
DATES = [
    lambda moment: moment.isoformat(),
    lambda moment: (moment + timedelta(hours=2)).strftime("%Y-%m-%d %H:%M:%S+02:00"),
    lambda moment: moment.strftime("%d.%m.%Y %H:%M"),
    lambda moment: moment.strftime("%m/%d/%Y %I:%M %p"),
    lambda moment: moment.strftime("%B %d, %Y %H:%M"),
    lambda moment: moment.strftime("%Y%m%d%H%M%S"),
    lambda moment: round(moment.replace(tzinfo=UTC).timestamp()),
    lambda moment: round(moment.replace(tzinfo=UTC).timestamp() * 1000),
    lambda moment: (moment - datetime(1899, 12, 30)) / timedelta(days=1),
]
FIRST = {("ann", "Björk"): (4.5, 1200, datetime(2023, 12, 31, 23, 5))}  # its date settles day and month
awkward = st.text("abZ07 ,;|\"'$=", min_size=1, max_size=6).map(lambda text: f"i{text}".strip())
ids = awkward | st.sampled_from(["007", "7", "NA", "Léon", "Tyler, The Creator"])
minutes = st.integers(0, 2_000_000).map(lambda n: datetime(2020, 1, 1) + timedelta(minutes=n))
values = st.tuples(st.integers(2, 10).map(lambda n: n / 2), st.integers(1, 2_000_000), minutes)


def as_workbook(rows):
    book, file = Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


@given(st.dictionaries(st.tuples(ids, ids), values, max_size=8), st.data())
def test_any_ordinary_form_gives_the_same_table(tmp_path, table, data):
    def one_of(*choices):
        return data.draw(st.sampled_from(choices))

    table, names, spell_date = FIRST | table, one_of(*NAMES), one_of(*DATES)
    ending, marks = one_of(".csv", ".txt", ".csv.gz", ".xlsx"), one_of((".", ""), (".", ","), (",", "."))
    rows = [
        [*pair, str(rating).replace(".", marks[0]), f"{plays:,}".replace(",", marks[1]), spell_date(moment)]
        for pair, (rating, plays, moment) in table.items()
    ]
    rows += one_of([], [[]], [names], [["Total", "", "", "99", ""]], [["", "x", *rows[0][2:]]])
    order = data.draw(st.permutations(range(5)))
    rows = one_of([], [["Our export"], []]) + [[row[i] for i in order if row] for row in [names, *rows]]
    encoding = one_of("utf-8", "utf-8-sig", "utf-16", "cp1252")
    if ending == ".xlsx":
        content = as_workbook(rows)
    else:
        dialect = {"delimiter": one_of(*",;\t|"), "lineterminator": one_of("\n", "\r\n", "\r")}
        csv.writer(
            text := io.StringIO(), quoting=one_of(csv.QUOTE_MINIMAL, csv.QUOTE_ALL), **dialect
        ).writerows(rows)
        content = text.getvalue().encode(encoding)
    (path := tmp_path / f"likes{ending}").write_bytes(gzip.compress(content) if "gz" in ending else content)

    named = "cp1252" if encoding == "cp1252" else None
    log = read_interactions(path, min_rating=3, strength_column=names[3], need_time=True, encoding=named).log
    found = {
        (row.user, row.item): (row.like, row.like and row.strength, row.time) for row in log.itertuples()
    }
    assert found == {pair: (r >= 3, r >= 3 and plays, moment) for pair, (r, plays, moment) in table.items()}
