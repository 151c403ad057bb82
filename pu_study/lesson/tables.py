"""Tables as CSV for programs, and as Markdown and LaTeX for readers. Text stays text in each."""

import re
from pathlib import Path

import pandas as pd

from pu_study.spreadsheet import text_only

LATEX_SYMBOLS = {
    "λ": r"$\lambda$",
    "ρ": r"$\rho$",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    # Adding 0 turns -0.0 into 0.0, whose sign may differ between machines.
    frame = frame.rename(columns=str)
    floats = frame.select_dtypes("floating").round(6) + 0
    frame.assign(**floats).to_csv(
        path, index=False, float_format="%.6g", lineterminator="\n", encoding="utf-8"
    )


def readable(frame: pd.DataFrame) -> pd.DataFrame:
    """Three decimals, with ``x``, ``x_low`` and ``x_high`` joined as "x [low, high]"."""

    def text(value: object) -> str:
        return (
            "" if pd.isna(value) else f"{round(value, 3) + 0:.3f}" if isinstance(value, float) else str(value)
        )

    shown = frame.astype(object).map(text).reset_index(drop=True)
    for name in frame.columns:
        if f"{name}_low" in frame and f"{name}_high" in frame:
            low, high = shown.pop(f"{name}_low"), shown.pop(f"{name}_high")
            shown[name] += (" [" + low + ", " + high + "]").where(low != "", "")
    return shown


def to_markdown(shown: pd.DataFrame) -> str:
    def escape(text: object) -> str:
        # An underscore within a word, and a bracket that opens no link, are plain text already.
        return re.sub(
            r"[\\`*<>|$~&]|(?<!\w)_|_(?![^\W_])|\](?=[(\[])", r"\\\g<0>", " ".join(str(text).split())
        )

    return shown.map(escape).rename(columns=escape).to_markdown(index=False, disable_numparse=True) + "\n"


def to_latex(shown: pd.DataFrame) -> str:
    widths = shown.map(len).max()
    layout = "".join("p{5cm}" if width > 40 else "l" for width in widths)
    styler = shown.style.hide().format(escape="latex").format_index(escape="latex", axis="columns")
    return styler.to_latex(hrules=True, column_format=layout).translate(str.maketrans(LATEX_SYMBOLS))


def write_table(frame: pd.DataFrame, stem: Path) -> pd.DataFrame:
    shown = readable(frame)
    write_csv(text_only(frame), stem.with_suffix(".csv"))
    stem.with_suffix(".md").write_text(to_markdown(shown), encoding="utf-8", newline="\n")
    stem.with_suffix(".tex").write_text(to_latex(shown), encoding="utf-8", newline="\n")
    return shown
