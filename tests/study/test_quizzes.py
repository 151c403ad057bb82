import io
import re
import zipfile
from collections import Counter
from xml.etree import ElementTree

import numpy as np
import pytest
import quiz_oracles

from pu_study.cli import main
from pu_study.course.quizzes import bank

MAKERS = bank.makers()


def printed(question):
    spans = (
        np.array(re.split(", | and ", span), float) for span in re.findall(r"\*\*(.+?)\*\*", question.text)
    )
    return [numbers if len(numbers) > 1 else numbers[0] for numbers in spans]


@pytest.mark.filterwarnings("ignore::pu_lib.DegenerateFitWarning")
@pytest.mark.parametrize("name", MAKERS)
def test_the_answer_is_a_library_s_and_neither_copying_nor_the_wrong_method_pays(name):
    variants = bank.draw({name: MAKERS[name]}, seed=0, n_variants=200)[name]
    oracle = getattr(quiz_oracles, name[3:].replace(" ", "_"))
    right, wrong = np.array([oracle(*printed(variant)) for variant in variants], float).T
    answers, tolerance = np.array([variant.answer for variant in variants]), variants[0].tolerance
    assert answers == pytest.approx(right, abs=tolerance / 10)
    shown = [float(re.findall(r"\*\*(.+?)\*\*", variant.solution)[-1]) for variant in variants]
    assert shown == pytest.approx(right, abs=tolerance)
    assert np.mean(abs(wrong - answers) <= tolerance) < 0.25
    assert (abs(answers[:, None] - answers) <= tolerance).mean(axis=0).max() < 0.25


def write(out, *arguments):
    assert main(["quiz", *arguments, "--out", str(out)]) == 0
    return {path.name: path.read_bytes() for path in out.iterdir()}


def test_moodle_gets_a_category_of_variants_for_each_question(tmp_path):
    quiz = ElementTree.fromstring(write(tmp_path, "5", "--format", "moodle", "--seed", "7")["quiz.xml"])
    assert Counter(question.get("type") for question in quiz) == {"category": 3, "numerical": 90}
    first = next(iter(bank.draw(bank.makers(["05"]), 7, 1).values()))[0]
    assert float(quiz[1].findtext("answer[@fraction='100']/text")) == pytest.approx(first.answer, abs=1e-6)
    assert "<strong>" in quiz[1].findtext("questiontext/text")


def test_canvas_gets_a_group_for_each_question(tmp_path):
    pytest.importorskip("text2qti")
    archive = zipfile.ZipFile(io.BytesIO(write(tmp_path, "--format", "canvas", "--seed", "7")["quiz.zip"]))
    text = "".join(archive.read(name).decode() for name in archive.namelist())
    assert text.count("<selection_number>1</selection_number>") == len(MAKERS)


def test_only_the_same_seed_gives_the_same_exam_and_no_file_tells_the_seed(tmp_path, capsys):
    first = write(tmp_path / "a", "02", "--format", "paper")
    (seed,) = re.findall(r"--seed (\d{20,})", capsys.readouterr().out)
    assert first == write(tmp_path / "b", "02", "--format", "paper", "--seed", seed)
    assert first != write(tmp_path / "c", "02", "--format", "paper")
    assert len(first) == 8 and not any(seed.encode() in page for page in first.values())
    assert b"The answer is" in first["key_1.html"] and b"The answer is" not in first["exam_1.html"]


@pytest.mark.parametrize(
    ("arguments", "cause"), [(["01"], "no questions"), (["--variants", "0"], "from 1 to"), ([], "exists")]
)
def test_a_refusal_names_its_cause_and_keeps_an_earlier_key(tmp_path, capsys, arguments, cause):
    (tmp_path / "key_1.html").write_text("mine")
    assert main(["quiz", *arguments, "--format", "paper", "--out", str(tmp_path)]) == 1
    assert cause in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
