"""Text is UTF-8, or what its byte-order mark or the user says. Nothing is guessed."""

import codecs

import pytest

from pu_lib import read_interactions


@pytest.fixture
def items(tmp_path):
    def read(content, **options):
        (tmp_path / "likes.csv").write_bytes(content)
        return set(read_interactions(tmp_path / "likes.csv", **options).items)

    return read


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Niño", "cp1252"),
        ("Don’t", "cp1252"),
        ("Łódź", "cp1250"),
        ("Кино", "cp1251"),
        ("七人の侍", "shift_jis"),
    ],
)
def test_another_encoding_is_refused_at_its_first_bad_line_and_read_once_named(
    items, name, encoding, line_end
):
    content = line_end.join(["user,item", "u1,Heat", f"u2,{name}", f"u3,{name}"]).encode(encoding)
    with pytest.raises(ValueError, match='line 3: .*Excel.*"CSV UTF-8".*--encoding cp1252'):
        items(content)
    assert items(content, encoding=encoding) == {"Heat", name}


@pytest.mark.parametrize("mark", [b"", codecs.BOM_UTF8])
def test_one_bad_line_among_good_accents_is_to_be_mended(items, mark):
    content = mark + "user,item\nu1,Léon\nu2,Up\n".encode() + "é,Léon\n".encode("cp1252")
    with pytest.raises(ValueError, match="line 4: .*Mend this line") as refusal:
        items(content)
    assert "cp1252" not in str(refusal.value)


def test_a_line_that_is_utf8_by_chance_does_not_change_the_advice(items):
    assert "之".encode("gbk").decode("utf-8")
    content = ("user,item\nu,之\n" + "u,周杰伦\n" * 40).encode("gbk")
    with pytest.raises(ValueError, match="line 3: .*name its encoding"):
        items(content)


@pytest.mark.parametrize("saved_as", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("named", [None, "cp1252"])
def test_a_byte_order_mark_decides(items, saved_as, named):
    assert items("\ufeffuser,item\nu,Кино\n".encode(saved_as), encoding=named) == {"Кино"}


def test_utf16_that_is_cut_short_is_refused_with_its_line(items):
    with pytest.raises(ValueError, match="line 3: .*UTF-16"):
        items("user,item\nu,Up\nu,Heat".encode("utf-16")[:-1])


@pytest.mark.parametrize(
    ("encoding", "cause"),
    [("ascii", "line 2: .* not text in ascii"), ("klingon", "unknown"), ("hex", "not a text")],
)
def test_a_wrong_name_is_refused(items, encoding, cause):
    with pytest.raises(ValueError, match=cause):
        items("user,item\nu,Léon\n".encode(), encoding=encoding)
