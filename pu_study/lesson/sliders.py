"""Sliders over a picture. Where there is no kernel, the picture at their start stands in for them."""

import io
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from itertools import product
from typing import Any

import ipywidgets as widgets
import matplotlib.pyplot as plt
import numpy as np
from IPython import get_ipython
from matplotlib_inline.backend_inline import flush_figures

from pu_study.mime_types import STILL, WIDGET

Outputs = list[dict[str, Any]]


class Stream(io.TextIOBase):
    """Stands in for stdout or stderr, and adds what is written to a list of a notebook's outputs."""

    def __init__(self, name: str, outputs: Outputs) -> None:
        self.name = name
        self.outputs = outputs

    def write(self, text: str) -> int:
        if not self.outputs or self.outputs[-1].get("name") != self.name:
            self.outputs.append({"output_type": "stream", "name": self.name, "text": ""})
        self.outputs[-1]["text"] += text
        return len(text)


@contextmanager
def collecting(outputs: Outputs) -> Iterator[None]:
    """Gather in the kernel what is printed or displayed.

    ``interact`` and ``with Output()`` leave the collecting to the client. Under papermill, the
    client then writes to the socket that it is waiting on, can miss the cell's reply, and hangs.
    """

    def collect(message: dict[str, Any]) -> None:
        shown = message["content"]
        is_temporary = shown.get("transient")  # as a progress bar is
        if message["msg_type"] == "display_data" and not is_temporary:
            outputs.append(
                {"output_type": "display_data", "data": shown["data"], "metadata": shown["metadata"]}
            )

    open_before = set(plt.get_fignums())
    publisher = get_ipython().display_pub
    publisher.register_hook(collect)
    try:
        with redirect_stdout(Stream("stdout", outputs)), redirect_stderr(Stream("stderr", outputs)):
            yield
            if set(plt.get_fignums()) - open_before:
                flush_figures()
    finally:
        publisher.unregister_hook(collect)
        for number in set(plt.get_fignums()) - open_before:
            plt.close(number)


def error_output(error: BaseException) -> dict[str, Any]:
    """Return an error in the form of a notebook's output."""
    lines = "".join(traceback.format_exception(error)).splitlines()
    return {"output_type": "error", "ename": type(error).__name__, "evalue": str(error), "traceback": lines}


def spread(slider: widgets.SelectionSlider, most: int) -> list[Any]:
    """Choose up to ``most`` of a slider's values, evenly spaced.

    Both ends and the present value are always among them, even if ``most`` is under three.
    """
    places = np.linspace(0, len(slider.options) - 1, max(most, 3)).round().astype(int)
    if slider.index not in places:
        inner_places = places[1:-1]
        nearest = 1 + abs(inner_places - slider.index).argmin()
        places[nearest] = slider.index
    return [slider.options[place] for place in sorted(set(places))]


class Knobs(widgets.VBox):
    """A column of sliders, with the picture that they control as its last child."""

    _ipython_display_ = None  # ipywidgets 7 has this in place of the method below
    _draw: Callable[..., None]

    def frames(self, most: int) -> dict[str, Any]:
        """Draw the picture at each position of the sliders, for the book, which has no kernel.

        A frame's key gives each slider's step, as in "0-3".
        Steps are left out until there are about ``most`` frames.
        """
        sliders = self.children[:-1]
        steps_per_slider = int(most ** (1 / len(sliders)))
        steps = {slider.description: spread(slider, steps_per_slider) for slider in sliders}
        frames = {}
        for chosen in product(*map(enumerate, steps.values())):
            places, values = zip(*chosen, strict=True)
            outputs: Outputs = []
            with collecting(outputs):
                self._draw(**dict(zip(steps, values, strict=True)))
            key = "-".join(map(str, places))
            frames[key] = [one for one in outputs if one.get("name") != "stderr"]
        return {
            "frames": frames,
            "labels": [(name, list(map(str, values))) for name, values in steps.items()],
            "start": [steps[slider.description].index(slider.value) for slider in sliders],
            "is_whole": all(len(steps[slider.description]) == len(slider.options) for slider in sliders),
        }

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        """Offer the live widget, and the present picture for a viewer that cannot show widgets."""
        outputs = list(self.children[-1].outputs)
        pictures = [output["data"] for output in outputs if "image/png" in output.get("data", {})]
        for_any_viewer = {"image/png": pictures[0]["image/png"]} if pictures else {}
        view = {"version_major": 2, "version_minor": 0, "model_id": self.model_id}
        return {WIDGET: view} | for_any_viewer | {STILL: {"outputs": outputs}}


def knobs(draw: Callable[..., None], **choices: tuple[Sequence[Any], Any]) -> widgets.Widget:
    """Make a slider for each argument of ``draw``, given as (its values, the one to start at)."""
    sliders = {
        name: widgets.SelectionSlider(
            description=name,
            options=list(values),
            value=start,
            continuous_update=False,
            style={"description_width": "initial"},
        )
        for name, (values, start) in choices.items()
    }
    picture = widgets.Output()

    def redraw(change: object = None) -> None:
        outputs: Outputs = []
        try:
            with collecting(outputs):
                draw(**{name: slider.value for name, slider in sliders.items()})
        except BaseException as error:
            if change is None:  # the cell is still running, and should fail
                print(*(output.get("text", "") for output in outputs), sep="", end="")
                raise
            outputs.append(error_output(error))
        picture.outputs = tuple(outputs)

    for slider in sliders.values():
        slider.observe(redraw, "value")
    redraw()
    box = Knobs([*sliders.values(), picture]).add_class("widget-interact")
    box._draw = draw
    return box
