import pytest
from quiz import Quiz


@pytest.fixture
def quiz(tmp_path, monkeypatch, capsys):
    return Quiz(tmp_path, monkeypatch, capsys)
