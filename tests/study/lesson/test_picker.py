import pandas as pd
import pytest

from pu_lib import EASE, Interactions, LSSVMRecommender, Popularity
from pu_study.lesson.picker import Picker

LIKES = Interactions.from_frame(pd.DataFrame({"user": [1, 1, 2, 2, 3], "item": [0, 1, 1, 2, 3]}))
TITLES = pd.Series({0: "Alien", 1: "Aliens", 2: "Heat", 9: "Unseen <film>"})


@pytest.fixture(params=[LSSVMRecommender(0.9, 0.1), EASE(), Popularity()], ids=str)
def picker(request):
    return Picker(request.param.fit(LIKES), TITLES)


def test_a_double_click_picks_once_and_clears_the_box(picker):
    picker.search.value = "alien"
    button = picker.matches.children[0]
    button.click()
    button.click()
    picker.matches.children[0].click()
    assert [button.description for button in picker.picks.children] == ["Alien"]
    assert picker.search.value == "" and "<li>Alien</li>" not in picker.answer.value
    picker.search.value = "alien"
    assert "Alien: already picked" in picker.matches.children[0].value


def test_a_title_with_no_likes_gives_the_reason_and_an_item_with_no_title_its_id(picker):
    picker.search.value = "unseen"
    assert "Unseen &lt;film&gt;: nobody in the data likes it" in picker.matches.children[0].value
    assert "<li>3</li>" in picker.answer.value


def test_typing_never_removes_a_pick(picker):
    picker.search.value = "alien"
    picker._on_enter()
    picker.search.value = "aliens"
    assert [button.description for button in picker.picks.children] == ["Alien"]
    assert picker.search.value == "aliens"
