import html
import io
import re
import zipfile
from collections import Counter
from xml.etree import ElementTree

import choice_oracles
import numpy as np
import pytest
import quiz_oracles

from pu_lib._common import CHECKOUT
from pu_study.cli import main
from pu_study.course.quizzes import ChoiceQuestion, Question, bank, formats

MAKERS = bank.makers()
WITH_CHOICES = [
    name for name, make in MAKERS.items() if isinstance(make(np.random.default_rng(0)), ChoiceQuestion)
]


def printed(question):
    spans = (
        np.array(re.split(", | and ", span), float) for span in re.findall(r"\*\*(.+?)\*\*", question.text)
    )
    return [numbers if len(numbers) > 1 else numbers[0] for numbers in spans]


@pytest.mark.filterwarnings("ignore::pu_lib.DegenerateFitWarning")
@pytest.mark.parametrize("name", [name for name in MAKERS if name not in WITH_CHOICES])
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
    in_last_places = answers * 10 ** variants[0].decimals
    assert abs(abs(in_last_places) % 1 - 0.5).min() > 1e-6


@pytest.mark.filterwarnings("ignore:Features .* are constant")
@pytest.mark.parametrize("name", WITH_CHOICES)
def test_the_right_choice_is_confirmed_and_no_fixed_guess_pays(name):
    variants = [bank.draw({name: MAKERS[name]}, seed, 1)[name][0] for seed in range(200)]
    oracle = getattr(choice_oracles, name[3:].replace(" ", "_"))
    for variant in variants:
        words = oracle(variant.text, *printed(variant))
        assert [choice for choice in variant.choices if all(word in choice for word in words)] == [
            variant.answer
        ]
        assert all(
            reason in variant.solution
            for choice, reason in variant.choices.items()
            if choice != variant.answer
        )

    commonest_choice = max(Counter(variant.answer for variant in variants).values())
    commonest_place = max(Counter(variant.short_answer for variant in variants).values())
    longest, shortest = (
        sum(each.answer == pick(each.choices, key=len) for each in variants) for pick in (max, min)
    )
    assert max(commonest_choice, commonest_place, longest, shortest) <= 100


def test_every_lesson_with_questions_has_one_with_choices():
    assert {name[:2] for name in WITH_CHOICES} == {name[:2] for name in MAKERS}


def write(out, *arguments):
    assert main(["quiz", *arguments, "--out", str(out)]) == 0
    return {path.name: path.read_bytes() for path in out.iterdir()}


def test_moodle_gets_a_category_of_variants_for_each_question(tmp_path):
    quiz = ElementTree.fromstring(write(tmp_path, "4", "--format", "moodle", "--seed", "7")["quiz.xml"])
    assert Counter(question.get("type") for question in quiz) == {
        "category": 4,
        "numerical": 90,
        "multichoice": 30,
    }
    first = next(iter(bank.draw(bank.makers(["04"]), 7, 1).values()))[0]
    assert float(quiz[1].findtext("answer[@fraction='100']/text")) == pytest.approx(first.answer, abs=1e-6)
    text = quiz[1].findtext("questiontext/text")
    assert "<strong>" in text and "comma in German" in text and "Use a decimal point" not in text
    last = list(bank.draw(bank.makers(["04"]), 7, 30).values())[-1][-1]
    assert [answer.findtext("text") for answer in quiz[-1].findall("answer[@fraction='100']")] == [
        f"<p>{last.answer}</p>\n"
    ]
    assert len(quiz[-1].findall("answer")) == 4 and quiz[-1].findtext("single") == "true"


def unzipped(content):
    archive = zipfile.ZipFile(io.BytesIO(content))
    return "".join(archive.read(name).decode() for name in archive.namelist())


def test_canvas_gets_a_group_and_a_point_for_each_question_and_hides_the_solutions(tmp_path):
    pytest.importorskip("text2qti")
    text = unzipped(write(tmp_path, "--format", "canvas", "--seed", "7", "--variants", "3")["quiz.zip"])
    assert text.count("<selection_number>1</selection_number>") == len(MAKERS)
    assert set(re.findall("<points_possible>(.*?)<", text)) == {f"{len(MAKERS)}.0"}
    assert "<hide_results>always<" in text and "<show_correct_answers>false<" in text


def test_on_canvas_text_stays_text_and_the_right_choice_scores():
    pytest.importorskip("text2qti")
    awkward = "Is a<b and c>d for $5 or $6?"
    question = ChoiceQuestion(awkward, {"x<y": "No.", "y>x": "No.", "neither": "No."}, "y>x", "Yes.")
    archive = zipfile.ZipFile(io.BytesIO(formats.for_canvas({"mine": [question]})["quiz.zip"]))
    pages = [archive.read(name) for name in archive.namelist()]
    quiz = ElementTree.fromstring(next(page for page in pages if b"<questestinterop" in page))

    def shown(element):
        return html.unescape(re.sub("<.*?>", "", element.findtext(".//{*}mattext")))

    scoring = next(
        rule for rule in quiz.findall(".//{*}respcondition") if rule.findtext("{*}setvar") == "100"
    )
    right = quiz.find(f".//{{*}}response_label[@ident='{scoring.findtext('.//{*}varequal')}']")
    assert shown(quiz.find(".//{*}presentation")) == awkward and shown(right) == "y>x"


@pytest.mark.parametrize("answer", [0.123456789, 0.00003, -2 / 3])
@pytest.mark.parametrize("tolerance", [0.01, 0.00001, 1e-8])
def test_a_fine_tolerance_accepts_the_right_answer_everywhere(answer, tolerance):
    question = Question("How much?", answer, "So much.", tolerance)
    quiz, typed = {"mine": [question]}, float(question.short_answer)
    key = formats.for_paper(quiz)["key_1.html"].decode()
    on_paper = re.search(r"within ([\d.]+) of (-?[\d.]+)\.<", key).groups()
    in_moodle = ElementTree.fromstring(formats.for_moodle(quiz)["quiz.xml"]).find(".//answer")
    for allowed, centre in on_paper, (in_moodle.findtext("tolerance"), in_moodle.findtext("text")):
        assert float(allowed) == tolerance and abs(typed - float(centre)) <= tolerance
    low, high = map(float, formats.canvas_range(question).strip("[]").split(","))
    assert low <= typed <= high and low <= round(typed, 4) <= high and high - low < 2 * tolerance + 0.00031


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("seed", range(3))
def test_no_two_variants_on_paper_share_an_answer_and_each_key_opens_with_its_answers(tmp_path, seed):
    files = write(tmp_path, "--format", "paper", "--seed", str(seed))
    keys = [files[f"key_{number}.html"].decode() for number in range(1, 5)]
    answers = [re.findall("<li>(.*?)</li>", key.partition("<section>")[0]) for key in keys]
    assert answers[0] == re.findall("The answer is <strong>(.*?)<", keys[0]) and len(answers[0]) == len(
        MAKERS
    )
    assert all(len(set(of_one_question)) == 4 for of_one_question in zip(*answers, strict=True))
    assert '"Exam, variant 3, page " counter(page)' in files["exam_3.html"].decode()


def test_an_instructor_s_question_with_one_answer_still_loads_and_is_named(tmp_path, capsys):
    (tmp_path / "lesson_99.py").write_text(
        "from pu_study.course.quizzes import Question, hundredths, listed\n"
        "def eighth(rng):\n    return Question('What is 1/8?', 1 / 8, 'Divide.', tolerance=0.01)\n"
    )
    files = write(tmp_path / "out", "99", "--format", "paper", "--source", str(tmp_path))
    assert b"<li>0.13</li>" in files["key_4.html"] and "share one: 99 eighth" in capsys.readouterr().err


def test_a_week_s_list_may_hold_a_lesson_with_no_questions(tmp_path, capsys):
    week = write(tmp_path / "a", "00", "01", "02", "--format", "moodle", "--seed", "1")
    assert "Lesson 01 has no questions" in capsys.readouterr().out
    assert week == write(tmp_path / "b", "00", "02", "--format", "moodle", "--seed", "1")


def test_only_the_same_seed_gives_the_same_exam_and_no_file_tells_the_seed(tmp_path, capsys):
    first = write(tmp_path / "a", "02", "--format", "paper")
    (seed,) = re.findall(r"--seed (\d{20,})", capsys.readouterr().out)
    assert first == write(tmp_path / "b", "02", "--format", "paper", "--seed", seed)
    assert first != write(tmp_path / "c", "02", "--format", "paper")
    assert len(first) == 8 and not any(seed.encode() in page for page in first.values())
    assert b"The answer is" in first["key_1.html"] and b"The answer is" not in first["exam_1.html"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["01"], "no questions"),
        (["02", "77"], "no lesson 77"),
        (["--variants", "0"], "from 1 to"),
        ([], "exists"),
    ],
)
def test_a_refusal_names_its_cause_and_keeps_an_earlier_key(tmp_path, capsys, arguments, cause):
    (tmp_path / "key_1.html").write_text("mine")
    assert main(["quiz", *arguments, "--format", "paper", "--out", str(tmp_path)]) == 1
    assert cause in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_the_manual_s_own_questions_load(tmp_path):
    page = (CHECKOUT / "docs" / "quizzes.md").read_text("utf-8")
    (tmp_path / "lesson_00.py").write_text(
        re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], encoding="utf-8"
    )
    quiz = ElementTree.fromstring(
        write(tmp_path / "out", "--format", "moodle", "--source", str(tmp_path))["quiz.xml"]
    )
    assert Counter(question.get("type") for question in quiz) == {
        "category": 2,
        "numerical": 30,
        "multichoice": 30,
    }
    assert f"Wrote {len(bank.makers(['00', '01', '02']))} questions" in page
