import pandas as pd
import pytest

from pu_study.lesson import Study
from pu_study.lesson import study as module


@pytest.fixture
def said(tmp_path, monkeypatch):
    """What a Study says in a run by hand."""
    sentences = []
    monkeypatch.delenv("PU_STUDY_RUN", raising=False)
    monkeypatch.setattr(module, "home", lambda: tmp_path)
    monkeypatch.setattr(module, "say", sentences.append)
    return sentences


def test_a_student_s_results_never_pass_for_the_study_s(said):
    study, own = Study(), pd.DataFrame({"precision": [0.5]})
    committed = study.results("paper1_cf")
    study.save("paper1_cf", own)
    assert study.results("paper1_cf", mine=False).equals(committed) and said == []

    assert study.results("paper1_cf").equals(own) and "Your own results" in said[0]
    assert study.results("paper1_cf", mine=False).equals(committed) and len(said) == 1


def test_only_a_simulated_run_calls_a_stand_in(said):
    study = Study()
    assert not study.committed("datasets", stand_in=pd.DataFrame).empty
    study.simulated = True
    assert study.committed("datasets", stand_in=pd.DataFrame).empty
