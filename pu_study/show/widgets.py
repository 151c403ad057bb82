"""The notebooks' widgets: sliders, and a picker of titles."""

from html import escape
from typing import Any

import ipywidgets as widgets
import pandas as pd

from pu_lib.recommenders.lssvm import LSSVMRecommender
from pu_study.show.knobs import knobs as knobs
from pu_study.titles import matching_titles

MAX_MATCHES = 8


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
        found = matching_titles(self.search.value, self._titles.drop(self._liked), MAX_MATCHES)
        buttons = [self._button(item) for item in found]
        self.matches.children = buttons or [widgets.Label("No title matches.")]

    def _refresh(self) -> None:
        self._show_matches()
        self.picks.children = [self._button(item) for item in self._liked]
        titles = self._titles[self._model.recommend_new(self._liked)["item"]]
        # Each dollar sign stands in an element of its own, where MathJax finds no partner for it.
        entries = (escape(title).replace("$", "<span>$</span>") for title in titles)
        self.answer.value = "<ol>" + "".join(f"<li>{entry}</li>" for entry in entries) + "</ol>"
