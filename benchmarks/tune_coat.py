"""Part of `make tune`: the settings of notebook 13's recommenders."""

from harness import update_results
from threadpoolctl import threadpool_limits

from pu_lib import load_coat
from pu_study.beyond import coat_scores


def main() -> None:
    with threadpool_limits(1):
        update_results("tuning_coat", coat_scores.tune(load_coat()), keys=["dataset"])


if __name__ == "__main__":
    main()
