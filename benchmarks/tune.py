"""`make tune`: search each recommender's settings on validation data, and test the chosen ALS.

ALS is tested here and not in notebook 08, because it is slow and its package is optional.
"""

import argparse

import pandas as pd
from harness import DATASETS, update_results
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from pu_study.beyond import modern


def tune_one(dataset: str, method: str) -> dict[str, pd.DataFrame]:
    split = modern.final_split(DATASETS[dataset]())
    with threadpool_limits(1):
        results = {"tuning_trials": modern.tune(method, split.train)}
        setting = modern.chosen_settings(results["tuning_trials"])[method]
        if method == "als":
            results["tuned_als_users"] = modern.compare({method: modern.build(method, setting)}, split)
    print(dataset, method, setting, flush=True)
    return {
        name: frame.assign(dataset=dataset)[["dataset", *frame.columns]] for name, frame in results.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--datasets", nargs="+", choices=list(DATASETS), default=list(DATASETS))
    parser.add_argument("--methods", nargs="+", choices=list(modern.AXES), default=list(modern.AXES))
    parser.add_argument("--workers", type=int, default=-1)
    options = parser.parse_args()
    jobs = (delayed(tune_one)(dataset, method) for dataset in options.datasets for method in options.methods)
    for results in Parallel(options.workers, return_as="generator_unordered")(jobs):
        for name, frame in results.items():
            update_results(name, frame, keys=["dataset", "method"])


if __name__ == "__main__":
    main()
