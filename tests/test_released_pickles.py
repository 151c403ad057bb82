"""Each release's own code runs this file as a program, and pickles its models. Today's code must open them."""

import io
import os
import pickle
import subprocess
import sys
import warnings
import zipfile
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, clone
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import pu_lib
from pu_lib import Interactions, LSSVMRecommender
from pu_lib.recommenders import als, baselines, ease
from pu_lib.recommenders.base import Recommender

rng = np.random.default_rng(0)
X = (rng.random((90, 8)) < np.where((np.arange(90) < 45)[:, None] == (np.arange(8) < 4), 0.8, 0.15)) * 1.0
s = (np.arange(90) < 20).astype(int)


def models():
    """Every model of the release that runs this, and some with other settings."""
    names = (
        vars(als) | vars(baselines) | vars(ease) | {name: getattr(pu_lib, name) for name in pu_lib.__all__}
    )
    unusable = {"Recommender", "PUClassifier", *(() if find_spec("implicit") else ("ALS", "BPR"))}
    arguments = {
        "TwoStep": {"estimator": LogisticRegression()},
        "ALS": {"factors": 4},
        "BaggingPU": {"n_estimators": 3},
        "PerUser": {"classifier": pu_lib.BiasedLSSVM()},
        "Tuned": {"model": ease.EASE(), "budget": 2},
        "WithPopularity": {"model": LSSVMRecommender()},
    }
    for name, kind in names.items():
        if isinstance(kind, type) and issubclass(kind, BaseEstimator) and name not in unusable:
            yield kind(**arguments.get(name, {}))
    yield LSSVMRecommender(0.9, 0.1, popularity_scaling=0.3, popularity_weighting=-0.2)
    yield pu_lib.CiKL("auto", "auto")
    pipeline = make_pipeline(SelectKBest(pu_lib.information_gain), pu_lib.BiasedLSSVM())
    yield GridSearchCV(pipeline, {"selectkbest__k": [4, 8]}, scoring=pu_lib.lee_liu_scorer, cv=2)


def random_likes(n_users, n_items, share):
    return Interactions(
        rng.random((n_users, n_items)) < share, [f"u{i}" for i in range(n_users)], range(n_items)
    )


def ways_to_fit(model):
    if not isinstance(model, Recommender):
        yield [X, s]
        return
    yield [random_likes(40, 15, 0.5)]
    if isinstance(model, ease.EASE) or getattr(model, "c_pos", None):  # they keep other arrays for many items
        yield [random_likes(12, 2100, 0.03)]
    if hasattr(Interactions, "dislikes"):
        log = pd.DataFrame(
            rng.integers(1, [30, 25, 6, 99], (400, 4)), columns=["user", "item", "stars", "day"]
        )
        data = Interactions.from_frame(log, rating="stars", min_rating=3, strength="stars", time="day")
        yield [data, pd.DataFrame(rng.random((28, 3)))]


def answers(model):
    if not isinstance(model, Recommender):
        return [model.decision_function(X), model.predict(X), model.score(X, s)]
    found = [model.scores(), model.recommend(n=3)["score"], model.interactions_.matrix.toarray()]
    if isinstance(model, LSSVMRecommender):
        found.append(model.recommend_new([2, 3])[["item", "score"]])
    return found


def pickles():
    for model in models():
        yield pickle.dumps(model), None
        for arguments in ways_to_fit(model):
            fitted = clone(model).fit(*arguments)
            yield pickle.dumps(fitted), answers(fitted)


@pytest.mark.filterwarnings("ignore::UserWarning")  # the data is small and random
@pytest.mark.parametrize(
    ("release", "n_kinds"), [("a78b13c", 11), ("98d0c2e", 15), ("126117c", 18), ("a12abfc", 18)]
)
def test_a_released_model_gives_the_scores_that_it_gave(tmp_path, release, n_kinds):
    archive = subprocess.run(
        ["git", "archive", "--format=zip", release, "pu_lib"],
        cwd=Path(__file__).parents[1],
        capture_output=True,
    )
    if archive.returncode:
        pytest.skip("This checkout lacks the history.")
    zipfile.ZipFile(io.BytesIO(archive.stdout)).extractall(tmp_path)
    variables = os.environ | {"PYTHONPATH": str(tmp_path)}
    subprocess.run([sys.executable, __file__], cwd=tmp_path, env=variables, check=True)

    kinds = set()
    for stored, expected in pickle.loads((tmp_path / "models.pickle").read_bytes()):
        model = pickle.loads(stored)
        kinds.add(type(model).__name__)
        assert repr(clone(model)) == repr(model)
        if expected is None:
            assert model.fit(*next(ways_to_fit(model))) is model
            continue
        for opened in model, pickle.loads(pickle.dumps(model)):
            for found, given in zip(answers(opened), expected, strict=True):
                np.testing.assert_allclose(found, given, rtol=0, atol=1e-8, err_msg=repr(model))
        if isinstance(model, LSSVMRecommender):
            data = model.interactions_
            parts = model.explain(data.users[0], data.items[0])["contribution"]
            assert parts.sum() - 1 == pytest.approx(expected[0][0, 0])
            assert repr(data) and len(pu_lib.hold_out(data).tested_rows) and model.strength_power_ is not None
    assert len(kinds - {"ALS", "BPR"}) == n_kinds


if __name__ == "__main__":
    assert Path(pu_lib.__file__).is_relative_to(Path.cwd())
    warnings.simplefilter("ignore")
    Path("models.pickle").write_bytes(pickle.dumps(list(pickles())))
