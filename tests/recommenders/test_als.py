import numpy as np
import pandas as pd
import pytest

from pu_lib import ALS, Interactions

implicit = pytest.importorskip("implicit")

rng = np.random.default_rng(0)
DATA = Interactions(rng.random((30, 20)) < 0.3, range(30), range(20))


@pytest.fixture
def given_to_implicit(monkeypatch):
    """The confidences of a fit, in which a blank has 1."""

    def fit(model, data, features=None):
        seen = []
        monkeypatch.setattr(
            implicit.cpu.als.AlternatingLeastSquares, "fit", lambda _, matrix, **__: seen.append(matrix)
        )
        model.fit(data, features)
        return model.alpha * seen[0].toarray()

    return fit


@pytest.mark.parametrize("threads", [-1, 0, 10**6])
def test_all_cores_give_the_scores_of_one(threads):
    assert ALS(4, 1, threads=threads).fit(DATA).scores() == pytest.approx(
        ALS(4, 1).fit(DATA).scores(), abs=1e-4
    )


@pytest.mark.parametrize("threads", [-2, 1.5, None])
def test_other_threads_are_refused(threads):
    with pytest.raises(ValueError, match="-1 for all cores"):
        ALS(threads=threads).fit(DATA)


@pytest.mark.parametrize("alpha", [0.5, 4])
def test_likes_alone_have_the_confidence_alpha(given_to_implicit, alpha):
    assert (given_to_implicit(ALS(alpha=alpha), DATA) == alpha * DATA.matrix.toarray()).all()


def test_a_feature_is_never_a_dislike_or_less_than_a_blank(given_to_implicit):
    features = pd.DataFrame({"age": [-2, -0.01, 0, 0.01, 3]})
    further = given_to_implicit(ALS(alpha=4), DATA, features)[30:, :5]
    assert further.tolist() == [[0, 0, 0, 1, 12], [8, 1, 0, 0, 0]]


def test_a_weak_like_is_never_less_than_a_blank(given_to_implicit):
    log = pd.DataFrame({"user": 0, "item": range(3), "strength": [1, 100, 10_000]})
    data = Interactions.from_frame(log, strength="strength")
    assert given_to_implicit(ALS(alpha=4, strength_power=1), data)[0] == pytest.approx([1, 4, 400])
