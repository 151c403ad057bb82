"""Writes simulated_ratings.csv. The artists are real, and the listeners and their ratings are generated."""

from pathlib import Path

import numpy as np
import pandas as pd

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
    rng = np.random.default_rng(0)
    artists, scene = np.array("|".join(SCENES).split("|")), np.repeat(range(len(SCENES)), 12)
    fame = rng.uniform(0.3, 1.5, len(artists))
    rows = []
    for listener in range(1, n_listeners + 1):
        taste = rng.dirichlet(np.full(len(SCENES), 0.4))[scene]
        appeal = fame * (taste + 0.03)
        for artist in rng.choice(len(artists), rng.integers(10, 22), replace=False, p=appeal / appeal.sum()):
            stars = np.clip(np.round(2 * rng.normal(3 + 2 * taste[artist], 0.7)) / 2, 1, 5)
            rows.append((f"{listener:03}", artists[artist], stars))
    return pd.DataFrame(rows, columns=["user", "artist", "rating"])


if __name__ == "__main__":
    generate().to_csv(Path(__file__).with_name("simulated_ratings.csv"), index=False, lineterminator="\n")
