"""Small seeded stand-ins for the data sets, with taste groups, a long tail and genres."""

import numpy as np
import pandas as pd

from pu_lib._common import Array
from pu_lib.datasets.coat import Coat, rating_rows
from pu_lib.datasets.interactions import Interactions
from pu_lib.datasets.loaders import GENRES, MovieLens

TAGS = ["metal", "jazz", "hip-hop", "female vocalists", "seen live", "rock"]


def long_tail(n_items: int, steepness: float, rng: np.random.Generator) -> Array:
    """Return a popularity for each item, in random order. The item of rank r has 1 / r^steepness."""
    ranks = np.arange(1, n_items + 1)
    return rng.permutation(ranks**-steepness)


def choose(weights: Array, count: int, rng: np.random.Generator) -> Array:
    """Draw ``count`` different positions, with chances in proportion to the weights."""
    return rng.choice(len(weights), count, replace=False, p=weights / weights.sum())


def taste_groups(
    n_users: int, n_items: int, n_groups: int, steepness: float, sizes: tuple[int, int], seed: int
) -> Interactions:
    """Generate likes. Each user and item belongs to a group, and users favour their group's items 40 to 1.

    A user's number of likes is drawn from the range ``sizes``. Ids start at 1.
    """
    rng = np.random.default_rng(seed)
    popularity = long_tail(n_items, steepness, rng)
    group_of_item = rng.integers(n_groups, size=n_items)
    group_of_user = rng.integers(n_groups, size=n_users)

    pairs = []
    for user, group in enumerate(group_of_user, start=1):
        preference = np.where(group_of_item == group, 40, 1)
        n_likes = int(rng.integers(*sizes))
        for item in choose(popularity * preference, n_likes, rng):
            pairs.append((user, item + 1))
    return Interactions.from_frame(pd.DataFrame(pairs, columns=["user", "item"]))


def simulated_lastfm(plays: bool = False) -> Interactions:
    """Generate a stand-in for Last.fm. Its play counts are noise with a long tail, and say nothing of taste."""
    likes = taste_groups(n_users=160, n_items=1500, n_groups=6, steepness=1.0, sizes=(42, 51), seed=1)
    if not plays:
        return likes
    rows, columns = likes.matrix.nonzero()
    counts = 2 + np.random.default_rng(5).lognormal(5, 1.3, len(rows)).round()
    frame = pd.DataFrame({"user": likes.users[rows], "item": likes.items[columns], "plays": counts})
    return Interactions.from_frame(frame, strength="plays")


def simulated_artist_names() -> pd.Series:
    """Return a name for each artist of the stand-in for Last.fm."""
    return pd.Series({item: f"Simulated artist {item}" for item in range(1, 1501)})


def simulated_lastfm_tags() -> pd.DataFrame:
    """Generate a stand-in for Last.fm's tags.

    Listeners tag some of their artists, so an artist with more listeners is more likely to have a tag.
    Each tag has a well-known artist as its centre, and suits the artists who share the most listeners with it.
    """
    likes = simulated_lastfm()
    rng = np.random.default_rng(6)
    listens = likes.matrix.toarray()
    n_listeners = listens.sum(axis=0)
    best_known_first = np.argsort(-n_listeners, kind="stable")
    centres = best_known_first[10 : 10 + len(TAGS)]
    shared_listeners = listens.T @ listens[:, centres]
    similarity = shared_listeners / np.sqrt(np.outer(n_listeners, n_listeners[centres]))
    tag_of_artist = np.array(TAGS)[similarity.argmax(axis=1)]

    rows, columns = listens.nonzero()
    days = pd.to_timedelta(rng.integers(4 * 365, size=len(rows)), unit="D")
    tags = pd.DataFrame(
        {
            "user": likes.users[rows],
            "item": likes.items[columns],
            "tag": tag_of_artist[columns],
            "time": pd.Timestamp("2007-06-01") + days,
        }
    )
    says_it_otherwise = (tags["tag"] == "metal") & (rng.random(len(tags)) < 0.3)
    tags.loc[says_it_otherwise, "tag"] = "heavy metal"
    is_given = rng.random(len(tags)) < 0.3
    return tags[is_given].reset_index(drop=True)


def simulated_delicious() -> Interactions:
    """Generate a stand-in for Delicious, with many more items than likes."""
    return taste_groups(n_users=160, n_items=12_000, n_groups=16, steepness=0.9, sizes=(25, 80), seed=2)


def simulated_movielens(n_users: int = 150, n_movies: int = 1200, seed: int = 3) -> MovieLens:
    """Generate a stand-in for MovieLens. A rating is the movie's quality, plus a taste for its genres, plus noise."""
    rng = np.random.default_rng(seed)
    n_genres = len(GENRES)
    n_groups = 5
    items = pd.RangeIndex(1, n_movies + 1, name="item")
    draws = rng.random((n_movies, n_genres))
    share_with_genre = rng.uniform(0.05, 0.3, n_genres)
    flags = draws < share_with_genre
    popularity = long_tail(n_movies, 0.8, rng)
    quality = rng.normal(3.2, 0.4, n_movies)
    group_tastes = rng.normal(0, 0.4, (n_groups, n_genres))

    frames = []
    for user in range(1, n_users + 1):
        taste_for_genre = group_tastes[user % n_groups] + rng.normal(0, 0.15, n_genres)
        taste = flags @ taste_for_genre

        # People mostly see popular movies that suit them. The first ten users are the heavy raters of paper 2.
        share_seen = rng.uniform(0.5, 0.7) if user <= 10 else rng.uniform(0.03, 0.15)
        seen = choose(popularity * np.exp(taste), int(share_seen * n_movies), rng)

        noise = rng.normal(0, 0.6, len(seen))
        opinion = quality[seen] + 0.6 * taste[seen] + noise
        in_half_stars = np.round(2 * opinion) / 2
        stars = in_half_stars.clip(0.5, 5)
        columns = {"user": user, "item": items[seen], "rating": stars, "timestamp": range(len(seen))}
        frames.append(pd.DataFrame(columns))

    ratings = pd.concat(frames, ignore_index=True)
    titles = pd.Series([f"Simulated movie {item}" for item in items], index=items, name="title")
    genres = pd.DataFrame(flags.astype(int), index=items, columns=GENRES)
    return MovieLens(ratings, titles, genres)


def one_hot(kind: str, shares: dict[str, float], n_rows: int, rng: np.random.Generator) -> pd.DataFrame:
    """Draw one value for each row, with these shares. Return flags that are named as Coat's are, like ``color:red``."""
    values = rng.choice(list(shares), n_rows, p=list(shares.values()))
    return pd.DataFrame({f"{kind}:{name}": (values == name).astype(int) for name in shares})


def simulated_coat(n_users: int = 150, n_coats: int = 160, seed: int = 4) -> Coat:
    """Generate a stand-in for Coat. Each user rates 24 coats of their own choice, and 16 that are drawn at random."""
    rng = np.random.default_rng(seed)
    kinds = {
        "gender": {"men": 0.5, "women": 0.5},
        "color": {"black": 0.4, "blue": 0.2, "green": 0.2, "red": 0.2},
        "onfrontpage": {"yes": 0.08, "no": 0.92},
    }
    coats = pd.concat([one_hot(kind, shares, n_coats, rng) for kind, shares in kinds.items()], axis=1)
    people = one_hot("gender", kinds["gender"], n_users, rng)

    # Everybody has an opinion of every coat: its quality, plus their taste for its features, plus noise.
    taste_for_feature = rng.normal(0, 0.5, (n_users, len(coats.columns)))
    taste = taste_for_feature @ coats.to_numpy().T
    quality = rng.normal(2.3, 0.5, n_coats)
    noise = rng.normal(0, 0.7, taste.shape)
    opinion = quality + taste + noise
    stars = np.round(opinion).clip(1, 5)

    # People tend to choose coats that they like, that are for their own gender, and that are on the front page.
    is_own_gender = people.to_numpy() @ coats[people.columns].to_numpy().T
    on_front_page = coats["onfrontpage:yes"].to_numpy()
    weights = np.exp(0.3 * opinion + 1.5 * is_own_gender + 1.2 * on_front_page)
    equal_weights = np.ones(n_coats)

    chosen = np.zeros((n_users, n_coats))
    drawn = np.zeros((n_users, n_coats))
    for user in range(n_users):
        chosen[user, choose(weights[user], 24, rng)] = 1
        drawn[user, choose(equal_weights, 16, rng)] = 1
    return Coat(
        ratings=rating_rows(stars * chosen),
        random_ratings=rating_rows(stars * drawn),
        item_features=coats.rename_axis("item"),
        user_features=people.rename_axis("user"),
    )
