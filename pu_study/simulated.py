"""Small seeded stand-ins for the data sets, with taste groups, a long tail and genres."""

import numpy as np
import pandas as pd

from pu_lib._common import Array
from pu_lib.datasets.coat import Coat, rating_rows
from pu_lib.datasets.interactions import Interactions
from pu_lib.datasets.loaders import GENRES, MovieLens

TAGS = ["metal", "jazz", "hip-hop", "female vocalists", "seen live", "rock"]


def long_tail(n_items: int, steepness: float, rng: np.random.Generator) -> Array:
    return rng.permutation(np.arange(1, n_items + 1) ** -steepness)


def choose(appeal: Array, count: int, rng: np.random.Generator) -> Array:
    return rng.choice(len(appeal), count, replace=False, p=appeal / appeal.sum())


def taste_groups(
    n_users: int, n_items: int, n_groups: int, steepness: float, sizes: tuple[int, int], seed: int
) -> Interactions:
    """Each user and item belongs to a group, and users favour their group's items 40 to 1."""
    rng = np.random.default_rng(seed)
    popularity, group_of_item = long_tail(n_items, steepness, rng), rng.integers(n_groups, size=n_items)
    pairs = [
        (user, item + 1)
        for user, group in enumerate(rng.integers(n_groups, size=n_users), start=1)
        for item in choose(
            popularity * np.where(group_of_item == group, 40, 1), int(rng.integers(*sizes)), rng
        )
    ]
    return Interactions.from_frame(pd.DataFrame(pairs, columns=["user", "item"]))


def simulated_lastfm(plays: bool = False) -> Interactions:
    """Play counts are noise with a long tail, and say nothing of taste."""
    likes = taste_groups(n_users=160, n_items=1500, n_groups=6, steepness=1.0, sizes=(42, 51), seed=1)
    if not plays:
        return likes
    rows, columns = likes.matrix.nonzero()
    counts = 2 + np.random.default_rng(5).lognormal(5, 1.3, len(rows)).round()
    frame = pd.DataFrame({"user": likes.users[rows], "item": likes.items[columns], "plays": counts})
    return Interactions.from_frame(frame, strength="plays")


def simulated_artist_names() -> pd.Series:
    return pd.Series({item: f"Simulated artist {item}" for item in range(1, 1501)})


def simulated_lastfm_tags() -> pd.DataFrame:
    """Listeners tag some of their artists, so an artist with more listeners is more likely to have a tag.

    Each tag has a well-known artist as its centre, and suits the artists who share the most listeners with it.
    """
    likes, rng = simulated_lastfm(), np.random.default_rng(6)
    listens = likes.matrix.toarray()
    n_listeners = listens.sum(axis=0)
    centres = np.argsort(-n_listeners, kind="stable")[10 : 10 + len(TAGS)]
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
    return tags[rng.random(len(tags)) < 0.3].reset_index(drop=True)


def simulated_delicious() -> Interactions:
    return taste_groups(n_users=160, n_items=12_000, n_groups=16, steepness=0.9, sizes=(25, 80), seed=2)


def simulated_movielens(n_users: int = 150, n_movies: int = 1200, seed: int = 3) -> MovieLens:
    """A rating is the movie's quality, plus the user's taste for its genres, plus noise."""
    rng = np.random.default_rng(seed)
    items = pd.RangeIndex(1, n_movies + 1, name="item")
    flags = rng.random((n_movies, len(GENRES))) < rng.uniform(0.05, 0.3, len(GENRES))
    popularity, quality = long_tail(n_movies, 0.8, rng), rng.normal(3.2, 0.4, n_movies)
    group_tastes = rng.normal(0, 0.4, (5, len(GENRES)))
    frames = []
    for user in range(1, n_users + 1):
        liking = flags @ (group_tastes[user % 5] + rng.normal(0, 0.15, len(GENRES)))
        share_seen = rng.uniform(0.5, 0.7) if user <= 10 else rng.uniform(0.03, 0.15)
        seen = choose(popularity * np.exp(liking), int(share_seen * n_movies), rng)
        stars = np.round(2 * (quality[seen] + 0.6 * liking[seen] + rng.normal(0, 0.6, len(seen)))) / 2
        frames.append(
            pd.DataFrame(
                {
                    "user": user,
                    "item": items[seen],
                    "rating": stars.clip(0.5, 5),
                    "timestamp": range(len(seen)),
                }
            )
        )
    titles = pd.Series([f"Simulated movie {item}" for item in items], index=items, name="title")
    return MovieLens(
        pd.concat(frames, ignore_index=True), titles, pd.DataFrame(flags.astype(int), items, GENRES)
    )


def one_hot(kind: str, shares: dict[str, float], n_rows: int, rng: np.random.Generator) -> pd.DataFrame:
    """Flags named as Coat's are, of which each row has one."""
    values = rng.choice(list(shares), n_rows, p=list(shares.values()))
    return pd.DataFrame({f"{kind}:{name}": (values == name).astype(int) for name in shares})


def simulated_coat(n_users: int = 150, n_coats: int = 160, seed: int = 4) -> Coat:
    """Users choose 24 coats, favouring the front page and those that they like. 16 more are drawn."""
    rng = np.random.default_rng(seed)
    kinds = {
        "gender": {"men": 0.5, "women": 0.5},
        "color": {"black": 0.4, "blue": 0.2, "green": 0.2, "red": 0.2},
        "onfrontpage": {"yes": 0.08, "no": 0.92},
    }
    coats = pd.concat([one_hot(kind, shares, n_coats, rng) for kind, shares in kinds.items()], axis=1)
    people = one_hot("gender", kinds["gender"], n_users, rng)
    taste = rng.normal(0, 0.5, (n_users, len(coats.columns))) @ coats.to_numpy().T
    liking = rng.normal(2.3, 0.5, n_coats) + taste + rng.normal(0, 0.7, taste.shape)
    stars = np.round(liking).clip(1, 5)
    for_them = people.to_numpy() @ coats[people.columns].to_numpy().T
    appeal = np.exp(0.3 * liking + 1.5 * for_them + 1.2 * coats["onfrontpage:yes"].to_numpy())
    chosen, drawn = np.zeros((2, n_users, n_coats))
    for user in range(n_users):
        chosen[user, choose(appeal[user], 24, rng)] = drawn[user, choose(np.ones(n_coats), 16, rng)] = 1
    return Coat(
        rating_rows(stars * chosen),
        rating_rows(stars * drawn),
        coats.rename_axis("item"),
        people.rename_axis("user"),
    )
