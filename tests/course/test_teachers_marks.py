"""On either platform, a mark that somebody else gave stays until a later override replaces it."""

import pytest
from course_tools import enter, unzipped
from quiz import canvas, folder_of, worksheet


@pytest.fixture(params=["Canvas", "Moodle"])
def run(request, quiz):
    """Mark Ann, who earns 4, against a gradebook that has some mark. Return the marks in the import file."""

    def run(present, override=..., part="total", options=()):
        if override is not ...:
            enter(quiz.out / "overrides.xlsx", {("Ann (1)", part): (override, "")})
        if request.param == "Canvas":
            path, export, title = "Ann_1_9_one.ipynb", canvas((1, "Ann", present, "")), "one (7)"
        else:
            path, export = f"{folder_of('Ann', 1)}/one.ipynb", worksheet((1, "Ann", "", present))
            title = "Grade"
        quiz.grade({path: quiz.answer()}, export, *options)
        return quiz.column(title, "import_one.csv")

    return run


@pytest.mark.parametrize("present", ["3.50", "0.00", "B+"])
def test_a_mark_that_we_never_exported_stays_is_named_and_holds_back_the_feedback(quiz, run, present):
    for _ in range(2):
        assert run(present, options=["--feedback"]) == [] and unzipped(quiz.out / "feedback.zip") == {}
        assert f"Somebody else's mark of {present} stays, and ours is 4: Ann (1)" in quiz.said


def test_our_own_mark_is_replaced_but_not_one_that_was_changed_since(quiz, run):
    assert run("") == ["4"]
    assert run("4.00", override=3) == ["3"] and "4.00 was replaced by 3" in quiz.said
    assert run("3.00") == [] and "1 of 1 exported marks have arrived" in quiz.said
    assert run("4.00") == [] and "mark of 4.00 stays" in quiz.said


@pytest.mark.parametrize("part", ["total", "check_one"])
def test_an_override_that_is_entered_afterwards_replaces_it_once(run, part):
    assert run("3.50") == []
    assert run("3.50", override=2, part=part) == run("3.50") == ["2"]
    assert run("2.00") == []
    assert run("3.50") == []


def test_an_override_that_was_there_before_does_not_until_it_is_entered_again(run):
    run("")
    assert run("3.50", override=2) == run("3.50") == []
    assert run("3.50", override=None) == []
    assert run("3.50", override=2) == ["2"]


def test_an_override_does_not_replace_a_mark_that_changed_again_after_it_was_named(run):
    assert run("3.50") == []
    assert run("3.75", override=2) == []


def test_a_mark_that_is_taken_back_is_sent_though_the_old_export_has_it(run):
    run("")
    assert run("4.00", override=3) == ["3"]
    assert run("4.00", override=None) == ["4.00"]
