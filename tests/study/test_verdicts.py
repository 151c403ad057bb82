import numpy as np
import pytest

from pu_study.verdicts import Check, judge

NOISE = np.tile([-1, 1], 50)
CLEAR, UNCLEAR = Check("clear", NOISE + 1, above=0), Check("unclear", NOISE + 0.1, above=0)


@pytest.mark.parametrize(
    ("checks", "verdict"),
    [
        ([CLEAR, Check("close", NOISE, -0.5, 0.5)], "holds"),
        ([CLEAR, UNCLEAR], "partly"),
        ([UNCLEAR, Check("close", NOISE, -0.1, 0.1)], "does not hold"),
        ([], "cannot be tested here"),
    ],
)
def test_a_check_needs_its_whole_interval(checks, verdict):
    assert judge("claim", "test", checks)["verdict"] == verdict
