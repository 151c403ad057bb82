from nbclient import NotebookClient
from nbclient.output_widget import OutputWidget
from nbformat.v4 import new_code_cell, new_notebook

from pu_study.runner.execution import KERNEL, environment, own_kernel

CELLS = [
    "from pu_study.show.widgets import knobs\nbox = knobs(lambda n: display(10 * n), n=([1, 2], 1))\nbox",
    "slider, picture = box.children\nprint(picture.outputs[0]['data'])",
    "slider.value = 2\nprint(*(shown['data'] for shown in picture.outputs))",
]


def test_knobs_redraw_without_a_message_from_the_client(tmp_path, monkeypatch):
    """A message sent in mid-cell can hang papermill."""
    sent = []
    monkeypatch.setattr(OutputWidget, "send", lambda _, data: sent.append(data))
    notebook = new_notebook(cells=[new_code_cell(source) for source in CELLS])
    with environment(own_kernel(tmp_path)):
        NotebookClient(notebook, kernel_name=KERNEL).execute()
    assert not sent
    assert [len(cell.outputs) for cell in notebook.cells] == [1, 1, 1]
    assert [cell.outputs[0].text for cell in notebook.cells[1:]] == [
        "{'text/plain': '10'}\n",
        "{'text/plain': '20'}\n",
    ]
