"""Knobs for the notebooks. Each is shown under a still picture, for those who read without a kernel."""

from collections.abc import Callable, Sequence
from html import escape
from typing import Any

import ipywidgets as widgets
import pandas as pd
from IPython import get_ipython

from pu_lib.recommenders.lssvm import LSSVMRecommender

MAX_MATCHES = 8


def knobs(draw: Callable[..., None], **choices: tuple[Sequence[Any], Any]) -> widgets.Widget:
    """A slider for each argument of ``draw``, given as (its values, the one to start at)."""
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

    def redraw(_: object = None) -> None:
        values = {name: slider.value for name, slider in sliders.items()}
        picture.outputs = displays_of(lambda: draw(**values))

    for slider in sliders.values():
        slider.observe(redraw, "value")
    redraw()
    return widgets.VBox([*sliders.values(), picture]).add_class("widget-interact")


def displays_of(draw: Callable[[], None]) -> tuple[dict[str, Any], ...]:
    """What ``draw`` displays, collected in the kernel.

    ``interact`` and ``with Output()`` leave the collecting to the client. Under papermill, the
    client then writes to the socket that it is waiting on, can miss the cell's reply, and hangs.
    """
    messages: list[dict[str, Any]] = []
    publisher = get_ipython().display_pub
    publisher.register_hook(messages.append)
    try:
        draw()
    finally:
        publisher.unregister_hook(messages.append)
    contents = (message["content"] for message in messages if message["msg_type"] == "display_data")
    return tuple(
        {"output_type": "display_data", "data": shown["data"], "metadata": shown["metadata"]}
        for shown in contents
    )


class Picker(widgets.VBox):
    """Search titles, click to like one or to take it back, and see the recommendations at once."""

    def __init__(self, model: LSSVMRecommender, titles: pd.Series) -> None:
        data = model.interactions_
        self._model = model
        self._liked: list[Any] = []
        self._titles = titles[data.items[(-data.matrix.sum(axis=0)).argsort(kind="stable")]]
        self.search = widgets.Text(placeholder="Search titles")
        self.matches, self.picks, self.answer = widgets.VBox(), widgets.VBox(), widgets.HTML()
        for part, name in (self.matches, "matches"), (self.picks, "picks"), (self.answer, "answer"):
            part.add_class(f"picker-{name}")
        heading = widgets.HTML
        choosing = widgets.VBox(
            [self.search, self.matches, heading("<b>You like</b> (click to remove)"), self.picks]
        )
        super().__init__(
            [widgets.HBox([choosing, widgets.VBox([heading("<b>Recommended</b>"), self.answer])])]
        )
        self.search.observe(lambda _: self._show_matches(), "value")
        self._refresh()

    def _button(self, item: Any) -> widgets.Button:
        button = widgets.Button(description=self._titles[item], layout={"width": "26em"})
        button.on_click(lambda _: self._toggle(item))
        return button

    def _toggle(self, item: Any) -> None:
        self._liked = (
            [other for other in self._liked if other != item] if item in self._liked else [*self._liked, item]
        )
        self._refresh()

    def _show_matches(self) -> None:
        # Word by word, since MovieLens writes "The Matrix" as "Matrix, The".
        found = self._titles.drop(self._liked)
        for word in self.search.value.split():
            found = found[found.str.contains(word, case=False, regex=False)]
        buttons = [self._button(item) for item in found.index[:MAX_MATCHES]]
        self.matches.children = buttons or [widgets.Label("No title matches.")]

    def _refresh(self) -> None:
        self._show_matches()
        self.picks.children = [self._button(item) for item in self._liked]
        titles = self._titles[self._model.recommend_new(self._liked)["item"]]
        # Each dollar sign stands in an element of its own, where MathJax finds no partner for it.
        entries = (escape(title).replace("$", "<span>$</span>") for title in titles)
        self.answer.value = "<ol>" + "".join(f"<li>{entry}</li>" for entry in entries) + "</ol>"
