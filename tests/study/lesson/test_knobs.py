import json

import pytest
from nbclient import NotebookClient
from nbclient.output_widget import OutputWidget
from nbformat.v4 import new_code_cell, new_notebook

from pu_study.runner.execution import KERNEL, environment, own_kernel
from pu_study.runner.notebook_files import WIDGET_NOTE, stable_outputs

CELLS = {
    "knobs": """
import json
import matplotlib.pyplot as plt
from pu_study.lesson import knobs

def draw(n):
    print("n is", n)
    plt.plot([0, 1 / n])

box = knobs(draw, n=([0, 1, 2], 1))
box""",
    "moved": "slider, picture = box.children\nslider.value = 2\nprint(json.dumps(picture.outputs))",
    "mistake": "slider.value = 0\nprint(json.dumps(picture.outputs))",
    "frames": """
box = knobs(lambda a, b: print(a, b), a=(range(0, 90, 10), 30), b=("xy", "y"))
print(json.dumps(box.frames(most=9)))""",
    "mistake at the start": "knobs(draw, n=([0, 1], 0))",
    "bars": """
import pu_lib._progress as bars
bars.DELAY_SECONDS = 0
for _ in range(3):
    for _ in bars.progress(range(2), "outer"):
        list(bars.progress(range(2), "inner"))""",
}


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    sent, notebook = [], new_notebook(cells=[new_code_cell(source) for source in CELLS.values()])
    with environment(own_kernel(tmp_path_factory.mktemp("kernel"))), pytest.MonkeyPatch.context() as patch:
        patch.setattr(OutputWidget, "send", lambda _, data: sent.append(data))
        NotebookClient(notebook, kernel_name=KERNEL, allow_errors=True).execute()
    assert not sent, "a message sent in mid-cell can hang papermill"
    return {name: cell.outputs for name, cell in zip(CELLS, notebook.cells, strict=True)}


def test_a_saved_notebook_has_one_still_picture(outputs):
    text, picture, note = stable_outputs(outputs["knobs"])
    assert (
        text.text == "n is 1\n" and "image/png" in picture.data and note.data == {"text/plain": WIDGET_NOTE}
    )


def test_moving_a_slider_shows_the_new_text_and_picture(outputs):
    (printed,) = outputs["moved"]
    text, picture = json.loads(printed.text)
    assert text["text"] == "n is 2\n"
    assert picture["data"]["image/png"] != outputs["knobs"][0].data["image/png"]


def test_a_mistake_shows_its_traceback_and_no_old_picture(outputs):
    text, error = json.loads(outputs["mistake"][0].text)
    assert text["text"] == "n is 0\n" and "ZeroDivisionError" in error["traceback"][-1]
    assert outputs["mistake at the start"][-1].ename == "ZeroDivisionError"


def test_frames_keep_each_slider_s_ends_and_start(outputs):
    drawn = json.loads(outputs["frames"][0].text)
    assert drawn["labels"] == [["a", ["0", "30", "80"]], ["b", ["x", "y"]]]
    assert drawn["start"] == [1, 1] and not drawn["is_whole"]
    shown = {key: output["text"].strip() for key, (output,) in drawn["frames"].items()}
    assert shown == {"0-0": "0 x", "0-1": "0 y", "1-0": "30 x", "1-1": "30 y", "2-0": "80 x", "2-1": "80 y"}


def test_a_cell_s_bars_share_one_line_which_is_cleared(outputs):
    assert [output.data for output in outputs["bars"]] == [{"text/plain": ""}]
