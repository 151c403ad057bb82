import bz2
import csv
import gzip
import io
import logging
import lzma
import re
import subprocess
import sys
import unicodedata
import warnings
import zipfile

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from pu_lib import read_interactions

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
ROWS = [
    ["user", "item", "rating"],
    ["007", "Björk", "4.5"],
    ["7", "NA", "4"],
    ["7", "Tyler, The Creator", "5"],
    ["null", "Björk", "2.5"],
    ["1234567890123456789", 'say "hi"; €5', "3.5"],
]
LIKES = {(user, item) for user, item, rating in ROWS[1:] if rating != "2.5"}


def as_text(rows=ROWS, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


def as_xlsx(*sheets):
    book, file = Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def as_zip(**members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def with_empty_fill(workbook):
    with zipfile.ZipFile(io.BytesIO(workbook)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members["xl/styles.xml"] = members["xl/styles.xml"].replace(b"<fill>", b"<fill/><fill>", 1)
    return as_zip(**members)


@pytest.fixture
def read(tmp_path):
    def pairs(content, name="likes.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        data = read_interactions(tmp_path / name, **options)
        rows, columns = data.matrix.nonzero()
        return set(zip(data.users[rows], data.items[columns], strict=True))

    return pairs


CLEAN = as_text()
AS_PEOPLE_SAVE_IT = {
    "clean.csv": CLEAN,
    "decimal commas.csv": as_text(delimiter=";").replace(".", ","),
    "tabs.tsv": as_text(delimiter="\t"),
    "all quoted.csv": as_text(quoting=csv.QUOTE_ALL),
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "unicode text.txt": as_text(delimiter="\t", lineterminator="\r\n").encode("utf-16"),
    "windows.csv": as_text(lineterminator="\r\n"),
    "old mac.csv": as_text(lineterminator="\r"),
    "header spelling.csv": as_text([[" User ID ", "MOVIE_ID", "Rating "], *ROWS[1:]]),
    "blank rows.csv": as_text([[], ROWS[0], ["", "", ""], *ROWS[1:], []]),
    "title rows.csv": as_text([["Ratings; exported, today"], [], *ROWS]),
    "sep line.csv": "sep=;\n" + as_text(delimiter=";"),
    "repeats.csv": as_text(ROWS + ROWS[1:]),
    "extra columns.csv": as_text([["note", *row[::-1], ""] for row in ROWS]),
    "decomposed accents.csv": CLEAN + unicodedata.normalize("NFD", as_text(ROWS[1:])),
    "no-break spaces.csv": CLEAN.replace("The Creator", "The\xa0Creator"),
    "typed header.inter": as_text(
        [["user_id:token", "item_id:token", "rating:float"], *ROWS[1:]], delimiter="\t"
    ),
    "prefixed rating.csv": as_text([["User-ID", "ISBN", "Book-Rating"], *ROWS[1:]]),
    "double colons.dat": "".join("::".join(row) + "\r\n" for row in ROWS),
    "spaces.txt": as_text(delimiter=" ").replace("\n", " \n"),
    "title in words.csv": "Ratings by user and item\n" + CLEAN,
    "long note.csv": as_text([[*row, "a long text, " * 20_000] for row in ROWS]).replace(
        "a long text, " * 20_000, "note", 1
    ),
    "comments of several lines.csv": as_text(
        [
            [*ROWS[0], "comment"],
            *([*row, "Good\nfunny, warm, short, and true\r\nCPU,RAM"] for row in ROWS[1:]),
        ]
    ),
    "no last newline.csv": CLEAN.rstrip(),
    "likes.csv.gz": gzip.compress(CLEAN.encode()),
    "likes.csv.bz2": bz2.compress(CLEAN.encode()),
    "likes.csv.xz": lzma.compress(CLEAN.encode()),
    "likes.zip": as_zip(**{"likes.csv": CLEAN, "__MACOSX/._likes.csv": "x"}),
    "likes.xlsx": as_xlsx(
        [["Notes"]], [["A title"], [], ROWS[0], *([u, i, float(r)] for u, i, r in ROWS[1:])]
    ),
}


@pytest.mark.parametrize("name", AS_PEOPLE_SAVE_IT)
def test_a_file_as_people_save_it_reads_like_the_clean_one(read, name):
    assert read(AS_PEOPLE_SAVE_IT[name], name, min_rating=3) == LIKES


@given(st.binary(max_size=40))
def test_any_bytes_give_pairs_or_a_message_that_names_the_file(read, content):
    try:
        with warnings.catch_warnings(action="ignore"):
            assert ("a", "b") in read(b"user,item\na,b\n" + content)
    except ValueError as error:
        assert "likes.csv" in str(error)


def test_other_columns_by_name_or_by_number(read):
    named = as_text([["who", "what", "how good"], *ROWS[1:]])
    assert read(named, user_column="who", item_column="What", rating_column="how good", min_rating=3) == LIKES
    assert read(as_text(ROWS[1:]), header=False, rating_column=3, min_rating=3) == LIKES


def test_short_utf8_is_not_taken_for_windows_1252(read):
    assert read("user,item\n0,00€\n") == {("0", "00€")}


def test_bare_quotes_in_a_tsv_are_characters(read):
    assert read('user\titem\n1\t"Weird Al" Yankovic\n') == {("1", '"Weird Al" Yankovic')}


@pytest.mark.parametrize("name", ["rating", "Item-Rating", "stars", "liked"])
def test_ratings_need_a_minimum_and_the_lowest_makes_every_row_a_like(read, name):
    text = CLEAN.replace("rating", name)
    with pytest.raises(
        ValueError, match=r"from 2.5 to 5.* min_rating= \(--min-rating\). With 2.5, every row"
    ):
        read(text)
    assert read(text, min_rating=2.5) == LIKES | {("null", "Björk")}


@pytest.mark.parametrize(
    ("name", "yes", "no"),
    [
        ("liked", "1", "0"),
        ("Liked", "TRUE", "FALSE"),
        ("is_favourite", "x", ""),
        ("thumbs", "1", "-1"),
        ("clicked", "yes", "no"),
        ("rating", "1.0", "0.0"),
        ("plays", "7", "0"),
        ("Quantity", "2", "-6"),
        ("watched", "3", "0"),
        ("purchased", "2024-01-05", ""),
        ("purchased", "Purchased", "Not purchased"),
        ("liked", "WAHR", "FALSCH"),
        ("plays", "3", "NA"),
        ("n_plays", "3", "0"),
        ("label", "1", "0"),
        ("Liked?", "Y", "N"),
    ],
)
def test_a_no_or_a_count_of_0_is_no_like(read, name, yes, no):
    with pytest.warns(UserWarning, match=rf"left out 1 row with no like in '{re.escape(name)}' \(line 3\)"):
        assert read(f"user,item,{name}\nu,a,{yes}\nu,b,{no}\n") == {("u", "a")}


@pytest.mark.parametrize(("yes", "no", "minimum"), [("yes", "no", 1), ("1", "0", 1), ("1", "-1", 0)])
def test_a_minimum_makes_a_no_a_dislike(tmp_path, yes, no, minimum):
    (path := tmp_path / "likes.csv").write_text(f"user,item,liked\nu,a,{yes}\nu,b,{no}\nv,b,{yes}\n")
    assert read_interactions(path, min_rating=minimum).dislikes.toarray().tolist() == [[0, 1], [0, 0]]


@pytest.mark.parametrize(
    ("more", "count"),
    [
        (",a,4\nu,,4\n#N/A,a,4\nu,#REF!,4\nNULL,a,4\n\\N,a,4\n", r"6 rows with no id \(line 7 and on\)"),
        ("Total,,19.5\n", "1 row with a total"),
        ("Grand Total,19.5\n", "1 row with a total"),
        ("Total,5,19.5\nAverage,1,3.9\n", "2 rows with a total"),
        ("---,---,---\n", "1 row with no id"),
        ("Exported on Monday\n", "1 row with no id"),
        ("u,a,\n", "1 row with no rating"),
        (CLEAN, "1 row with a repeated header"),
        ("\ufeff" + as_text(quoting=csv.QUOTE_ALL), "1 row with a repeated header"),
    ],
)
def test_a_row_that_cannot_be_a_like_is_left_out_and_counted(read, more, count):
    with pytest.warns(UserWarning, match=f"left out {count}") as caught:
        assert read(CLEAN + more, min_rating=3) == LIKES
    assert [warning.filename for warning in caught] == [__file__]


def test_a_workbook_s_error_is_no_id(read):
    with pytest.warns(UserWarning, match=r"no id \(line 3\)"):
        assert read(as_xlsx([["user", "item"], ["a", "b"], ["a", "#N/A"]]), "likes.xlsx") == {("a", "b")}


@pytest.mark.parametrize("label", ["Total", "Subtotal:", "Sum"])
@pytest.mark.parametrize("header", ["user,item,plays", "item,user,plays"])
def test_a_total_for_each_user_or_item_is_left_out(read, header, label):
    with pytest.warns(UserWarning, match="2 rows with a total"):
        pairs = read(f"{header}\na,x,2\na,y,3\na,{label},5\nb,x,1\nb,{label},1\n")
    assert set(map(frozenset, pairs)) == {frozenset("ax"), frozenset("ay"), frozenset("bx")}


def test_a_band_called_total_may_have_several_fans(read):
    assert len(read("user,item\na,Abba\na,Total\nb,Blur\nb,Total\nc,Abba\nc,Blur\n")) == 6


def test_a_band_may_be_called_total(read):
    assert len(read("item,user\nTotal,u1\nAbba,u1\nTotal,u2\nTotal,u3\n")) == 4


def test_whole_numbers_saved_as_decimals_are_the_same_ids(read):
    assert read("user,item\n1,2.0\n1.0,Up\n007,2\n7.0,2\n") == {
        ("1", "2.0"),
        ("1", "Up"),
        ("007", "2"),
        ("7", "2"),
    }


def test_the_logger_says_what_was_read(read, caplog):
    with caplog.at_level(logging.INFO, "pu_lib"):
        read("Export\n" + CLEAN + as_text(ROWS[1:2]), min_rating=3)
    assert caplog.messages == [
        "Read 6 rows from likes.csv (comma-separated, utf-8; user = 'user', item = 'item', rating = 'rating'). "
        "Skipped 1 row above the header. Noted 1 row under the minimum rating as dislikes. "
        "Merged 1 repeated pair. Kept 4 likes of 4 items by 3 users."
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("grid.csv", "Survey\nTime;Name;A;B;C\n10:00;007;5;;2\n10:03;7;;4;\n"),
        ("grid.csv", ",A,B,C\n007,5,,2\n7,,4,\n"),
        ("grid.xlsx", as_xlsx([["user", "A", "B", "C"], ["007", 5, None, 2], ["7", None, 4]])),
        (
            "likes.jsonl",
            '{"user": "007", "item": "A"}\n{"user": "007", "item": "C"}\n{"user": "7", "item": "B"}',
        ),
        (
            "likes.json",
            '[{"user": "007", "item": "A"}, {"user": "007", "item": "C"}, {"user": "7", "item": "B"}]',
        ),
    ],
    ids=lambda value: value[:10] if isinstance(value, str) else "",
)
def test_another_shape_is_named_with_a_line_of_pandas_that_works(read, tmp_path, monkeypatch, name, content):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError, match="is JSON" if "json" in name else "like a grid") as refusal:
        read(content, name)
    eval(str(refusal.value).partition("with pandas: ")[2], {"pd": pd})
    reshaped = read((tmp_path / "table.csv").read_bytes(), min_rating=None if "json" in name else 1)
    assert reshaped == {("007", "A"), ("007", "C"), ("7", "B")}


def test_a_notebook_shows_a_refusal_with_no_traceback(tmp_path):
    (tmp_path / "likes.csv").write_text("user,thing\nu,a\n")
    cell = "from pu_lib import read_interactions; read_interactions('likes.csv')"
    command = [sys.executable, "-m", "IPython", "--ipython-dir", str(tmp_path), "-c", cell]
    shown = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert (
        "ValueError: likes.csv, line 1: the header has no item column" in shown and "Traceback" not in shown
    )


BROKEN = {
    "it is empty": "",
    "line 1: no header names a user and an item column. This row reads ..1., .2.": "1,2,3,4,5\n4,5,6,7,8\n",
    "line 1: there are no rows": "user,item,rating\n",
    "line 1: no header names": "who,what\n1,2\n",
    "line 1: 'user' and 'user_id' could each": "user,user_id,item\n1,2,3\n4,2,3\n",
    "line 1: the header has no rating column": "user,item\n1,2\n",
    "line 3: this row has 4 fields": "user,item,rating\n1,a,4\n1,b,4,5\n",
    "line 3: this row has 2 fields": "user,item,rating\n1,a,4\n1,b",
    "nothing is left after 1 row with no id": "user,item,rating\n1,,4\n",
    "line 3: each user is named only once": "user,item,rating\n1,a,4\n,b,4\n2,a,4\n,c,4\n",
    "line 3: each item is named only once": "item,user,rating\na,1,4\n,2,4\nb,1,4\n,3,4\n",
    "line 3: this row has 1 fields": "user,item,rating\n1,a,4\n2;b;4\n",
    "line 4: this row has 2 fields": 'user,item,rating,note\n1,a,4,"x\ny"\n2,b\n',
    "line 5: 'bad' in column 'rating' is not": 'user,item,rating,note\n1,a,4,"x\ny"\n\n2,b,bad,\n',
    "line 2: 'good' in column 'rating' is not": "user,item,rating\n1,a,good\n",
    "line 2: '1.234' in column 'rating' is ambiguous": "user;item;rating\n1;a;1.234\n",
    "line 2: a double quote is not closed": 'user,item,rating\n1,"a,4\n2,b,4\n',
    "line 2: '1.23457E\\+18' in column 'user' is a long id": "user,item,rating\n1.23457E+18,a,4\n",
    "No row has a rating of 3": "user,item,rating\n1,a,2\n",
    "not text": bytes(range(256)),
}


@pytest.mark.parametrize("cause", BROKEN)
def test_a_broken_file_gets_its_name_line_and_cause(read, cause):
    with pytest.raises(ValueError, match=f"likes.csv.*{cause}"):
        read(BROKEN[cause], min_rating=3)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("cut.csv.gz", gzip.compress(CLEAN.encode())[:-9], "damaged"),
        ("renamed.xlsx", CLEAN, "damaged"),
        ("two.zip", as_zip(a=CLEAN, b=CLEAN), "2 files"),
        ("two.xlsx", as_xlsx(ROWS, ROWS), "each hold such a table"),
        ("style.xlsx", with_empty_fill(as_xlsx(ROWS)), "save it again"),
        ("long.csv.gz", gzip.compress(b"," * 11_000_000), "line 1.*10,000,000 characters"),
        (
            "tall.csv.gz",
            gzip.compress(b'user,item\n"' + (b"," * 999 + b"\n") * 11_000),
            "line 2.*10,000,000 char",
        ),
        ("wide.csv", "user,item\n" + "," * 20_000, "line 2.*16,384 fields"),
        ("blank.csv.gz", gzip.compress(b"\n" * 1_100_000), "line 1.*blank rows"),
        ("rounded.xlsx", as_xlsx([["user", "item"], [1234567890123456789, "a"]]), "line 2.*rounded"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_broken_container(read, name, content, cause):
    with pytest.raises(ValueError, match=f"{name}.*{cause}"):
        read(content, name)


@pytest.mark.parametrize(("name", "pack"), [("big.csv", bytes), ("big.csv.gz", gzip.compress)])
def test_a_file_past_the_limit_is_refused_even_if_packed_small(read, monkeypatch, name, pack):
    monkeypatch.setattr("pu_lib.datasets.tables.files.MAX_BYTES", 1_000_000)
    with pytest.raises(ValueError, match="over 1 MB"):
        read(pack(b"user,item\n" + b"1,2\n" * 300_000), name)


def test_the_order_of_rows_does_not_change_the_order_of_ids(tmp_path):
    for name, rows in {"a.csv": ROWS[1:], "b.csv": ROWS[:0:-1]}.items():
        pd.DataFrame(rows).iloc[:, :2].to_csv(tmp_path / name, header=["user", "item"], index=False)
    first, second = (read_interactions(tmp_path / name) for name in ("a.csv", "b.csv"))
    assert first.users.equals(second.users) and first.items.equals(second.items)


THREE = {("u1", "i1"), ("u2", "i2"), ("u3", "i3")}
STRAY_QUOTES = [
    'user,item,note\nu1,i1,"so good\nu2,i2,ok\nu3,i3,a 12"\n',
    'user,item,note\nu1,i1,"so good\nu2,i2,a 12"\nu3,i3,ok\n',
    'user,note,item\nu1,"so good,i1\nu2,ok,i2\nu3,a 12",i3\n',
    'note,user,item\n"so good,u1,i1\nok,u2,i2\na 12",u3,i3\n',
    'user,item,a,b\nu1,i1,"so,good\nu2,i2,ok,ok\nu3,i3,a,12"\n',
    'user, item, note\nu1, i1, "so good\nu2, i2, ok\nu3, i3, a 12"\n',
    'user,item,note\ru1,i1,"so good\ru2,i2,ok\ru3,i3,a 12"\r',
]


@pytest.mark.parametrize("text", STRAY_QUOTES)
def test_stray_quotes_lose_no_row(read, text):
    assert read(text.replace(",", "\t")) == THREE
    with pytest.raises(ValueError, match="line 2: .*double quote"):
        read(text)


@pytest.mark.parametrize("separator", ",\t")
def test_a_comment_of_several_lines_may_stand_in_any_column(read, separator):
    for place in range(3):
        rows = [["user", "item"], *map(list, sorted(THREE))]
        for row in rows:
            row.insert(place, "note" if row is rows[0] else "Well, yes\nfunny, warm, and short\nindeed")
        assert read(as_text(rows, delimiter=separator)) == THREE


@pytest.mark.parametrize(
    "pattern",
    [
        "u#,i#,Comedy|Kids",
        "u#|i#|Comedy,Kids",
        "u#;i#;4,5",
        "u#::i#::5::97830",
        " u#  i# 5 ",
        "u#\ti#\ta,b,c;d",
        "u#, i#, a|b",
    ],
)
def test_without_a_header_the_file_s_own_separator_is_found(read, pattern):
    assert read("".join(pattern.replace("#", n) + "\n" for n in "123"), header=False) == THREE


@pytest.mark.parametrize(
    ("pattern", "separator"), [("u#,i#,a|b|c|d", ","), ("u# i# 4,5", "space"), ("u#;i#;a,b,c", "semicolon")]
)
def test_two_possible_separators_need_the_option(read, pattern, separator):
    text = "".join(pattern.replace("#", n) + "\n" for n in "123")
    with pytest.raises(ValueError, match="separator="):
        read(text, header=False)
    assert read(text, header=False, separator=separator) == THREE


def test_names_with_spaces_are_not_split_at_them(read):
    assert read("Ann Lee,The Wall\nBo Li,Kid A\n", header=False) == {
        ("Ann Lee", "The Wall"),
        ("Bo Li", "Kid A"),
    }


@pytest.mark.parametrize("first", ["who,what", "user,item"])
def test_a_header_is_not_read_as_data(read, first):
    with pytest.raises(ValueError, match=r"line 1: .* looks like a header"):
        read(f"{first}\n1,2\n3,4\n", header=False)


def test_low_ratings_are_dislikes_and_may_be_strengths_too(tmp_path):
    (path := tmp_path / "likes.csv").write_text("a,x,5\na,y,0\nb,y,4\nb,z,1\n")
    data = read_interactions(path, header=False, rating_column=3, strength_column=3, min_rating=4)
    assert data.strengths.toarray().tolist() == [[5, 0], [0, 4]]
    assert data.dislikes.toarray().tolist() == [[0, 1], [0, 0]]
    with pytest.raises(ValueError, match="has 0 in row 2"):
        read_interactions(path, header=False, rating_column=3, strength_column=3, min_rating=0)
    with pytest.warns(UserWarning, match="1 row with no like"):
        assert read_interactions(path, header=False, strength_column=3).strengths.data.tolist() == [5, 4, 1]
