"""`make bench`: time and memory, as ratios within one run. docs/benchmarks.md gives the methods."""

import argparse

import bench_classifiers
import bench_command
import bench_protocol
import bench_reading
import bench_recommender
from harness import update_results

BENCHMARKS = {
    "protocol": bench_protocol.fast_against_plain,
    "tree_rule": bench_protocol.tree_rule,
    "recommender": bench_recommender.against_ridge_and_als,
    "tuned": bench_recommender.tuned_times,
    "scale": bench_recommender.at_scale,
    "small_files": bench_command.small_files,
    "large_file": bench_recommender.large_file,
    "pulearn": bench_classifiers.against_pulearn,
    "other_tables": bench_classifiers.on_other_tables,
    "classifier_scale": bench_classifiers.at_scale,
    "reading": bench_reading.reading,
}


def main() -> None:
    """Run the chosen benchmarks. Print each one's results, and save them in data/results."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=list(BENCHMARKS), default=list(BENCHMARKS))
    for name in parser.parse_args().only:
        results = BENCHMARKS[name]()
        print(f"\n{name}\n{results.round(3).to_string(index=False)}", flush=True)
        update_results(f"bench_{name}", results, keys=["dataset"])


if __name__ == "__main__":
    main()
