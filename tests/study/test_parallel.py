import os
import time

import pytest
from joblib.externals.loky import BrokenProcessPool

from pu_study.parallel import collect


@pytest.fixture(autouse=True)
def two_workers(monkeypatch):
    monkeypatch.setenv("PU_WORKERS", "2")


def test_this_process_shares_the_jobs_and_their_order_is_kept():
    found = collect(lambda job: [{"job": job, "process": os.getpid()}], range(100))
    assert found["job"].tolist() == list(range(100))
    assert found["process"].nunique() == 2 and os.getpid() in found["process"].tolist()


@pytest.mark.parametrize(
    ("in_helper", "here", "error"),
    [
        (lambda: 1 / 0, list, ZeroDivisionError),
        (lambda: os._exit(1), list, BrokenProcessPool),
        (lambda: time.sleep(3600), lambda: 1 / 0, ZeroDivisionError),
    ],
    ids=["helper fails", "helper dies", "helper is stuck"],
)
def test_a_failure_is_raised_and_the_next_run_works(in_helper, here, error):
    own = os.getpid()
    with pytest.raises(error):
        collect(lambda job: here() if os.getpid() == own else in_helper(), range(4))
    assert collect(lambda job: [{"job": job}], range(4))["job"].tolist() == [0, 1, 2, 3]
