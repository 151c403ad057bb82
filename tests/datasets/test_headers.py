import warnings

import pytest

from pu_lib import read_interactions

# The header, with ! on a column that has a blank cell; what a78b13c took; what 98d0c2e took; what is taken now.
CHOICES = [
    ("user,item,rating", "user item rating", "user item rating", "user item rating"),
    ("userId,title,movieId,stars", "userId movieId stars", "userId movieId stars", "userId movieId stars"),
    ("user,product,sku,asin", "user product", "", "user product"),
    ("user,title,ISBN,ISBN13", "user title", "", "user title"),
    ("user,title,isbn!", "user title", "", "user title"),
    ("user,title,isbn", "user title", "user isbn", "user isbn"),
    ("user,artist,track_id", "user artist", "user track_id", "user track_id"),
    ("user,song,song_id", "user song", "user song_id", "user song_id"),
    ("user,song,album_id", "user song", "user album_id", "user song"),
    ("uid,track,artist,album_id", "", "uid album_id", "uid track"),
    ("user,song!,album_id", "", "user album_id", "user album_id"),
    ("user,product,business_id", "user product", "user business_id", "user product"),
    ("username,member_id,item", "username item", "member_id item", "member_id item"),
    ("username,uid!,item", "username item", "", "username item"),
    ("customer_id,reviewer_id,item", "customer_id item", "", "customer_id item"),
    ("customer,customer_id,item", "", "customer_id item", "customer_id item"),
    ("username,uid,book,sku,asin", "username book", "", "username book"),
    ("user,item,plays,imdb_rating", "user item plays", "user item imdb_rating", "user item imdb_rating"),
    ("user,item,plays,imdb_rating!", "user item plays", "", "user item plays"),
    ("user,item,weight,my_rating,imdb_rating", "user item weight", "", "user item weight"),
    ("user,item,plays,score", "", "user item score", "user item score"),
    ("user,item,plays,property_rating", "user item plays", "user item plays", "user item plays"),
    ("user,item,property_rating", "", "", "user item property_rating"),
    ("user,item,avg_rating,age_rating,beverage_rating", "", "", "user item beverage_rating"),
    ("users,items,ratings", "", "", "users items ratings"),
    ("user_ids,movies", "", "", "user_ids movies"),
    ("user,items,title", "user title", "user title", "user title"),
]


@pytest.mark.parametrize(("header", "first", "second", "now"), CHOICES, ids=[row[0] for row in CHOICES])
def test_a_header_that_a_release_read_still_reads_and_names_the_other_choice(
    tmp_path, header, first, second, now
):
    """The first row is a like only if the right three columns are taken."""
    names, (user, item, *rating) = header.replace("!", "").split(","), now.split()
    liking = [f"a {name}" if name in (user, item) else "5" if [name] == rating else "1" for name in names]
    other = ["" if name.endswith("!") else "1" for name in header.split(",")]
    (path := tmp_path / "likes.csv").write_text("\n".join(map(",".join, [names, liking, other])))
    with warnings.catch_warnings(record=True, action="always") as caught:
        data = read_interactions(path, min_rating=4 if rating else None)
    assert data.matrix[data.users.get_loc(f"a {user}"), data.items.get_loc(f"a {item}")] == 1
    said = " ".join(str(warning.message) for warning in caught)
    assert all(repr(name) in said for name in {*first.split(), *second.split()} - set(now.split()))
    if first == second:
        assert not said


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["song", "album_id"])
def test_a_named_column_is_taken_without_a_word(tmp_path, name):
    (path := tmp_path / "likes.csv").write_text("user,song,album_id\nu,a song,a album_id\n")
    assert read_interactions(path, item_column=name).items.tolist() == [f"a {name}"]


def test_a_summary_in_the_plural_is_no_header(tmp_path):
    (path := tmp_path / "likes.csv").write_text("Users,Items\n1,1\nuser,item\nu,i\n")
    assert read_interactions(path).items.tolist() == ["i"]
