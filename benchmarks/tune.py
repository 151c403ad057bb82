"""`make tune`: every search for settings, and the runs that are too long for a notebook.

ALS is always tested here, because it is slow and its package is optional.
"""

import argparse
import json
import os
from functools import partial

import pandas as pd
from harness import DATASETS, tuned_settings, update_results
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from pu_lib import LSSVMRecommender, load_coat, load_lastfm, load_movielens
from pu_study.beyond import coat_scores, cold_start_settings, contest, side_information
from pu_study.beyond.cheapest_als import cheapest_level
from pu_study.beyond.direct_method import N_FEATURES, DirectMethod
from pu_study.beyond.tuned_alike import By
from pu_study.paper1.every_user import confirm
from pu_study.paper2.every_user import measure_everyone
from pu_study.paper2.protocol import drop_rare_movies

Results = dict[str, pd.DataFrame]
KEYS = ["dataset", "split", "method"]


def recommender(dataset: str, method: str) -> Results:
    split = contest.final_split(DATASETS[dataset]())
    results = {"tuning_trials": contest.tune(method, split.train)}
    if method == "als":
        setting = contest.chosen_settings(results["tuning_trials"])[method]
        results["tuned_als_users"] = contest.compare({method: contest.build(method, setting)}, split)
    return results


def slow_rows(dataset: str) -> Results:
    models = {"lssvm_paper": DirectMethod(N_FEATURES[dataset]), "lssvm_default": LSSVMRecommender()}
    return {"tuned_other_users": contest.compare(models, contest.final_split(DATASETS[dataset]()))}


def cheapest_als(dataset: str) -> Results:
    split = contest.final_split(DATASETS[dataset]())
    setting = cheapest_level(split.train, tuned_settings(dataset)["als"])
    return {
        "tuned_cheapest_als": pd.DataFrame([{"setting": json.dumps(setting)}]),
        "tuned_other_users": contest.compare({"als_cheapest": contest.build("als", setting)}, split),
    }


def paper1(dataset: str) -> Results:
    return dict(
        zip(["tuned_paper1_users", "tuned_paper1_roles"], confirm(dataset, DATASETS[dataset]()), strict=True)
    )


def paper2(_: str) -> Results:
    return {"tuned_paper2_users": measure_everyone(drop_rare_movies(load_movielens(), 5))}


def cold_start(_: str) -> Results:
    return {"tuned_cold_start": cold_start_settings.tune_all(load_movielens())}


def more_than_likes(dataset: str, by: By, method: str) -> Results:
    if dataset == "lastfm":
        data, features = load_lastfm(plays=True), None
    else:
        data, features = (
            side_information.all_of(movies := load_movielens()),
            side_information.movie_features(movies),
        )
    split = side_information.final_split(data, by)
    chosen = side_information.tune(method, split, features, by).assign(split=by)
    if method != "als":
        return {"tuned_side_information": chosen}
    users = pd.concat(
        side_information.ndcg(method, row.setting, split, features).assign(
            split=by, method=method, information=row.information
        )
        for row in chosen.itertuples()
    )
    return {"tuned_side_information": chosen, "tuned_side_information_als": users}


def coat(_: str) -> Results:
    return {"tuning_coat": coat_scores.tune(load_coat())}


def jobs_of(methods: list[str]) -> dict[str, list[partial[Results]]]:
    """The parts in the order in which they must run. Each job's first argument is its data set."""
    cases = [(*case, method) for method in side_information.METHODS for case in side_information.CASES]
    return {
        "recommenders": [partial(recommender, dataset, method) for dataset in DATASETS for method in methods],
        "cheapest_als": [partial(cheapest_als, dataset) for dataset in DATASETS],
        "slow_rows": [partial(slow_rows, dataset) for dataset in DATASETS],
        "paper1": [partial(paper1, dataset) for dataset in ("delicious", "lastfm")],
        "paper2": [partial(paper2, "movielens")],
        "cold_start": [partial(cold_start, "movielens")],
        "coat": [partial(coat, "coat")],
        "side_information": [partial(more_than_likes, *case) for case in cases],
    }


def run(job: partial[Results]) -> Results:
    with threadpool_limits(1):
        results = job()
    print("Done:", job.func.__name__, *job.args, flush=True)
    return {name: frame.assign(dataset=job.args[0]) for name, frame in results.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=list(jobs_of([])))
    parser.add_argument("--datasets", nargs="+", choices=[*DATASETS, "coat"], default=[*DATASETS, "coat"])
    parser.add_argument(
        "--methods", nargs="+", choices=list(contest.AXES), help="run only notebook 08's search for these"
    )
    parser.add_argument("--workers", type=int, default=-1)
    options = parser.parse_args()
    os.environ["PU_WORKERS"] = "1"  # the jobs are what is spread over processes
    parts = jobs_of(options.methods or list(contest.AXES))
    for part in options.only or (["recommenders"] if options.methods else parts):
        jobs = (delayed(run)(job) for job in parts[part] if job.args[0] in options.datasets)
        for results in Parallel(options.workers, return_as="generator_unordered")(jobs):
            for name, frame in results.items():
                update_results(name, frame, [key for key in KEYS if key in frame])


if __name__ == "__main__":
    main()
