"""Writes simulated_ratings.csv. The artists are real, and the listeners and their ratings are generated."""

from pathlib import Path

import numpy as np
import pandas as pd

# Five musical scenes. Each text holds the names of one scene's artists, with "|" between them.
ARTISTS_PER_SCENE = 12
SCENES = [
    "Ke$ha|P!nk|Beyoncé|Robyn|Dua Lipa|Kylie Minogue|"
    "Lady Gaga|Rihanna|Sia|Lorde|ABBA|*NSYNC",
    "A$AP Rocky|Joey Bada$$|Ty Dolla $ign|Nas|Outkast|Tyler, The Creator|"
    "MF DOOM|50 Cent|Missy Elliott|Eric B. & Rakim|Little Simz|Q-Tip",
    "AC/DC|Motörhead|Metallica|Black Sabbath|Iron Maiden|Guns N' Roses|"
    "Slayer|Mötley Crüe|Opeth|Tool|Sunn O)))|Judas Priest",
    "Simon & Garfunkel|Joni Mitchell|Nick Drake|Joan Baez|Bob Dylan|Fleet Foxes|"
    "Iron & Wine|Bon Iver|Laura Marling|José González|Leonard Cohen|Sandy Denny",
    "Björk|Sigur Rós|!!!|+/-|Aphex Twin|Portishead|"
    "Four Tet|Kraftwerk|808 State|Röyksopp|Burial|M83",
]  # fmt: skip


def generate(n_listeners: int = 150) -> pd.DataFrame:
    """Return a table of ``user``, ``artist`` and ``rating``, in which each listener prefers a scene or two."""
    rng = np.random.default_rng(0)
    artists = np.array("|".join(SCENES).split("|"))
    scene_of_artist = np.repeat(range(len(SCENES)), ARTISTS_PER_SCENE)
    fame = rng.uniform(0.3, 1.5, len(artists))

    rows = []
    for listener in range(1, n_listeners + 1):
        taste_for_scene = rng.dirichlet(np.full(len(SCENES), 0.4))
        taste = taste_for_scene[scene_of_artist]

        # A listener mostly rates artists who are famous, and who suit their taste.
        weights = fame * (taste + 0.03)
        n_rated = rng.integers(10, 22)
        rated = rng.choice(len(artists), n_rated, replace=False, p=weights / weights.sum())

        for artist in rated:
            opinion = rng.normal(3 + 2 * taste[artist], 0.7)
            in_half_stars = np.round(2 * opinion) / 2
            stars = np.clip(in_half_stars, 1, 5)
            rows.append((f"{listener:03}", artists[artist], stars))
    return pd.DataFrame(rows, columns=["user", "artist", "rating"])


if __name__ == "__main__":
    generate().to_csv(Path(__file__).with_name("simulated_ratings.csv"), index=False, lineterminator="\n")
