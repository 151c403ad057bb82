import warnings

import pandas as pd
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager

from pu_study.lesson import plots, style

JAPANESE, KOREAN = "宇多田ヒカル", "방탄소년단"


def write_font(path, letters):
    """Each of its letters is a triangle."""
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0)), pen.lineTo((400, 700)), pen.lineTo((800, 0)), pen.closePath()
    glyphs = dict.fromkeys([".notdef", "triangle"], pen.glyph())
    builder = FontBuilder(1000)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap(dict.fromkeys(map(ord, letters), "triangle"))
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (900, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": path.stem, "styleName": "Regular"})
    builder.setupOS2()
    builder.setupPost()
    builder.save(path)
    return str(path)


@pytest.mark.parametrize(("scripts", "n_notes"), [([JAPANESE, KOREAN], 0), ([JAPANESE], 1), ([], 1)])
def test_names_get_an_installed_font_or_one_note(tmp_path, monkeypatch, capsys, scripts, n_notes):
    (broken := tmp_path / "broken.ttf").write_text("not a font")
    fonts = [write_font(tmp_path / f"Script{i}.ttf", letters) for i, letters in enumerate(scripts)]
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [str(broken), *fonts])
    monkeypatch.setattr(font_manager.fontManager, "ttflist", font_manager.fontManager.ttflist.copy())
    figure, (ax,) = plots.panels([f"{JAPANESE}.csv"])
    plots.bars(ax, pd.Series(1, [JAPANESE, KOREAN, "Björk"]))
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)  # as matplotlib gives for each letter that it lacks
        style.save(figure, tmp_path / "names")
        style.show(figure)
    assert capsys.readouterr().out.count("show as boxes") == n_notes
    assert len(ax.get_yticklabels()[0].get_fontfamily()) == 1 + len(scripts)
