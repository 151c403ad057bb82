"""One look for every figure: a colour and a name for each method, and files that a rerun reproduces."""

import io
from pathlib import Path
from typing import NamedTuple

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns
from IPython.display import Image, display
from matplotlib.figure import Figure
from matplotlib.text import Text

from pu_study.lesson.fonts import fonts_for

# Okabe and Ito's palette, which colour-blind readers can tell apart. Markers differ as well.
BLUE = "#0072B2"
ORANGE = "#E69F00"
GREEN = "#009E73"
RED = "#D55E00"
PURPLE = "#CC79A7"
SKY = "#56B4E9"
GREY = "#888888"
BLACK = "#000000"
BROWN = "#8C6D31"
PALETTE = [BLUE, ORANGE, GREEN, RED, PURPLE, SKY, BROWN, BLACK]
MARKERS = "os^vDP"
SHARPNESS = 2  # pixels drawn for each pixel shown, so that a picture stays sharp when a slide enlarges it

# Each method's label, colour and marker.
METHODS = {
    "cf": ("Neighbours (CF)", ORANGE, "s"),
    "cf_blend": ("Neighbours + popularity", ORANGE, "D"),
    "two_step_cart": ("Two-step, CART", GREEN, "^"),
    "two_step_lssvm": ("Two-step, LS-SVM", PURPLE, "v"),
    "direct_lssvm": ("Direct LS-SVM", BLUE, "o"),
    "leaky_two_step_lssvm": ("Two-step, LS-SVM, with leak 2", RED, "v"),
    "popularity": ("Most popular first", GREY, "x"),
    "least_popular": ("Least popular first", BLACK, "+"),
    "golden_standard": ("Golden standard", BLACK, "*"),
    "always_like": ("Always like", GREY, "x"),
    "elkan_noto": ("Elkan-Noto", RED, "s"),
    "elkan_noto_estimated": ("Elkan-Noto, c estimated", RED, "D"),
    "elkan_noto_all_rows": ("Elkan-Noto, c of all rows", RED, "P"),
    "pebl_balanced": ("PEBL, balanced weights", BROWN, "P"),
    "pebl_cost_10": ("PEBL, cost of 10", BROWN, "D"),
    "always_yes": ("Always yes", GREY, "."),
    "pebl": ("PEBL", BROWN, "^"),
    "cikl_single": ("CiKL, single class", SKY, "o"),
    "cikl_multi": ("CiKL, multiclass", GREEN, "v"),
    "cikl_prior": ("CiKL, given prior", SKY, "D"),
    "cikl_auto": ("CiKL, automatic λ", SKY, "P"),
    "tice": ("TIcE", GREEN, "^"),
    "bbe": ("BBE", BLUE, "o"),
    "genres": ("Genres alone", BROWN, "^"),
    "ease": ("EASE", GREEN, "^"),
    "ease_blend": ("EASE + popularity", GREEN, "v"),
    "als": ("ALS", RED, "D"),
    "lssvm": ("LS-SVM", BLUE, "o"),
    "lssvm_blend": ("LS-SVM + popularity", BLUE, "o"),
    "lssvm_alone": ("LS-SVM, no blend", SKY, "P"),
    "lssvm_costs_only": ("LS-SVM, costs tuned only", SKY, "P"),
    "lssvm_equal_costs": ("LS-SVM, one cost tuned", SKY, "d"),
    "lssvm_default": ("LS-SVM, defaults", SKY, "s"),
    "lssvm_paper": ("Paper 1's direct method", PURPLE, "v"),
    "lssvm_paper_costs": ("Paper 1's costs, all columns", PURPLE, "x"),
    "als_cheapest": ("ALS, cut down for speed", BROWN, "d"),
    "popularity_recent": ("Recently popular first", BLACK, "+"),
    "lssvm_recent": ("LS-SVM + recent popularity", PURPLE, "P"),
    "genres_recent": ("Genres + recent popularity", BROWN, "P"),
    "ease_recent": ("EASE + recent popularity", GREEN, "P"),
    "cikl_true_prior": ("CiKL, true prior", SKY, "X"),
    "cf_with_a_hint": ("CF with a hint", ORANGE, "P"),
    "genres_blend": ("Genres + popularity", BROWN, "v"),
    "random": ("Random order", GREY, "."),
    "coin": ("Coin", GREY, "."),
    "bpr": ("BPR", PURPLE, "X"),
    "in_batch": ("In-batch softmax", RED, "v"),
    "in_batch_log_q": ("In-batch, with log-Q", BLUE, "o"),
    "logistic": ("Logistic regression", ORANGE, "s"),
    "supervised": ("Told the true classes", BLACK, "*"),
    "naive": ("Unlabeled as negative", GREY, "x"),
    "naive_balanced": ("Balanced weights", GREY, "+"),
    "naive_threshold": ("Moved threshold", RED, "P"),
    "rank_and_relabel": ("Rank and relabel", BLUE, "o"),
    "bagging": ("Bagging", ORANGE, "s"),
    "nnpu": ("nnPU", GREEN, "^"),
    "upu": ("uPU", PURPLE, "v"),
    "nnpu_estimated": ("nnPU, prior estimated", GREEN, "D"),
    "sar_em_wrong_column": ("SAR-EM, wrong column", PURPLE, "X"),
    "popularity_own_gender": ("Popular, own gender first", GREY, "+"),
    "ease_features": ("EASE + features", GREEN, "P"),
    "als_features": ("ALS + features", RED, "P"),
    "lssvm_features": ("LS-SVM + features", BLUE, "P"),
    "sar_em": ("SAR-EM", PURPLE, "D"),
}
DATASETS = {"delicious": "Delicious", "lastfm": "Last.fm", "movielens": "MovieLens"}


class Look(NamedTuple):
    label: str
    colour: str
    marker: str


def as_text(name: object) -> str:
    """Keep matplotlib from reading what lies between two dollar signs as a formula."""
    return str(name).replace("$", r"\$")


def look(key: object, position: int = 0) -> Look:
    """Return how a method is drawn. Any other key takes the colour and the marker at ``position``."""
    if str(key) in METHODS:
        return Look(*METHODS[str(key)])
    label = DATASETS.get(str(key), as_text(key))
    colour = PALETTE[position % len(PALETTE)]
    marker = MARKERS[position % len(MARKERS)]
    return Look(label, colour, marker)


def apply() -> None:
    """Set the look of all later figures and tables."""
    sns.set_theme(
        style="whitegrid",
        palette=PALETTE,
        font="DejaVu Sans",
        font_scale=0.9,
        rc={
            "figure.dpi": 90,
            "figure.figsize": (6.4, 3.8),
            "figure.constrained_layout.use": True,
            "grid.color": "0.92",
        },
    )
    pd.set_option("display.html.use_mathjax", False)  # or Ke$ha and A$AP would bracket a formula
    pd.set_option("display.float_format", "{:.3f}".format)
    pd.set_option("display.max_colwidth", None)
    pd.set_option("display.max_columns", None)
    pd.set_option("display.width", 200)


def stamp(figure: Figure, text: str) -> None:
    """Write ``text`` across the whole figure, in large pale letters."""
    figure.text(0.5, 0.5, text, size=40, color=RED, alpha=0.25, ha="center", va="center", rotation=20)


def save(figure: Figure, stem: Path) -> None:
    """Write the figure as PNG and PDF, without the dates and versions that would differ between runs."""
    with fonts_for(figure):
        figure.savefig(stem.with_suffix(".png"), dpi=130, metadata={"Software": None})
        with plt.rc_context({"figure.constrained_layout.use": False}):
            figure.set_layout_engine(None)  # laying it out again would take longer than drawing it
            figure.savefig(
                stem.with_suffix(".pdf"), metadata={"CreationDate": None, "Creator": None, "Producer": None}
            )


def shown_sizes(figure: Figure) -> dict[str, float]:
    """Measure the figure and its smallest label, in pixels on the screen. The slides read these."""
    labels = [text for text in figure.findobj(Text) if text.get_visible() and text.get_text()]
    points = min((float(label.get_fontsize()) for label in labels), default=0)
    width, height = figure.get_size_inches() * figure.dpi
    return {"width": round(width), "height": round(height), "label": round(points * figure.dpi / 72, 1)}


def show(figure: Figure, alt: str = "") -> None:
    """Show the figure in the notebook, with ``alt`` for those who cannot see it, and close it."""
    picture = io.BytesIO()  # display(figure) would draw it twice, in order to crop it
    with fonts_for(figure) as boxes:
        figure.savefig(picture, format="png", dpi=SHARPNESS * figure.dpi)
    description = {"alt": alt} if alt else {}
    display(Image(picture.getvalue()), metadata={"image/png": description | shown_sizes(figure)})
    if boxes:
        print(
            f"Letters such as {min(boxes)} show as boxes. Install a font that has them, such as one of Noto's."
        )
    plt.close(figure)
