"""A picker of titles, which shows at once what a model recommends."""

import asyncio
import math
import time
from html import escape
from typing import Any

import ipywidgets as widgets
import pandas as pd

from pu_lib import Recommender
from pu_study.titles import matching_titles

MAX_MATCHES = 8
DOUBLE_CLICK_SECONDS = 0.5
LATE_KEYS_SECONDS = 0.3


def as_html(title: str) -> str:
    # Each dollar sign stands in an element of its own, where MathJax finds no partner for it.
    return escape(title).replace("$", "<span>$</span>")


def note(text: str) -> widgets.HTML:
    return widgets.HTML(f"<i>{as_html(text)}</i>", layout={"width": "26em"})


class Picker(widgets.VBox):
    """Search titles, like one with a click or Enter, and see at once what ``model.recommend_new`` lists."""

    def __init__(self, model: Recommender, titles: pd.Series) -> None:
        data = model.interactions_
        self._model = model
        self._liked: list[Any] = []
        most_liked = data.items[(-data.matrix.sum(axis=0)).argsort(kind="stable")]
        items = most_liked.union(titles.index, sort=False)
        self._titles = titles.reindex(items).fillna(pd.Series(items.astype(str), items))
        self._changed_at = -math.inf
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
        self.search.on_msg(self._on_message)  # on_submit would warn that it is deprecated
        self._refresh()

    def _on_message(self, _: object, content: dict[str, Any], __: object) -> None:
        if content.get("event") == "submit":
            # The browser holds back keys while the kernel is busy, so Enter can overtake some.
            asyncio.get_running_loop().call_later(LATE_KEYS_SECONDS, self._on_enter)

    def _on_enter(self) -> None:
        typed, found = self.search.value, self._found()
        if typed.strip() and len(found) and not self._obstacle(found[0]):
            self._toggle(found[0])

    def _on_click(self, item: Any) -> None:
        # The second click of a double click would undo the first, or hit a button that has just moved there.
        if time.monotonic() > self._changed_at + DOUBLE_CLICK_SECONDS:
            self._toggle(item)
        if hasattr(self.search, "focus"):  # ipywidgets 7 has none
            self.search.focus()

    def _toggle(self, item: Any) -> None:
        if item in self._liked:
            self._liked.remove(item)
        else:
            self._liked.append(item)
            self.search.value = ""
        self._refresh()
        self._changed_at = time.monotonic()

    def _button(self, item: Any) -> widgets.Button:
        button = widgets.Button(description=self._titles[item], layout={"width": "26em"})
        button.on_click(lambda _: self._on_click(item))
        return button

    def _obstacle(self, item: Any) -> str:
        """Why an item cannot be picked, or "" if it can."""
        if item not in self._model.interactions_.items:
            return "nobody in the data likes it, so the model cannot use it"
        return "already picked" if item in self._liked else ""

    def _found(self) -> pd.Index:
        typed = self.search.value.strip()
        return matching_titles(typed, self._titles if typed else self._titles.drop(self._liked), MAX_MATCHES)

    def _show_matches(self) -> None:
        self.matches.children = [
            note(f"{self._titles[item]}: {why}") if (why := self._obstacle(item)) else self._button(item)
            for item in self._found()
        ] or [note("No title matches.")]

    def _refresh(self) -> None:
        self._show_matches()
        self.picks.children = [self._button(item) for item in self._liked]
        titles = self._titles[self._model.recommend_new(self._liked)["item"]]
        self.answer.value = "<ol>" + "".join(f"<li>{as_html(title)}</li>" for title in titles) + "</ol>"
