"""`make tune`: every search for settings, and the runs that are too long for a lesson.

The work comes in parts, and each part needs the results of those before it. A part is a list of jobs, which run
side by side. Each job returns its tables, by the names of their files in data/results.
"""

import argparse
import json
import os
from functools import partial

import pandas as pd
from harness import DATASETS, RESULTS, cheapest_als_setting, tuned_settings, update_results
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from pu_lib import Interactions, load_coat, load_lastfm, load_movielens
from pu_lib.datasets.interactions import By
from pu_study.beyond import contest, more_than_likes, negative_sampling, weight_of_a_like
from pu_study.beyond.exposure import coat_scores, generated_shop
from pu_study.beyond.first_picks import cold_start_settings
from pu_study.paper1.every_user import confirm
from pu_study.paper2.every_user import measure_everyone
from pu_study.paper2.protocol import drop_rare_movies

Results = dict[str, pd.DataFrame]
# A job's new rows replace the saved rows that have the same values in these columns.
KEYS = ["dataset", "split", "method"]
TESTED = [*contest.TUNED, "als_cheapest", "popularity", "lssvm_default", "lssvm_paper_costs", "lssvm_paper"]


def recommender(dataset: str, method: str, split: int) -> Results:
    """Search for one recommender's settings, within the training likes of one split."""
    train = contest.splits_of(DATASETS[dataset]())[split].train
    return {"tuning_trials": contest.tune(method, train).assign(split=split)}


def cheapest_als(dataset: str) -> Results:
    """Find the cheapest setting of ALS that is level with the tuned one."""
    train = contest.splits_of(DATASETS[dataset]())[0].train
    setting = contest.cheapest_level(train, tuned_settings(dataset)["als"])
    return {"tuned_cheapest_als": pd.DataFrame([{"setting": json.dumps(setting)}])}


def each_split(dataset: str, method: str) -> Results:
    """Test one recommender on every split, at the setting that was chosen within that split."""
    splits = contest.splits_of(DATASETS[dataset]())
    cheapest = {"als_cheapest": cheapest_als_setting(dataset)}
    models = []
    for number in range(len(splits)):
        settings = tuned_settings(dataset, number) | cheapest
        models.append(contest.contenders(dataset, settings)[method])
    return {"tuned_contest": contest.on_each_split(models, splits).assign(method=method)}


def als_weight(dataset: str, method: str) -> Results:
    """Measure what the weight of a like does for ALS."""
    first_split = contest.splits_of(DATASETS[dataset]())[0]
    tuned = tuned_settings(dataset)["als"]
    with_scaling = weight_of_a_like.WITH_SCALING[dataset]
    scores = weight_of_a_like.scores_of(method, tuned, first_split, with_scaling)
    settings = scores[["method", "scaled", "setting"]].drop_duplicates()
    return {"tuned_als_weight": settings, "tuned_als_weight_users": scores.drop(columns="setting")}


def sampled_negatives(dataset: str, method: str, split: int) -> Results:
    """Search for the settings of one of lesson 15's methods, within the training likes of one split."""
    train = contest.splits_of(DATASETS[dataset]())[split].train
    return {"tuning_negative_sampling": negative_sampling.tune(method, train).assign(split=split)}


def paper1(dataset: str) -> Results:
    """Run paper 1's side experiments for every user outside the pilot."""
    scores, settings = confirm(dataset, DATASETS[dataset]())
    return {"tuned_paper1_users": scores, "tuned_paper1_roles": settings}


def paper2(_: str) -> Results:
    """Run paper 2's experiments for every user."""
    return {"tuned_paper2_users": measure_everyone(drop_rare_movies(load_movielens(), 5))}


def cold_start(_: str) -> Results:
    """Search for the settings of the methods that serve a new user."""
    return {"tuned_cold_start": cold_start_settings.tune_all(load_movielens())}


def everything_in(dataset: str) -> tuple[Interactions, pd.DataFrame | None]:
    """Return a data set with all that it records beside likes, and its items' features if it has any."""
    if dataset == "lastfm":
        return load_lastfm(plays=True), None
    movies = load_movielens()
    return more_than_likes.all_of(movies), more_than_likes.movie_features(movies)


def side_information(dataset: str, by: By, method: str) -> Results:
    """Search for the settings of one of lesson 14's methods."""
    data, features = everything_in(dataset)
    (first,) = more_than_likes.splits_of(data, by, 1)
    return {"tuned_side_information": more_than_likes.tune(method, first.train, features, by)}


def side_information_test(dataset: str, by: By, method: str) -> Results:
    """Test one of lesson 14's methods, at the settings that ``side_information`` chose."""
    data, features = everything_in(dataset)
    saved = pd.read_csv(RESULTS / "tuned_side_information.csv").set_index(KEYS)
    chosen = saved.loc[[(dataset, by, method)]].reset_index()
    splits = more_than_likes.splits_of(data, by)
    return {"tuned_side_information_users": more_than_likes.scores_at(chosen, splits, features)}


def by_date(_: str) -> Results:
    """Test lesson 14's methods on splits at one date."""
    return {"tuned_by_date": more_than_likes.in_windows(more_than_likes.all_of(load_movielens()))}


def coat(_: str) -> Results:
    """Search for the settings of lesson 13's recommenders on Coat."""
    return {"tuning_coat": coat_scores.tune(load_coat())}


def shop(_: str) -> Results:
    """Measure lesson 13's generated shops."""
    return {"tuned_generated_shop": generated_shop.every_shop()}


def jobs_of(methods: list[str]) -> dict[str, list[partial[Results]]]:
    """Return the parts in the order in which they must run. Each job's first argument is its data set."""
    pairs = [(dataset, method) for method in methods for dataset in DATASETS]
    tuned_pairs = [(dataset, method) for dataset, method in pairs if method in contest.TUNED]
    side_methods = [method for method in methods if method in more_than_likes.METHODS]
    cases = [(dataset, by, method) for method in side_methods for dataset, by in more_than_likes.CASES]
    return {
        "recommenders": [
            partial(recommender, dataset, method, split)
            for dataset, method in tuned_pairs
            for split in range(contest.N_SPLITS)
        ],
        "cheapest_als": [partial(cheapest_als, dataset) for dataset in DATASETS],
        "slow_rows": [partial(each_split, dataset, method) for dataset, method in pairs],
        "als_weight": [
            partial(als_weight, dataset, method)
            for dataset in weight_of_a_like.WITH_SCALING
            for method in weight_of_a_like.METHODS
        ],
        "negative_sampling": [
            partial(sampled_negatives, "movielens", method, split)
            for method in negative_sampling.AXES
            for split in range(contest.N_SPLITS)
        ],
        "paper1": [partial(paper1, dataset) for dataset in ("delicious", "lastfm")],
        "paper2": [partial(paper2, "movielens")],
        "cold_start": [partial(cold_start, "movielens")],
        "coat": [partial(coat, "coat")],
        "generated_shop": [partial(shop, "generated")],
        "side_information": [partial(side_information, *case) for case in cases],
        "side_information_test": [partial(side_information_test, *case) for case in cases],
        "by_date": [partial(by_date, "movielens")],
    }


def run(job: partial[Results]) -> Results:
    """Run one job on one thread, and add the name of its data set to its tables."""
    with threadpool_limits(1):
        results = job()
    print("Done:", job.func.__name__, *job.args, flush=True)
    return {name: frame.assign(dataset=job.args[0]) for name, frame in results.items()}


def main() -> None:
    """Run the chosen parts, and save each job's tables as soon as it is done."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=list(jobs_of([])))
    datasets = [*DATASETS, "coat", "generated"]
    parser.add_argument("--datasets", nargs="+", choices=datasets, default=datasets)
    parser.add_argument("--methods", nargs="+", choices=TESTED, help="only these, in lessons 08 and 14")
    parser.add_argument("--workers", type=int, default=-1)
    options = parser.parse_args()
    os.environ["PU_WORKERS"] = "1"  # the jobs are what is spread over processes
    parts = jobs_of(options.methods or TESTED)
    if options.only:
        chosen_parts = options.only
    elif options.methods:
        chosen_parts = ["recommenders", "slow_rows"]
    else:
        chosen_parts = list(parts)

    for part in chosen_parts:
        jobs = (delayed(run)(job) for job in parts[part] if job.args[0] in options.datasets)
        for results in Parallel(options.workers, return_as="generator_unordered")(jobs):
            for name, frame in results.items():
                keys = [key for key in KEYS if key in frame]
                update_results(name, frame, keys)


if __name__ == "__main__":
    main()
