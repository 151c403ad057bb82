import pytest

from pu_lib import read_interactions

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.fixture
def read(tmp_path):
    def likes(*lines, **options):
        (tmp_path / "likes.csv").write_text("\n".join(lines))
        return read_interactions(tmp_path / "likes.csv", **options)

    return likes


@pytest.mark.parametrize(
    ("header", "taken"),
    [
        ("userId,title,movieId,stars", "userId movieId stars"),
        ("user,title,isbn", "user isbn"),
        ("user,song,song_id", "user song_id"),
        ("username,member_id,item", "member_id item"),
        ("customer,customer_id,item", "customer_id item"),
        ("Member,Title", "Member Title"),
        ("user,item,plays,imdb_rating", "user item plays"),
        ("user,item,weight,my_rating,imdb_rating", "user item my_rating"),
        ("user,item,plays,score", "user item score"),
        ("user,item,avg_rating,age_rating,beverage_rating", "user item beverage_rating"),
        ("users,items,ratings", "users items ratings"),
        ("user_ids,movies", "user_ids movies"),
    ],
)
def test_the_columns_that_a_header_means(read, header, taken):
    """The first row is a like only if the right three columns are taken."""
    names, (user, item, *rating) = header.split(","), taken.split()
    liking = [f"a {name}" if name in (user, item) else "5" if [name] == rating else "1" for name in names]
    data = read(header, ",".join(liking), ",".join("2" * len(names)), min_rating=4 if rating else None)
    assert data.matrix[data.users.get_loc(f"a {user}"), data.items.get_loc(f"a {item}")] == 1


@pytest.mark.parametrize(
    ("header", "options", "missing", "present"),
    [
        ("user;thing", {}, "item column.* item_column=", "user_column"),
        ("who;title", {}, "user column.* user_column=", "item_column"),
        ("who;what", {"user_column": "who", "item_column": "wat"}, "column 'wat'", "user_column"),
    ],
)
def test_only_the_missing_column_is_named(read, header, options, missing, present):
    with pytest.raises(ValueError, match=f"line 2: the header has no {missing}") as refusal:
        read("Loans, by day", header, "u;a", **options)
    assert present not in str(refusal.value)


def test_a_summary_in_the_plural_is_no_header(read):
    assert read("Users,Items", "1,1", "user,item", "u,i").items.tolist() == ["i"]
