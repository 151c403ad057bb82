"""Finding a font for names in scripts that the figures' own font lacks, such as Japanese and Korean."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text


def lacking(font: FT2Font, letters: set[str]) -> set[str]:
    return {letter for letter in letters if not font.get_char_index(ord(letter))}


def installed_fonts() -> Iterator[FT2Font]:
    """Read afresh, since matplotlib's own list misses a font that was installed after its first run."""
    for path in sorted(font_manager.findSystemFonts()):
        with suppress(OSError, RuntimeError):  # the file is not a font that it can read
            font = FT2Font(path)
            if font.scalable and "LastResort" not in font.family_name.replace(" ", ""):  # which is all boxes
                yield font


def families_for(letters: set[str]) -> tuple[list[str], set[str]]:
    """A few font families that have these letters between them, and the letters that none has."""
    families = []
    while letters:
        font = min(
            installed_fonts(),
            key=lambda font: (len(lacking(font, letters)), font.style_name != "Regular"),
            default=None,
        )
        if font is None or lacking(font, letters) == letters:
            break
        font_manager.fontManager.addfont(os.fsdecode(font.fname))
        families.append(font.family_name)
        letters = lacking(font, letters)
    return families, letters


@contextmanager
def fonts_for(figure: Figure) -> Iterator[set[str]]:
    """Give the figure the fonts that it needs. Yields the letters that stay boxes, and mutes their warnings."""
    for ax in figure.axes:
        ax.get_xticklabels(), ax.get_yticklabels()  # a tick has no text until it is asked for
    texts = [text for text in figure.findobj(Text) if not text.get_text().isascii()]
    letters = {letter for text in texts for letter in text.get_text()} - {"\n"}
    usual = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    families, boxes = families_for(lacking(usual, letters))
    for text in texts:
        text.set_fontfamily(list(dict.fromkeys([*text.get_fontfamily(), *families])))
    with warnings.catch_warnings():
        if boxes:
            warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        yield boxes
