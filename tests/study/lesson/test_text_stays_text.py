import pandas as pd

from pu_study.lesson import plots, style, tables

NAMES = ["Ke$ha & A$AP", "100% a_b | c", "=1+1", "<b>x</b>", r"$\broken{$"]


def test_in_saved_tables(tmp_path):
    tables.write_table(pd.DataFrame({"name": NAMES}), tmp_path / "t")
    latex, markdown = ((tmp_path / f"t.{ending}").read_text("utf-8") for ending in ("tex", "md"))
    assert r"Ke\$ha \& A\$AP" in latex and r"100\% a\_b" in latex
    assert r"Ke\$ha \& A\$AP" in markdown and r"a_b \| c" in markdown and r"\<b\>" in markdown
    assert pd.read_csv(tmp_path / "t.csv")["name"][2] == "'=1+1"


def test_in_a_plot():
    figure, (ax,) = plots.panels([NAMES[-1]])
    plots.bars(ax, pd.Series(1, NAMES))
    figure.canvas.draw()  # a formula would fail to parse
    assert ax.get_yticklabels()[0].get_text() == r"Ke\$ha & A\$AP"


def test_in_a_notebook_table():
    with pd.option_context("display.html.use_mathjax", True):
        style.apply()
        html = pd.DataFrame({"name": NAMES})._repr_html_()
    assert "tex2jax_ignore" in html and "&lt;b&gt;" in html
