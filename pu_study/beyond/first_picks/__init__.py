"""The experiments of lesson 10's appendix. Each gives a row for every newcomer of the tested folds."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pandas as pd

from pu_lib._common import Array
from pu_study.beyond.contest import build
from pu_study.beyond.first_picks import choice_lists, cold_start, cold_start_by_time, cold_start_settings
from pu_study.beyond.first_picks.cold_start import Newcomers, Scorer
from pu_study.lesson import Study
from pu_study.movie_likes import LIKE_FROM
from pu_study.parallel import Records, collect

N_BLOCKBUSTERS = 50


def blockbusters(group: Newcomers) -> Array:
    """Return a flag for each movie, which says whether it is among the most liked."""
    most_liked = choice_lists.most_liked_first(group.known)[:N_BLOCKBUSTERS]
    all_movies = np.arange(len(group.known.items))
    return np.isin(all_movies, most_liked)


class Experiment:
    """The newcomers of a ``Study``'s MovieLens. A ``budget`` above 0 searches the settings anew."""

    def __init__(self, study: Study, seed: int, ks: Sequence[int], budget: int, n_tested_folds: int) -> None:
        movies = study.movielens()
        self.movies = cold_start_by_time.with_simulated_dates(movies) if study.simulated else movies
        self.seed = seed
        self.ks = ks  # the numbers of picks
        self.tested = range(n_tested_folds)
        self.likes = self.movies.ratings[self.movies.ratings["rating"] >= LIKE_FROM]
        self.folds = cold_start.user_folds(self.likes, seed)
        if budget:
            self.chosen = cold_start_settings.tune_all(self.movies, seed, ks, budget)
        else:
            self.chosen = study.committed("tuned_cold_start")

    def with_picks(
        self, methods: Sequence[str], earliest: bool = False, barred: bool = False
    ) -> pd.DataFrame:
        """Return nDCG@10 at each k, and the share of ``blockbusters`` in the LS-SVM's lists.

        The picks are random likes, or the ``earliest``. If blockbusters are ``barred``, none is listed or looked for.
        """

        def measure(scorers: dict[str, Scorer], group: Newcomers) -> Records:
            is_blockbuster = blockbusters(group)
            rows = pd.DataFrame(cold_start.compare(scorers, group, self.ks, is_blockbuster & barred))
            if "lssvm" in scorers and not barred:
                shares = pd.concat(self._shares(scorers["lssvm"], group, is_blockbuster))
                rows = rows.merge(shares, how="left")
            return rows.to_dict("records")

        return self._in_each_fold(measure, methods, earliest)

    def as_it_happened(self) -> pd.DataFrame:
        """Return nDCG@10 at each k, for the earliest picks and for models that know only the past."""
        return cold_start_settings.by_time(self.movies, self.chosen, self.seed, self.ks, self.tested)

    def with_choice_lists(self, lengths: Sequence[int]) -> pd.DataFrame:
        """Return nDCG@10 when newcomers pick from each kind of choice list, at each of these lengths."""
        return self._in_each_fold(
            lambda scorers, group: choice_lists.compare(scorers, group, lengths, self.seed),
            ["popularity", "lssvm"],
        )

    def with_blend_weights(self, weights: Sequence[float]) -> pd.DataFrame:
        """Try each weight of popularity on the validation newcomers, with the LS-SVM at its own choice of costs."""

        def one_fold(fold: int) -> Records:
            group = cold_start.validation_newcomers(self.likes, self.folds, fold, self.seed)
            costs = cold_start_settings.of_fold(self.chosen, "random", fold)["lssvm_default"]
            model = build("lssvm", costs).fit(group.known)
            return cold_start.try_blends(model, group, weights, self.ks)

        return collect(one_fold, self.tested, "folds")

    def _shares(self, score: Scorer, group: Newcomers, is_blockbuster: Array) -> Iterator[pd.DataFrame]:
        """Yield a table for each k, with the share of blockbusters in each newcomer's top ten."""
        for k in self.ks:
            listed = cold_start.top_ten(score, group.first(k))
            share = is_blockbuster[listed].mean(axis=1)
            yield pd.DataFrame({"k": k, "method": "lssvm", "user": group.users, "blockbusters": share})

    def _in_each_fold(
        self,
        measure: Callable[[dict[str, Scorer], Newcomers], Records],
        methods: Sequence[str],
        earliest: bool = False,
    ) -> pd.DataFrame:
        """Fit the methods for each tested fold, and collect what ``measure`` says of them on its newcomers."""

        def one_fold(fold: int) -> Records:
            group = cold_start.newcomers(self.likes, self.folds[fold], self.seed, earliest)
            scorers = cold_start_settings.scorers(self.chosen, fold, methods, group.known, self.movies.genres)
            return measure(scorers, group)

        return collect(one_fold, self.tested, "folds")
