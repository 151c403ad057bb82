"""Tables as CSV for programs, and as Markdown and LaTeX for readers. Text stays text in each."""

import re
from pathlib import Path

import pandas as pd

from pu_study.spreadsheet import text_only

MARKDOWN_SIGNS = re.compile(
    r"""
    [\\`*<>|$~&]      # these always mean something
    | (?<!\w)_        # an underscore at the start of a word
    | _(?![^\W_])     # an underscore that no letter or digit follows
    | \](?=[(\[])     # a bracket that would make a link
    """,
    re.VERBOSE,
)
LATEX_SYMBOLS = {
    "λ": r"$\lambda$",
    "ρ": r"$\rho$",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Write a table with its numbers rounded, so that every machine writes the same bytes."""
    frame = frame.rename(columns=str)
    # Adding 0 turns -0.0 into 0.0, whose sign may differ between machines.
    floats = frame.select_dtypes("floating").round(6) + 0
    frame.assign(**floats).to_csv(
        path, index=False, float_format="%.6g", lineterminator="\n", encoding="utf-8"
    )


def cell_text(value: object) -> str:
    """Return a value as text: a fraction with three decimals, and a missing value as nothing."""
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        return f"{round(value, 3) + 0:.3f}"  # adding 0 turns -0.0 into 0.0
    return str(value)


def readable(frame: pd.DataFrame) -> pd.DataFrame:
    """Turn a table into text, with ``x``, ``x_low`` and ``x_high`` joined as "x [low, high]"."""
    shown = frame.astype(object).map(cell_text).reset_index(drop=True)
    for name in frame.columns:
        if f"{name}_low" in frame and f"{name}_high" in frame:
            low = shown.pop(f"{name}_low")
            high = shown.pop(f"{name}_high")
            interval = " [" + low + ", " + high + "]"
            shown[name] += interval.where(low != "", "")
    return shown


def escape_markdown(text: object) -> str:
    """Put the text on one line, with a backslash before each sign that Markdown would act on."""
    one_line = " ".join(str(text).split())
    return MARKDOWN_SIGNS.sub(r"\\\g<0>", one_line)


def to_markdown(shown: pd.DataFrame) -> str:
    """Return a table of text as Markdown."""
    escaped = shown.map(escape_markdown).rename(columns=escape_markdown)
    return escaped.to_markdown(index=False, disable_numparse=True) + "\n"


def to_latex(shown: pd.DataFrame) -> str:
    """Return a table of text as LaTeX, in which columns of long text wrap."""
    widths = shown.map(len).max()
    layout = "".join("p{5cm}" if width > 40 else "l" for width in widths)
    styler = shown.style.hide().format(escape="latex").format_index(escape="latex", axis="columns")
    return styler.to_latex(hrules=True, column_format=layout).translate(str.maketrans(LATEX_SYMBOLS))


def write_table(frame: pd.DataFrame, stem: Path) -> pd.DataFrame:
    """Write a table as CSV, Markdown and LaTeX, and return its readable form."""
    shown = readable(frame)
    write_csv(text_only(frame), stem.with_suffix(".csv"))
    stem.with_suffix(".md").write_text(to_markdown(shown), encoding="utf-8", newline="\n")
    stem.with_suffix(".tex").write_text(to_latex(shown), encoding="utf-8", newline="\n")
    return shown
