import pandas as pd
import pytest

from pu_lib import Interactions, LSSVMRecommender, read_items

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
MOVIES = """movieId,title,genres
1,"Lion, The (1994)",Comedy|Kids
2,Song,Drama
03,Heat (1995),Drama|Comedy
4,,(no genres listed)
"""
FLAGS = {"1": [1, 0, 1], "2": [0, 1, 0], "03": [1, 1, 0], "4": [0, 0, 0]}
BARE = "1::Lion, The (1994)::Comedy|Kids\n2::Song::Drama\n03::Heat (1995)::Drama|Comedy\n4::::\n"


@pytest.fixture
def read(tmp_path):
    def items(text, **options):
        (tmp_path / "items.csv").write_text(text, encoding="utf-8")
        return read_items(tmp_path / "items.csv", **options)

    return items


@pytest.mark.parametrize(
    "text",
    [
        MOVIES,
        "My movies,,\n\n" + MOVIES,
        MOVIES + MOVIES.partition("\n")[2],
        MOVIES.replace("\n1,", "\n1.0,"),
        MOVIES.replace("Comedy|Kids", '"comedy, Kids"').replace("Drama|Comedy", "\"['Drama', 'Comedy']\""),
        MOVIES.replace("Drama|Comedy", "\uff24rama|Comedy."),
        MOVIES.replace("movieId", "Nummer"),
        BARE,
        MOVIES.replace("movieId", ""),
        MOVIES.replace("movieId,title", '"","title"'),
        "".join(f",{line}\n" for line in MOVIES.replace("movieId", "Nummer").splitlines()),
        MOVIES.replace("Comedy|Kids", """"[{'id': 3, 'name': 'Comedy'}, {'name': 'Kids', 'id': 4}]\"""")
        .replace("Drama|Comedy", """"[{""name"": ""Drama""}, {""name"": ""Comedy""}]\"""")
        .replace("Song,Drama", "Song,[{'name': 'Drama'}]")
        .replace("(no genres listed)", "[]"),
    ],
)
def test_titles_and_genres_as_people_save_them(read, text):
    items = read(text, known_items=["1", "03", "9"])
    assert items.titles.to_dict() == {"1": "Lion, The (1994)", "2": "Song", "03": "Heat (1995)", "4": "4"}
    assert items.features.sort_index(axis=1, key=lambda names: names.str.lower()).T.to_dict("list") == FLAGS
    assert "2 of the 3 liked items" in items.description


def test_only_categories_flags_and_binned_numbers_are_features(read):
    rows = range(50)
    frame = pd.DataFrame(
        {
            "id": [f"a{i}" for i in rows],
            "name": [f"Artist {i}" for i in rows],
            "url": [f"http://example.org/{i % 2}" for i in rows],
            "labelId": [i % 3 for i in rows],
            "about": [f"Words on number {i}" for i in rows],
            "country": [["Peru", "Mali", ""][i % 3] for i in rows],
            "live": [i % 2 == 0 for i in rows],
            "year": [1900 + 2 * i for i in rows],
        }
    )
    items = read(frame.to_csv(sep="\t"))
    assert items.features.columns[:4].tolist() == [
        "country: Mali",
        "country: Peru",
        "live",
        "year: 1900 to 1918",
    ]
    assert items.features.sum().tolist() == [17, 17, 25, 10, 10, 10, 10, 10]
    assert "Left out 'url' (URLs), 'labelId' (ids), 'about' (free text)." in items.description


def test_a_file_of_titles_alone_has_no_features(read):
    items = read('id\tname\n1\t"Weird Al" Yankovic\n2\tBjo\u0308rk\n')
    assert items.titles.tolist() == ['"Weird Al" Yankovic', "Björk"] and items.features.shape == (2, 0)


def test_likes_may_name_their_items_by_title(read):
    items = read(MOVIES.replace("4,,", "4,Up,"), known_items=["Song", "Up", "2"])
    assert items.titles is None and items.features.loc["Song", "genres: Drama"] == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (MOVIES.replace("\n1,", "\nm1,"), "none of its ids .*'m1'"),
        (MOVIES + "2,Song,War\n", "line 6: the item '2' is on line 3 too"),
        ("id\n1\n2\n", "do not split"),
    ],
)
def test_a_refusal_names_its_cause(read, text, cause):
    with pytest.raises(ValueError, match=f"items.csv.*{cause}"):
        read(text, known_items=["1"])


@pytest.mark.parametrize("kind", [int, str])
@pytest.mark.parametrize("genres", ["xyyx", "xxxx"])
def test_features_go_straight_into_fit_whatever_the_type_of_the_ids(tmp_path, kind, genres):
    data = Interactions.from_frame(pd.DataFrame({"user": list("aabb"), "item": map(kind, [1, 2, 2, 3])}))
    rows = "".join(f"{i},Film {i},{genre}\n" for i, genre in enumerate(genres, 1))
    (tmp_path / "items.csv").write_text("id,title,genre\n" + rows)
    items = read_items(tmp_path / "items.csv", known_items=data.items)
    lists = LSSVMRecommender(1, 1).fit(data, items.features).recommend("a")
    assert sorted(items.titles[lists["item"]]) == ["Film 3", "Film 4"]


def test_records_with_no_name_are_left_out(read):
    assert "'cast' (records with no name)" in read("id,cast\n1,[{'n': 1}]\n2,[{'n': 2}]\n").description


TWO_IDS = "id,course_id,title\n1,3,C\n2,2,B\n3,1,A\n"


def test_of_two_id_columns_the_likes_own_is_taken_and_otherwise_both_are_named(read):
    assert read(TWO_IDS, known_items=pd.Series(["1", "2"], name="Course ID")).titles["1"] == "A"
    assert read(TWO_IDS, known_items=["1", "2"], id_column="course_id").titles["1"] == "A"
    with pytest.raises(
        ValueError, match=r"'id' and 'course_id' could each .* id_column= \(--items-id-column\)"
    ):
        read(TWO_IDS, known_items=["1", "2"])


def test_a_column_of_the_same_name_that_holds_few_of_the_items_is_passed_over(read):
    text = "id,book_id,title\n1,70,A\n2,80,B\n3,1,C\n"
    assert read(text, known_items=pd.Index(["1", "2", "3"], name="book_id")).titles["1"] == "A"


@pytest.mark.parametrize("header", [",movieId,title", ",Nummer,title"])
def test_row_numbers_are_not_taken_for_ids(read, header):
    assert read(f"{header}\n0,1,A\n1,2,B\n2,7,C\n", known_items=["0", "1", "2"]).titles["1"] == "A"


def test_the_title_goes_with_the_id(read):
    rows = "\n1,Abba,A\n2,Abba,B\n"
    for header in "track_id,artist_name,track_name", "track_id,artist_name,track", "x_id,artist,x_title":
        assert read(header + rows).titles.tolist() == ["A", "B"]
    with pytest.raises(
        ValueError, match="(?s)'artist_name' and 'track_name' could each.*-title-column track_name"
    ):
        read("id,artist_name,track_name" + rows)
    assert read("id,artist_name,track_name" + rows, title_column="track_name").titles.tolist() == ["A", "B"]


def test_two_columns_of_ids_are_a_doubt_with_no_likes_to_settle_it(read):
    with pytest.raises(ValueError, match="'id' and 'book_id' could each hold the ids"):
        read("id,book_id,title\n1,70,A\n2,80,B\n")


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["1,000 - 5,000", "10,000+"], ["1,000 - 5,000", "10,000+"]),
        (["1,5 kg", "2,5 kg"], ["1,5 kg", "2,5 kg"]),
        (["80s,90s", "90s, 1,000+ fans"], ["1,000+ fans", "80s", "90s"]),
        (["3,17,40", "3,5,17"], ["17", "3", "40", "5"]),
    ],
)
def test_a_comma_within_a_number_parts_no_labels(read, cells, labels):
    rows = "".join(f'{number},"{cell}"\n' for number, cell in enumerate(cells * 2))
    assert read("id,size\n" + rows).features.columns.tolist() == [f"size: {label}" for label in labels]


def test_columns_are_chosen_by_name_or_by_number(read):
    rows = "Heat,x,a1\nUp,y,a2\n"
    for text, columns in ("Films\nwie,was,nr\n" + rows, ("Nr", "wie")), (rows, (3, 1)), (rows, ("3", "1")):
        items = read(text, id_column=columns[0], title_column=columns[1])
        assert items.titles.to_dict() == {"a1": "Heat", "a2": "Up"}
    for options in {"id_column": "isbn"}, {"id_column": 0}, {"title_column": 9}:
        with pytest.raises(ValueError, match=r"no column .*'movieId', 'title', 'genres'"):
            read(MOVIES, **options)
    with pytest.raises(ValueError, match="of their own"):
        read(MOVIES, title_column="movieId")


@pytest.mark.parametrize(("listed", "liked"), [("195", "0195"), ("0195", "195")])
def test_an_id_that_lost_its_zeros_is_refused(read, listed, liked):
    with pytest.raises(ValueError, match=f"'{listed}' in the table of items is '{liked}' in the likes"):
        read(f"isbn,title\n{listed},A\n04X,B\n", known_items=[liked, "04X"])
    assert len(read("isbn,title\n195,A\n0195,B\n", known_items=[liked]).titles) == 2


@pytest.mark.parametrize(
    ("more", "count"),
    [
        ("Total,,\n", "a total"),
        ("Total,4,3\n", "a total"),
        (",Up,War\n", "no id"),
        ("Source: our shop,,\n", "no id"),
        ("```\n", "no id"),
        (MOVIES, "a repeated header"),
    ],
)
def test_a_row_that_is_no_item_is_left_out_and_counted(read, more, count):
    with pytest.warns(UserWarning, match=rf"left out 1 row with {count} \(line 6\)"):
        assert read(MOVIES + more, known_items=["1"]).titles.index.tolist() == ["1", "2", "03", "4"]


def test_a_liked_item_may_be_called_total(read):
    assert "Total" in read("name,genre\nAbba,Pop\nTotal,Soul\n", known_items=["Total"]).features.index


@pytest.mark.parametrize(
    "name",
    [
        "avg_rating",
        "numVotes",
        "Ratings Count",
        "playcount",
        "popularity",
        "count",
        "Times borrowed",
        "units_sold",
    ],
)
def test_a_column_that_sums_up_the_ratings_is_no_feature_unless_kept(read, name):
    text = f"id,{name}\na,4.5\nb,2\nc,4.5\n"
    items = read(text)
    assert items.features.shape == (3, 0)
    assert f"{name!r} (it seems to count or average the ratings; keep= (--items-keep)" in items.description
    assert read(text, keep=name).features[f"{name}: 4.5"].tolist() == [1, 0, 1]


@pytest.mark.parametrize(
    "column", ["start_year,1990,2001", "page_count,90,300", "rating,PG,R", "display,5,7", "sale_price,5,7"]
)
def test_a_column_that_only_sounds_like_one_is_a_feature(read, column):
    assert read("id,{0}\na,{1}\nb,{2}\nc,{1}\n".format(*column.split(","))).features.shape == (3, 2)


@pytest.mark.parametrize("price", ["$4.5", "4.5 €", "4.5%", "\uff14\uff0e\uff15"])
def test_a_number_may_have_a_sign_of_money_or_wide_digits(read, price):
    features = read(f"id,price\n1,{price}\n2,4.5\n3,7\n").features
    assert features["price: 4.5"].tolist() == [1, 1, 0]
