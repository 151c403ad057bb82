"""The pictures of a deck, each as large as its slide allows, and refused if its labels are too small."""

import base64
import hashlib
import io
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from deck_results import DeckError, outputs_of
from matplotlib.figure import Figure

from pu_study.lesson import plots, style
from pu_study.lesson.course_map import draw_map

# Lengths are in pixels, on a slide of 1280 by 720.
WIDEST = 1240
USUAL_HEIGHT = 520  # leaves room for a title of one line, and two lines of text
MAP_HEIGHT = 560
SMALLEST_LABEL = 18  # we aim at 20
DRAWING_SCALE = 1.8  # by which a picture that the deck draws itself is enlarged


class Pictures:
    """Each public method saves a picture in ``folder``, and returns the Markdown that shows it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def picture(self, lesson: str, cell: str, height: int = USUAL_HEIGHT) -> str:
        """Show the picture that a lesson's cell drew."""
        output = outputs_of(lesson, cell, "image/png")[-1]
        about = output.metadata.get("image/png", {})
        name = f"The picture {cell!r} of {lesson}"
        if "label" not in about or "alt" not in about:
            raise DeckError(f"{name} has no sizes or no alt text. Run: pu-lib figures {lesson}")
        png = base64.b64decode(output.data["image/png"])
        return self._place(png, about, height, name)

    def course_map(self, *lessons: str) -> str:
        """Show the map of the course, on which these lessons stand out."""
        alt = f"The map of the course, with a frame around lessons {', '.join(lessons)}."
        return self._place_figure(draw_map(lessons), alt, MAP_HEIGHT)

    def drawn(
        self, plot: str, frame: pd.DataFrame, *, alt: str, height: int = USUAL_HEIGHT, **options: Any
    ) -> str:
        """Draw saved results afresh. ``plot`` names a function of ``plots``, which gets the ``options``."""
        style.apply()
        pixels_per_inch = plt.rcParams["figure.dpi"] * DRAWING_SCALE
        figure = Figure(figsize=(0.9 * WIDEST / pixels_per_inch, height / pixels_per_inch))
        ax = figure.add_subplot()
        getattr(plots, plot)(ax, frame, **options)
        _, legend_labels = ax.get_legend_handles_labels()
        if legend_labels:
            plots.legend(figure, columns=3)
        return self._place_figure(figure, alt, height)

    def _place_figure(self, figure: Figure, alt: str, height: int) -> str:
        """Turn a figure into a picture as a lesson would, and place it."""
        png = io.BytesIO()
        figure.savefig(png, format="png", dpi=style.SHARPNESS * figure.dpi)
        about = {"alt": alt, **style.shown_sizes(figure)}
        return self._place(png.getvalue(), about, height, f"The picture {alt!r}")

    def _place(self, png: bytes, about: dict[str, Any], height: int, name: str) -> str:
        """Save a picture, and enlarge it until it fills its room or would begin to blur."""
        scale = min(WIDEST / about["width"], height / about["height"], style.SHARPNESS)
        label = scale * about["label"]
        if label < SMALLEST_LABEL:
            raise DeckError(
                f"{name} would have labels of {label:.1f} pixels, and needs {SMALLEST_LABEL}. "
                "Give it more height, or draw it again from the saved results."
            )
        file_name = hashlib.sha256(png).hexdigest()[:16] + ".png"
        (self.folder / file_name).write_bytes(png)
        width = int(scale * about["width"])
        alt = " ".join(about["alt"].split())
        return f"```{{image}} {file_name}\n:alt: {alt}\n:width: {width}px\n```"
