"""Lesson 14's experiments: what each kind of information is worth, and a test by date."""

import json
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd

from pu_lib import EASE, Interactions, LSSVMRecommender, Popularity, Tuned, WithPopularity, scores_by_user
from pu_lib.datasets.interactions import By
from pu_lib.datasets.loaders import MovieLens
from pu_lib.evaluation.hold_out import HoldOut, hold_out, repeated_hold_out
from pu_lib.evaluation.search import best_setting, search
from pu_lib.recommenders.settings import SIDE_AXES, axes_of
from pu_lib.recommenders.tuned import validation_quality, validation_splits
from pu_study import intervals
from pu_study.beyond import contest
from pu_study.lesson import Study
from pu_study.movie_likes import LIKE_FROM

# These numbers are our choices.
BUDGET = 20  # the number of trials in the search with likes alone
FACTORS = (128, 32, 256, 512)  # ALS is searched at the first size, for speed, and then tries the others
N_WINDOWS = 12
SHARE_IN_WINDOWS = 0.6
CASES: list[tuple[str, By]] = [("movielens", "random"), ("movielens", "time"), ("lastfm", "random")]
METHODS = ["ease", "als", "lssvm"]
# The name of each step, by the setting that it adds. Strengths come last, so by then everything is in.
INFORMATION = dict(zip(["likes", *SIDE_AXES], ["likes", "features", "dislikes", "all"], strict=True))


def all_of(movielens: MovieLens) -> Interactions:
    """Return MovieLens with its likes, dislikes and times. A like's strength is its stars."""
    return Interactions.from_frame(
        movielens.ratings, rating="rating", min_rating=LIKE_FROM, strength="rating", time="timestamp"
    )


def movie_features(movielens: MovieLens) -> pd.DataFrame:
    """Return each movie's 19 genre flags, and a flag for each five years of release."""
    year = movielens.titles.str.extract(r"\((\d{4})\)\s*$")[0].astype(float)  # as in "Toy Story (1995)"
    start_of_period = (year // 5 * 5).astype("Int64")
    period_flags = pd.get_dummies(start_of_period, prefix="from", dtype=int)
    return movielens.genres.join(period_flags)


def tune(
    method: str, train: Interactions, features: pd.DataFrame | None, by: By, budget: int = BUDGET
) -> pd.DataFrame:
    """Return a method's best setting with likes alone, and then as each kind of information is added.

    Each addition gets about half the budget, and its search starts from the best setting before it.
    """
    all_axes = axes_of(contest.MODELS[method], train, features is not None, by)
    if method == "als":  # lesson 08's searches keep it near 0 on these two data sets
        del all_axes["popularity_scaling"]

    # Some settings are held fixed: the weight of each kind of information is 0 until its step, and ALS has one size.
    held: dict[str, float] = {}
    for name in all_axes:
        if name == "factors":
            held[name] = FACTORS[0]
        elif name in SIDE_AXES:
            held[name] = 0
    quality = validation_quality(contest.build(method, held), validation_splits(train, by), features)

    additions = [name for name in SIDE_AXES if name in all_axes]
    best = {name: axis.start for name, axis in all_axes.items() if name not in held}
    rows = []
    for step in ["likes", *additions]:
        if step == "likes":
            start = best
            n_trials = budget
        else:
            start = {step: all_axes[step].start} | best
            n_trials = budget // 2 + 1
        axes = {name: replace(all_axes[name], start=value) for name, value in start.items()}
        best = best_setting(search(quality, axes, n_trials))

        chosen = best
        if method == "als":
            at_each_size = [best | {"factors": factors} for factors in FACTORS]
            chosen = max(at_each_size, key=quality)
        rows.append((by, method, INFORMATION[step], json.dumps(held | chosen)))
    return pd.DataFrame(rows, columns=["split", "method", "information", "setting"])


def splits_of(data: Interactions, by: By, n_splits: int = 5) -> list[HoldOut]:
    """Return the test splits: several at random, or the only one that there is by time."""
    if by != "random":
        n_splits = 1
    return repeated_hold_out(data, n_splits, by=by, random_state=contest.TEST_SEED)


def user_means(scores: pd.DataFrame) -> pd.DataFrame:
    """Return each user's mean nDCG@10 over the splits, for each method."""
    return scores.groupby(["method", "user"], sort=False, as_index=False)["ndcg10"].mean()


def scores_at(chosen: pd.DataFrame, splits: Sequence[HoldOut], features: pd.DataFrame | None) -> pd.DataFrame:
    """Return each user's mean nDCG@10 at each chosen setting, beside the other columns of that setting's row."""
    frames = []
    for row in chosen.to_dict("records"):
        method = row["method"]
        setting = json.loads(row.pop("setting"))
        scores = scores_by_user({method: contest.build(method, setting)}, splits, item_features=features)
        frames.append(user_means(scores).assign(**row).round(4))
    return pd.concat(frames, ignore_index=True)


def in_windows(data: Interactions, n_windows: int = N_WINDOWS, budget: int = 12) -> pd.DataFrame:
    """Return each user's mean nDCG@10 over splits at successive dates.

    In every window each method is tuned anew, by date, on what came before.
    """
    searched = {
        "popularity_recent": Popularity(),
        "ease": EASE(),
        "lssvm": LSSVMRecommender(),
        "ease_recent": WithPopularity(EASE()),
        "lssvm_recent": WithPopularity(LSSVMRecommender()),
    }
    tuned = {name: Tuned(model, budget=budget) for name, model in searched.items()}
    models = {"popularity": Popularity()} | tuned
    windows = repeated_hold_out(data, n_windows, by="date", share=SHARE_IN_WINDOWS)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Only .* users")  # the lesson says so
        return user_means(scores_by_user(models, windows))


def summarise(per_user: pd.DataFrame) -> pd.DataFrame:
    """Give each method's mean, and its gap to the LS-SVM with the same information."""
    return intervals.with_gaps(
        per_user, ["dataset", "split", "information"], "ndcg10", "lssvm", "minus_lssvm"
    )


def in_order(per_user: pd.DataFrame) -> pd.DataFrame:
    """Sort the rows by data set and split, and within each by the order in which information is added."""
    steps = list(INFORMATION.values())
    by_step = per_user.sort_values("information", key=lambda kinds: kinds.map(steps.index), kind="stable")
    return by_step.sort_values(["dataset", "split"], ascending=[False, True], kind="stable")


def user_scores(
    study: Study, datasets: Sequence[str], splits: Sequence[str], kinds: Sequence[str]
) -> pd.DataFrame:
    """Give each user's nDCG@10 with each method and kind of information, as ``make tune`` measured it.

    Simulated data gets a short contest of its own.
    """

    def short_contest(name: str, by: By) -> Iterator[pd.DataFrame]:
        data = all_of(study.movielens()) if name == "movielens" else study.interactions(name, plays=True)
        features = movie_features(study.movielens()) if name == "movielens" else None
        for method in "ease", "lssvm":
            chosen = tune(method, hold_out(data, by=by).train, features, by, budget=2)
            yield scores_at(chosen.assign(dataset=name), splits_of(data, by, 1), features)

    cases = [(name, by) for name, by in CASES if name in datasets and by in splits]
    scores = study.committed(
        "tuned_side_information_users",
        stand_in=lambda: pd.concat(frame for case in cases for frame in short_contest(*case)),
    )
    return in_order(scores.query("dataset in @datasets and split in @splits and information in @kinds"))


def by_date(study: Study) -> pd.DataFrame:
    """Return ``in_windows`` on MovieLens, from ``make tune``. Simulated data gets a short run, with a rating a day."""

    def short_run() -> pd.DataFrame:
        movies = study.movielens()
        dated = movies.ratings.assign(timestamp=pd.to_datetime(movies.ratings["timestamp"], unit="D"))
        return in_windows(all_of(replace(movies, ratings=dated)), 2, budget=2)

    return study.committed("tuned_by_date", stand_in=short_run)
