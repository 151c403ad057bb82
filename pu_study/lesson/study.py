"""``Study``, through which a lesson loads all its data and saves all its results, figures and tables."""

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path

import pandas as pd
from IPython.display import Markdown, display
from matplotlib.figure import Figure

from pu_lib.datasets import loaders
from pu_lib.datasets.coat import Coat, load_coat
from pu_lib.datasets.download import DataUnavailable
from pu_lib.datasets.interactions import Interactions
from pu_lib.datasets.sources import MOVIELENS
from pu_study import simulated
from pu_study.lesson import style, tables
from pu_study.movie_likes import movie_likes
from pu_study.paper2.protocol import as_in_the_paper
from pu_study.runner.availability import require_real
from pu_study.runner.locations import SOURCE, home

STAMP = "SIMULATED"
BANNER = (
    f"> **{STAMP} DATA.** Every number and figure below comes from a generated stand-in. The prose "
    "describes the real data, and may not fit what you see. `pu-lib data` fetches the real files."
)
OWN_RESULTS = (
    "> **Your own results.** `{name}` comes from a lesson that you ran, and not from the study. "
    "To get the study's back, set `use_my_results = False`."
)


def say(text: str) -> None:
    """Show a sentence whose numbers were computed. It is Markdown, so keep names from data out of it."""
    display(Markdown(text))


class Study:
    """A lesson's access to data and to saved results. Its data is either all real or all ``simulated``.

    When a student runs a lesson by hand, it checks that the named data sets are there, and writes under ``build/``.
    Under ``pu-lib figures``, the runner has already checked them, and says where to write through ``PU_STUDY_RUN``.
    """

    example_file = SOURCE / "data" / "example" / "simulated_ratings.csv"

    def __init__(self, *datasets: str) -> None:
        run = json.loads(os.environ.get("PU_STUDY_RUN", "{}"))
        self._by_hand = not run
        if run:
            self.simulated = run["simulated"]
            self._out = Path(run["stage"])  # where this lesson writes
            self._earlier = Path(run["out"])  # where the results of earlier runs are
        else:
            self.simulated = not self._real_data_is_there(datasets)
            folder_name = "by-hand-simulated" if self.simulated else "by-hand"
            self._out = home() / "build" / folder_name
            self._earlier = self._out
        style.apply()
        if self.simulated:
            say(BANNER)

    @staticmethod
    def _real_data_is_there(datasets: tuple[str, ...]) -> bool:
        """Return whether the real data sets are in place or can be fetched. If not, print why."""
        try:
            require_real(datasets)
        except DataUnavailable as error:
            print(error, file=sys.stderr)
            return False
        return True

    def interactions(self, dataset: str, *, plays: bool = False) -> Interactions:
        """Return the likes of "lastfm", "delicious" or "movielens", where a like is a rating of 4 or more.

        With ``plays``, Last.fm's likes also have their play counts.
        """
        if plays and dataset != "lastfm":
            raise ValueError(f"Only lastfm has play counts, and {dataset} has none.")
        if dataset == "lastfm":
            return simulated.simulated_lastfm(plays) if self.simulated else loaders.load_lastfm(plays=plays)
        if dataset == "delicious":
            return simulated.simulated_delicious() if self.simulated else loaders.load_delicious()
        if dataset == "movielens":
            return movie_likes(self.movielens())
        raise ValueError(f"There is no data set {dataset!r}. Choose from lastfm, delicious, movielens.")

    def movielens(self, name: str = MOVIELENS) -> loaders.MovieLens:
        """Return MovieLens's ratings, titles and genres."""
        return simulated.simulated_movielens() if self.simulated else loaders.load_movielens(name)

    def heavy_raters(self, name: str = MOVIELENS) -> tuple[loaders.MovieLens, list[int]]:
        """Return MovieLens without its rare movies, and the seven users whom we test paper 2 on."""
        return as_in_the_paper(self.movielens(name), "simulated" if self.simulated else name)

    def coat(self) -> Coat:
        """Return Coat's chosen and random ratings, and its features."""
        return simulated.simulated_coat() if self.simulated else load_coat()

    def artist_names(self) -> pd.Series:
        """Return the names of Last.fm's artists, by id."""
        return simulated.simulated_artist_names() if self.simulated else loaders.load_artist_names()

    def lastfm_tags(self) -> pd.DataFrame:
        """Return the tags that Last.fm's listeners gave to artists."""
        return simulated.simulated_lastfm_tags() if self.simulated else loaders.load_lastfm_tags()

    def published(self, name: str) -> pd.DataFrame:
        """Return the numbers that a paper prints."""
        return pd.read_csv(SOURCE / "data" / "published" / f"{name}.csv")

    def committed(self, name: str, *, stand_in: Callable[[], pd.DataFrame] | None = None) -> pd.DataFrame:
        """Return what ``make tune`` or ``make bench`` measured on real data. A simulated run calls ``stand_in``."""
        if self.simulated and stand_in:
            return stand_in()
        return pd.read_csv(SOURCE / "data" / "results" / f"{name}.csv")

    def results(self, name: str, *, mine: bool = True) -> pd.DataFrame:
        """Return what a lesson saved: in this run, or else the committed file. Real and simulated never mix.

        What a student saved by hand comes with a notice, and is passed over unless ``mine``.
        """
        only_committed = self._by_hand and not mine
        folders = [SOURCE] if only_committed else [self._out, self._earlier, SOURCE]
        for folder in folders:
            path = folder / "data" / "results" / f"{name}.csv"
            if not path.is_file():
                continue
            frame = pd.read_csv(path)
            is_simulated = "data" in frame.columns  # ``_stamped`` adds that column
            if is_simulated == self.simulated:
                if self._by_hand and folder != SOURCE:
                    say(OWN_RESULTS.format(name=name))
                return frame.drop(columns="data", errors="ignore")
        raise FileNotFoundError(
            f"There is no result {name!r} for this kind of data. Run the earlier lessons first."
        )

    @staticmethod
    def label(key: str) -> str:
        """Return the readable name of a method or a data set, as the figures show it."""
        return style.look(key)[0]

    def save(self, name: str, frame: pd.DataFrame) -> None:
        """Write a table of results as CSV, for later lessons to read."""
        tables.write_csv(self._stamped(frame), self._folder("data", "results") / f"{name}.csv")

    def table(self, name: str, frame: pd.DataFrame) -> pd.DataFrame:
        """Write a table as CSV, Markdown and LaTeX, and return its readable form."""
        return tables.write_table(self._stamped(frame), self._folder("figures", "tables") / name)

    def figure(self, figure: Figure, name: str | None = None, *, alt: str = "") -> None:
        """Show a figure, of which ``alt`` says what it shows. With a name, also write it as PNG and PDF."""
        if self.simulated:
            style.stamp(figure, STAMP)
        if name:
            style.save(figure, self._folder("figures") / name)
        style.show(figure, alt)

    def _stamped(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Add the column ``data``, which says SIMULATED, to a table from a simulated run."""
        return frame.assign(data=STAMP) if self.simulated else frame

    def _folder(self, *parts: str) -> Path:
        """Return a folder within this run's output, and create it if it is missing."""
        folder = self._out.joinpath(*parts)
        folder.mkdir(parents=True, exist_ok=True)
        return folder
