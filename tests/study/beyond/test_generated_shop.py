import numpy as np
import pandas as pd
import pytest

from pu_study.beyond.exposure import generated_shop
from pu_study.beyond.exposure.generated_shop import gains, make_shop
from pu_study.runner.locations import SOURCE


def test_the_pull_changes_what_is_recorded_and_no_like():
    calm, steered = make_shop(300, 0), make_shop(300, 2)
    assert (calm.likes == steered.likes).all() and steered.likes[steered.recorded].all()
    assert steered.propensity[0, :150] / steered.propensity[-1, :150] == pytest.approx(np.exp(2), rel=0.01)
    for shop in calm, steered:
        assert shop.recorded.sum() / shop.likes.sum() == pytest.approx(
            generated_shop.SHARE_RECORDED, abs=0.02
        )


def test_the_committed_gains_are_what_the_code_gives():
    stored = pd.read_csv(SOURCE / "data" / "results" / "tuned_generated_shop.csv")
    row = stored.query("users == 300 and pull == 2.5 and seed == 1").iloc[0]
    found = gains(make_shop(300, 2.5, seed=1), seed=1)
    assert found == pytest.approx(row[list(found)].to_dict(), abs=1e-3)
