import pytest
from quiz import Quiz


@pytest.fixture
def real_quiz(tmp_path, capsys):
    return Quiz(tmp_path, capsys)


@pytest.fixture
def quiz(real_quiz, monkeypatch):
    real_quiz.do_without_kernels(monkeypatch)
    return real_quiz
