"""The reader takes a column only if no other could play its part, and each option that it advises works."""

import argparse
import itertools
import re
import shlex

import numpy as np
import pandas as pd
import pytest

from pu_lib import read_interactions
from pu_study.commands.reading import add_reading_options, read_likes

pytestmark = pytest.mark.filterwarnings("ignore:likes.csv. left out")

# A generated log: 300 different pairs of 30 users and 20 items.
rng = np.random.default_rng(0)
user, item = np.divmod(rng.choice(600, 300, replace=False), 20)
stars = rng.integers(1, 6, 300)
liked = stars >= 4
day = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(300, size=300), unit="D")
row = np.arange(300)
IDS = {"user": user, "item": item}
EVERY_PAIR = set(zip(map(str, user), map(str, item), strict=True))
LIKES = set(zip(map(str, user[liked]), map(str, item[liked]), strict=True))


def noise(top):
    return np.random.default_rng(top).integers(1, top + 1, 300)


def labelled(prefix, numbers):
    return [f"{prefix} {number}" for number in numbers]


def pairs_in(data):
    rows, columns = data.matrix.nonzero()
    return set(zip(data.users[rows], data.items[columns], strict=True))


@pytest.fixture
def read(tmp_path):
    """Save these columns, and read them with the command's own options."""

    def interactions(columns, flags="", need_time=False, header=True):
        pd.DataFrame(columns).to_csv(tmp_path / "likes.csv", index=False, header=header)
        add_reading_options(parser := argparse.ArgumentParser())
        options = parser.parse_args([str(tmp_path / "likes.csv"), *shlex.split(flags)])
        return read_likes(options, need_time=need_time)

    return interactions


def refusal_of(read, *arguments, **options):
    with pytest.raises(ValueError) as refusal:
        read(*arguments, **options)
    return str(refusal.value)


def advice_in(message):
    """The options on offer, with a list for each question."""
    offers = [re.findall(r"(?m)^  (--.*?)   ", paragraph) for paragraph in message.split("\n\n")]
    return [options for options in offers if options]


PLAIN = {
    "ids alone": (IDS, "", EVERY_PAIR),
    "plays": (IDS | {"plays": noise(40)}, "", EVERY_PAIR),
    "always one": (IDS | {"quantity": 1}, "", EVERY_PAIR),
    "liked": (IDS | {"liked": liked, "seen": noise(9)}, "", LIKES),
    "verified": (
        IDS | {"overall": stars, "verified": noise(2) == 1, "vote": noise(9)},
        "--min-rating 4",
        LIKES,
    ),
    "a rating beside a count": (IDS | {"plays": noise(9), "rating": stars}, "--min-rating 4", LIKES),
    "a minimum count": (IDS | {"weight": stars, "price": noise(30)}, "--min-rating 4", LIKES),
    "the item's mean too": (IDS | {"Score": item % 5 + 1, "user_score": stars}, "--min-rating 4", LIKES),
    "prices that vary": (
        IDS | {"price": noise(30), "UnitPriceUSD": noise(9), "sum": noise(80) + 10.99},
        "",
        EVERY_PAIR,
    ),
    "parts of dates": (
        IDS | {"weekday": day.day_of_week, "day_of_month": day.day, "rating_month": day.month},
        "",
        EVERY_PAIR,
    ),
    "orders": (IDS | {"order_no": row // 3, "ordernumber": noise(7), "store_id": noise(5)}, "", EVERY_PAIR),
    "categories": (IDS | {"device": np.where(liked, "phone", "tv"), "device_type": noise(3)}, "", EVERY_PAIR),
    "comments": (IDS | {"comment": np.where(row % 9, "", labelled("Note", row))}, "", EVERY_PAIR),
    "facts about users and items": (
        IDS | {"years": user + 20, "new": item % 2, "age": noise(3) + 30},
        "",
        EVERY_PAIR,
    ),
    "large numbers": (IDS | {"seconds": noise(5000)}, "", EVERY_PAIR),
    "steps of time": (IDS | {"time": noise(52)}, "", EVERY_PAIR),
    "strengths": (IDS | {"hours": noise(40)}, "--strength-column hours", EVERY_PAIR),
    "strengths that are the item's own": (
        IDS | {"weight": item % 3 + 1},
        "--strength-column weight",
        EVERY_PAIR,
    ),
    "a record label": (IDS | {"label": labelled("Label", item % 3)}, "", EVERY_PAIR),
    "a flag named like a user": (IDS | {"member": user % 2 == 0}, "", EVERY_PAIR),
    "ids and their names": (
        {
            "username": labelled("Name", user),
            "user_id": user,
            "title": labelled("Film", item // 2),
            "movieId": item,
        },
        "",
        EVERY_PAIR,
    ),
    "an unknown id and its title": (
        {"user": user, "title": labelled("Inn", item.clip(1)), "hotel_id": item},
        "",
        EVERY_PAIR,
    ),
    "each user's own numbers of orders": (
        {"user": user, "title": item, "order_id": noise(7)},
        "",
        EVERY_PAIR,
    ),
    "titles and loans": (
        {"user": user, "title": item, "loan_id": row, "basket_id": user * 9 + row % 2},
        "",
        EVERY_PAIR,
    ),
}


@pytest.mark.parametrize("case", PLAIN)
def test_a_plain_file_needs_no_new_option(read, case):
    columns, flags, expected = PLAIN[case]
    assert pairs_in(read(columns, flags)) == expected


def test_the_index_that_pandas_saves_is_no_rating(tmp_path):
    pd.DataFrame(IDS).head(40).to_csv(tmp_path / "likes.csv")
    assert read_interactions(tmp_path / "likes.csv").matrix.nnz == 40


MIN_4 = "--min-rating 4"
# The columns, the options given at first, the advice that is right, and the likes that it gives.
IN_DOUBT = {
    "an unknown name": (IDS | {"my_score": stars}, "", f"--rating-column my_score {MIN_4}", LIKES),
    "it, with a minimum": (IDS | {"my_score": stars}, MIN_4, "--rating-column my_score", LIKES),
    "a name like a log's": (IDS | {"order_joy": stars}, "", f"--rating-column order_joy {MIN_4}", LIKES),
    "a name with a space": (IDS | {"how good": stars}, MIN_4, '--rating-column "how good"', LIKES),
    "a name unsafe in a shell": (IDS | {"$(good)": stars}, MIN_4, "--rating-column 3", LIKES),
    "out of 100": (IDS | {"q1": stars * 20}, "", "--rating-column q1 --min-rating 80", LIKES),
    "with gaps": (IDS | {"q1": np.where(stars == 2, "NA", stars)}, "", f"--rating-column q1 {MIN_4}", LIKES),
    "a label from 1 to 5": (IDS | {"label": stars}, "", f"--rating-column label {MIN_4}", LIKES),
    "yes and no": (IDS | {"voted_up": liked}, "", "--rating-column voted_up", LIKES),
    "a cross or nothing": (IDS | {"again": np.where(liked, "x", "")}, "", "--rating-column again", LIKES),
    "a denial": (
        IDS | {"verdict": np.where(liked, "Good", "Not good")},
        "",
        "--rating-column verdict",
        LIKES,
    ),
    "no rating after all": (IDS | {"floor": noise(9)}, "", "--all-likes", EVERY_PAIR),
    "beside a count": (IDS | {"mine": stars, "views": noise(8)}, MIN_4, "--rating-column mine", LIKES),
    "beside a count, with no minimum": (
        IDS | {"mine": stars, "views": noise(8)},
        "",
        f"--rating-column mine {MIN_4}",
        LIKES,
    ),
    "beside the item's mean": (
        IDS | {"rating": item % 5 + 1, "mine": stars},
        MIN_4,
        "--rating-column mine",
        LIKES,
    ),
    "beside the user's karma": (
        IDS | {"score": user % 5 + 1, "mine": stars},
        MIN_4,
        "--rating-column mine",
        LIKES,
    ),
    "two ratings": (IDS | {"score": noise(5), "my_stars": stars}, MIN_4, "--rating-column my_stars", LIKES),
    "twins": (IDS | {"Score": noise(5), "score": stars}, MIN_4, "--rating-column 4", LIKES),
    "a parcel's weight": (IDS | {"weight": item % 2 / 2}, "", "--all-likes", EVERY_PAIR),
    "headlines": (
        {"user": user, "product": item, "title": labelled("Re", row)},
        "",
        "--item-column product",
        EVERY_PAIR,
    ),
    "an unknown id": (
        {"user": user, "hotel_id": item, "title": labelled("Re", row // 2)},
        "",
        "--item-column hotel_id",
        EVERY_PAIR,
    ),
    "copies of a book": (
        {"user": user, "title": item, "copy_id": item * 3 + row % 3},
        "",
        "--item-column title",
        EVERY_PAIR,
    ),
    "an order's lines": (
        {"user": user, "item_id": row, "product_id": item},
        "",
        "--item-column product_id",
        EVERY_PAIR,
    ),
    "a track and its artist": (
        {"user": user, "track_id": item, "artist_id": item // 4},
        "",
        "--item-column track_id",
        EVERY_PAIR,
    ),
    "ids with gaps": (
        {"user": user, "title": item, "isbn": np.where(item, item, "")},
        "",
        "--item-column title",
        EVERY_PAIR,
    ),
    "no known item": ({"user": user, "wine": item}, "", "--item-column wine", EVERY_PAIR),
    "two users": (IDS | {"visitor_id": row // 2}, "", "--user-column user", EVERY_PAIR),
    "everything at once": (
        {"user": user, "customer_id": row, "song": item, "album": item // 3, "mine": stars},
        "",
        f"--user-column user --item-column song --rating-column mine {MIN_4}",
        LIKES,
    ),
}


@pytest.mark.parametrize("case", IN_DOUBT)
def test_a_doubt_is_asked_and_any_answer_works_at_the_next_try(read, case):
    columns, flags, right_advice, expected = IN_DOUBT[case]
    message = refusal_of(read, columns, flags)
    answers = [" ".join(options) for options in itertools.product(*advice_in(message))]
    results = {answer: pairs_in(read(columns, f"{flags} {answer}")) for answer in answers}
    assert results[right_advice] == expected
    assert ("--all-likes" in message) == (flags == "" and "--rating-column" in message)


def test_a_missing_or_empty_item_column_raises_no_doubt_about_the_rating(read):
    assert "--rating-column" not in refusal_of(read, {"user": user, "rating": stars}, MIN_4)
    assert "rows with no id" in refusal_of(read, {"user": user, "item": "", "rating": stars}, MIN_4)


def test_spaces_in_a_header_s_names_are_not_its_separator(read):
    columns = {"Email": labelled("Box", user), "Lineitem sku ": item, "Lineitem name": "A warm, red hat"}
    assert '--item-column "Lineitem sku"' in refusal_of(read, columns, "--user-column Email")
    assert "no header names" in refusal_of(
        read, {"Email": user, "Line sku code": item, "Paid at": "9 May, 10 AM"}
    )


def test_a_doubt_shows_some_values_of_each_column(read):
    message = refusal_of(read, {"user": "u", "song": ["Help", "Rain", "Yes", "Girl"], "artist": "Them"})
    assert "'song' has 'Help', 'Rain', 'Yes'\n" in message and "'artist' has 'Them'" in message


def test_with_no_header_a_third_column_is_a_doubt_too(read):
    columns = IDS | {"stars": stars, "time": 10**9 + row}
    for flags in "", "--no-header":
        message = refusal_of(read, columns, flags, header=False)
        assert advice_in(message) == [[f"--rating-column 3 {MIN_4}", "--all-likes"]]
    assert pairs_in(read(columns, f"--no-header --rating-column 3 {MIN_4}", header=False)) == LIKES


def test_ratings_in_words_are_not_passed_over(read):
    assert "first write them all as plain numbers" in refusal_of(
        read, IDS | {"q1": [f"{n}/5" for n in stars]}
    )
    three_answers = np.array(["no", "no", "maybe", "yes", "yes"])[stars - 1]
    assert "'again' could be the rating" in refusal_of(read, IDS | {"again": three_answers})
    columns = IDS | {"purchased": np.where(liked, "kept", "sent back")}
    assert "could mean yes or no" in refusal_of(read, columns)
    assert pairs_in(read(columns, "--all-likes")) == EVERY_PAIR


def test_a_known_rating_needs_its_minimum_and_is_offered_no_other_way_out(read):
    message = refusal_of(read, {"user": user, "song": item, "album": item // 3, "rating": stars})
    assert "--item-column song" in message and "--min-rating" in message and "--all-likes" not in message


@pytest.mark.parametrize("other", [MIN_4, "--rating-column rating"])
def test_all_likes_passes_over_every_column_and_contradicts_a_rating(read, other):
    columns = IDS | {"rating": stars, "plays": stars - 1}
    assert pairs_in(read(columns, "--all-likes")) == EVERY_PAIR
    assert "cannot go with" in refusal_of(read, columns, f"--all-likes {other}")


release = pd.Timestamp("1990-01-01") + pd.to_timedelta(item * 99, unit="D")


@pytest.mark.parametrize(
    "times",
    [
        {"date": release, "rated_at": day},
        {"date": release, "seen": day},
        {"timestamp": 10**9 + row, "seen": day.strftime("%d %b %Y")},
        {"seen": day},
    ],
)
def test_two_possible_times_are_a_doubt_only_if_a_time_is_needed(read, times):
    assert read(IDS | times).log is None
    (options,) = advice_in(refusal_of(read, IDS | times, need_time=True))
    assert options == [f"--time-column {name}" for name in times]
    assert sorted(read(IDS | times, options[-1]).log["time"]) == sorted(day)


def test_the_item_s_own_date_is_not_taken_unasked(read):
    assert "the item's date" in refusal_of(read, IDS | {"date": release}, need_time=True)


def test_a_release_a_clock_or_an_order_s_number_is_no_rival_of_the_time(read):
    columns = IDS | {"released": release, "date": day, "time": "10:30", "order": 10**9 + row}
    assert sorted(read(columns, need_time=True).log["time"]) == sorted(day)


def test_a_doubt_about_values_comes_in_the_same_message(read):
    columns = IDS | {"mine": stars, "date": [f"0{n}/06/2024" for n in stars]}
    message = refusal_of(read, columns, need_time=True)
    assert "--rating-column mine" in message and "--time-format" in message


@pytest.mark.parametrize("minimum", ["4", (3, 5), float("nan")])
def test_a_minimum_must_be_a_number(tmp_path, minimum):
    with pytest.raises(ValueError, match="min_rating must be a finite number"):
        read_interactions(tmp_path / "likes.csv", min_rating=minimum)
